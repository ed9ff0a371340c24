{{- /*
The objects of conf/, moved to the release's namespace. That namespace is not a part of the release:
it holds the locks and the pools' Secrets, which must outlive an uninstall.
*/}}
{{- $text := .Files.Get "conf/rbac.yaml" }}
{{- if include "operator.hasApplications" . }}
  {{- $text = print $text "---\n" (.Files.Get "conf/applications-rbac.yaml") }}
{{- end }}
{{- range splitList "\n---\n" $text }}
  {{- $object := fromYaml . }}
  {{- range append ($object.subjects | default list) $object.metadata }}
    {{- if .namespace }}
      {{- $_ := set . "namespace" $.Release.Namespace }}
    {{- end }}
  {{- end }}
  {{- if eq $object.metadata.name "nextcloud-operator-release" }}
    {{- $_ := set $object "rules" (concat $object.rules ($.Values.releaseRules | default list)) }}
  {{- end }}
  {{- if ne $object.kind "Namespace" }}
---
{{ toYaml $object }}
  {{- end }}
{{- end }}
