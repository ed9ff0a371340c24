{{/* What the templates share. */}}

{{- define "operator.label" -}}
app.kubernetes.io/name: nextcloud-operator
{{- end }}

{{- define "operator.metadata" -}}
name: nextcloud-operator
namespace: {{ .Release.Namespace | quote }}
labels:
  {{ include "operator.label" . }}
{{- end }}

{{- define "operator.image" -}}
{{ required "set image.repository to where you pushed the image; see docs/install.md" .Values.image.repository }}
{{- with .Values.image.digest }}@{{ . }}{{ else }}:{{ .Values.image.tag | default .Chart.AppVersion }}{{ end }}
{{- end }}

{{- define "operator.tokenSecret" -}}
{{ .Values.metricsTokenSecret | default "nextcloud-operator-metrics" | quote }}
{{- end }}

{{/* Takes the chart, a section and a key. Prints the key's value, else its default. */}}
{{- define "operator.setting" -}}
{{- $top := index . 0 }}
{{- $given := get (get $top.Values.config (index . 1) | default dict) (index . 2) | toString }}
{{- $defaults := $top.Files.Get "conf/nextcloud-operator.yaml" | fromYaml }}
{{- has $given (list "" "<nil>") | ternary (index $defaults (index . 1) (index . 2)) $given }}
{{- end }}

{{- define "operator.hasApplications" -}}
{{ if eq (include "operator.setting" (list . "applications" "enabled")) "true" }}yes{{ end }}
{{- end }}

{{/*
Takes a path, and that section of the given and of the known keys. A running operator would only
log a misspelt key and keep its old configuration, while `helm upgrade` reported success.
*/}}
{{- define "operator.refuseUnknownKeys" -}}
{{- $path := index . 0 }}
{{- $known := index . 2 }}
{{- range $key, $value := index . 1 }}
  {{- if not (hasKey $known $key) }}
    {{- fail (printf "unknown key %s.%s; use one of %s" $path $key (keys $known | sortAlpha | join ", ")) }}
  {{- else if and (kindIs "map" $value) (kindIs "map" (get $known $key)) }}
    {{- include "operator.refuseUnknownKeys" (list (printf "%s.%s" $path $key) $value (get $known $key)) }}
  {{- end }}
{{- end }}
{{- end }}
