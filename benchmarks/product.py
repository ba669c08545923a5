"""spamodds, called as its users call it."""

import sys
from pathlib import Path

from benchmarks.processes import run
from tests.running import Server, serving

__all__ = ["SPAMODDS", "Server", "serving", "train"]

SPAMODDS = Path(sys.executable).with_name("spamodds")


def train(data: Path) -> Path:
    """Train with the default settings on a scratch table or folder. The model file goes beside it."""
    model = data.with_suffix(".model")
    run([SPAMODDS, "train", data, "--out", model])
    return model
