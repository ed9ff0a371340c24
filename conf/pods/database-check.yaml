# The pod that looks into an external database before the first install, in Nextcloud's own image.
# The operator fills in each value in angle brackets, and adds the labels of Nextcloud's pod.
metadata:
  labels:
    app.kubernetes.io/name: nextcloud
    app.kubernetes.io/instance: <instance>
    app.kubernetes.io/component: database-check
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  automountServiceAccountToken: false
  enableServiceLinks: false
  imagePullSecrets: <pullSecrets>
  nodeSelector: <nodeSelector>
  tolerations: <tolerations>
  securityContext:
    runAsUser: 33
    runAsGroup: 33
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: check
      image: <image>
      imagePullPolicy: <pullPolicy>
      command: [php, -r, <script>, --, <type>]
      envFrom:
        - secretRef: {name: <name>}
      resources: <resources>
      terminationMessagePolicy: FallbackToLogsOnError
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
