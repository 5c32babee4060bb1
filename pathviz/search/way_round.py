"""An exact test, with no grid, for a short path between two points past some boxes and convex polygons.

A shortest way among those bends only at their corners, so this is A* over the corners.
"""

import math
from collections.abc import Sequence

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Floats, Mask
from pathviz.world.outline_geometry import crosses_side
from pathviz.world.outlines.corners import following
from pathviz.world.rect import Point

_CLEAR = 1e-6  # a way passes a corner at this distance


def has_way_round(boxes: Floats, start: Point, end: Point, longest: float, polygons: Sequence[Floats] = ()) -> bool:
    """True if a way of at most `longest` enters no box and no polygon. A box is its left, top, right and bottom."""
    outside = boxes + np.array([-_CLEAR, -_CLEAR, _CLEAR, _CLEAR])
    points = np.vstack([start, end, outside[:, [0, 1, 2, 1, 0, 3, 2, 3]].reshape(-1, 2), *map(_outside, polygons)])
    sides = np.vstack([np.zeros((0, 4)), *(np.hstack([corners, following(corners)]) for corners in polygons)])
    walked, is_closed = np.full(len(points), np.inf), np.zeros(len(points), bool)
    return _search(np.ascontiguousarray(boxes), sides, points, float(longest), walked, is_closed)


def _outside(convex: Floats) -> Floats:
    """Returns a point just outside each corner."""
    offsets = convex - convex.mean(axis=0)
    return np.asarray(convex + offsets * _CLEAR / np.hypot(*offsets.T).max())


@kernel
def _search(boxes: Floats, sides: Floats, points: Floats, longest: float, walked: Floats, is_closed: Mask) -> bool:
    """True if A* finds a short enough path from point 0 to point 1."""
    walked[0], current = 0.0, 0
    while current != NONE:
        is_closed[current], best, least = True, NONE, math.inf
        for other in range(len(points)):
            if is_closed[other]:
                continue
            left = _distance(points, other, 1)
            through = walked[current] + _distance(points, current, other)
            is_shorter = through < walked[other] and through + left <= longest
            if is_shorter and _is_clear(boxes, sides, points, current, other):
                walked[other] = through
            if walked[other] + left < least:
                best, least = other, walked[other] + left
        if walked[1] <= longest:
            return True
        current = best
    return False


@inner
def _distance(points: Floats, one: int, other: int) -> float:
    return math.hypot(points[one, 0] - points[other, 0], points[one, 1] - points[other, 1])


@inner
def _is_clear(boxes: Floats, sides: Floats, points: Floats, one: int, other: int) -> bool:
    x, y = points[one, 0], points[one, 1]
    dx, dy = points[other, 0] - x, points[other, 1] - y
    for box in range(len(boxes)):
        if enters(x, y, dx, dy, boxes[box, 0], boxes[box, 1], boxes[box, 2], boxes[box, 3]):
            return False
    for side in range(len(sides)):
        if crosses_side(dx, dy, sides[side, 0] - x, sides[side, 1] - y, sides[side, 2] - x, sides[side, 3] - y):
            return False
    return True


@inner
def enters(x: float, y: float, dx: float, dy: float, left: float, top: float, right: float, bottom: float) -> bool:
    """True if the step from x, y has a point in the box or on its edge."""
    if max(x, x + dx) < left or min(x, x + dx) > right or max(y, y + dy) < top or min(y, y + dy) > bottom:
        return False
    aside = dx * ((top + bottom) / 2 - y) - dy * ((left + right) / 2 - x)
    return abs(aside) <= (abs(dx) * (bottom - top) + abs(dy) * (right - left)) / 2
