"""The states of all units over a run, kept as their changes. A unit with no logged state is moving or standing."""

import math
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from pathviz.app.shell.workspace import Workspace
from pathviz.records import NONE, Array, Floats
from pathviz.timeline.frames import Frame, State

_SETS_OFF, _STOPS = 0.5, 0.25  # radii a second; they differ, so that a slow unit does not flicker between the two
_FIRST_ROOM, _MOST_CHANGES = 1024, 20_000_000  # a change takes 13 bytes


class Seen(IntEnum):
    """What the frames show of a unit that has no `State`. The numbers go on from those of the states."""

    MOVING = len(State)
    STANDING = len(State) + 1
    ABSENT = len(State) + 2  # off the map, or in a gap of the run


@dataclass(frozen=True, eq=False)
class UnitActivity:
    """One unit's spans of being in one state. Each ends where the next starts."""

    starts: Floats
    ends: Floats
    codes: Array

    def row_at(self, time: float) -> int:
        row = int(self.starts.searchsorted(time, "right")) - 1
        return row if row >= 0 and time <= self.ends[row] else NONE


@dataclass(frozen=True, eq=False)
class ActivityLog:
    """Each change of a unit's `State` or `Seen`, up to the time `end`. One unit's changes are in order of time."""

    units: Array
    times: Floats
    codes: Array
    end: float
    _rows: dict[int, tuple[int, Array]] = field(default_factory=dict)  # by unit, among so many changes; see `of_unit`

    @property
    def is_full(self) -> bool:
        return len(self.units) >= _MOST_CHANGES

    def of_unit(self, unit: int) -> UnitActivity:
        """Returns a unit's spans. A run's logs share `_rows`, so each looks only through the changes that are new."""
        known, rows = self._rows.get(unit, (0, np.zeros(0, np.int64)))
        if known < len(self.units):
            rows = np.append(rows, known + np.flatnonzero(self.units[known:] == unit))
            self._rows[unit] = len(self.units), rows
        rows = rows[: rows.searchsorted(len(self.units))]
        return UnitActivity(self.times[rows], np.append(self.times[rows], self.end)[1:], self.codes[rows])


_NOT_READ = ActivityLog(np.zeros(0, np.int32), np.zeros(0), np.zeros(0, np.int8), -math.inf)


class ActivityMeter:
    """Give it every frame in order."""

    def __init__(self) -> None:
        self._columns: list[Array] = [np.zeros(_FIRST_ROOM, kind) for kind in (np.int32, np.float64, np.int8)]
        self._count, self._rows = 0, dict[int, tuple[int, Array]]()
        self._before: Frame | None = None
        self._codes: Array = np.zeros(0, np.int8)  # of the units of the frame before

    def observe(self, frame: Frame) -> None:
        if self._count >= _MOST_CHANGES:
            return
        before, ids = self._before or frame, frame.units["id"]
        rows: Array | slice = slice(None)  # of the units in the frame before
        was = self._codes
        if self._before is None or frame.follows_gap:
            self._add(before.units["id"][: len(was)], before.time, Seen.ABSENT)
            before, was = frame, np.full(len(ids), Seen.ABSENT, np.int8)
        elif not np.array_equal(before.units["id"], ids):
            self._add(np.setdiff1d(before.units["id"], ids, assume_unique=True), before.time, Seen.ABSENT)
            rows = before.rows_of(ids)
            was = np.append(was, np.int8(Seen.ABSENT))[rows]
        codes, times = frame.units["state"].copy(), np.full(len(ids), frame.time)
        if not codes.all():
            is_unknown = codes == State.UNKNOWN
            codes[is_unknown] = _seen(before, frame, rows, was)[is_unknown]
            times[is_unknown & (was >= Seen.MOVING) & (was != Seen.ABSENT)] = before.time  # when the step began
        if (is_changed := codes != was).any():
            self._add(ids[is_changed], times[is_changed], codes[is_changed])
        self._before, self._codes = frame, codes

    def _add(self, units: Array, times: Floats | float, codes: Array | int) -> None:
        start, end = self._count, self._count + len(units)
        if end > len(self._columns[0]):
            self._columns = [np.resize(column, max(min(2 * end, _MOST_CHANGES), end)) for column in self._columns]
        for column, new in zip(self._columns, (units, times, codes), strict=True):
            column[start:end] = new
        self._count = end

    def result(self, is_over: bool = True) -> ActivityLog:
        units, times, codes = (column[: self._count] for column in self._columns)
        return ActivityLog(units, times, codes, self._before.time if self._before else -math.inf, self._rows)


def _seen(before: Frame, frame: Frame, rows: Array | slice, was: Array) -> Array:
    """Returns whether each unit of a frame has moved or stood since the frame before."""
    if frame.time <= before.time or not len(before.units):
        return np.where(was == Seen.MOVING, Seen.MOVING, Seen.STANDING)
    across, down, up = (frame.units[axis] - before.units[axis][rows] for axis in "xyz")
    steps = np.sqrt(across**2 + down**2 + np.nan_to_num(up) ** 2)
    least = np.where(was == Seen.MOVING, _STOPS, _SETS_OFF) * frame.units["radius"] * (frame.time - before.time)
    return np.where((steps > least) & (was != Seen.ABSENT), Seen.MOVING, Seen.STANDING)


def activity_log(work: Workspace) -> ActivityLog:
    """Returns the shown branch's log as far as it has been read. The first call starts the job that reads it."""
    return work.analysis.follow("activity", ActivityMeter, needs_kernels=False).result or _NOT_READ
