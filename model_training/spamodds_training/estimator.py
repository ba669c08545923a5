"""The training method as a scikit-learn estimator."""

import threading
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from spamodds import Classifier
from spamodds.errors import InputError
from spamodds.features import Kind, kind_of
from spamodds.model import Model
from spamodds.model.scoring import Floats
from spamodds_training.datasets import Example
from spamodds_training.fitting.fit import fit
from spamodds_training.method import Method
from spamodds_training.options import Options
from spamodds_training.reading.intake import in_chunks, keyed
from spamodds_training.reading.records import read_records
from spamodds_training.reading.sample import Sample
from spamodds_training.reading.seen import digest
from spamodds_training.workers import Workers

_SETTLING = threading.Lock()
"""Several threads may ask for the first prediction. A lock of the estimator's own could not be pickled."""


class _Learning:
    """What has been read so far. The model is made when it is needed, not after every batch."""

    def __init__(self, method: Method) -> None:
        self._method, self._sample = method, Sample(method)
        self._model: Model | None = None

    def add(self, examples: list[Example]) -> None:
        chunks = (keyed(chunk, [digest(one.content) for one in chunk]) for chunk in in_chunks(examples))
        for part in read_records(chunks, [self._method.features], Workers(jobs=1)):
            self._sample.add(part)
        self._model = None

    def model(self) -> Model:
        if self._model is None:
            with _SETTLING:
                records, rest = self._sample.settle()
            # A fit renumbers its rows in place, and the sample must outlive one that is interrupted.
            rows = records.take(np.arange(len(records.keys))).rows(self._method.features)
            self._model = fit(rows, self._method, rest=rest).model
        return self._model


class SpamClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`X` is a sequence of texts (`str`) or raw mails (`bytes`), and `y` has any two labels.

    The parameters are those of `Options`. `spam_label` is by default the later label in sorted order,
    as are "spam", 1 and True. Every row counts, repeated or not.
    """

    classes_: NDArray[Any]

    def __init__(
        self,
        *,
        variant: str | None = None,
        recipe: str | None = None,
        kind: Kind | None = None,
        features: Sequence[str] | None = None,
        alpha: float | None = None,
        m: float | None = None,
        p: float | None = None,
        prior: float | None = None,
        min_count: int | None = None,
        calibrated: bool | None = None,
        sample_mib: float | None = None,
        spam_label: Any = None,
    ) -> None:
        self.variant = variant
        self.recipe = recipe
        self.kind = kind
        self.features = features
        self.alpha = alpha
        self.m = m
        self.p = p
        self.prior = prior
        self.min_count = min_count
        self.calibrated = calibrated
        self.sample_mib = sample_mib
        self.spam_label = spam_label

    def fit(self, X: Any, y: Any) -> Self:
        if hasattr(self, "classes_"):
            del self.classes_
        self.partial_fit(X, y)._learning.model()
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Any division into batches gives the model that `fit` gives. `classes` is needed only if the
        first batch lacks a label."""
        messages, labels = _messages(X), column_or_1d(y, warn=True)
        check_consistent_length(messages, labels)
        if not messages:
            raise InputError("X has no messages")
        check_classification_targets(labels)
        if not hasattr(self, "classes_"):
            self._start(kind_of(messages[0]), unique_labels(labels if classes is None else classes))
        if len(unknown := np.setdiff1d(labels, self.classes_)):
            raise InputError(f"y has {unknown.tolist()}, which is not among {self.classes_.tolist()}")
        are_spam = (labels == self.classes_[self._spam]).tolist()
        self._learning.add([Example(*pair, "") for pair in zip(messages, are_spam, strict=True)])
        return self

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`."""
        spam = Classifier([self.model_]).predict_many(_messages(X)).probabilities
        return np.column_stack([1 - spam, spam] if self._spam else [spam, 1 - spam])

    def predict(self, X: Any) -> NDArray[Any]:
        is_spam = self.predict_proba(X)[:, self._spam] >= 0.5
        labels: NDArray[Any] = self.classes_[np.where(is_spam, self._spam, 1 - self._spam)]
        return labels

    @property
    def model_(self) -> Model:
        """For `spamodds.model.save`, or a `Classifier`."""
        check_is_fitted(self, "classes_")
        return self._learning.model()

    def _start(self, kind: Kind, classes: NDArray[Any]) -> None:
        if len(classes) != 2:
            raise InputError(
                f"two classes are needed, not {classes.tolist()}; partial_fit takes them as classes"
            )
        if self.spam_label is not None and self.spam_label not in classes.tolist():
            raise InputError(f"spam_label {self.spam_label!r} is not among {classes.tolist()}")
        options = {name: value for name, value in self.get_params().items() if name != "spam_label"}
        self._learning = _Learning(Options(**options).method(kind))
        self._spam = 1 if self.spam_label is None else classes.tolist().index(self.spam_label)
        self.classes_ = classes

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        tags.classifier_tags.multi_class = False
        return tags


def _messages(X: Any) -> list[str | bytes]:
    """A table of one column will do, as a `ColumnTransformer` gives."""
    array = np.asarray(X, dtype=object)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise InputError(f"X must be a sequence of messages, not of shape {array.shape}")
    messages: list[str | bytes] = array.ravel().tolist()
    for message in messages:
        kind_of(message)
    return messages
