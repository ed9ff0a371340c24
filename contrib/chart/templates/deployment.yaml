apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "operator.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{ include "operator.label" . }}
  template:
    metadata:
      labels:
        {{- merge (include "operator.label" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        # The operator reloads its configuration. Only a key that needs a restart replaces the pods.
        k8s.bnerd.com/started-with: >-
          {{- range list "nextcloud.enabled" "applications.enabled" "lease.duration" }}
          {{ . }}={{ include "operator.setting" (prepend (splitList "." .) $) }}
          {{- end }}
          {{- range $key, $value := pick .Values.config "cacheDirectory" }}
          {{ $key }}={{ $value }}
          {{- end }}
    spec:
      serviceAccountName: nextcloud-operator
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      {{- with .Values.podSecurityContext }}
      securityContext:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- range $key, $value := pick .Values "affinity" "imagePullSecrets" "nodeSelector" "priorityClassName" "tolerations" }}
      {{- if $value }}
      {{- dict $key $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{ include "operator.label" . }}
      containers:
        - name: operator
          image: {{ include "operator.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [--config, /etc/nextcloud-operator/operator.yaml]
          ports:
            - {name: http, containerPort: {{ trimPrefix ":" .Values.config.http.listen }}}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          {{- range $key, $value := pick .Values "env" "resources" "securityContext" }}
          {{- if $value }}
          {{- dict $key $value | toYaml | nindent 10 }}
          {{- end }}
          {{- end }}
          volumeMounts:
            # As a folder, because the kubelet never updates a subPath.
            - {name: config, mountPath: /etc/nextcloud-operator, readOnly: true}
            - {name: metrics-token, mountPath: /run/nextcloud-operator/metrics, readOnly: true}
            # The operator makes its cache below it, in a folder that only its user can enter.
            - {name: cache, mountPath: /tmp}
            {{- with .Values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: config, configMap: {name: nextcloud-operator}}
        # Without this Secret the operator runs, and its metrics are closed.
        - {name: metrics-token, secret: {secretName: {{ include "operator.tokenSecret" . }}, optional: true}}
        - {name: cache, emptyDir: {}}
        {{- with .Values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
