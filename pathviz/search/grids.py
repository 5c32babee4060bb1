"""Making grids, and updating them as the ground changes."""

from math import isqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathviz.jit import inner, kernel
from pathviz.records import Mask
from pathviz.search.grid import NO_REGION, STEP_X, STEP_Y, Grid
from pathviz.search.regions import UNFLOODED, Blocks, find_regions, flood, make_blocks, make_regions
from pathviz.world.blocked_tiles import widened
from pathviz.world.fixed import HALF_TILE, TILE
from pathviz.world.geometry import Box
from pathviz.world.ground import Blocked, Ground
from pathviz.world.passability import is_blocked


class GridKey(NamedTuple):
    """The settings that make one grid of a ground differ from another."""

    walls: int
    needed: int  # the squared clearance of an open node
    spacing: int


class LiveGrid:
    """A grid that is updated in place when its owner changes the blocked tiles."""

    def __init__(self, blocked: Blocked, key: GridKey) -> None:
        height, width = blocked.shape
        self._blocked, self._key, self._reach = blocked, key, isqrt(key.needed - 1)
        across, down = (width, height) if key.spacing == TILE else (2 * width + 1, 2 * height + 1)
        self.grid, self._blocks = _unlinked(np.zeros((down, across), bool), key.spacing)
        self.update(Box(0, 0, width - 1, height - 1))

    def update(self, changed: Box) -> Box:
        """Updates the grid after a change to these tiles. Returns the columns and rows whose moves may have changed."""
        grid, key = self.grid, self._key
        nodes = widened(_nodes_near(grid, changed, self._reach), 0, grid.width, grid.height)
        _find_open_nodes(grid, self._blocked, key, self._reach, nodes)
        # Open half-tile nodes are clear of walls by the unit's whole radius, so a diagonal between two of them never
        # crosses a wall. Insisting on open sides too would close gaps between corners that a wide unit does fit.
        linked = widened(nodes, 1, grid.width, grid.height)
        _link(grid, linked, key.spacing < TILE and key.needed > 1)
        find_regions(grid, self._blocks, linked)
        return linked


def tile_grid(ground: Ground, walls: int) -> Grid:
    return LiveGrid(ground.blocked, GridKey(int(walls), 1, TILE)).grid


def grid_of(is_open: Mask) -> Grid:
    grid, blocks = _unlinked(is_open, TILE)
    _link(grid, whole := Box(0, 0, grid.width - 1, grid.height - 1), False)
    find_regions(grid, blocks, whole)
    return grid


def label_regions(is_open: Mask, cut_corners: bool = False) -> NDArray[np.int32]:
    """Returns the regions of a mask, numbered from 1 in the order of their first nodes."""
    grid, _ = _unlinked(is_open, TILE)
    _link(grid, whole := Box(0, 0, grid.width - 1, grid.height - 1), cut_corners)
    flood(grid, whole, 1, 1, np.empty(is_open.size, np.int32))
    return grid.pieces.reshape(is_open.shape)


def _unlinked(is_open: Mask, spacing: int) -> tuple[Grid, Blocks]:
    height, width = is_open.shape
    moves, pieces = np.zeros(is_open.size, np.uint8), is_open.ravel() * np.int32(UNFLOODED)
    blocks = make_blocks(width, height)
    return Grid(moves, pieces, make_regions(blocks), width, height, spacing, spacing - HALF_TILE), blocks


@inner
def _nodes_near(grid: Grid, tiles: Box, reach: int) -> Box:
    """Returns the nodes within `reach` half tiles of these tiles, across and down. They may lie off the grid."""
    before, after = reach * HALF_TILE + grid.origin - grid.spacing + 1, reach * HALF_TILE + TILE - grid.origin
    left, top = (tiles.left * TILE - before) // grid.spacing, (tiles.top * TILE - before) // grid.spacing
    return Box(left, top, (tiles.right * TILE + after) // grid.spacing, (tiles.bottom * TILE + after) // grid.spacing)


@kernel
def _find_open_nodes(grid: Grid, blocked: Blocked, key: GridKey, reach: int, nodes: Box) -> None:
    """Opens all these nodes, and then closes those that are too near a blocked tile."""
    for row in range(nodes.top, nodes.bottom + 1):
        for column in range(nodes.left, nodes.right + 1):
            grid.pieces[row * grid.width + column] = UNFLOODED
    margin = reach // 2 + 1
    for y in range(nodes.top * grid.spacing // TILE - margin, nodes.bottom * grid.spacing // TILE + margin + 1):
        for x in range(nodes.left * grid.spacing // TILE - margin, nodes.right * grid.spacing // TILE + margin + 1):
            if is_blocked(blocked, key.walls, x, y):
                is_inside = _is_inside_wall(blocked, key.walls, x, y)
                _close_nodes_near(grid, key.needed, x, y, 0 if is_inside else reach, nodes)


@inner
def _is_inside_wall(blocked: Blocked, walls: int, x: int, y: int) -> bool:
    for step in range(4):
        if not is_blocked(blocked, walls, x + STEP_X[step], y + STEP_Y[step]):
            return False
    return True


@inner
def _close_nodes_near(grid: Grid, needed: int, x: int, y: int, reach: int, nodes: Box) -> None:
    near = _nodes_near(grid, Box(x, y, x, y), reach)
    for row in range(max(near.top, nodes.top), min(near.bottom, nodes.bottom) + 1):
        for column in range(max(near.left, nodes.left), min(near.right, nodes.right) + 1):
            across = max(abs((grid.origin + column * grid.spacing) // HALF_TILE - 2 * x - 1) - 1, 0)
            down = max(abs((grid.origin + row * grid.spacing) // HALF_TILE - 2 * y - 1) - 1, 0)
            if across * across + down * down < needed:
                grid.pieces[row * grid.width + column] = NO_REGION


@kernel
def _link(grid: Grid, nodes: Box, cut_corners: bool) -> None:
    for row in range(nodes.top, nodes.bottom + 1):
        for column in range(nodes.left, nodes.right + 1):
            moves = 0
            for step in range(8 if _is_open(grid, column, row) else 0):
                x, y = column + STEP_X[step], row + STEP_Y[step]
                is_clear = cut_corners or (_is_open(grid, x, row) and _is_open(grid, column, y))
                moves |= (is_clear and _is_open(grid, x, y)) << step
            grid.moves[row * grid.width + column] = moves


@inner
def _is_open(grid: Grid, column: int, row: int) -> bool:
    return 0 <= column < grid.width and 0 <= row < grid.height and grid.pieces[row * grid.width + column] != NO_REGION
