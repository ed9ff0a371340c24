# The operator's configuration, for --config. Every key is shown with its default, so no file is
# needed. A duration is bare seconds, or is written like 500ms, 30s, 15m, 1h30m or 7d.
# SIGHUP applies a change, except to the keys marked "restart".

# min and max count processes; a bare number sets both. A job that has run for 5 s stops counting
# towards max and counts towards maxWaiting. A worker is killed when its job passes the deadline.
workers:
  pool-worker: {min: 2, max: 2, maxWaiting: 32, deadline: 2m}
  helm-worker: {min: 1, max: 4, maxWaiting: 32, deadline: 15m}
  occ-exec-worker: {min: 1, max: 8, maxWaiting: 32, deadline: 15m}

timers:
  drift: 30s  # how often pools and claims are checked when no watch has reported a change
  maintenance: 15m  # between checks of the apps; $TIMER_MAINTENANCE_INTERVAL wins
  drain: 25s  # how long running jobs get after SIGTERM
  watch: 5m   # a watch lasts 1 to 2 times this; one that stays open longer is taken for dead

log:
  level: info  # debug, info, warning or error
  format: text  # or json

http:
  listen: 127.0.0.1:9090  # for /metrics, /healthz and /readyz; :9090 is every address, off is none

# Of several operators, the holder of a Lease works and the others stand by. Restart.
lease:
  enabled: true  # false is safe only if no second operator ever runs
  duration: 15s  # how long a standby waits for a leader that has died

# Holds the lease, the locks, and the Secrets that pools and profiles name. Keep it the same for
# ever. Default: the pod's own namespace, else nextcloud-operator. Restart.
#namespace: nextcloud-operator

# For downloaded charts. Default: $CACHE_DIRECTORY, else nextcloud-operator-UID below $TMPDIR.
# Restart.
#cacheDirectory: /var/cache/nextcloud-operator
cachedCharts: 100  # how many are kept; those unused the longest go first

programs:
  git: git  # only for an application whose source is git
  helm: helm  # 3.19 or 4; a name on PATH, or a path

# Any Helm application from a catalogue. It needs conf/applications-crds.yaml and
# conf/applications-rbac.yaml, which makes the operator cluster admin.
applications:
  enabled: false  # restart

  # What {{ .Cluster.Name }} and the like stand for in an application's values.
  cluster:
    #name: production
    #humanReadableName: Production in Hamburg
    #ownerEmail: admin@example.com
    #url: https://api.example.com:6443
    #externalName: api.example.com

nextcloud:
  enabled: true  # restart

  chart:
    repository: https://nextcloud.github.io/helm/  # http://, https:// or oci://
    name: nextcloud

  # For managed servers. An instance keeps the image that it started with.
  images:
    postgresql: postgres:17
    redis: redis:7

  # How long the instance of a deleted Nextcloud is kept when no reclaimPolicy is stated.
  deletionGrace: 7d

  # Restarts that come from an edited profile or a rotated Secret.
  restarts:
    parallel: 2
    timeout: 10m  # an instance that is not Ready again by then halts the change

  # What a Nextcloud may set although it reaches beyond the tenant's own data.
  tenants:
    #allow: [helm, image, settings.system]
    #profiles: [premium]  # that any Nextcloud may name although they hold a login
    #ingressAnnotations: [cert-manager.io/cluster-issuer]
