# The pod that looks into a database or an S3 prefix before the first install, or erases in buckets.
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
      resources: <resources>
      terminationMessagePolicy: FallbackToLogsOnError
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
