"""What is worth knowing about the data before trusting any figure."""

from typing import Any

import numpy as np

from spamodds.features.kinds import as_text
from spamodds_training.reading.extraction import EXCERPT
from spamodds_training.reading.intake import Intake
from spamodds_training.reading.records import Records

_FENCE = 1.5
_OUTLIERS_SHOWN = 5


def data_checks(intake: Intake, records: Records) -> dict[str, Any]:
    kept = intake.spam + intake.ham
    return {
        "rows_read": intake.rows_read,
        "empty_dropped": intake.empty,
        "duplicates": intake.duplicates,
        "duplicates_dropped": intake.rows_read - intake.empty - kept,
        "conflicting_labels": intake.conflicts,
        "first_conflicts": [
            {"source": example.source, "text": as_text(example.content)[:EXCERPT]}
            for example in intake.first_conflicts
        ],
        "spam": intake.spam,
        "ham": intake.ham,
        "spam_share": intake.spam / kept,
        "lengths": _lengths(records),
    }


def _lengths(records: Records) -> dict[str, Any]:
    """Outliers lie beyond Tukey's fences, on a logarithmic scale since lengths have a long tail."""
    lengths = records.lengths
    first, third = np.percentile(np.log1p(lengths), [25, 75])
    low, high = np.rint(np.expm1([first - _FENCE * (third - first), third + _FENCE * (third - first)]))
    longest = np.argsort(-lengths, kind="stable")[:_OUTLIERS_SHOWN]
    return {
        "messages": len(lengths),
        "median": float(np.median(lengths)),
        "short_below": max(int(low), 0),
        "long_above": int(high),
        "short_outliers": int((lengths < low).sum()),
        "long_outliers": int((lengths > high).sum()),
        "longest": [
            {"source": records.sources[place], "length": int(lengths[place]), "text": records.excerpts[place]}
            for place in longest[lengths[longest] > high]
        ],
    }
