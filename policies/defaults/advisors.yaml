advisors:
  orchestrator:
    description: Checks the plan of a change to several files, not its code.
    aliases: [nott]
    serves: [unplanned-change]
    target: [200, 400]
    cap: 500
  architect:
    description: Debugs a repeated failure to its root cause, from evidence.
    serves: [repeated-failure]
    target: [500, 900]
    cap: 1000
  critic:
    description: Weighs the options of a trade-off and picks one.
    serves: [tradeoff]
    target: [400, 700]
    cap: 800
  security:
    description: Reviews changes to authentication, personal data, secrets and cryptography.
    serves: [security]
    target: [400, 700]
    cap: 800
  dba:
    description: Reviews schemas, migrations, row-level security and indexes.
    serves: [schema]
    target: [400, 700]
    cap: 800
  ops:
    description: Reviews clusters, deployments, containers and their pipelines.
    serves: [infra]
    target: [400, 700]
    cap: 800
  scout:
    description: Finds where a symbol is defined in the repository.
    serves: [symbol-not-found]
    target: [100, 300]
    cap: 400
