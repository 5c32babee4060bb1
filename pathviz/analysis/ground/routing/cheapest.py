"""Cheapest routes on tiles that have costs."""

import math
from typing import cast

import numpy as np
from cachetools import LRUCache

from pathviz import limits
from pathviz.analysis.ground.routing.corner_search import LEAST_MARGIN
from pathviz.analysis.ground.routing.cost_search import (
    FULL,
    CostProgress,
    CostSearch,
    OpenNode,
    search_to,
    trace_nodes,
)
from pathviz.analysis.ground.routing.route_grids import RouteGrids
from pathviz.analysis.ground.routing.tightening import CostedGround, are_in_sight, cost_along, tighten
from pathviz.analysis.ground.routing.walls import Walls
from pathviz.analysis.ground.surface import Destination
from pathviz.analysis.ground.tile_surface import DEEPEST, TileSurface, nodes_near
from pathviz.records import NONE, Floats, Ints, Table, extended
from pathviz.search.grid import NO_REGION, Grid, positions_of
from pathviz.world.fixed import TILE
from pathviz.world.ground import USUAL_COST

_CACHE_BYTES = 64 * limits.MEGABYTE
_FIRST_ROWS = 4096  # of a heap
_BESIDE = 1.6  # tiles; a point is joined to the nodes that are this near
_NO_ENDS = np.zeros(0, np.int64), np.zeros(0)


class CheapestRoutes:
    """Finds cheapest routes on one version of the ground."""

    def __init__(self, surface: TileSurface, grids: RouteGrids) -> None:
        costs = surface.ground.terrain.costs
        self._costs = np.full((1, 1), USUAL_COST, np.uint8) if costs is None else costs
        self._surface, self._grids, self._least_cost = surface, grids, float(self._costs.min())
        self._searches: LRUCache[Destination, CostSearch] = LRUCache(_CACHE_BYTES, _size_of)

    def cost_of(self, points: Floats) -> float:
        return cost_along(self._costs, points) / USUAL_COST

    def cost_in_reach(self, points: Floats, to: Destination) -> float:
        """Returns the cost of the part of a route's last leg that the goal's reach makes needless."""
        (from_x, from_y, _), (x, y, _) = points[-2:].tolist()
        length, spare = math.hypot(x - from_x, y - from_y), to.reach - math.hypot(x - to.x, y - to.y)
        share = min(spare / length, 1) if length and spare > 0 else 0
        return self.cost_of(np.array([(x + share * (from_x - x), y + share * (from_y - y)), (x, y)]))

    def least_cost_of(self, length: float) -> float:
        return length * self._least_cost / USUAL_COST

    def route(self, start: Floats, to: Destination, walls: Walls) -> Floats | None:
        """Returns the points of the cheapest route from an x and y, or None if the grid has none.

        With no reach, the goal must be a place where the unit can stand.
        """
        grid, ends = self._grids.grid(self._surface, to), _NO_ENDS
        if (search := self._searches.get(to)) is None:
            ends = self._nodes_within(grid, to) if to.reach else self._nodes_beside(grid, walls, to.x, to.y)
            search = self._new_search(grid, len(ends[0]))
        search.progress["start_x"], search.progress["start_y"] = start[0], start[1]
        starts = self._nodes_beside(grid, walls, float(start[0]), float(start[1]))
        while (first := search_to(search, *ends, *starts)) == FULL:
            search, ends = search._replace(heap=extended(search.heap, len(search.heap))), _NO_ENDS
        self._searches[to] = search
        if first == NONE:
            return None
        count = trace_nodes(search, first, np.zeros((0, 3)))
        points = np.full((2 * count + 4, 3), math.nan)
        points[0, :2], points[count + 1, :2] = start[:2], to[:2]
        trace_nodes(search, first, points[1:])
        ground = CostedGround(walls, self._costs, float(to.x), float(to.y), float(to.reach))
        return points[: tighten(ground, points, count + (1 if to.reach else 2))]

    def _new_search(self, grid: Grid, ends: int) -> CostSearch:
        heap, progress = cast("Table[OpenNode]", np.empty(_FIRST_ROWS + ends, OpenNode.dtype)), CostProgress.table()
        progress["least_cost"], count = self._least_cost, len(grid.moves)
        return CostSearch(grid, self._costs, np.empty(count, np.float32), np.zeros(count, np.uint8), heap, progress)

    def _nodes_within(self, grid: Grid, to: Destination) -> tuple[Ints, Floats]:
        nodes, apart = nodes_near(grid, to.x, to.y, to.reach)
        nodes = nodes[(apart <= to.reach) & (grid.pieces[nodes] != NO_REGION)]
        return nodes, np.zeros(len(nodes))

    def _nodes_beside(self, grid: Grid, walls: Walls, x: float, y: float) -> tuple[Ints, Floats]:
        """Returns the open nodes that a point sees, or else the nearest, and the cost of the way to each."""
        for reach in (_BESIDE, DEEPEST):
            nodes, apart = nodes_near(grid, x, y, reach)
            if (is_open := grid.pieces[nodes] != NO_REGION).any():
                break
        nodes, apart = nodes[is_open], apart[is_open]
        places, is_seen = positions_of(grid, nodes) / TILE, np.zeros(len(nodes), np.uint8)
        are_in_sight(walls, x, y, places, LEAST_MARGIN, is_seen)
        is_joined = is_seen != 0 if is_seen.any() else apart == apart.min(initial=math.inf)
        costs = [cost_along(self._costs, np.array([(x, y), place])) for place in places[is_joined].tolist()]
        return nodes[is_joined], np.array(costs, np.float64)


def _size_of(search: CostSearch) -> int:
    return min(search.g.nbytes + search.states.nbytes + search.heap.nbytes, _CACHE_BYTES // 2)
