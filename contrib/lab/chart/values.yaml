# Every value that the stand-in chart takes, with the official chart's name and default.
#
# values.schema.json is made from this file when the lab packages the chart: a map
# that has keys here takes no others. So add only what the official chart has too.

nameOverride: ""
fullnameOverride: ""
replicaCount: 1
global:
  image: {registry: null}
  security: {allowInsecureImages: true}
image:
  registry: docker.io
  repository: library/nextcloud
  tag: null
  flavor: apache
  pullPolicy: IfNotPresent
  pullSecrets: []

deploymentLabels: {}
deploymentAnnotations: {}
podLabels: {}
podAnnotations: {}
resources: {}
lifecycle: {postStartCommand: null, preStopCommand: null}
securityContext: {}
nodeSelector: {}
affinity: {}
tolerations: []
topologySpreadConstraints: []
priorityClassName: ""
dnsConfig: {options: []}

startupProbe:
  {enabled: false, initialDelaySeconds: 30, periodSeconds: 10, timeoutSeconds: 5, successThreshold: 1, failureThreshold: 30}
readinessProbe:
  {enabled: true, initialDelaySeconds: 10, periodSeconds: 10, timeoutSeconds: 5, successThreshold: 1, failureThreshold: 3}
livenessProbe:
  {enabled: true, initialDelaySeconds: 10, periodSeconds: 10, timeoutSeconds: 5, successThreshold: 1, failureThreshold: 3}

phpClientHttpsFix: {enabled: false, protocol: https}

nextcloud:
  host: nextcloud.kube.home
  trustedDomains: []
  containerPort: 80
  datadir: /var/www/html/data
  update: 0
  strategy: {type: Recreate}
  username: admin
  password: changeme
  existingSecret:
    enabled: false
    secretName: null
    usernameKey: nextcloud-username
    passwordKey: nextcloud-password
    tokenKey: ""
    smtpHostKey: smtp-host
    smtpUsernameKey: smtp-username
    smtpPasswordKey: smtp-password
  hooks:
    pre-installation: null
    post-installation: null
    pre-upgrade: null
    post-upgrade: null
    before-starting: null
  configs: {}
  phpConfigs: {}
  defaultConfigs:
    .htaccess: true
    apache-pretty-urls.config.php: true
    apcu.config.php: true
    apps.config.php: true
    autoconfig.php: true
    helm-metrics.config.php: true
    imaginary.config.php: false
    redis.config.php: true
    reverse-proxy.config.php: true
    s3.config.php: true
    smtp.config.php: true
    swift.config.php: true
    upgrade-disable-web.config.php: true
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  extraInitContainers: []
  extraSidecarContainers: []
  securityContext: {}
  podSecurityContext: {}
  priorityClassName: ""
  openmetrics:
    allowedClients: [127.0.0.1, 10.42.0.0/16, 10.43.0.0/16]
  mail:
    enabled: false
    fromAddress: user
    domain: domain.com
    smtp: {host: domain.com, port: 465, secure: ssl, authtype: LOGIN, name: user, password: pass}
  objectStore:
    s3:
      enabled: false
      host: ""
      port: "443"
      ssl: true
      region: eu-west-1
      bucket: ""
      prefix: ""
      storageClass: STANDARD
      usePathStyle: false
      autoCreate: false
      legacyAuth: false
      accessKey: ""
      secretKey: ""
      sse_c_key: ""
      existingSecret: ""
      secretKeys: {host: "", bucket: "", accessKey: "", secretKey: "", sse_c_key: ""}

internalDatabase: {enabled: true, name: nextcloud}
externalDatabase:
  enabled: false
  type: mysql
  host: ""
  database: nextcloud
  user: nextcloud
  password: ""
  existingSecret:
    enabled: false
    secretName: null
    usernameKey: db-username
    passwordKey: db-password
    hostKey: null
    databaseKey: null
externalRedis:
  enabled: false
  host: ""
  port: "6379"
  password: ""
  existingSecret: {enabled: false, secretName: null, passwordKey: redis-password}

persistence:
  enabled: false
  size: 8Gi
  accessMode: ReadWriteOnce
  storageClass: null
  existingClaim: null
  labels: {}
  annotations: {}

service:
  type: ClusterIP
  port: 8080
  nodePort: null
  loadBalancerIP: ""
  sessionAffinity: ""
  sessionAffinityConfig: {}
  annotations: {}

cronjob:
  enabled: false
  type: sidecar
  cronjob:
    schedule: "*/5 * * * *"
    command: [php, -f, /var/www/html/cron.php, --, --verbose]
    successfulJobsHistoryLimit: 3
    failedJobsHistoryLimit: 5
    backoffLimit: 1
    activeDeadlineSeconds: null
    labels: {}
    annotations: {}
    podLabels: {}
    resources: {}
    securityContext: {}
    affinity: {}
    priorityClassName: ""

extraManifests: []

# Parts of the official chart that the stand-in lacks. They can only be switched off.
collabora: {enabled: false}
hpa: {enabled: false}
httpRoute: {enabled: false}
imaginary: {enabled: false}
ingress: {enabled: false}
mariadb: {enabled: false}
metrics: {enabled: false}
nginx: {enabled: false}
postgresql: {enabled: false}
rbac: {enabled: false}
redis: {enabled: false}
