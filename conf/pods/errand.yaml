# The pod that looks into a database, an S3 prefix or a volume, or that erases in buckets.
# The operator fills in each value in angle brackets, and adds the labels of Nextcloud's pod.
metadata:
  labels:
    app.kubernetes.io/name: nextcloud
    app.kubernetes.io/instance: <instance>
    app.kubernetes.io/component: <component>
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  automountServiceAccountToken: false
  enableServiceLinks: false
  imagePullSecrets: <pullSecrets>
  nodeSelector: <nodeSelector>
  tolerations: <tolerations>
  priorityClassName: <priorityClassName>
  affinity: <affinity>
  volumes: <volumes>
  securityContext:
    runAsUser: <user>
    runAsGroup: <group>
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: check
      image: <image>
      imagePullPolicy: <pullPolicy>
      command: <command>
      envFrom:
        - secretRef: {name: <name>}
      volumeMounts: <mounts>
      resources: <resources>
      terminationMessagePolicy: FallbackToLogsOnError
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
