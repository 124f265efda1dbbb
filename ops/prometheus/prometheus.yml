# For the Compose file. A service's name resolves to each of its containers.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: skilleffect
    dns_sd_configs:
      - {names: [gateway, admitter, worker, publisher], type: A, port: 9464}
