{{/* What the server's pod and the cron job's have in common. */}}

{{/* Any file in nextcloud.configs hides the image's own, so those are then mounted too. */}}
{{- define "stand-in.configs" -}}
{{- $files := dict }}
{{- if .Values.nextcloud.configs }}
{{- range $name, $wanted := .Values.nextcloud.defaultConfigs }}
{{- with and $wanted ($.Files.Get (print "default-configs/" $name)) }}
{{- $_ := set $files $name . }}
{{- end }}
{{- end }}
{{- end }}
{{- merge $files .Values.nextcloud.configs | toYaml }}
{{- end }}

{{- define "stand-in.hooks" -}}
{{- range $name, $script := .Values.nextcloud.hooks }}
{{- with $script }}
{{ $name }}.sh: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{/* Ends in the list of mounts, so that a caller can add to it. */}}
{{- define "stand-in.container" -}}
image: {{ include "stand-in.image" . }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
env:
  {{- include "stand-in.env" . | indent 2 }}
volumeMounts:
  - {name: nextcloud-main, subPath: root, mountPath: /var/www/}
  - {name: nextcloud-main, subPath: html, mountPath: /var/www/html}
  - {name: nextcloud-main, subPath: data, mountPath: {{ .Values.nextcloud.datadir | quote }}}
  - {name: nextcloud-main, subPath: config, mountPath: /var/www/html/config}
  - {name: nextcloud-main, subPath: custom_apps, mountPath: /var/www/html/custom_apps}
  - {name: nextcloud-main, subPath: tmp, mountPath: /var/www/tmp}
  - {name: nextcloud-main, subPath: themes, mountPath: /var/www/html/themes}
  {{- range $name, $_ := include "stand-in.configs" . | fromYaml }}
  - {name: nextcloud-config, subPath: {{ $name }}, mountPath: /var/www/html/config/{{ $name }}}
  {{- end }}
  {{- range .Values.nextcloud.extraVolumeMounts }}
  - {{ toJson . }}
  {{- end }}
  {{- range $name, $_ := .Values.nextcloud.phpConfigs }}
  - {name: nextcloud-phpconfig, subPath: {{ $name }}, mountPath: /usr/local/etc/php/conf.d/{{ $name }}}
  {{- end }}
{{- end }}

{{- define "stand-in.pod" -}}
{{- $name := include "nextcloud.fullname" . -}}
{{- $context := .Values.nextcloud.podSecurityContext | default (dict "fsGroup" 33) -}}
securityContext: {{ merge (dict) $context .Values.securityContext | toJson }}
{{- include "stand-in.given" (pick .Values "nodeSelector" "tolerations" "topologySpreadConstraints" "dnsConfig") }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . }}
  {{- end }}
{{- end }}
volumes:
  - name: nextcloud-main
    {{- if .Values.persistence.enabled }}
    persistentVolumeClaim:
      claimName: {{ .Values.persistence.existingClaim | default (print $name "-nextcloud") }}
    {{- else }}
    emptyDir: {}
    {{- end }}
  {{- if .Values.nextcloud.configs }}
  - {name: nextcloud-config, configMap: {name: {{ $name }}-config}}
  {{- end }}
  {{- if .Values.nextcloud.phpConfigs }}
  - {name: nextcloud-phpconfig, configMap: {name: {{ $name }}-phpconfig}}
  {{- end }}
  {{- if include "stand-in.hooks" . }}
  - {name: nextcloud-hooks, configMap: {name: {{ $name }}-hooks, defaultMode: 0755}}
  {{- end }}
  {{- range .Values.nextcloud.extraVolumes }}
  - {{ toJson . }}
  {{- end }}
{{- end }}
