privileged: false
gpuAccess:
  mode: dra
