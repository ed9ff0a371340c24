# The pod of a managed PostgreSQL. The operator fills in each value in angle brackets.
metadata:
  labels:
    k8s.bnerd.com/instance: <instance>
    app.kubernetes.io/component: database
spec:
  automountServiceAccountToken: false
  enableServiceLinks: false
  volumes:
    - {name: data, persistentVolumeClaim: {claimName: <name>}}
  containers:
    - name: postgresql
      image: <image>
      env:
        - {name: PGDATA, value: /var/lib/postgresql/data/pgdata}
        - {name: POSTGRES_DB, valueFrom: {secretKeyRef: {name: <name>, key: name}}}
        - {name: POSTGRES_USER, valueFrom: {secretKeyRef: {name: <name>, key: user}}}
        - {name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: <name>, key: password}}}
      volumeMounts:
        - {name: data, mountPath: /var/lib/postgresql/data}
      resources:
        requests: {cpu: 25m, memory: 128Mi}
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
