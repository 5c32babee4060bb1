"""Theta*: A* in which a node's parent may be any node that it can see, so paths run at any angle.

    start o-----------_           A successor is first offered the parent of the node being expanded.
          ######       o goal     Only if the unit's whole width cannot pass along that line does it
                                  take the grid's own step.

Its path is never longer than the best along the grid, but need not be the shortest at any angle. Lengths are rounded
up, which keeps the triangle inequality, and so the heuristic consistent.
"""

from typing import NamedTuple

from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.search import heap
from pathviz.search.grid import Grid, position_of
from pathviz.search.memory import (
    ACROSS,
    DOWN,
    LENGTHS,
    STRAIGHT,
    SearchMemory,
    SearchStatus,
    close_upcoming,
    is_closed,
    to_goal,
)
from pathviz.search.smoothing import Agent, passes_avoided
from pathviz.world.fixed import isqrt
from pathviz.world.ground import Blocked
from pathviz.world.passability import can_move_far


class SightCheck(NamedTuple):
    traveller: Agent
    blocks: Blocked  # the coarse blocks of its ground, for checking long lines quickly


@kernel
def advance(search: SearchMemory, grid: Grid, sight: SightCheck, budget: int) -> None:
    """Expands up to `budget` nodes."""
    progress = search.progress[0]
    while budget > 0 and progress.status == SearchStatus.RUNNING:
        budget -= 1
        column, row = close_upcoming(search, grid)
        if progress.status != SearchStatus.RUNNING:
            return
        for step in range(8):
            if grid.moves[progress.latest] >> step & 1:
                _try_step(search, grid, sight, column + ACROSS[step], row + DOWN[step], step)
        heap.choose_next(search)


@inner
def _try_step(search: SearchMemory, grid: Grid, sight: SightCheck, column: int, row: int, step: int) -> None:
    progress, index = search.progress[0], row * grid.width + column
    if is_closed(search, index):
        return
    parent, grandparent = progress.latest, int(search.nodes[progress.latest].parent)
    g = search.best[parent] + LENGTHS[step]
    if grandparent != NONE:
        far_row, far_column = divmod(grandparent, grid.width)
        direct = search.best[grandparent] + _straight_line(column - far_column, row - far_row)
        if direct >= search.best[index]:
            return  # the step is no shorter than the line, so there is no need to look
        (x, y), (far_x, far_y) = position_of(grid, column, row), position_of(grid, far_column, far_row)
        if _sees(sight, far_x, far_y, x, y):
            parent, g = grandparent, direct
    if g < search.best[index]:
        across, down = to_goal(progress, column, row)
        h = _straight_line(across, down)
        heap.offer(search, index, g, h, h, parent, step)


@inner
def _sees(sight: SightCheck, x: int, y: int, to_x: int, to_y: int) -> bool:
    one, dx, dy = sight.traveller, to_x - x, to_y - y
    return passes_avoided(one, x, y, dx, dy) and can_move_far(
        one.blocked, sight.blocks, one.walls, one.radius, x, y, dx, dy
    )


@inner
def _straight_line(across: int, down: int) -> int:
    squared = (across * across + down * down) * STRAIGHT**2
    return isqrt(squared - 1) + 1 if squared else 0
