"""The arithmetic of learning: one owner's counts, their calibration, and scoring with them."""

from spamodds.feedback.layers.calibration import Calibration
from spamodds.feedback.layers.layer import Layer, Layers

__all__ = ["Calibration", "Layer", "Layers"]
