"""A cache of distance fields, which give the shortest distance and direction to a goal from anywhere."""

import math

from cachetools import LRUCache

from pathviz import limits
from pathviz.analysis.ground.mesh_surface import MeshSurface
from pathviz.analysis.ground.surface import Destination, DistanceField, Surface
from pathviz.analysis.ground.tile_surface import TileSurface
from pathviz.records import Floats
from pathviz.search.pather import Pather
from pathviz.timeline.frames import Frame

_CACHE_BYTES = 128 * limits.MEGABYTE


def surface_of(frame: Frame) -> Surface:
    if frame.ground is not None:
        return TileSurface(frame.ground)
    return Surface(frame.buildings) if frame.mesh is None else MeshSurface(frame.mesh, frame.buildings)


class DistanceFields:
    """Computes and caches distance fields. They depend on no engine's paths. Not thread-safe."""

    def __init__(self) -> None:
        self.budget = math.inf  # how many more fields it may compute; after that, it gives straight-line distances
        self._pather = Pather()
        self._fields: LRUCache[tuple[Surface, Destination], DistanceField] = LRUCache(_CACHE_BYTES, _size_of)

    def field(self, surface: Surface, to: Destination, standing: Floats | None = None) -> DistanceField:
        """Returns the field for a destination. `standing` has the x, y, height and radius of units to go round."""
        surface = surface.under(to.area_rules)
        field = self._field(surface, to, standing)
        return surface.ending_beside_buildings(field) if surface.has_shapes else field

    def _field(self, surface: Surface, to: Destination, standing: Floats | None) -> DistanceField:
        if not (surface.has_map and to.walls):
            return DistanceField(to)
        if standing is not None and len(standing):
            return surface.compute_field(to, standing, self._pather)
        if (field := self._fields.get((surface, to))) is None:
            if self.budget <= 0:
                return DistanceField(to)
            field, self.budget = surface.compute_field(to, None, self._pather), self.budget - 1
            self._fields[surface, to] = field
        return field


def _size_of(field: DistanceField) -> int:
    return min(1000 + field.size, _CACHE_BYTES // 2)
