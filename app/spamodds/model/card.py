"""Everything about a model but its counts."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from spamodds.features import FAMILIES, Kind
from spamodds.model.variants import VARIANTS


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Calibration(_Frozen):
    """Log odds are the intercept plus, for each family, its three slopes times its three terms."""

    intercept: float
    slopes: list[tuple[float, float, float]]


class Card(_Frozen):
    kind: Kind
    variant: str
    features: list[str] = Field(min_length=1, max_length=len(FAMILIES))
    """The names of the feature families, in the order of their columns."""
    alpha: float = Field(gt=0)
    calibration: Calibration | None = None
    """Without one, the probability is plain naive Bayes."""
    messages: dict[str, int] = {}
    """How many of each label it learned from."""
    credits: list[str] = []
    languages: list[str] = []
    evaluation: dict[str, JsonValue] = {}
    """Figures on messages that were held out."""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.variant not in VARIANTS:
            raise ValueError(f"the variant {self.variant!r} is unknown")
        for name in self.features:
            if name not in FAMILIES or FAMILIES[name].kind != self.kind:
                raise ValueError(f"the {self.kind} feature family {name!r} is unknown")
        if self.calibration and len(self.calibration.slopes) != len(self.features):
            raise ValueError("the calibration does not match the features")
        return self
