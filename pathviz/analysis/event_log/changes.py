"""The rows of a log for what frames show and no event says: changes to the ground, gaps, and the network."""

import math
from collections.abc import Iterator

from pathviz.analysis.event_log.listing import LogPlace, LogRow
from pathviz.draw.colors import GREY, ORANGE, YELLOW
from pathviz.timeline.event_kinds import KindStyle
from pathviz.timeline.frames import Frame
from pathviz.timeline.network import PeerChanged, Stalled
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline
from pathviz.world.buildings import changed_buildings, gates_among

MOST_CHANGES = 10_000  # of each kind
_GROUND = KindStyle("ground", YELLOW, "The game changed its map, its navmesh or a building")
_GAP = KindStyle("gap", GREY, "The game logged nothing for a while")
_NETWORK = KindStyle("network", ORANGE, "A peer stalled, joined or left")
_MOST_NAMED = 20  # buildings in one row


class ChangeFinder:
    """Is shown each frame of a timeline, and makes a row for each change."""

    def __init__(self, timeline: Timeline) -> None:
        self._logs_its_ground = timeline.engine == REFERENCE_ENGINE  # as events of the kind "command"
        self._before: Frame | None = None
        self._rows: list[LogRow] = []
        self._counts = dict.fromkeys((_GROUND, _GAP, _NETWORK), 0)

    def observe(self, frame: Frame) -> None:
        if (before := self._before) is not None:
            if frame.follows_gap:
                self._add(frame, _GAP, f"nothing is known since {before.time:.10g} s")
            for text in () if self._logs_its_ground else _ground_changes(before, frame):
                self._add(frame, _GROUND, text)
        for event in frame.network:
            if isinstance(event, Stalled | PeerChanged):
                self._add(frame, _NETWORK, str(event))
        self._before = frame

    def result(self, is_over: bool) -> list[LogRow]:
        return self._rows[:]

    def _add(self, frame: Frame, kind: KindStyle, text: str) -> None:
        self._counts[kind] += 1
        if self._counts[kind] == MOST_CHANGES + 1:
            text = f"the log lists the first {MOST_CHANGES:,} rows of this kind, and there are more from here on"
        if self._counts[kind] <= MOST_CHANGES + 1:
            self._rows.append(LogRow(LogPlace(frame.time, math.inf, f"change {len(self._rows):06}"), kind, (), text))


def _ground_changes(before: Frame, frame: Frame) -> Iterator[str]:
    if frame.terrain is not before.terrain and frame.terrain is not None:
        yield "the map changed"
    if frame.mesh is not before.mesh and frame.mesh is not None:
        yield "the navmesh changed"
    if (old := before.buildings) is (new := frame.buildings):
        return
    names: dict[str, list[str]] = {"built": [], "changed": [], "demolished": []}
    for name in changed_buildings(old, new, gates_among(old), gates_among(new)):
        names["built" if name not in old else "changed" if name in new else "demolished"].append(name)
    for verb, some in names.items():
        if some:
            more = f" and {len(some) - _MOST_NAMED:,} more" if len(some) > _MOST_NAMED else ""
            yield f"{', '.join(sorted(some)[:_MOST_NAMED])}{more} {'was' if len(some) == 1 else 'were'} {verb}"
