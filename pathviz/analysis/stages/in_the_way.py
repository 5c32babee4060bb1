"""Finds the units and the wall that are in the way of a velocity."""

import math

import numpy as np

from pathviz.analysis.findings.bodies import Bodies, smallest_radius
from pathviz.analysis.ground.distance_fields import surface_of
from pathviz.analysis.ground.surface import Obstacle, Surface
from pathviz.analysis.stages.motion import directions, lengths
from pathviz.records import NONE, Array, Floats, Ints
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import NO_COLLISION

# These are distances between two centres, divided by the sum of the two radii.
_TOUCHING, _NEAR, _IN_SIGHT = 1.25, 3.0, 6.0
_GRAZING = 1.1  # to one side of the unit's line
_ALSO = 0.5  # further off than the nearest unit in the way; one that is further still is not to blame

_AHEAD = 0.15  # the least cosine between a velocity and the way to a unit that blocks it
_TOUCHING_WALL, _AVOIDING_WALL = 0.5, 2.5  # radii between a unit's body and a wall
_FRONT = 0.9  # the share of a body's width in which a wall is ahead of it
_FLANK = np.radians([45, 65, 80])  # from the velocity


def units_touched(bodies: Bodies, frame: Frame, rows: Array, velocities: Floats) -> Ints:
    """Returns pairs of one of these rows and the row of a unit that it presses against, the nearest first."""
    if bodies.timeline.collision == NO_COLLISION:
        return np.zeros((0, 2), np.int64)
    return _in_the_way(frame, _pairs_near(bodies, frame, _TOUCHING), rows, velocities, _TOUCHING)


def units_avoided(bodies: Bodies, frame: Frame, rows: Array, velocities: Floats) -> Ints:
    """Returns pairs of one of these rows and the row of a unit that its avoidance stops for, the nearest first.

    Only its logged neighbours count, if it has any.
    """
    logged = frame.rows_of(frame.neighbours.ravel()).reshape(-1, 2)
    logged = logged[(logged != NONE).all(axis=1) & (logged[:, 0] != logged[:, 1])]
    edges = _in_the_way(frame, logged, rows, velocities, _IN_SIGHT)
    if (is_unlogged := ~np.isin(rows, logged[:, 0])).any():
        near = _pairs_near(bodies, frame, _NEAR)
        edges = np.concatenate([edges, _in_the_way(frame, near, rows[is_unlogged], velocities[is_unlogged], _NEAR)])
    return edges


def units_near(bodies: Bodies, frame: Frame, row: int) -> Ints:
    """Returns the rows of the units that are near enough to push this one or to turn it aside."""
    pairs = _pairs_near(bodies, frame, _NEAR)
    return np.asarray(pairs[pairs[:, 0] == row, 1])


def _pairs_near(bodies: Bodies, frame: Frame, factor: float) -> Ints:
    pairs = bodies.pairs(np.require(frame.units, requirements=("C", "W")), factor)
    return np.concatenate([pairs, pairs[:, ::-1]])


def _in_the_way(frame: Frame, pairs: Ints, rows: Array, velocities: Floats, furthest: float) -> Ints:
    ways = np.zeros((len(frame.units), 2))
    ways[rows] = directions(np.nan_to_num(velocities))
    pairs = pairs[ways[pairs[:, 0]].any(axis=1)]
    widths = np.maximum(frame.units["radius"], smallest_radius(frame))[pairs].sum(axis=1)
    offsets = np.diff(frame.positions[pairs], axis=1)[:, 0] / widths[:, None]
    gaps, ahead = lengths(offsets), (offsets * ways[pairs[:, 0]]).sum(axis=1)
    blocks = (ahead > _AHEAD * gaps) & (gaps**2 - ahead**2 < _GRAZING**2) & (gaps < furthest)
    nearest = np.full(len(ways), np.inf)
    np.minimum.at(nearest, pairs[blocks, 0], gaps[blocks])
    blocks &= gaps <= nearest[pairs[:, 0]] + _ALSO
    return np.asarray(pairs[blocks][np.argsort((gaps - ahead / np.maximum(gaps, 1e-9))[blocks], kind="stable")])


def baked_radius(bodies: Bodies, frame: Frame) -> float:
    """Returns the radius by which the ground is already narrowed. It is NaN for a navmesh that does not say."""
    if frame.mesh is None:
        return bodies.widening.value
    return math.nan if frame.mesh.agent_radius is None else frame.mesh.agent_radius


def wall_ahead(
    bodies: Bodies, frame: Frame, row: int, velocity: Floats, is_avoided: bool = False, is_only_ahead: bool = False
) -> Obstacle | None:
    """Returns the wall that a unit presses against, or if `is_avoided` is close to. One that it slides along is none.

    A wall stops a unit if it is in front, or if there is one on each flank, as in a gap that is too narrow.
    """
    unit, surface = frame.units[row], surface_of(frame)
    start, walls = np.array([unit.x, unit.y, unit.z], float), int(bodies.table["walls"][unit.id])
    radius, heading = max(float(unit.radius), smallest_radius(frame)), math.atan2(velocity[1], velocity[0])
    margin = radius * (_AVOIDING_WALL if is_avoided else _TOUCHING_WALL)
    overhang = max(radius - np.nan_to_num(baked_radius(bodies, frame)), 0)
    grounds = [(Surface(frame.buildings), radius + margin)] if frame.buildings else []
    if frame.mesh is None or frame.mesh.locate(start)[0].outside < radius:  # else it is on a link, or has left the mesh
        grounds.append((surface, overhang + margin))

    def first_wall(*angles: float) -> Obstacle | None:
        for angle in angles:
            for ground, reach in grounds:
                end = start + reach * np.array([math.cos(heading + angle), math.sin(heading + angle), 0])
                if wall := ground.obstacle_between(start, end, walls):
                    return wall
        return None

    if (wall := first_wall(0)) or is_only_ahead:
        return wall
    front = math.asin(_FRONT * overhang / (overhang + margin))
    wall = first_wall(front / 2, -front / 2, front, -front) if front else None
    return wall or (first_wall(*_FLANK) and first_wall(*-_FLANK))
