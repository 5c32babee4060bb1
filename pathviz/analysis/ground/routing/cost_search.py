"""A* on a grid whose tiles have costs, with 32 directions.

With the usual 8, a route can seem 8% dearer than it is, and lose to a worse one. With 32, that is 1.3%. A *stride*
goes to a node up to three away, and is open if the grid's own steps along it are.

It searches from the goal to the start. The next unit with the same goal goes on with the same search.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathviz.analysis.ground.routing.heap import INCOMING, POPPED, is_heap_full, pop, push
from pathviz.jit import inlined, inner, kernel
from pathviz.records import NONE, Bytes, Floats, Ints, Record, Table
from pathviz.search.grid import STEP_X, STEP_Y, Grid
from pathviz.world.fixed import TILE

FULL = -2  # in place of a node: the heap needs more rows
_LONGEST = 3  # steps in a stride
_END, _CLOSED = 0x40, 0x80  # in `CostSearch.states`, whose low bits are 1 more than the stride towards the goal


def _strides() -> Ints:
    """Returns each stride's x and y, its number of steps, and those steps."""
    span, steps = range(-_LONGEST, _LONGEST + 1), list(zip(STEP_X, STEP_Y, strict=True))
    strides = []
    for x, y in ((x, y) for x in span for y in span if math.gcd(x, y) == 1):
        count = max(abs(x), abs(y))
        nodes = np.rint(np.outer(np.arange(count + 1) / count, (x, y))).astype(int)
        taken = [steps.index((across, down)) for across, down in np.diff(nodes, axis=0).tolist()]
        strides.append([x, y, count, *taken, *[0] * (_LONGEST - count)])
    return np.array(strides, np.int64)


_STRIDES = _strides()


class OpenNode(Record):
    key: float
    node: int


class CostProgress(Record):
    listed: int  # the size of the heap
    least_cost: float  # of any tile
    start_x: float
    start_y: float


class CostSearch(NamedTuple):
    grid: Grid
    costs: Bytes  # of the tiles
    g: NDArray[np.float32]  # of each node whose state is not 0
    states: Bytes
    heap: Table[OpenNode]
    progress: Table[CostProgress]


@inner
def line_cost(costs: Bytes, x: float, y: float, to_x: float, to_y: float) -> float:
    """Returns the sum, over the tiles that a line crosses, of each one's cost times the length inside it."""
    way_x, way_y, column, row, done, total = to_x - x, to_y - y, math.floor(x), math.floor(y), 0.0, 0.0
    each_x, each_y = (1 / abs(way_x) if way_x else math.inf), (1 / abs(way_y) if way_y else math.inf)
    next_x = (column + (way_x > 0) - x) / way_x if way_x else math.inf
    next_y = (row + (way_y > 0) - y) / way_y if way_y else math.inf
    while done < 1:
        until = min(next_x, next_y, 1.0)
        total += (until - done) * costs[min(max(row, 0), costs.shape[0] - 1), min(max(column, 0), costs.shape[1] - 1)]
        if next_x <= next_y:
            column, next_x = column + (1 if way_x > 0 else -1), next_x + each_x
        else:
            row, next_y = row + (1 if way_y > 0 else -1), next_y + each_y
        done = until
    return total * math.sqrt(way_x * way_x + way_y * way_y)


@inlined
def _position(grid: Grid, node: int) -> tuple[float, float]:
    row, column = divmod(node, grid.width)
    return (grid.origin + column * grid.spacing) / TILE, (grid.origin + row * grid.spacing) / TILE


@kernel
def search_to(search: CostSearch, ends: Ints, end_costs: Floats, starts: Ints, start_costs: Floats) -> int:
    """Returns the one of `starts` with the cheapest route, or NONE, or FULL. `ends` is empty after the first call."""
    progress, heap, listed = search.progress[0], search.heap, search.progress[0].listed
    progress.listed = 0
    for place in range(1, listed + 1):
        if not search.states[heap[place].node] & _CLOSED:
            _list(search, heap[place].node)
    for i in range(len(ends)):
        search.g[ends[i]], search.states[ends[i]] = end_costs[i], _END
        _list(search, ends[i])
    while True:
        best, least = NONE, math.inf
        for i in range(len(starts)):
            if search.states[starts[i]] and search.g[starts[i]] + start_costs[i] < least:
                best, least = starts[i], search.g[starts[i]] + start_costs[i]
        if progress.listed == 0 or heap[1].key >= least:
            return best
        if is_heap_full(heap, progress.listed + len(_STRIDES)):
            return FULL
        progress.listed = pop(heap, progress.listed)
        if not search.states[heap[POPPED].node] & _CLOSED:
            _expand(search, heap[POPPED].node)


@inlined
def _list(search: CostSearch, node: int) -> None:
    progress, entry, (x, y) = search.progress[0], search.heap[INCOMING], _position(search.grid, node)
    entry.key = search.g[node] + progress.least_cost * math.sqrt(
        (x - progress.start_x) ** 2 + (y - progress.start_y) ** 2
    )
    entry.node = node
    progress.listed = push(search.heap, progress.listed)


@inner
def _expand(search: CostSearch, node: int) -> None:
    grid, states, g = search.grid, search.states, search.g
    (x, y), spacing, least_cost = _position(grid, node), grid.spacing / TILE, search.progress[0].least_cost
    states[node] |= _CLOSED
    for stride in range(len(_STRIDES)):
        other = node
        for i in range(_STRIDES[stride, 2]):
            step = _STRIDES[stride, 3 + i]
            if not grid.moves[other] >> step & 1:
                other = NONE
                break
            other += STEP_Y[step] * grid.width + STEP_X[step]
        if other == NONE or states[other] & _CLOSED:
            continue
        way_x, way_y = _STRIDES[stride, 0] * spacing, _STRIDES[stride, 1] * spacing
        if states[other] and g[node] + least_cost * math.sqrt(way_x * way_x + way_y * way_y) >= g[other]:
            continue
        cost = g[node] + line_cost(search.costs, x, y, x + way_x, y + way_y)
        if not states[other] or cost < g[other]:
            g[other], states[other] = cost, stride + 1
            _list(search, other)


@kernel
def trace_nodes(search: CostSearch, node: int, points: Floats) -> int:
    """Writes the position of each node from one to the goal, as many as fit. Returns how many there are."""
    count, stride, steps_left = 0, 0, 0
    while True:
        if count < len(points):
            points[count, 0], points[count, 1] = _position(search.grid, node)
        count += 1
        if steps_left == 0:
            if search.states[node] & _END:
                return count
            stride = (search.states[node] & (_END - 1)) - 1
            steps_left = _STRIDES[stride, 2]
        steps_left -= 1
        step = _STRIDES[stride, 3 + steps_left]
        node -= STEP_Y[step] * search.grid.width + STEP_X[step]
