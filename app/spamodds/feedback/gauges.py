"""What was learned, as metrics. Every worker reads the same store, so these are not summed."""

from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily

from spamodds.feedback.async_ledger import AsyncLedger


def gauges(ledger: AsyncLedger) -> Iterator[GaugeMetricFamily]:
    summary = ledger.summary
    reports = GaugeMetricFamily(
        "spamodds_reports", "Reports in the store.", labels=["owner", "kind", "label"]
    )
    for owner, kinds in (("site", summary.site_reports), ("users", summary.user_reports)):
        for kind, labels in kinds.items():
            for label, count in labels.items():
                reports.add_metric([owner, kind, label], count)
    yield reports
    yield GaugeMetricFamily("spamodds_users", "Users who have reports.", summary.users)
    yield GaugeMetricFamily("spamodds_store_bytes", "The size of the reported text.", summary.bytes)
    yield GaugeMetricFamily("spamodds_store_up", "Whether the last read and write worked.", ledger.available)
