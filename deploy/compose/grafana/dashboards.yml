apiVersion: 1
providers:
  - name: intel-oa-exporter
    type: file
    folder: Intel GPUs
    options:
      path: /etc/grafana/dashboards
