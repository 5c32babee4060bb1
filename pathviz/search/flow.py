"""Flow fields: Dijkstra's search from the goal outwards, to the end of its region.

Each node's parent is then its next step to the goal, so one search serves every start.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathviz.jit import kernel
from pathviz.records import NONE, Ints
from pathviz.search import astar, memory
from pathviz.search.grid import Grid, is_open_at
from pathviz.search.memory import ACROSS, DOWN, UNLIMITED, SearchMemory, SearchRules
from pathviz.world.geometry import Box


class FlowField(NamedTuple):
    arrows: NDArray[np.int8]  # the step by which each node was reached, so the way to go is against it
    expansions: int


@kernel
def begin(search: SearchMemory, grid: Grid, goal: Box, no_nodes: Ints) -> None:
    """Starts a search from every open node of the goal, which must have one. `astar.advance` continues it."""
    has_begun, off_the_grid = False, Box(-1, -1, -1, -1)
    for row in range(goal.top, goal.bottom + 1):
        for node in range(row * grid.width + goal.left, row * grid.width + goal.right + 1):
            if is_open_at(grid, node) and has_begun:
                memory.reach(search, node, search.progress[0].zero, NONE, NONE)
                astar.push_open(search, node, 0)
            elif is_open_at(grid, node):
                memory.begin(search, grid, node, off_the_grid, no_nodes, SearchRules(1, 1, UNLIMITED, UNLIMITED, 0, 0))
                has_begun = True


def field_of(search: SearchMemory, grid: Grid) -> FlowField:
    """Returns the field of a finished search. Its arrows are valid only for nodes that lead to the goal."""
    return FlowField(search.nodes["step"][: len(grid.moves)].astype(np.int8), int(search.progress[0].expansions))


def way_from(field: FlowField, grid: Grid, start: int) -> Ints:
    """Returns the nodes from the start to the goal."""
    path = np.empty(field.expansions, np.int64)
    return path[: _follow_arrows(field.arrows, grid.width, start, path)]


@kernel
def _follow_arrows(arrows: NDArray[np.int8], width: int, node: int, path: Ints) -> int:
    path[0], count = node, 1
    while arrows[node] != NONE:
        node -= DOWN[arrows[node]] * width + ACROSS[arrows[node]]
        path[count], count = node, count + 1
    return count
