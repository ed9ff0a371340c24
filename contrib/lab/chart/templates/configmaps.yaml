{{- /* The files that the pod mounts: Nextcloud's configuration, PHP's, and the hooks. */ -}}
{{- range $suffix, $files := dict
      "config" (include "stand-in.configs" . | fromYaml)
      "phpconfig" .Values.nextcloud.phpConfigs
      "hooks" (include "stand-in.hooks" . | fromYaml) }}
{{- if $files }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "nextcloud.fullname" $ }}-{{ $suffix }}
  labels:
    {{- include "stand-in.labels" (list $ "") | nindent 4 }}
data:
  {{- toYaml $files | nindent 2 }}
{{- end }}
{{- end }}
