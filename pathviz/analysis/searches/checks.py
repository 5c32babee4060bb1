"""The search auditor's checks, compiled so that every search of a long run can be audited.

`check_search` replays a search's events with an open list of its own. It records numbers only, and `audit.py` puts them
into words.
"""

import math
from enum import IntEnum
from typing import NamedTuple

from pathviz.analysis.searches.step_costs import Costs, cost_of_step, rounding
from pathviz.jit import inner, kernel
from pathviz.records import NONE, Bytes, Floats, Ints, Mask, Record, Table
from pathviz.search.grid import STEP_X, STEP_Y
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.nodes import NodeAction, NodeEvent

TIE_BREAK = 0.005  # the share by which a heuristic may be inflated to break ties
_LENGTH_TOLERANCE = 0.02  # the fraction of a step by which a path may be longer than the best


class SearchCheck(IntEnum):
    """The faults that a node event can have. The first four are all reported as a wrong cost."""

    F_IS_NOT_G_AND_H = 0
    G_HAS_CHANGED = 1
    G_IS_NOT_PARENT_AND_STEP = 2
    G_IS_BELOW_PARENT = 3
    CORNER_CUT = 4
    LONG_PATH = 5
    LONG_ARROWS = 6  # in a flow field, following the arrows from a node is longer than the best path
    INADMISSIBLE = 7
    REOPENED = 8
    NOT_CHEAPEST = 9


class FailedCheck(Record):
    """The first event that fails a check, with the numbers that its message needs."""

    event: int  # NONE if the check has not failed
    expansions: int  # before that event
    node: int
    other: int  # a node
    first: float
    second: float
    third: float


class AuditedNode(Record):
    x: float
    y: float
    g: float
    f: float
    parent: int
    is_reached: int
    is_expanded: int


class OpenEntry(Record):
    f: float
    node: int


class AuditProgress(Record):
    event: int
    expansions: int
    open_count: int
    has_wrong_cost: int


class AuditedMap(NamedTuple):
    """The map that a search ran on. An array is empty if it is not known."""

    moves: Bytes  # `Grid.moves`: a bit for each step that is allowed from each node
    width: int
    height: int
    weights: Bytes  # the cost factor of each node, if tiles have costs
    distances: Floats  # the true distance from each node to the goal, indexed [row, column]
    open_tiles: Mask  # for judging a line at any angle
    origin: float  # of node 0, in tiles
    spacing: float


class SearchReplay(NamedTuple):
    costs: Costs
    ground: AuditedMap
    algorithm: int
    weight: float  # the factor on the heuristic
    goal: tuple[float, float, float, float]  # x, y, width and height; NaN if it is not known
    nodes: Table[AuditedNode]
    heap: Table[OpenEntry]  # with room for an entry for each event
    progress: Table[AuditProgress]
    failures: Table[FailedCheck]  # one for each SearchCheck


@kernel
def check_search(replay: SearchReplay, events: Table[NodeEvent], nodes: Ints, parents: Ints) -> None:
    """Fills in the replay's failures. `nodes` and `parents` give each event's rows in the replay's nodes."""
    costs, (left, top, width, height) = replay.costs, replay.goal
    for number in range(len(events)):
        event, at = events[number], nodes[number]
        if event.act == NodeAction.OTHER:
            continue
        replay.progress[0].event, node = number, replay.nodes[at]
        if abs(event.f - event.g - event.h) > 3 * rounding(costs, event.f):
            _fail(replay, SearchCheck.F_IS_NOT_G_AND_H, at, at, event.f, event.g, event.h)
        if event.act == NodeAction.REACH or not node.is_reached:
            _reach(replay, at, parents[number], event.g, event.f)
        elif abs(event.g - node.g) > 2 * rounding(costs, node.g) and event.act != NodeAction.END:
            _fail(replay, SearchCheck.G_HAS_CHANGED, at, at, event.g, node.g, 0.0)
        if event.act == NodeAction.EXPAND:
            _expand(replay, at, event.f)
        is_goal = left <= node.x <= left + width and top <= node.y <= top + height
        if replay.algorithm == Algorithm.FLOW:
            best = _distance(replay.ground, node)
            if event.act == NodeAction.EXPAND and node.g > best + _LENGTH_TOLERANCE * costs.straight + rounding(
                costs, node.g
            ):
                _fail(replay, SearchCheck.LONG_ARROWS, at, at, node.g, best, 0.0)
        elif event.act == NodeAction.END or (is_goal and event.act == NodeAction.EXPAND):
            _check_path(replay, at)


@inner
def _fail(
    replay: SearchReplay, check: SearchCheck, at: int, other: int, first: float, second: float, third: float
) -> None:
    """Records a check's first failure. After a wrong cost, the failures that merely follow from it are ignored."""
    progress, failure = replay.progress[0], replay.failures[check.value]
    if failure.event != NONE or (
        progress.has_wrong_cost and not SearchCheck.CORNER_CUT <= check <= SearchCheck.LONG_ARROWS
    ):
        return
    failure.event, failure.expansions, failure.node, failure.other = progress.event, progress.expansions, at, other
    failure.first, failure.second, failure.third = first, second, third
    if check < SearchCheck.CORNER_CUT:
        progress.has_wrong_cost = 1


@inner
def _reach(replay: SearchReplay, at: int, parent: int, g: float, f: float) -> None:
    costs, node, before = replay.costs, replay.nodes[at], replay.nodes[parent]
    has_parent = before.is_reached != 0
    if has_parent and parent != at and not math.isnan(g + before.g):
        g = _checked_g(replay, at, parent, g)
    if node.is_reached and not g < node.g - 2 * rounding(costs, g):
        return
    if has_parent and len(replay.ground.moves) and not _can_go(replay, before, node):
        _fail(replay, SearchCheck.CORNER_CUT, at, parent, 0.0, 0.0, 0.0)
    distance = _distance(replay.ground, node)
    if f - g > distance * replay.weight * (1 + TIE_BREAK) + 3 * rounding(costs, f):
        _fail(replay, SearchCheck.INADMISSIBLE, at, at, f - g, distance, 0.0)
    node.g, node.f, node.parent, node.is_reached = g, f, parent if has_parent else NONE, 1
    if not math.isnan(f) and not node.is_expanded:
        _push(replay, f, at)


@inner
def _checked_g(replay: SearchReplay, at: int, parent: int, g: float) -> float:
    """Checks that g is the parent's g and one step. Returns the g to go on with."""
    costs, node, before = replay.costs, replay.nodes[at], replay.nodes[parent]
    step = _step(replay, before, node)
    tolerance = rounding(costs, g) + rounding(costs, before.g) + rounding(costs, step) * max(step / costs.straight, 1.0)
    tolerance += costs.grain
    if node.is_reached and abs(g - node.g) <= tolerance:  # the node is reported again, unchanged
        return g
    if abs(g - before.g - step) > tolerance and costs.is_geometric:
        _fail(replay, SearchCheck.G_IS_NOT_PARENT_AND_STEP, at, parent, g, before.g, step)
        return before.g + step
    if g < before.g - tolerance:
        _fail(replay, SearchCheck.G_IS_BELOW_PARENT, at, parent, g, before.g, 0.0)
    return g


@inner
def _expand(replay: SearchReplay, at: int, f: float) -> None:
    node, progress, top = replay.nodes[at], replay.progress[0], replay.heap[0]
    if node.is_expanded:
        _fail(replay, SearchCheck.REOPENED, at, at, 0.0, 0.0, 0.0)
    node.is_expanded, f = 1, node.f if math.isnan(f) else f
    while progress.open_count and (replay.nodes[top.node].is_expanded or replay.nodes[top.node].f != top.f):
        _pop(replay)
    if progress.open_count and top.f < f - 3 * rounding(replay.costs, f):
        _fail(replay, SearchCheck.NOT_CHEAPEST, at, top.node, f, top.f, 0.0)
    progress.expansions += 1


@inner
def _check_path(replay: SearchReplay, end: int) -> None:
    node, length = replay.nodes[end], 0.0
    for _ in range(len(replay.nodes)):  # a faulty search's parents may form a loop
        if node.parent == NONE:
            break
        length += _step(replay, replay.nodes[node.parent], node)
        node = replay.nodes[node.parent]
    best = _distance(replay.ground, node)
    if (
        _distance(replay.ground, replay.nodes[end]) == 0
        and length > best * replay.weight + _LENGTH_TOLERANCE * replay.costs.straight
    ):
        _fail(replay, SearchCheck.LONG_PATH, end, end, length, best, 0.0)


@inner
def _step(replay: SearchReplay, start: AuditedNode, end: AuditedNode) -> float:
    cost, ground = cost_of_step(replay.costs, end.x - start.x, end.y - start.y), replay.ground
    if not len(ground.weights):
        return cost
    first, second = int(start.y) * ground.width + int(start.x), int(end.y) * ground.width + int(end.x)
    return cost * (int(ground.weights[first]) + int(ground.weights[second])) / 2


@inner
def _distance(ground: AuditedMap, node: AuditedNode) -> float:
    rows, columns = ground.distances.shape
    is_known = 0 <= node.y < rows and 0 <= node.x < columns
    return float(ground.distances[int(node.y), int(node.x)]) if is_known else math.inf


@inner
def _can_go(replay: SearchReplay, start: AuditedNode, end: AuditedNode) -> bool:
    """True if a move crosses no wall.

    A jump is checked step by step, and a line of Theta* tile by tile. Any other move is taken to be legal.
    """
    ground, dx, dy = replay.ground, end.x - start.x, end.y - start.y
    if replay.algorithm == Algorithm.THETA and max(abs(dx), abs(dy)) > 1 and ground.open_tiles.size:
        x, y = start.x * ground.spacing + ground.origin, start.y * ground.spacing + ground.origin
        return _is_clear(ground.open_tiles, x, y, dx * ground.spacing, dy * ground.spacing)
    across, down = int(dx), int(dy)
    steps = max(abs(across), abs(down))
    for bit in range(len(STEP_X)):
        if steps and across == STEP_X[bit] * steps and down == STEP_Y[bit] * steps:
            for taken in range(steps):
                column, row = int(start.x) + STEP_X[bit] * taken, int(start.y) + STEP_Y[bit] * taken
                is_on_grid = 0 <= column < ground.width and 0 <= row < ground.height
                if not (is_on_grid and ground.moves[row * ground.width + column] >> bit & 1):
                    return False
    return True


@inner
def _is_clear(open_tiles: Mask, x: float, y: float, dx: float, dy: float) -> bool:
    """True if a line keeps out of blocked tiles. It is cut at every tile edge, and each piece's middle is looked up."""
    height, width = open_tiles.shape
    if not (min(x, x + dx) >= 0 and max(x, x + dx) < width and min(y, y + dy) >= 0 and max(y, y + dy) < height):
        return False
    share, next_x, next_y = 0.0, _first_edge(x, dx), _first_edge(y, dy)
    while share < 1:
        cut = min(next_x, next_y, 1.0)
        middle = (share + cut) / 2
        if cut - share > 1e-9 and not open_tiles[int(y + middle * dy), int(x + middle * dx)]:
            return False
        if cut == next_x:
            next_x += 1 / abs(dx)
        elif cut == next_y:
            next_y += 1 / abs(dy)
        share = cut
    return True


@inner
def _first_edge(start: float, move: float) -> float:
    """Returns the share of a move at which it first crosses a whole number."""
    if move == 0:
        return math.inf
    return ((math.floor(start) + 1 if move > 0 else math.ceil(start) - 1) - start) / move


@inner
def _push(replay: SearchReplay, f: float, node: int) -> None:
    heap, place = replay.heap, replay.progress[0].open_count
    replay.progress[0].open_count += 1
    while place > 0 and (f, node) < (heap[(place - 1) // 2].f, heap[(place - 1) // 2].node):
        heap[place] = heap[(place - 1) // 2]
        place = (place - 1) // 2
    heap[place].f, heap[place].node = f, node


@inner
def _pop(replay: SearchReplay) -> None:
    replay.progress[0].open_count -= 1
    heap, last, place = replay.heap, replay.progress[0].open_count, 0
    while 2 * place + 1 < last:
        child = 2 * place + 1
        if child + 1 < last and (heap[child + 1].f, heap[child + 1].node) < (heap[child].f, heap[child].node):
            child += 1
        if (heap[last].f, heap[last].node) <= (heap[child].f, heap[child].node):
            break
        heap[place] = heap[child]
        place = child
    heap[place] = heap[last]
