"""The traffic at all of a map's chokepoints, and across any lines that the user adds."""

import math
from collections.abc import Sequence

from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.chokepoints.history import ChokepointHistory
from pathviz.analysis.chokepoints.traffic import Traffic
from pathviz.analysis.chokepoints.usage import Usage, ranked, usages_of
from pathviz.analysis.statistics.unit_size import UnitSize
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Ground
from pathviz.world.mesh.navmesh import Navmesh

# Ground that changes is searched again, as far as an allowance lets it be. So a run with a change in every frame costs
# in proportion to its length, whatever the size of its map. Work is counted in edges of a mesh.
_FIRST_ALLOWANCE, _ALLOWANCE_A_SECOND = 1_000_000, 5_000


class ChokepointMeter:
    """Measures the traffic at chokepoints and drawn lines.

    A wait counts for only one chokepoint. Each drawn line is measured separately, so it may count the same wait again.
    """

    def __init__(
        self, timeline: Timeline, size: UnitSize, drawn: Sequence[CrossingLine] = (), keeps_samples: bool = True
    ) -> None:
        """The samples are for plots and the lengths of queues. They take memory for each second of the run."""
        self._timeline, self.size, self._end = timeline, size, timeline.start
        self._found = Traffic(timeline, size.radius, keeps_samples)
        self._drawn = [(line, Traffic(timeline, size.radius, keeps_samples)) for line in drawn]
        self._history = ChokepointHistory(timeline, size)
        self._searched: Ground | Navmesh | None = None
        self._ground = _ground_of(timeline.first) or _ground_of(timeline.last)
        self._search(timeline.start)

    def observe(self, frame: Frame) -> None:
        self._end, self._ground = frame.time, _ground_of(frame) or self._ground
        allowance = _FIRST_ALLOWANCE + _ALLOWANCE_A_SECOND * (frame.time - self._timeline.start)
        if self._ground is not self._searched and self._history.work < allowance:
            self._search(frame.time)
        self._found.observe(frame)
        for _, traffic in self._drawn:
            traffic.observe(frame)

    def result(self, is_over: bool = True) -> list[Usage]:
        if is_over and self._ground is not self._searched:
            self._search(self._end)
        found = [usage for usage in usages_of(self._found, self._end) if _is_worth_listing(usage)]
        return ranked(found + [usage for _, traffic in self._drawn for usage in usages_of(traffic, self._end)])

    def _search(self, time: float) -> None:
        """Finds the chokepoints of the present ground. One that is where an earlier one was keeps its figures."""
        ground = self._searched = self._ground
        for line, traffic in self._drawn:
            traffic.watch([line], [0], ground if isinstance(ground, Navmesh) else None)
        if ground is None:
            return
        present = self._history.search(ground, time)
        self._found.watch(self._history.lines[:], present, ground)


def _ground_of(frame: Frame) -> Ground | Navmesh | None:
    return frame.mesh or frame.ground


def _is_worth_listing(usage: Usage) -> bool:
    """False for a link that nobody took, and for a chokepoint that came and went with no traffic."""
    since, until = usage.line.times
    has_come_and_gone = until <= usage.start or math.isfinite(until - since)
    return len(usage.visits) > 0 or not (usage.line.link or has_come_and_gone)
