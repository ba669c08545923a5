"""The choices that, together with the data, decide a model."""

from dataclasses import dataclass

from spamodds.features import Kind
from spamodds.model import Card

DEFAULT_FEATURES: dict[Kind, tuple[str, ...]] = {
    "text": ("words", "pairs", "trigrams"),
    "email": (
        "subject-trigrams",
        "body-words",
        "body-pairs",
        "opening-trigrams",
        "hidden-words",
        "header-pairs",
        "link-terms",
        "attachment-words",
        "structure-terms",
    ),
}


@dataclass(frozen=True)
class Method:
    kind: Kind
    features: tuple[str, ...]
    variant: str = "multinomial"
    alpha: float = 1.0
    calibrated: bool = True
    """Without it the model is plain naive Bayes: each message counts once, and scores stand as they are."""
    by_length: bool = False
    """Whether a message's length is evidence of its own."""
    m: float | None = None
    p: float | None = None
    prior: float | None = None
    min_count: int = 1
    band: tuple[float, float] | None = None
    keep_duplicates: bool = False
    recipe: str | None = None
    sample_mib: float = 96
    """The room for messages that are kept to be reweighted and to calibrate on. The rest are only counted."""

    @property
    def title(self) -> str:
        return f"{self.recipe} ({self.variant})" if self.recipe else self.variant

    def card(self) -> Card:
        """The card of a model that has learned nothing yet."""
        return Card(**{name: value for name, value in vars(self).items() if name in Card.model_fields})

    @classmethod
    def default(cls, kind: Kind) -> "Method":
        if kind == "text":
            return cls(kind, DEFAULT_FEATURES[kind], alpha=0.05, by_length=True)
        # Mail comes with whole fields missing, as from the JSON interface, so its lengths would mislead.
        # It has thousands of features, and the many that lean only a little would outvote the few that tell.
        return cls(kind, DEFAULT_FEATURES[kind], alpha=0.25, band=(1.25, 5.25))
