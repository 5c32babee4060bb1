"""Path smoothing: reducing a raw path to the few waypoints that a unit of this width needs.

Where tiles have costs, a short cut is taken only if it costs no more than the stretch of path that it replaces.
"""

from typing import NamedTuple

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import Bytes, Ints
from pathviz.search.costs import line_cost
from pathviz.world.fixed import length
from pathviz.world.geometry import clears_point
from pathviz.world.ground import DEAREST, Blocked
from pathviz.world.passability import can_move


class Agent(NamedTuple):
    """The circle that a path is for, with the walls and the other circles that it must avoid."""

    blocked: Blocked
    walls: int
    radius: int
    avoid: Ints  # rows of x, y, radius


@inner
def in_sight(traveller: Agent, x: int, y: int, to_x: int, to_y: int) -> bool:
    dx, dy = to_x - x, to_y - y
    return passes_avoided(traveller, x, y, dx, dy) and can_move(
        traveller.blocked, traveller.walls, traveller.radius, x, y, dx, dy
    )


@inner
def passes_avoided(traveller: Agent, x: int, y: int, dx: int, dy: int) -> bool:
    avoid = traveller.avoid
    for i in range(len(avoid)):
        if not clears_point(avoid[i, 0] - x, avoid[i, 1] - y, dx, dy, avoid[i, 2] + traveller.radius):
            return False
    return True


class _RawPath(NamedTuple):
    traveller: Agent
    points: Ints
    tile_costs: Bytes
    spent: Ints  # the cost of the path up to each point, if tiles have costs


def smoothed(traveller: Agent, points: Ints, tile_costs: Bytes) -> Ints:
    """Returns the points that become waypoints, including both ends."""
    kept, spent = np.empty(len(points), np.int64), np.zeros(len(points), np.int64)
    raw = _RawPath(traveller, points, tile_costs, spent)
    return np.asarray(points[kept[: _smooth(raw, kept)]])


@kernel
def _smooth(raw: _RawPath, kept: Ints) -> int:
    """Fills `kept` with the indices of the waypoints, and returns how many."""
    for i in range(1, len(raw.points) if len(raw.tile_costs) else 0):
        raw.spent[i] = raw.spent[i - 1] + _cost_between(raw, i - 1, i)
    kept[0], count = 0, 1
    while kept[count - 1] < len(raw.points) - 1:
        kept[count] = _farthest_short_cut(raw, kept[count - 1])
        count += 1
    return _tighten(raw, kept, count)


@inner
def _farthest_short_cut(raw: _RawPath, anchor: int) -> int:
    """Returns a far point that can be reached straight. The stride doubles, so a long straight takes few tests."""
    reached, stride = anchor + 1, 1
    while stride:
        if reached + stride < len(raw.points) and _can_cut(raw, anchor, reached + stride):
            reached += stride
            stride *= 2
        else:
            stride //= 2
    return reached


@inner
def _tighten(raw: _RawPath, kept: Ints, count: int) -> int:
    """Moves each waypoint back towards its corner, drops those not needed, and returns the new count."""
    points, done = raw.points, 1
    for i in range(1, count - 1):
        before, corner, after = kept[done - 1], kept[i], kept[i + 1]
        if _can_cut(raw, before, after):
            continue
        for earlier in range(corner - 1, before, -1):
            if _detour(points, before, earlier, after) < _detour(points, before, corner, after):
                if not _can_cut(raw, earlier, after):
                    break
                if _can_cut(raw, before, earlier):
                    corner = earlier
        kept[done] = corner
        done += 1
    kept[done] = kept[count - 1]
    return done + 1


@inner
def _can_cut(raw: _RawPath, a: int, b: int) -> bool:
    points, rounding = raw.points, 2 * DEAREST * (b - a)
    if len(raw.tile_costs) and _cost_between(raw, a, b) > raw.spent[b] - raw.spent[a] + rounding:
        return False
    return in_sight(raw.traveller, points[a, 0], points[a, 1], points[b, 0], points[b, 1])


@inner
def _cost_between(raw: _RawPath, a: int, b: int) -> int:
    x, y = raw.points[a, 0], raw.points[a, 1]
    return line_cost(raw.tile_costs, x, y, raw.points[b, 0] - x, raw.points[b, 1] - y)


@inner
def _detour(points: Ints, a: int, via: int, b: int) -> int:
    x, y = points[via, 0], points[via, 1]
    return length(points[a, 0] - x, points[a, 1] - y) + length(points[b, 0] - x, points[b, 1] - y)
