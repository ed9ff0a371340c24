# The pod of a managed PostgreSQL. The operator fills in each value in angle brackets,
# and lays spec.database.postgres.resources over the resources.
metadata:
  labels:
    k8s.bnerd.com/instance: <instance>
    app.kubernetes.io/component: database
spec:
  automountServiceAccountToken: false
  enableServiceLinks: false
  imagePullSecrets: <pullSecrets>
  nodeSelector: <nodeSelector>
  tolerations: <tolerations>
  priorityClassName: <priorityClassName>
  securityContext:
    runAsUser: <user>
    runAsGroup: <group>
    runAsNonRoot: true
    fsGroup: <group>
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  volumes:
    - {name: data, persistentVolumeClaim: {claimName: <name>}}
    # A parallel query can need more than the runtime's 64 MB.
    - {name: shared-memory, emptyDir: {medium: Memory}}
  containers:
    - name: postgresql
      image: <image>
      args: [-c, <maxConnections>]
      env:
        - {name: PGDATA, value: /var/lib/postgresql/data/pgdata}
        - {name: POSTGRES_DB, valueFrom: {secretKeyRef: {name: <name>, key: name}}}
        - {name: POSTGRES_USER, valueFrom: {secretKeyRef: {name: <name>, key: user}}}
        - {name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: <name>, key: password}}}
      volumeMounts:
        - {name: data, mountPath: /var/lib/postgresql/data}
        - {name: shared-memory, mountPath: /dev/shm}
      resources:
        requests: {cpu: 25m, memory: 256Mi}
        limits: {cpu: "1", memory: 1Gi}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      # Over TCP, because the server that sets up a new database listens only locally.
      startupProbe:
        exec: &is_ready {command: [pg_isready, -q, -h, 127.0.0.1, -U, nextcloud]}
        timeoutSeconds: 5
        periodSeconds: 1
        failureThreshold: 3600
      readinessProbe:
        exec: *is_ready
        timeoutSeconds: 5
        periodSeconds: 5
