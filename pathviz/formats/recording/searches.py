"""The searches of a chunk, as a payload."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct, convert

from pathviz.formats.recording.bundles import Bundle, pack, require
from pathviz.formats.recording.documents import to_document
from pathviz.formats.recording.tables import GroundNumber, join_point_lists, split_by_counts, split_point_lists
from pathviz.records import NONE, Array, Table, joined
from pathviz.timeline.algorithms import LARGEST_WEIGHT, Algorithm
from pathviz.timeline.graph_log import LONGEST_NODE_ID, GraphEvent, GraphLog
from pathviz.timeline.nodes import NodeAction, NodeEvent, NodeLog
from pathviz.timeline.paths import Query, SearchOptions, SearchRecord
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Domain, Ground, Point, Rect

_NODE_COLUMNS = NodeEvent.dtype.names or ()
_GRAPH_COLUMNS = GraphEvent.dtype.names or ()
_Number = int | float
_Weight = Annotated[float, Meta(ge=1, le=LARGEST_WEIGHT)]


class _SearchRow(Struct, array_like=True):
    time: float
    unit: int
    others: tuple[int, ...]
    outcome: str
    expansions: int | None


class _EngineSearchRow(_SearchRow):
    """A search of our engine. It has its whole query, so that it can be repeated."""

    ground: int
    start: tuple[_Number, _Number]
    goal: tuple[_Number, _Number, _Number, _Number]
    radius: float
    domain: str
    team: str | None
    options: int


class _TraceSearchRow(_SearchRow):
    """A search of another engine. It has only its ends, and any node events that were logged."""

    start: Point | None
    goal: Point | None
    nodes: int  # how many
    nodes_goal: Rect | None


class _GraphRow(Struct, array_like=True):
    """The log of a search on a graph, without its arrays."""

    row: int  # of the search
    events: int  # how many
    ids: tuple[Annotated[str, Meta(max_length=LONGEST_NODE_ID)], ...]
    algorithm: Algorithm
    weight: _Weight


class _SearchFacts(Struct):
    searches: list[Any]
    options: list[SearchOptions]
    promises: list[tuple[int, Algorithm, _Weight]] = []  # row, algorithm and weight
    graphs: list[_GraphRow] = []


def pack_searches(searches: Sequence[SearchRecord], ground_number: GroundNumber) -> bytes:
    options = list(dict.fromkeys(search.query.options for search in searches if search.query))
    rows = list[_SearchRow]()
    for search in searches:
        common = search.time, search.unit, search.others, search.outcome, search.expansions
        if (query := search.query) is not None:
            place = ground_number(query.ground), query.start, query.goal
            unit = query.radius, query.domain.name.lower(), query.team
            rows.append(_EngineSearchRow(*common, *place, *unit, options.index(query.options)))
        else:
            nodes = (len(search.nodes.events), search.nodes.goal) if search.nodes else (0, None)
            rows.append(_TraceSearchRow(*common, search.start, search.goal, *nodes))
    arrays = join_point_lists("avoid", [search.query.avoid if search.query else () for search in searches], 3)
    if len(events := joined(NodeEvent, [search.nodes.events for search in searches if search.nodes])):
        arrays |= {f"node.{name}": events[name] for name in _NODE_COLUMNS}
    promises = [(row, one.nodes.algorithm, one.nodes.weight) for row, one in enumerate(searches) if one.nodes]
    logs = {row: search.graph for row, search in enumerate(searches) if search.graph}
    graphs = [_GraphRow(row, len(log.events), log.ids, log.algorithm, log.weight) for row, log in logs.items()]
    if not np.isnan(heights := np.array([search.heights for search in searches])).all():
        arrays["heights"] = heights
    return pack(arrays | _graph_arrays([*logs.values()]), **to_document(_SearchFacts(rows, options, promises, graphs)))


def _graph_arrays(logs: list[GraphLog]) -> dict[str, Array]:
    if not logs:
        return {}
    events, places = joined(GraphEvent, [log.events for log in logs]), np.concatenate([log.places for log in logs])
    return {f"graph.{name}": events[name] for name in _GRAPH_COLUMNS} | {"graph.places": places}


def read_searches(bundle: Bundle, grounds: Sequence[Ground], timeline: Timeline) -> list[SearchRecord]:
    facts, searches = convert(bundle.facts, _SearchFacts, strict=False), list[SearchRecord]()
    require([0 <= value <= 2**50 for options in facts.options for value in vars(options).values()], "a search option")
    rows = [_read_row(row) for row in facts.searches]
    nodes = split_by_counts(
        _nodes_in(bundle), np.array([row.nodes if isinstance(row, _TraceSearchRow) else 0 for row in rows])
    )
    algorithms = {row: (algorithm, weight) for row, algorithm, weight in facts.promises}
    graphs = _graphs_in(bundle, facts.graphs) if facts.graphs else {}
    heights = bundle.arrays.get("heights", np.full((len(rows), 2), np.nan)).reshape(len(rows), 2)
    require(~np.isinf(heights), "a search's height")
    for row, avoid, events in zip(rows, split_point_lists(bundle, "avoid", 3), nodes, strict=True):
        query = log = None
        if isinstance(row, _TraceSearchRow):
            ends = row.start, row.goal
            algorithm, weight = algorithms.get(len(searches), (Algorithm.ASTAR, 1))
            log = NodeLog(events, row.nodes_goal, algorithm, weight) if len(events) else None
        else:
            unit = row.radius, Domain[row.domain.upper()], row.team
            avoided = tuple(map(tuple, avoid.tolist()))
            query = Query(grounds[row.ground], row.start, Rect(*row.goal), *unit, avoided, facts.options[row.options])
            require(query.is_within_limits, "a search")
            ends = query.start, query.goal.centre
        require(all(NONE <= one < len(timeline.roster) for one in (row.unit, *row.others)), "a search's unit")
        search = SearchRecord(row.time, row.unit, *ends, row.others, row.outcome, row.expansions, query, log)
        searches.append(
            replace(search, graph=graphs.get(len(searches)), heights=tuple(heights[len(searches)].tolist()))
        )
    return searches


def _read_row(row: list[Any]) -> _EngineSearchRow | _TraceSearchRow:
    is_from_trace = len(row) == len(_TraceSearchRow.__struct_fields__)
    return convert(row, _TraceSearchRow) if is_from_trace else convert(row, _EngineSearchRow)


def _nodes_in(bundle: Bundle) -> Table[NodeEvent]:
    events = NodeEvent.table(len(bundle.arrays.get("node.act", ())))
    for name in _NODE_COLUMNS if len(events) else ():
        events[name] = bundle.arrays[f"node.{name}"]
    require(np.isfinite(events["x"] + events["y"]) | (events["act"] == NodeAction.OTHER), "a node")
    return events


def _graphs_in(bundle: Bundle, rows: list[_GraphRow]) -> dict[int, GraphLog]:
    """Returns the logs of the searches on graphs, by the searches' rows."""
    events, places = GraphEvent.table(len(bundle.arrays["graph.act"])), bundle.arrays["graph.places"].reshape(-1, 3)
    for name in _GRAPH_COLUMNS:
        events[name] = bundle.arrays[f"graph.{name}"]
    require(np.isfinite(places[:, :2]).all() and not np.isinf(places).any(), "a node's place")
    require([not np.isinf(events[cost]).any() for cost in "gfh"], "a node's cost")
    require(np.isin(events["act"], [*NodeAction]), "a node's act")
    require((events["node"] == NONE) == (events["act"] == NodeAction.OTHER), "a node")
    each_events = split_by_counts(events, np.array([row.events for row in rows]))
    each_places = split_by_counts(places.astype(np.float64), np.array([len(row.ids) for row in rows]))
    logs = {}
    for row, own_events, own_places in zip(rows, each_events, each_places, strict=True):
        nodes = np.concatenate([own_events["node"], own_events["parent"]])
        require((nodes >= NONE) & (nodes < len(row.ids)), "a node")
        require(0 < len(row.ids) == len(np.unique(own_events["node"][own_events["node"] != NONE])), "a node")
        logs[row.row] = GraphLog(own_events, own_places, row.ids, row.algorithm, row.weight)
    return logs
