"""Tile costs, as searches and smoothing see them."""

import numpy as np

from pathviz.jit import inner
from pathviz.records import Bytes
from pathviz.search.grid import Grid
from pathviz.search.memory import NO_COSTS, STRAIGHT
from pathviz.world.fixed import TILE, clamp, length
from pathviz.world.ground import Terrain

_EVEN_GROUND = np.zeros((0, 0), np.uint8)


def costs_of(terrain: Terrain) -> Bytes:
    """Returns the tile costs, or an empty array if all are equal, since a kernel cannot take None."""
    return _EVEN_GROUND if terrain.costs is None else terrain.costs


def node_costs(tile_costs: Bytes | None, grid: Grid) -> Bytes:
    """Returns the cost of each node. A node on an edge between tiles takes the highest of their costs."""
    if tile_costs is None:
        return NO_COSTS
    if grid.spacing == TILE:
        return tile_costs.ravel()
    halves = np.pad(tile_costs.repeat(2, axis=0).repeat(2, axis=1), 1)
    rows = np.maximum(halves[:-1], halves[1:])
    return np.asarray(np.maximum(rows[:, :-1], rows[:, 1:]).ravel())


def least_step(costs: Bytes) -> int:
    """Returns the least factor on a step's length. The factor is the sum of the costs at the step's two ends."""
    return 2 * int(costs.min()) if len(costs) else 1


def unit_of(costs: Bytes) -> int:
    """Returns the g of a straight step that costs 1."""
    return 2 * STRAIGHT if len(costs) else STRAIGHT


@inner
def line_cost(tile_costs: Bytes, x: int, y: int, dx: int, dy: int) -> int:
    """Returns the cost of a line: for each tile that it crosses, the tile's cost times the length inside it."""
    height, width = tile_costs.shape
    column, row, whole, done, cost = x // TILE, y // TILE, length(dx, dy), 0, 0
    while done < whole:
        to_column = abs((column + (dx > 0)) * TILE - x) * whole // abs(dx) if dx else whole
        to_row = abs((row + (dy > 0)) * TILE - y) * whole // abs(dy) if dy else whole
        until = min(to_column, to_row, whole)
        cost += (until - done) * int(tile_costs[clamp(row, 0, height - 1), clamp(column, 0, width - 1)])
        column += (until == to_column) * (1 if dx > 0 else -1)
        row += (until == to_row) * (1 if dy > 0 else -1)
        done = until
    return cost
