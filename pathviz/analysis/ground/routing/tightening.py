"""Turns a route through the nodes of a grid into the cheapest polyline near it.

It leaves out each point that saves nothing, and moves the rest in smaller and smaller steps for as long as that saves.
"""

import math
from typing import NamedTuple

from pathviz.analysis.ground.routing.cost_search import line_cost
from pathviz.analysis.ground.routing.room import is_clear
from pathviz.analysis.ground.routing.walls import RouteWalls
from pathviz.jit import inner, kernel
from pathviz.records import Bytes, Floats
from pathviz.search.grid import STEP_X, STEP_Y

_FIRST_STEP, _STEPS, _PASSES = 0.5, 7, 4  # tiles; how often it is halved; and the most passes with each
_NEEDLESS = 1e-3  # a point must save this much to stay


class CostedGround(NamedTuple):
    walls: RouteWalls
    costs: Bytes
    goal_x: float
    goal_y: float
    reach: float  # the last point may move, within this distance of the goal


@kernel
def tighten(ground: CostedGround, points: Floats, count: int) -> int:
    """Tightens the first `count` points in place, and returns how many there then are. It needs as many spare rows."""
    for is_last in (False, True):
        for halvings in range(_STEPS):
            count = _drop_needless(ground, points, count)
            for _ in range(_PASSES):
                if not _move_points(ground, points, count, _FIRST_STEP / 2**halvings):
                    break
        count = _drop_needless(ground, points, count)
        if not is_last:  # one point may stand where two are needed, such as at a corner or on both sides of a road
            count = _split_legs(points, count)
            for halvings in range(3):
                _move_points(ground, points, count, _FIRST_STEP / 2**halvings)
    return count


@kernel
def cost_along(costs: Bytes, points: Floats) -> float:
    total = 0.0
    for i in range(1, len(points)):
        total += line_cost(costs, points[i - 1, 0], points[i - 1, 1], points[i, 0], points[i, 1])
    return total


@inner
def _cost_between(ground: CostedGround, points: Floats, other: int, x: float, y: float) -> float:
    return line_cost(ground.costs, points[other, 0], points[other, 1], x, y)


@inner
def _is_leg_clear(ground: CostedGround, points: Floats, other: int, x: float, y: float) -> bool:
    return is_clear(ground.walls, points[other, 0], points[other, 1], x, y, ground.walls.layout[0].margin)


@inner
def _drop_needless(ground: CostedGround, points: Floats, count: int) -> int:
    kept = 1
    for i in range(1, count):
        x, y = points[i, 0], points[i, 1]
        while kept > 1:
            via_x, via_y = points[kept - 1, 0], points[kept - 1, 1]
            bent = _cost_between(ground, points, kept - 2, via_x, via_y) + _cost_between(ground, points, kept - 1, x, y)
            if _cost_between(ground, points, kept - 2, x, y) > bent + _NEEDLESS:
                break
            if not _is_leg_clear(ground, points, kept - 2, x, y):
                break
            kept -= 1
        points[kept, 0], points[kept, 1] = x, y
        kept += 1
    return kept


@inner
def _split_legs(points: Floats, count: int) -> int:
    for i in range(count - 1, 0, -1):
        for axis in range(2):
            points[2 * i, axis], points[2 * i - 1, axis] = points[i, axis], (points[i - 1, axis] + points[i, axis]) / 2
    return 2 * count - 1


@inner
def _move_points(ground: CostedGround, points: Floats, count: int, step: float) -> bool:
    """Moves each point by a step in whichever directions save. Returns True if any moved."""
    has_moved = False
    for i in range(1, count if ground.reach else count - 1):
        after = min(i + 1, count - 1)
        least = _cost_through(ground, points, i, after, points[i, 0], points[i, 1])
        for direction in range(len(STEP_X) + 2):
            x, y = _stepped(points, i, i - 1 if direction & 1 else after, direction, step)
            apart = math.hypot(x - ground.goal_x, y - ground.goal_y) if after == i else 0.0
            if apart > ground.reach:
                x = ground.goal_x + (x - ground.goal_x) * ground.reach / apart
                y = ground.goal_y + (y - ground.goal_y) * ground.reach / apart
            cost = _cost_through(ground, points, i, after, x, y)
            if cost > least - 1e-6 or not _is_leg_clear(ground, points, i - 1, x, y):
                continue
            if after == i or _is_leg_clear(ground, points, after, x, y):
                points[i, 0], points[i, 1], least, has_moved = x, y, cost, True
    return has_moved


@inner
def _stepped(points: Floats, i: int, towards: int, direction: int, step: float) -> tuple[float, float]:
    """Returns a point after a step of the grid, or else after one along a leg, which keeps that leg off the walls."""
    x, y = points[i, 0], points[i, 1]
    if direction < len(STEP_X):
        return x + step * STEP_X[direction], y + step * STEP_Y[direction]
    way_x, way_y = points[towards, 0] - x, points[towards, 1] - y
    share = step / max(math.hypot(way_x, way_y), step)
    return x + share * way_x, y + share * way_y


@inner
def _cost_through(ground: CostedGround, points: Floats, i: int, after: int, x: float, y: float) -> float:
    """Returns the cost of a point's legs if it were at x, y."""
    return _cost_between(ground, points, i - 1, x, y) + (_cost_between(ground, points, after, x, y) if after > i else 0)
