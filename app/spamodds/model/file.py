"""The model file: one NumPy `.npz` of raw counts and a JSON card. Nothing in it is ever run."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from spamodds.atomic import write_atomically
from spamodds.errors import ModelFileError
from spamodds.features import Extractor
from spamodds.model.card import Card
from spamodds.model.counts import Counts
from spamodds.model.model import Model

FORMAT = 1
MAX_UNPACKED_BYTES = 256 << 20
_STEEPEST = 1e100

_ZLIB_LEVEL = 1
"""NumPy's fixed level takes six times as long, for a file that is little smaller."""


def save(model: Model, path: Path) -> None:
    """Replace `path` in one step. The same model gives the same bytes."""
    counts = model.counts
    seen = np.zeros(model.extractor.width, np.bool_)
    seen[counts.columns] = True
    metadata = {"format": FORMAT, "name": model.name, "card": model.card.model_dump(mode="json")}
    arrays = {
        "metadata": np.frombuffer(json.dumps(metadata).encode(), np.uint8),
        "seen": np.packbits(seen),
        "features": counts.features.astype(np.min_scalar_type(counts.features.max())),
        "messages": counts.messages,
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=_ZLIB_LEVEL) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
    write_atomically(path, packed.getvalue())


def load(path: Path) -> Model:
    return parse(read(path), path)


def read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ModelFileError(f"cannot read the model file {path}: {error.strerror}") from None


def parse(content: bytes, path: Path) -> Model:
    """`path` is only named in errors."""
    try:
        return _unpack(content)
    except ModelFileError as error:
        raise ModelFileError(f"{path} {error}") from None
    # A damaged archive can make zipfile, zlib and NumPy raise errors of a dozen kinds.
    except Exception:
        raise ModelFileError(
            f"{path} is damaged or is not a spamodds model file; restore it, or train it again"
        ) from None


def _unpack(content: bytes) -> Model:
    members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise ValueError("too large")
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        metadata = json.loads(arrays["metadata"].tobytes())
        card = _card(metadata)
        seen = np.unpackbits(arrays["seen"], count=Extractor(card.features).width).view(np.bool_)
        counts = Counts(np.flatnonzero(seen), arrays["features"].astype(np.int64), arrays["messages"])
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        model = Model(card, counts)
    if np.abs(model.slopes).max() > _STEEPEST:
        raise ValueError("the probabilities would overflow")
    if model.name != metadata["name"]:
        raise ModelFileError("was altered after training; restore it, or train it again")
    return model


def _card(metadata: dict[str, Any]) -> Card:
    if metadata["format"] > FORMAT:
        raise ModelFileError(
            f"is in format {metadata['format']}, newer than this version's format {FORMAT}; upgrade spamodds"
        )
    try:
        return Card.model_validate(metadata["card"])
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise ModelFileError(
            f"is altered or from a newer version ({cause}); restore it, or upgrade"
        ) from None
