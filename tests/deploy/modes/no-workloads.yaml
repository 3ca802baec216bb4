privileged: false
gpuAccess:
  mode: devicePlugin
workloads:
  enabled: false
