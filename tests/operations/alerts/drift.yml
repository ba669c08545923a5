# For `promtool test rules`. After eight days, the unsure share goes from 5% to a third.
rule_files: [../../../deploy/prometheus/alerts.yml]
evaluation_interval: 1h
tests:
  - interval: 1h
    input_series:
      - {series: 'spamodds_verdicts_total{job="spamodds",label="ham"}', values: 0+190x230}
      - {series: 'spamodds_verdicts_total{job="spamodds",label="unsure"}', values: 0+10x191 1920+95x38}
    promql_expr_test:
      - {expr: 'count(ALERTS)', eval_time: 190h, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 220h
        exp_samples: [{labels: '{alertname="SpamoddsDrift"}', value: 1}]
