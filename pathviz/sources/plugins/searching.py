"""The input of a plug-in's `search`, and how its answer becomes a route."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pathviz.records import Bytes, Floats, Ints, Mask
from pathviz.search import ends
from pathviz.search.pather import Route
from pathviz.search.smoothing import Agent
from pathviz.sources.plugins.answers import BadAnswerError, frozen, points_of
from pathviz.timeline.paths import Query, SearchOutcome
from pathviz.world.fixed import TILE, to_fixed
from pathviz.world.ground import Ground, Rect

WAYPOINTS = 100_000
_BESIDE = 0.25  # how far from touching a building a path may end
_ON_IT = 0.01


class SearchQuery(NamedTuple):
    """The argument of a plug-in's `search`. Its field names are public."""

    start: Floats
    goal: Floats
    radius: float
    blocked: Mask
    avoid: Floats
    costs: Bytes | None


def plugin_query_for(query: Query) -> SearchQuery:
    """Returns a plug-in's view of a query. A goal building is left open, so every search goes from point to point."""
    ground, goal = query.ground, query.goal
    blocked = blocked_for(ground, ground.walls_for(query.domain, query.team), goal if goal.width else None)
    start, end = frozen(query.start), frozen(np.minimum(goal.centre, _last_point(ground) / TILE))
    if (costs := ground.terrain.costs) is not None:
        costs = costs.view()
        costs.flags.writeable = False
    return SearchQuery(start, end, query.radius, blocked, frozen(np.reshape(query.avoid, (-1, 3))), costs)


@lru_cache(8)
def blocked_for(ground: Ground, walls: int, opening: Rect | None) -> Mask:
    blocked = ~ground.open_to(walls)
    if opening is not None:
        x, y, width, height = opening
        blocked[max(int(y), 0) : math.ceil(y + height), max(int(x), 0) : math.ceil(x + width)] = False
    blocked.flags.writeable = False
    return blocked


def route_of(query: Query, answer: object) -> Route:
    ground, goal = query.ground, query.goal
    given = points_of([] if answer is None else answer, "waypoint")
    if len(given) > WAYPOINTS:
        raise BadAnswerError(f"{len(given):,} waypoints, where the limit is {WAYPOINTS:,}")
    for index in np.flatnonzero(((given < 0) | (given > (ground.width, ground.height))).any(axis=1))[:1]:
        place = f"{given[index, 0]:g}, {given[index, 1]:g}"
        raise BadAnswerError(f"waypoint {index} at {place}, which is off the {ground.width}×{ground.height} map")
    raw = np.minimum(np.rint(np.vstack([query.start, given]) * TILE).astype(np.int64), _last_point(ground))
    points = _short_of_the_building(query, raw) if goal.width else raw
    points = points[np.append(True, np.diff(points, axis=0).any(axis=1))]
    is_there = goal.distance_to(*points[-1] / TILE) <= (query.radius + _BESIDE if goal.width else _ON_IT)
    outcome = SearchOutcome.FOUND if is_there else SearchOutcome.BARRED if query.avoid else SearchOutcome.NEAREST
    return Route(outcome, points if len(points) > 1 else points[[0, 0]], raw, 0)


def _last_point(ground: Ground) -> Ints:
    """Returns the greatest position that is on a tile. The map's far edges are on none."""
    return np.array([ground.width * TILE - 1, ground.height * TILE - 1])


def _short_of_the_building(query: Query, points: Ints) -> Ints:
    """Cuts a path where it enters the goal building, and ends it as near to that building as the unit can get."""
    is_in = query.goal.distance_to(*points[1:].T / TILE) < query.radius
    if not is_in.any():
        return points
    outside, walls = points[: is_in.argmax() + 1], query.ground.walls_for(query.domain, query.team)
    traveller = Agent(query.ground.blocked, walls, to_fixed(query.radius), np.zeros((0, 3), np.int64))
    x, y = outside[-1].tolist()
    end = ends.approach(traveller, x, y, query.goal.box)
    is_beside = query.goal.distance_to(*np.divide(end, TILE)) <= query.radius + _BESIDE
    return np.vstack([outside, end if is_beside else points[len(outside)]])
