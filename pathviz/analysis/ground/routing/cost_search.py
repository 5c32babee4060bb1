"""A* on the corners of tiles that have costs, with 32 directions.

The cost changes at the edges of tiles, so that is where cheap routes bend, and they often run along one. A node that is
too near a wall is moved to where the unit fits. With the usual 8 directions, a route can seem 8% dearer than it is, and
lose to a worse one. With 32, that is 1.3%.

It searches from the goal to the start. The next unit with the same goal goes on with the same search.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from pathviz.analysis.ground.routing.heap import INCOMING, POPPED, is_heap_full, pop, push
from pathviz.analysis.ground.routing.room import is_clear, pushed_out
from pathviz.analysis.ground.routing.walls import RouteWalls
from pathviz.jit import inlined, inner, kernel
from pathviz.records import NONE, Bytes, Float32, Floats, Int32, Record, Table
from pathviz.world.passability import is_blocked

FULL = -2  # in place of a node: the heap needs more rows
BESIDE = 2.3  # tiles; the start and the goal are joined to the nodes that are this near
_STRIDES = np.array([(x, y) for x in range(-3, 4) for y in range(-3, 4) if math.gcd(x, y) == 1])
_FURTHEST_PUSH = 1.0  # tiles; a node that is deeper in a wall is shut


class CostNodeState(IntEnum):
    UNSEEN = 0
    OPEN = 1
    CLOSED = 2  # or shut


class CostNode(Record):
    aside_x: Float32  # from its corner
    aside_y: Float32
    g: Float32
    parent: Int32  # NONE if its route goes straight to the goal


class OpenNode(Record):
    key: float
    node: int


class CostProgress(Record):
    goal_x: float
    goal_y: float
    reach: float
    least_cost: float  # of any tile
    has_begun: int
    listed: int  # the size of the heap
    start_x: float
    start_y: float
    cost: float  # of the cheapest route from the start so far
    first: int  # the node that this route goes to first


class CostSearch(NamedTuple):
    walls: RouteWalls
    costs: Bytes  # of the tiles
    states: Bytes  # a CostNodeState for each corner, row by row
    nodes: Table[CostNode]  # only those that have been seen are filled in
    heap: Table[OpenNode]
    progress: Table[CostProgress]


@inner
def line_cost(costs: Bytes, x: float, y: float, to_x: float, to_y: float) -> float:
    """Returns the sum of each tile's cost times a line's length in it. Along an edge, the cheaper side counts."""
    way_x, way_y, column, row, done, total = to_x - x, to_y - y, math.floor(x), math.floor(y), 0.0, 0.0
    each_x, each_y = (1 / abs(way_x) if way_x else math.inf), (1 / abs(way_y) if way_y else math.inf)
    next_x = (column + (way_x > 0) - x) / way_x if way_x else math.inf
    next_y = (row + (way_y > 0) - y) / way_y if way_y else math.inf
    left, above = int(way_x == 0 and x == column), int(way_y == 0 and y == row)
    while done < 1:
        until, cost = min(next_x, next_y, 1.0), _cost_at(costs, column, row)
        total += (until - done) * (min(cost, _cost_at(costs, column - left, row - above)) if left or above else cost)
        if next_x <= next_y:
            column, next_x = column + (1 if way_x > 0 else -1), next_x + each_x
        else:
            row, next_y = row + (1 if way_y > 0 else -1), next_y + each_y
        done = until
    return total * math.sqrt(way_x * way_x + way_y * way_y)


@inlined
def _cost_at(costs: Bytes, column: int, row: int) -> float:
    return float(costs[min(max(row, 0), costs.shape[0] - 1), min(max(column, 0), costs.shape[1] - 1)])


@kernel
def search_to(search: CostSearch, x: float, y: float, most: float) -> int:
    """Returns the first node of the cheapest route from a point, or NONE if it costs over `most`, or FULL."""
    progress, heap, listed = search.progress[0], search.heap, search.progress[0].listed
    progress.start_x, progress.start_y, progress.cost, progress.first, progress.listed = x, y, most, NONE, 0
    for place in range(1, listed + 1):
        if search.states[heap[place].node] == CostNodeState.OPEN:
            _list(search, heap[place].node)
    if not progress.has_begun:
        progress.has_begun = True
        _list_ends(search)
    for row in range(math.ceil(y - BESIDE), math.floor(y + BESIDE) + 1):
        for column in range(math.ceil(x - BESIDE), math.floor(x + BESIDE) + 1):
            node = _node_at(search, column, row)
            if node != NONE:
                _join_start(search, node)
    while progress.listed and heap[1].key < progress.cost and not search.walls.layout[0].is_full:
        if is_heap_full(heap, progress.listed + len(_STRIDES)):
            return FULL
        progress.listed = pop(heap, progress.listed)
        if search.states[heap[POPPED].node] == CostNodeState.OPEN:
            _join_start(search, heap[POPPED].node)
            _expand(search, heap[POPPED].node)
    return progress.first


@inlined
def _node_at(search: CostSearch, column: int, row: int) -> int:
    """Returns the node at a corner, or NONE if that is off the map. It places the node if it is new."""
    height, width = search.walls.blocked.shape
    if not (0 <= column <= width and 0 <= row <= height):
        return NONE
    node = int(row * (width + 1) + column)
    if search.states[node] == CostNodeState.UNSEEN:
        _place(search, node, column, row)
    return node


@inner
def _place(search: CostSearch, number: int, column: int, row: int) -> None:
    walls, node, away_x, away_y = search.walls, search.nodes[number], 0, 0
    margin = walls.layout[0].margin
    for down in range(2):
        for across in range(2):
            if is_blocked(walls.blocked, walls.layout[0].bits, column - across, row - down):
                away_x, away_y = away_x + 2 * across - 1, away_y + 2 * down - 1
    x, y, fits = pushed_out(walls, column + margin * np.sign(away_x), row + margin * np.sign(away_y))
    node.aside_x, node.aside_y, node.g = x - column, y - row, math.inf
    is_open = fits and math.hypot(x - column, y - row) <= _FURTHEST_PUSH
    search.states[number] = CostNodeState.OPEN.value if is_open else CostNodeState.CLOSED.value


@inlined
def _position(search: CostSearch, node: int) -> tuple[float, float]:
    row, column = divmod(node, search.walls.blocked.shape[1] + 1)
    return column + np.float64(search.nodes[node].aside_x), row + np.float64(search.nodes[node].aside_y)


@inner
def _list(search: CostSearch, node: int) -> None:
    progress, entry, (x, y) = search.progress[0], search.heap[INCOMING], _position(search, node)
    left = math.sqrt((x - progress.start_x) ** 2 + (y - progress.start_y) ** 2)
    entry.key, entry.node = search.nodes[node].g + progress.least_cost * left, node
    progress.listed = push(search.heap, progress.listed)


@inner
def _end_from(progress: CostProgress, x: float, y: float) -> tuple[float, float]:
    """Returns the first point in reach on the straight way to the goal."""
    apart = math.hypot(x - progress.goal_x, y - progress.goal_y)
    if apart <= progress.reach:
        return x, y
    share = progress.reach / apart
    return progress.goal_x + share * (x - progress.goal_x), progress.goal_y + share * (y - progress.goal_y)


@inner
def _list_ends(search: CostSearch) -> None:
    progress, (height, width) = search.progress[0], search.walls.blocked.shape
    goal_x, goal_y, reach = progress.goal_x, progress.goal_y, progress.reach + BESIDE
    for row in range(math.ceil(max(goal_y - reach, 0.0)), math.floor(min(goal_y + reach, height)) + 1):
        for column in range(math.ceil(max(goal_x - reach, 0.0)), math.floor(min(goal_x + reach, width)) + 1):
            node = _node_at(search, column, row)
            x, y = _position(search, node)
            end_x, end_y = _end_from(progress, x, y)
            is_open = search.states[node] == CostNodeState.OPEN
            if is_open and is_clear(search.walls, x, y, end_x, end_y, search.walls.layout[0].margin):
                search.nodes[node].g, search.nodes[node].parent = line_cost(search.costs, x, y, end_x, end_y), NONE
                _list(search, node)


@inner
def _join_start(search: CostSearch, node: int) -> None:
    progress, (x, y) = search.progress[0], _position(search, node)
    start_x, start_y = progress.start_x, progress.start_y
    if max(abs(x - start_x), abs(y - start_y)) <= BESIDE + _FURTHEST_PUSH:
        cost = search.nodes[node].g + line_cost(search.costs, x, y, start_x, start_y)
        if cost < progress.cost and is_clear(search.walls, x, y, start_x, start_y, search.walls.layout[0].margin):
            progress.cost, progress.first = cost, node


@inner
def _expand(search: CostSearch, node: int) -> None:
    (x, y), g, least_cost = _position(search, node), search.nodes[node].g, search.progress[0].least_cost
    row, column = divmod(node, search.walls.blocked.shape[1] + 1)
    search.states[node] = CostNodeState.CLOSED.value
    for stride in range(len(_STRIDES)):
        number = _node_at(search, column + _STRIDES[stride, 0], row + _STRIDES[stride, 1])
        if number == NONE or search.states[number] == CostNodeState.CLOSED:
            continue
        other = search.nodes[number]
        to_x = column + _STRIDES[stride, 0] + np.float64(other.aside_x)
        to_y = row + _STRIDES[stride, 1] + np.float64(other.aside_y)
        if g + least_cost * math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2) >= other.g:
            continue
        cost = g + line_cost(search.costs, x, y, to_x, to_y)
        if cost < other.g * (1 - 1e-6) and is_clear(search.walls, x, y, to_x, to_y, search.walls.layout[0].margin):
            other.g, other.parent = cost, node
            _list(search, number)


@kernel
def trace_nodes(search: CostSearch, node: int, points: Floats) -> int:
    """Writes the points from a node to the route's end, as many as fit. Returns how many there are."""
    count, x, y = 0, 0.0, 0.0
    while True:
        x, y = _end_from(search.progress[0], x, y) if node == NONE else _position(search, node)
        if count < len(points):
            points[count, 0], points[count, 1] = x, y
        count += 1
        if node == NONE:
            return count
        node = int(search.nodes[node].parent)
