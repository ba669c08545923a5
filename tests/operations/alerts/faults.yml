# For `promtool test rules`. Server a is healthy, and b has every fault.
rule_files: [../../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="spamodds",instance="a"}', values: 1x30}
      - {series: 'up{job="spamodds",instance="b"}', values: 0x30}
      - {series: 'spamodds_store_up{instance="a"}', values: 1x30}
      - {series: 'spamodds_store_up{instance="b"}', values: 0x30}
      - {series: 'spamodds_requests_total{instance="a"}', values: 0+1000x30}
      - {series: 'spamodds_requests_total{instance="b"}', values: 0+1000x30}
      - {series: 'spamodds_errors_total{instance="a",status="503"}', values: 0+5x30}
      - {series: 'spamodds_errors_total{instance="b",status="503"}', values: 0+20x30}
      - {series: 'spamodds_errors_total{instance="a",status="500"}', values: 3x30}
      - {series: 'spamodds_errors_total{instance="b",status="500"}', values: 0+1x30}
      - {series: 'spamodds_request_seconds_bucket{instance="b",route="/predict",le="1.0"}', values: 0+90x30}
      - {series: 'spamodds_request_seconds_bucket{instance="b",route="/predict",le="5.0"}', values: 0+100x30}
      - {series: 'spamodds_request_seconds_bucket{instance="b",route="/predict",le="+Inf"}', values: 0+100x30}
      - {series: 'spamodds_reload_failed{instance="a"}', values: 0x30}
      - {series: 'spamodds_reload_failed{instance="b"}', values: 1x30}
      - {series: 'spamodds_model_info{instance="a",kind="text",model="text-1"}', values: 1x30}
      - {series: 'spamodds_model_info{instance="b",kind="text",model="text-2"}', values: 1x30}
      - {series: 'spamodds_worker_starts_total{instance="a"}', values: 4x30}
      - {series: 'spamodds_worker_starts_total{instance="b"}', values: 4+1x30}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="SpamoddsDown",instance="b"}', value: 1}
          - {labels: '{alertname="SpamoddsStoreDown",instance="b"}', value: 1}
          - {labels: '{alertname="SpamoddsFailing",instance="b"}', value: 1}
          - {labels: '{alertname="SpamoddsRefusing",instance="b"}', value: 1}
          - {labels: '{alertname="SpamoddsSlow",instance="b"}', value: 1}
          - {labels: '{alertname="SpamoddsReloadFailed",instance="b"}', value: 1}
          - {labels: '{alertname="SpamoddsModelsDiffer"}', value: 1}
          - {labels: '{alertname="SpamoddsWorkersDying",instance="b"}', value: 1}
