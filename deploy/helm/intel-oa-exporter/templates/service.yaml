apiVersion: v1
kind: Service
metadata:
  {{- include "exporter.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "exporter.selectorLabels" . | nindent 4 }}
  ports:
    - name: metrics
      port: {{ include "exporter.scrapePort" . }}
      targetPort: metrics
