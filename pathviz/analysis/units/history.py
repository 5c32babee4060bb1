"""What only a whole run tells of its units: when each was on the map, when it searched, and what the run logs."""

import math
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Flag, auto

import numpy as np

from pathviz.analysis.units.moments import UnitMoments
from pathviz.analysis.units.samples import top_speeds_of
from pathviz.records import NONE, Array
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline


class Given(Flag):
    """The facts about units that a source may or may not give."""

    NOTHING = 0
    STATES = auto()
    REASONS = auto()
    GOALS = auto()
    TOP_SPEEDS = auto()
    RADII = auto()
    HEIGHTS = auto()
    NEIGHBOURS = auto()
    SEARCHES = auto()


def given_in(timeline: Timeline, frame: Frame, wanted: Given) -> Given:
    """Returns which of the wanted facts a frame gives for any of its units."""
    if not len(units := frame.units):
        return Given.NOTHING
    tests: dict[Given, Callable[[], bool]] = {
        Given.STATES: lambda: bool(units["state"].any()),
        Given.REASONS: lambda: _has_reasons(timeline, frame),
        Given.GOALS: lambda: not np.isnan(units["goal_x"]).all(),
        Given.TOP_SPEEDS: lambda: not np.isnan(top_speeds_of(timeline, units)).all(),
        Given.RADII: lambda: _has_radii(timeline, frame),
        Given.HEIGHTS: lambda: not np.isnan(units["z"]).all() or not (frame.terrain is None or frame.terrain.is_flat),
        Given.NEIGHBOURS: lambda: len(frame.neighbours) > 0,
        Given.SEARCHES: lambda: len(timeline.searches) > 0,
    }
    return Given(sum(fact.value for fact in wanted if tests[fact]()))


def _has_reasons(timeline: Timeline, frame: Frame) -> bool:
    reasons = frame.units["why"][frame.units["why"] != NONE]
    return len(reasons) > 0 and bool(timeline.text(int(reasons.min())) or timeline.text(int(reasons.max())))


def _has_radii(timeline: Timeline, frame: Frame) -> bool:
    """True if the first unit's radius is given, or if radii differ. All that are assumed are the same."""
    radii, info = frame.units["radius"], timeline.roster[int(frame.units["id"][0])]
    return not info.is_radius_assumed or bool((radii != np.float32(info.radius)).any())


def _no_moments() -> UnitMoments:
    return UnitMoments(np.zeros(0, np.int64), np.zeros(0))


@dataclass(frozen=True, eq=False)
class UnitHistories:
    """The history of a run's units, from its start to `end`."""

    end: float = -math.inf
    given: Given = Given.NOTHING
    searches: UnitMoments = field(default_factory=_no_moments)
    comings: UnitMoments = field(default_factory=_no_moments)  # the first frame of each stay on the map
    goings: UnitMoments = field(default_factory=_no_moments)  # the last frame of each stay that has ended

    def nearest_time(self, unit: int, time: float) -> float | None:
        """Returns the time nearest to this one at which a unit is on the map, or None if it has not been."""
        if not len(firsts := self.comings.times_of(unit)):
            return None
        lasts = np.append(self.goings.times_of(unit), self.end)[: len(firsts)]
        nearest = np.clip(time, firsts, lasts)
        return float(nearest[np.abs(nearest - time).argmin()])


class _GrowingMoments:
    def __init__(self) -> None:
        self._units, self._times, self._sorted = array("q"), array("d"), _no_moments()

    def add(self, units: list[int], time: float) -> None:
        self._units.extend(units)
        self._times.extend([time] * len(units))

    def result(self) -> UnitMoments:
        if len(self._sorted) < len(self._units):
            self._sorted = UnitMoments(np.array(self._units, np.int64), np.array(self._times, np.float64))
        return self._sorted


class HistoryMeter:
    """Give it every frame in order."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._given, self._searches_read = timeline, Given.NOTHING, timeline.searches.oldest
        self._searches, self._comings, self._goings = _GrowingMoments(), _GrowingMoments(), _GrowingMoments()
        self._ids: Array = np.zeros(0, np.int32)
        self._time = self._time_before = -math.inf

    def observe(self, frame: Frame) -> None:
        if frame.time > self._time:
            self._time_before, self._time = self._time, frame.time
        if not np.array_equal(ids := frame.units["id"], self._ids):
            self._comings.add(np.setdiff1d(ids, self._ids, assume_unique=True).tolist(), frame.time)
            self._goings.add(np.setdiff1d(self._ids, ids, assume_unique=True).tolist(), self._time_before)
            self._ids = ids.copy()
        self._given |= given_in(self._timeline, frame, ~self._given)

    def result(self, is_over: bool = True) -> UnitHistories:
        searches = self._timeline.searches
        for search in searches.span(self._searches_read, searches.count_until(self._time)):
            self._searches.add(list(search.others) if search.unit == NONE else [search.unit], search.time)
            self._searches_read += 1
        moments = (one.result() for one in (self._searches, self._comings, self._goings))
        return UnitHistories(self._time, self._given, *moments)


def history_of(timeline: Timeline) -> UnitHistories:
    meter = HistoryMeter(timeline)
    for frame in timeline:
        meter.observe(frame)
    return meter.result()
