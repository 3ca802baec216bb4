{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "exporter.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "exporter.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: metrics
      scheme: {{ include "exporter.scheme" . }}
      interval: {{ .Values.serviceMonitor.interval }}
      {{- if .Values.rbacProxy.enabled }}
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      tlsConfig:
        {{- toYaml .Values.serviceMonitor.tlsConfig | nindent 8 }}
      {{- end }}
      # namespace, pod and container name the workload on the GPU, never the exporter's own pod.
      honorLabels: true
      relabelings:
        - action: labeldrop
          regex: namespace|pod|container
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: node
        # A pod's address changes with each rollout, which would start every series anew.
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: instance
      {{- with .Values.serviceMonitor.metricRelabelings }}
      metricRelabelings:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
