"""Going through another engine's trace. It is believed on where units are, and the job on all that it could gain by:
the ground, who is there, and how large and fast they are."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise

import numpy as np

from pathviz.formats.rules import Rules
from pathviz.records import NONE, Mask, Table
from pathviz.testing.breaches import Breaches
from pathviz.testing.engines.job import Job, JobUnit
from pathviz.testing.engines.job_units import JobUnits
from pathviz.testing.engines.move_checker import MoveChecker, samples_for
from pathviz.testing.engines.script import ScriptTracker
from pathviz.testing.engines.unit_matcher import UnitMatcher
from pathviz.timeline.frames import Frame, UnitRow, unknown_rows
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.timeline import Timeline, UnitInfo

LONGEST_DOUBT = 2.0  # seconds between frames, beyond which units are taken to have gone straight
_LONE_EVENT, _LONE_FRAMES = 0.5, 2  # the reader gives an event a frame of its own only if the next is further off
_FRAMES_KEPT = 40


class TraceChecker:
    """Its timeline has the trace's places, among the job's units and on the job's ground."""

    def __init__(self, job: Job, theirs: Timeline, rules: Rules, forgets: bool) -> None:
        self._forgets, self._last_seen = forgets, 0.0
        self.scenario, self.breaches, self._theirs, self._cast = job.scenario, Breaches(), theirs, JobUnits(job)
        self._roll, self._script = (
            UnitMatcher(job, self._cast, theirs, self.breaches),
            ScriptTracker(job, self._cast, self.breaches),
        )
        self.timeline = timeline = Timeline("", job.scenario.tick_rate)
        timeline.roster += [_info(unit, recruit) for unit, recruit in enumerate(job.units)]
        timeline.texts, timeline.paths = theirs.texts, theirs.paths
        for search in theirs.searches:
            unit = int(self._roll.numbers[search.unit])
            timeline.searches.append(SearchRecord(search.time, unit, None, None, expansions=search.expansions))
        self._strides = MoveChecker(job, self._cast, timeline, rules, self.breaches)
        self._before = Frame(0, unknown_rows(0), job.scenario.ground, job.scenario.ground.buildings)

    def frames(self) -> Iterator[Frame]:
        tick, end, gap = 1 / self.scenario.tick_rate, self.scenario.duration, 0.0
        if not -1e-6 <= self._theirs.start <= tick + 1e-6:
            self.breaches.add("cut_short", 0, f"nothing is known: the trace starts at {self._theirs.start:g} s")
        for frame in _with_news_of_places(self._theirs):
            gap, (rows, guessed) = frame.time - self._before.time, self._roll.call(frame)
            for time, between in self._straight_to(frame.time, rows) if gap > LONGEST_DOUBT + 1e-6 else ():
                yield self._take(Frame(time, between), np.zeros(len(between), bool))
            events = frame.events.copy()
            events["unit"], events["other"] = self._roll.numbers[events["unit"]], self._roll.numbers[events["other"]]
            yield self._take(Frame(frame.time, rows, events=events), guessed)
            self._last_seen = frame.time
            if frame.time >= end - 1e-6:
                break
        self._script.check_nothing_waits(self._before.time)
        if self._roll.is_anyone_left and self._before.time < end - max(tick, min(gap, 1)) - 1e-6:
            self.breaches.add("cut_short", self._before.time, f"the trace ends, where the run lasts {end:g} s")

    def _take(self, frame: Frame, guessed: Mask) -> Frame:
        rows, cast = frame.units, self._cast
        rows["radius"] = np.fmax(np.fmin(rows["radius"], cast.radii[rows["id"]]), cast.least_radii[rows["id"]])
        rows["speed"], rows["marks"] = np.nan, 0
        self._script.advance(frame.time, rows)
        frame = replace(frame, ground=self._script.ground, buildings=self._script.ground.buildings)
        self._strides.check(self._before, frame, guessed, self._last_seen)
        self._before = frame
        if self._forgets:
            self.timeline.frames.forget(_FRAMES_KEPT)
        self.timeline.append(frame)
        return frame

    def _straight_to(self, time: float, rows: Table[UnitRow]) -> Iterator[tuple[float, Table[UnitRow]]]:
        """Frames for a long gap, so close that they leave no doubt."""
        before, after = self._before, Frame(time, rows)
        staying = before.units[after.rows_of(before.units["id"]) != NONE]
        starts, ends = Frame(0, staying).positions, after.positions[after.rows_of(staying["id"])]
        parts = max(samples_for(np.hypot(*(ends - starts).T), staying["radius"]), 2)
        parts = max(parts, math.ceil(min(time, self.scenario.duration) - before.time))
        for share in np.arange(1, parts) / parts:
            between = staying.copy()
            between["x"], between["y"] = (starts + share * (ends - starts)).T
            yield before.time + share * (time - before.time), between


def _info(unit: int, recruit: JobUnit) -> UnitInfo:
    spawn, kind = recruit.spawn, recruit.spawn.type
    sides = str(spawn.player), str(spawn.team)
    return UnitInfo(str(unit), spawn.group, kind.name, *sides, kind.radius, kind.speed, kind.domain.name.lower())


def _with_news_of_places(timeline: Timeline) -> Iterator[Frame]:
    """Less the frames that were made for lone events. They repeat old places, after which everyone would leap."""
    kept, interval = timeline.first, 0.0
    yield kept
    for frame, following in pairwise(chain(islice(timeline, 1, None), [None])):
        assert frame is not None
        is_lone = following is not None and following.time - frame.time > max(_LONE_EVENT, _LONE_FRAMES * interval)
        if following is None or not is_lone or not _is_a_repeat(kept, frame, following.time):
            kept, interval = frame, frame.time - kept.time
            yield frame


def _is_a_repeat(kept: Frame, frame: Frame, next_time: float) -> bool:
    """With no event to show for it, a frame is passed over only where that gains the engine next to nothing."""
    has_cause = len(frame.events) or frame.units["is_leaving"].any() or next_time - kept.time <= LONGEST_DOUBT + 1e-6
    rows = kept.rows_of(frame.units["id"])
    return bool(has_cause) and np.array_equal(frame.positions[rows != NONE], kept.positions[rows[rows != NONE]])
