"""Running totals of a timeline, for comparing two runs or branches."""

from array import array
from bisect import bisect_right

import numpy as np

from pathviz.analysis.statistics.jitter import Jitter
from pathviz.records import NONE
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.timeline import Timeline

_STATES = (State.MOVING, State.WAITING, State.FAILED, State.IDLE)
_TOTALS = {"left the map": "{:,.0f}", "distance walked": "{:,.0f}", "seconds waited": "{:,.0f}", "searches": "{:,.0f}"}
_TOTALS |= {"expansions": "{:,.0f}", "steps reversed": "{:.1%}"}
FIGURES = (*(state.name.lower() for state in _STATES), *_TOTALS)


class RunTotals:
    """The totals from `start` up to each frame. One thread calls `observe` while another reads."""

    def __init__(self, timeline: Timeline, start: float = -np.inf) -> None:
        self._timeline, self._start, self._jitter = timeline, start, Jitter()
        self._before: Frame | None = None
        self._sums, self._searches = np.zeros(len(_TOTALS) - 1), 0
        self._times, self._totals = array("d"), array("d")

    @property
    def time(self) -> float:
        """The time of the last frame observed."""
        return self._times[-1] if self._times else -np.inf

    def observe(self, frame: Frame) -> None:
        before, units = self._before or frame, frame.units
        rows = before.rows_of(units["id"])
        walked = np.hypot(*(frame.positions[rows != NONE] - before.positions[rows[rows != NONE]]).T).sum()
        walked *= self._timeline.space.tile_size  # so that it is in the game's own units
        waited = np.count_nonzero(units["state"] == State.WAITING) * (frame.time - before.time)
        first, self._searches = self._searches, self._timeline.searches.count_until(frame.time)
        expansions = [search.expansions or 0 for search in self._timeline.searches.span(first, self._searches)]
        if before.time >= self._start:
            self._sums += np.array([units["is_leaving"].sum(), walked, waited, len(expansions), sum(expansions)])
            self._jitter.observe(frame)
        self._totals.extend([*self._sums, self._jitter.reversals])
        self._times.append(frame.time)
        self._before = frame

    def figures(self, frame: Frame) -> list[str]:
        """Returns a text for each of FIGURES at this frame. A total that is not yet counted is "..."."""
        states = np.bincount(frame.units["state"], minlength=len(State))
        row = (bisect_right(self._times, frame.time + 1e-6) - 1) * len(_TOTALS)
        is_known = row >= 0 and frame.time <= self.time + 1
        totals = [
            shape.format(self._totals[row + i]) if is_known else "..." for i, shape in enumerate(_TOTALS.values())
        ]
        return [f"{states[state]:,}" for state in _STATES] + totals
