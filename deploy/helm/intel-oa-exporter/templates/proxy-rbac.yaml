{{- if .Values.rbacProxy.enabled -}}
# Lets the proxy ask who a token belongs to, and what they may do.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "exporter.clusterName" . }}-proxy
  labels:
    {{- include "exporter.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: ServiceAccount
    name: {{ include "exporter.name" . }}
    namespace: {{ .Release.Namespace | quote }}
---
# Bind this to whoever scrapes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "exporter.clusterName" . }}-reader
  labels:
    {{- include "exporter.labels" . | nindent 4 }}
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
{{- end }}
