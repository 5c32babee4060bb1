"""A binary heap, as the open list of searches whose f can fall or jump, which a ring of buckets cannot hold.

A node knows its place in it, so one that is reached more cheaply moves up and is never there twice. Of nodes with the
same f, the nearest to the goal comes first.
"""

from pathviz.jit import inlined
from pathviz.search.bits import non_negative
from pathviz.search.memory import SearchMemory, SearchStatus, is_seen, reach

_TIE_BITS = 23  # enough for the distance across the largest grid


@inlined
def offer(search: SearchMemory, index: int, g: int, h: int, distance: int, parent: int, step: int) -> None:
    """Adds a node to the heap, or moves it up. The node must not be closed, and `g` must improve on its own."""
    progress = search.progress[0]
    if is_seen(search, index):
        place = int(search.nodes[index].later)
    else:
        place = progress.listed
        progress.listed += 1
    reach(search, index, g, parent, step)
    _sift_up(search, place, (g - progress.zero + h) << _TIE_BITS | distance, index)


@inlined
def choose_next(search: SearchMemory) -> None:
    """Pops the best node into `upcoming`. The hole sinks to the bottom without branching; the last entry fills it."""
    progress, heap = search.progress[0], search.heap
    if progress.listed == 0:
        progress.status = SearchStatus.EXHAUSTED
        return
    progress.upcoming, last = heap[0].node, progress.listed - 1
    progress.listed, hole, child = last, 0, 1
    while child < last:
        child = non_negative(child + (heap[non_negative(child + 1)].key < heap[non_negative(child)].key))
        _put(search, hole, heap[child].key, heap[child].node)
        hole, child = child, 2 * child + 1
    if hole < last:
        _sift_up(search, hole, heap[last].key, heap[last].node)


@inlined
def _sift_up(search: SearchMemory, place: int, key: int, index: int) -> None:
    while place > 0 and key < search.heap[(place - 1) >> 1].key:
        above = search.heap[(place - 1) >> 1]
        _put(search, place, above.key, above.node)
        place = (place - 1) >> 1
    _put(search, place, key, index)


@inlined
def _put(search: SearchMemory, place: int, key: int, index: int) -> None:
    entry = search.heap[non_negative(place)]
    entry.key, entry.node, search.nodes[non_negative(index)].later = key, index, place
