"""The statistics of R's `caret::confusionMatrix`, with ham as the positive class."""

from pydantic import JsonValue
from scipy.stats import binomtest, chi2
from sklearn.metrics import cohen_kappa_score


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _mcnemar(one_way: int, other_way: int) -> float | None:
    """Like R, corrected for continuity unless the two kinds of error are equally many."""
    statistic = _ratio(max(abs(one_way - other_way) - 1, 0) ** 2, one_way + other_way)
    return None if statistic is None else float(chi2.sf(statistic, 1))


def statistics(
    ham_right: int, ham_called_spam: int, spam_missed: int, spam_right: int
) -> dict[str, JsonValue]:
    """A figure that would divide by zero is None."""
    cells = [ham_right, ham_called_spam, spam_missed, spam_right]
    total, right = sum(cells), ham_right + spam_right
    ham, called_ham = ham_right + ham_called_spam, ham_right + spam_missed
    no_information = max(ham, total - ham) / total
    interval = binomtest(right, total).proportion_ci(method="exact")
    sensitivity, specificity = _ratio(ham_right, ham), _ratio(spam_right, total - ham)
    has_kappa = total not in (ham_right, spam_right)
    return {
        "positive_class": "ham",
        "accuracy": right / total,
        "accuracy_lower": float(interval.low),
        "accuracy_upper": float(interval.high),
        "no_information_rate": no_information,
        "accuracy_p_value": float(binomtest(right, total, no_information, alternative="greater").pvalue),
        "kappa": float(cohen_kappa_score([0, 0, 1, 1], [0, 1, 0, 1], sample_weight=cells))
        if has_kappa
        else None,
        "mcnemar_p_value": _mcnemar(ham_called_spam, spam_missed),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "positive_predictive_value": _ratio(ham_right, called_ham),
        "negative_predictive_value": _ratio(spam_right, total - called_ham),
        "prevalence": ham / total,
        "detection_rate": ham_right / total,
        "detection_prevalence": called_ham / total,
        "balanced_accuracy": None
        if sensitivity is None or specificity is None
        else (sensitivity + specificity) / 2,
    }
