"""Counts to weights to probabilities, and the file that keeps them."""

from pathlib import Path

from spamodds.model.card import Calibration, Card
from spamodds.model.counts import UNIT, Counts, Tally
from spamodds.model.file import load, save
from spamodds.model.model import Model
from spamodds.model.variants import VARIANTS

SHIPPED = {kind: Path(__file__).with_name("shipped") / f"{kind}.model" for kind in ("text", "email")}

__all__ = ["SHIPPED", "UNIT", "VARIANTS", "Calibration", "Card", "Counts", "Model", "Tally", "load", "save"]
