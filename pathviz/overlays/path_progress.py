"""Works out which waypoint a unit is walking to, for a game that logs its paths and no `waypoint` events."""

import numpy as np

from pathviz.overlays.scene import Scene
from pathviz.records import NONE, Array, Floats, Ints, Mask
from pathviz.world.mesh.navmesh import Navmesh

_MOST_LEGS = 20_000  # in one frame; the paths after that are shown whole
_BESIDE = 0.3  # metres; a unit that is this near a leg is on it, even if the leg cuts a corner
_OTHER_FLOOR = 2  # headrooms above or below a leg, or beside one that has no heights
_LOOKS_BACK = (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128)  # seconds, to see whether a unit has fallen


def next_waypoints(scene: Scene, rows: Array) -> Ints:
    """Returns the index of each unit's next waypoint. The units must have paths.

    A unit that has logged none is on the nearest leg of its path. That leg must be much nearer than the first waypoint,
    to which the unit may still be walking. On a navmesh it must also be on the unit's floor, and a straight walk away.
    A unit that has fallen off its path is on the nearest leg above it.
    """
    indexes = np.maximum(scene.units["waypoint"][rows], 0).astype(np.int64)
    counts = scene.timeline.waypoints.lengths(scene.units["path"][rows])
    is_unknown = (indexes == 0) & (counts > 1)
    is_unknown &= np.cumsum(counts * is_unknown) <= _MOST_LEGS
    if is_unknown.any():
        indexes[is_unknown] = _ends_of_nearest_legs(scene, scene.mesh, rows[is_unknown], counts[is_unknown] - 1)
    return indexes


def _ends_of_nearest_legs(scene: Scene, mesh: Navmesh | None, rows: Array, leg_counts: Ints) -> Ints:
    points, feet = scene.timeline.waypoints.points(scene.units["path"][rows]), scene.feet(rows)
    owner = np.repeat(np.arange(len(rows)), leg_counts)
    starts, firsts = np.arange(len(owner)) + owner, leg_counts.cumsum() - leg_counts
    shares, nearest = _nearest_on_legs(points[starts], points[starts + 1], feet[owner])
    distances = np.linalg.norm(np.nan_to_num(nearest - feet[owner]), axis=1)
    if mesh is not None:
        heights = np.sort([points[starts, 2], points[starts + 1, 2]], axis=0)
        distances[np.abs(feet[owner, 2] - feet[owner, 2].clip(*heights)) > _OTHER_FLOOR * mesh.headroom] = np.inf
        distances[np.isnan(heights[0]) & (distances > _OTHER_FLOOR * mesh.headroom)] = np.inf
    best = np.lexsort((-starts, distances, owner))[firsts]  # at a corner, the later leg
    to_first = np.hypot(*(points[starts[firsts]] - feet)[:, :2].T)
    has_begun = (distances[best] <= to_first / 2) & ((best > firsts) | (shares[best] > 0))
    if mesh is None:
        return np.where(has_begun, best - firsts + 1, 0)
    walks = mesh.walk(mesh.locate(feet), nearest[best, :2])
    is_reached = (walks["has_arrived"] != 0) | (distances[best] <= _BESIDE * mesh.metre)
    is_above = nearest[:, 2] - feet[owner, 2] > _OTHER_FLOOR * mesh.headroom
    aside = np.where(is_above, np.hypot(*(nearest - feet[owner])[:, :2].T), np.inf)
    above = np.lexsort((-starts, aside, owner))[firsts]
    has_fallen = aside[above] < np.where(is_reached, distances[best] - _BESIDE * mesh.metre, np.inf)
    if len(some := np.flatnonzero(has_fallen)):  # these may have yet to go up there
        has_fallen[some] = _have_been_at(scene, rows[some], nearest[above[some], 2] - mesh.headroom)
    return np.where(has_fallen, above - firsts + 1, np.where(is_reached & has_begun, best - firsts + 1, 0))


def _have_been_at(scene: Scene, rows: Array, heights: Floats) -> Mask:
    """True for the units that were lately as high as this, with the paths that they have now."""
    units, have_been = scene.units[rows], np.zeros(len(rows), bool)
    for seconds in _LOOKS_BACK:
        frame = scene.timeline.at(max(scene.time - seconds, scene.timeline.start))
        known = np.flatnonzero((then := frame.rows_of(units["id"])) != NONE)
        known = known[frame.units["path"][then[known]] == units["path"][known]]
        have_been[known] |= frame.units["z"][then[known]] >= heights[known]
        if have_been[known].all():
            break
    return have_been


def _nearest_on_legs(starts: Floats, ends: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Returns how far along each leg it is nearest to the matching point, seen from above, and that place."""
    ways, offsets = (ends - starts)[:, :2], (points - starts)[:, :2]
    shares = np.clip((ways * offsets).sum(axis=1) / np.maximum((ways**2).sum(axis=1), 1e-300), 0, 1)
    return shares, starts + (ends - starts) * shares[:, None]
