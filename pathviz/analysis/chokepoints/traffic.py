"""Measures the traffic across lines.

Each line has a zone round it. A unit's approach to a line is a *visit*. A visit counts only if the unit crosses the
line, fails, or is still trying when the run ends. So a crowd that merely stops near a gate costs that gate nothing, and
a queue that reaches back past another gap counts for the gap that it goes through.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.chokepoints.zones import Zones
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.ground.distance_fields import DistanceFields
from pathviz.analysis.units.situation import SLOW_PACE, Situation
from pathviz.records import NONE, Array, Floats, Record, Table, extended
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.timeline import Timeline
from pathviz.timeline.tracks import places_in, velocities_between

STEP = 0.25  # seconds between two samples
_CANCEL_SECONDS = 2  # a crossing is cancelled if the unit crosses back within this many seconds
_DIAGRAM_REACH = 6  # tiles beyond a passage's ends that its space-time diagram shows
_CLEAR = 1  # tiles beyond a passage's ends, after which a unit is through


class LineVisit(Record):
    line: int
    unit: int
    waited: float  # seconds for which it was held up
    lost: float  # seconds lost, compared with full speed
    crossed_at: float  # NaN if it has not
    direction: int  # 1 forwards, -1 back
    file_seconds: float  # the time that it needs to cross in a single file at full speed
    is_trying: int  # it failed, or is held up with its goal across the line


class TrafficSamples(NamedTuple):
    """Samples of the units near lines, as parallel arrays."""

    times: Array
    visits: Array
    is_held: Array
    offsets: Array  # the signed distance from the line in tiles; NaN if too far for the diagram
    lines: Array  # the line that each offset is measured from


class Traffic:
    def __init__(self, timeline: Timeline, lines: Sequence[CrossingLine], zones: Zones) -> None:
        self.lines, self.timeline, self._zones = lines, timeline, zones
        self.is_inferred = True  # no unit has had a goal, so all are taken to be going somewhere
        self._bodies, self._distance_fields = Bodies(timeline), DistanceFields()
        self._centres, self._forwards = (
            np.array([getattr(line, name) for line in lines]).reshape(-1, 2) for name in ("centre", "forwards")
        )
        self._half_widths = np.array([line.width / 2 + (0 if line.length is None else 0.5) for line in lines])
        self._half_lengths = np.array([(line.length or 0) / 2 for line in lines])
        self._visits, self._count = LineVisit.table(0), 0
        self._current = np.zeros(0, np.int64)  # each unit's visit
        self._samples: list[TrafficSamples] = []
        self._before: Frame | None = None

    @property
    def visits(self) -> Table[LineVisit]:
        return self._visits[: self._count]

    @property
    def samples(self) -> TrafficSamples:
        nothing = TrafficSamples(
            np.zeros(0), np.zeros(0, np.int32), np.zeros(0, bool), np.zeros(0, np.float32), np.zeros(0, np.int32)
        )
        self._samples = [TrafficSamples(*map(np.concatenate, zip(nothing, *self._samples, strict=True)))]
        return self._samples[0]

    def observe(self, frame: Frame) -> None:
        before = frame if self._before is None or frame.follows_gap else self._before
        if not self.lines or (before is not frame and frame.time < before.time + STEP - 1e-6):
            return
        self._before, seconds, earlier = frame, frame.time - before.time, places_in(before, frame.units["id"])
        now = Situation(frame, self._bodies, self._distance_fields, velocities_between(before, frame))
        self.is_inferred &= bool(np.isnan(now.goals).all())
        lines = self._zones.of(now.places)
        rows = np.flatnonzero((lines != NONE) & ~np.isnan(earlier[:, 0]))
        lines, offsets = lines[rows], self._offsets(lines[rows], now.places[rows])
        is_going = (now.is_going | (self.is_inferred & ~now.is_resting))[rows]
        visits = self._visits_of(now.ids[rows], lines, offsets, is_going)
        table = self._visits
        is_going &= np.isnan(table["crossed_at"][visits]) | (np.abs(offsets) < self._half_lengths[lines] + _CLEAR)
        is_held = is_going & (now.paces[rows] < SLOW_PACE) & (seconds > 0)
        table["waited"][visits] += is_held * seconds
        table["lost"][visits] += is_going * np.maximum(1 - now.paces[rows], 0) * seconds
        is_across = self._offsets(lines, now.goals[rows]) * offsets < 0
        has_failed = (now.units["state"][rows] == State.FAILED) & (table["is_trying"][visits] != 0)
        table["is_trying"][visits] = has_failed | (is_going & is_across & (table["waited"][visits] > 0))
        self._note_crossings(now, rows, visits, earlier[rows], seconds)
        offsets[np.abs(offsets) > self._half_lengths[lines] + _DIAGRAM_REACH] = np.nan
        kept = is_held | (~np.isnan(offsets) & (is_going | (now.paces[rows] >= SLOW_PACE)))
        columns = visits.astype(np.int32), is_held, offsets.astype(np.float32), lines.astype(np.int32)
        self._samples.append(TrafficSamples(np.full(kept.sum(), frame.time), *(column[kept] for column in columns)))

    def _offsets(self, lines: Array, places: Floats) -> Floats:
        """Returns each point's distance from its line, which is negative on the side behind it."""
        beyond, along = self._in_line_axes(lines, places)
        return np.asarray(
            np.copysign(np.hypot(beyond, np.maximum(np.abs(along) - self._half_widths[lines], 0)), beyond)
        )

    def _in_line_axes(self, lines: Array, places: Floats) -> tuple[Floats, Floats]:
        (x, y), (normal_x, normal_y) = (places - self._centres[lines]).T, self._forwards[lines].T
        return x * normal_x + y * normal_y, x * normal_y - y * normal_x

    def _visits_of(self, ids: Array, lines: Array, offsets: Floats, is_going: Array) -> Array:
        """Returns each unit's current visit, starting a new one if it is well past its line.

        A unit that has stopped without trying to cross has its waits cleared.
        """
        self._current = np.pad(self._current, (0, len(self._bodies.table) - len(self._current)), constant_values=NONE)
        if len(self._visits) < self._count + len(ids) + 1:
            self._visits = extended(self._visits, self._count + len(ids) + 1)
        visits, table = self._current[ids], self._visits
        has_crossed = ~np.isnan(table["crossed_at"][visits])
        is_through = has_crossed & (np.abs(offsets) > self._half_lengths[lines] + _DIAGRAM_REACH)
        is_new = (visits == NONE) | is_through | (has_crossed & (table["line"][visits] != lines))
        table["line"][visits[~is_new]] = lines[~is_new]
        has_rested = visits[~is_new & ~is_going & ~has_crossed & (table["is_trying"][visits] == 0)]
        table["waited"][has_rested] = table["lost"][has_rested] = 0
        visits[is_new] = [
            self._start_visit(line, unit)
            for line, unit in zip(lines[is_new].tolist(), ids[is_new].tolist(), strict=True)
        ]
        return visits

    def _start_visit(self, line: int, unit: int) -> int:
        if self._current[unit] != NONE:
            self._visits["is_trying"][self._current[unit]] = False  # it went elsewhere
        if self._count == len(self._visits):
            self._visits = extended(self._visits, self._count)
        self._visits[self._count], self._current[unit] = (line, unit, 0, 0, np.nan, 0, 0, 0), self._count
        self._count += 1
        return self._count - 1

    def _note_crossings(self, now: Situation, rows: Array, visits: Array, earlier: Floats, seconds: float) -> None:
        lines = self._visits["line"][visits]
        was_beyond, was_along = self._in_line_axes(lines, earlier)
        beyond, along = self._in_line_axes(lines, now.places[rows])
        for index in np.flatnonzero((was_beyond < 0) != (beyond < 0)).tolist():
            share = was_beyond[index] / (was_beyond[index] - beyond[index])
            row, visit = rows[index], self._visits[int(visits[index])]
            if abs(was_along[index] + share * (along[index] - was_along[index])) > self._half_widths[lines[index]]:
                continue
            time = now.time - (1 - share) * seconds
            if time - visit.crossed_at < _CANCEL_SECONDS:
                visit.crossed_at, visit.direction = np.nan, 0
                continue
            if not np.isnan(visit.crossed_at):
                number = self._start_visit(visit.line, visit.unit)
                visit = self._visits[number]
            visit.crossed_at, visit.direction = time, -1 if beyond[index] < 0 else 1
            visit.file_seconds = 2 * now.radii[row] / now.speeds[row]
