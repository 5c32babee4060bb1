"""The best route for one unit that is alone on the ground."""

import math
from typing import NamedTuple

import numpy as np

from pathviz.analysis.ground.mesh_surface import MeshSurface
from pathviz.analysis.ground.routing.carvings import CarvedRoutes
from pathviz.analysis.ground.routing.cheapest import CheapestRoutes
from pathviz.analysis.ground.routing.corner_state import RouteStatus
from pathviz.analysis.ground.routing.regions import RouteRegions
from pathviz.analysis.ground.routing.shortest import FlatRoute, ShortestRoutes
from pathviz.analysis.ground.surface import Destination, Surface, separations
from pathviz.analysis.ground.tile_surface import TileSurface
from pathviz.records import Floats
from pathviz.world.buildings import buildings_touching
from pathviz.world.ground import Rect

_SLACK = 0.5  # tiles or metres; a side of an obstruction that is this much further than the nearest is as good
_FIRST_BUDGET = 1000  # steps of a search, after which it is worth asking the regions whether there is a route at all
_TILES_TO_A_STEP = 16  # the regions among outlines take about as long to find as one step for each this many tiles


class BestRoute(NamedTuple):
    # The start, each corner and the end, as rows of x, y and height. It is pulled tight, so it bends only at corners.
    # The end is the goal if the last leg leads on to it. Otherwise it is within the goal's reach, or else as near as
    # the unit can stand. Heights are NaN, except on a navmesh.
    points: Floats
    cost: float  # of the whole of it: its length, weighted by the ground's costs with 1 for the usual cost


class RouteFinder:
    """Finds best routes: the cheapest where the ground has costs, and otherwise the shortest. Not thread-safe."""

    def __init__(self) -> None:
        self._regions, self._shortest = RouteRegions(), ShortestRoutes(Surface({}))
        self._cheapest: CheapestRoutes | None = None
        self._on_meshes = CarvedRoutes()

    def route(self, surface: Surface, start: Floats, to: Destination) -> BestRoute | None:
        """Returns the best route from a point, or None if none leads to within the destination's reach."""
        x, y = float(start[0]), float(start[1])
        if not math.isfinite(x + y + to.x + to.y + to.reach + to.radius):
            return None
        if not to.walls:
            points = np.array([start, to.point])
            return BestRoute(points, float(separations(points[1], points[0])))
        slack = _SLACK * surface.scale
        route = self._route(surface, start, to, slack)
        if route is None and (across := _width_of_building_at(surface, to)):
            return self._route(surface, start, to, slack + across)  # its nearest side is walled off, but any will do
        return route

    def _route(self, surface: Surface, start: Floats, to: Destination, slack: float) -> BestRoute | None:
        if isinstance(surface, MeshSurface):
            route = self._on_meshes.route(surface.under(to.area_rules), start, to, slack)
            return route and BestRoute(*route)
        if surface is not self._shortest.surface and surface != self._shortest.surface:
            self._shortest, self._cheapest = ShortestRoutes(surface), None
        if isinstance(surface, TileSurface):
            return self._route_on_tiles(surface, start, to, slack)
        status, points, length, *_ = self._shortest.route(start[0], start[1], to, slack)
        return BestRoute(points, length) if status == RouteStatus.FOUND else None

    def _route_on_tiles(self, surface: TileSurface, start: Floats, to: Destination, slack: float) -> BestRoute | None:
        shortest = self._shortest_on_tiles(surface, start[0], start[1], to, slack)
        if shortest is None:
            return None
        if shortest.status == RouteStatus.FOUND and not surface.has_costs:
            return BestRoute(shortest.points, shortest.length)
        # A search that has filled its tables also comes here, since the search with costs needs less memory.
        self._cheapest = self._cheapest or CheapestRoutes(surface.ground.terrain.costs, self._shortest)
        route = self._cheapest.route(shortest, to)
        return route and BestRoute(*route)

    def _shortest_on_tiles(
        self, surface: TileSurface, x: float, y: float, to: Destination, slack: float
    ) -> FlatRoute | None:
        """Searches for longer and longer, and in between asks the regions, so as not to search a whole map in vain."""
        route = self._shortest.route(x, y, to, slack, _FIRST_BUDGET)
        ends = to._replace(reach=route.furthest_end)
        if route.status == RouteStatus.OVER_BUDGET and math.isfinite(ends.reach):
            if self._regions.do_tiles_part(surface, route.standing, ends):
                return None
            if surface.has_shapes:
                route = self._shortest.route(x, y, to, slack, surface.ground.terrain.tiles.size / _TILES_TO_A_STEP)
                if route.status == RouteStatus.OVER_BUDGET and self._regions.do_outlines_part(
                    surface, route.standing, ends
                ):
                    return None
        if route.status == RouteStatus.OVER_BUDGET:
            route = self._shortest.route(x, y, to, slack)
        return route if route.status in (RouteStatus.FOUND, RouteStatus.FULL) else None


def _width_of_building_at(surface: Surface, to: Destination) -> float:
    """Returns the diagonal of the building that a goal is in, or 0."""
    near = buildings_touching(surface.buildings, Rect(to.x, to.y)).values()
    return max((math.hypot(*one[2:]) for one in near if one.distance_to(*to.point[:2]) == 0), default=0)
