"""The arrays that go to a plug-in, and checking those that come back."""

import reprlib

import numpy as np
from numpy.typing import ArrayLike

from pathviz.errors import printable
from pathviz.records import Floats


class BadAnswerError(Exception):
    """A plug-in returned something unusable. The message says what."""


def frozen(values: ArrayLike) -> Floats:
    """Returns a read-only copy, always with the same layout, so that numba compiles a plug-in only once."""
    table = np.array(values, np.float64, order="C")
    table.flags.writeable = False
    return table


def points_of(answer: object, what: str) -> Floats:
    """Returns an answer as a finite array shaped (n, 2). `what` names a row in error messages."""
    try:
        table = np.array(answer)
    except (ValueError, TypeError):
        table = np.array(None)
    if table.dtype.kind not in "iuf":
        raise BadAnswerError(f"{printable(reprlib.repr(answer))}, which is not an array of numbers shaped (n, 2)")
    if table.shape != (0,) and table.shape[1:] != (2,):
        raise BadAnswerError(f"an array shaped {table.shape}, where it should be (n, 2)")
    points = table.astype(np.float64).reshape(-1, 2)
    for row in np.flatnonzero(~np.isfinite(points).all(axis=1))[:1]:
        raise BadAnswerError(f"{what} {row} as {points[row, 0]:g}, {points[row, 1]:g}, which is not finite")
    return points
