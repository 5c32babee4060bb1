"""A cache of paths, stored in one array so that many can be drawn without a Python loop."""

from collections.abc import Callable

import numpy as np

from pathviz.records import NONE, Array, Floats, ranges

_MOST_POINTS = 500_000  # the cache is emptied when it holds more


def points_with_heights(points: Floats, heights: Floats | None = None) -> Floats:
    """Returns rows of x, y and height. The heights are NaN if there are none."""
    return np.column_stack([points, np.full(len(points), np.nan) if heights is None else heights])


class Polylines:
    """A cache of polylines by number, with heights. Each is fetched when it is first needed. Not thread-safe."""

    def __init__(self, fetch: Callable[[int], Floats]) -> None:
        self._fetch = fetch
        self._clear()

    def _clear(self) -> None:
        self._points = np.zeros((0, 3))
        self._numbers, self._starts, self._lengths = (np.zeros(0, np.int64) for _ in range(3))  # sorted by number

    def _find(self, lines: Array) -> tuple[Array, Array]:
        """Returns the index of each line's first point, and its number of points."""
        rows = np.searchsorted(self._numbers, lines)
        if (np.append(self._numbers, NONE)[rows] != lines).any():
            if len(self._points) > _MOST_POINTS:
                self._clear()
            self._add(np.setdiff1d(lines, self._numbers))
            rows = np.searchsorted(self._numbers, lines)
        return self._starts[rows], self._lengths[rows]

    def _add(self, lines: Array) -> None:
        fetched = [self._fetch(line) for line in lines.tolist()]
        lengths, rows = np.array([len(points) for points in fetched]), np.searchsorted(self._numbers, lines)
        self._starts = np.insert(self._starts, rows, len(self._points) + np.cumsum(lengths) - lengths)
        self._numbers, self._lengths = np.insert(self._numbers, rows, lines), np.insert(self._lengths, rows, lengths)
        self._points = np.concatenate([self._points, *fetched])

    def lengths(self, lines: Array) -> Array:
        return self._find(lines)[1]

    def point(self, lines: Array, index: Array) -> Floats:
        starts, lengths = self._find(lines)
        return np.asarray(self._points[starts + np.clip(index, 0, lengths - 1)])

    def points(self, lines: Array, first: Array | int = 0) -> Floats:
        """Returns the points of all these lines, leaving out each line's points before `first`."""
        starts, lengths = self._find(lines)
        return self._points[ranges(starts + first, np.maximum(lengths - first, 0))]
