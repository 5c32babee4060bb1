"""The traffic at all of a map's chokepoints, and across any lines that the user adds."""

from collections.abc import Sequence

from pathviz.analysis.chokepoints.finder import CrossingLine, find_chokepoints
from pathviz.analysis.chokepoints.traffic import Traffic
from pathviz.analysis.chokepoints.usage import Usage, ranked, usages_of
from pathviz.analysis.chokepoints.zones import Zones
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Ground


class ChokepointMeter:
    """Measures the traffic at chokepoints and drawn lines.

    A wait counts for only one chokepoint. Each drawn line is measured separately, so it may count the same wait again.
    """

    def __init__(
        self, timeline: Timeline, ground: Ground | None, drawn: Sequence[CrossingLine], with_water: bool
    ) -> None:
        found = [] if ground is None else find_chokepoints(ground, with_water)
        self._traffics = [Traffic(timeline, found, Zones(found, ground))] if found else []
        self._traffics += [Traffic(timeline, [line], Zones([line], None)) for line in drawn]
        self._end = timeline.start

    def observe(self, frame: Frame) -> None:
        self._end = frame.time
        for traffic in self._traffics:
            traffic.observe(frame)

    def result(self, is_over: bool = True) -> list[Usage]:
        return ranked([usage for traffic in self._traffics for usage in usages_of(traffic, self._end)])
