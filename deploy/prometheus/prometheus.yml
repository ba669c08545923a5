global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # Each replica is scraped by itself. Through the proxy, their counters would alternate.
  - job_name: spamodds
    static_configs:
      - targets: ["replica-1:8000", "replica-2:8000"]
