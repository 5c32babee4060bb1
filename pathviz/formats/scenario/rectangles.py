"""Describes tiles as rectangles, which is how a scenario file lists the tiles that were painted."""

import numpy as np

from pathviz.records import Array
from pathviz.world.ground import Rect


def rectangles(touched: Array) -> list[Rect]:
    """Returns rectangles that cover a mask exactly: each row's runs, joined to equal runs in the rows above."""
    rows = np.flatnonzero(touched.any(axis=1))
    at, edges = np.nonzero(np.diff(touched[rows], axis=1, prepend=False, append=False))
    tops: dict[tuple[int, int, int], int] = {}  # by left, right and bottom
    for y, (left, right) in zip(rows[at[::2]].tolist(), edges.reshape(-1, 2).tolist(), strict=True):
        tops[left, right, y + 1] = tops.pop((left, right, y), y)
    return [Rect(left, top, right - left, bottom - top) for (left, right, bottom), top in tops.items()]


def changed_areas(before: Array, after: Array) -> list[tuple[Rect, int]]:
    """Returns rectangles, each with its new value, that turn one grid into the other."""
    differs = before != after
    values = np.unique(after[differs]).tolist()
    return [(rect, value) for value in values for rect in rectangles(differs & (after == value))]
