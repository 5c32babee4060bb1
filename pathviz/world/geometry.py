"""Swept circles against circles and boxes.

There are two kinds of question. `clears_*` are exact, and decide whether a step is allowed. `run_to_*` say roughly how
far a circle can go in a direction, stopping a `SKIN` short, and are for choosing a step that will be allowed.
"""

from typing import NamedTuple

from pathviz.jit import inner
from pathviz.world.fixed import ONE, ahead, aside, clamp, direction, isqrt, length, within

SKIN = 8  # more than the rounding of any run
TANGENT_MARGIN = 3 * SKIN  # how far outside contact a tangent passes


class Box(NamedTuple):
    """A rectangle by its edges. A point is a box with no size."""

    left: int
    top: int
    right: int
    bottom: int


@inner
def nearest_in(box: Box, x: int, y: int) -> tuple[int, int]:
    return clamp(x, box.left, box.right), clamp(y, box.top, box.bottom)


@inner
def is_near(box: Box, x: int, y: int, distance: int) -> bool:
    near_x, near_y = nearest_in(box, x, y)
    return within(near_x - x, near_y - y, distance)


@inner
def clears_point(x: int, y: int, dx: int, dy: int, distance: int) -> bool:
    """True if the segment from the origin to (dx, dy) keeps at least this distance from (x, y)."""
    along, squared = x * dx + y * dy, dx * dx + dy * dy
    if along <= 0:
        return not within(x, y, distance)
    if along >= squared:
        return not within(x - dx, y - dy, distance)
    # The test is cross² >= distance² × squared. Dividing through by the distance keeps it inside 64 bits.
    cross = abs(x * dy - y * dx)
    whole, rest = cross // distance, cross % distance
    if whole > abs(dx) + abs(dy) or whole * whole >= squared:
        return True
    shortfall = squared - whole * whole
    return shortfall <= 2 * whole and 2 * whole * rest + rest * rest // distance >= distance * shortfall


@inner
def clears_box(box: Box, x: int, y: int, dx: int, dy: int, radius: int) -> bool:
    """True if a circle swept from (x, y) by (dx, dy) stays out of the box. Touching is allowed."""
    if is_near(box, x, y, radius) or is_near(box, x + dx, y + dy, radius):
        return False
    corners_to_the_right = 0
    for corner_x in (box.left - x, box.right - x):
        for corner_y in (box.top - y, box.bottom - y):
            if not clears_point(corner_x, corner_y, dx, dy, radius):
                return False
            corners_to_the_right += corner_y * dx > corner_x * dy
    if corners_to_the_right in (0, 4):
        return True
    return (
        max(x, x + dx) < box.left
        or min(x, x + dx) > box.right
        or max(y, y + dy) < box.top
        or min(y, y + dy) > box.bottom
    )


@inner
def run_to_circle(x: int, y: int, radius: int, ux: int, uy: int, limit: int) -> int:
    """Returns how far a point can go from the origin, up to the limit, before it meets the circle."""
    reach, miss = radius + SKIN, aside(x, y, ux, uy)
    if (x * ux + y * uy <= 0) | (abs(miss) >= reach) | (ahead(x, y, ux, uy) - reach >= limit):
        return limit
    return clamp(ahead(x, y, ux, uy) - isqrt(reach * reach - miss * miss), 0, limit)


@inner
def run_to_box(box: Box, x: int, y: int, radius: int, ux: int, uy: int, limit: int) -> int:
    """Returns how far a circle can go from (x, y), up to the limit, before it meets the box."""
    left, top, right, bottom = box.left - x, box.top - y, box.right - x, box.bottom - y
    limit = _run_to_face(left if ux > 0 else -right, top, bottom, radius, abs(ux), uy, limit)
    limit = _run_to_face(top if uy > 0 else -bottom, left, right, radius, abs(uy), ux, limit)
    for corner_x in (left, right):
        for corner_y in (top, bottom):
            limit = run_to_circle(corner_x, corner_y, radius, ux, uy, limit)
    return limit


@inner
def _run_to_face(gap: int, start: int, end: int, radius: int, closing: int, sliding: int, limit: int) -> int:
    if closing == 0 or gap < 0:
        return limit
    run = max(gap - radius - SKIN, 0) * ONE // closing
    return run if run < limit and start <= run * sliding // ONE <= end else limit


@inner
def tangents(x: int, y: int, radius: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """Returns the directions from the origin that just pass the circle, on its right and on its left."""
    reach, distance = radius + TANGENT_MARGIN, length(x, y)
    # In contact there is no tangent: go along the rim and a little outwards, so that rounding cannot creep inwards.
    forwards = isqrt(distance * distance - reach * reach) if distance > reach else -(reach // 256)
    ux, uy = direction(x, y)
    return (
        direction((ux * forwards - uy * reach) >> 14, (uy * forwards + ux * reach) >> 14),
        direction((ux * forwards + uy * reach) >> 14, (uy * forwards - ux * reach) >> 14),
    )
