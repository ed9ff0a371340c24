# The pod of a managed Redis. The operator fills in each value in angle brackets.
metadata:
  labels:
    k8s.bnerd.com/instance: <instance>
    app.kubernetes.io/component: redis
spec:
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext: {runAsUser: 999, runAsGroup: 999, runAsNonRoot: true}
  containers:
    - name: redis
      image: <image>
      # It holds sessions and locks, which need not outlive it. Its password goes by stdin.
      command:
        - sh
        - -c
        - |
          exec redis-server - <<END
          save ""
          requirepass $REDIS_PASSWORD
          END
      env:
        - {name: REDIS_PASSWORD, valueFrom: {secretKeyRef: {name: <name>, key: password}}}
      resources:
        requests: {cpu: 10m, memory: 32Mi}
      readinessProbe:
        tcpSocket: {port: <port>}
        periodSeconds: 2
