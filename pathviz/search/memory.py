"""The memory of a search, and the steps that all algorithms share. A search can pause after any expansion.

**Costs are whole numbers.** Steps cost 408 and 577, whose ratio is √2 to six figures. Where tiles have costs, that is
multiplied by the sum of the costs at the step's two ends, so a way costs the same in both directions.

**Nothing is cleared.** Each search counts its g from a `zero` far below that of the search before. So whatever an
earlier one left in a node looks like a very costly path, and one comparison tells if a step improves on it.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from pathviz.jit import inlined, kernel
from pathviz.records import NONE, Array, Bytes, Int16, Int32, Ints, Record, Table
from pathviz.search.bits import non_negative
from pathviz.search.grid import FIRST_DIAGONAL, STEP_X, STEP_Y, Grid
from pathviz.timeline.algorithms import PERCENT
from pathviz.timeline.nodes import NodeAction
from pathviz.world.geometry import Box

STRAIGHT, DIAGONAL = 408, 577
ACROSS, DOWN = np.array(STEP_X), np.array(STEP_Y)  # a kernel looks a step up in an array without a branch
LENGTHS = np.array([STRAIGHT if step < FIRST_DIAGONAL else DIAGONAL for step in range(8)])
UNLIMITED = 2**62
RING, WIDE_RING = 2**11, 2**15  # powers of two above twice the costliest step: without tile costs, and with
NO_COSTS = np.zeros(0, np.uint8)
_HIGHEST_COST = 2**40
_LOWEST_ZERO = -(2**62)


class SearchStatus(IntEnum):
    RUNNING = 0
    FOUND = 1
    EXHAUSTED = 2
    GAVE_UP = 3


class NodeMark(IntEnum):
    OPEN = 0
    CLOSED = 1
    AVOIDED = 2


class Node(Record):
    parent: Int32
    later: Int32  # its neighbours in its bucket; or in a heap, `later` is its place
    earlier: Int32
    step: Int16  # the direction of the step that reached it
    mark: Int16


class HeapEntry(Record):
    key: int
    node: int


class SearchEvent(Record):
    """An entry in the log of a search's node events."""

    act: int
    node: int
    g: int
    parent: int


class SearchProgress(Record):
    zero: int
    status: int
    start: int
    goal_left: int  # any node in these columns and rows will do
    goal_top: int
    goal_right: int
    goal_bottom: int
    early_exploration: int
    sorted_open_list: int
    limit: int
    patience: int
    h_scale: int
    weight: int
    upcoming: int  # the open node that is expanded next; it is not in the list
    floor: int  # the bucket of `upcoming`, which is its f if the list is sorted
    ring_mask: int
    listed: int  # how many nodes are in the list
    expansions: int
    early: int  # how many nodes skipped the list
    latest: int  # the node last expanded
    nearest: int  # the expanded node that is nearest the goal
    nearest_distance: int
    nearest_expansion: int
    notes: int


class SearchRules(NamedTuple):
    early_exploration: int = 1
    sorted_open_list: int = 1  # if not, a node that is reached more cheaply keeps its old place in the list
    limit: int = UNLIMITED
    patience: int = UNLIMITED
    h_scale: int = 1  # h is this times the distance to the goal: what the cheapest tiles cost, or 0 for Dijkstra
    weight: int = PERCENT  # the factor on h, in weighted A*


class SearchMemory(NamedTuple):
    """The arrays of a search, which are reused by the next."""

    best: Ints  # each node's g, counted from `zero`
    nodes: Table[Node]
    progress: Table[SearchProgress]
    buckets: Array  # the newest node of each bucket, if the open list is a ring
    filled: Ints  # a bit for each bucket that has any
    heap: Table[HeapEntry]  # the open list, if it is a heap
    costs: Bytes = NO_COSTS  # of each node
    journal: Table[SearchEvent] = SearchEvent.table(0)  # empty if events are not wanted


def make_memory(nodes: int) -> SearchMemory:
    ring = np.zeros(WIDE_RING, np.int32), np.zeros(WIDE_RING // 64, np.int64)
    return SearchMemory(
        np.zeros(nodes, np.int64), Node.table(nodes), SearchProgress.table(), *ring, HeapEntry.table(nodes)
    )


@kernel
def begin(search: SearchMemory, grid: Grid, start: int, goal: Box, avoided: Ints, rules: SearchRules) -> None:
    """Starts a search from a node to a box of columns and rows, never entering the avoided nodes."""
    progress = search.progress[0]
    if progress.zero <= _LOWEST_ZERO:
        progress.zero = 0
        for index in range(len(search.best)):
            search.best[index] = 0
    progress.zero -= 2 * _HIGHEST_COST
    for index in avoided:
        search.best[index], search.nodes[index].mark = progress.zero, NodeMark.AVOIDED  # no step improves on that
    progress.ring_mask = (WIDE_RING if len(search.costs) else RING) - 1
    for bucket in range(progress.ring_mask + 1):
        search.buckets[bucket] = NONE
    for word in range((progress.ring_mask + 1) // 64):
        search.filled[word] = 0
    progress.goal_left, progress.goal_top, progress.goal_right, progress.goal_bottom = goal
    progress.early_exploration, progress.sorted_open_list = rules.early_exploration, rules.sorted_open_list
    progress.limit, progress.patience = rules.limit, rules.patience
    progress.h_scale, progress.weight = rules.h_scale, rules.weight
    progress.status, progress.latest = SearchStatus.RUNNING, NONE
    progress.start = progress.upcoming = progress.nearest = start
    progress.nearest_distance = octile(progress, start % grid.width, start // grid.width)
    progress.floor = progress.nearest_distance * rules.h_scale
    progress.listed = progress.expansions = progress.early = progress.nearest_expansion = progress.notes = 0
    reach(search, start, progress.zero, NONE, NONE)


@inlined
def to_goal(progress: SearchProgress, column: int, row: int) -> tuple[int, int]:
    """Returns how many columns and rows lie between a node and the goal."""
    across = max(progress.goal_left - column, column - progress.goal_right, 0)
    return across, max(progress.goal_top - row, row - progress.goal_bottom, 0)


@inlined
def octile(progress: SearchProgress, column: int, row: int) -> int:
    """Returns the distance to the goal if nothing were in the way."""
    across, down = to_goal(progress, column, row)
    return STRAIGHT * max(across, down) + (DIAGONAL - STRAIGHT) * min(across, down)


@inlined
def step_cost(search: SearchMemory, node: int, other: int, step: int) -> int:
    if len(search.costs):
        return int(LENGTHS[step] * search.costs[node] + LENGTHS[step] * search.costs[other])
    return int(LENGTHS[step])


@inlined
def is_seen(search: SearchMemory, index: int) -> bool:
    return bool(search.best[index] < search.progress[0].zero + _HIGHEST_COST)


@inlined
def is_closed(search: SearchMemory, index: int) -> bool:
    return is_seen(search, index) and search.nodes[index].mark == NodeMark.CLOSED


def seen_among(search: SearchMemory, first: int, last: int) -> Array:
    """Returns the nodes from `first` up to `last` that the search has reached or avoids."""
    return first + np.flatnonzero(search.best[first:last] < search.progress[0].zero + _HIGHEST_COST)


@inlined
def reach(search: SearchMemory, index: int, best: int, parent: int, step: int) -> None:
    node = search.nodes[index]
    search.best[index], node.parent, node.step, node.mark = best, parent, step, NodeMark.OPEN
    _log_event(search, NodeAction.REACH, index)


@inlined
def close_upcoming(search: SearchMemory, grid: Grid) -> tuple[int, int]:
    """Closes the upcoming node, and returns its column and row. Sets the status if that ends the search."""
    progress = search.progress[0]
    index = non_negative(progress.upcoming)
    search.nodes[index].mark, progress.latest, progress.upcoming = NodeMark.CLOSED, index, NONE
    progress.expansions += 1
    _log_event(search, NodeAction.EXPAND, index)
    row, column = divmod(index, non_negative(grid.width))
    distance = octile(progress, column, row)
    if distance < progress.nearest_distance:
        progress.nearest, progress.nearest_distance, progress.nearest_expansion = index, distance, progress.expansions
    if distance == 0:
        progress.status = SearchStatus.FOUND
        _log_event(search, NodeAction.END, index)
    elif progress.expansions >= min(progress.limit, progress.nearest_expansion + progress.patience):
        progress.status = SearchStatus.GAVE_UP
    return column, row


@inlined
def _log_event(search: SearchMemory, act: int, index: int) -> None:
    if len(search.journal):
        progress = search.progress[0]
        event = search.journal[progress.notes]
        event.act, event.node, event.parent = act, index, search.nodes[index].parent
        event.g = search.best[index] - progress.zero
        progress.notes += 1


def path_to(search: SearchMemory, end: int) -> Ints:
    """Returns the nodes from the start to a node that the search has reached."""
    nodes = np.empty((search.best[end] - search.progress[0].zero) // STRAIGHT + 1, np.int64)
    return nodes[follow_parents(search.nodes, int(end), nodes) :]


@kernel
def follow_parents(nodes: Table[Node], node: int, path: Ints) -> int:
    """Fills `path` backwards from its end, and returns where it begins."""
    first = len(path)
    while node != NONE:
        first -= 1
        path[first], node = node, nodes[node].parent
    return first
