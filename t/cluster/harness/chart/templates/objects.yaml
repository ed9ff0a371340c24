apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}{{ if not .Chart.IsRoot }}-{{ .Chart.Name }}{{ end }}
  labels:
    twice: as many charts have it
    twice: ok
data:
  chart: {{ .Chart.Version }}
  values: {{ toJson .Values | quote }}
  address: {{ if .Values.lookUp }}{{ getHostByName .Values.lookUp | quote }}{{ else }}""{{ end }}
  {{- if .Values.random }}
  random: {{ randAlphaNum 16 | quote }}
---
# The API server stores neither of these as they are written.
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  password: {{ randAlphaNum 16 | quote }}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: {{ .Release.Name }}
spec:
  hard: {requests.storage: 1024Gi, pods: 1000}
  {{- end }}
{{- if .Values.stuck }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  type: LoadBalancer
  allocateLoadBalancerNodePorts: false
  ports: [{port: 80}]
{{- end }}
{{- range .Values.hooks }}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ $.Release.Name }}-{{ . }}
  annotations:
    helm.sh/hook: {{ . }}
    helm.sh/hook-delete-policy: hook-succeeded
spec:
  schedulerName: nobody
  restartPolicy: Never
  containers: [{name: hook, image: none}]
{{- end }}
{{- if .Values.image }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels: {{ toJson .Values.commonLabels }}
spec:
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      terminationGracePeriodSeconds: 1
      containers: [{name: server, image: {{ quote .Values.image }}}]
{{- end }}
{{- with .Values.extra }}
---
{{ toYaml . }}
{{- end }}
