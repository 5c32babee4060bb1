"""Whether units could have gone from one frame to the next: within their speed, and through no wall or other unit.

A unit that went less far than it could have may have strayed from the straight line, by a leeway that is widest
half-way. Only what no such curve would have avoided is a breach.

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
from pathviz.analysis.ground.obstacles import obstacle_between, obstacle_near
from pathviz.formats.rules import Rules
from pathviz.records import NONE, Floats, Mask, Table
from pathviz.search.pather import Pather
from pathviz.testing.breaches import Breaches
from pathviz.testing.engines.job import Job
from pathviz.testing.engines.job_units import JobUnits
from pathviz.timeline.frames import Frame, UnitRow
from pathviz.timeline.paths import Query
from pathviz.timeline.timeline import Timeline
from pathviz.world.fixed import TILE
from pathviz.world.ground import Ground, Rect, Tile

_HASTE, _DOWNHILL = 1.01, 4.0  # times its speed
_GRID_FACTOR, _GRID_TILES = 1.1, 1.0  # by which our way round an obstruction may be longer than the best
_MOST_SAMPLES = 2000  # of one stride


@dataclass(frozen=True)
class _Stride:
    """Of every unit of a frame, from the frame before or from where it was to appear."""

    frame: Frame
    since: float
    starts: Floats
    ends: Floats
    lengths: Floats
    reaches: Floats  # how far each could have gone
    radii: Floats  # the smaller of the two frames'
    is_seen: Mask  # at both ends


def samples_for(lengths: Floats, radii: Floats) -> int:
    """Into how many parts a step is cut, so that none is over half a radius."""
    return min(max(math.ceil((2 * lengths / radii).max(initial=0)), 1), _MOST_SAMPLES)


class MoveChecker:
    def __init__(self, job: Job, cast: JobUnits, timeline: Timeline, rules: Rules, breaches: Breaches) -> None:
        self._job, self._cast, self._rules, self._breaches = job, cast, rules, breaches
        self._bodies, self._pather = Bodies(timeline), Pather()
        self._leads = np.zeros(len(job.units))  # how far each is ahead of where its speed could have taken it

    def check(self, before: Frame, frame: Frame, guessed: Mask, last_seen: float) -> None:
        """A new unit may have been walking since the trace's own frame before, which was at `last_seen`."""
        stride = self._stride(before, frame, guessed, last_seen)
        self._check_speed(stride)
        if (parts := samples_for(stride.lengths, stride.radii)) > 1 or guessed.any():
            self._check_between(stride, _open_in_either(before, frame), parts, guessed)
        rows = self._bodies.prepare(frame)[~guessed]
        self._check_overlap(rows, np.zeros(len(rows)), frame.time)
        for row in rows[self._in_walls(rows)][:1]:
            body, at = self._bodies.table[row.id], (float(row.x), float(row.y))
            what = obstacle_near(frame, at, float(self._cast.radii[row.id]), int(body.walls))
            text = f"#{row.id} is {body.depth:.2f} tiles inside {what.name if what else 'a wall'}"
            self._breaches.add("in_wall", frame.time, text)

    def _stride(self, before: Frame, frame: Frame, guessed: Mask, last_seen: float) -> _Stride:
        cast, ids, ends = self._cast, frame.units["id"], frame.positions
        rows, starts, radii = before.rows_of(ids), cast.places[ids], frame.units["radius"].astype(float)
        was_there = rows != NONE
        starts[was_there] = before.positions[rows[was_there]]
        radii[was_there] = np.minimum(radii[was_there], before.units["radius"][rows[was_there]])
        seconds = frame.time - np.where(was_there, before.time, np.maximum(cast.times[ids], last_seen))
        reaches = _HASTE * cast.speeds[ids] * np.maximum(seconds, 0)
        if (terrain := frame.terrain) is not None and not terrain.is_flat:
            reaches[terrain.height_at(*ends.T) < terrain.height_at(*starts.T)] *= _DOWNHILL
        return _Stride(
            frame, before.time, starts, ends, np.hypot(*(ends - starts).T), reaches, radii, was_there & ~guessed
        )

    def _check_speed(self, stride: _Stride) -> None:
        ids, time = stride.frame.units["id"], stride.frame.time
        self._leads[ids] = leads = np.maximum(self._leads[ids] + stride.lengths - stride.reaches, 0)
        for row in np.flatnonzero(leads > self._rules["teleport"] * self._cast.radii[ids])[:1].tolist():
            unit, length, seconds = ids[row], stride.lengths[row], time - stride.since
            text = f"moved {length:.3g} tiles in {seconds:.3g} s, where its speed is {self._cast.speeds[unit]:g}"
            if not stride.is_seen[row] and not stride.frame.units[row].is_leaving:
                text = f"appeared {length:.3g} tiles from its place"
            self._breaches.add("teleport", time, f"#{unit} {text}")

    def _check_between(self, stride: _Stride, ground: Ground, parts: int, guessed: Mask) -> None:
        frame = replace(stride.frame, ground=ground, buildings=ground.buildings)
        rows, cuts_ground = self._bodies.prepare(frame).copy(), guessed.copy()
        rows["radius"], seen = stride.radii, stride.is_seen
        slack = np.maximum(stride.reaches**2 - stride.lengths**2, 0) * (stride.lengths > 0)
        for share in np.arange(1, parts) / parts:
            time = stride.since + share * (frame.time - stride.since)
            places = stride.starts + share * (stride.ends - stride.starts)
            (rows["x"], rows["y"]), leeways = places.T, np.sqrt(share * (1 - share) * slack)
            self._check_overlap(rows[seen], leeways[seen], time)
            cuts_ground |= self._in_walls(rows)
        for row in np.flatnonzero(cuts_ground).tolist():
            if "in_wall" not in self._breaches and not self._has_a_way_round(stride, row, ground):
                unit, (start, end) = int(rows[row].id), (tuple(one[row]) for one in (stride.starts, stride.ends))
                what = obstacle_between(frame, start, end, int(self._bodies.table[unit].walls))
                text = f"#{unit} has gone through {what.name if what else 'a gap too narrow for it'}"
                self._breaches.add("in_wall", frame.time, text)

    def _has_a_way_round(self, stride: _Stride, row: int, ground: Ground) -> bool:
        spawn = self._job.units[stride.frame.units[row].id].spawn
        radius = max(spawn.type.radius * (1 - self._rules["in_wall"]) - 1e-3, limits.SMALLEST_RADIUS)
        (x, y), end = stride.starts[row].tolist(), stride.ends[row].tolist()
        query = Query(ground, (x, y), Rect(*end), radius, spawn.type.domain, str(spawn.team))
        way = self._pather.route(query).waypoints / TILE
        if not len(way) or math.dist(way[-1], end) > spawn.type.radius:
            return False
        return bool(np.hypot(*np.diff(way, axis=0).T).sum() <= _GRID_FACTOR * stride.reaches[row] + _GRID_TILES)

    def _in_walls(self, rows: Table[UnitRow]) -> Mask:
        """A unit that shrinks among others is still full size to the ground."""
        bodies, whole = self._bodies, rows.copy()
        whole["radius"] = self._cast.radii[rows["id"]]
        kernels.sound_walls(whole, bodies.table, bodies.blocked, bodies.boxes)
        return np.asarray(bodies.table["depth"][rows["id"]] > self._rules["in_wall"] * whole["radius"] + 1e-6)

    def _check_overlap(self, rows: Table[UnitRow], leeways: Floats, time: float) -> None:
        if "overlap" in self._breaches or not len(pairs := self._bodies.pairs(rows, 1 - self._rules["overlap"])):
            return
        (one, other), widths = rows[pairs.T], rows["radius"][pairs].sum(axis=1)
        depths = widths - np.hypot(one["x"] - other["x"], one["y"] - other["y"]) - leeways[pairs].sum(axis=1)
        if depths[worst := (depths / widths).argmax()] > self._rules["overlap"] * widths[worst] + 1e-6:
            text = f"#{one['id'][worst]} and #{other['id'][worst]} overlap by {depths[worst]:.2f} tiles"
            self._breaches.add("overlap", time, text)


def _open_in_either(before: Frame, frame: Frame) -> Ground:
    """A unit may have passed before the ground closed, or after it opened."""
    assert before.ground is not None
    assert frame.ground is not None
    ground, old = frame.ground, before.ground.terrain.tiles
    for name in frame.buildings.keys() - before.buildings.keys():
        ground = ground.without_building(name)
    if (new := ground.terrain.tiles) is old:
        return ground
    tiles = np.where(new == old, new, Tile.SHALLOWS).astype(np.uint8)
    return replace(ground, terrain=replace(ground.terrain, tiles=tiles))
