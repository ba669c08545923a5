"""One atheris run: `python -m benchmarks.trials.fuzz mail|model FOLDER [libFuzzer's options]`.

FOLDER gets the seeds, and the inputs that reach new code.
"""

import gc
import io
import json
import os
import random
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import atheris
import numpy as np

# Kernels check no index unless they are built to, and these must stay apart from the usual cache.
os.environ |= {
    "NUMBA_BOUNDSCHECK": "1",
    "NUMBA_CPU_NAME": "generic",
    "NUMBA_CACHE_DIR": os.fspath(Path(__file__).with_name("__pycache__")),
}

from spamodds import Classifier, ModelFileError, message
from spamodds.model import SHIPPED, Model, file
from spamodds.model.counts import Counts
from spamodds.model.variants import VARIANTS

Target = tuple[Callable[[bytes], None], list[bytes]]

_MAILS = Path(__file__).parents[2] / "tests/message/mail"
_WATCHED = ("spamodds.", "zipfile", "numpy.lib._format", "numpy.lib._npyio")
_ODD_VALUES = [None, 0, -1, 1e308, -1e308, 5e-324, "", "email", (), {}, *VARIANTS]


def _mail() -> Target:
    classifier = Classifier.load(SHIPPED["email"])
    message.warm_up()

    def read(raw: bytes) -> None:
        assert 0 <= classifier.predict(raw).spam_probability <= 1

    return read, [path.read_bytes() for path in _MAILS.glob("*.eml")]


def _shrunk(model: Model) -> bytes:
    card = model.card.model_copy(update={"credits": [], "evaluation": {}, "languages": []})
    columns, features, messages = model.counts
    with tempfile.NamedTemporaryFile() as saved:
        file.save(Model(card, Counts(columns[:40], features[:40], messages)), Path(saved.name))
        return Path(saved.name).read_bytes()


def _spliced(content: bytes, choices: atheris.FuzzedDataProvider) -> bytes:
    # Headers come first, so half of the edits go there.
    start = choices.ConsumeIntInRange(0, choices.PickValueInList([128, len(content)]))
    new = choices.ConsumeBytes(choices.ConsumeIntInRange(0, 8))
    return content[:start] + new + content[start + len(new) + choices.PickValueInList([0, 0, 0, 1, 64]) :]


def _with_odd_value(value: Any, choices: atheris.FuzzedDataProvider) -> Any:
    """The JSON value with one part of it replaced."""
    if value and isinstance(value, dict | list) and choices.ConsumeIntInRange(0, 7) < 7:
        key = choices.PickValueInList(list(value if isinstance(value, dict) else range(len(value))))
        value[key] = _with_odd_value(value[key], choices)
        return value
    return choices.PickValueInList([choices.ConsumeFloat(), choices.ConsumeInt(9), *_ODD_VALUES])


def _edited(member: bytes, is_json: bool, choices: atheris.FuzzedDataProvider) -> bytes:
    if choices.ConsumeBool():
        return _spliced(member, choices)
    array = np.load(io.BytesIO(member))
    if is_json:
        metadata = json.loads(array.tobytes())
        for _ in range(choices.ConsumeIntInRange(1, 3)):
            metadata = _with_odd_value(metadata, choices)
        array = np.frombuffer(json.dumps(metadata).encode(), np.uint8)
    else:
        array = array.astype(choices.PickValueInList(["u1", "i8", "u8", "f8", ">i8", "?"]))
        odd = np.frombuffer(choices.ConsumeBytes(8).ljust(8, b"\0"), array.dtype)[0]
        array.flat[choices.ConsumeIntInRange(0, array.size - 1)] = odd
        array = choices.PickValueInList([array, array, array.T, array.ravel(), array[:1], array[None]])
    np.save(saved := io.BytesIO(), array)
    return saved.getvalue()


def _model() -> Target:
    """An input is a list of edits to a good file. Most go to one member, so that the checksums pass."""
    # Whoever forges a file can also work out its name.
    shipped, Model.name = file.load(SHIPPED["text"]), "forged"
    whole = _shrunk(shipped)
    with zipfile.ZipFile(io.BytesIO(whole)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def forge(choices: atheris.FuzzedDataProvider) -> bytes:
        name = choices.PickValueInList([None, *members, "metadata.npy"])
        if not name:
            return _spliced(whole, choices)
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            edited = _edited(members[name], name == "metadata.npy", choices)
            for member, content in (members | {name: edited}).items():
                archive.writestr(member, content)
        return packed.getvalue()

    def load(data: bytes) -> None:
        try:
            model = file.parse(forge(atheris.FuzzedDataProvider(data)), Path())
        except ModelFileError:
            return
        for sample in ("WINNER! Call 09061701234 for your prize, or see you at lunch", b"Subject: hi", ""):
            assert 0 <= Classifier([model]).predict(sample).spam_probability <= 1

    return load, [b"", *(random.Random(seed).randbytes(64) for seed in range(100))]


def _instrument() -> None:
    """This comes after the warm-up, as Numba cannot compile instrumented code."""
    for function in gc.get_objects():
        if isinstance(function, FunctionType) and (function.__module__ or "").startswith(_WATCHED):
            atheris.instrument_func(function)


def main() -> None:
    name, folder, *options = sys.argv[1:]
    target, seeds = {"mail": _mail, "model": _model}[name]()
    Path(folder).mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        target(seed)
        Path(folder, f"seed-{number}").write_bytes(seed)
    _instrument()
    atheris.Setup([name, folder, "-timeout=10", "-reduce_inputs=0", "-max_total_time=60", *options], target)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
