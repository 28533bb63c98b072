version: "2"
run:
  build-tags: [agents, browser]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling]
  settings:
    # The import rules of docs/architecture.md.
    depguard:
      rules:
        roots:
          files: ["**/policies/**", "**/triggers/git/**", "**/ssot/sqlite/**", "!$test"]
          deny:
            - { pkg: github.com/counsel/counsel, desc: this package imports nothing of ours }
        ssot:
          list-mode: lax
          files: ["**/ssot/**", "!$test"]
          allow: [github.com/counsel/counsel/ssot]
          deny:
            - { pkg: github.com/counsel/counsel, desc: ssot imports nothing else of ours }
        triggers:
          list-mode: lax
          files: ["**/triggers/**", "!$test"]
          allow: [github.com/counsel/counsel/triggers, github.com/counsel/counsel/policies]
          deny:
            - { pkg: github.com/counsel/counsel, desc: triggers imports only policies }
        advisors:
          list-mode: lax
          files: ["**/advisors/**", "!$test"]
          allow:
            - github.com/counsel/counsel/advisors
            - github.com/counsel/counsel/policies
            - github.com/counsel/counsel/ssot/sqlite
            - github.com/counsel/counsel/triggers/git
          deny:
            - { pkg: github.com/counsel/counsel, desc: advisors imports only policies and the two leaves }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
