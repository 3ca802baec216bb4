apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - namespace.yaml
  - exporter.yaml
  # With the Prometheus Operator:
  # - service-monitor.yaml

# No image is published: build one, push it, and name it here.
images:
  - name: intel-oa-exporter
    newName: intel-oa-exporter
