"""Measures the traffic across lines.

Each line has a zone round it. A unit's approach to a line is a *visit*. A visit counts only if the unit crosses the
line, fails, or is still trying when the run ends. So a crowd that merely stops near a gate costs that gate nothing, and
a queue that reaches back past another gap counts for the gap that it goes through.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathviz.analysis.chokepoints.crossings import Crossings, LineSet
from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.chokepoints.zones import Zones, zones_of
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.ground.distance_fields import DistanceFields
from pathviz.analysis.units.situation import LEAST_SPEED, SLOW_PACE, Situation
from pathviz.records import NONE, Array, Floats, Ints, Mask, Record, Table, extended
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.timeline import Timeline
from pathviz.timeline.tracks import velocities_between
from pathviz.world.ground import Ground
from pathviz.world.mesh.navmesh import Navmesh

STEP = 0.25  # seconds between two samples
_CANCEL_SECONDS = 2  # a crossing is cancelled if the unit crosses back within this many seconds
_DIAGRAM_REACH = 20  # radii beyond a passage's ends that its space-time diagram shows
_CLEAR = 3.5  # radii beyond a passage's ends, after which a unit is through


class LineVisit(Record):
    line: int
    unit: int
    waited: float  # seconds for which it was held up
    lost: float  # seconds lost, compared with full speed
    crossed_at: float  # NaN if it has not
    direction: int  # 1 forwards, -1 back
    diameter: float  # when it crossed
    speed: float  # its top speed then; NaN if the run gives none
    near_until: float  # when it was last on its way to the line, which is when it crossed if it did
    lost_before: float  # the part of `lost` until then
    held_at: float  # when it was last held up before crossing; NaN if it never was
    is_trying: int  # it failed, or is held up with its goal across the line


class TrafficSamples(NamedTuple):
    """Samples of the units near lines, as parallel arrays."""

    times: Array
    visits: Array
    is_held: Array
    offsets: Array  # the signed distance from the line in tiles; NaN if too far for the diagram
    lines: Array  # the line that each offset is measured from


class Traffic:
    """The visits to some lines. `radius` is that of a typical unit."""

    def __init__(self, timeline: Timeline, radius: float, keeps_samples: bool = True) -> None:
        self.timeline, self._radius, self._keeps_samples = timeline, radius, keeps_samples
        self.is_inferred = True  # no unit has had a goal, so all are taken to be going somewhere
        self._bodies, self._distance_fields = Bodies(timeline), DistanceFields()
        self._visits, self._count = LineVisit.table(0), 0
        self._current = np.zeros(0, np.int64)  # each unit's visit
        self._is_boat = np.zeros(0, bool)
        self._last_speeds, self._fastest = np.zeros(0), np.zeros(0)  # by unit id
        self._samples: list[TrafficSamples] = []
        self._before: Frame | None = None
        self._floors = np.zeros(0)  # the height of the floor under each unit of that frame
        self.watch([], [], None)

    def watch(self, lines: Sequence[CrossingLine], present: Sequence[int], ground: Ground | Navmesh | None) -> None:
        """Sets the lines, which must begin with all the earlier ones. Only those numbered in `present` are measured."""
        self._lines, self._ground = LineSet(lines, present, ground, self._radius), ground
        self._zones: Zones | None = None  # until there are units

    @property
    def lines(self) -> Sequence[CrossingLine]:
        return self._lines.lines

    @property
    def visits(self) -> Table[LineVisit]:
        """A copy of the visits. For a unit with no given speed, the fastest that it has walked stands for it."""
        visits = self._visits[: self._count].copy()
        fastest = np.maximum(self._fastest[visits["unit"]], LEAST_SPEED * visits["diameter"] / 2)
        visits["speed"] = np.where(np.isnan(visits["speed"]), fastest, visits["speed"])
        return visits

    @property
    def samples(self) -> TrafficSamples:
        nothing = TrafficSamples(
            np.zeros(0), np.zeros(0, np.int32), np.zeros(0, bool), np.zeros(0, np.float32), np.zeros(0, np.int32)
        )
        self._samples = [TrafficSamples(*map(np.concatenate, zip(nothing, *self._samples, strict=True)))]
        return self._samples[0]

    def observe(self, frame: Frame) -> None:
        before = frame if self._before is None or frame.follows_gap else self._before
        if before is not frame and frame.time < before.time + STEP - 1e-6:
            return
        if not (len(self._lines.present) and len(frame.units)):
            self._before = None
            return
        self._zones = self._zones or zones_of(self._lines, self._ground, self._radius)
        zones, floors = self._zones.of(frame.points)
        earlier_floors = floors if before is frame else self._floors
        self._before, self._floors = frame, floors
        now = Situation(frame, self._bodies, self._distance_fields, velocities_between(before, frame))
        self._add_new_units()
        self._note_speeds(now)
        self.is_inferred &= bool(np.isnan(now.goals).all())
        earlier = before.rows_of(now.ids)
        rows = np.flatnonzero((zones != NONE) & (earlier != NONE))
        starts = np.column_stack([before.points, earlier_floors])[earlier[rows]]
        ends = np.column_stack([frame.points, floors])[rows]
        crossings = self._lines.crossings(starts, ends, zones[rows], self._is_boat[now.ids[rows]])
        lines = self._lines_for(now.ids[rows], now.places[rows], zones[rows])
        self._measure(now, rows, lines, frame.time - before.time)
        self._note_crossings(now, crossings._replace(steps=rows[crossings.steps]), frame.time - before.time)

    def _add_new_units(self) -> None:
        if new := self.timeline.roster[len(self._current) : len(self._bodies.table)]:
            self._current = np.append(self._current, np.full(len(new), NONE))
            self._is_boat = np.append(self._is_boat, [info.domain == "water" for info in new])
            self._last_speeds, self._fastest = (
                np.pad(one, (0, len(new))) for one in (self._last_speeds, self._fastest)
            )

    def _note_speeds(self, now: Situation) -> None:
        """Keeps the speed that each unit has held for two samples. That leaves out a jump."""
        ids, speeds = now.ids, np.hypot(*now.velocities.T)
        self._fastest[ids] = np.maximum(self._fastest[ids], np.minimum(speeds, self._last_speeds[ids]))
        self._last_speeds[ids] = speeds
        self._bodies.table["seen_speed"][ids] = np.maximum(self._fastest[ids], LEAST_SPEED * now.radii)

    def _lines_for(self, ids: Array, places: Floats, zones: Ints) -> Ints:
        """Returns the line of each unit: that of its zone, unless it has crossed another and is not yet clear of it."""
        visits, lines = self._current[ids], zones.copy()
        rows = np.flatnonzero(visits != NONE)
        rows = rows[~np.isnan(self._visits["crossed_at"][visits[rows]])]
        crossed = self._visits["line"][visits[rows]]
        is_near = self._are_within(crossed, self._lines.offsets(crossed, places[rows]), _CLEAR)
        lines[rows[is_near]] = crossed[is_near]
        return lines

    def _are_within(self, lines: Ints, offsets: Floats, radii: float) -> Mask:
        """True for the offsets that are within so many radii of the ends of their passages."""
        return np.asarray(np.abs(offsets) <= self._lines.lengths[lines] / 2 + radii * self._radius)

    def _measure(self, now: Situation, rows: Ints, lines: Ints, seconds: float) -> None:
        offsets, paces = self._lines.offsets(lines, now.places[rows]), now.paces[rows]
        is_going = (now.is_going | (self.is_inferred & ~now.is_resting))[rows]
        visits = self._visits_of(now.ids[rows], lines, offsets, is_going)
        table = self._visits
        is_going &= np.isnan(table["crossed_at"][visits]) | self._are_within(lines, offsets, _CLEAR)
        is_held = is_going & (paces < SLOW_PACE) & (seconds > 0)
        table["waited"][visits] += is_held * seconds
        table["lost"][visits] += is_going * np.maximum(1 - paces, 0) * seconds
        self._note_approaches(visits[is_going], is_held[is_going], now.time)
        is_across = self._lines.offsets(lines, now.goals[rows]) * offsets < 0
        is_across &= self._lines.are_on_the_way(lines, self._floors[rows], now.units["goal_z"][rows])
        has_failed = (now.units["state"][rows] == State.FAILED) & (table["is_trying"][visits] != 0)
        table["is_trying"][visits] = has_failed | (is_going & is_across & (table["waited"][visits] > 0))
        if not self._keeps_samples:
            return
        offsets[~self._are_within(lines, offsets, _DIAGRAM_REACH)] = np.nan
        kept = is_held | (~np.isnan(offsets) & (is_going | (paces >= SLOW_PACE)))
        columns = visits.astype(np.int32), is_held, offsets.astype(np.float32), lines.astype(np.int32)
        self._samples.append(TrafficSamples(np.full(kept.sum(), now.time), *(column[kept] for column in columns)))

    def _note_approaches(self, visits: Array, is_held: Mask, time: float) -> None:
        table = self._visits
        is_before = np.isnan(table["crossed_at"][visits])
        table["held_at"][visits[is_before & is_held]] = time
        visits = visits[is_before]
        table["near_until"][visits], table["lost_before"][visits] = time, table["lost"][visits]

    def _visits_of(self, ids: Array, lines: Ints, offsets: Floats, is_going: Array) -> Array:
        """Returns each unit's current visit, starting a new one if it is well past its line.

        A unit that has stopped without trying to cross has its waits cleared.
        """
        if len(self._visits) < self._count + len(ids) + 1:
            self._visits = extended(self._visits, self._count + len(ids) + 1)
        visits, table = self._current[ids], self._visits
        has_crossed = ~np.isnan(table["crossed_at"][visits])
        is_through = has_crossed & ~self._are_within(lines, offsets, _DIAGRAM_REACH)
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
        visit, self._current[unit] = self._visits[self._count], self._count
        visit.line, visit.unit = line, unit
        visit.crossed_at = visit.near_until = visit.held_at = np.nan
        self._count += 1
        return self._count - 1

    def _note_crossings(self, now: Situation, crossings: Crossings, seconds: float) -> None:
        speeds = self._bodies.top_speeds(self._bodies.at_walking_speeds(now.units))
        for row, line, share, direction in zip(*(column.tolist() for column in crossings), strict=True):
            time, visit = now.time - (1 - share) * seconds, self._visits[int(self._current[now.ids[row]])]
            if visit.line == line and time - visit.crossed_at < _CANCEL_SECONDS:
                visit.crossed_at, visit.direction = np.nan, 0
                continue
            if not math.isnan(visit.crossed_at):
                number = self._start_visit(line, visit.unit)
                visit = self._visits[number]
            visit.line, visit.crossed_at, visit.direction = line, time, direction
            is_given = now.units["speed"][row] > 0 or self._bodies.table["top_speed"][visit.unit] > 0
            visit.diameter, visit.speed = 2 * now.radii[row], speeds[row] if is_given else np.nan
            visit.near_until = time
