"""Compares two frames of the same moment. If several things differ, a cause is reported before its effects."""

import math
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any

import numpy as np

from pathviz.analysis.diff.difference import Difference, in_game_units
from pathviz.analysis.diff.meshes import MeshComparer
from pathviz.records import NONE, Array, Floats, Table
from pathviz.timeline.alignment import Alignment, alignment_of
from pathviz.timeline.event_text import describe_with_unit
from pathviz.timeline.frames import Frame, Mark, State, UnitRow, unknown_rows
from pathviz.timeline.pairing import Pairing
from pathviz.timeline.paths import PathRecord
from pathviz.timeline.space import TILES
from pathviz.timeline.timeline import Timeline
from pathviz.world.buildings import changed_buildings
from pathviz.world.ground import Rect, Tile
from pathviz.world.outlines.outline import BuildingOutline

_ORDERS = ("goal_x", "goal_y", "goal_z", "target")
_DETAILS = (
    *("radius", "z", "facing", "speed", "state", "why", "blocked_by", "goal_range", "marks"),
    *("waypoint", "via_x", "via_y", "is_leaving"),
)
_MAY_BE_UNKNOWN = ("z", "facing", "speed")
_FACTS = ("type", "group", "player", "team", "domain")
_SETTINGS = ("params", "unit_types", "ground")  # the parts of the hash that units cannot change
_ROUNDED = 1.5e-5  # the largest error from writing a value to a trace


class FrameComparer:
    """Finds the first difference between two frames.

    With a tolerance, it compares only which units exist and where they are. Between two engines, it also compares the
    ground and the custom columns that both have. On a navmesh, heights count, and the tolerance and the values that it
    reports are in the game's own units.
    """

    def __init__(self, a: Timeline, b: Timeline, tolerance: float | None = None) -> None:
        self._timelines, self._tolerance, self._pairing = (a, b), tolerance, Pairing(a, b)
        self._compares_all = tolerance is None and a.engine == b.engine
        self._has_one_trace = (a.hashing is None) != (b.hashing is None)
        self._parts = a.hashing.parts if a.hashing and a.hashing == b.hashing and tolerance is None else ()
        self._last_grounds: tuple[object, ...] = ()
        self._same_buildings: tuple[Mapping[str, Rect], ...] = ({}, {})  # of the last frames in which none differed
        self._last_paths: set[tuple[int, int]] = set()
        self._units_seen = 0
        self._is_partial = a.start != b.start  # one may have missed what the other knows, such as a unit's goal
        self._meshes, self._is_on_mesh, self._is_aligned = MeshComparer(), False, False
        self.alignment = Alignment(a.space, a.space)

    @property
    def _uses_game_units(self) -> bool:
        return self._is_on_mesh or self.alignment.is_needed

    @property
    def length_unit(self) -> str:
        """The name of the unit that the tolerance is in."""
        return self.alignment.ours.unit if self._uses_game_units else TILES

    def compare(self, a: Frame, b: Frame) -> Difference | None:
        self._is_partial |= a.follows_gap or b.follows_gap
        if self._parts and not self._hash_differences(a, b) and a.units.tobytes() == b.units.tobytes():
            return None
        self._is_on_mesh = a.mesh is not None or b.mesh is not None
        if not self._is_aligned:  # a trace's coordinates are settled once it has given a place
            self.alignment = alignment_of(*self._timelines, a.time)
            self._is_aligned = all(len(frame.units) or frame.mesh is not None for frame in (a, b))
        found = next(self._differences(a, b), None)
        return in_game_units(found, self.alignment.ours) if found and self._uses_game_units else found

    def _differences(self, a: Frame, b: Frame) -> Iterator[Difference]:
        hashed = self._hash_differences(a, b)
        if self._tolerance is None:
            yield from self._compare_ground(a, b)
        yield from (hashed[part] for part in _SETTINGS if part in hashed)
        rows = b.rows_of(self._pairing.theirs(a.units["id"]))
        if self._is_partial and (rows == NONE).any():
            self._pairing.match(a.units["id"][rows == NONE], b.units["id"])
            rows = b.rows_of(self._pairing.theirs(a.units["id"]))
        yield from self._compare_presence(a, b, rows)
        yield from self._compare_units(a, b, rows)
        yield from (one for part, one in hashed.items() if part == "now.random")
        yield from (one for part, one in hashed.items() if part.startswith("units."))
        yield from (one for part, one in hashed.items() if part != "state")
        yield from hashed.values()
        if self._compares_all and not self._is_partial and not any(timeline.hashing for timeline in self._timelines):
            yield from self._compare_events(a, b)

    def _hash_differences(self, a: Frame, b: Frame) -> dict[str, Difference]:
        if not self._parts or a.hashes is None or b.hashes is None:
            return {}
        differences = {}
        for number in np.flatnonzero(a.hashes != b.hashes).tolist():
            part, pair = self._parts[number], (a.hashes[number], b.hashes[number])
            is_plain = part.startswith("now.")
            ours, theirs = (int(value.astype(np.int64)) if is_plain else f"{value:x}" for value in pair)
            differences[part] = Difference(part, (ours, theirs), is_hashed=not is_plain)
        return differences

    def _compare_ground(self, a: Frame, b: Frame) -> Iterator[Difference]:
        if a.mesh is not None and b.mesh is not None:
            yield from self._meshes.differences(a.mesh, b.mesh, self.alignment)
        grounds = (a.ground, b.ground, a.buildings, b.buildings)
        if all(new is old for new, old in zip_longest(grounds, self._last_grounds, fillvalue=self)):
            return
        if a.ground is not None and b.ground is not None:
            ours, theirs = a.ground.terrain.tiles, b.ground.terrain.tiles
            if ours.shape != theirs.shape:
                yield Difference("map", ("{1}×{0}".format(*ours.shape), "{1}×{0}".format(*theirs.shape)))
                return
            for y, x in np.argwhere(ours != theirs)[:1].tolist():
                tiles = Tile(ours[y, x]).name.lower(), Tile(theirs[y, x]).name.lower()
                yield Difference("tile", tiles, at=(x + 0.5, y + 0.5))
            if (costs := a.ground.terrain.costs) is not None and (others := b.ground.terrain.costs) is not None:
                for y, x in np.argwhere(costs != others)[:1].tolist():
                    yield Difference("cost", (int(costs[y, x]), int(others[y, x])), at=(x + 0.5, y + 0.5))
        sides = zip(self._same_buildings, (a.buildings, b.buildings), strict=True) if self._compares_all else ()
        for name in sorted({name for old, new in sides for name in changed_buildings(old, new, {}, {})}):
            other = b.buildings.get(name)
            rects = a.buildings.get(name), other and self.alignment.rect(other)
            if not self._are_same_building(*rects):
                yield Difference(f"buildings.{name}", rects, at=next(filter(None, rects)).centre)
        self._last_grounds, self._same_buildings = grounds, (a.buildings, b.buildings)

    def _are_same_building(self, ours: Rect | None, theirs: Rect | None) -> bool:
        if not (isinstance(ours, BuildingOutline) and isinstance(theirs, BuildingOutline)):
            is_one_shaped = isinstance(ours, BuildingOutline) or isinstance(theirs, BuildingOutline)
            return not is_one_shaped and self._are_same(ours, theirs)
        first = np.abs(theirs.corners - ours.corners[0]).sum(axis=1).argmin()  # converting may change which is first
        is_same_outline = self._are_same(ours.corners, np.roll(theirs.corners, -first, axis=0))
        return is_same_outline and self._are_same(ours.floor, theirs.floor)

    def _are_same(self, ours: Any, theirs: Any) -> bool:
        """True if two sets of coordinates are both None, or differ only by the rounding of their conversion."""
        if ours is None or theirs is None or np.shape(ours) != np.shape(theirs):
            return ours is theirs
        return bool((np.abs(np.subtract(ours, theirs)) <= self.alignment.rounding(np.abs(ours).max())).all())

    def _compare_presence(self, a: Frame, b: Frame, rows: Array) -> Iterator[Difference]:
        for unit in a.units["id"][rows == NONE][:1].tolist():
            yield Difference("present", (True, False), (unit, int(self._pairing.theirs(unit))))
        for unit in np.delete(b.units["id"], rows[rows != NONE])[:1].tolist():
            yield Difference("present", (False, True), (int(self._pairing.ours(unit)), unit))

    def _compare_units(self, a: Frame, b: Frame, rows: Array) -> Iterator[Difference]:
        ours, theirs = a.units, self.alignment.rows(b.units[rows], a.units)
        if self._compares_all:
            yield from self._compare_new_units(ours, theirs)
            yield from self._compare_columns(_ORDERS, ours, theirs)
        yield from self._compare_places(ours, theirs)
        if self._compares_all:
            yield from self._compare_columns(_DETAILS, ours, theirs)
            yield from self._compare_paths(ours, theirs)
        for name in (name for name in a.values if name in b.values and self._tolerance is None):
            pair = a.values[name], b.values[name][rows]
            for row in np.flatnonzero(_unequal(*pair) & ~(np.isnan(pair).any(axis=0) & self._is_partial))[:1].tolist():
                yield _unit_difference(name, (_number(pair[0][row]), _number(pair[1][row])), ours[row], theirs[row])

    def _compare_places(self, ours: Table[UnitRow], theirs: Table[UnitRow]) -> Iterator[Difference]:
        across, down = (np.abs(ours[name] - theirs[name]) for name in "xy")
        up = np.nan_to_num(np.abs(ours["z"] - theirs["z"])) if self._is_on_mesh else np.zeros(len(ours))
        tolerance = (self._tolerance or 0) / (self.alignment.ours.tile_size if self._uses_game_units else 1)
        for row in np.flatnonzero(np.hypot(np.hypot(across, down), up) > tolerance)[:1].tolist():
            name = "xyz"[np.argmax([across[row], down[row], up[row]])]
            yield _unit_difference(name, (_number(ours[name][row]), _number(theirs[name][row])), ours[row], theirs[row])

    def _compare_new_units(self, ours: Table[UnitRow], theirs: Table[UnitRow]) -> Iterator[Difference]:
        for row in np.flatnonzero(ours["id"] >= self._units_seen).tolist():
            infos = self._timelines[0].roster[ours[row].id], self._timelines[1].roster[theirs[row].id]
            for name in _FACTS:
                if (pair := (getattr(infos[0], name), getattr(infos[1], name)))[0] != pair[1]:
                    yield _unit_difference(name, pair, ours[row], theirs[row])
            speeds = infos[0].speed, infos[1].speed and infos[1].speed * self.alignment.scale
            if not self._are_same(*speeds):
                yield _unit_difference("speed", speeds, ours[row], theirs[row])
            self._units_seen = ours[row].id + 1

    def _compare_columns(
        self, names: tuple[str, ...], ours: Table[UnitRow], theirs: Table[UnitRow]
    ) -> Iterator[Difference]:
        a, b = self._timelines
        for name in names:
            mine, other = ours[name], theirs[name]
            if name in _MAY_BE_UNKNOWN and (np.isnan(mine).all() or np.isnan(other).all()):
                continue
            if name in ("target", "blocked_by"):
                mine = self._pairing.theirs(mine)
            elif name == "why":
                mine, other = _texts(a, mine), _texts(b, other)
            differs = _unequal(mine, other)
            if self._is_partial and name != "is_leaving":
                differs &= _is_known(ours, name) & _is_known(theirs, name)
            if self._has_one_trace and mine.dtype.kind == "f":
                differs &= ~np.isclose(mine, other, 2e-7, _ROUNDED)
            for row in np.flatnonzero(differs)[:1].tolist():
                values = _shown(a, ours[row], name), _shown(b, theirs[row], name)
                yield _unit_difference(name, values, ours[row], theirs[row])

    def _compare_paths(self, ours: Table[UnitRow], theirs: Table[UnitRow]) -> Iterator[Difference]:
        pairs, rows = np.unique(np.column_stack([ours["path"], theirs["path"]]), axis=0, return_index=True)
        known, self._last_paths = self._last_paths, {(mine, other) for mine, other in pairs.tolist()}
        for pair, row in zip(pairs.tolist(), rows.tolist(), strict=True):
            if tuple(pair) not in known and not self._parts:  # hashes cover paths, which a replay does not keep
                mine, other = (
                    None if path == NONE or path < timeline.paths.oldest else timeline.paths[path]
                    for timeline, path in zip(self._timelines, pair, strict=True)
                )
                if mine and other and len(mine.waypoints) and len(other.waypoints):
                    for name, values in self._path_differences(mine, other):
                        yield _unit_difference(name, values, ours[row], theirs[row])

    def _path_differences(self, ours: PathRecord, theirs: PathRecord) -> Iterator[tuple[str, tuple[Any, Any]]]:
        has_heights = ours.heights is not None and theirs.heights is not None
        mine, other = _points_of(ours, has_heights), self.alignment.points(_points_of(theirs, has_heights))
        if not self._are_same(mine, other):
            yield "path", (mine.tolist(), other.tolist())
        if ours.is_partial != theirs.is_partial:
            yield "path.partial", (ours.is_partial, theirs.is_partial)
        if ours.corridor is not None and theirs.corridor is not None:
            corridors = ours.corridor.tolist(), theirs.corridor.tolist()
            if corridors[0] != corridors[1]:
                yield "path.corridor", corridors

    def _compare_events(self, a: Frame, b: Frame) -> Iterator[Difference]:
        """Compares the frames' events, ignoring their order."""
        ours, theirs = (
            sorted((describe_with_unit(timeline, event), int(event.unit)) for event in frame.events)
            for timeline, frame in zip(self._timelines, (a, b), strict=True)
        )
        spans = [one.before(a.time).time for one in self._timelines] if ours != theirs else [0, 0]
        is_alike = math.isclose(*spans, abs_tol=1e-6)  # at different rates, events fall in different frames
        for (mine, unit), (other, their_unit) in zip_longest(ours, theirs, fillvalue=(None, NONE)) if is_alike else ():
            if mine != other:
                if mine is not None and (other is None or mine < other):
                    yield Difference("event", (mine, other), (unit, int(self._pairing.theirs(unit))))
                else:
                    yield Difference("event", (mine, other), (int(self._pairing.ours(their_unit)), their_unit))


def _unit_difference(field: str, values: tuple[Any, Any], ours: UnitRow, theirs: UnitRow) -> Difference:
    return Difference(field, values, (int(ours.id), int(theirs.id)))


def _points_of(path: PathRecord, with_heights: bool) -> Floats:
    if with_heights and path.heights is not None:
        return np.column_stack([path.waypoints, np.nan_to_num(path.heights)])
    return path.waypoints


def _unequal(ours: Array, theirs: Array) -> Array:
    return np.asarray((ours != theirs) & ((ours == ours) | (theirs == theirs)))  # NaN is the same as NaN


def _is_known(rows: Table[UnitRow], name: str) -> Array:
    return np.asarray(_unequal(rows[name], unknown_rows(1)[name]) & ((rows[name] != 0) | (name != "waypoint")))


def _texts(timeline: Timeline, numbers: Array) -> Array:
    used, which = np.unique(numbers, return_inverse=True)
    return np.asarray(np.array([timeline.text(number) for number in used.tolist()], object)[which])


def _number(value: Any) -> float | None:
    return float(str(value)) if np.isfinite(value) else None


def _shown(timeline: Timeline, row: UnitRow, name: str) -> Any:
    value = getattr(row, name)
    match name:
        case "target" | "blocked_by":
            return None if value == NONE else timeline.label(value)
        case "why":
            return timeline.text(value)
        case "state":
            return State(value).name.lower()
        case "marks":
            return [mark.name.lower() for mark in Mark if value & mark]
    return _number(value) if isinstance(value, np.floating) else int(value)
