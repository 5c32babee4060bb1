"""Checks an external engine's trace against its job.

The trace is trusted only for the positions of units. Everything that an engine could cheat with comes from the job: the
ground, the list of units, and their sizes and speeds.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise

import numpy as np

from pathviz.formats.rules import Rules
from pathviz.records import NONE, Mask, Table
from pathviz.testing.breaches import Breaches
from pathviz.testing.declaration import Declaration
from pathviz.testing.engines.job import Job, JobUnit
from pathviz.testing.engines.job_units import JobUnits
from pathviz.testing.engines.move_checker import MoveChecker, samples_for
from pathviz.testing.engines.script_tracker import ScriptTracker
from pathviz.testing.engines.unit_matcher import UnitMatcher
from pathviz.timeline.frames import Frame, UnitRow, unknown_rows
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.timeline import HARD, SOFT, Timeline, UnitInfo

_LONGEST_GAP = 2.0  # seconds between frames; over a longer gap, units are assumed to move in a straight line
_LONE_EVENT, _LONE_FRAMES = 0.5, 2  # seconds and frames; the reader adds a frame for an event this far before the next
_FRAMES_KEPT = 40


class TraceChecker:
    """Checks a trace, and builds a `timeline` with the trace's positions and the job's units and ground."""

    def __init__(self, job: Job, logged: Timeline, declared: Declaration, rules: Rules, drops_old_frames: bool) -> None:
        self._drops_old_frames, self._last_seen = drops_old_frames, 0.0
        self.scenario, self.breaches, self._logged, self._job_units = job.scenario, Breaches(), logged, JobUnits(job)
        self._matcher = UnitMatcher(job, self._job_units, logged, self.breaches)
        self._script = ScriptTracker(job, self._job_units, self.breaches)
        self.timeline = timeline = Timeline("", job.scenario.tick_rate)
        timeline.roster += [_unit_info(unit, job_unit) for unit, job_unit in enumerate(job.units)]
        timeline.texts, timeline.paths = logged.texts, logged.paths
        timeline.collision = SOFT if declared.collision == SOFT else HARD
        for search in logged.searches:
            unit = int(self._matcher.job_ids[search.unit])
            timeline.searches.append(SearchRecord(search.time, unit, None, None, expansions=search.expansions))
        self._move_checker = MoveChecker(job, self._job_units, timeline, rules, self.breaches, declared)
        self._before = Frame(0, unknown_rows(0), job.scenario.ground, job.scenario.ground.buildings)

    def frames(self) -> Iterator[Frame]:
        tick, end, gap = 1 / self.scenario.tick_rate, self.scenario.duration, 0.0
        if not -1e-6 <= self._logged.start <= tick + 1e-6:
            self.breaches.add("cut_short", 0, f"nothing is known: the trace starts at {self._logged.start:g} s")
        for frame in _frames_with_new_positions(self._logged):
            gap, (rows, guessed) = frame.time - self._before.time, self._matcher.match(frame)
            for time, between in self._interpolate_to(frame.time, rows) if gap > _LONGEST_GAP + 1e-6 else ():
                yield self._check_frame(Frame(time, between), np.zeros(len(between), bool))
            events = frame.events.copy()
            for column in ("unit", "other"):
                events[column] = self._matcher.job_ids[events[column]]
            yield self._check_frame(Frame(frame.time, rows, events=events, readings=frame.readings), guessed)
            self._last_seen = frame.time
            if frame.time >= end - 1e-6:
                break
        self._script.check_nothing_waits(self._before.time)
        if self._matcher.has_units_left and self._before.time < end - max(tick, min(gap, 1)) - 1e-6:
            self.breaches.add("cut_short", self._before.time, f"the trace ends, where the run lasts {end:g} s")

    def _check_frame(self, frame: Frame, guessed: Mask) -> Frame:
        rows, job_units = frame.units, self._job_units
        largest, smallest = job_units.radii[rows["id"]], job_units.smallest_radii[rows["id"]]
        rows["radius"] = np.fmax(np.fmin(rows["radius"], largest), smallest)
        rows["speed"], rows["marks"] = np.nan, 0
        self._script.advance(frame.time, rows)
        frame = replace(frame, ground=self._script.ground, buildings=self._script.ground.buildings)
        self._script.check_holds(frame.time, rows, self._move_checker.find_pushes(self._before, frame))
        self._move_checker.check(self._before, frame, guessed, self._last_seen)
        self._before = frame
        if self._drops_old_frames:
            self.timeline.frames.forget(_FRAMES_KEPT)
        self.timeline.append(frame)
        return frame

    def _interpolate_to(self, time: float, rows: Table[UnitRow]) -> Iterator[tuple[float, Table[UnitRow]]]:
        """Yields the time and units of frames that fill a long gap, close enough together to leave no leeway."""
        before, after = self._before, Frame(time, rows)
        staying = before.units[after.rows_of(before.units["id"]) != NONE]
        starts, ends = Frame(0, staying).positions, after.positions[after.rows_of(staying["id"])]
        parts = max(samples_for(np.hypot(*(ends - starts).T), staying["radius"]), 2)
        parts = max(parts, math.ceil(min(time, self.scenario.duration) - before.time))
        for share in np.arange(1, parts) / parts:
            between = staying.copy()
            between["x"], between["y"] = (starts + share * (ends - starts)).T
            yield before.time + share * (time - before.time), between


def _unit_info(unit: int, job_unit: JobUnit) -> UnitInfo:
    spawn, kind = job_unit.spawn, job_unit.spawn.type
    sides = str(spawn.player), str(spawn.team)
    return UnitInfo(str(unit), spawn.group, kind.name, *sides, kind.radius, kind.speed, kind.domain.name.lower())


def _frames_with_new_positions(timeline: Timeline) -> Iterator[Frame]:
    """Yields the frames, except those that the trace reader added only to hold an event.

    Such a frame repeats the old positions, so in the next frame every unit would seem to jump.
    """
    kept, interval = timeline.first, 0.0
    yield kept
    for frame, following in pairwise(chain(islice(timeline, 1, None), [None])):
        assert frame is not None
        is_lone = following is not None and following.time - frame.time > max(_LONE_EVENT, _LONE_FRAMES * interval)
        if following is None or not is_lone or not _is_a_repeat(kept, frame, following.time):
            kept, interval = frame, frame.time - kept.time
            yield frame


def _is_a_repeat(kept: Frame, frame: Frame, next_time: float) -> bool:
    """True if the frame only repeats `kept`. A frame without events counts only if the gap stays short without it."""
    may_skip = len(frame.events) or frame.units["is_leaving"].any() or next_time - kept.time <= _LONGEST_GAP + 1e-6
    rows = kept.rows_of(frame.units["id"])
    return bool(may_skip) and np.array_equal(frame.positions[rows != NONE], kept.positions[rows[rows != NONE]])
