# The pod of a managed Redis. The operator fills in each value in angle brackets,
# and lays spec.redis.resources over the resources.
metadata:
  labels:
    k8s.bnerd.com/instance: <instance>
    app.kubernetes.io/component: redis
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
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: redis
      image: <image>
      # It holds sessions and locks, which need not outlive it. Its password goes by stdin.
      # Near its memory limit it forgets what was used longest ago, where it would else be killed.
      command:
        - sh
        - -c
        - |
          exec redis-server - <<END
          save ""
          maxmemory $((MEMORY_LIMIT / 4 * 3))
          maxmemory-policy volatile-lru
          requirepass $REDIS_PASSWORD
          END
      env:
        - {name: REDIS_PASSWORD, valueFrom: {secretKeyRef: {name: <name>, key: password}}}
        - {name: MEMORY_LIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory}}}
      resources:
        requests: {cpu: 10m, memory: 32Mi}
        limits: {cpu: 500m, memory: 256Mi}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      readinessProbe:
        tcpSocket: {port: <port>}
        periodSeconds: 2
