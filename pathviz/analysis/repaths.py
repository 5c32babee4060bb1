"""Counts repaths: the searches that a unit makes without a new order."""

import numpy as np

from pathviz.analysis.findings.unit_memory import UnitMemory
from pathviz.records import NONE, Array, Record

_SEARCHES_PER_ORDER = 2  # in the order's own frame; many engines search a coarse map and then a fine one
_LONGEST_QUEUE = 5  # seconds for which an order may wait for its search
_MOST_QUEUED = 4  # orders of one unit that may be waiting for a search


class _RepathCount(Record):
    repaths: int  # since the last call of `take`
    queued: int  # orders that have had no search yet
    ordered_at: float


class Repaths:
    def __init__(self) -> None:
        self._memory = UnitMemory(_RepathCount)

    def note(self, time: float, ordered: Array, searchers: Array) -> None:
        """Counts one frame. A unit is listed once for each of its orders, and once for each of its searches."""
        ordered, searchers = ordered[ordered != NONE], searchers[searchers != NONE]
        ids = np.union1d(ordered, searchers)
        orders, searches = (np.bincount(np.searchsorted(ids, one), minlength=len(ids)) for one in (ordered, searchers))
        with self._memory.of(ids) as counts:
            queued = np.where(time - counts["ordered_at"] <= _LONGEST_QUEUE, counts["queued"], 0)
            unasked = np.maximum(searches - _SEARCHES_PER_ORDER * orders, 0)
            served = np.minimum(unasked, queued)
            counts["repaths"] += unasked - served
            counts["queued"] = np.minimum(queued - served + np.maximum(orders - searches, 0), _MOST_QUEUED)
            counts["ordered_at"][orders > 0] = time

    def take(self, ids: Array) -> Array:
        """Returns each unit's number of repaths since the last call."""
        with self._memory.of(ids) as counts:
            repaths = counts["repaths"].copy()
            counts["repaths"] = 0
        return np.asarray(repaths)
