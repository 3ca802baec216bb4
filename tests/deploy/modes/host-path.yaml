privileged: false
