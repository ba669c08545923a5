"""A user's choices, and the method that they amount to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import ValidationError

from spamodds.errors import InputError
from spamodds.features import Kind
from spamodds.features.levels import FACTS, MEASURES
from spamodds.model.variants import LEVEL_VARIANTS
from spamodds_training.method import Method

_MOST_SMOOTHING, _LEAST_P = 1e9, 1e-9
"""Beyond these, smoothing leaves the range of floating point."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """What a user may choose. Whatever is left as None comes from the recipe, the variant or the data."""

    variant: str | None = None
    recipe: str | None = None
    kind: Kind | None = None
    features: Sequence[str] | None = None
    alpha: float | None = None
    m: float | None = None
    p: float | None = None
    prior: float | None = None
    min_count: int | None = None
    calibrated: bool | None = None
    keep_duplicates: bool | None = None
    sample_mib: float | None = None

    def method(self, kind: Kind) -> Method:
        """`kind` is that of the data."""
        kind = self.kind or kind
        chosen = {name: value for name, value in vars(self).items() if value is not None}
        if self.features is not None:
            chosen["features"] = tuple(self.features)
        usual = _recipe(self.recipe, kind) if self.recipe else _variant(self.variant, kind)
        method = replace(usual, **chosen)
        # More smoothing, or other families, could leave every weight below the band, and the model blind.
        is_smoother = method.m is not None or method.alpha > usual.alpha
        if is_smoother or set(method.features) != set(usual.features) or not method.calibrated:
            method = replace(method, band=None)
        self._check(method)
        return method

    def _check(self, method: Method) -> None:
        if self.m is not None and self.alpha is not None:
            raise InputError("--alpha and --m are two ways of smoothing; give one")
        if self.p is not None and self.m is None:
            raise InputError("--p is part of the m-estimate; give --m too")
        if self.m is not None and method.variant == "gaussian":
            raise InputError("the m-estimate smooths counts, and the gaussian variant has none; use --alpha")
        if method.min_count > 1 and method.variant in LEVEL_VARIANTS:
            raise InputError(f"--min-count drops rare words, and the {method.variant} variant reads none")
        if not 0 < method.sample_mib < math.inf:
            raise InputError(f"--sample-mib must be above 0, not {method.sample_mib}")
        for name, value in (("alpha", self.alpha), ("m", self.m)):
            if value is not None and not 0 <= value <= _MOST_SMOOTHING:
                raise InputError(f"--{name} must be from 0 to {_MOST_SMOOTHING:g}, not {value:g}")
        if self.p is not None and not _LEAST_P <= self.p <= 1 - _LEAST_P:
            raise InputError(f"--p must lie between 0 and 1, at least {_LEAST_P:g} from each, not {self.p}")
        if not method.features:
            raise InputError("--features names no family; give some, such as words,pairs")
        if len(set(method.features)) < len(method.features):
            raise InputError("--features names a family twice")
        try:
            method.card()
        except ValidationError as error:
            problem = error.errors()[0]
            option = "".join(f"--{name}: ".replace("_", "-") for name in problem["loc"][:1])
            raise InputError(option + problem["msg"].removeprefix("Value error, ")) from None


def _variant(variant: str | None, kind: Kind) -> Method:
    if variant == "gaussian":
        return Method(kind, tuple(MEASURES[kind]), variant, alpha=0.01)
    if variant == "categorical":
        return Method(kind, tuple(FACTS[kind]), variant)
    return Method.default(kind)


def _recipe(recipe: str, kind: Kind) -> Method:
    plain = Method(kind, (f"{kind}-{recipe}",), calibrated=False)
    if recipe == "word-counts":
        return plain
    if recipe == "word-presence":
        return replace(plain, variant="bernoulli", min_count=5, keep_duplicates=True)
    raise InputError(f"the recipe {recipe!r} is unknown; use word-counts or word-presence")
