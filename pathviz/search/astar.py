"""A* on a grid, resumable one expansion at a time.

Three things make it quick.

**The open list is a ring of buckets**, one for each value of f. Steps cost 408 and 577, whose ratio is √2 to six
figures, so f is a whole number. The heuristic is consistent, so every open node has an f within two diagonals of the
node being expanded, and a small ring holds them all. Each bucket is a list threaded through the nodes themselves.

      floor                         f grows this way, and wraps round
        v
    | 3 | . | . | 1 | . | 2 | . | . |       pop: the newest node of the first bucket that has any

**Early exploration.** The best successor of a node is held back. If no open node is cheaper it is expanded next, and
never enters the list. On open ground that is most expansions.

**Nothing is cleared.** Nodes and buckets carry the serial number of the search that last wrote them; any other number
means unseen, or empty.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Int16, Int32, Ints, Record, Table
from pathviz.search.grid import FIRST_DIAGONAL, STEP_X, STEP_Y, Grid
from pathviz.world.geometry import Box

STRAIGHT, DIAGONAL = 408, 577
RING = 2048  # a power of two above 2 × DIAGONAL
UNLIMITED = 2**62
_LAST_SERIAL = 2**31 - 1


class Status(IntEnum):
    RUNNING = 0
    FOUND = 1
    EXHAUSTED = 2
    GAVE_UP = 3


class Mark(IntEnum):
    OPEN = 0
    CLOSED = 1
    AVOIDED = 2


class Node(Record):
    g: int
    serial: Int32
    later: Int32  # its neighbours in its bucket
    earlier: Int32
    step: Int16  # the step that led here from its parent
    mark: Int16


class Bucket(Record):
    serial: Int32
    newest: Int32


class Progress(Record):
    serial: int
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
    upcoming: int  # the open node that is expanded next; it is in no bucket
    floor: int  # the bucket that it came from, which is its f if the list is sorted
    listed: int  # how many nodes are in buckets
    expansions: int
    early: int  # how many nodes skipped the list
    latest: int  # the node last expanded
    nearest: int  # the expanded node with the least h
    nearest_h: int
    nearest_expansion: int


class Rules(NamedTuple):
    early_exploration: int = 1
    sorted_open_list: int = 1  # if not, a node that is reached more cheaply keeps its old place in the list
    limit: int = UNLIMITED
    patience: int = UNLIMITED


class Search(NamedTuple):
    """The memory of a search, used again and again."""

    nodes: Table[Node]
    buckets: Table[Bucket]
    progress: Table[Progress]


def make_search(nodes: int) -> Search:
    return Search(Node.table(nodes), Bucket.table(RING), Progress.table())


@inner
def heuristic(progress: Progress, column: int, row: int) -> int:
    """The octile distance to the goal."""
    across = max(progress.goal_left - column, column - progress.goal_right, 0)
    down = max(progress.goal_top - row, row - progress.goal_bottom, 0)
    return STRAIGHT * max(across, down) + (DIAGONAL - STRAIGHT) * min(across, down)


@kernel
def begin(search: Search, grid: Grid, start: int, goal: Box, avoided: Ints, rules: Rules) -> None:
    """Starts a search from a node to a box of columns and rows, never entering the avoided nodes."""
    progress = search.progress[0]
    if progress.serial == _LAST_SERIAL:
        _forget(search)
    progress.serial += 1
    for index in avoided:
        search.nodes[index].serial, search.nodes[index].mark = progress.serial, Mark.AVOIDED
    node = search.nodes[start]
    node.serial, node.mark, node.g, node.step = progress.serial, Mark.OPEN, 0, NONE
    progress.goal_left, progress.goal_top, progress.goal_right, progress.goal_bottom = goal
    progress.early_exploration, progress.sorted_open_list, progress.limit, progress.patience = rules
    progress.status = Status.RUNNING
    progress.start = progress.upcoming = progress.nearest = start
    progress.floor = progress.nearest_h = heuristic(progress, start % grid.width, start // grid.width)
    progress.listed = progress.expansions = progress.early = progress.nearest_expansion = 0
    progress.latest = NONE


@kernel
def advance(search: Search, grid: Grid, budget: int) -> int:
    """Expands up to `budget` nodes, and returns the status."""
    progress = search.progress[0]
    while budget > 0 and progress.status == Status.RUNNING:
        budget -= 1
        node = search.nodes[progress.upcoming]
        node.mark, progress.latest = Mark.CLOSED, progress.upcoming
        progress.expansions += 1
        row = progress.latest // grid.width
        column = progress.latest - row * grid.width
        h = heuristic(progress, column, row)
        if h < progress.nearest_h:
            progress.nearest, progress.nearest_h, progress.nearest_expansion = progress.latest, h, progress.expansions
        progress.upcoming = NONE
        if h == 0:
            progress.status = Status.FOUND
        elif progress.expansions >= min(progress.limit, progress.nearest_expansion + progress.patience):
            progress.status = Status.GAVE_UP
        else:
            best, best_f = _open_successors(search, grid, column, row)
            _choose_next(search, best, best_f)
    return progress.status


@inner
def _open_successors(search: Search, grid: Grid, column: int, row: int) -> tuple[int, int]:
    """Lists the successors that this node improves, but for the best, which is returned with its f."""
    progress = search.progress[0]
    parent = row * grid.width + column
    moves, parent_g = grid.moves[parent], search.nodes[parent].g
    best, best_f = NONE, UNLIMITED
    for step in range(8):
        if not moves >> step & 1:
            continue
        index = parent + STEP_Y[step] * grid.width + STEP_X[step]
        node, g = search.nodes[index], parent_g + (STRAIGHT if step < FIRST_DIAGONAL else DIAGONAL)
        seen = node.serial == progress.serial
        if seen and (node.g <= g or node.mark != Mark.OPEN):
            continue
        if seen and not progress.sorted_open_list:
            node.g, node.step = g, step
            continue
        h = heuristic(progress, column + STEP_X[step], row + STEP_Y[step])
        if seen:
            _unlist(search, node, node.g + h)
        node.serial, node.mark, node.g, node.step = progress.serial, Mark.OPEN, g, step
        f = max(g + h, progress.floor)
        if f <= best_f:
            index, f, best, best_f = best, best_f, index, f
        if index != NONE:
            _list(search, index, f)
    return best, best_f


@inner
def _choose_next(search: Search, best: int, best_f: int) -> None:
    progress = search.progress[0]
    if best != NONE and not progress.early_exploration:
        _list(search, best, best_f)
        best, best_f = NONE, UNLIMITED
    if best == NONE and progress.listed == 0:
        progress.status = Status.EXHAUSTED
        return
    floor = progress.floor
    while floor < best_f and _newest(search, floor) == NONE:
        floor += 1
    progress.floor = floor
    if floor == best_f:
        progress.upcoming = best
        progress.early += 1
        return
    if best != NONE:
        _list(search, best, best_f)
    progress.upcoming = _newest(search, floor)
    _unlist(search, search.nodes[progress.upcoming], floor)


@inner
def _newest(search: Search, f: int) -> int:
    bucket = search.buckets[f & (RING - 1)]
    return int(bucket.newest) if bucket.serial == search.progress[0].serial else NONE


@inner
def _list(search: Search, index: int, f: int) -> None:
    node, bucket = search.nodes[index], search.buckets[f & (RING - 1)]
    node.later, node.earlier = NONE, _newest(search, f)
    if node.earlier != NONE:
        search.nodes[node.earlier].later = index
    bucket.serial, bucket.newest = search.progress[0].serial, index
    search.progress[0].listed += 1


@inner
def _unlist(search: Search, node: Node, f: int) -> None:
    if node.later == NONE:
        search.buckets[f & (RING - 1)].newest = node.earlier
    else:
        search.nodes[node.later].earlier = node.earlier
    if node.earlier != NONE:
        search.nodes[node.earlier].later = node.later
    search.progress[0].listed -= 1


@inner
def _forget(search: Search) -> None:
    for index in range(len(search.nodes)):
        search.nodes[index].serial = 0
    for index in range(RING):
        search.buckets[index].serial = 0
    search.progress[0].serial = 0


def path_to(search: Search, grid: Grid, end: int) -> Ints:
    """The nodes from the start to one that the search has seen."""
    nodes = np.empty(search.nodes[end].g // STRAIGHT + 1, np.int64)
    return nodes[follow_parents(search, grid, int(end), nodes) :]


@kernel
def follow_parents(search: Search, grid: Grid, node: int, nodes: Ints) -> int:
    """Fills `nodes` backwards from its end, and returns where the path begins."""
    first = len(nodes) - 1
    nodes[first] = node
    while search.nodes[node].step != NONE:
        step = search.nodes[node].step
        node -= STEP_Y[step] * grid.width + STEP_X[step]
        first -= 1
        nodes[first] = node
    return first
