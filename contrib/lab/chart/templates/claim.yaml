{{- /* The volume claim, which outlives the release. */ -}}
{{- $claim := .Values.persistence }}
{{- if and $claim.enabled (not $claim.existingClaim) -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "nextcloud.fullname" . }}-nextcloud
  labels:
    {{- include "stand-in.labels" (list . "app") | nindent 4 }}
    {{- with $claim.labels }}{{ toYaml . | nindent 4 }}{{ end }}
  annotations:
    helm.sh/resource-policy: keep
    {{- with $claim.annotations }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  accessModes: [{{ quote $claim.accessMode }}]
  resources:
    requests: {storage: {{ quote $claim.size }}}
  {{- with $claim.storageClass }}
  storageClassName: {{ eq . "-" | ternary "" . | quote }}
  {{- end }}
{{- end }}
