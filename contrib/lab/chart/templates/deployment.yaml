{{- /* The server. Its pod restarts on the same changes as the official chart's. */ -}}
{{- $nextcloud := .Values.nextcloud -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "nextcloud.fullname" . }}
  labels:
    {{- include "stand-in.labels" (list . "app") | nindent 4 }}
    {{- with .Values.deploymentLabels }}{{ toYaml . | nindent 4 }}{{ end }}
  {{- include "stand-in.given" (dict "annotations" .Values.deploymentAnnotations) | indent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  strategy: {{ toJson $nextcloud.strategy }}
  selector:
    matchLabels:
      {{- include "stand-in.selector" (list . "app") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "stand-in.selector" (list . "app") | nindent 8 }}
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        hooks-hash: {{ toJson $nextcloud.hooks | sha256sum | quote }}
        nextcloud-config-hash: {{ list $nextcloud.configs $nextcloud.defaultConfigs | toJson | sha256sum | quote }}
        php-config-hash: {{ toJson $nextcloud.phpConfigs | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      {{- include "stand-in.pod" . | nindent 6 }}
      {{- include "stand-in.given" (dict
            "affinity" .Values.affinity
            "initContainers" $nextcloud.extraInitContainers
            "priorityClassName" ($nextcloud.priorityClassName | default .Values.priorityClassName)) | indent 6 }}
      containers:
        - name: nextcloud
          {{- include "stand-in.container" . | nindent 10 }}
            {{- range $hook, $script := $nextcloud.hooks }}
            {{- if $script }}
            - name: nextcloud-hooks
              subPath: {{ $hook }}.sh
              mountPath: /docker-entrypoint-hooks.d/{{ $hook }}/helm.sh
              readOnly: true
            {{- end }}
            {{- end }}
          ports:
            - {name: http, protocol: TCP, containerPort: {{ $nextcloud.containerPort }}}
          resources: {{ toJson .Values.resources }}
          {{- include "stand-in.given" (pick $nextcloud "securityContext") | indent 10 }}
          {{- if compact (values .Values.lifecycle) }}
          lifecycle:
            {{- range $name, $command := .Values.lifecycle }}
            {{- with $command }}
            {{ trimSuffix "Command" $name }}: {exec: {command: {{ toJson . }}}}
            {{- end }}
            {{- end }}
          {{- end }}
          {{- range $kind, $probe := pick .Values "startupProbe" "readinessProbe" "livenessProbe" }}
          {{- if $probe.enabled }}
          {{ $kind }}:
            {{- omit $probe "enabled" | toYaml | nindent 12 }}
            httpGet:
              path: /status.php
              port: {{ $nextcloud.containerPort }}
              httpHeaders: [{name: Host, value: {{ quote $nextcloud.host }}}]
          {{- end }}
          {{- end }}
        {{- range $nextcloud.extraSidecarContainers }}
        - {{ toJson . }}
        {{- end }}
