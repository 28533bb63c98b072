version: 1
stage: beta
owner: "@leads"
gates:
  dba: {paths: ["db/migrations/**"], exclude: ["**/*.md"], active_from: dogfood}
  billing: {trigger: security, advisor: security, paths: ["billing/**"]}
  ops: {enabled: false}
advisors:
  critic: {target: [400, 700], cap: 800}
