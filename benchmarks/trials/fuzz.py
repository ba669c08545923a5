"""One atheris run: `python -m benchmarks.trials.fuzz mail|model FOLDER [libFuzzer's options]`.

FOLDER gets the seeds, and the inputs that reach new code.
"""

import gc
import io
import os
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from types import FunctionType

import atheris

# Kernels check no index unless they are built to, and these must stay apart from the usual cache.
os.environ |= {
    "NUMBA_BOUNDSCHECK": "1",
    "NUMBA_CPU_NAME": "generic",
    "NUMBA_CACHE_DIR": os.fspath(Path(__file__).with_name("__pycache__")),
}

from spamodds import Classifier, ModelFileError, message
from spamodds.model import SHIPPED, Model, file
from spamodds.model.counts import Counts

Target = tuple[Callable[[bytes], None], list[bytes]]

_MAILS = Path(__file__).parents[2] / "tests/message/mail"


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


def _model() -> Target:
    """The first byte says which member of the archive the rest replaces, so that checksums pass."""
    # Whoever forges a file can also work out its name.
    shipped, Model.name = file.load(SHIPPED["text"]), "forged"
    whole = _shrunk(shipped)
    with zipfile.ZipFile(io.BytesIO(whole)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def pack(name: str, content: bytes) -> bytes:
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for member, data in (members | {name: content}).items():
                archive.writestr(member, data)
        return packed.getvalue()

    def load(data: bytes) -> None:
        place, content = int.from_bytes(data[:1]), data[1:]
        try:
            model = file.parse(
                pack(list(members)[place], content) if place < len(members) else content, Path()
            )
        except ModelFileError:
            return
        for sample in ("WINNER! Call 09061701234 for your prize, or see you at lunch", b"Subject: hi", ""):
            assert 0 <= Classifier([model]).predict(sample).spam_probability <= 1

    return load, [bytes([place]) + content for place, content in enumerate([*members.values(), whole])]


def _instrument() -> None:
    """This comes after the warm-up, as Numba cannot compile instrumented code."""
    for function in gc.get_objects():
        if isinstance(function, FunctionType) and (function.__module__ or "").startswith("spamodds."):
            atheris.instrument_func(function)


def main() -> None:
    name, folder, *options = sys.argv[1:]
    target, seeds = {"mail": _mail, "model": _model}[name]()
    Path(folder).mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        target(seed)
        Path(folder, f"seed-{number}").write_bytes(seed)
    _instrument()
    atheris.Setup([name, folder, "-timeout=10", "-max_total_time=60", *options], target)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
