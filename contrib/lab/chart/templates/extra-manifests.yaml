{{- /* The user's own objects: a list or a map, of text or of objects, each a template. */ -}}
{{- range .Values.extraManifests }}
---
{{ tpl (kindIs "string" . | ternary . (toYaml .)) $ }}
{{- end }}
