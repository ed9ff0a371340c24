# What lies under the containers that helm.values can add to a release.
confined:
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}

# For one that asks for root, in a pod that forbids it.
root: {runAsUser: 0, runAsNonRoot: false}

nginx:
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {cpu: "1", memory: 512Mi}
  # Its image leaves these folders to root. The chart gives nginx the same extra mounts as Nextcloud.
  mounts:
    - {name: operator-nginx-cache, mountPath: /var/cache/nginx}
    - {name: operator-nginx-run, mountPath: /var/run}

# The image's crond needs root. This also ends at once, where crond would hold a restart up for 30 s.
sidecar:
  command:
    - sh
    - -c
    - |
      trap exit TERM
      cd /var/www/html
      while sleep 300 & wait $!; do
        if [ -s config/config.php ] && flock -ns nextcloud-init-sync.lock true; then
          php -f cron.php & wait $!
        fi
      done

metrics:
  resources:
    requests: {cpu: 5m, memory: 16Mi}
    limits: {cpu: 500m, memory: 128Mi}

imaginary:
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {cpu: "2", memory: 2Gi}
