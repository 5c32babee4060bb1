"""Lays paths on a navmesh's floor.

A logged path has only its corners, so a straight line between two of them may pass through a ramp or over a dip. Each
leg is walked across the mesh instead, and gets a bend wherever the floor's slope changes.
"""

import math
from typing import NamedTuple

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Floats, Ints, Mask, Record, Table
from pathviz.world.mesh.cells import Cells
from pathviz.world.mesh.navmesh import Navmesh, nowhere, with_heights
from pathviz.world.mesh.queries import MeshPlace, height_in_cell, locate_points, walk_line

_MOST_STEPS = 100_000  # in one call; legs after that are straight
_STEPS_IN_PLACE = 32  # round one corner of the mesh
_BEND, _LARGEST_BEND = 0.02, 0.2  # of the headroom: how far a line may be from the floor, close up and far away
_BESIDE = 0.25  # of the headroom; a path this near the mesh is on it, since it may cut a corner
_DEEPEST = 2  # headrooms; on hills the polygons are coarser than the ground, and a unit may be this far under them
_SKIP, _MOST_SKIPS = 0.02, 64  # past a wall, a walk goes on this share of the headroom later, or of the leg


class FloorStep(Record):
    """A point of a path: one of its own, or one where it enters a cell."""

    leg: int  # the index of the path's own point at or before it
    share: float  # how far along that leg it is
    z: float
    cell: int  # that the path goes on in, or NONE


class FloorLines(NamedTuple):
    starts: Floats
    ends: Floats
    legs: Ints  # for each segment, the index of the given point at which its leg starts
    points: Floats  # as given, with every height known


def along_floor(mesh: Navmesh | None, points: Floats, counts: Ints | None = None, pixel: float = 0) -> FloorLines:
    """Returns segments that follow the floor through the points. `counts` divides the points into several paths.

    A point with no height takes that of the floor which the path has reached. With no mesh, the legs stay straight.
    `pixel` is the length of one on the screen, since bends that are far smaller need not be drawn.
    """
    points, is_last = with_heights(points), _last_points(len(points), counts)
    if mesh is None or mesh.is_flat or not len(points):
        points[np.isnan(points[:, 2]), 2] = 0 if mesh is None else mesh.extremes[0, 2]
        legs = np.flatnonzero(~is_last)
        return FloorLines(points[legs], points[legs + 1], legs, points)
    steps = _steps(mesh, points, is_last)
    is_bend = np.ones(len(steps), bool)
    _mark_bends(steps, min(max(pixel / 2, _BEND * mesh.headroom), _LARGEST_BEND * mesh.headroom), is_bend)
    legs, shares, heights = (steps[name][is_bend] for name in ("leg", "share", "z"))
    places = points[legs] + (points[legs + ~is_last[legs]] - points[legs]) * shares[:, None]
    places[:, 2] = heights
    firsts = np.flatnonzero(~is_last[legs])
    return FloorLines(places[firsts], places[firsts + 1], legs[firsts], points)


def raised_to_floor(mesh: Navmesh, points: Floats) -> Floats:
    """Returns the heights of points, with any that is sunk in its own floor, or has no height, put on that floor."""
    places = mesh.locate(points)
    depths, is_over_floor = places["z"] - points[:, 2], places["outside"] <= _BESIDE * mesh.headroom
    is_sunk = is_over_floor & (depths > 0) & (depths < _DEEPEST * mesh.headroom)
    return np.where(is_sunk | np.isnan(points[:, 2]), places["z"], points[:, 2])


def cells_crossed(mesh: Navmesh, points: Floats) -> Ints:
    """Returns the cells that one path goes through, in order."""
    cells = _steps(mesh, with_heights(points), _last_points(len(points), None))["cell"]
    cells = cells[cells != NONE]
    return np.asarray(cells[np.diff(cells, prepend=NONE) != 0])


def _last_points(count: int, counts: Ints | None) -> Mask:
    is_last = np.zeros(count, bool)
    is_last[slice(-1, None) if counts is None else counts.cumsum()[counts > 0] - 1] = True
    return is_last


def _steps(mesh: Navmesh, points: Floats, is_last: Mask) -> Table[FloorStep]:
    """Walks the paths, and fills in the points' heights."""
    steps = FloorStep.table(_MOST_STEPS + len(points))
    walker = _Walker(mesh.cells, np.zeros((1, 3)), nowhere(1), mesh.headroom)
    return steps[: _walk_paths(walker, points, is_last, steps)]


class _Walker(NamedTuple):
    mesh: Cells
    sought: Floats  # room for one point
    places: Table[MeshPlace]  # one: where the walk is
    headroom: float


@kernel
def _walk_paths(walker: _Walker, points: Floats, is_last: Mask, steps: Table[FloorStep]) -> int:
    """Writes the steps of the paths, and returns how many there are."""
    count, leg_start, place = 0, 0, walker.places[0]
    for i in range(len(points)):
        is_first, given, reached = i == 0 or is_last[i - 1], points[i, 2], place.z
        height = reached if math.isnan(given) and not is_first else given
        is_on_floor = _find_floor(walker, points[i, 0], points[i, 1], height)
        if not is_first and abs(place.z - reached) > walker.headroom / 2:  # another floor, so that leg was a link
            count = leg_start
        is_sunk = is_on_floor and 0 < place.z - given < _DEEPEST * walker.headroom
        if place.cell != NONE and (math.isnan(given) or is_sunk):
            points[i, 2] = place.z
        step = steps[count]
        step.leg, step.share, step.z, step.cell = i, 0.0, points[i, 2], place.cell if is_on_floor else NONE
        count = leg_start = count + 1
        if not is_last[i] and place.cell != NONE:
            count = _walk_leg(walker, points, i, steps[: len(steps) - len(points) + i], count)
    return count


@inner
def _walk_leg(walker: _Walker, points: Floats, leg: int, steps: Table[FloorStep], count: int) -> int:
    """Adds a step wherever one leg enters a cell, and leaves the walker at the height of the floor that it ends on."""
    mesh, place = walker.mesh, walker.places[0]
    x, y, to_x, to_y = points[leg, 0], points[leg, 1], points[leg + 1, 0], points[leg + 1, 1]
    skip = max(_SKIP * walker.headroom / math.hypot(to_x - x, to_y - y), 1 / _MOST_SKIPS)
    above = points[leg, 2] - place.z if 0 < points[leg, 2] - place.z < walker.headroom else 0.0
    share, stalled = 0.0, 0
    while count < len(steps) and place.cell != NONE and math.isfinite(skip):
        walk = walk_line(mesh, place.cell, x, y, to_x, to_y, 1)
        if walk.has_arrived:
            place.z = height_in_cell(mesh, place.cell, to_x, to_y)
            break
        stalled, share = 0 if walk.share > share else stalled + 1, max(share, walk.share)
        if walk.cell != place.cell and stalled < _STEPS_IN_PLACE:
            place.cell = walk.cell
            place.z = height_in_cell(mesh, walk.cell, x + share * (to_x - x), y + share * (to_y - y))
        else:
            share = _skip_wall(walker, points, leg, share, skip)
            if share >= 1:
                break
        step = steps[count]
        step.leg, step.share, step.z, step.cell = leg, share, place.z + above, place.cell
        count += 1
    return count


@inner
def _skip_wall(walker: _Walker, points: Floats, leg: int, share: float, skip: float) -> float:
    """Finds the next place after a wall at which a leg is on a floor of about the same height. Returns its share."""
    place, x, y = walker.places[0], points[leg, 0], points[leg, 1]
    dx, dy = points[leg + 1, 0] - x, points[leg + 1, 1] - y
    height = height_in_cell(walker.mesh, place.cell, x + share * dx, y + share * dy) if place.outside == 0 else place.z
    share += skip
    while share < 1:
        if _find_floor(walker, x + share * dx, y + share * dy, height) and abs(place.z - height) < walker.headroom:
            return share
        share += skip
    place.z = height
    return share


@inner
def _find_floor(walker: _Walker, x: float, y: float, z: float) -> bool:
    """Moves the walker to the floor nearest to a point. True if the point is over that floor, or just beside it."""
    walker.sought[0, 0], walker.sought[0, 1], walker.sought[0, 2] = x, y, z
    walker.places[0].cell = NONE
    locate_points(walker.mesh, walker.sought, walker.places, walker.headroom)
    return walker.places[0].outside <= _BESIDE * walker.headroom


@kernel
def _mark_bends(steps: Table[FloorStep], tolerance: float, is_bend: Mask) -> None:
    """Clears the steps that lie on a straight line. It narrows the range of slopes that pass near all steps so far."""
    anchor, least, most = 0, -math.inf, math.inf
    for i in range(1, len(steps)):
        is_new_leg = steps[i].leg != steps[i - 1].leg
        share = 1.0 if is_new_leg else steps[i].share
        rise, run = steps[i].z - steps[anchor].z, max(share - steps[anchor].share, 1e-12)
        if i - 1 != anchor and least <= rise / run <= most:
            is_bend[i - 1] = False
        elif i - 1 != anchor:
            anchor, least, most = i - 1, -math.inf, math.inf
            rise, run = steps[i].z - steps[anchor].z, max(share - steps[anchor].share, 1e-12)
        least, most = max(least, (rise - tolerance) / run), min(most, (rise + tolerance) / run)
        if is_new_leg:
            anchor, least, most = i, -math.inf, math.inf
