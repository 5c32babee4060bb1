"""Finds the first moment at which two timelines differ, and the events that led up to it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from pathviz.analysis.diff.difference import Difference
from pathviz.analysis.diff.frames import FrameComparer
from pathviz.analysis.diff.game_values import GameStateComparer
from pathviz.errors import printable
from pathviz.records import NONE
from pathviz.timeline.alignment import alignment_of
from pathviz.timeline.event_text import LogFilter, log_lines, plain_id
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Point

SAME_MOMENT = 1e-6  # seconds
_HISTORY_SECONDS, _MOST_EVENTS = 30, 6  # limits on the events that are shown before a divergence: seconds, and count


@dataclass(frozen=True)
class Divergence:
    """The first difference between two timelines. Each tuple has a value for each timeline."""

    time: float
    tick: int
    difference: Difference
    unit: str | None  # its id
    origins: tuple[str, ...]
    places: tuple[Point | None, ...]  # each in its own timeline's coordinates
    heights: tuple[float, ...]  # of those places; NaN if not known
    events: tuple[list[str], ...]  # the latest events of that unit and of no unit; of all units if `unit` is None
    is_at_start: bool = False  # they already differ at the first moment that they share, which is after 0

    @property
    def is_only_in_duration(self) -> bool:
        """True if the only difference is that one timeline starts or ends at another time."""
        return self.difference.field in ("start", "end") and self.unit is None

    @property
    def when(self) -> str:
        return f"tick {self.tick} ({self.time:g} s)"

    @property
    def what(self) -> str:
        field = self.difference.title or self.difference.field
        field = "presence" if self.difference.is_of_presence else field
        field = f"the hash of {field}" if self.difference.is_hashed else field
        return printable(field if self.unit is None else f"{field} of #{self.unit}")

    @property
    def shown_values(self) -> list[str]:
        field = self.difference.field
        if self.difference.is_of_presence:
            return [f"{'' if value else 'not '}on the map" for value in self.difference.values]
        if field.startswith("params.") and isinstance(self.difference.values[0], bool):
            return ["on" if value else "off" for value in self.difference.values]
        if field in ("start", "end"):
            return [f"{field}s at {value:g} s" for value in self.difference.values]
        values = (list(value) if isinstance(value, tuple) else value for value in self.difference.values)
        return [printable("none" if value is None else str(value).removesuffix(".0"))[:200] for value in values]

    def as_json(self) -> dict[str, Any]:
        unit = None if self.unit is None else plain_id(self.unit)
        return {
            **{"time": self.time, "tick": self.tick, "unit": unit, "field": self.difference.field},
            **{"values": self.difference.values, "origin": next(filter(None, self.origins), None)},
            **{"places": self.places, "events": self.events, "already": self.is_at_start},
        }


def divergence_from(a: Timeline, b: Timeline, time: float, difference: Difference) -> Divergence:
    sides = list(zip((a, b), difference.units, strict=True))
    name = next((timeline.roster[unit].name for timeline, unit in sides if unit != NONE), None)
    points = [_point_of(difference, timeline, unit, a, time) for timeline, unit in sides]
    start = time - (1 if name is None else _HISTORY_SECONDS)
    wanted = LogFilter(() if name is None else (name,), start=start, end=time + SAME_MOMENT, with_commands=True)
    return Divergence(
        time,
        (b if a.tick_rate is None else a).tick_at(time),
        difference,
        name,
        tuple("" if unit == NONE else timeline.roster[unit].origin for timeline, unit in sides),
        tuple((point[0], point[1]) if point else None for point in points),
        tuple(point[2] if point else math.nan for point in points),
        tuple(_last_events(timeline, wanted) for timeline, _ in sides),
    )


def _point_of(difference: Difference, timeline: Timeline, unit: int, first: Timeline, time: float) -> list[float]:
    """Returns the x, y and height of a difference in one timeline's coordinates. It is empty if there is no place."""
    if (row := timeline.at(time + SAME_MOMENT).unit(unit)) is not None:
        return [float(row.x), float(row.y), float(row.z)]
    if difference.at is None:
        return []
    return [*alignment_of(timeline, first, time).points(np.array([*difference.at, difference.height])).tolist()]


def _last_events(timeline: Timeline, wanted: LogFilter) -> list[str]:
    """Returns the last few log lines. A dump's first frame repeats events from before the dump, so it is left out."""
    start = max(wanted.start, timeline.start + 3 * SAME_MOMENT) if timeline.start > 0 else wanted.start
    return list(log_lines(timeline, replace(wanted, start=start)))[-_MOST_EVENTS:]


def moments(timeline: Timeline, after: float, until: float) -> Iterator[Frame]:
    """Yields the frames in a span of time. If several have the same time, it yields only the last."""
    for frame, following in pairwise(chain(timeline.between(after + SAME_MOMENT, until + SAME_MOMENT), [None])):
        if frame is not None and (following is None or following.time > frame.time + SAME_MOMENT):
            yield frame


class TimelineComparer:
    """Compares two timelines at the moments for which both have a frame. It can continue as they grow."""

    def __init__(self, a: Timeline, b: Timeline, tolerance: float | None = None) -> None:
        self._a, self._b, self._comparer = a, b, FrameComparer(a, b, tolerance)
        self.found: Divergence | None = None
        self.time, self._frames_compared, self._first_shared = -math.inf, 0, math.inf
        is_of_traces = a.hashing is None and b.hashing is None and tolerance is None
        self._game_state = GameStateComparer(a, b) if is_of_traces else None

    @property
    def compared(self) -> int:
        """The number of moments compared so far."""
        return max(self._frames_compared, self._game_state.compared if self._game_state else 0)

    @property
    def length_unit(self) -> str:
        """The name of the unit that the tolerance is in."""
        return self._comparer.length_unit

    @property
    def first_shared(self) -> float:
        return min(self._first_shared, self._game_state.first_shared if self._game_state else math.inf)

    def advance(self, until: float) -> Divergence | None:
        """Compares up to this time, and returns the divergence if any. Both timelines must be complete up to it."""
        if self.found is None:
            in_state = self._game_state.advance(until) if self._game_state else None
            in_frames = self._compare_frames(until if in_state is None else in_state[0])
            # At the same moment, a game's own value says more than a differing event.
            is_vague = in_frames and in_state and in_frames[1].field == "event" and in_frames[0] >= in_state[0]
            if first := in_state if in_frames is None or is_vague else in_frames:
                is_at_start = first[0] <= self.first_shared + SAME_MOMENT and max(self._a.start, self._b.start) > 0
                self.found = replace(divergence_from(self._a, self._b, *first), is_at_start=is_at_start)
        return self.found

    def _compare_frames(self, until: float) -> tuple[float, Difference] | None:
        if any(not one.roster and one.last.readings for one in (self._a, self._b)):  # it has only hashes
            return None
        for ours in moments(self._a, self.time, until):
            theirs, self.time = self._b.at(ours.time + SAME_MOMENT), ours.time
            if abs(theirs.time - ours.time) <= SAME_MOMENT:
                self._frames_compared += 1
                self._first_shared = min(self._first_shared, ours.time)
                if (difference := self._comparer.compare(ours, theirs)) is not None:
                    return ours.time, difference
        return None

    def peek(self, time: float) -> Divergence | None:
        """Compares a moment that may yet get more frames, without going past it."""
        ours, theirs = self._a.at(time), self._b.at(time)
        is_shared = self.found is None and abs(ours.time - theirs.time) <= SAME_MOMENT
        if is_shared and (difference := self._comparer.compare(ours, theirs)) is not None:
            return divergence_from(self._a, self._b, ours.time, difference)
        return self.found

    def finish(self) -> Divergence | None:
        """Compares two finished timelines. If they start together and one is longer, that is a difference too."""
        a, b = self._a, self._b
        shorter, longer = sorted((a, b), key=lambda timeline: timeline.end)
        if self.advance(shorter.end) is None and not self.compared:
            self.found = divergence_from(a, b, max(a.start, b.start), Difference("start", (a.start, b.start)))
        elif self.found is None and abs(a.start - b.start) <= SAME_MOMENT and longer.end > shorter.end + SAME_MOMENT:
            time = longer.at(shorter.end + SAME_MOMENT, +1).time
            self.found = divergence_from(a, b, time, Difference("end", (a.end, b.end)))
        return self.found
