{{- /* The sample shows a key without a default as a comment with no space after the #. */}}
{{- $sample := regexReplaceAll "(?m)^( *)#([a-z])" (.Files.Get "conf/nextcloud-operator.yaml") "${1}${2}" }}
{{- include "operator.refuseUnknownKeys" (list "config" .Values.config (fromYaml $sample)) }}
{{- if eq (include "operator.setting" (list . "lease" "enabled")) "false" }}
  {{- fail "config.lease.enabled must stay true: old and new pods run side by side in every rollout" }}
{{- end }}
{{- if ne (.Values.config.namespace | default .Release.Namespace) .Release.Namespace }}
  {{- fail "config.namespace must be the release's: with another lease and other locks, two operators would lead" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "operator.metadata" . | nindent 2 }}
data:
  operator.yaml: |
    {{- $token := dict "http" (dict "tokenFile" "/run/nextcloud-operator/metrics/token") }}
    {{- merge (deepCopy .Values.config) $token | toYaml | nindent 4 }}
