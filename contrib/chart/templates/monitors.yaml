{{- range $kind, $endpoints := dict "ServiceMonitor" "endpoints" "PodMonitor" "podMetricsEndpoints" }}
{{- $monitor := get $.Values (untitle $kind) }}
{{- if and $monitor $monitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: {{ $kind }}
metadata:
  {{- include "operator.metadata" $ | nindent 2 }}
    {{- with $monitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{ include "operator.label" $ }}
  {{ $endpoints }}:
    - port: http
      path: /metrics
      interval: {{ $monitor.interval | quote }}
      authorization:
        credentials: {name: {{ include "operator.tokenSecret" $ }}, key: token}
{{- end }}
{{- end }}
