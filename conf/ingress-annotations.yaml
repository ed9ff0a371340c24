# What every Ingress is given, below spec.ingress.annotations. It is compiled into the operator.
# Each controller reads its own annotations, and ignores the others.

# Nextcloud may take an hour to put a large file's chunks together.
always:
  nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
  nginx.org/proxy-read-timeout: 3600s
  haproxy.router.openshift.io/timeout: 3600s
  projectcontour.io/response-timeout: 3600s
  # AWS asks a pod by its address, which Nextcloud refuses with 400 as an untrusted domain.
  alb.ingress.kubernetes.io/healthcheck-path: /status.php
  alb.ingress.kubernetes.io/success-codes: 200-400

withoutNodePort:
  alb.ingress.kubernetes.io/target-type: ip

# These get spec.ingress.maxUploadSize or its default, in bytes.
uploadSize:
  - nginx.ingress.kubernetes.io/proxy-body-size
  - nginx.org/client-max-body-size
