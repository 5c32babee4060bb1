"""The neighbours that each unit of a trace takes into account as it steers."""

import numpy as np

from pathviz import limits
from pathviz.records import NONE, Array
from pathviz.timeline.frames import NO_NEIGHBOURS


class TraceNeighbours:
    """The latest neighbours of each unit. Frames share one table of them until it changes."""

    def __init__(self) -> None:
        self._lists: dict[int, list[int]] = {}
        self._pairs: Array | None = NO_NEIGHBOURS

    def set(self, unit: int, others: list[int]) -> None:
        others = [other for other in dict.fromkeys(others) if other not in (NONE, unit)][: limits.TRACE_NEIGHBOURS]
        if others == self._lists.get(unit, []):
            return
        self._pairs = None
        if others:
            self._lists[unit] = others
        else:
            del self._lists[unit]

    def forget(self) -> None:
        self._lists, self._pairs = {}, NO_NEIGHBOURS

    def snapshot(self) -> Array:
        """Returns a frame's `neighbours`."""
        if self._pairs is None:
            pairs = [(unit, other) for unit in sorted(self._lists) for other in self._lists[unit]]
            self._pairs = np.array(pairs, np.int32).reshape(-1, 2)
        return self._pairs
