apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "operator.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{ include "operator.label" . }}
