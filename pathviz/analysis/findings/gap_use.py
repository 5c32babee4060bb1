"""Measures how much of a gap is used while units queue for it.

A *headway* is the time from one unit's crossing to the next. Part of it may be *excused*: the gap was shut, blocked,
or in use by traffic from the other side. The rest was *open*. A gap's *use* is the time that its crossings would have
needed at the flow that its width allows, as a share of the open time.
"""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from pathviz.analysis.ground.surface import Surface

_LEAST_HEADWAYS = 3
_WINDOW = 4  # times the units' patience, over which the use is measured


class Headway(NamedTuple):
    start: float
    end: float
    open: float  # seconds
    needed: float  # seconds


class GapUse(NamedTuple):
    since: float
    share: float
    headway: float  # the mean
    needed: float  # the mean headway at the flow that the width allows


@dataclass
class GapQueue:
    """One gap, for as long as it has a queue."""

    ends_at: float = math.inf  # unless units are still held by then
    is_shut: bool = False
    surface: Surface | None = None  # on which that was tested
    crossed_at: float = math.nan
    direction: int = 0  # of that crossing
    excused: float = 0  # seconds since then
    headways: deque[Headway] = field(default_factory=deque)
    served: dict[int, float] = field(default_factory=dict)  # the seconds that each unit queued before it crossed
    idle_since: float | None = None
    reported_at: float = -math.inf

    def add_crossing(self, time: float, direction: int, needed: float, to_clear: float, has_queued: bool) -> None:
        """`to_clear` is the time for which the gap must be empty before its traffic can change direction."""
        if not math.isnan(self.crossed_at):
            seconds = time - self.crossed_at - self.excused - to_clear * (direction != self.direction)
            self.headways.append(Headway(self.crossed_at, time, max(seconds, 0) * has_queued, needed))
        self.crossed_at, self.direction, self.excused = time, direction, 0

    def use(self, patience: float) -> GapUse | None:
        """Returns the recent use, or None if the gap has not been open for long enough to tell.

        The longest headway is left out, since one pause is a jam that cleared, and not the way that the gap is run.
        """
        headways = self.headways
        while len(headways) > _LEAST_HEADWAYS + 1 and headways[0].end < self.crossed_at - _WINDOW * patience:
            headways.popleft()
        counted = sorted(headways, key=lambda one: one.open)[:-1]
        whole, open_ = sum(one.end - one.start for one in counted), sum(one.open for one in counted)
        if sum(one.open > 0 for one in counted) < _LEAST_HEADWAYS or open_ < max(whole / 2, patience * 0.75):
            return None
        needed, mean = sum(one.needed for one in counted), (self.crossed_at - headways[0].start) / len(headways)
        return GapUse(headways[0].start, needed / open_, mean, needed / len(counted))
