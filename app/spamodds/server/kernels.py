"""Gets every compiled kernel ready before the first request."""

import os
import sys

import numpy as np

from spamodds import message
from spamodds.api.bodies import count_values
from spamodds.api.results import render
from spamodds.classifier import Classifier
from spamodds.errors import InputError
from spamodds.feedback import Learner
from spamodds.feedback.layers.tables import ColumnTable
from spamodds.kernel_cache import KernelCache
from spamodds.metrics import Meters

_SAMPLES: tuple[str, bytes] = ("Olá", b"Subject: hello")
_RESTARTED = "_SPAMODDS_RESTARTED"


def warm_up(base: Classifier) -> None:
    message.warm_up()
    count_values(np.frombuffer(b"{}", np.uint8))
    render(verdicts := base.predict_many(_SAMPLES * 2))
    Meters([], None, False).batch(verdicts)
    # A user's layer takes next to no memory, unlike the site's, and runs the same kernels but one.
    ColumnTable(1).add(np.zeros(1, np.uint32), 0, 1)
    with Learner(base) as learner:
        for sample in _SAMPLES:
            # A first report takes a shorter way than later ones.
            learner.learn(sample, "ham", user="nobody")
            learner.learn(sample * 2, "spam", user="nobody")
            learner.for_user("nobody").explain(f"{sample!s}!")
            learner.for_user("nobody").predict(sample)


def fill_cache() -> None:
    warm_up(Classifier.load())
    if not all(KernelCache.saved):
        raise InputError("the compiled code cannot be kept; set NUMBA_CACHE_DIR to a writable folder")


def shed_compiler() -> None:
    """If this process had to compile, start it again under the same id. The compiler doubles its memory."""
    if KernelCache.saved and all(KernelCache.saved) and _RESTARTED not in os.environ:
        sys.stdout.flush()
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], {**os.environ, _RESTARTED: "1"})
