{{- /* Refuses what the official chart can do and the stand-in cannot, instead of ignoring it. */ -}}
{{- $cure := "switch it off, or give the lab the official chart in LAB_NEXTCLOUD_CHART" }}
{{- range list "collabora" "hpa" "httpRoute" "imaginary" "ingress" "mariadb" "metrics" "nginx" "postgresql" "rbac" "redis" }}
{{- if dig . "enabled" false $.Values.AsMap }}
{{- fail (printf "%s.enabled: the stand-in chart has no such part; %s" . $cure) }}
{{- end }}
{{- end }}
{{- if and .Values.cronjob.enabled (ne .Values.cronjob.type "cronjob") }}
{{- fail (printf "cronjob.type: the stand-in chart has only the type cronjob; set that, %s" $cure) }}
{{- end }}
