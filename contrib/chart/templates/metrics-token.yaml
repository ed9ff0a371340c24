{{- if not .Values.metricsTokenSecret }}
{{- $present := lookup "v1" "Secret" .Release.Namespace "nextcloud-operator-metrics" }}
apiVersion: v1
kind: Secret
metadata:
  name: nextcloud-operator-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{ include "operator.label" . }}
data:
  token: {{ dig "data" "token" (randAlphaNum 40 | b64enc) $present | quote }}
{{- end }}
