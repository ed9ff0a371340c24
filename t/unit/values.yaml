# The complete chart values of an instance ns/nc on Nextcloud 33.0.2, for each profile named here.
# Whoever has to change this file makes the pods of every tenant with that profile outdated.
# The init container is left out; t/unit/instance/confinement.c has it.
development: &development
  fullnameOverride: nc
  replicaCount: 1
  image: {repository: library/nextcloud, tag: 33.0.2-apache, pullSecrets: []}
  podLabels: {k8s.bnerd.com/instance: nc}
  deploymentLabels: {k8s.bnerd.com/instance: nc}
  podAnnotations: &annotations
    kubectl.kubernetes.io/default-container: nextcloud
    k8s.bnerd.com/apache: "MaxRequestWorkers 16\nKeepAlive Off\n"
  persistence: {enabled: true, existingClaim: nc-nextcloud}
  resources: &small
    requests: {cpu: 50m, memory: 128Mi}
    limits: {cpu: "1", memory: 768Mi}
  nextcloud:
    host: localhost
    existingSecret:
      {enabled: true, secretName: nc-initial-admin, usernameKey: username, passwordKey: password}
    hooks:
      pre-installation: |
        #!/bin/sh
        [ ! -f /operator/install.sh ] || sh /operator/install.sh
      before-starting: |
        #!/bin/sh
        [ ! -f /operator/start.sh ] || sh /operator/start.sh || echo "start.sh failed: $?" >&2
    extraEnv: []
    extraVolumes:
      - {name: operator, configMap: {name: nc-start-script, optional: true}}
      - name: operator-apache
        downwardAPI:
          items:
            - path: apache.conf
              fieldRef: {fieldPath: "metadata.annotations['k8s.bnerd.com/apache']"}
      - {name: no-token, emptyDir: {medium: Memory, sizeLimit: 1Mi}}
    extraVolumeMounts:
      - {name: operator, mountPath: /operator, readOnly: true}
      - name: operator-apache
        subPath: apache.conf
        mountPath: /etc/apache2/conf-enabled/00-operator.conf
        readOnly: true
      - {name: no-token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
    podSecurityContext:
      runAsUser: 33
      runAsGroup: 33
      runAsNonRoot: true
      fsGroup: 33
      fsGroupChangePolicy: OnRootMismatch
      seccompProfile: {type: RuntimeDefault}
      sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: "80"}]
    securityContext: &confined {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  startupProbe: {enabled: true, initialDelaySeconds: 0, periodSeconds: 1, failureThreshold: 3600}
  readinessProbe: {initialDelaySeconds: 0, periodSeconds: 2, failureThreshold: 5}
  livenessProbe: {initialDelaySeconds: 0, periodSeconds: 10, failureThreshold: 6, timeoutSeconds: 30}
  cronjob:
    enabled: true
    type: cronjob
    cronjob: &cron
      schedule: 2-59/5 * * * *
      activeDeadlineSeconds: 3600
      resources: {<<: *small, requests: &little {cpu: 10m, memory: 64Mi}}
      securityContext: {<<: *confined, runAsUser: 33, runAsGroup: 33}
      command:
        - sh
        - -c
        - >-
          cd /var/www/html && [ -s config/config.php ] && flock -ns nextcloud-init-sync.lock true || exit 0;
          exec php -f cron.php -- --verbose
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {k8s.bnerd.com/instance: nc, app.kubernetes.io/component: app}

production:
  <<: *development
  podAnnotations: {<<: *annotations, k8s.bnerd.com/apache: "MaxRequestWorkers 32\nKeepAlive Off\n"}
  resources: &large
    requests: {cpu: 500m, memory: 512Mi}
    limits: {cpu: "2", memory: 2Gi}
  cronjob:
    enabled: true
    type: cronjob
    cronjob: {<<: *cron, resources: {<<: *large, requests: *little}}
  internalDatabase: {enabled: false}
  externalDatabase:
    enabled: true
    type: postgresql
    existingSecret:
      enabled: true
      secretName: nc-postgresql
      hostKey: address
      databaseKey: name
      usernameKey: user
      passwordKey: password
