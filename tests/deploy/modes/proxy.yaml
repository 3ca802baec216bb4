rbacProxy:
  enabled: true
  image: kube-rbac-proxy:test
  tlsSecret: exporter-tls
serviceMonitor:
  enabled: true
networkPolicy:
  enabled: true
