privileged: false
gpuAccess:
  mode: devicePlugin
