# counsel's policy for this project. `counsel policy show` prints all that is in force.
version: 1

# One of brainstorm, dev, dogfood, prealpha, alpha, beta, ga.
stage: ga

# Who decides escalations and overrides.
owner: "@tiago"

# A file in two gates needs both sign-offs.
gates:
  dba:
    active_from: dogfood
    paths:
      - mcps/ssot/migrations/**
      - mcps/ssot/src/schema.rs
      - rust/crates/store/migrations/**
      - rust/crates/store/src/**
  security:
    active_from: dogfood
    paths:
      - rust/crates/auth/**
      - rust/crates/store/src/user_credentials.rs
      - rust/crates/host-mcp/src/token_registry.rs
      # Paths that bear credentials.
      - "**/{credentials,secrets}/**"
      - "**/{,*[._-]}{credential,credentials,secret,secrets}{,[._-]*}"
      - "**/{.env,.env.*,*.env,.netrc,.pgpass,id_rsa,id_ecdsa,id_ed25519}"
      - "**/*.{pem,key,p12,pfx,jks}"
  ops:
    active_from: prealpha
    paths:
      - infra/**
      - .github/workflows/deploy.yml
      - .github/workflows/nott-dev-image.yml
      # Container manifests.
      - "**/{Dockerfile,Dockerfile.*,*.[Dd]ockerfile,Containerfile,Containerfile.*}"
      - "**/{docker-compose*,compose,compose.*,kustomization}.{yml,yaml}"
      - "**/{k8s,kubernetes}/**/*.{yml,yaml}"
