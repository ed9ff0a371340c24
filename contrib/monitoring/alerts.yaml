# Prometheus alert rules; docs/monitoring.md says what to do about each. Every replica reports the
# same objects, so those are taken with max.
groups:
  - name: nextcloud-operator
    rules:
      - alert: NextcloudOperatorNoLeader
        expr: absent(nextcloud_operator_leader == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No operator leads, so nothing is handed over or mended. Tenants keep running.

      - alert: NextcloudOperatorNotReady
        expr: nextcloud_operator_ready == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The operator {{ $labels.instance }} is not ready; its /readyz says why.

      - alert: NextcloudOperatorReloadFailed
        expr: nextcloud_operator_config_last_reload_successful == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The operator {{ $labels.instance }} refused its configuration, and would not start with it.

      - alert: NextcloudOperatorWorkersCrashing
        expr: sum by (worker) (increase(nextcloud_operator_worker_restarts_total[15m])) > 5
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.worker }} keeps crashing or hanging.

      - alert: NextcloudOperatorJobsFailing
        expr: sum by (kind) (increase(nextcloud_operator_jobs_total{result="failed"}[5m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Some {{ $labels.kind }} job has been failing for half an hour.

      - alert: NextcloudOperatorTenantsQueued
        expr: sum by (worker) (nextcloud_operator_queue_depth{priority="tenant"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Tenants' changes are waiting for a {{ $labels.worker }}.

      - alert: NextcloudPoolEmpty
        expr: >-
          max by (pool) (nextcloud_operator_pool_spares_available) == 0
          and max by (pool) (nextcloud_operator_pool_spares_wanted) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The pool {{ $labels.pool }} has no Ready spare.

      - alert: NextcloudSecretStockLow
        expr: >-
          max by (pool, stock) (nextcloud_operator_pool_secrets_free)
          < on (pool) group_left clamp_min(max by (pool) (nextcloud_operator_pool_spares_wanted), 1)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The pool {{ $labels.pool }} has {{ $value }} free Secrets left for {{ $labels.stock }}.

      - alert: NextcloudLoginShared
        expr: max(nextcloud_operator_instances_sharing_logins) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} instances share a login with other tenants."

      - alert: NextcloudPoolMisses
        expr: sum by (pool) (increase(nextcloud_operator_pool_misses_total[1h])) > 3
        labels: {severity: info}
        annotations:
          summary: New tenants keep finding no spare in the pool "{{ $labels.pool }}".

      - alert: NextcloudHandoverSlow
        expr: >-
          histogram_quantile(0.9,
          sum by (le) (rate(nextcloud_operator_handover_seconds_bucket{source="spare"}[30m]))) > 30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One in ten handovers of a spare takes more than 30 s.

      - alert: NextcloudObjectsFailed
        # A request that has failed stays so, as a record.
        expr: >-
          max by (kind)
          (nextcloud_operator_objects{phase="Failed", kind!~"Nextcloud(Command|Backup|Restore)"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} of kind {{ $labels.kind }} are Failed."

      - alert: NextcloudAppsMissing
        expr: max by (object) (nextcloud_operator_missing_apps) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The instance {{ $labels.object }} lacks {{ $value }} of its declared apps.

      - alert: NextcloudBackupTooOld
        # The age counts from when backups were switched on until there is one. It is too much once
        # a backup has been due for 12 hours, whatever the schedule. Instances take turns, so one
        # may rightly wait for some of that time.
        expr: >-
          time() - (
          max by (object, claim) (nextcloud_operator_backup_last_success_timestamp_seconds)
          or max by (object, claim) (nextcloud_operator_backup_enabled_timestamp_seconds)
          ) > 12 * 3600
          unless time() - max by (object, claim) (nextcloud_operator_backup_next_timestamp_seconds) <= 12 * 3600
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ or $labels.claim $labels.object }} has had no backup for {{ $value | humanizeDuration }}.

      - alert: NextcloudBackupsFailing
        expr: max by (object, claim) (nextcloud_operator_backup_healthy) == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: >-
            The backups of {{ or $labels.claim $labels.object }} are failing; its condition
            BackupsHealthy says why.

  - name: nextcloud-tenants
    rules:
      - alert: NextcloudTenantDown
        # One that is suspended or being deleted is down on purpose.
        expr: >-
          max by (object, claim) (nextcloud_operator_tenant_ready) == 0
          unless on (object) nextcloud_operator_tenant_info{phase=~"Suspended|Deleting"}
          unless on (object) nextcloud_operator_tenant_info{reason="Suspending"}
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ or $labels.claim $labels.object }} is not Ready; kubectl nextcloud status says why.

      - alert: NextcloudCronStalled
        expr: >-
          max by (object, claim) (nextcloud_operator_tenant_cron_healthy) == 0
          and on (object) nextcloud_operator_tenant_ready == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: >-
            The background jobs of {{ or $labels.claim $labels.object }} do not run; its condition
            CronHealthy says why.

      - alert: NextcloudVolumeAlmostFull
        expr: >-
          max by (object, claim) (nextcloud_operator_tenant_volume_free_bytes) < 512 * 1024 * 1024
          unless on (object) nextcloud_operator_tenant_info{phase=~"Suspended|Deleting"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ or $labels.claim $labels.object }} has {{ $value | humanize1024 }}B left on its volume.

      - alert: NextcloudVolumeFillingUp
        # For longer than the range, so that one large upload is no alarm.
        expr: >-
          max by (object, claim)
          (predict_linear(nextcloud_operator_tenant_volume_free_bytes[3h], 2 * 86400)) < 0
        for: 4h
        labels: {severity: warning}
        annotations:
          summary: The volume of {{ or $labels.claim $labels.object }} will be full within two days.

      - alert: NextcloudUsageStale
        # Also where it has never been counted, and so has no series.
        expr: >-
          max by (object, claim) (nextcloud_operator_tenant_ready) == 1
          unless on (object) time() - nextcloud_operator_tenant_usage_measured_timestamp_seconds <= 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The usage of {{ or $labels.claim $labels.object }} has not been counted in the last day.
