# The built-in profiles, each an instance spec over `common`. They are compiled into the operator.
# A changed figure reaches a running instance with its next release.
common:
  version: stable
  replicas: 1
  persistence: {enabled: true}
  ingress: {tls: {}}
  redis: {}
  s3: {}
  mail: {}

profiles:
  production:
    resources:
      requests: {cpu: 500m, memory: 512Mi}
      limits: {cpu: "2", memory: 2Gi}
    persistence: {size: 20Gi}
    database: {type: postgresql, postgres: {storage: {size: 10Gi}}}

  testing:
    resources:
      requests: {cpu: 250m, memory: 256Mi}
      limits: {cpu: "1", memory: 1Gi}
    persistence: {size: 10Gi}
    database: {type: postgresql, postgres: {storage: {size: 5Gi}}}

  development:
    resources:
      requests: {cpu: 50m, memory: 128Mi}
      limits: {cpu: "1", memory: 768Mi}
    persistence: {size: 2Gi}
    database: {type: sqlite, postgres: {storage: {size: 1Gi}}}
