"""The searches and paths of a trace as it is read."""

import math
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
from cachetools import LRUCache

from pathviz import limits
from pathviz.formats.trace.graph_nodes import LoggedNode, Position, are_tiles, graph_log_of, places_of, with_floors
from pathviz.formats.trace.lines import TraceLine
from pathviz.formats.trace.places import Places
from pathviz.records import NONE
from pathviz.timeline.algorithms import ALGORITHMS, DEFAULT_WEIGHT, LARGEST_WEIGHT, PERCENT, Algorithm
from pathviz.timeline.graph_log import LONGEST_NODE_ID
from pathviz.timeline.nodes import NodeAction, NodeEvent, NodeLog, implied_goal
from pathviz.timeline.paths import PathRecord, Query, SearchOptions, SearchOutcome, SearchRecord
from pathviz.timeline.space import Space
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Domain, Ground, Point, Rect
from pathviz.world.mesh.navmesh import Navmesh

ACTS = {
    "reach": NodeAction.REACH,
    "expand": NodeAction.EXPAND,
    "close": NodeAction.CLOSE,
    "end": NodeAction.END,
    "fail": NodeAction.OTHER,
}
_REMEMBERED = 200_000  # ids of searches, and of paths
_MOST_SLICED = 1000  # sliced searches that may be in progress at one time
_NOWHERE = (math.nan, math.nan)


@dataclass(eq=False)
class _PendingSearch:
    """A search as it was logged. Whether its positions are tiles is decided once all its nodes are known."""

    record: SearchRecord  # with its ends read as tiles
    ends: list[Position | None]  # its start and its goal
    is_on_graph: bool | None  # None if it does not say
    algorithm: tuple[Algorithm, float]  # and its weight
    nodes: list[LoggedNode] = field(default_factory=list)
    ids: set[str] = field(default_factory=set)  # of the nodes whose positions are known


class TraceSearches:
    """Collects searches and their nodes. A search takes nodes until its frame ends, and a sliced one until it ends."""

    def __init__(self, timeline: Timeline, places: Places) -> None:
        self._timeline, self._places = timeline, places
        self._waiting: list[_PendingSearch] = []  # searches that will join the next frame
        self._open: dict[str, _PendingSearch] = {}  # the waiting searches, by id
        self._sliced: dict[str, _PendingSearch] = {}
        self._numbers: LRUCache[str, int] = LRUCache(_REMEMBERED)
        self._paths: LRUCache[str, int] = LRUCache(_REMEMBERED)
        self._latest, self._nodes_held = "", 0
        self.has_orphan_nodes = False  # nodes of no search that is open

    def add(self, line: TraceLine, time: float, unit: int, others: tuple[int, ...], query: Query | None) -> None:
        ends = [self._end_point(line, key) if key in line else None for key in ("from", "to")]
        if query is not None:
            ends = [query.start, query.goal.centre]
        expansions = int(line.real("expansions", low=0)) if "expansions" in line else None
        record = SearchRecord(time, unit, ends[0], ends[1], others, line.text("outcome"), expansions, query)
        positions = [_position(line, key) if key in line else None for key in ("from", "to")]
        is_on_graph = line.flag("graph") if "graph" in line else None
        search = _PendingSearch(record, positions, is_on_graph if query is None else False, _algorithm_of(line))
        name = self._latest = line.text("search_id")
        self._end_sliced(name, time)
        if not line.flag("sliced"):
            self._queue(name, search)
            return
        self._sliced[name] = search
        if len(self._sliced) > _MOST_SLICED:
            self._end_sliced(next(iter(self._sliced)), time)

    def _end_point(self, line: TraceLine, key: str) -> Point:
        """Returns a search's start or goal. Whole numbers name a tile, and so mean its centre."""
        (x, y), is_tile = self._places.tile(line, key), all(part.is_integer() for part in line.point(key))
        return (x + 0.5, y + 0.5) if is_tile else (x, y + self._places.space.flip)

    def _queue(self, name: str, search: _PendingSearch) -> None:
        self._numbers[name], self._open[name] = len(self._timeline.searches) + len(self._waiting), search
        self._waiting.append(search)

    def _end_sliced(self, name: str, time: float) -> None:
        """Ends the sliced search of this name, if there is one, so that it joins the next frame."""
        if (search := self._sliced.pop(name, None)) is not None:
            search.record = replace(search.record, time=time)
            self._queue(name, search)

    def add_node(self, line: TraceLine, time: float) -> None:
        name, act = line.text("search_id", self._latest), line.choice("act", ACTS)
        if (search := self._sliced.get(name) or self._open.get(name)) is None:
            self.has_orphan_nodes = True
            return
        if self._nodes_held == limits.TRACE_NODES:
            raise line.error(f"the searches of one frame have over {limits.TRACE_NODES:,} nodes, which is the limit")
        search.nodes.append(_logged_node(line, ACTS[act], search))
        self._places.is_settled |= act != "fail"
        self._nodes_held += 1
        if act in ("end", "fail"):
            outcome = search.record.outcome or (SearchOutcome.FOUND if act == "end" else "failed")
            search.record = replace(search.record, outcome=outcome)
            self._end_sliced(name, time)

    def publish(self, time: float, is_last: bool, ground: Ground | None, mesh: Navmesh | None) -> int:
        """Adds the finished searches to the timeline, and returns how many nodes they have."""
        for name in list(self._sliced) if is_last else ():
            self._end_sliced(name, time)
        count = sum(len(search.nodes) for search in self._waiting)
        for search in self._waiting:
            self._timeline.searches.append(_finished(search, self._places.space, ground, mesh))
        self._waiting, self._open, self._nodes_held = [], {}, self._nodes_held - count
        return count

    def path(self, line: TraceLine, time: float) -> int:
        """Returns the number of the path that a line gives or names, or NONE."""
        waypoints, raw = (self._places.points(line.table(key, 2, 3)) for key in ("waypoints", "raw"))
        if not len(waypoints):
            return self._paths.get(line.text("path_id"), NONE)
        search = NONE
        if "search_id" in line:
            self._end_sliced(line.text("search_id"), time)
            search = self._numbers.get(line.text("search_id"), NONE)
        heights = None if np.isnan(waypoints[0, 2]) else waypoints[:, 2]
        corridor = line.whole_numbers("corridor") if "corridor" in line and line.items("corridor") else None
        record = PathRecord(time, waypoints[:, :2], raw[:, :2], search, heights, corridor, line.flag("partial"))
        self._timeline.paths.append(record)
        if "path_id" in line:
            self._paths[line.text("path_id")] = len(self._timeline.paths) - 1
        return len(self._timeline.paths) - 1


def _algorithm_of(line: TraceLine) -> tuple[Algorithm, float]:
    """Returns a search's algorithm and weight. An unknown algorithm is judged as if it were A*."""
    algorithm = ALGORITHMS.get(line.text("algorithm"), Algorithm.ASTAR)
    return algorithm, _weight_of(line) if algorithm is Algorithm.WEIGHTED else 1


def _weight_of(line: TraceLine) -> float:
    if not 1 <= (weight := line.real("weight", DEFAULT_WEIGHT)) <= LARGEST_WEIGHT:
        raise line.error(f'"weight" should be from 1 to {LARGEST_WEIGHT}, not {weight:g}')
    return weight


def _position(line: TraceLine, key: str) -> Position:
    return tuple(line.numbers(key, "[x, y] or [x, y, z]", 2, 3))


def _node_id(line: TraceLine, key: str) -> str:
    if not 0 < len(name := line.name(key)) <= LONGEST_NODE_ID:
        raise line.error(f'"{key}" should have from 1 to {LONGEST_NODE_ID} letters, not {len(name):,}')
    return name


def _logged_node(line: TraceLine, act: NodeAction, search: _PendingSearch) -> LoggedNode:
    g, f, h = (line.real(key, math.nan) if line.data.get(key) != math.inf else math.nan for key in "gfh")
    if act == NodeAction.OTHER:
        return LoggedNode(act, "", None, None, g, f, h)
    name = _node_id(line, "node") if "node" in line and search.is_on_graph is not False else ""
    at = None if "at" not in line and name in search.ids else _position(line, "at")
    parent: Position | str | None = None
    if "parent" in line:
        is_id = name and not isinstance(line.data["parent"], list)
        parent = _node_id(line, "parent") if is_id else _position(line, "parent")
    if name:
        search.ids.add(name)
    return LoggedNode(act, name, at, parent, g, f, h)


def _finished(search: _PendingSearch, space: Space, ground: Ground | None, mesh: Navmesh | None) -> SearchRecord:
    is_on_graph = search.is_on_graph
    if is_on_graph is None:
        is_on_graph = mesh is not None or bool(search.ids)
        is_on_graph = is_on_graph or (bool(search.nodes) and not are_tiles(search.nodes, ground is not None))
    record = _with_free_ends(search, space) if is_on_graph else search.record
    if all(node.act == NodeAction.OTHER for node in search.nodes):
        return record
    if record.expansions is None:
        record = replace(record, expansions=sum(node.act == NodeAction.EXPAND for node in search.nodes))
    if not is_on_graph:
        return replace(record, nodes=_grid_log(search, space))
    algorithm, weight = search.algorithm
    log = replace(graph_log_of(search.nodes, space), algorithm=algorithm, weight=weight)
    return replace(record, graph=log if mesh is None else with_floors(log, mesh, record.heights[0]))


def _with_free_ends(search: _PendingSearch, space: Space) -> SearchRecord:
    """Returns a search's record, with its ends read as points of the world."""
    places = places_of([end or _NOWHERE for end in search.ends], space).tolist()
    start, goal = (None if math.isnan(x) else (x, y) for x, y, _ in places)
    return replace(search.record, start=start, goal=goal, heights=(places[0][2], places[1][2]))


def _grid_log(search: _PendingSearch, space: Space) -> NodeLog:
    def tile(position: Position | str | None) -> Point:
        return (position[0], space.row(position[1])) if isinstance(position, tuple) else _NOWHERE

    events, goal = NodeEvent.table(len(search.nodes)), search.record.goal
    events[:] = [
        (act, *tile(at), g, g + h if math.isnan(f) else f, h, *tile(parent))
        for act, _, at, parent, g, f, h in search.nodes
    ]
    return NodeLog(events, Rect(*map(math.floor, goal)) if goal else implied_goal(events), *search.algorithm)


def query_of(line: TraceLine, ground: Ground) -> Query:
    """Reads the query of a search in a trace that our own engine wrote."""
    given = line.part("query")
    start, goal, radius = given.point("start"), given.rect("goal"), given.real("radius")
    domain = Domain.WATER if given.text("domain") == "water" else Domain.LAND
    options: dict[str, Any] = {
        name: bool(given.data[name]) if isinstance(usual, bool) else int(given.real(name, low=0))
        for name, usual in asdict(SearchOptions()).items()
        if name in given and name not in ("algorithm", "weight")
    }
    algorithm = ALGORITHMS[given.choice("algorithm", ALGORITHMS)] if "algorithm" in given else Algorithm.ASTAR
    options |= {"algorithm": algorithm, "weight": round(_weight_of(given) * PERCENT)}
    if objection := algorithm.objection_to(ground.terrain):
        raise line.error(objection)
    circles, team = tuple(map(tuple, given.table("avoid", 3).tolist())), given.text("team") or None
    query = Query(ground, start, goal, radius, domain, team, circles, SearchOptions(**options))
    if not query.is_within_limits:
        raise line.error("the search's query has a point off the map, or a radius beyond the limits")
    return query
