"""Fixed-point arithmetic, so that a run gives the same bits on every machine.

A tile is 100,000 units: a decimal scale, so the 0.3 that a user writes is the 0.3 that a trace shows. A direction is
a vector of length `ONE`. The largest product is a squared distance across the largest map, under 2**59.
Python's `//` and `%` round down, and those of C++ towards zero: docs/mover.md lists where that matters.
"""

import math
from typing import NamedTuple

import numpy as np

from pathviz.jit import inner

TILE = 100_000
HALF_TILE = TILE // 2
DIRECTION_BITS = 20
ONE = 1 << DIRECTION_BITS

DEGREE = 4  # angles are counted in quarter degrees, clockwise on the map
TURN = 360 * DEGREE
SINE = np.array([round(math.sin(math.tau * angle / TURN) * ONE) for angle in range(TURN)], np.int64)


class Ratio(NamedTuple):
    numerator: int
    denominator: int


@inner
def times(value: int, ratio: Ratio) -> int:
    """Returns the value times the ratio, rounded down."""
    return value * ratio.numerator // ratio.denominator


def to_fixed(tiles: float) -> int:
    return round(tiles * TILE)


@inner
def isqrt(value: int) -> int:
    root = int(math.sqrt(value))  # out by one at most
    return root - (root * root > value) + ((root + 1) * (root + 1) <= value)


@inner
def length(x: int, y: int) -> int:
    return isqrt(x * x + y * y)


@inner
def within(x: int, y: int, distance: int) -> bool:
    """True if a vector is shorter than the distance."""
    return x * x + y * y < distance * distance


@inner
def clamp(value: int, low: int, high: int) -> int:
    return max(low, min(value, high))


@inner
def divide(value: int, by: int) -> int:
    """Divides, rounding towards zero, so that no step grows by rounding and no compass direction is favoured."""
    quotient = max(value, -value, 0) // by  # the 0 tells LLVM that it is not negative
    return quotient if value >= 0 else -quotient


@inner
def direction(x: int, y: int) -> tuple[int, int]:
    """Returns a vector's direction, never longer than `ONE`, or (0, 0) if it has none."""
    size = max(abs(x), abs(y))
    if size == 0:
        return 0, 0
    # Scale a short vector up, or its length would round too coarsely.
    shift = 8 * (int(size < 1 << 22) + int(size < 1 << 14) + int(size < 1 << 6))
    x, y = x << shift, y << shift
    norm = isqrt(x * x + y * y - 1) + 1
    return divide(x * ONE, norm), divide(y * ONE, norm)


@inner
def scaled(ux: int, uy: int, distance: int) -> tuple[int, int]:
    """Returns the vector that goes this far in a direction."""
    return divide(ux * distance, ONE), divide(uy * distance, ONE)


@inner
def ahead(x: int, y: int, ux: int, uy: int) -> int:
    """Returns how far a vector reaches along a direction: the dot product."""
    return (x * ux + y * uy) >> DIRECTION_BITS


@inner
def aside(x: int, y: int, ux: int, uy: int) -> int:
    """Returns how far a vector reaches to the right of a direction: the cross product."""
    return (y * ux - x * uy) >> DIRECTION_BITS


@inner
def heading(angle: int) -> tuple[int, int]:
    """Returns the direction at an angle."""
    return SINE[(angle + TURN // 4) % TURN], SINE[angle % TURN]


@inner
def turned(ux: int, uy: int, angle: int) -> tuple[int, int]:
    """Returns a direction turned to the right by an angle."""
    cosine, sine = heading(angle)
    return divide(ux * cosine - uy * sine, ONE), divide(ux * sine + uy * cosine, ONE)


@inner
def angle_of(x: int, y: int) -> int:
    """Returns the angle of a vector, by binary search."""
    angle, span = 0 if y >= 0 else TURN // 2, TURN // 2
    while span > 1:
        span = (span + 1) // 2
        ux, uy = heading(angle + span)
        if y * ux >= x * uy:
            angle += span
    return angle % TURN


@inner
def has_angle(x: int, y: int, angle: int) -> bool:
    """True if `angle_of` would return this angle. It is quicker than calling that."""
    (ux, uy), (next_x, next_y) = heading(angle), heading(angle + 1)
    return y * ux >= x * uy and y * next_x < x * next_y
