serviceMonitor:
  enabled: true
  labels: {release: prometheus}
  metricRelabelings:
    - {action: drop, sourceLabels: [__name__], regex: intel_gpu_oa_context_.*}
prometheusRule:
  enabled: true
  labels: {release: prometheus}
dashboards:
  enabled: true
  annotations: {grafana_folder: Intel GPUs}
networkPolicy:
  enabled: true
