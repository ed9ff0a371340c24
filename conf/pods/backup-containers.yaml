# The containers of the pod in backup.yaml, of which each task has some. The operator fills in each
# value in angle brackets, lays each container over `all`, and adds the mounts that the task needs.
# Only probe, restic and objects get the bucket's keys, and they run nothing of a tenant's.
all:
  imagePullPolicy: IfNotPresent
  terminationMessagePolicy: FallbackToLogsOnError
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}
  resources:
    requests: {cpu: 5m, memory: 16Mi}
    limits: {cpu: "1", memory: 512Mi}
  env: []
  volumeMounts:
    - {name: scripts, mountPath: /scripts, readOnly: true}

probe:
  image: <rcloneImage>

folders:
  image: <image>
  imagePullPolicy: <pullPolicy>

restic:
  image: <resticImage>
  resources:
    requests: {cpu: 20m, memory: 64Mi}
    limits: {cpu: "4", memory: 2Gi}
  env:
    - {name: RESTIC_CACHE_DIR, value: /tmp/cache}
    - {name: RESTIC_PROGRESS_FPS, value: "0.5"}
    - {name: GOMAXPROCS, value: "4"}
    - {name: GOMEMLIMIT, value: 1536MiB}

nextcloud:
  image: <image>
  imagePullPolicy: <pullPolicy>

database:
  image: <databaseImage>
  imagePullPolicy: <databasePullPolicy>

objects:
  image: <rcloneImage>
  resources:
    limits: {cpu: "2", memory: 2Gi}
  env:
    - {name: RCLONE_CONFIG_SAVED_TYPE, value: crypt}
    - {name: RCLONE_CONFIG_FILES_TYPE, value: s3}
    - {name: RCLONE_CONFIG_FILES_NO_CHECK_BUCKET, value: "true"}
    - {name: RCLONE_USE_SERVER_MODTIME, value: "true"}
    # With SSE-KMS an ETag looks like an MD5, and is none.
    - {name: RCLONE_IGNORE_CHECKSUM, value: "true"}
    - {name: RCLONE_FAST_LIST, value: "true"}
    - {name: RCLONE_TRANSFERS, value: "16"}
    - {name: RCLONE_CHECKERS, value: "16"}
    - {name: RCLONE_RETRIES, value: "2"}
    - {name: RCLONE_LOW_LEVEL_RETRIES, value: "3"}
    - {name: RCLONE_CONTIMEOUT, value: 10s}
    - {name: RCLONE_TIMEOUT, value: 30s}
    - {name: GOMEMLIMIT, value: 1024MiB}
