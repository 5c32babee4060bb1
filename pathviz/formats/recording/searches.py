"""The searches of a chunk, as a payload."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct, convert

from pathviz.formats.recording.bundles import Bundle, pack, require
from pathviz.formats.recording.documents import to_document
from pathviz.formats.recording.tables import GroundNumber, join_point_lists, split_by_counts, split_point_lists
from pathviz.records import NONE, Table, joined
from pathviz.timeline.algorithms import LARGEST_WEIGHT, Algorithm
from pathviz.timeline.nodes import NodeAction, NodeEvent, NodeLog
from pathviz.timeline.paths import Query, SearchOptions, SearchRecord
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Domain, Ground, Point, Rect

_NODE_COLUMNS = NodeEvent.dtype.names or ()
_Number = int | float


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


class _SearchFacts(Struct):
    searches: list[Any]
    options: list[SearchOptions]
    promises: list[
        tuple[int, Algorithm, Annotated[float, Meta(ge=1, le=LARGEST_WEIGHT)]]
    ] = []  # row, algorithm and weight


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
    return pack(arrays, **to_document(_SearchFacts(rows, options, promises)))


def read_searches(bundle: Bundle, grounds: Sequence[Ground], timeline: Timeline) -> list[SearchRecord]:
    facts, searches = convert(bundle.facts, _SearchFacts, strict=False), list[SearchRecord]()
    require([0 <= value <= 2**50 for options in facts.options for value in vars(options).values()], "a search option")
    rows = [_read_row(row) for row in facts.searches]
    nodes = split_by_counts(
        _nodes_in(bundle), np.array([row.nodes if isinstance(row, _TraceSearchRow) else 0 for row in rows])
    )
    algorithms = {row: (algorithm, weight) for row, algorithm, weight in facts.promises}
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
        searches.append(SearchRecord(row.time, row.unit, *ends, row.others, row.outcome, row.expansions, query, log))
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
