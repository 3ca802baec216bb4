{{- if .Values.prometheusRule.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "exporter.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    {{- range list "recording-rules" "alerts" }}
    {{- (printf "files/rules/%s.yml" . | $.Files.Get | fromYaml).groups | toYaml | nindent 4 }}
    {{- end }}
{{- end }}
