# counsel's policy for this project. `counsel policy show` prints all that is in force.
version: 1

# One of brainstorm, dev, dogfood, prealpha, alpha, beta, ga.
stage: ga

# Who decides escalations and overrides.
# owner: "@org/leads"

# A change to a gate's paths needs its advisor's sign-off, from the stage given.
# With keep_defaults, counsel's own rules also cover files that are not here yet.
gates:
[[- range .]]
  [[.Name]]:
    active_from: [[.ActiveFrom]]
    keep_defaults: true
[[- if .Paths]]
    paths:
[[- range .Paths]]
      - [[quote .]]
[[- end]]
[[- else]]
    paths: [] # nothing here matches yet
[[- end]]
[[- end]]
