# The values that every instance gives the Nextcloud chart, compiled into the operator.
# The security contexts are in pods/confinement.yaml.
# After a change here, running instances have the condition PodsOutdated until their next release.
nextcloud:
  # Only the probes use it, and Nextcloud always trusts it. The real host is set through occ.
  host: localhost
  existingSecret: {enabled: true, usernameKey: username, passwordKey: password}
  # The scripts are optional, and mounted as a folder so that changing them restarts nothing.
  hooks:
    pre-installation: |
      #!/bin/sh
      [ ! -f /operator/install.sh ] || sh /operator/install.sh
    before-starting: |
      #!/bin/sh
      [ ! -f /operator/start.sh ] || sh /operator/start.sh || echo "start.sh failed: $?" >&2
  extraVolumeMounts:
    - {name: operator, mountPath: /operator, readOnly: true}
  extraEnv: []

podAnnotations: {kubectl.kubernetes.io/default-container: nextcloud}

# Else each cron pod makes the kubelet set the group of every file, and a backup read them all again.
securityContext: {fsGroupChangePolicy: OnRootMismatch}

# An upgrade runs before the web server starts, and must not be killed: it gets an hour.
startupProbe: {enabled: true, initialDelaySeconds: 0, periodSeconds: 1, failureThreshold: 3600}
readinessProbe: {initialDelaySeconds: 0, periodSeconds: 2, failureThreshold: 5}
livenessProbe: {initialDelaySeconds: 0, periodSeconds: 10, failureThreshold: 6}

# Not the sidecar, which adds 30 s to every restart.
cronjob:
  enabled: true
  type: cronjob
  cronjob:
    # No run starts while another lasts, and a sidecar that is injected may never end.
    activeDeadlineSeconds: 3600
    # Not while the image copies or installs. The log that cron.php would leave in an empty data
    # folder makes the image skip setting that folder's owner, and Nextcloud then never serves.
    command:
      - sh
      - -c
      - >-
        cd /var/www/html && [ -s config/config.php ] && flock -ns nextcloud-init-sync.lock true || exit 0;
        exec php -f cron.php -- --verbose
