"""Finds a unit that only one of two runs has, where their frames are not at the same times."""

import math

import numpy as np

from pathviz.analysis.diff.difference import Difference
from pathviz.analysis.diff.divergence import SAME_MOMENT, Divergence, divergence_from, moments
from pathviz.records import NONE
from pathviz.timeline.frames import Frame
from pathviz.timeline.pairing import Pairing
from pathviz.timeline.timeline import Timeline


class PresenceComparer:
    """Compares each frame of the first timeline with the two frames of the second that it lies between.

    A unit may appear or leave at any time between two frames. So it differs only if one run has it both before and
    after a frame of the other run that does not.
    """

    def __init__(self, a: Timeline, b: Timeline) -> None:
        self._a, self._b, self._pairing = a, b, Pairing(a, b)
        self._time = -math.inf
        self.found: Divergence | None = None

    def advance(self, until: float) -> Divergence | None:
        """Compares up to this time, and returns the divergence if any. Both timelines must be complete up to it."""
        for ours in moments(self._a, self._time, until) if self.found is None else ():
            self._time = ours.time
            before, after = self._b.at(ours.time + SAME_MOMENT), self._b.at(ours.time + SAME_MOMENT, +1)
            is_between = before.time + SAME_MOMENT < ours.time < after.time and not after.follows_gap
            if is_between and (difference := self._compare(ours, before, after)) is not None:
                self.found = divergence_from(self._a, self._b, ours.time, difference)
                break
        return self.found

    def _compare(self, ours: Frame, before: Frame, after: Frame) -> Difference | None:
        ids = ours.units["id"]
        self._pairing.match(ids[before.rows_of(self._pairing.theirs(ids)) == NONE], before.units["id"])
        theirs = self._pairing.theirs(ids)
        for unit in np.setdiff1d(np.intersect1d(before.units["id"], after.units["id"]), theirs)[:1].tolist():
            return Difference("present", (False, True), (int(self._pairing.ours(unit)), unit))
        earlier = self._a.at(before.time)
        is_lasting = (earlier.rows_of(ids) != NONE) & (earlier.time <= before.time and not ours.follows_gap)
        for unit in ids[is_lasting & (before.rows_of(theirs) == NONE) & (after.rows_of(theirs) == NONE)][:1].tolist():
            return Difference("present", (True, False), (unit, int(self._pairing.theirs(unit))))
        return None
