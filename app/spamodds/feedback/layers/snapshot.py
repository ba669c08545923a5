"""The site's layers as bytes, so that a worker starts without reading every report again."""

from collections.abc import Iterator

import numpy as np
import orjson

from spamodds.feedback.layers.calibration import Calibration
from spamodds.feedback.layers.layer import Layer, Layers
from spamodds.feedback.layers.tables import HashTable, Rows
from spamodds.feedback.reports import SITE

_PART_ROWS = 1 << 16


def dump(site: Layers) -> Iterator[bytes]:
    """For each layer, its totals as JSON and then its two tables, in parts that take little memory."""
    for layer in site.values():
        totals = layer.kind, layer.reports, layer.amounts, list(layer.calibrations.items())
        yield orjson.dumps([*totals, layer.marks.rows.shape], default=tuple)
        for part in _parts(layer.counts.rows, layer.marks.rows):
            yield part.astype("<i4", copy=False).tobytes()


def load(parts: Iterator[bytes]) -> Layers:
    site: Layers = {}
    for heading in parts:
        kind, reports, amounts, calibrations, shape = orjson.loads(heading)
        layer = site[kind] = Layer(SITE, kind)
        marks = np.empty(shape, np.int32)
        for part in _parts(layer.counts.rows, marks):
            part[:] = np.frombuffer(next(parts), "<i4").reshape(part.shape)
        layer.marks, layer.reports, layer.amounts = HashTable(marks), reports, amounts
        layer.calibrations = {seq: Calibration(*fields) for seq, fields in calibrations}
        layer.set_dials()
    return site


def _parts(*tables: Rows) -> list[Rows]:
    return [rows[first : first + _PART_ROWS] for rows in tables for first in range(0, len(rows), _PART_ROWS)]
