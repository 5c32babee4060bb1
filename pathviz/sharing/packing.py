"""Packs the page's data into one compressed block, which `web/unpack.js` reads.

The block is the length of a JSON document in four bytes, that document, and then the columns that it refers to. A
column is whole numbers. Each is stored as its difference from the one before, and their bytes are grouped by
significance, so that a unit which moves evenly costs almost nothing.
"""

import base64
import json
import zlib
from typing import Any, NamedTuple

import numpy as np

from pathviz.records import Array, Floats, Ints
from pathviz.timeline.alignment import Alignment

MISSING = -(2**30)  # stands for NaN in a column


class PageSpace(NamedTuple):
    """Converts a run's tiles to the page's coordinates, which are whole numbers that both futures share."""

    alignment: Alignment  # to the first run's tiles
    origin: Floats  # x, y and height
    step: float  # the length of the page's unit, in the first run's tiles

    def points(self, points: Array) -> Ints:
        """Converts points whose last axis is x and y, or x, y and height."""
        points = np.asarray(points, np.float64)
        aligned = self.alignment.points(points) if points.size else points
        return _whole((aligned - self.origin[: points.shape[-1]]) / self.step)

    def lengths(self, lengths: Array | float) -> Ints:
        return _whole(np.asarray(lengths, np.float64) * self.alignment.scale / self.step)


def _whole(values: Floats) -> Ints:
    return np.where(np.isnan(values), MISSING, np.rint(np.nan_to_num(values).clip(MISSING + 1, -MISSING))).astype(
        np.int64
    )


def packed(document: Any) -> str:
    """Returns a document as base64. A numpy array anywhere in it becomes a column, and bytes stay bytes."""
    parts: list[bytes] = []
    size = 0

    def refer_to(value: Any) -> Any:
        nonlocal size
        if isinstance(value, np.generic):
            return value.item()
        kind, data = ("$bytes", value) if isinstance(value, bytes) else ("$column", _column_bytes(value))
        parts.append(data)
        size += len(data)
        return {kind: [size - len(data), size]}

    text = json.dumps(document, default=refer_to, separators=(",", ":"), allow_nan=False).encode()
    return base64.b64encode(zlib.compress(b"".join([len(text).to_bytes(4, "little"), text, *parts]))).decode()


def _column_bytes(values: Array) -> bytes:
    steps = np.diff(values.ravel().astype(np.int64), prepend=0).astype(np.int32)
    folded = ((steps << 1) ^ (steps >> 31)).astype("<i4")  # so that a small negative step is a small number too
    return folded.view(np.uint8).reshape(-1, 4).T.tobytes()
