"""The physical facts about each unit: what it collides with, how fast it can go, and how far it has walked."""

import json
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from pathviz import limits
from pathviz.analysis.findings import kernels
from pathviz.analysis.findings.kernels import NO_LAYER, Body, BoxArrays
from pathviz.analysis.findings.mesh_tracker import MeshTracker
from pathviz.analysis.findings.throttle import REPEAT_SECONDS
from pathviz.analysis.findings.widespread import CollisionGuess, WideningGuess
from pathviz.analysis.walls import Walls
from pathviz.records import Array, Floats, Ints, Mask, Table, extended
from pathviz.timeline.frames import Frame, UnitRow
from pathviz.timeline.paths import PathRecord
from pathviz.timeline.timeline import Timeline, UnitInfo
from pathviz.timeline.velocities import Velocity
from pathviz.world.ground import Blocked, Domain, Ground, Point
from pathviz.world.mesh.link_steps import are_on_links

_DOMAINS = {"land": Domain.LAND, "water": Domain.WATER}
_FLYING_LAYERS = ("air", "flying")
_DEFAULT_SPEED = 3.5  # radii a second, for a unit whose speed is not given and that has not yet moved
_MOST_NEIGHBOURS = 24
_USUAL_HEIGHT, _TALLEST = 3, 2  # radii, but at most this many metres, for a unit whose height is not given
_LINK_RADII = 2.5  # how far from the end of a link an engine may start to carry a unit along it
_LEAST_WANTED = 0.04  # of its top speed; a wanted velocity that never gets to this is likely a step, and not a speed
_SMALLEST_RADIUS = 0.01  # tiles, or metres on a navmesh


class Bodies:
    """The `Body` of every unit, and the current walls, in the form that the kernels read. Not thread-safe."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.table, self.walls = timeline, Body.table(0), Walls()
        self._numbers: dict[str, int] = {}
        self._ground: Ground | None = None
        self.collision, self.widening = CollisionGuess(timeline), WideningGuess(timeline)
        self._narrowing = 0.0
        self._fastest_wanted: Floats = np.zeros(0)  # by unit id; empty if the run has no wanted velocities
        self.on_mesh = MeshTracker(timeline)
        self.partial_path_end = lru_cache(limits.UNITS)(lambda path: _end_if_partial(timeline.paths[path]))
        # The ids of the units that stood at the last check, with somewhere to go, and in no crowd or jam.
        self.halted: Array = np.zeros(0, np.int32)
        self._prepared: tuple[Frame, Table[UnitRow]] | None = None

    @property
    def blocked(self) -> Blocked:
        return self.walls.blocked

    @property
    def boxes(self) -> BoxArrays:
        return self.walls.index.arrays

    def prepare(self, frame: Frame) -> Table[UnitRow]:
        """Brings the bodies and walls up to this frame, and returns its rows for the kernels. Call this first."""
        if self._prepared is not None and self._prepared[0] is frame:
            return self._prepared[1]
        known, ground, before = len(self.table), frame.ground, self._ground
        are_gates_same = ground is before or bool(ground and before and ground.has_same_kinds_of_gate(before))
        self._ground = ground
        self.walls.follow(frame, self.widening.value)
        if len(frame.units) and frame.units[-1].id >= known:
            self._add(self.timeline.roster[known:], frame)
        if (first := known if are_gates_same else 0) < len(self.table):
            infos = self.timeline.roster[first : len(self.table)]
            self.table["walls"][first:] = [walls_of(info, frame.ground) for info in infos]
        if (narrowing := 0 if ground is None else self.widening.value) != self._narrowing or known < len(self.table):
            self.table["narrowing"] = self._narrowing = narrowing
        rows = np.require(frame.units, requirements=("C", "W"))
        if frame.mesh is not None:
            self.on_mesh.follow(frame.mesh, rows, frame.follows_gap)
        if Velocity.WANTED.is_in(frame, self.timeline.space):
            self._note_wanted(frame)
        self._prepared = frame, rows
        return rows

    def _note_wanted(self, frame: Frame) -> None:
        if (more := len(self.table) - len(self._fastest_wanted)) > 0:
            self._fastest_wanted = np.pad(self._fastest_wanted, (0, more))
        ids, speeds = frame.units["id"], np.hypot(*Velocity.WANTED.of(frame, self.timeline.space).T)
        self._fastest_wanted[ids] = np.fmax(self._fastest_wanted[ids], speeds)

    def at_walking_speeds(self, rows: Table[UnitRow]) -> Table[UnitRow]:
        """Returns the rows, with no given speed above the fastest that the unit's game has ever asked of it.

        A top speed may be only a cap, as Godot's `max_speed` is. A unit that is asked for less is not late.
        """
        if len(self._fastest_wanted) < len(self.table):
            return rows
        given = np.where(np.isnan(rows["speed"]), self.table["top_speed"][rows["id"]], rows["speed"])
        wanted = self._fastest_wanted[rows["id"]]
        if (is_capped := (wanted > _LEAST_WANTED * given) & (wanted < 0.99 * given)).any():
            rows = rows.copy()
            rows["speed"][is_capped] = wanted[is_capped]
        return rows

    def are_on_links(self, frame: Frame, rows: Table[UnitRow], seconds: float, is_either_way: bool = False) -> Mask:
        """True for those of a frame's rows whose latest step was along an off-mesh link, or walked to and from one."""
        if frame.mesh is None:
            return np.zeros(len(rows), bool)
        bodies, ends = self.table[rows["id"]], np.column_stack([rows[axis] for axis in "xyz"])
        before = (ends[:, 0] - bodies["step_x"], ends[:, 1] - bodies["step_y"], ends[:, 2] - bodies["step_z"])
        allowances = 2 * _LINK_RADII * rows["radius"] + self.top_speeds(rows) * np.nan_to_num(seconds)
        return are_on_links(frame.mesh, np.column_stack(before), ends, allowances, is_either_way)

    def pairs(self, rows: Table[UnitRow], factor: float) -> Ints:
        """Returns the pairs of rows whose centres are nearer than `factor` times the sum of their radii."""
        heads = np.empty(max(1 << (2 * len(rows)).bit_length(), 256), np.int64)
        pairs = np.empty((len(rows) * _MOST_NEIGHBOURS, 2), np.int64)
        return pairs[: kernels.find_pairs(rows, self.table, float(factor), heads, np.empty(len(rows), np.int64), pairs)]

    def lost_since(self, units: Iterable[int], time: float) -> dict[int, float]:
        """Returns the losses for a report of units in a wall or in each other. Only those that are halted lose time."""
        return dict.fromkeys(set(self.halted.tolist()).intersection(units), time - REPEAT_SECONDS)

    def radii_among_tiles(self, rows: Table[UnitRow]) -> Floats:
        """Returns the part of each unit's radius that the map does not already allow for."""
        return np.asarray(np.maximum(rows["radius"] - self._narrowing, 0), float)

    def top_speeds(self, rows: Table[UnitRow]) -> Floats:
        given: Array = np.where(np.isnan(rows["speed"]), self.table["top_speed"][rows["id"]], rows["speed"])
        return np.asarray(np.where(given > 0, given, self.table["seen_speed"][rows["id"]]))

    def _add(self, infos: list[UnitInfo], frame: Frame) -> None:
        self.table = extended(self.table, len(infos))
        new = self.table[-len(infos) :]
        layers = [info.extras.get("layer", "") for info in infos]
        new["layer"] = [NO_LAYER if layer is None else self._number(layer) for layer in layers]
        new["team"] = [self._number(info.team) for info in infos]
        new["top_speed"] = [np.nan if info.speed is None else info.speed for info in infos]
        new["seen_speed"] = [max(info.radius, smallest_radius(frame)) * _DEFAULT_SPEED for info in infos]
        stated = np.array([*map(_height_of, infos)]) / self.timeline.space.tile_size
        tallest = np.inf if frame.mesh is None else _TALLEST * frame.mesh.metre
        assumed = np.minimum([_USUAL_HEIGHT * info.radius for info in infos], tallest)
        new["height"] = np.where(np.isnan(stated), assumed, stated)
        new["x"] = new["y"] = np.nan

    def _number(self, name: object) -> int:
        return self._numbers.setdefault(name if isinstance(name, str) else json.dumps(name), len(self._numbers))


def smallest_radius(frame: Frame) -> float:
    """Returns the radius that analysis gives to a unit that has none."""
    return _SMALLEST_RADIUS * (1 if frame.mesh is None else frame.mesh.metre)


def _end_if_partial(path: PathRecord) -> Point:
    return (path.waypoints[-1, 0], path.waypoints[-1, 1]) if path.is_partial else (np.nan, np.nan)


def _height_of(info: UnitInfo) -> float:
    height = info.extras.get("height")
    return float(height) if isinstance(height, int | float) and 0 < height <= limits.MESH_COORDINATE else np.nan


def walls_of(info: UnitInfo, ground: Ground | None) -> int:
    """Returns the bits of `Ground.blocked` that stop a unit: 0 if it flies, has no layer or has an unknown domain."""
    layer = info.extras.get("layer", "")
    if layer is None or str(layer).lower() in _FLYING_LAYERS or (domain := _DOMAINS.get(info.domain.lower())) is None:
        return 0
    return int(domain) if ground is None else ground.walls_for(domain, info.team)
