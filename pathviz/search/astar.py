"""A* on a grid. With no heuristic it is Dijkstra's search, and run from the goal outwards that makes a flow field.

Three things make it fast, besides those that `memory` describes for every search.

**The open list is a ring of buckets**, one for each value of f. The heuristic is consistent, so every open node has an
f within two steps of the node being expanded, and a small ring holds them all. Each bucket is a list threaded through
the nodes themselves. In a corridor most are empty, so a bit for each lets 64 be passed over at once.

      floor                         f grows this way, and wraps round
        v
    | 3 | . | . | 1 | . | 2 | . | . |       pop: the newest node of the first bucket that has any

**Early exploration.** The best successor of a node is held back. If no open node is cheaper it is expanded next, and
never enters the list. On open ground that is most expansions.

**Indices are known not to be negative**, by `natural`. Otherwise every look at an array tests whether to count from its
end.
"""

import numpy as np

from pathviz.jit import inlined, kernel
from pathviz.records import NONE
from pathviz.search.bits import IN_WORD, WORD_SHIFT, lowest_bit, non_negative
from pathviz.search.grid import Grid
from pathviz.search.memory import (
    ACROSS,
    DOWN,
    UNLIMITED,
    NodeMark,
    SearchMemory,
    SearchStatus,
    close_upcoming,
    is_seen,
    octile,
    reach,
    step_cost,
)


@kernel
def advance(search: SearchMemory, grid: Grid, budget: int) -> None:
    """Expands up to `budget` nodes."""
    progress = search.progress[0]
    while budget > 0 and progress.status == SearchStatus.RUNNING:
        budget -= 1
        column, row = close_upcoming(search, grid)
        if progress.status == SearchStatus.RUNNING:
            best, best_f = _open_successors(search, grid, column, row)
            _choose_next(search, best, best_f)


@inlined
def improving_steps(search: SearchMemory, grid: Grid, parent: int) -> int:
    """Returns a bit for each step that is the cheapest way so far to the node that it leads to."""
    steps = 0
    for step in range(8):
        if grid.moves[parent] >> step & 1:
            other = non_negative(parent + DOWN[step] * grid.width + ACROSS[step])
            if search.best[parent] + step_cost(search, parent, other, step) < search.best[other]:
                steps |= 1 << step
    return steps


@inlined
def _open_successors(search: SearchMemory, grid: Grid, column: int, row: int) -> tuple[int, int]:
    """Opens the successors that the latest node improves. The best is not listed, but returned with its f."""
    progress = search.progress[0]
    parent, best, best_f = non_negative(progress.latest), NONE, UNLIMITED
    steps = improving_steps(search, grid, parent)
    while steps:
        step, steps = lowest_bit(steps), steps & (steps - 1)
        index = non_negative(parent + DOWN[step] * grid.width + ACROSS[step])
        g = search.best[parent] + step_cost(search, parent, index, step)
        h = octile(progress, column + ACROSS[step], row + DOWN[step]) * progress.h_scale
        if is_seen(search, index):
            if not progress.sorted_open_list:
                if search.nodes[index].mark == NodeMark.OPEN:
                    reach(search, index, g, parent, step)
                continue
            remove_open(search, index, search.best[index] - progress.zero + h)
        reach(search, index, g, parent, step)
        f = max(g - progress.zero + h, progress.floor)
        if f <= best_f:
            index, f, best, best_f = best, best_f, index, f
        if index != NONE:
            push_open(search, index, f)
    return best, best_f


@inlined
def _choose_next(search: SearchMemory, best: int, best_f: int) -> None:
    progress = search.progress[0]
    if best != NONE and not progress.early_exploration:
        push_open(search, best, best_f)
        best, best_f = NONE, UNLIMITED
    if best == NONE and progress.listed == 0:
        progress.status = SearchStatus.EXHAUSTED
        return
    progress.floor = _least_f(search, best_f)
    if progress.floor == best_f:
        progress.upcoming = best
        progress.early += 1
        return
    if best != NONE:
        push_open(search, best, best_f)
    progress.upcoming = search.buckets[_bucket_of(search, progress.floor)]
    remove_open(search, progress.upcoming, progress.floor)


@inlined
def _least_f(search: SearchMemory, ceiling: int) -> int:
    """Returns the least f in the open list, or the ceiling if that is lower."""
    f = search.progress[0].floor
    while f < ceiling:
        ahead = search.filled[_bucket_of(search, f) >> WORD_SHIFT] >> (f & IN_WORD)
        if ahead:
            return min(f + lowest_bit(ahead), ceiling)
        f = (f | IN_WORD) + 1
    return ceiling


@inlined
def _bucket_of(search: SearchMemory, f: int) -> int:
    return non_negative(f & search.progress[0].ring_mask)


@inlined
def push_open(search: SearchMemory, index: int, f: int) -> None:
    node, bucket = search.nodes[non_negative(index)], _bucket_of(search, f)
    node.later, node.earlier = NONE, search.buckets[bucket]
    if node.earlier != NONE:
        search.nodes[non_negative(node.earlier)].later = index
    search.buckets[bucket] = index
    search.filled[bucket >> WORD_SHIFT] |= np.int64(1) << (bucket & IN_WORD)
    search.progress[0].listed += 1


@inlined
def remove_open(search: SearchMemory, index: int, f: int) -> None:
    node, bucket = search.nodes[non_negative(index)], _bucket_of(search, f)
    if node.later == NONE:
        search.buckets[bucket] = node.earlier
        search.filled[bucket >> WORD_SHIFT] ^= np.int64(node.earlier == NONE) << (bucket & IN_WORD)
    else:
        search.nodes[non_negative(node.later)].earlier = node.earlier
    if node.earlier != NONE:
        search.nodes[non_negative(node.earlier)].later = node.later
    search.progress[0].listed -= 1
