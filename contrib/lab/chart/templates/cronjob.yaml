{{- /* Runs cron.php in a pod of its own, on the server's volume. */ -}}
{{- if .Values.cronjob.enabled }}
{{- $cron := .Values.cronjob.cronjob }}
{{- $selector := include "stand-in.selector" (list . "cronjob") | fromYaml -}}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include "nextcloud.fullname" . }}-cron
  labels:
    {{- include "stand-in.labels" (list . "cronjob") | nindent 4 }}
    {{- with $cron.labels }}{{ toYaml . | nindent 4 }}{{ end }}
  {{- include "stand-in.given" (pick $cron "annotations") | indent 2 }}
spec:
  concurrencyPolicy: Forbid
  {{- pick $cron "schedule" "successfulJobsHistoryLimit" "failedJobsHistoryLimit" | toYaml | nindent 2 }}
  jobTemplate:
    metadata:
      labels: {{ merge (dict) .Values.podLabels $selector | toJson }}
    spec:
      backoffLimit: {{ $cron.backoffLimit }}
      {{- include "stand-in.given" (pick $cron "activeDeadlineSeconds") | indent 6 }}
      template:
        metadata:
          labels: {{ merge (dict) $cron.podLabels .Values.podLabels $selector | toJson }}
        spec:
          restartPolicy: Never
          {{- include "stand-in.pod" . | nindent 10 }}
          {{- include "stand-in.given" (dict
                "affinity" $cron.affinity
                "priorityClassName" ($cron.priorityClassName | default .Values.priorityClassName)) | indent 10 }}
          containers:
            - name: nextcloud-cron
              command: {{ toJson $cron.command }}
              resources: {{ toJson $cron.resources }}
              {{- include "stand-in.given" (pick $cron "securityContext") | indent 14 }}
              {{- include "stand-in.container" . | nindent 14 }}
{{- end }}
