"""Best routes on navmeshes that have buildings.

Cutting the buildings out means joining the whole mesh again. So a route is first sought on a mesh that is at hand: the
last that was carved, or else the whole one. If it touches none of the buildings that this mesh lacks, it is the best.
"""

from itertools import pairwise
from typing import NamedTuple

from cachetools import LRUCache

from pathviz.analysis.ground.mesh_surface import MeshSurface
from pathviz.analysis.ground.routing.mesh_routes import MeshRoutes
from pathviz.analysis.ground.routing.shortest import ShortestRoutes
from pathviz.analysis.ground.surface import SQUEEZE, Destination, Surface
from pathviz.records import Floats
from pathviz.world.buildings import changed_buildings, gates_among
from pathviz.world.mesh.navmesh import Navmesh

_MESHES_KEPT = 6


class _Carving(NamedTuple):
    surface: MeshSurface
    radius: float
    routes: MeshRoutes

    def suits(self, mesh: Navmesh, radius: float) -> bool:
        """True for a unit of about this size. Buildings are grown by only `SQUEEZE` of a radius, which leaves room."""
        return mesh is self.surface.mesh and SQUEEZE * radius <= self.radius <= radius / SQUEEZE


class CarvedRoutes:
    def __init__(self) -> None:
        self._whole: LRUCache[Navmesh, MeshRoutes] = LRUCache(_MESHES_KEPT)
        self._carvings: list[_Carving] = []
        self._lacking: LRUCache[tuple[Surface, Surface | None], ShortestRoutes | None] = LRUCache(_MESHES_KEPT)

    def route(self, surface: MeshSurface, start: Floats, to: Destination, slack: float) -> tuple[Floats, float] | None:
        """Returns the points and the cost of the best route."""
        if not surface.buildings:
            return self._on_whole(surface.mesh).route(start, to, slack)
        carving = next((one for one in self._carvings if one.suits(surface.mesh, to.radius)), None)
        if carving and (lacking := self._built_since(surface, carving.surface)):
            route = carving.routes.route(start, to, slack)
        else:
            lacking, route = self._built_since(surface, None), self._on_whole(surface.mesh).route(start, to, slack)
        if route is None or not (lacking and _touches(lacking, route[0], to)):
            return route
        newest = _Carving(surface, to.radius, MeshRoutes(surface.carved_for(to.radius)))
        self._carvings = [newest, *(one for one in self._carvings if one is not carving)][:_MESHES_KEPT]
        return newest.routes.route(start, to, slack)

    def _on_whole(self, mesh: Navmesh) -> MeshRoutes:
        if (routes := self._whole.get(mesh)) is None:
            routes = self._whole[mesh] = MeshRoutes(mesh)
        return routes

    def _built_since(self, surface: Surface, earlier: Surface | None) -> ShortestRoutes | None:
        """Returns the buildings that an earlier surface lacks, or None if some of its own have gone or changed."""
        if (surface, earlier) not in self._lacking:
            self._lacking[surface, earlier] = _newer_buildings(surface, earlier) if earlier else ShortestRoutes(surface)
        return self._lacking[surface, earlier]


def _newer_buildings(surface: Surface, earlier: Surface) -> ShortestRoutes | None:
    before, after = earlier.buildings, surface.buildings
    names, gates = changed_buildings(before, after, gates_among(before), gates_among(after)), gates_among(after)
    if any(name in before for name in names):
        return None
    return ShortestRoutes(Surface({name: after[name] for name in names if name not in gates}))


def _touches(buildings: ShortestRoutes, points: Floats, to: Destination) -> bool:
    """True if a route comes too near a building, seen from above."""
    legs = pairwise(points.tolist() if buildings.surface.buildings else ())
    return not all(
        buildings.is_straight(x, y, Destination(to_x, to_y, 0, SQUEEZE * to.radius, to.walls))
        for (x, y, _), (to_x, to_y, _) in legs
    )
