version: 1
stages: [brainstorm, dev, dogfood, prealpha, alpha, beta, ga]
gates:
  security:
    trigger: security
    active_from: dogfood
    paths: ["**/auth/**"]
  dba:
    trigger: schema
    active_from: dogfood
    paths: ["**/migrations/**"]
  ops:
    trigger: infra
    active_from: prealpha
    paths: ["**/Dockerfile"]
