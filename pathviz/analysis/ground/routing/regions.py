"""Regions, which tell at once that there is no route. They take a unit to be a little smaller than it is."""

import numpy as np
from cachetools import LRUCache

from pathviz import limits
from pathviz.analysis.ground.exact_ground import exact_ground, regions_by_moves
from pathviz.analysis.ground.surface import SQUEEZE, Destination
from pathviz.analysis.ground.tile_surface import TileSurface, nodes_near
from pathviz.records import Array
from pathviz.search.grid import NO_REGION, Grid
from pathviz.search.grids import GridKey, LiveGrid
from pathviz.world.clearance import clearance_needed
from pathviz.world.fixed import HALF_TILE, TILE, to_fixed
from pathviz.world.geometry import Box
from pathviz.world.ground import Blocked, Point

_GRIDS_KEPT = 6
_OWN_NODE = 0.75  # tiles; a unit that fits has an open node this near


class _FollowingGrid:
    """A grid that redoes only what differs when it is given other tiles."""

    def __init__(self, blocked: Blocked, key: GridKey) -> None:
        self.source, self._own = blocked, blocked.copy()
        self._live = LiveGrid(self._own, key)

    def on(self, blocked: Blocked) -> Grid:
        if blocked is not self.source:
            differs = blocked != self._own
            rows, columns = np.flatnonzero(differs.any(axis=1)), np.flatnonzero(differs.any(axis=0))
            self.source, self._own[:] = blocked, blocked
            if len(rows):
                self._live.update(Box(int(columns[0]), int(rows[0]), int(columns[-1]), int(rows[-1])))
        return self._live.grid


class RouteRegions:
    """Keeps a grid for each size of unit, from one version of the ground to the next."""

    def __init__(self) -> None:
        self._grids: LRUCache[tuple[GridKey, tuple[int, ...]], _FollowingGrid] = LRUCache(_GRIDS_KEPT)
        self._fitted_regions: LRUCache[tuple[int, float, float], tuple[Grid, Array]] = LRUCache(_GRIDS_KEPT)

    def do_tiles_part(self, surface: TileSurface, start: Point, to: Destination) -> bool:
        """True if blocked tiles leave no route from a place where a unit fits to any within a destination's reach."""
        grid = self._grid_of_tiles(surface, to)
        starts, ends = _open_near(grid, *start, 0), _open_near(grid, to.x, to.y, to.reach)
        return _are_apart(grid.regions[grid.pieces[starts]], grid.regions[grid.pieces[ends]])

    def do_outlines_part(self, surface: TileSurface, start: Point, to: Destination) -> bool:
        """The same with the outlines of buildings. On a new version of the ground, this reads the whole map."""
        radius, key = to.whole_radius or to.radius, (to.walls, to.radius, to.whole_radius)
        grid = exact_ground(surface.ground).grid(to.walls, radius, _on_tiles(to))
        if key not in self._fitted_regions or self._fitted_regions[key][0] is not grid:
            self._fitted_regions[key] = grid, regions_by_moves(grid).ravel()
        regions = self._fitted_regions[key][1]
        return _are_apart(regions[_open_near(grid, *start, 0)], regions[_open_near(grid, to.x, to.y, to.reach)])

    def _grid_of_tiles(self, surface: TileSurface, to: Destination) -> Grid:
        blocked, needed = exact_ground(surface.ground).blocked, clearance_needed(to_fixed(_on_tiles(to)))
        key = GridKey(int(to.walls), needed, HALF_TILE if needed > 1 else TILE)
        if (key, blocked.shape) not in self._grids:
            self._grids[key, blocked.shape] = _FollowingGrid(blocked, key)
        return self._grids[key, blocked.shape].on(blocked)


def _on_tiles(to: Destination) -> float:
    return min(max(SQUEEZE * to.radius, limits.SMALLEST_RADIUS), limits.RADIUS)


def _open_near(grid: Grid, x: float, y: float, reach: float) -> Array:
    """Returns the open nodes that a unit within reach of a point may be at."""
    nodes, apart = nodes_near(grid, x, y, reach + _OWN_NODE)
    return np.asarray(nodes[(grid.pieces[nodes] != NO_REGION) & (apart <= reach + _OWN_NODE)])


def _are_apart(starts: Array, ends: Array) -> bool:
    return bool(len(starts) and len(ends)) and set(starts.tolist()).isdisjoint(ends.tolist())
