{{- if eq (include "exporter.gpuAccess" .) "dra" -}}
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  {{- include "exporter.metadata" . | nindent 2 }}
spec:
  spec:
    devices:
      requests:
        - name: gpus
          exactly:
            deviceClassName: {{ .Values.gpuAccess.dra.deviceClassName }}
            allocationMode: All
            {{- /* Reaches GPUs that are in use, and leaves the others free to be claimed. */}}
            adminAccess: true
{{- end }}
