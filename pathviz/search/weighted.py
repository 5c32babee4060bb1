"""Weighted A*: f is g + weight × h, so it presses on towards the goal and leaves cheaper nodes unexpanded.

A closed node is not opened again. The heuristic under the weight is consistent, so even then the path costs at most
the weight times the best.
"""

from pathviz.jit import kernel
from pathviz.search import heap
from pathviz.search.astar import improving_steps
from pathviz.search.bits import lowest_bit
from pathviz.search.grid import Grid
from pathviz.search.memory import ACROSS, DOWN, SearchMemory, SearchStatus, close_upcoming, is_closed, octile, step_cost
from pathviz.timeline.algorithms import PERCENT


@kernel
def advance(search: SearchMemory, grid: Grid, budget: int) -> None:
    """Expands up to `budget` nodes."""
    progress = search.progress[0]
    while budget > 0 and progress.status == SearchStatus.RUNNING:
        budget -= 1
        column, row = close_upcoming(search, grid)
        if progress.status != SearchStatus.RUNNING:
            return
        parent = progress.latest
        steps = improving_steps(search, grid, parent)
        while steps:
            step, steps = lowest_bit(steps), steps & (steps - 1)
            index = parent + DOWN[step] * grid.width + ACROSS[step]
            if not is_closed(search, index):
                g = search.best[parent] + step_cost(search, parent, index, step)
                distance = octile(progress, column + ACROSS[step], row + DOWN[step])
                h = distance * progress.h_scale * progress.weight // PERCENT
                heap.offer(search, index, g, h, distance, parent, step)
        heap.choose_next(search)
