"""Gathers what frames say of many units at one moment, or of one unit at many moments, as columns."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import cast
from weakref import WeakKeyDictionary

import numpy as np

from pathviz.records import NONE, Array, Floats, Mask, Table
from pathviz.timeline.frames import Frame, UnitRow, unknown_rows
from pathviz.timeline.timeline import Timeline

_NOBODY = unknown_rows(1).tobytes()
_spawn_speeds: WeakKeyDictionary[Timeline, Floats] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class UnitSample:
    """Rows that each describe one unit at one time, in tiles. A unit that is off the map has NaN."""

    timeline: Timeline
    ids: Array
    times: Floats
    is_on_map: Mask
    # These are functions, so that only the columns that are asked for are worked out.
    field: Callable[[str], Floats]  # of `UnitRow`
    logged: Callable[[str], Floats]  # one of a trace's own columns
    speeds: Callable[[], Floats]  # over the step from the frame before; NaN for a new unit, and after a gap
    top_speeds: Callable[[], Floats]
    heights: Callable[[], Floats]
    neighbours: Callable[[], Floats]  # how many

    def __getitem__(self, field: str) -> Floats:
        return self.field(field)

    def coordinates(self, axis: int) -> Floats:
        """Returns the positions on the first or the second axis of the game's plane, in its own units."""
        space, tiles = self.timeline.space, self["xy"[axis]]
        return space.origin[axis] + (space.rows - tiles if axis and space.flip else tiles) * space.tile_size


def top_speeds_of(timeline: Timeline, rows: Table[UnitRow]) -> Floats:
    """Returns the top speed that each row gives, or else its unit's spawn, or else NaN."""
    speeds, ids = rows["speed"].astype(np.float64), rows["id"]
    if not (is_missing := np.isnan(speeds) & (ids != NONE)).any():
        return speeds
    known = _spawn_speeds.get(timeline, np.zeros(0))
    if new := timeline.roster[len(known) : int(ids.max()) + 1]:
        known = _spawn_speeds[timeline] = np.append(known, np.array([info.speed for info in new], np.float64))
    return np.where(is_missing, known[ids], speeds)


def sample_of_frame(timeline: Timeline, frame: Frame, ids: Array | None = None) -> UnitSample:
    """Returns a row for each of these units, whether or not it is on the map. By default they are the frame's."""
    units, places = frame.units, None if ids is None else frame.rows_of(ids)
    ids = units["id"] if ids is None else ids

    def chosen(column: Array) -> Floats:
        return column.astype(np.float64, copy=False) if places is None else np.append(column, np.nan)[places]

    def logged(name: str) -> Floats:
        return chosen(frame.values[name]) if name in frame.values else np.full(len(ids), np.nan)

    def speeds() -> Floats:
        if (before := timeline.before(frame.time)).time >= frame.time or frame.follows_gap:
            return np.full(len(ids), np.nan)
        x, y = before.units["x"], before.units["y"]
        if not np.array_equal(before.units["id"], units["id"]):
            earlier = before.rows_of(units["id"])
            x, y = np.append(x, np.nan)[earlier], np.append(y, np.nan)[earlier]
        return chosen(np.hypot(units["x"] - x, units["y"] - y) / (frame.time - before.time))

    def neighbours() -> Floats:
        owners = frame.neighbours[frame.rows_of(frame.neighbours[:, 1]) != NONE, 0]
        return chosen(np.searchsorted(owners, units["id"], "right") - np.searchsorted(owners, units["id"]))

    return UnitSample(
        timeline,
        ids,
        np.full(len(ids), float(frame.time)),
        np.ones(len(ids), bool) if places is None else places != NONE,
        lambda name: chosen(units[name]),
        logged,
        speeds,
        lambda: chosen(top_speeds_of(timeline, units)),
        lambda: chosen(_heights(frame, units)),
        neighbours,
    )


def _heights(frame: Frame, rows: Table[UnitRow]) -> Floats:
    """Returns the logged heights. A unit with none stands on the terrain, if that has hills."""
    heights = rows["z"].astype(np.float64)
    if frame.terrain is None or frame.terrain.is_flat:
        return heights
    return np.where(np.isnan(heights), frame.terrain.height_at(rows["x"], rows["y"]), heights)


class _Track:
    """One unit's rows, gathered a frame at a time. It keeps no frame, so a long run needs little memory."""

    def __init__(self, unit: int, with_heights: bool, with_neighbours: bool) -> None:
        self.times: list[float] = []
        self.blocks: list[bytes] = []
        self.heights: dict[int, float] = {}  # this and the next two are by the index into `times`
        self.neighbours: dict[int, float] = {}
        self.logged: Mapping[str, dict[int, float]] = defaultdict(dict)
        self._unit, self._with_heights, self._with_neighbours, self._row = unit, with_heights, with_neighbours, 0

    def add(self, frame: Frame) -> None:
        if self.times and self.times[-1] >= frame.time:  # commands between two ticks add a frame with the same time
            self._drop_last()
        elif self.times and frame.follows_gap:
            self._add_absence((self.times[-1] + frame.time) / 2)
        ids, unit = frame.units["id"], self._unit
        if not (self._row < len(ids) and ids[self._row] == unit):  # a unit mostly keeps its row
            self._row = bisect_left(ids, unit)  # numpy would copy the ids to search them
            if not (self._row < len(ids) and ids[self._row] == unit):
                self._add_absence(frame.time)
                return
        index, row = len(self.times), frame.units[self._row : self._row + 1]
        self.times.append(frame.time)
        self.blocks.append(row.tobytes())
        for name, column in frame.values.items():
            self.logged[name][index] = column[self._row]
        if self._with_neighbours:
            self.neighbours[index] = len(frame.neighbours_of(unit)) if len(frame.neighbours) else 0
        if self._with_heights:
            self.heights[index] = _heights(frame, row)[0]

    def _add_absence(self, time: float) -> None:
        self.times.append(time)
        self.blocks.append(_NOBODY)

    def _drop_last(self) -> None:
        del self.times[-1], self.blocks[-1]
        for column in (self.heights, self.neighbours, *self.logged.values()):
            column.pop(len(self.times), None)

    def column(self, values: Mapping[int, float]) -> Floats:
        column = np.full(len(self.times), np.nan)
        column[list(values)] = list(values.values())
        return column


def sample_over_time(
    timeline: Timeline,
    unit: int,
    start: float,
    end: float,
    is_stale: Callable[[], bool],
    with_heights: bool,
    with_neighbours: bool,
) -> UnitSample:
    """Returns a unit's row at each time from `start` to `end`, and an unknown row in the middle of each gap.

    Heights and neighbours are slow to gather, so they are NaN unless they are asked for.
    """
    track = _Track(unit, with_heights, with_neighbours)
    if len(timeline) and (before := timeline.before(start)).time < start - 1e-6:  # for the first step's speed
        track.add(before)
    for frame in timeline.between(start - 1e-6, end):
        if is_stale():
            break
        track.add(frame)
    times = np.array(track.times, np.float64)
    rows = cast("Table[UnitRow]", np.frombuffer(b"".join(track.blocks), UnitRow.dtype))
    speeds = np.full(len(times), np.nan)
    speeds[1:] = np.hypot(np.diff(rows["x"]), np.diff(rows["y"])) / np.diff(times)
    kept = slice(int(np.searchsorted(times, start - 1e-6)), None)
    return UnitSample(
        timeline,
        np.full(len(times), unit)[kept],
        times[kept],
        rows["id"][kept] != NONE,
        lambda name: rows[name][kept].astype(np.float64),
        lambda name: track.column(track.logged.get(name, {}))[kept],
        lambda: speeds[kept],
        lambda: top_speeds_of(timeline, rows)[kept],
        lambda: track.column(track.heights)[kept],
        lambda: track.column(track.neighbours)[kept],
    )
