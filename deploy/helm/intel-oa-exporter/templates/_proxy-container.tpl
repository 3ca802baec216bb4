{{- define "exporter.proxyContainer" -}}
name: kube-rbac-proxy
image: {{ required "rbacProxy.image must name a kube-rbac-proxy image" .Values.rbacProxy.image | quote }}
args:
  - --secure-listen-address=:{{ .Values.rbacProxy.port }}
  - --upstream=http://127.0.0.1:{{ .Values.port }}/
  {{- /* The kubelet has no token, and reaches the exporter only through the proxy. */}}
  - --ignore-paths=/-/healthy,/-/ready
  {{- if .Values.rbacProxy.tlsSecret }}
  - --tls-cert-file=/etc/tls/tls.crt
  - --tls-private-key-file=/etc/tls/tls.key
  {{- end }}
ports:
  - name: metrics
    containerPort: {{ .Values.rbacProxy.port }}
resources:
  {{- toYaml .Values.rbacProxy.resources | nindent 2 }}
securityContext:
  {{- include "exporter.restricted" . | nindent 2 }}
{{- if .Values.rbacProxy.tlsSecret }}
volumeMounts:
  - name: tls
    mountPath: /etc/tls
    readOnly: true
{{- end }}
{{- end -}}
