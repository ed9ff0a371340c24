{{/* Names and labels. Those that take a component are called with (list $ COMPONENT). */}}

{{- define "nextcloud.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "nextcloud.fullname" -}}
{{- $name := include "nextcloud.name" . }}
{{- $joined := contains $name .Release.Name | ternary .Release.Name (print .Release.Name "-" $name) }}
{{- .Values.fullnameOverride | default $joined | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* As in the official chart, an empty registry or a tag that is a number gives a broken name. */}}
{{- define "stand-in.image" -}}
{{- $image := .Values.image }}
{{- $tag := $image.tag | default (print .Chart.AppVersion "-" $image.flavor) }}
{{- printf "%s/%s:%s" (coalesce .Values.global.image.registry $image.registry) $image.repository $tag }}
{{- end }}

{{- define "stand-in.selector" -}}
{{- $root := first . -}}
app.kubernetes.io/name: {{ include "nextcloud.name" $root }}
app.kubernetes.io/instance: {{ $root.Release.Name }}
{{- with last . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{- define "stand-in.labels" -}}
{{- $root := first . -}}
{{ include "stand-in.selector" . }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
helm.sh/chart: {{ $root.Chart.Name }}-{{ $root.Chart.Version }}
{{- end }}

{{/* The entries of a map that are not empty, as YAML. */}}
{{- define "stand-in.given" -}}
{{- range $key, $value := . }}
{{- if $value }}
{{ dict $key $value | toYaml }}
{{- end }}
{{- end }}
{{- end }}
