version: 1
stages: [brainstorm, dev, dogfood, prealpha, alpha, beta, ga]
gates:
  security:
    trigger: security
    active_from: dogfood
    paths:
      - '**/{[Aa]uth,auth[nz],[Aa]uthentication,[Aa]uthorization,oauth,oauth2,OAuth,oidc,saml,sso,jwt,rbac,iam,[Ss]ecurity,[Cc]rypto,secrets,credentials,pii,gdpr}/**'
      - '**/{,*[._-]}{auth,auth[nz],oauth,oauth2,oidc,saml,jwt,rbac,password,passwords,credential,credentials,secret,secrets,crypto,pii}[._-]*'
      - '**/{{auth,oauth,jwt,password}[A-Z],*{Auth,Jwt,Password,Credentials,Crypto}[A-Z.],*{[Aa]uthenticat,[Aa]uthoriz,[Ee]ncrypt,[Dd]ecrypt,SecurityConfig}}*'
      - '**/{sessions_controller.rb,devise.rb,app/policies/**,permissions.py,security.*,login.*}'
      - '**/{*.{pem,key,p12,pfx,jks,keystore},id_{rsa,ecdsa,ed25519},authorized_keys,.env,.env.*,.htpasswd,.netrc,.pgpass}'
    exclude: ['**/*.{md,mdx,rst,adoc,png,jpg,gif,svg,css,scss}', '**/.env.{example,sample,template}']
    content:
      - '-----BEGIN [A-Z ]*PRIVATE KEY'
      - '\b(AKIA[0-9A-Z]{16}|gh[pousr]_\w{36}|xox[abp]-\d|sk_live_\w)'
      - '(?i)(passw(or)?d|secret(_?key)?|api_?key|(access|auth|refresh)_?token)["'']?\s*(:=|=>?|:)\s*["''][^"''\s]{6}'
      - '(?i)\b(bcrypt|scrypt|argon2|pbkdf2|hmac|jwt|jsonwebtoken|oauth2?|csrf|createCipheriv|InsecureSkipVerify|has_secure_password|password_?hash)\b'
      - '"crypto/(aes|cipher|ecdsa|ed25519|rsa|tls|x509)"|\bfrom cryptography\b|\bjavax\.crypto\b'
      - '(?i)(\b|_)(ssn|social_?security|date_?of_?birth|passport_?number|(credit_?)?card_?number|iban|national_?id)(\b|_)'
  dba:
    trigger: schema
    active_from: dogfood
    paths:
      - '**/{[Mm]igrations,db/{migrate,migration,changelog},alembic/versions,flyway,liquibase}/**'
      - '**/{schema.{rb,sql},structure.sql,*.prisma,*.ddl,*.{up,down}.sql,{[VU][0-9]*,R}__*.sql,db/schema.*,db/schema/**,{db,sql,drizzle}/[0-9]*.sql}'
    exclude: ['**/*.{md,mdx,rst,adoc}']
    content:
      - '(?i)\b(create|alter|drop)\s+(or\s+replace\s+)?(unique\s+|materialized\s+)?(table|index|view|schema|policy|trigger|sequence)\b'
      - '(?i)\b(row\s+level\s+security|(add|drop|alter|rename)\s+(column|constraint))\b'
      - '\b(create_table|drop_table|(add|remove|rename|change)_(column|index|reference|foreign_key))\b|\bmigrations\.[A-Z]|\bdb_index=|@@(index|unique)\b'
  ops:
    trigger: infra
    active_from: prealpha
    paths:
      - '**/{Dockerfile,Containerfile,Dockerfile.*,*.[Dd]ockerfile,docker-compose*.{yml,yaml},compose{,.*}.{yml,yaml}}'
      - '**/{*.{tf,tf.json,tfvars},terragrunt.hcl,Pulumi*.yaml,Chart.yaml,helmfile*.yaml,skaffold.yaml,fly.toml,Procfile,serverless.{yml,yaml},deploy.sh}'
      - '**/{kustomization,helmrelease,helm-release,deployment,statefulset,daemonset,ingress}.{yml,yaml}'
      - '{infra,deploy,deployments,clusters,k8s,kubernetes,helm,terraform,flux,ansible}/**'
      - '**/{terraform,helm,k8s,kubernetes,kustomize,flux,flux-system,argocd,charts,manifests,deploy,infra,infrastructure}/**/*.{yml,yaml,tpl,hcl}'
      - '{.github/workflows/{*{deploy,release,publish}*,cd.*},config/deploy{,.*}.{yml,rb}}'
    exclude: ['**/*.{md,mdx,rst,adoc,png,jpg,gif,svg}']
    content:
      - '^\s*kind:\s*(Deployment|StatefulSet|DaemonSet|CronJob|Ingress|Service|NetworkPolicy|(Cluster)?Role(Binding)?|HelmRelease|Kustomization)\s*$'
      - '^\s*apiVersion:\s*\S*(fluxcd\.io|k8s\.io|apps)/|^\s*resource\s+"\w+"\s+"'
      - '\b(kubectl\s+(apply|delete|rollout)|helm\s+(install|upgrade)|terraform\s+(apply|destroy)|flux\s+(bootstrap|reconcile)|docker\s+push)\b'
