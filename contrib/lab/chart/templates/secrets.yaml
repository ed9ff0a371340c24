{{- /* The logins that were given as values instead of in an existing Secret. */ -}}
{{- $nextcloud := .Values.nextcloud }}
{{- if not $nextcloud.existingSecret.enabled }}
---
apiVersion: v1
kind: Secret
type: Opaque
metadata:
  name: {{ include "nextcloud.fullname" . }}
  labels:
    {{- include "stand-in.labels" (list . "") | nindent 4 }}
data:
  nextcloud-username: {{ b64enc $nextcloud.username | quote }}
  nextcloud-password: {{ $nextcloud.password | default (randAlphaNum 10) | b64enc | quote }}
  {{- if $nextcloud.mail.enabled }}
  smtp-host: {{ b64enc $nextcloud.mail.smtp.host | quote }}
  smtp-username: {{ b64enc $nextcloud.mail.smtp.name | quote }}
  smtp-password: {{ b64enc $nextcloud.mail.smtp.password | quote }}
  {{- end }}
{{- end }}
{{- $database := .Values.externalDatabase }}
{{- if and $database.enabled (not $database.existingSecret.enabled) }}
---
apiVersion: v1
kind: Secret
type: Opaque
metadata:
  name: {{ .Release.Name }}-db
  labels:
    {{- include "stand-in.labels" (list . "") | nindent 4 }}
data:
  db-username: {{ b64enc $database.user | quote }}
  db-password: {{ b64enc $database.password | quote }}
{{- end }}
