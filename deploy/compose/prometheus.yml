global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - rules/*.yml

scrape_configs:
  - job_name: intel-oa-exporter
    static_configs:
      - targets: ["exporter:10486"]
