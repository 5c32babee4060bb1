"""Shortest routes on tiles, and among buildings where there is no map."""

import math
from typing import NamedTuple, cast

import numpy as np
from cachetools import LRUCache

from pathviz import limits
from pathviz.analysis.ground.exact_ground import exact_ground
from pathviz.analysis.ground.routing.corner_search import LEAST_MARGIN, find_route
from pathviz.analysis.ground.routing.corner_state import (
    CornerArrival,
    CornerSearch,
    CornerTree,
    OpenStep,
    RouteAnswer,
    RouteQuery,
    RouteStatus,
)
from pathviz.analysis.ground.routing.walls import NO_TILES, ConvexPieces, RouteWalls, convex_pieces_of, new_walls
from pathviz.analysis.ground.surface import Destination, Surface
from pathviz.analysis.ground.tile_surface import DEEPEST, TileSurface
from pathviz.jit import KernelCaller
from pathviz.records import NONE, Floats, Table
from pathviz.world.buildings import buildings_touching, gates_among
from pathviz.world.ground import Blocked, Rect

NO_BUDGET = 2.0**40
_FIRST_ROWS, _MOST_ROWS = 2**13, 2**21  # of a search's sides and of its heap; it then takes about 280 MB
_ROWS_TO_AN_ARRIVAL = 4
_CACHE_BYTES = 320 * limits.MEGABYTE
_MOST_GAPS, _MOST_PLACES = 256, 1024
_SHORTCUTS = 16  # lines that are tested against the buildings' boxes, before tables are the quicker way
_FAR_OFF = 1e12  # stands for any depth in a building


class FlatRoute(NamedTuple):
    status: int  # a RouteStatus
    points: Floats  # with NaN for heights
    length: float
    standing: tuple[float, float]  # the nearest place to the start where the unit fits
    furthest_end: float = math.inf  # of a search that is over its budget: how far from the goal a route may end


class _Body(NamedTuple):
    """What makes the walls of one kind of unit differ from those of another."""

    bits: int
    growth: float  # how much further it keeps from the outlines of buildings than from tiles
    margin: float


class _Searcher:
    """The tables of a search for one kind of unit on one ground."""

    def __init__(self, blocked: Blocked, pieces: ConvexPieces, body: _Body, rows: int) -> None:
        walls = new_walls(blocked, body.bits, pieces, body.margin, rows)
        query, self._answer, self.rows = RouteQuery.table(), RouteAnswer.table(), rows
        arrivals = cast("Table[CornerArrival]", np.empty(rows // _ROWS_TO_AN_ARRIVAL, CornerArrival.dtype))
        heap, newest = cast("Table[OpenStep]", np.empty(rows, OpenStep.dtype)), np.empty(2 * rows, np.int32)
        gaps, places, points = (np.empty((count, 2)) for count in (_MOST_GAPS, _MOST_PLACES, rows // 8))
        tree = CornerTree.table()
        self.search = CornerSearch(walls, query, self._answer, tree, arrivals, newest, heap, gaps, places, points)
        self.size = sum(table.nbytes for table in (walls.sides, walls.buckets, arrivals, heap, newest, points))
        self._asked, self._caller = query.view(np.float64), KernelCaller(self.search)

    def route(self, query: tuple[float, ...]) -> FlatRoute:
        self._asked[:] = query
        self._caller.call(find_route)
        status, count, length, x, y = self._answer.item(0)
        points = np.empty((count, 3))
        points[:, :2], points[:, 2] = self.search.points[:count], math.nan
        return FlatRoute(status, points, length, (x, y))

    def furthest_end(self) -> float:
        tree = self.search.tree[0]
        first = self.search.arrivals[: min(tree.arrivals, 2 * _MOST_PLACES + 1)]
        apart = np.hypot(first["x"] - tree.goal_x, first["y"] - tree.goal_y)
        return float(apart[first["bend"] == NONE].max(initial=tree.reach))


class ShortestRoutes:
    """Finds shortest routes on one version of the ground. Of a navmesh, it knows only the buildings."""

    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        self._exact = exact_ground(surface.ground) if isinstance(surface, TileSurface) else None
        self._deepest, self._has_shapes = _FAR_OFF if self._exact is None else DEEPEST, surface.has_shapes
        self._shortcuts_left = _SHORTCUTS if self._exact is None else 0
        self._pieces: LRUCache[tuple[int, float], ConvexPieces] = LRUCache(16)
        self._searchers: LRUCache[_Body, _Searcher] = LRUCache(_CACHE_BYTES, lambda one: one.size)

    def route(self, x: float, y: float, to: Destination, slack: float, budget: float = NO_BUDGET) -> FlatRoute:
        """Returns the shortest route, or why there is none. `slack` and `budget` are as in `RouteQuery`."""
        if self._is_far_from_buildings(x, y, to):
            points = np.array([(x, y, math.nan), (to.x, to.y, math.nan)])
            return FlatRoute(RouteStatus.FOUND, points, math.hypot(to.x - x, to.y - y), (x, y))
        body, query = self._body_of(to), (x, y, to.x, to.y, to.reach, slack, self._deepest, budget)
        while True:
            route = self._searcher(body).route(query)
            if route.status == RouteStatus.NO_ROOM and body.margin > LEAST_MARGIN:
                # The unit is in that gap, so its engine lets it through narrower gaps than its radius says.
                body = body._replace(margin=max(round(0.8 * body.margin - LEAST_MARGIN, 3), LEAST_MARGIN))
            elif route.status != RouteStatus.FULL or not self._enlarge(body):
                break
        # A unit that was taken to be smaller may get anywhere, for all that the caller knows.
        if route.status == RouteStatus.OVER_BUDGET and body == self._body_of(to):
            return route._replace(furthest_end=self._searcher(body).furthest_end())
        return route

    def enlarge(self, to: Destination) -> bool:
        """Replaces a unit's tables, which are full, with empty ones. Returns False if they could not be larger."""
        return self._enlarge(self._body_of(to))

    def _enlarge(self, body: _Body) -> bool:
        rows = self._searchers.pop(body).rows
        self._searchers[body] = self._new_searcher(body, min(4 * rows, _MOST_ROWS))
        return rows < _MOST_ROWS

    def is_straight(self, x: float, y: float, to: Destination) -> bool:
        """True if the straight line to a goal is in no wall, and keeps off them all once the unit has room."""
        if self._is_far_from_buildings(x, y, to):
            return True
        status, points, *_ = self._searcher(self._body_of(to)).route((x, y, to.x, to.y, 0, 0, 0, 0))
        return status == RouteStatus.FOUND and len(points) == 2

    def walls(self, to: Destination) -> RouteWalls:
        return self._searcher(self._body_of(to)).search.walls

    def _is_far_from_buildings(self, x: float, y: float, to: Destination) -> bool:
        """True if there is no map, and no building near a line. It spares a ground that few routes use its tables."""
        self._shortcuts_left -= 1
        if self._shortcuts_left < 0 or self._searchers:
            return False
        box = Rect(min(x, to.x), min(y, to.y), abs(to.x - x), abs(to.y - y))
        return not buildings_touching(self.surface.buildings, box.widened(max(to.radius, to.whole_radius, 0)))

    def _body_of(self, to: Destination) -> _Body:
        margin = max(to.radius, LEAST_MARGIN)
        growth = round(max(to.whole_radius - margin, 0), 3) if self._has_shapes else 0
        return _Body(to.walls, growth, margin)

    def _searcher(self, body: _Body) -> _Searcher:
        try:
            return self._searchers[body]
        except KeyError:
            searcher = self._searchers[body] = self._new_searcher(body, _FIRST_ROWS)
            return searcher

    def _new_searcher(self, body: _Body, rows: int) -> _Searcher:
        if (pieces := self._pieces.get(body[:2])) is None:
            if (exact := self._exact) is None:
                gates = set(gates_among(self.surface.buildings))
                buildings = [one for name, one in self.surface.buildings.items() if name not in gates]
            else:
                gates = {name for name in exact.ground.gates if not exact.ground.bits_of(name) & body.bits}
                buildings = [one for name, one in exact.buildings.items() if name not in gates]
            pieces = self._pieces[body[:2]] = convex_pieces_of(buildings, body.growth)
        return _Searcher(NO_TILES if self._exact is None else self._exact.blocked, pieces, body, rows)
