{{- /*
Templates, because Helm never upgrades what lies in crds/. It does not delete these either, as that
would delete every tenant's Nextcloud with them.
*/}}
{{- $files := list "conf/crds.yaml" }}
{{- if include "operator.hasApplications" . }}
  {{- $files = append $files "conf/applications-crds.yaml" }}
{{- end }}
{{- range $files }}
  {{- range required (printf "the chart lacks %s; copy it with its links followed" .) ($.Files.Get . | fromYaml).items }}
---
{{ merge . (dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep"))) | toYaml }}
  {{- end }}
{{- end }}
