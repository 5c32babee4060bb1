"""A map of tiles whose buildings have their true shapes, and not the tiles that they touch."""

import threading
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from pathviz import limits
from pathviz.analysis.ground import sliding
from pathviz.analysis.ground.sliding import BLOCK, OutlineArrays, Walker
from pathviz.analysis.ground.surface import SQUEEZE
from pathviz.records import Array, Bytes, Floats, Ints, Mask
from pathviz.search.grid import Grid
from pathviz.search.grids import GridKey, LiveGrid
from pathviz.search.regions import flood
from pathviz.world.buildings import buildings_touching, off_tile_buildings
from pathviz.world.clearance import clearance_needed
from pathviz.world.fixed import HALF_TILE, TILE, to_fixed
from pathviz.world.geometry import Box
from pathviz.world.ground import Blocked, Ground, Rect
from pathviz.world.mesh.box_tree import build_tree, overlapping
from pathviz.world.outlines.outline import corners_of

_LEAST_MARGIN = 0.05  # tiles; a unit slides in strides that are shorter than its margin
_CACHE_BYTES = 64 * limits.MEGABYTE


class ExactGround:
    """The walls of a ground in two parts: `buildings`, which do not cover whole tiles, and `blocked` without those."""

    def __init__(self, ground: Ground) -> None:
        self.ground, self.buildings = ground, off_tile_buildings(ground.buildings)

    @property
    def blocked(self) -> Blocked:
        return self._blocked_without_buildings if self.buildings else self.ground.blocked

    @cached_property
    def _blocked_without_buildings(self) -> Blocked:
        ground = self.ground
        on_tiles = {name: rect for name, rect in ground.buildings.items() if name not in self.buildings}
        return ground.blocked_within(Box(0, 0, ground.width - 1, ground.height - 1), on_tiles)

    @cached_property
    def _boxes(self) -> Floats:
        return _edges_of(np.array([*self.buildings.values()], np.float64))

    @cached_property
    def _arrays(self) -> OutlineArrays:
        outlines = [*map(corners_of, self.buildings.values())]
        firsts, bits = (
            np.cumsum([0, *map(len, outlines)]),
            np.array([*map(self.ground.bits_of, self.buildings)], np.int64),
        )
        corners = np.concatenate([np.zeros((0, 2)), *outlines])
        return OutlineArrays(self.blocked, corners, firsts, bits, build_tree(self._boxes))

    def stopping(self, walls: int, area: Rect) -> dict[str, Rect]:
        """Returns those of `buildings` near an area that have any of these bits."""
        near = buildings_touching(self.ground.buildings, area) if self.buildings else {}
        return {name: one for name, one in near.items() if name in self.buildings and self.ground.bits_of(name) & walls}

    def are_in_buildings(self, places: Floats, walls: int) -> Mask:
        """True for each x and y that is in one of `buildings` with any of these bits."""
        is_inside, buildings = np.zeros(len(places), bool), [*self.buildings.values()]
        rows, numbers = overlapping(self._arrays.tree, np.hstack([places, places])).T
        for number in np.unique(numbers[self._arrays.bits[numbers] & walls != 0]).tolist():
            own = rows[numbers == number]
            is_inside[own] |= buildings[number].distance_to(*places[own].T) == 0
        return is_inside

    def open_at_centres(self, walls: int) -> Mask:
        """True for each tile whose centre is in no wall with any of these bits."""
        is_open = self.blocked & walls == 0
        rows, columns = np.nonzero(is_open & ~self.ground.open_to(walls))
        if len(rows):
            is_open[rows, columns] = ~self.are_in_buildings(
                np.column_stack([columns, rows]).astype(np.float64) + 0.5, walls
            )
        return np.asarray(is_open)

    def grid(self, walls: int, radius: float, on_tiles: float, is_fine: bool = False) -> Grid:
        """Returns the grid for units of this radius, which keep `on_tiles` away from blocked tiles.

        The grid's regions are those of the tiles alone.
        """
        needed = clearance_needed(to_fixed(on_tiles))
        # A door that a unit fits must have a move through it, so nodes are no further apart than a unit is wide.
        key = GridKey(int(walls), needed, HALF_TILE if is_fine or needed > 1 or radius < 0.5 else TILE)
        walker = _walker(walls, radius)._replace(tile_margin=SQUEEZE * min(on_tiles, radius))
        with _lock:
            last = _last_fitted.get((key, walker))
        if last is None or last.ground is not self.ground:
            last = self._fitted(LiveGrid(self.blocked, key).grid, walker, last)
            with _lock:
                _last_fitted[key, walker] = last
        return last.grid

    def _fitted(self, grid: Grid, walker: Walker, last: "_FittedGrid | None") -> "_FittedGrid":
        """Fits a grid of the tiles to the outlines. Of another version of the last ground, it redoes what differs."""
        ground, areas, shut = self.ground, self._boxes, np.zeros(len(grid.moves), np.uint8)
        is_same_map = last is not None and last.ground.terrain.tiles.shape == ground.terrain.tiles.shape
        if last is not None and is_same_map and ground.has_same_kinds_of_gate(last.ground):
            areas, shut = _edges_of(np.array(ground.areas_changed_since(last.ground), np.float64)), last.shut.copy()
        blocks = _blocks_near(grid, areas, walker.margin / SQUEEZE + 3)
        sliding.find_shut_moves(self._arrays, walker, grid, blocks, self._room_for_all(), shut)
        sliding.shut_moves(grid, np.flatnonzero(shut), shut)
        return _FittedGrid(ground, grid, shut)

    def rule_out_hidden(self, points: Floats, nodes: Floats, totals: Floats, walls: int, radius: float) -> None:
        """Makes each point's least total infinite, until it is that of a node which no building hides from it."""
        reach = float(np.abs(nodes - points[:, None]).max(initial=0)) + 1
        points, nodes = (np.array(one, np.float64, order="C") for one in (points, nodes))
        sliding.rule_out_hidden(
            self._arrays, _walker(walls, radius), points, nodes, reach, self._room_for_all(), totals
        )

    def _room_for_all(self) -> Ints:
        return np.empty(len(self.buildings), np.int64)


@lru_cache(4)
def exact_ground(ground: Ground) -> ExactGround:
    return ExactGround(ground)


def regions_by_moves(grid: Grid) -> Array:
    """Returns the region of each node of a fitted grid, numbered from 1 and indexed [row, column]."""
    copy = grid._replace(pieces=grid.pieces.copy())
    flood(copy, Box(0, 0, grid.width - 1, grid.height - 1), 1, 1, np.empty(len(grid.moves), np.int32))
    return copy.pieces.reshape(grid.height, grid.width)


class _FittedGrid(NamedTuple):
    ground: Ground
    grid: Grid
    shut: Bytes


_lock = threading.Lock()
_last_fitted: LRUCache[tuple[GridKey, Walker], _FittedGrid] = LRUCache(
    _CACHE_BYTES, lambda one: min(6 * len(one.shut), _CACHE_BYTES // 4)
)


def _walker(walls: int, radius: float) -> Walker:
    return Walker(int(walls), float(max(SQUEEZE * radius, _LEAST_MARGIN)), -1.0)


def _edges_of(rects: Floats) -> Floats:
    rects = rects.reshape(-1, 4)
    return np.hstack([rects[:, :2], rects[:, :2] + rects[:, 2:]])


def _blocks_near(grid: Grid, boxes: Floats, reach: float) -> Ints:
    """Returns the column and the row of each block of nodes that is within reach of any of these boxes."""
    is_near = np.zeros((grid.height // BLOCK + 1, grid.width // BLOCK + 1), bool)
    blocks = (boxes + reach * np.array([-1, -1, 1, 1])) * TILE / (BLOCK * grid.spacing) + (0, 0, 1, 1)
    for left, top, right, bottom in blocks.clip(0).astype(np.int64).tolist():
        is_near[top:bottom, left:right] = True
    return np.ascontiguousarray(np.argwhere(is_near)[:, ::-1])
