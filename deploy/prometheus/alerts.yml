groups:
  - name: spamodds
    rules:
      - alert: SpamoddsDown
        expr: up{job="spamodds"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: A server does not answer.}

      - alert: SpamoddsStoreDown
        expr: spamodds_store_up == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: Feedback cannot be read or written. Scoring goes on.}

      - alert: SpamoddsFailing
        expr: sum by (instance) (increase(spamodds_errors_total{status="500"}[10m])) > 0
        labels: {severity: warning}
        annotations: {summary: A request failed. The log has the traceback.}

      - alert: SpamoddsRefusing
        expr: >-
          sum by (instance) (rate(spamodds_errors_total{status="503"}[5m]))
          > 0.01 * sum by (instance) (rate(spamodds_requests_total[5m]))
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Over 1% of requests get a 503. Add workers or raise the bounds.}

      - alert: SpamoddsSlow
        expr: >-
          histogram_quantile(0.99, sum by (instance, le)
          (rate(spamodds_request_seconds_bucket{route=~"/predict|/checkv2"}[5m]))) > 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: Over 1% of scans take more than a second.}

      - alert: SpamoddsReloadFailed
        expr: max_over_time(spamodds_reload_failed[2m]) == 1
        labels: {severity: warning}
        annotations: {summary: A model file is bad. The old model serves until the next restart.}

      - alert: SpamoddsModelsDiffer
        expr: count by (job, kind) (count by (job, kind, model) (spamodds_model_info)) > 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: The replicas serve different models.}

      - alert: SpamoddsWorkersDying
        expr: sum by (instance) (changes(spamodds_worker_starts_total[30m])) > 2
        labels: {severity: warning}
        annotations: {summary: Workers keep being replaced. Look at the memory limit.}

      - record: job:spamodds_unsure:share1d
        expr: >-
          sum by (job) (increase(spamodds_verdicts_total{label="unsure"}[1d]))
          / (sum by (job) (increase(spamodds_verdicts_total[1d])) > 1000)

      - alert: SpamoddsDrift
        expr: job:spamodds_unsure:share1d > 0.1 + job:spamodds_unsure:share1d offset 7d
        for: 6h
        labels: {severity: info}
        annotations: {summary: The unsure share is 10 points up on last week. Send feedback or retrain.}
