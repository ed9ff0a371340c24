# The pod that lists, takes, restores or tidies backups. Its containers are in backup-containers.yaml.
# The operator fills in each value in angle brackets, and adds the labels and volumes of Nextcloud's pod.
metadata:
  labels:
    app.kubernetes.io/name: nextcloud
    app.kubernetes.io/instance: <instance>
    app.kubernetes.io/component: backup
    k8s.bnerd.com/instance: <instance>
spec:
  # restic knows the locks of an earlier pod by this name.
  hostname: nextcloud-operator-backup
  restartPolicy: Never
  terminationGracePeriodSeconds: 10
  automountServiceAccountToken: false
  enableServiceLinks: false
  imagePullSecrets: <pullSecrets>
  nodeSelector: <nodeSelector>
  tolerations: <tolerations>
  priorityClassName: <priorityClassName>
  affinity: <affinity>
  dnsConfig: <dnsConfig>
  securityContext:
    runAsUser: <user>
    runAsGroup: <group>
    runAsNonRoot: true
    fsGroup: <fsGroup>
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  initContainers: []
  containers: []
  volumes:
    - {name: scripts, secret: {secretName: <name>, items: <scripts>}}
    - name: private
      secret: {secretName: <name>, items: [{key: applied.json, path: applied.json}, {key: kit, path: kit}]}
    - {name: operator, emptyDir: {medium: Memory, sizeLimit: 4Mi}}
    - {name: login, emptyDir: {medium: Memory, sizeLimit: 1Mi}}
    - {name: dump, emptyDir: {}}
