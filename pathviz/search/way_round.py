"""An exact test, with no grid, for a short path between two points past some boxes.

A shortest way among boxes bends only at their corners, so this is A* over the corners.
"""

import math

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Floats, Mask
from pathviz.world.rect import Point

_CLEAR = 1e-6  # a way passes a corner at this distance


def has_way_round(boxes: Floats, start: Point, end: Point, longest: float) -> bool:
    """True if a way no longer than `longest` enters none of the boxes, which are rows of left, top, right, bottom."""
    outside = boxes + np.array([-_CLEAR, -_CLEAR, _CLEAR, _CLEAR])
    points = np.vstack([start, end, outside[:, [0, 1, 2, 1, 0, 3, 2, 3]].reshape(-1, 2)])
    walked, is_closed = np.full(len(points), np.inf), np.zeros(len(points), bool)
    return _search(np.ascontiguousarray(boxes), points, float(longest), walked, is_closed)


@kernel
def _search(boxes: Floats, points: Floats, longest: float, walked: Floats, is_closed: Mask) -> bool:
    """True if A* finds a short enough path from point 0 to point 1."""
    walked[0], current = 0.0, 0
    while current != NONE:
        is_closed[current], best, least = True, NONE, math.inf
        for other in range(len(points)):
            if is_closed[other]:
                continue
            left = _distance(points, other, 1)
            through = walked[current] + _distance(points, current, other)
            if through < walked[other] and through + left <= longest and _is_clear(boxes, points, current, other):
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
def _is_clear(boxes: Floats, points: Floats, one: int, other: int) -> bool:
    x, y = points[one, 0], points[one, 1]
    dx, dy = points[other, 0] - x, points[other, 1] - y
    for box in range(len(boxes)):
        if enters(x, y, dx, dy, boxes[box, 0], boxes[box, 1], boxes[box, 2], boxes[box, 3]):
            return False
    return True


@inner
def enters(x: float, y: float, dx: float, dy: float, left: float, top: float, right: float, bottom: float) -> bool:
    """True if the step from x, y has a point in the box or on its edge."""
    if max(x, x + dx) < left or min(x, x + dx) > right or max(y, y + dy) < top or min(y, y + dy) > bottom:
        return False
    aside = dx * ((top + bottom) / 2 - y) - dy * ((left + right) / 2 - x)
    return abs(aside) <= (abs(dx) * (bottom - top) + abs(dy) * (right - left)) / 2
