"""The search auditor: it checks a search on a grid from its node events, and reports each kind's first fault.

Each algorithm is checked against its own guarantee. Weighted A* may overestimate, and find a longer path, by its
weight. Theta* may take any clear line. A flow field has no single path, so every node must have its true distance.
"""

import math
from typing import NamedTuple

import numpy as np

from pathviz import limits
from pathviz.analysis.searches.checks import (
    AuditedMap,
    AuditedNode,
    AuditProgress,
    FailedCheck,
    OpenEntry,
    SearchCheck,
    SearchReplay,
    check_search,
)
from pathviz.analysis.searches.faults import SearchFault
from pathviz.analysis.searches.step_costs import Costs, costs_of
from pathviz.records import NONE, Array, Bytes, Floats, Ints, Mask, Table
from pathviz.search.distances import distances_from
from pathviz.search.event_log import search_log_of
from pathviz.search.grid import Grid, open_nodes
from pathviz.search.grids import grid_of
from pathviz.search.memory import DIAGONAL, NO_COSTS, STRAIGHT
from pathviz.search.pather import Pather, RunningSearch
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.nodes import NodeAction, NodeEvent, NodeLog
from pathviz.timeline.paths import Query, SearchRecord
from pathviz.world.fixed import TILE
from pathviz.world.ground import Ground, Point, Rect

_DISTANCE_MARGIN = 1.5  # for a search whose costs are rounded, or too low
_FITS_A_TILE = 0.3  # the radius of a unit that fits through any open tile
_MESSAGES = {  # each check's kind of finding, and what is said of the node
    SearchCheck.F_IS_NOT_G_AND_H: ("wrong_cost", "has f {0:.6g}, but g {1:.6g} and h {2:.6g}"),
    SearchCheck.G_HAS_CHANGED: ("wrong_cost", "has g {0:.6g}, but was reached with {1:.6g}"),
    SearchCheck.G_IS_NOT_PARENT_AND_STEP: (
        "wrong_cost",
        "has g {0:.6g}, but its parent's {1:.6g} and a step of {2:.6g} make {total:.6g}",
    ),
    SearchCheck.G_IS_BELOW_PARENT: ("wrong_cost", "has g {0:.6g}, which is less than its parent's {1:.6g}"),
    SearchCheck.CORNER_CUT: ("corner_cut", "is reached from {other}, across a blocked tile or its corner"),
    SearchCheck.LONG_PATH: ("suboptimal", "is reached by a path of {0:.6g}, where the best is {1:.6g}{weight}"),
    SearchCheck.LONG_ARROWS: ("suboptimal", "is {0:.6g} from the goal by its arrows, where the best is {1:.6g}"),
    SearchCheck.INADMISSIBLE: ("inadmissible", "has h {0:.6g}, but the goal is only {1:.6g} away{weight}"),
    SearchCheck.REOPENED: ("reopened", "is expanded a second time"),
    SearchCheck.NOT_CHEAPEST: ("not_cheapest", "is expanded with f {0:.6g}, while {other} is open with {1:.6g}"),
}


class KnownFacts(NamedTuple):
    """The facts about a search that its events do not give."""

    costs: Costs
    grid: Grid | None = None
    avoided: Array | None = None  # nodes that the search had to avoid
    weights: Bytes = NO_COSTS  # the cost factor of each node, if tiles have costs
    open_tiles: Mask | None = None  # for judging a line at any angle


def known_facts_of(attempt: RunningSearch) -> KnownFacts:
    query = attempt.query
    grain = 1 / STRAIGHT if query.algorithm is Algorithm.THETA else 0.0
    costs = Costs(1.0, DIAGONAL / STRAIGHT, figures=17, decimals=17, grain=grain)
    open_tiles = query.ground.open_to(query.ground.walls_for(query.domain, query.team))
    return KnownFacts(costs, attempt.grid, attempt.avoided, attempt.memory.costs, open_tiles)


def audit_query(pather: Pather, query: Query) -> list[SearchFault]:
    """Audits a search of the reference engine, which is repeated to get its events."""
    log, attempt = search_log_of(pather, query)
    return audit_with_facts(known_facts_of(attempt), log) if attempt.has_start else []


def audit_on_grid(pather: Pather, search: SearchRecord, ground: Ground | None, walls: int) -> list[SearchFault]:
    """Audits a search on a grid, by any engine. Another engine's is checked against the map's tiles at that time."""
    if search.query is not None:
        return audit_query(pather, search.query)
    if search.nodes is None:
        return []
    has_tiles = ground is not None and walls
    return audit(search.nodes, pather.grid(ground, walls, _FITS_A_TILE) if ground and has_tiles else None)


def audit(log: NodeLog, grid: Grid | None = None) -> list[SearchFault]:
    """Audits a search on tiles, inferring its step costs. With no grid, the nodes that it reached serve as the map."""
    return audit_with_facts(
        KnownFacts(costs_of(log.events), grid, open_tiles=None if grid is None else open_nodes(grid)), log
    )


def audit_with_facts(facts: KnownFacts, log: NodeLog) -> list[SearchFault]:
    """Returns the first fault of each kind in the events. Cut corners are found only if the grid is known."""
    is_mapless = facts.grid is None and facts.costs.is_geometric
    with_grid = facts._replace(grid=_grid_of_nodes(log)) if is_mapless else facts
    true_distance_map = true_distances(log.goal, with_grid, _largest_distance_needed(log.events))
    nodes, of_events, of_parents = _numbered_nodes(log.events)
    failures = FailedCheck.table(len(SearchCheck))
    failures["event"] = NONE
    x, y, width, height = map(float, log.goal or (math.nan,) * 4)
    replay = SearchReplay(
        costs=facts.costs,
        ground=_map_of(facts, true_distance_map, log.algorithm),
        algorithm=int(log.algorithm),
        weight=float(log.weight),
        goal=(x, y, width, height),
        nodes=nodes,
        heap=OpenEntry.table(len(log.events) + 1),
        progress=AuditProgress.table(),
        failures=failures,
    )
    check_search(replay, log.events.copy(), of_events, of_parents)  # a read-only table would be compiled for again
    return sorted(_described(replay, check) for check in SearchCheck if failures[check].event != NONE)


def _largest_distance_needed(events: Table[NodeEvent]) -> float:
    """Every check asks whether a true distance is below some g or h of the search, so larger ones do not matter."""
    is_a_node = events["act"] != NodeAction.OTHER
    g, f = events["g"][is_a_node], events["f"][is_a_node]
    return _DISTANCE_MARGIN * float(np.fmax(g, f).max(initial=0)) if np.isfinite(g).all() and g.any() else math.inf


def _numbered_nodes(events: Table[NodeEvent]) -> tuple[Table[AuditedNode], Ints, Ints]:
    """Returns a row for each place that the events name, each event's row, and its parent's row."""
    xs, columns = np.unique(np.concatenate([events["x"], events["parent_x"]]), return_inverse=True)
    ys, rows = np.unique(np.concatenate([events["y"], events["parent_y"]]), return_inverse=True)
    places, numbers = np.unique(columns * len(ys) + rows, return_inverse=True)
    nodes = AuditedNode.table(len(places))
    nodes["x"], nodes["y"] = xs[places // len(ys)], ys[places % len(ys)]
    return nodes, numbers[: len(events)], numbers[len(events) :]


def _map_of(facts: KnownFacts, true_distance_map: Floats | None, algorithm: Algorithm) -> AuditedMap:
    grid, has_lines = facts.grid, algorithm is Algorithm.THETA and facts.open_tiles is not None
    distances = np.zeros((0, 0)) if true_distance_map is None else true_distance_map
    open_tiles = np.array(facts.open_tiles) if has_lines else np.zeros((0, 0), bool)
    if grid is None:
        return AuditedMap(np.zeros(0, np.uint8), 0, 0, NO_COSTS, distances, open_tiles, 0.5, 1.0)
    size, places = (grid.width, grid.height), (grid.origin / TILE, grid.spacing / TILE)
    return AuditedMap(grid.moves, *size, facts.weights, distances, open_tiles, *places)


def _described(replay: SearchReplay, check: SearchCheck) -> SearchFault:
    failure, ground, (kind, message) = replay.failures[check], replay.ground, _MESSAGES[check]

    def in_tiles(node: AuditedNode) -> Point:
        return float(node.x * ground.spacing + ground.origin), float(node.y * ground.spacing + ground.origin)

    def name(node: AuditedNode) -> str:
        return "node {:g}, {:g}".format(*((node.x, node.y) if ground.spacing == 1 else in_tiles(node)))

    node, numbers = replay.nodes[failure.node], (failure.first, failure.second, failure.third)
    weight = "" if replay.weight == 1 else f", and the weight only {replay.weight:g}"
    text = message.format(*numbers, total=sum(numbers[1:]), other=name(replay.nodes[failure.other]), weight=weight)
    return SearchFault(int(failure.event), kind, f"{name(node)} {text}", in_tiles(node), int(failure.expansions))


def has_arrived(log: NodeLog) -> bool:
    taken = log.events[np.isin(log.events["act"], (NodeAction.EXPAND, NodeAction.END))]
    return log.goal is not None and bool((log.goal.distance_to(taken["x"], taken["y"]) == 0).any())


def true_distances(goal: Rect | None, facts: KnownFacts, limit: float = math.inf) -> Floats | None:
    """Returns the shortest distance from each node to the goal in the search's own costs, or None if it is unknown."""
    grid, costs = facts.grid, facts.costs
    if grid is None or goal is None or not costs.is_geometric:
        return None
    left, top, width, height = map(int, goal)
    rows = np.arange(grid.height)[max(top, 0) : max(top + height + 1, 0)]
    columns = np.arange(grid.width)[max(left, 0) : max(left + width + 1, 0)]
    goals = np.add.outer(rows * grid.width, columns).ravel()
    goals, diagonal = goals[open_nodes(grid).flat[goals]], costs.diagonal / costs.straight
    return (
        distances_from(grid, goals, 0, facts.avoided, diagonal, facts.weights, limit / costs.straight) * costs.straight
    )


def _grid_of_nodes(log: NodeLog) -> Grid | None:
    events = log.events[log.events["act"] != NodeAction.OTHER]
    places = np.column_stack([events["x"], events["y"]])
    if not len(places) or not ((places >= 0) & (places < 2 * limits.MAP_SIDE) & (places % 1 == 0)).all():
        return None
    is_seen = np.zeros(tuple(places.max(axis=0)[::-1].astype(int) + 1), bool)
    is_seen[events["y"].astype(int), events["x"].astype(int)] = True
    return grid_of(is_seen)
