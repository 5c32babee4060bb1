"""Data that searches compute from a grid and cache. None of it is simulation state."""

import numpy as np
from cachetools import LRUCache

from pathviz import limits
from pathviz.records import Bytes, Ints
from pathviz.search.costs import node_costs
from pathviz.search.flow import FlowField
from pathviz.search.grid import Grid
from pathviz.search.jump_board import JumpTable, jump_table_of, repack
from pathviz.world.geometry import Box

_FIELD_BYTES = 64 * limits.MEGABYTE


class GridCache:
    """The node costs, the jump table and the flow fields of one grid."""

    def __init__(self, grid: Grid, tile_costs: Bytes | None) -> None:
        self.grid, self.costs = grid, node_costs(tile_costs, grid)
        self.fields: LRUCache[Box, FlowField] = LRUCache(max(_FIELD_BYTES // len(grid.moves), 2))  # by their goals
        self._board: JumpTable | None = None
        self._patched: Box | None = None  # where the jump table was changed for the nodes that the last search avoided

    def board(self, avoided: Ints) -> JumpTable:
        """Returns the jump table with these nodes avoided. It is valid until the next call."""
        board = self._board = self._board or jump_table_of(self.grid)
        if self._patched is not None:
            repack(board, self.grid, self._patched)
        self._patched = None
        if len(avoided):
            rows, columns = np.divmod(avoided, self.grid.width)
            self._patched = Box(columns.min(), rows.min(), columns.max(), rows.max())
            repack(board, self.grid, self._patched, avoided)
        return board

    def update(self, changed: Box) -> None:
        """Updates the cache after a change to the moves of these columns and rows, ends included."""
        self.fields.clear()
        if self._board is not None:
            repack(self._board, self.grid, changed)
