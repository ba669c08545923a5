"""Everything about a model but its counts."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, NonNegativeFloat, model_validator

from spamodds.features import FAMILIES, Kind
from spamodds.model.variants import LEVEL_VARIANTS, VARIANTS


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
    alpha: float = Field(ge=0)
    m: float | None = Field(default=None, ge=0)
    """If given, smoothing is by the m-estimate, and `alpha` has no part."""
    p: float | None = Field(default=None, gt=0, lt=1)
    """The m-estimate's guess at each probability. By default, all outcomes are equally likely."""
    prior: float | None = Field(default=None, gt=0, lt=1)
    """The share of spam to expect, if not that in training. A calibration already allows for it."""
    min_count: int = Field(default=1, ge=1)
    """A word that was counted less often has no weight."""
    band: tuple[NonNegativeFloat, NonNegativeFloat] | None = None
    """Only the part of a word's weight that lies between these two sizes counts."""
    recipe: str | None = None
    general: bool = False
    """Made for strangers' messages, so that a site's own reports soon outweigh it, however large it is."""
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
            if self.variant in LEVEL_VARIANTS and not FAMILIES[name].has_levels:
                raise ValueError(
                    f"the {self.variant} variant needs measures or facts, and {name!r} is neither"
                )
            if self.variant == "bernoulli" and FAMILIES[name].repeats:
                raise ValueError(f"the bernoulli variant needs presence, and {name!r} counts repeats")
        if self.band and self.band[0] >= self.band[1]:
            raise ValueError("the band of weights is empty")
        if self.calibration and len(self.calibration.slopes) != len(self.features):
            raise ValueError("the calibration does not match the features")
        return self
