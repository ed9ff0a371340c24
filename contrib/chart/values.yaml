# docs/install.md is the manual. A cluster has one operator, so every object has a fixed name.

# No image is published: build contrib/container/Containerfile and push it to a registry of yours.
image:
  repository: ""
  tag: ""  # default: the chart's appVersion
  digest: ""  # wins over the tag
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One leads, and the others are warm standbys.
replicas: 2

# operator.yaml; conf/nextcloud-operator.yaml shows every key. The pods reload it by themselves.
config:
  http:
    listen: ":9090"

# More kinds that an instance's Helm release may hold, as rules of a ClusterRole.
releaseRules: []

# /metrics needs a bearer token, since tenants' pods can reach it. The chart makes one up, in the
# Secret nextcloud-operator-metrics. Or name a Secret of your own with the key "token", as you should
# where the chart is rendered without a cluster, such as by Argo CD.
metricsTokenSecret: ""

# Either of these needs the Prometheus operator's CRDs. Both send the token.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
podMonitor:
  enabled: false
  labels: {}
  interval: 30s

# Each running helm takes tens of MiB, so a memory limit must allow for workers.helm-worker.
resources:
  requests: {cpu: 50m, memory: 128Mi}

# Keep it above timers.drain.
terminationGracePeriodSeconds: 30

podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

# For a proxy (HTTPS_PROXY, NO_PROXY) or your own authority (SSL_CERT_FILE).
env: []
volumes: []
volumeMounts: []

podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
