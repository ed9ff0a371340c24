# The pod in which kubectl nextcloud runs commands. The plugin adds its name and image.
apiVersion: v1
kind: Pod
metadata:
  labels:
    app.kubernetes.io/managed-by: kubectl-nextcloud
    app.kubernetes.io/component: helper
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
  containers:
    - name: helper
      imagePullPolicy: IfNotPresent
      command:
        - sh
        - -c
        # It ends once it has been the only process for half an hour.
        - |
          trap 'exit 0' TERM
          idle=0
          while [ $idle -lt 1800 ]; do
            sleep 1 & wait
            set -- /proc/[0-9]*
            if [ $# -gt 1 ]; then idle=0; else idle=$(( idle + 1 )); fi
          done
      env:
        - {name: HOME, value: /tmp}
      resources:
        requests: {cpu: 10m, memory: 32Mi}
        limits: {cpu: "2", memory: 1Gi}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: helper-tmp, mountPath: /tmp}
  volumes:
    - {name: helper-tmp, emptyDir: {}}
