"""Looks up, for many units at once, what had happened to each by some time."""

import numpy as np

from pathviz.records import NONE, Array, Floats, Ints
from pathviz.timeline.chunked_list import SAME_TIME


class UnitMoments:
    """A list of moments that each belong to one unit, such as the starts of orders."""

    def __init__(self, units: Array, times: Array) -> None:
        self._order = np.lexsort((times, units))
        self._keys = units[self._order] + 1j * times[self._order]  # complex numbers sort by their real parts first
        self._firsts = np.concatenate([[0], np.cumsum(np.bincount(units.astype(np.int64)))]).astype(np.int64)

    def __len__(self) -> int:
        return len(self._order)

    def count(self, ids: Array, times: Floats) -> Ints:
        """Returns how many moments each unit has had, at or before its time."""
        return np.asarray(self._ends(ids, times) - self._starts(ids))

    def latest(self, ids: Array, times: Floats) -> Ints:
        """Returns the index, in the list as it was given, of each unit's last moment by its time, or NONE."""
        ends = self._ends(ids, times)
        if not len(self):
            return np.full(len(ids), NONE)
        return np.where(ends > self._starts(ids), self._order[ends - 1], NONE)

    def times_of(self, unit: int) -> Floats:
        first, end = self._starts(np.array([unit, unit + 1]))
        return np.asarray(self._keys[first:end].imag)

    def _starts(self, ids: Array) -> Ints:
        return np.asarray(self._firsts.take(ids, mode="clip"))

    def _ends(self, ids: Array, times: Floats) -> Ints:
        return np.asarray(np.searchsorted(self._keys, ids + 1j * (times + SAME_TIME), "right"))
