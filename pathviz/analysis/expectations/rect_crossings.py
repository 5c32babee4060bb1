"""Tests whether a unit was in a rectangle at some moment between two frames."""

import cmath

import numpy as np

from pathviz.records import Floats


def entry_shares(starts: Floats, ends: Floats, lows: Floats, highs: Floats) -> Floats:
    """Returns how far along each straight step, from 0 to 1, it is first inside its rectangle; inf if it never is.

    Each argument has a row of x and y for each step. A rectangle is given by its lowest and its highest corner.
    """
    moves, is_between = ends - starts, (starts >= lows) & (starts <= highs)
    with np.errstate(divide="ignore", invalid="ignore"):
        to_low, to_high = (lows - starts) / moves, (highs - starts) / moves
    # On each axis, a step is between the rectangle's edges for one stretch. With no move it always is, or never.
    firsts = np.where(moves == 0, np.where(is_between, 0, np.inf), np.minimum(to_low, to_high))
    lasts = np.where(moves == 0, 1, np.maximum(to_low, to_high))
    first, last = np.maximum(firsts.max(axis=1), 0), np.minimum(lasts.min(axis=1), 1)
    return np.where(first <= last, first, np.inf)


def length_round(start: Floats, end: Floats, low: Floats, high: Floats, map_size: tuple[int, int]) -> float:
    """Returns the length of the shortest way round a rectangle, for a step that goes straight through it.

    It is inf if the rectangle reaches the map's edge on both sides of the step.
    """
    first, last = complex(*start), complex(*end)
    corners = [complex(x, y) for x in (low[0], high[0]) for y in (low[1], high[1])]
    lengths = []
    for side in (1, -1):
        on_this_side = [corner for corner in corners if side * ((corner - first) / (last - first)).imag > 0]
        route = _shortest_route(first, last, on_this_side, side)
        if all(0 < corner.real < map_size[0] and 0 < corner.imag < map_size[1] for corner in route[1:-1]):
            lengths.append(float(np.abs(np.diff(route)).sum()))
    return min(lengths, default=np.inf)


def _shortest_route(start: complex, end: complex, corners: list[complex], side: int) -> list[complex]:
    """Returns the points of the shortest line from start to end that passes outside these corners, all on one side."""
    route, remaining = [start], [*corners, end]
    while (here := route[-1]) != end:
        route.append(max(remaining, key=lambda point: side * cmath.phase((point - here) / (end - here))))
        remaining.remove(route[-1])
    return route
