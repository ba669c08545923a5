"""The site's layers as bytes, so that a worker starts without reading every report again."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from spamodds.feedback.layers.calibration import Calibration
from spamodds.feedback.layers.layer import Layer, Layers
from spamodds.feedback.layers.tables import ColumnTable, HashTable
from spamodds.feedback.reports import SITE

_PART_ROWS = 1 << 16


def dump(site: Layers) -> Iterator[bytes]:
    """For each layer, its totals as JSON and then its tables, in parts that take little memory."""
    for layer in site.values():
        assert isinstance(layer.counts, ColumnTable)
        hashed = layer.counts.large.rows, layer.marks.rows
        totals = layer.kind, layer.reports, layer.amounts, list(layer.calibrations.items())
        yield orjson.dumps([*totals, [rows.shape for rows in hashed]], default=tuple)
        for part in _parts(layer.counts.rows, *hashed):
            yield part.astype(part.dtype.newbyteorder("<"), copy=False).tobytes()


def load(parts: Iterator[bytes]) -> Layers:
    site: Layers = {}
    for heading in parts:
        kind, reports, amounts, calibrations, shapes = orjson.loads(heading)
        layer = site[kind] = Layer(SITE, kind)
        assert isinstance(layer.counts, ColumnTable)
        hashed = [np.empty(shape, np.int32) for shape in shapes]
        for part in _parts(layer.counts.rows, *hashed):
            part[:] = np.frombuffer(next(parts), part.dtype.newbyteorder("<")).reshape(part.shape)
        layer.counts.large, layer.marks = map(HashTable, hashed)
        layer.reports, layer.amounts = reports, amounts
        layer.calibrations = {seq: Calibration(*fields) for seq, fields in calibrations}
        layer.set_dials()
    return site


def _parts(*tables: NDArray[Any]) -> list[NDArray[Any]]:
    return [rows[first : first + _PART_ROWS] for rows in tables for first in range(0, len(rows), _PART_ROWS)]
