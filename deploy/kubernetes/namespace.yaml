apiVersion: v1
kind: Namespace
metadata:
  name: intel-oa-exporter
  labels:
    pod-security.kubernetes.io/enforce: privileged
