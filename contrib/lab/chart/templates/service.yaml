{{- /* The way to the server's pods. */ -}}
{{- $service := .Values.service -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "nextcloud.fullname" . }}
  labels:
    {{- include "stand-in.labels" (list . "app") | nindent 4 }}
    app.kubernetes.io/monitor: enabled
  {{- include "stand-in.given" (pick $service "annotations") | indent 2 }}
spec:
  {{- include "stand-in.given" (pick $service "type" "sessionAffinity" "sessionAffinityConfig") | indent 2 }}
  {{- if eq $service.type "LoadBalancer" }}
  {{- include "stand-in.given" (pick $service "loadBalancerIP") | indent 2 }}
  {{- end }}
  selector:
    {{- include "stand-in.selector" (list . "app") | nindent 4 }}
  ports:
    - name: http
      protocol: TCP
      targetPort: {{ .Values.nextcloud.containerPort }}
      {{- include "stand-in.given" (pick $service "port" "nodePort") | indent 6 }}
