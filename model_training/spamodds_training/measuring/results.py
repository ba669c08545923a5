"""What training or an evaluation found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from spamodds.model import Model
from spamodds.model.scoring import Floats
from spamodds_training.fitting import outcomes
from spamodds_training.measuring.checks import data_checks
from spamodds_training.reading.intake import Intake
from spamodds_training.reading.records import Records
from spamodds_training.reading.rows import Mask, Places


@dataclass(frozen=True)
class Evaluation:
    name: str
    """The method or the models that were measured."""
    split: str
    intake: Intake = field(repr=False)
    records: Records = field(repr=False)
    tested: Places = field(repr=False)
    """The places in `records` of the messages that were held out. A bootstrap tests each several times."""
    probabilities: Floats = field(repr=False)
    models: Sequence[Model] = field(repr=False)
    """Those that were measured or trained. After a split, that of the last fold."""
    training_accuracy: float | None = None
    fold_accuracies: Sequence[float] = ()

    @property
    def labels(self) -> Mask:
        return self.records.labels[self.tested]

    @cached_property
    def outline(self) -> dict[str, Any]:
        """The figures that take only counting. With no message held out, `accuracy` is None."""
        found = {
            "name": self.name,
            "split": self.split,
            "rows_read": self.intake.rows_read,
            "tested": len(self.tested),
            "training_accuracy": self.training_accuracy,
            "fold_accuracies": list(self.fold_accuracies),
            "accuracy": None,
        }
        if len(self.tested):
            cells = outcomes.confusion(self.labels, self.probabilities)
            found["accuracy"], found["confusion_matrix"] = cells.accuracy, cells._asdict()
            found["calibration_error"] = outcomes.calibration_error(self.labels, self.probabilities)
        return found | {"checks": data_checks(self.intake, self.records)}

    @cached_property
    def figures(self) -> dict[str, Any]:
        """The outline, and every other figure."""
        from spamodds_training.measuring.figures import measure  # slow to import

        return self.outline | (measure(self.labels, self.probabilities) if len(self.tested) else {})

    @cached_property
    def dependent_features(self) -> dict[str, list[dict[str, Any]]]:
        from spamodds_training.measuring.dependence import dependent_features  # slow to import

        by_kind = {model.card.kind: model for model in self.models}
        return dependent_features(
            self.intake.specimens, by_kind.get(self.intake.kind, self.models[0]).card.features
        )

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            **self.figures,
            "checks": {**self.figures["checks"], "dependent_features": self.dependent_features},
        }
