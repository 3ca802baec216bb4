apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "exporter.metadata" . | nindent 2 }}
