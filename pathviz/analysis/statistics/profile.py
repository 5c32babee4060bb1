"""The cost of each tick: the time of its stages, and how much it searched."""

from array import array
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pathviz import limits
from pathviz.records import NONE, Floats
from pathviz.timeline.frames import EventKind, Frame, Mark
from pathviz.timeline.timeline import Timeline

COUNTS = ("expansions", "searches", "queue depth", "cache hits")


class Profile:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._searches_seen = timeline, 0
        self._times = array("d")
        self._stages: dict[str, array[float]] = {}
        self._counts = {name: array("f") for name in COUNTS}

    def observe(self, frame: Frame) -> None:
        if self._times and frame.time <= self._times[-1]:
            return
        searches, marks = self._timeline.searches, frame.units["marks"]
        first, self._searches_seen = self._searches_seen, searches.count_until(frame.time)
        made = [search.expansions or 0 for search in searches.span(first, self._searches_seen)]
        served = frame.rows_of(frame.events["unit"][frame.events["kind"] == EventKind.SEARCH])
        queued = np.count_nonzero(marks & Mark.QUEUED)
        hits = np.count_nonzero(marks[served[served != NONE]] & Mark.CACHED)
        for column, count in zip(self._counts.values(), (sum(made), len(made), int(queued), int(hits)), strict=True):
            column.append(count)
        for stage in frame.timings:
            if stage not in self._stages and len(self._stages) < limits.TRACE_COLUMNS:
                self._stages[stage] = array("f", bytes(4 * len(self._times)))
        for stage, column in self._stages.items():
            column.append(frame.timings.get(stage, 0))
        self._times.append(frame.time)

    def result(self, is_over: bool = True) -> "ProfileTable":
        stages = {stage: np.array(column, float) for stage, column in self._stages.items()}
        costliest = dict(sorted(stages.items(), key=lambda item: -item[1].sum()))
        counts = {name: np.array(column, float) for name, column in self._counts.items()}
        return ProfileTable(np.array(self._times), costliest, counts)


@dataclass(frozen=True, eq=False)
class ProfileTable:
    times: Floats
    stages: dict[str, Floats]  # milliseconds; the costliest first
    counts: dict[str, Floats]

    @cached_property
    def totals(self) -> Floats:
        return np.asarray(sum(self.stages.values(), np.zeros(len(self.times))))

    @cached_property
    def spikes(self) -> list[int]:
        """The rows of the slowest ticks; with no timings, of those that searched most."""
        costs = self.totals if self.stages else self.counts["expansions"] + self.counts["searches"]
        return [row for row in np.argsort(-costs, kind="stable")[:8].tolist() if costs[row] > 0]
