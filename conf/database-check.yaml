# The Job that looks into an external database before the first install, in Nextcloud's own image.
# It is compiled into the operator, which adds the names, the image, the login and the script.
job:
  backoffLimit: 0
  activeDeadlineSeconds: 900  # most of it for pulling the image
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nextcloud
        app.kubernetes.io/component: database-check
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsUser: 33
        runAsGroup: 33
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}

container:
  name: check
  terminationMessagePolicy: FallbackToLogsOnError
  securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
