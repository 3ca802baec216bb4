demo: true
