{{/* The environment of the server and of its cron job. */}}

{{/* (list NAME VALUE), or (list NAME VALUE SECRET KEY), where the Secret wins if it and the key are given. */}}
{{- define "stand-in.variable" }}
- name: {{ first . }}
  {{- if and (eq (len .) 4) (index . 2) (index . 3) }}
  valueFrom:
    secretKeyRef: {name: {{ index . 2 | quote }}, key: {{ index . 3 | quote }}}
  {{- else }}
  value: {{ index . 1 | quote }}
  {{- end }}
{{- end }}

{{- define "stand-in.env" -}}
{{- $nextcloud := .Values.nextcloud }}
{{- $keys := $nextcloud.existingSecret }}
{{- $secret := $keys.secretName | default (include "nextcloud.fullname" .) }}
{{- if .Values.phpClientHttpsFix.enabled }}
{{- template "stand-in.variable" list "OVERWRITEPROTOCOL" .Values.phpClientHttpsFix.protocol }}
{{- end }}
{{- template "stand-in.env.database" . }}
{{- template "stand-in.env.redis" .Values.externalRedis }}
{{- template "stand-in.variable" list "NEXTCLOUD_ADMIN_USER" "" $secret $keys.usernameKey }}
{{- template "stand-in.variable" list "NEXTCLOUD_ADMIN_PASSWORD" "" $secret $keys.passwordKey }}
{{- template "stand-in.variable" list "NEXTCLOUD_TRUSTED_DOMAINS" (join " " $nextcloud.trustedDomains | default $nextcloud.host) }}
{{- with $nextcloud.openmetrics.allowedClients }}
{{- template "stand-in.variable" list "OPENMETRICS_ALLOWED_CLIENTS" (join "," .) }}
{{- end }}
{{- with int $nextcloud.update }}
{{- template "stand-in.variable" list "NEXTCLOUD_UPDATE" . }}
{{- end }}
{{- template "stand-in.variable" list "NEXTCLOUD_DATA_DIR" $nextcloud.datadir }}
{{- if $nextcloud.mail.enabled }}
{{- template "stand-in.variable" list "MAIL_FROM_ADDRESS" $nextcloud.mail.fromAddress }}
{{- template "stand-in.variable" list "MAIL_DOMAIN" $nextcloud.mail.domain }}
{{- template "stand-in.variable" list "SMTP_SECURE" $nextcloud.mail.smtp.secure }}
{{- template "stand-in.variable" list "SMTP_PORT" $nextcloud.mail.smtp.port }}
{{- template "stand-in.variable" list "SMTP_AUTHTYPE" $nextcloud.mail.smtp.authtype }}
{{- template "stand-in.variable" list "SMTP_HOST" "" $secret $keys.smtpHostKey }}
{{- template "stand-in.variable" list "SMTP_NAME" "" $secret $keys.smtpUsernameKey }}
{{- template "stand-in.variable" list "SMTP_PASSWORD" "" $secret $keys.smtpPasswordKey }}
{{- end }}
{{- template "stand-in.env.s3" $nextcloud.objectStore.s3 }}
{{- with $nextcloud.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* SQLite wins until it is switched off, and any type but "postgresql" means MySQL. */}}
{{- define "stand-in.env.database" }}
{{- if .Values.internalDatabase.enabled }}
{{- template "stand-in.variable" list "SQLITE_DATABASE" .Values.internalDatabase.name }}
{{- else }}
{{- $database := .Values.externalDatabase }}
{{- $keys := $database.existingSecret }}
{{- $secret := $keys.secretName | default (print .Release.Name "-db") }}
{{- $scheme := eq $database.type "postgresql" | ternary "postgres" "mysql" }}
{{- $prefix := upper $scheme }}
{{- $name := eq $scheme "postgres" | ternary "POSTGRES_DB" "MYSQL_DATABASE" }}
{{- template "stand-in.variable" list (print $prefix "_HOST") $database.host $secret $keys.hostKey }}
{{- template "stand-in.variable" list $name $database.database $secret $keys.databaseKey }}
{{- template "stand-in.variable" list (print $prefix "_USER") "" $secret $keys.usernameKey }}
{{- template "stand-in.variable" list (print $prefix "_PASSWORD") "" $secret $keys.passwordKey }}
{{- $url := printf "%s://$(%[2]s_USER):$(%[2]s_PASSWORD)@$(%[2]s_HOST)/$(%s)" $scheme $prefix $name }}
{{- template "stand-in.variable" list "DATABASE_URL" $url }}
{{- end }}
{{- end }}

{{- define "stand-in.env.redis" }}
{{- if .enabled }}
{{- template "stand-in.variable" list "REDIS_HOST" .host }}
{{- template "stand-in.variable" list "REDIS_HOST_PORT" .port }}
{{- if and .existingSecret.enabled .existingSecret.secretName }}
{{- template "stand-in.variable" list "REDIS_HOST_PASSWORD" "" .existingSecret.secretName .existingSecret.passwordKey }}
{{- else if and (not .existingSecret.enabled) .password }}
{{- template "stand-in.variable" list "REDIS_HOST_PASSWORD" .password }}
{{- end }}
{{- end }}
{{- /* The official chart sets this one even without Redis. */}}
{{- template "stand-in.variable" list "REDIS_URL" "redis://:$(REDIS_HOST_PASSWORD)@$(REDIS_HOST):$(REDIS_HOST_PORT)" }}
{{- end }}

{{- define "stand-in.env.s3" }}
{{- if .enabled }}
{{- template "stand-in.variable" list "OBJECTSTORE_S3_SSL" .ssl }}
{{- template "stand-in.variable" list "OBJECTSTORE_S3_USEPATH_STYLE" .usePathStyle }}
{{- with .legacyAuth }}
{{- template "stand-in.variable" list "OBJECTSTORE_S3_LEGACYAUTH" . }}
{{- end }}
{{- template "stand-in.variable" list "OBJECTSTORE_S3_AUTOCREATE" .autoCreate }}
{{- template "stand-in.variable" list "OBJECTSTORE_S3_REGION" .region }}
{{- template "stand-in.variable" list "OBJECTSTORE_S3_PORT" .port }}
{{- template "stand-in.variable" list "OBJECTSTORE_S3_STORAGE_CLASS" .storageClass }}
{{- with .prefix }}
{{- template "stand-in.variable" list "OBJECTSTORE_S3_OBJECT_PREFIX" . }}
{{- end }}
{{- template "stand-in.variable" list "OBJECTSTORE_S3_HOST" .host .existingSecret .secretKeys.host }}
{{- template "stand-in.variable" list "OBJECTSTORE_S3_BUCKET" .bucket .existingSecret .secretKeys.bucket }}
{{- template "stand-in.variable" list "OBJECTSTORE_S3_KEY" .accessKey .existingSecret .secretKeys.accessKey }}
{{- template "stand-in.variable" list "OBJECTSTORE_S3_SECRET" .secretKey .existingSecret .secretKeys.secretKey }}
{{- template "stand-in.variable" list "OBJECTSTORE_S3_SSE_C_KEY" .sse_c_key .existingSecret .secretKeys.sse_c_key }}
{{- end }}
{{- end }}
