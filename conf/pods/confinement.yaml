# What the chart's pods need in order to meet Pod Security `restricted`, and to start under it.
# The operator fills in each value in angle brackets, and lays each piece under helm.values.
pod:
  runAsUser: <user>
  runAsGroup: <group>
  runAsNonRoot: true
  fsGroup: <group>
  seccompProfile: {type: RuntimeDefault}
  # The image's Apache listens on port 80.
  sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: "80"}]

container:
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}

# It runs before Nextcloud, so Nextcloud's resources add nothing to what the pod counts for.
prepare:
  name: prepare-volume
  image: <image>
  imagePullPolicy: <pullPolicy>
  command: [sh, -c, <script>, sh]
  resources: <resources>

# With Redis the image writes this file, in a folder that is root's and holds PHP's other settings.
session:
  volume: {name: php-session, emptyDir: {medium: Memory, sizeLimit: 1Mi}}
  mount:
    name: php-session
    mountPath: /usr/local/etc/php/conf.d/redis-session.ini
    subPath: redis-session.ini
  initMount: {name: php-session, mountPath: /session}

# The chart cannot turn the token off, but Kubernetes gives none to a container with a mount here.
noToken:
  volume: {name: no-token, emptyDir: {medium: Memory, sizeLimit: 1Mi}}
  mount: {name: no-token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
