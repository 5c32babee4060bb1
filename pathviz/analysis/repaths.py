"""Counting the searches that units make of their own accord. A search that an order asked for is left out."""

import numpy as np

from pathviz.analysis.findings.unit_memory import UnitMemory
from pathviz.records import NONE, Array, Record

_WITH_AN_ORDER = 2  # searches in an order's own frame: many engines search a coarse map and then a fine one
_LONGEST_QUEUE = 5  # seconds for which an order may wait for its search
_MOST_QUEUED = 4  # orders of one unit


class _Count(Record):
    repaths: int  # since they were last taken
    queued: int  # orders that have had no search yet
    ordered_at: float


class Repaths:
    def __init__(self) -> None:
        self._memory = UnitMemory(_Count)

    def note(self, time: float, ordered: Array, searchers: Array) -> None:
        """Takes in one frame. A unit is listed once for each of its orders, and once for each of its searches."""
        ordered, searchers = ordered[ordered != NONE], searchers[searchers != NONE]
        ids = np.union1d(ordered, searchers)
        orders, searches = (np.bincount(np.searchsorted(ids, one), minlength=len(ids)) for one in (ordered, searchers))
        with self._memory.of(ids) as own:
            queued = np.where(time - own["ordered_at"] <= _LONGEST_QUEUE, own["queued"], 0)
            unasked = np.maximum(searches - _WITH_AN_ORDER * orders, 0)
            served = np.minimum(unasked, queued)
            own["repaths"] += unasked - served
            own["queued"] = np.minimum(queued - served + np.maximum(orders - searches, 0), _MOST_QUEUED)
            own["ordered_at"][orders > 0] = time

    def take(self, ids: Array) -> Array:
        """Returns how many each of these units has made since the last call."""
        with self._memory.of(ids) as own:
            repaths = own["repaths"].copy()
            own["repaths"] = 0
        return np.asarray(repaths)
