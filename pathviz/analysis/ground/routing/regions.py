"""Regions, which tell at once that there is no route. They take a unit to be a little smaller than it is."""

import math

import numpy as np
from cachetools import LRUCache

from pathviz import limits
from pathviz.analysis.ground.exact_ground import exact_ground, regions_by_moves
from pathviz.analysis.ground.surface import SQUEEZE, Destination
from pathviz.analysis.ground.tile_surface import DEEPEST, TileSurface, nodes_near
from pathviz.records import Array
from pathviz.search.grid import NO_REGION, Grid
from pathviz.search.grids import GridKey, LiveGrid
from pathviz.world.clearance import clearance_needed
from pathviz.world.fixed import HALF_TILE, TILE, to_fixed
from pathviz.world.geometry import Box
from pathviz.world.ground import Blocked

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

    def do_tiles_part(self, surface: TileSurface, x: float, y: float, to: Destination, slack: float) -> bool:
        """True if blocked tiles leave no route from a point to a destination. It ignores the outlines of buildings."""
        grid = self._grid_of_tiles(surface, to)
        slack += DEEPEST * surface.has_shapes * bool(surface.are_blocked(np.array([to[:2]]), to.walls)[0])
        starts, ends = _open_near(grid, x, y, 0, 0), _open_near(grid, to.x, to.y, to.reach, slack)
        return set(grid.regions[grid.pieces[starts]].tolist()).isdisjoint(grid.regions[grid.pieces[ends]].tolist())

    def do_outlines_part(self, surface: TileSurface, x: float, y: float, to: Destination, slack: float) -> bool:
        """The same with the outlines. On a new version of the ground, this reads the whole map."""
        grid, key = _fitted_grid(surface, to), (to.walls, to.radius, to.whole_radius)
        if key not in self._fitted_regions or self._fitted_regions[key][0] is not grid:
            self._fitted_regions[key] = grid, regions_by_moves(grid).ravel()
        regions = self._fitted_regions[key][1]
        starts, ends = _open_near(grid, x, y, 0, 0), _open_near(grid, to.x, to.y, to.reach, slack)
        return set(regions[starts].tolist()).isdisjoint(regions[ends].tolist())

    def _grid_of_tiles(self, surface: TileSurface, to: Destination) -> Grid:
        blocked, needed = exact_ground(surface.ground).blocked, clearance_needed(to_fixed(_on_tiles(to)))
        key = GridKey(int(to.walls), needed, HALF_TILE if needed > 1 else TILE)
        if (key, blocked.shape) not in self._grids:
            self._grids[key, blocked.shape] = _FollowingGrid(blocked, key)
        return self._grids[key, blocked.shape].on(blocked)


def _on_tiles(to: Destination) -> float:
    return min(max(SQUEEZE * to.radius, limits.SMALLEST_RADIUS), limits.RADIUS)


def _fitted_grid(surface: TileSurface, to: Destination) -> Grid:
    return exact_ground(surface.ground).grid(to.walls, to.whole_radius or to.radius, _on_tiles(to))


def _open_near(grid: Grid, x: float, y: float, reach: float, slack: float) -> Array:
    """Returns the open nodes that a unit may be at when within reach of a point, or else as near as it can stand."""
    for depth in (_OWN_NODE, DEEPEST + slack + 2 * _OWN_NODE):
        nodes, apart = nodes_near(grid, x, y, reach + depth)
        is_open = grid.pieces[nodes] != NO_REGION
        nearest = apart[is_open].min(initial=math.inf)
        if nearest <= _OWN_NODE:
            break
    furthest = max(reach, nearest + slack if nearest > _OWN_NODE else 0) + _OWN_NODE
    return np.asarray(nodes[is_open & (apart <= furthest)])
