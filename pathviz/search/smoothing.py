"""Smoothing: the few waypoints of a raw path that a unit of this width needs."""

from typing import NamedTuple

from pathviz.jit import inner, kernel
from pathviz.records import Ints
from pathviz.world.fixed import length
from pathviz.world.geometry import clears_point
from pathviz.world.ground import Blocked
from pathviz.world.passability import can_move


class Traveller(NamedTuple):
    """A circle that wants to get somewhere, and what is in its way."""

    blocked: Blocked
    walls: int
    radius: int
    avoid: Ints  # rows of x, y, radius


@inner
def in_sight(traveller: Traveller, x: int, y: int, to_x: int, to_y: int) -> bool:
    avoid = traveller.avoid
    for i in range(len(avoid)):
        if not clears_point(avoid[i, 0] - x, avoid[i, 1] - y, to_x - x, to_y - y, avoid[i, 2] + traveller.radius):
            return False
    return can_move(traveller.blocked, traveller.walls, traveller.radius, x, y, to_x - x, to_y - y)


@kernel
def smooth(traveller: Traveller, points: Ints, kept: Ints) -> int:
    """Fills `kept` with the indices of the points that become waypoints, both ends among them, and counts them."""
    kept[0], count = 0, 1
    while kept[count - 1] < len(points) - 1:
        kept[count] = _farthest_in_sight(traveller, points, kept[count - 1])
        count += 1
    return _tighten(traveller, points, kept, count)


@inner
def _farthest_in_sight(traveller: Traveller, points: Ints, anchor: int) -> int:
    """Gallops ahead, so that a long straight costs a few looks and not one a point."""
    reached, stride = anchor + 1, 1
    while stride:
        if reached + stride < len(points) and _sees(traveller, points, anchor, reached + stride):
            reached += stride
            stride *= 2
        else:
            stride //= 2
    return reached


@inner
def _tighten(traveller: Traveller, points: Ints, kept: Ints, count: int) -> int:
    """The farthest point in sight often lies well past the corner. Draws each back, and drops those not needed."""
    done = 1
    for i in range(1, count - 1):
        before, corner, after = kept[done - 1], kept[i], kept[i + 1]
        if _sees(traveller, points, before, after):
            continue
        for earlier in range(corner - 1, before, -1):
            if _detour(points, before, earlier, after) < _detour(points, before, corner, after):
                if not _sees(traveller, points, earlier, after):
                    break
                if _sees(traveller, points, before, earlier):
                    corner = earlier
        kept[done] = corner
        done += 1
    kept[done] = kept[count - 1]
    return done + 1


@inner
def _sees(traveller: Traveller, points: Ints, a: int, b: int) -> bool:
    return in_sight(traveller, points[a, 0], points[a, 1], points[b, 0], points[b, 1])


@inner
def _detour(points: Ints, a: int, via: int, b: int) -> int:
    x, y = points[via, 0], points[via, 1]
    return length(points[a, 0] - x, points[a, 1] - y) + length(points[b, 0] - x, points[b, 1] - y)
