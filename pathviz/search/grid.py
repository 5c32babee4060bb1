"""The graph that a search runs on: for each node, which of its eight neighbours it leads to.

Units narrower than a tile search tile centres. Wider ones, and any that must get round standing units, search the
half-tile lattice of `world.clearance`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathviz.jit import inner
from pathviz.records import Array, Bytes, Ints, Mask
from pathviz.world.fixed import clamp

STEP_X = (1, 0, -1, 0, 1, -1, -1, 1)
STEP_Y = (0, 1, 0, -1, 1, 1, -1, -1)
FIRST_DIAGONAL = 4
NO_REGION = 0  # the region of a blocked node


class Grid(NamedTuple):
    """A search graph. Nodes are numbered row by row, and positions are fixed point."""

    moves: Bytes  # a bit for each step that may be taken from the node
    pieces: NDArray[np.int32]  # each node's piece (see `regions`); NO_REGION if it is blocked
    regions: NDArray[np.int32]  # each piece's region, which is the number of one piece in it
    width: int
    height: int
    spacing: int
    origin: int  # x and y of node 0


@inner
def is_open_at(grid: Grid, node: int) -> bool:
    return bool(grid.pieces[node] != NO_REGION)


@inner
def region_at(grid: Grid, node: int) -> int:
    return int(grid.regions[grid.pieces[node]])


def open_nodes(grid: Grid) -> Mask:
    """Returns a mask of the open nodes, indexed [row, column]."""
    return np.asarray(grid.pieces != NO_REGION).reshape(grid.height, grid.width)


def regions_of(grid: Grid) -> NDArray[np.int32]:
    """Returns each node's region, numbered from 1 and indexed [row, column]."""
    numbers = np.cumsum(grid.regions == np.arange(len(grid.regions)), dtype=np.int32) - 1
    return np.asarray(numbers[grid.regions][grid.pieces]).reshape(grid.height, grid.width)


@inner
def position_of(grid: Grid, column: int, row: int) -> tuple[int, int]:
    return grid.origin + column * grid.spacing, grid.origin + row * grid.spacing


@inner
def node_at(grid: Grid, x: int, y: int) -> tuple[int, int]:
    """Returns the column and row of the nearest node, open or not."""
    shift = grid.spacing // 2 - grid.origin
    return clamp((x + shift) // grid.spacing, 0, grid.width - 1), clamp((y + shift) // grid.spacing, 0, grid.height - 1)


def positions_of(grid: Grid, nodes: Array) -> Ints:
    rows, columns = np.divmod(np.asarray(nodes, np.int64), grid.width)
    return np.asarray(np.stack([columns, rows], axis=-1) * grid.spacing + grid.origin)
