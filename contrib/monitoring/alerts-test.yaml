# For `promtool test rules`. Each alert fires for what it is about, and not for a healthy neighbour.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a failover is no alarm, and losing both replicas is
    interval: 1m
    input_series:
      - {series: 'nextcloud_operator_leader{instance="a"}', values: 1x4 0x15 stale}
      - {series: 'nextcloud_operator_leader{instance="b"}', values: 0x5 1x14 stale}
    alert_rule_test:
      - {alertname: NextcloudOperatorNoLeader, eval_time: 5m}
      - {alertname: NextcloudOperatorNoLeader, eval_time: 10m}
      - alertname: NextcloudOperatorNoLeader
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No operator leads, so nothing is handed over or mended. Tenants keep running.

  - name: one replica is unwell
    interval: 1m
    input_series:
      - {series: 'nextcloud_operator_ready{instance="a"}', values: 0x10}
      - {series: 'nextcloud_operator_ready{instance="b"}', values: 1x10}
      - {series: 'nextcloud_operator_config_last_reload_successful{instance="a"}', values: 1x10}
      - {series: 'nextcloud_operator_config_last_reload_successful{instance="b"}', values: 0x10}
    alert_rule_test:
      - {alertname: NextcloudOperatorNotReady, eval_time: 2m}
      - alertname: NextcloudOperatorNotReady
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: The operator a is not ready; its /readyz says why.}
      - alertname: NextcloudOperatorReloadFailed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: b}
            exp_annotations:
              summary: The operator b refused its configuration, and would not start with it.

  - name: a stock is low once it could not replace the pool's spares, or is empty
    interval: 1m
    input_series:
      - {series: 'nextcloud_operator_pool_spares_wanted{pool="a"}', values: 3x70}
      - {series: 'nextcloud_operator_pool_secrets_free{pool="a", stock="s3"}', values: 2x70}
      - {series: 'nextcloud_operator_pool_secrets_free{pool="a", stock="mail"}', values: 3x70}
      - {series: 'nextcloud_operator_pool_spares_wanted{pool="b"}', values: 0x70}
      - {series: 'nextcloud_operator_pool_secrets_free{pool="b", stock="s3"}', values: 0x70}
      - {series: 'nextcloud_operator_pool_secrets_free{pool="b", stock="mail"}', values: 1x70}
      - {series: 'nextcloud_operator_instances_sharing_logins{instance="a"}', values: 4x64 0x5}
      - {series: 'nextcloud_operator_instances_sharing_logins{instance="b"}', values: 4x64 0x5}
    alert_rule_test:
      - {alertname: NextcloudSecretStockLow, eval_time: 10m}
      - alertname: NextcloudSecretStockLow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, pool: a, stock: s3}
            exp_annotations: {summary: The pool a has 2 free Secrets left for s3.}
          - exp_labels: {severity: warning, pool: b, stock: s3}
            exp_annotations: {summary: The pool b has 0 free Secrets left for s3.}
      - alertname: NextcloudLoginShared
        eval_time: 62m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: 4 instances share a login with other tenants.}
      - {alertname: NextcloudLoginShared, eval_time: 68m}

  - name: workers, jobs and queues
    interval: 1m
    input_series:
      - {series: 'nextcloud_operator_worker_restarts_total{worker="helm-worker"}', values: 0+1x40}
      - {series: 'nextcloud_operator_worker_restarts_total{worker="pool-worker"}', values: 0x30 1x10}
      - {series: 'nextcloud_operator_jobs_total{kind="release", result="failed"}', values: 0+1x40}
      - {series: 'nextcloud_operator_jobs_total{kind="claim", result="failed"}', values: 0x30 9x10}
      - {series: 'nextcloud_operator_jobs_total{kind="claim", result="done"}', values: 0+9x40}
      - {series: 'nextcloud_operator_queue_depth{worker="pool-worker", priority="tenant"}', values: 2x40}
      - {series: 'nextcloud_operator_queue_depth{worker="helm-worker", priority="background"}', values: 9x40}
    alert_rule_test:
      - alertname: NextcloudOperatorWorkersCrashing
        eval_time: 33m
        exp_alerts:
          - exp_labels: {severity: warning, worker: helm-worker}
            exp_annotations: {summary: The helm-worker keeps crashing or hanging.}
      - alertname: NextcloudOperatorJobsFailing
        eval_time: 33m
        exp_alerts:
          - exp_labels: {severity: warning, kind: release}
            exp_annotations: {summary: Some release job has been failing for half an hour.}
      - alertname: NextcloudOperatorTenantsQueued
        eval_time: 33m
        exp_alerts:
          - exp_labels: {severity: warning, worker: pool-worker}
            exp_annotations: {summary: Tenants' changes are waiting for a pool-worker.}

  - name: pools
    interval: 1m
    input_series:
      - {series: 'nextcloud_operator_pool_spares_available{pool="dry"}', values: 0x60}
      - {series: 'nextcloud_operator_pool_spares_wanted{pool="dry"}', values: 3x60}
      - {series: 'nextcloud_operator_pool_spares_available{pool="full"}', values: 3x60}
      - {series: 'nextcloud_operator_pool_spares_wanted{pool="full"}', values: 3x60}
      - {series: 'nextcloud_operator_pool_spares_available{pool="closed"}', values: 0x60}
      - {series: 'nextcloud_operator_pool_spares_wanted{pool="closed"}', values: 0x60}
      - {series: 'nextcloud_operator_pool_misses_total{pool="dry"}', values: 0x30 5x30}
      - {series: 'nextcloud_operator_pool_misses_total{pool="full"}', values: 0x30 1x30}
    alert_rule_test:
      - alertname: NextcloudPoolEmpty
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, pool: dry}
            exp_annotations: {summary: The pool dry has no Ready spare.}
      - alertname: NextcloudPoolMisses
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: info, pool: dry}
            exp_annotations: {summary: New tenants keep finding no spare in the pool "dry".}

  - name: spares turn slow after an hour, and fresh instances always are
    interval: 1m
    input_series:
      - {series: 'nextcloud_operator_handover_seconds_bucket{source="spare", le="30"}', values: 0+1x60 60x60}
      - {series: 'nextcloud_operator_handover_seconds_bucket{source="spare", le="60"}', values: 0+1x120}
      - {series: 'nextcloud_operator_handover_seconds_bucket{source="spare", le="+Inf"}', values: 0+1x120}
      - {series: 'nextcloud_operator_handover_seconds_bucket{source="fresh", le="30"}', values: 0x120}
      - {series: 'nextcloud_operator_handover_seconds_bucket{source="fresh", le="60"}', values: 0+1x120}
      - {series: 'nextcloud_operator_handover_seconds_bucket{source="fresh", le="+Inf"}', values: 0+1x120}
    alert_rule_test:
      - {alertname: NextcloudHandoverSlow, eval_time: 60m}
      - alertname: NextcloudHandoverSlow
        eval_time: 100m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: One in ten handovers of a spare takes more than 30 s.}

  - name: two replicas report one object once
    interval: 1m
    input_series:
      - {series: 'nextcloud_operator_objects{instance="a", kind="Nextcloud", phase="Failed"}', values: 2x40}
      - {series: 'nextcloud_operator_objects{instance="b", kind="Nextcloud", phase="Failed"}', values: 2x40}
      - {series: 'nextcloud_operator_objects{instance="a", kind="NextcloudPool", phase="Ready"}', values: 1x40}
      - {series: 'nextcloud_operator_objects{instance="a", kind="NextcloudCommand", phase="Failed"}', values: 1x40}
      - {series: 'nextcloud_operator_objects{instance="a", kind="NextcloudBackup", phase="Failed"}', values: 1x40}
      - {series: 'nextcloud_operator_objects{instance="a", kind="NextcloudRestore", phase="Failed"}', values: 1x40}
      - {series: 'nextcloud_operator_missing_apps{instance="a", object="n/i"}', values: 1x40}
      - {series: 'nextcloud_operator_missing_apps{instance="b", object="n/i"}', values: 1x40}
    alert_rule_test:
      - alertname: NextcloudObjectsFailed
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, kind: Nextcloud}
            exp_annotations: {summary: 2 of kind Nextcloud are Failed.}
      - {alertname: NextcloudAppsMissing, eval_time: 20m}
      - alertname: NextcloudAppsMissing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, object: n/i}
            exp_annotations: {summary: The instance n/i lacks 1 of its declared apps.}

  # The test begins at the time 0, so the past is negative. A day is 86400 s.
  - name: backups that stop or never begin, beside a daily and a weekly schedule that work
    interval: 1m
    input_series:
      - {series: 'nextcloud_operator_backup_enabled_timestamp_seconds{object="n/daily", claim="t/daily"}', values: -864000x90}
      - {series: 'nextcloud_operator_backup_last_success_timestamp_seconds{object="n/daily", claim="t/daily"}', values: -126000x59 3600x30}
      - {series: 'nextcloud_operator_backup_next_timestamp_seconds{object="n/daily", claim="t/daily"}', values: -39600x59 46800x30}
      - {series: 'nextcloud_operator_backup_enabled_timestamp_seconds{object="n/weekly", claim="t/weekly"}', values: -864000x90}
      - {series: 'nextcloud_operator_backup_last_success_timestamp_seconds{object="n/weekly", claim="t/weekly"}', values: -518400x90}
      - {series: 'nextcloud_operator_backup_next_timestamp_seconds{object="n/weekly", claim="t/weekly"}', values: 86400x90}
      - {series: 'nextcloud_operator_backup_enabled_timestamp_seconds{object="n/new-weekly", claim="t/new-weekly"}', values: -432000x90}
      - {series: 'nextcloud_operator_backup_next_timestamp_seconds{object="n/new-weekly", claim="t/new-weekly"}', values: 86400x90}
      - {series: 'nextcloud_operator_backup_enabled_timestamp_seconds{object="n/stopped", claim="t/stopped", instance="a"}', values: -864000x90}
      - {series: 'nextcloud_operator_backup_last_success_timestamp_seconds{object="n/stopped", claim="t/stopped", instance="a"}', values: -126000x90}
      - {series: 'nextcloud_operator_backup_last_success_timestamp_seconds{object="n/stopped", claim="t/stopped", instance="b"}', values: -126000x90}
      - {series: 'nextcloud_operator_backup_next_timestamp_seconds{object="n/stopped", claim="t/stopped", instance="a"}', values: -39600x90}
      - {series: 'nextcloud_operator_backup_enabled_timestamp_seconds{object="n/never"}', values: -172800x90}
      - {series: 'nextcloud_operator_backup_next_timestamp_seconds{object="n/never"}', values: -86400x90}
      - {series: 'nextcloud_operator_backup_enabled_timestamp_seconds{object="n/unscheduled", claim="t/unscheduled"}', values: -864000x90}
      - {series: 'nextcloud_operator_backup_last_success_timestamp_seconds{object="n/unscheduled", claim="t/unscheduled"}', values: -39600x90}
    alert_rule_test:
      - alertname: NextcloudBackupTooOld
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: critical, object: n/never}
            exp_annotations: {summary: n/never has had no backup for 2d 0h 50m 0s.}
      - alertname: NextcloudBackupTooOld
        eval_time: 90m
        exp_alerts:
          - exp_labels: {severity: critical, object: n/never}
            exp_annotations: {summary: n/never has had no backup for 2d 1h 30m 0s.}
          - exp_labels: {severity: critical, object: n/stopped, claim: t/stopped}
            exp_annotations: {summary: t/stopped has had no backup for 1d 12h 30m 0s.}
          - exp_labels: {severity: critical, object: n/unscheduled, claim: t/unscheduled}
            exp_annotations: {summary: t/unscheduled has had no backup for 12h 30m 0s.}

  - name: a backup that succeeds when it is tried again is no alarm
    interval: 1m
    input_series:
      - {series: 'nextcloud_operator_backup_healthy{object="n/brief", claim="t/brief"}', values: 0x30 1x60}
      - {series: 'nextcloud_operator_backup_healthy{object="n/broken", claim="t/broken", instance="a"}', values: 0x90}
      - {series: 'nextcloud_operator_backup_healthy{object="n/broken", claim="t/broken", instance="b"}', values: 0x90}
    alert_rule_test:
      - {alertname: NextcloudBackupsFailing, eval_time: 25m}
      - alertname: NextcloudBackupsFailing
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning, object: n/broken, claim: t/broken}
            exp_annotations:
              summary: The backups of t/broken are failing; its condition BackupsHealthy says why.

  - name: a tenant is down, unless it is suspended or only restarts
    interval: 1m
    input_series:
      - {series: 'nextcloud_operator_tenant_ready{object="n/down", claim="t/down", instance="a"}', values: 0x40}
      - {series: 'nextcloud_operator_tenant_ready{object="n/down", claim="t/down", instance="b"}', values: 0x40}
      - {series: 'nextcloud_operator_tenant_info{object="n/down", phase="Failed", reason="NotServing"}', values: 1x8 stale}
      - {series: 'nextcloud_operator_tenant_info{object="n/down", phase="Failed", reason="DatabaseUnreachable"}', values: _x9 1x31}
      - {series: 'nextcloud_operator_tenant_cron_healthy{object="n/down", claim="t/down"}', values: 0x40}
      - {series: 'nextcloud_operator_tenant_ready{object="n/unpaid", claim="t/unpaid"}', values: 0x40}
      - {series: 'nextcloud_operator_tenant_info{object="n/unpaid", phase="Suspended"}', values: 1x40}
      - {series: 'nextcloud_operator_tenant_ready{object="n/stopping", claim="t/stopping"}', values: 0x40}
      - {series: 'nextcloud_operator_tenant_info{object="n/stopping", reason="Suspending"}', values: 1x40}
      - {series: 'nextcloud_operator_tenant_ready{object="n/restarts", claim="t/restarts"}', values: 1x12 0x5 1x21}
      - {series: 'nextcloud_operator_tenant_cron_healthy{object="n/restarts", claim="t/restarts"}', values: 1x40}
      - {series: 'nextcloud_operator_tenant_ready{object="n/own"}', values: 1x40}
      - {series: 'nextcloud_operator_tenant_cron_healthy{object="n/own"}', values: 0x40}
    alert_rule_test:
      - {alertname: NextcloudTenantDown, eval_time: 10m}
      - alertname: NextcloudTenantDown
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, object: n/down, claim: t/down}
            exp_annotations: {summary: t/down is not Ready; kubectl nextcloud status says why.}
      - alertname: NextcloudCronStalled
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, object: n/own}
            exp_annotations:
              summary: The background jobs of n/own do not run; its condition CronHealthy says why.

  - name: a volume is almost full or keeps filling, and one large upload is neither
    interval: 5m
    input_series:
      - {series: 'nextcloud_operator_tenant_volume_free_bytes{object="n/full", claim="t/full"}', values: 104857600x100}
      - {series: 'nextcloud_operator_tenant_volume_free_bytes{object="n/unpaid", claim="t/unpaid"}', values: 104857600x100}
      - {series: 'nextcloud_operator_tenant_info{object="n/unpaid", phase="Suspended"}', values: 1x100}
      - {series: 'nextcloud_operator_tenant_volume_free_bytes{object="n/fills", claim="t/fills"}', values: 20000000000-100000000x100}
      - {series: 'nextcloud_operator_tenant_volume_free_bytes{object="n/once", claim="t/once"}', values: 20000000000x2 9000000000x97}
    alert_rule_test:
      - alertname: NextcloudVolumeAlmostFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, object: n/full, claim: t/full}
            exp_annotations: {summary: t/full has 100MiB left on its volume.}
      - alertname: NextcloudVolumeFillingUp
        eval_time: 5h
        exp_alerts:
          - exp_labels: {severity: warning, object: n/fills, claim: t/fills}
            exp_annotations: {summary: The volume of t/fills will be full within two days.}

  - name: usage is stale only where it could be counted
    interval: 5m
    input_series:
      - {series: 'nextcloud_operator_tenant_usage_measured_timestamp_seconds{object="n/stale", claim="t/stale"}', values: 0x320}
      - {series: 'nextcloud_operator_tenant_ready{object="n/stale", claim="t/stale"}', values: 1x320}
      - {series: 'nextcloud_operator_tenant_usage_measured_timestamp_seconds{object="n/fresh", claim="t/fresh"}', values: 0+300x320}
      - {series: 'nextcloud_operator_tenant_ready{object="n/fresh", claim="t/fresh"}', values: 1x320}
      - {series: 'nextcloud_operator_tenant_usage_measured_timestamp_seconds{object="n/unpaid", claim="t/unpaid"}', values: 0x320}
      - {series: 'nextcloud_operator_tenant_ready{object="n/unpaid", claim="t/unpaid"}', values: 0x320}
      - {series: 'nextcloud_operator_tenant_ready{object="n/never", claim="t/never"}', values: _x295 1x25}
    alert_rule_test:
      - {alertname: NextcloudUsageStale, eval_time: 24h}
      - alertname: NextcloudUsageStale
        eval_time: 26h
        exp_alerts:
          - exp_labels: {severity: warning, object: n/stale, claim: t/stale}
            exp_annotations: {summary: The usage of t/stale has not been counted in the last day.}
          - exp_labels: {severity: warning, object: n/never, claim: t/never}
            exp_annotations: {summary: The usage of t/never has not been counted in the last day.}
