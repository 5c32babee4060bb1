"""Checks that each unit's move between two frames is legal: within its speed, and through no wall or other unit.

A unit that moved less far than its speed allows may have left the straight line from a to b. The distance by which it
could have done so is its leeway, which is widest half-way. A breach is reported only if no such curve avoids it.

        . - ' ' - .
      a ----------- b
        ' - . . - '
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from pathviz import limits
from pathviz.analysis.findings import kernels
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.ground.distance_fields import surface_of
from pathviz.formats.rules import Rules
from pathviz.records import NONE, Floats, Mask, Table
from pathviz.search.pather import Pather
from pathviz.testing.breaches import Breaches
from pathviz.testing.declaration import Declaration
from pathviz.testing.engines.job import Job
from pathviz.testing.engines.job_units import JobUnits
from pathviz.testing.engines.narrow_gaps import is_squeezed
from pathviz.testing.engines.soft_collision import SoftCollision
from pathviz.timeline.allowed_overlap import Friendships, allowed_overlap
from pathviz.timeline.frames import Frame, UnitRow
from pathviz.timeline.paths import Query
from pathviz.timeline.timeline import SOFT, Timeline
from pathviz.world.fixed import TILE
from pathviz.world.ground import Ground, Rect, Tile

_SPEED_TOLERANCE, _DOWNHILL_FACTOR = 1.01, 4.0  # factors on a unit's speed
_GRID_FACTOR, _GRID_TILES = 1.1, 1.0  # a route on the grid may be this much longer than the true shortest route
_MOST_SAMPLES = 2000  # per move


@dataclass(frozen=True)
class _Moves:
    """The moves of all units of a frame, each from its position in the previous frame or from its spawn point."""

    frame: Frame
    since: float
    starts: Floats
    ends: Floats
    lengths: Floats
    reaches: Floats  # how far each unit could have moved
    radii: Floats  # the smaller of its radii in the two frames
    is_seen: Mask  # True if both frames give the unit's position


def samples_for(lengths: Floats, radii: Floats) -> int:
    """Returns the number of parts to cut the moves into, so that no part is longer than half a radius."""
    return min(max(math.ceil((2 * lengths / radii).max(initial=0)), 1), _MOST_SAMPLES)


class MoveChecker:
    def __init__(
        self, job: Job, job_units: JobUnits, timeline: Timeline, rules: Rules, breaches: Breaches, declared: Declaration
    ) -> None:
        self._job, self._job_units, self._rules, self._breaches = job, job_units, rules, breaches
        self._bodies, self._pather = Bodies(timeline), Pather()
        self._excess_distances = np.zeros(len(job.units))  # how far each unit is ahead of what its speed allows
        self._soft = SoftCollision(job_units, self._bodies, rules, breaches) if declared.collision == SOFT else None
        self._friendships = Friendships(timeline)
        self._allowed_overlap: float | None = None  # between friends, if an engine with soft collision states it
        self._deepest_in_wall = declared.applied_to(rules)["in_wall"]

    def find_pushes(self, before: Frame, frame: Frame) -> Mask:
        """Returns which units, by id, may have been pushed between two frames. Call it before `check`."""
        if self._soft is None:
            return np.zeros(len(self._job.units), bool)
        self._allowed_overlap = allowed_overlap(self._bodies.timeline, frame)
        self._soft.find_touches(frame, frame.time - before.time)
        return self._soft.is_touched

    def check(self, before: Frame, frame: Frame, guessed: Mask, last_seen: float) -> None:
        """Checks the moves from `before` to `frame`.

        A new unit may have been walking since `last_seen`, the time of the previous frame that the engine logged.
        """
        moves = self._moves_between(before, frame, guessed, last_seen)
        self._check_speed(moves)
        if (parts := samples_for(moves.lengths, moves.radii)) > 1 or guessed.any():
            self._check_between(moves, _open_in_either(before, frame), parts, guessed)
        rows = self._bodies.prepare(frame)[~guessed]
        self._check_overlap(rows, np.zeros(len(rows)), frame.time)
        for row in rows[self._in_walls(rows, frame)][:1]:
            body, at = self._bodies.table[row.id], (float(row.x), float(row.y))
            what = surface_of(frame).obstacle_near(at, float(self._job_units.radii[row.id]), int(body.walls))
            text = f"#{row.id} is {body.depth:.2f} tiles inside {what.name if what else 'a wall'}"
            self._breaches.add("in_wall", frame.time, text)

    def _moves_between(self, before: Frame, frame: Frame, guessed: Mask, last_seen: float) -> _Moves:
        job_units, ids, ends = self._job_units, frame.units["id"], frame.positions
        rows, starts, radii = before.rows_of(ids), job_units.places[ids], frame.units["radius"].astype(float)
        was_there = rows != NONE
        starts[was_there] = before.positions[rows[was_there]]
        radii[was_there] = np.minimum(radii[was_there], before.units["radius"][rows[was_there]])
        seconds = frame.time - np.where(was_there, before.time, np.maximum(job_units.times[ids], last_seen))
        reaches = _SPEED_TOLERANCE * job_units.speeds[ids] * np.maximum(seconds, 0)
        if (terrain := frame.terrain) is not None and not terrain.is_flat:
            reaches[terrain.height_at(*ends.T) < terrain.height_at(*starts.T)] *= _DOWNHILL_FACTOR
        lengths = np.hypot(*(ends - starts).T)
        return _Moves(frame, before.time, starts, ends, lengths, reaches, radii, was_there & ~guessed)

    def _check_speed(self, moves: _Moves) -> None:
        ids, time = moves.frame.units["id"], moves.frame.time
        lengths, reaches = moves.lengths, moves.reaches
        beyond = self._soft.unexplained(moves.frame, lengths, reaches) if self._soft else lengths - reaches
        excess = np.maximum(self._excess_distances[ids] + beyond, 0)
        self._excess_distances[ids] = excess
        for row in np.flatnonzero(excess > self._rules["teleport"] * self._job_units.radii[ids])[:1].tolist():
            unit, length, seconds = ids[row], moves.lengths[row], time - moves.since
            text = f"moved {length:.3g} tiles in {seconds:.3g} s, where its speed is {self._job_units.speeds[unit]:g}"
            if not moves.is_seen[row] and not moves.frame.units[row].is_leaving:
                text = f"appeared {length:.3g} tiles from its place"
            self._breaches.add("teleport", time, f"#{unit} {text}")

    def _check_between(self, moves: _Moves, ground: Ground, parts: int, guessed: Mask) -> None:
        frame = replace(moves.frame, ground=ground, buildings=ground.buildings)
        rows, crosses_wall = self._bodies.prepare(frame).copy(), guessed.copy()
        rows["radius"], seen = moves.radii, moves.is_seen
        # Soft units need little room to pass, so the tolerance on speed alone would excuse a walk through one.
        reaches = moves.reaches / _SPEED_TOLERANCE if self._soft else moves.reaches
        slack = np.maximum(reaches**2 - moves.lengths**2, 0) * (moves.lengths > 0)
        for share in np.arange(1, parts) / parts:
            time = moves.since + share * (frame.time - moves.since)
            places = moves.starts + share * (moves.ends - moves.starts)
            (rows["x"], rows["y"]), leeways = places.T, np.sqrt(share * (1 - share) * slack)
            self._check_overlap(rows[seen], leeways[seen], time)
            crosses_wall |= self._in_walls(rows, frame)
        for row in np.flatnonzero(crosses_wall).tolist():
            if "in_wall" not in self._breaches and not self._has_legal_route(moves, row, ground):
                unit, (start, end) = int(rows[row].id), (tuple(one[row]) for one in (moves.starts, moves.ends))
                what = surface_of(frame).obstacle_between(start, end, int(self._bodies.table[unit].walls))
                text = f"#{unit} has gone through {what.name if what else 'a gap too narrow for it'}"
                self._breaches.add("in_wall", frame.time, text)

    def _has_legal_route(self, moves: _Moves, row: int, ground: Ground) -> bool:
        spawn = self._job.units[moves.frame.units[row].id].spawn
        radius = max(spawn.type.radius * (1 - self._rules["in_wall"]) - 1e-3, limits.SMALLEST_RADIUS)
        (x, y), end = moves.starts[row].tolist(), moves.ends[row].tolist()
        query = Query(ground, (x, y), Rect(*end), radius, spawn.type.domain, str(spawn.team))
        route = self._pather.route(query).waypoints / TILE
        if not len(route) or math.dist(route[-1], end) > spawn.type.radius:
            return False
        return bool(np.hypot(*np.diff(route, axis=0).T).sum() <= _GRID_FACTOR * moves.reaches[row] + _GRID_TILES)

    def _in_walls(self, rows: Table[UnitRow], frame: Frame) -> Mask:
        """Returns which units are inside a wall. A unit that shrinks in a crowd keeps its full size against walls."""
        assert frame.ground is not None
        bodies, full_size = self._bodies, rows.copy()
        full_size["radius"] = self._job_units.radii[rows["id"]]
        kernels.measure_wall_depths(full_size, bodies.table, bodies.blocked, bodies.boxes)
        depths, radii = bodies.table["depth"][rows["id"]] - 1e-6, full_size["radius"]
        is_inside: Mask = depths > self._deepest_in_wall * radii
        for index in np.flatnonzero(~is_inside & (depths > self._rules["in_wall"] * radii)).tolist():
            row, least_radius = rows[index], float(radii[index]) * (1 - self._rules["in_wall"])
            walls = int(bodies.table[row.id].walls)
            is_inside[index] = is_squeezed(frame.ground.blocked, walls, (float(row.x), float(row.y)), least_radius)
        return is_inside

    def _check_overlap(self, rows: Table[UnitRow], leeways: Floats, time: float) -> None:
        if self._soft:
            self._soft.check_overlaps(rows, leeways, time)
            if self._allowed_overlap is None:
                return
        if "overlap" in self._breaches or not len(pairs := self._bodies.pairs(rows, 1 - self._rules["overlap"])):
            return
        (one, other), widths = rows[pairs.T], rows["radius"][pairs].sum(axis=1)
        depths = widths - np.hypot(one["x"] - other["x"], one["y"] - other["y"]) - leeways[pairs].sum(axis=1)
        excess = depths - (self._allowed_overlap or 0) * widths * self._friendships.are_friends(rows["id"][pairs])
        if excess[worst := (excess / widths).argmax()] > self._rules["overlap"] * widths[worst] + 1e-6:
            text = f"#{one['id'][worst]} and #{other['id'][worst]} overlap by {depths[worst]:.2f} tiles"
            self._breaches.add("overlap", time, text)


def _open_in_either(before: Frame, frame: Frame) -> Ground:
    """Returns a ground that is open wherever either frame's is, since a unit may have passed while it was open."""
    assert before.ground is not None
    assert frame.ground is not None
    ground, old = frame.ground, before.ground.terrain.tiles
    for name in frame.buildings.keys() - before.buildings.keys():
        ground = ground.without_building(name)
    if (new := ground.terrain.tiles) is old:
        return ground
    tiles = np.where(new == old, new, Tile.SHALLOWS).astype(np.uint8)
    return replace(ground, terrain=replace(ground.terrain, tiles=tiles))
