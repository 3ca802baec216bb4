{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "exporter.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "exporter.selectorLabels" . | nindent 6 }}
  {{- /* The exporter makes no connections. The proxy calls the API server, at an address unknown here. */}}
  policyTypes: [Ingress{{ if not .Values.rbacProxy.enabled }}, Egress{{ end }}]
  ingress:
    - from:
        {{- toYaml .Values.networkPolicy.from | nindent 8 }}
      ports:
        - port: {{ include "exporter.scrapePort" . }}
{{- end }}
