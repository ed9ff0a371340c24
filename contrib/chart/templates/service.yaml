apiVersion: v1
kind: Service
metadata:
  {{- include "operator.metadata" . | nindent 2 }}
spec:
  selector:
    {{ include "operator.label" . }}
  ports:
    - {name: http, port: 9090, targetPort: http}
