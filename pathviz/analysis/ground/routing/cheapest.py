"""Cheapest routes on tiles that have costs."""

import math
from typing import cast

import numpy as np
from cachetools import LRUCache

from pathviz import limits
from pathviz.analysis.ground.routing.corner_search import LEAST_MARGIN, NEAR_START
from pathviz.analysis.ground.routing.corner_state import RouteStatus
from pathviz.analysis.ground.routing.cost_search import (
    BESIDE,
    FULL,
    CostNode,
    CostProgress,
    CostSearch,
    OpenNode,
    search_to,
    trace_nodes,
)
from pathviz.analysis.ground.routing.shortest import FlatRoute, ShortestRoutes
from pathviz.analysis.ground.routing.tightening import CostedGround, cost_along, tighten
from pathviz.analysis.ground.routing.walls import RouteWalls
from pathviz.analysis.ground.surface import Destination
from pathviz.records import NONE, Bytes, Floats, Table, extended
from pathviz.world.ground import USUAL_COST

_CACHE_BYTES = 64 * limits.MEGABYTE
_FIRST_ROWS = 4096  # of a heap
_GRID_ERROR = 1.1  # the grid's route may cost this many times what it does once it is tight


class CheapestRoutes:
    """Finds cheapest routes on one version of the ground."""

    def __init__(self, costs: Bytes | None, shortest: ShortestRoutes) -> None:
        self._costs = np.full((1, 1), USUAL_COST, np.uint8) if costs is None else costs
        self._shortest, self._least_cost = shortest, float(self._costs.min())
        self._searches: LRUCache[Destination, CostSearch] = LRUCache(_CACHE_BYTES, _size_of)

    def route(self, shortest: FlatRoute, to: Destination) -> tuple[Floats, float] | None:
        """Returns the points and the cost of the cheapest route, given the shortest or a search for it that failed."""
        most, start = math.inf, shortest.points[:1]
        if shortest.status == RouteStatus.FOUND:
            most = cost_along(self._costs, shortest.points)
            if most <= self._least_cost * shortest.length * (1 + 1e-9):
                return shortest.points, most / USUAL_COST
            x, y, _ = shortest.points[-1].tolist()
            if math.hypot(x - to.x, y - to.y) > to.reach * (1 + 1e-9):
                to = to._replace(x=x, y=y, reach=0)
        points = self._search(shortest.standing, to, most)
        while self._shortest.walls(to).layout[0].is_full:
            self._searches.clear()
            if not self._shortest.enlarge(to):
                points = None
                break
            points = self._search(shortest.standing, to, most)
        is_start_near = math.dist(shortest.standing, start[0, :2]) <= NEAR_START * max(to.radius, LEAST_MARGIN)
        routes = [] if points is None else [np.vstack([start, points[int(is_start_near) :]])]
        if shortest.status == RouteStatus.FOUND:
            routes += [shortest.points, self._tightened(shortest.points, to)]
        best = min(routes, key=lambda points: self._cost_to_reach(points, to), default=None)
        return None if best is None else (best, cost_along(self._costs, best) / USUAL_COST)

    def _search(self, start: tuple[float, float], to: Destination, most: float) -> Floats | None:
        walls = self._shortest.walls(to)
        search = (self._searches.get(to) or self._new_search(walls, to))._replace(walls=walls)
        while (first := search_to(search, *start, _GRID_ERROR * most)) == FULL:
            search = search._replace(heap=extended(search.heap, len(search.heap)))
        self._searches[to] = search
        if first == NONE:
            return None
        count = trace_nodes(search, first, np.zeros((0, 3)))
        points = np.full((count + 1, 3), math.nan)
        points[0, :2] = start
        trace_nodes(search, first, points[1:])
        return self._tightened(points, to)

    def _tightened(self, points: Floats, to: Destination) -> Floats:
        ground = CostedGround(self._shortest.walls(to), self._costs, float(to.x), float(to.y), float(to.reach))
        room = np.vstack([points, points])
        return room[: tighten(ground, room, len(points))].copy()

    def _new_search(self, walls: RouteWalls, to: Destination) -> CostSearch:
        count, progress = math.prod(side + 1 for side in walls.blocked.shape), CostProgress.table()
        progress[0] = to.x, to.y, to.reach, self._least_cost, False, 0, 0, 0, 0, NONE
        ends = int(min(2 * (to.reach + BESIDE) + 1, limits.MAP_SIDE + 1) ** 2)
        heap = cast("Table[OpenNode]", np.empty(_FIRST_ROWS + min(ends, count), OpenNode.dtype))
        nodes = cast("Table[CostNode]", np.empty(count, CostNode.dtype))
        return CostSearch(walls, self._costs, np.zeros(count, np.uint8), nodes, heap, progress)

    def _cost_to_reach(self, points: Floats, to: Destination) -> float:
        """Returns a route's cost without the part of its last leg that the goal's reach makes needless."""
        (from_x, from_y, _), (x, y, _) = points[-2:].tolist()
        length, spare = math.hypot(x - from_x, y - from_y), to.reach - math.hypot(x - to.x, y - to.y)
        share = min(spare / length, 1) if length and spare > 0 else 0
        needless = np.array([(x + share * (from_x - x), y + share * (from_y - y)), (x, y)])
        return cost_along(self._costs, points) - cost_along(self._costs, needless)


def _size_of(search: CostSearch) -> int:
    tables = search.states, search.nodes, search.heap, search.walls.sides
    return min(sum(table.nbytes for table in tables), _CACHE_BYTES // 2)
