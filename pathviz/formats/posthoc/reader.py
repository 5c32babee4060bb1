"""Posthoc's search traces, in JSON or YAML. Only their events are read: their drawing code is never looked at."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pathviz.errors import error_at, quoted
from pathviz.formats.posthoc.writer import GRAPH_KEY
from pathviz.formats.text import read_text
from pathviz.formats.trace.graph_nodes import LoggedNode, Position, are_tiles, graph_log_of, places_of
from pathviz.formats.yaml.values import parse_yaml
from pathviz.records import NONE
from pathviz.timeline.graph_log import LONGEST_NODE_ID
from pathviz.timeline.nodes import NodeAction, NodeEvent, NodeLog, implied_goal
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.space import Space
from pathviz.world.ground import Rect

_ACTS = {
    "generat": NodeAction.REACH,
    "updat": NodeAction.REACH,
    "relax": NodeAction.REACH,
    "expand": NodeAction.EXPAND,
    "clos": NodeAction.CLOSE,
}
_ACTS |= {"end": NodeAction.END, "solution": NodeAction.END}
_GOALS = ("destination", "goal", "target")
_FAR = 1e15
_NOWHERE = (math.nan, math.nan)
_EVENTS = re.compile(r'\A\s*\{.*"events"\s*:\s*\[|^"?events"?\s*:', re.DOTALL | re.MULTILINE)

Fields = dict[str, Any]
NumberedFields = tuple[int | None, Fields]  # an event and its line, which is None in JSON


def looks_like_search(text: str) -> bool:
    return bool(_EVENTS.search(text))


def read_search(path: Path) -> SearchRecord:
    """Reads a search. It is on a grid, unless it says that it is on a graph or its nodes cannot be tiles."""
    given = list(_events(path, read_text(path)))
    nodes, goal = _nodes_and_goal(path, given)
    if not (count := sum(node.act == NodeAction.EXPAND for node in nodes)):
        raise error_at(path, None, 'this search has no event of the type "expand" or "expanding", so nothing to judge')
    if any(fields.get(GRAPH_KEY) is True for _, fields in given[:1]) or not are_tiles(nodes, has_tile_map=False):
        return _on_graph(SearchRecord(0, NONE, None, None, expansions=count), given, nodes, goal)
    events = NodeEvent.table(len(nodes))
    events[:] = [
        (act, *(at or _NOWHERE)[:2], g, g + h if math.isnan(f) else f, h, *(parent or _NOWHERE)[:2])
        for act, _, at, parent, g, f, h in nodes
    ]
    log = NodeLog(events, Rect(goal[0], goal[1]) if goal else implied_goal(events))
    first = events[events["act"] != NodeAction.OTHER][0]
    ends = (first.x + 0.5, first.y + 0.5), log.goal and (log.goal.x + 0.5, log.goal.y + 0.5)
    return SearchRecord(0, NONE, *ends, expansions=count, nodes=log)


def _nodes_and_goal(path: Path, given: list[NumberedFields]) -> tuple[list[LoggedNode], Position | None]:
    """Returns the events, each with its parent's position, and the position of the goal if an event gives it."""
    nodes, goal, places = list[LoggedNode](), None, dict[str, Position]()
    for number, (line, fields) in enumerate(given):
        kind, name = str(fields.get("type")).lower(), str(fields.get("id"))
        act = next((act for stem, act in _ACTS.items() if kind.startswith(stem)), NodeAction.OTHER)
        x, y, g, f, h = (_number(path, line, number, fields, key) for key in "xygfh")
        if not math.isnan(x + y):
            is_raised = type(fields.get("z")) in (int, float)
            places[name] = (x, y, _number(path, line, number, fields, "z")) if is_raised else (x, y)
        if (at := places.get(name)) is None and act not in (NodeAction.OTHER, NodeAction.END):
            raise error_at(path, line, f'event {number} has no "x" and "y", so its node has no place to be drawn')
        parent = places.get(str(fields["pId"])) if fields.get("pId") is not None else None
        if at is None or act == NodeAction.OTHER:
            nodes.append(LoggedNode(NodeAction.OTHER, "", None, None, g, f, h))
        else:
            nodes.append(LoggedNode(act, "", at, parent, g, f, h))
        if at is not None and (kind in _GOALS or (act == NodeAction.END and goal is None)):
            goal = at
    return nodes, goal


def _on_graph(
    search: SearchRecord, given: list[NumberedFields], nodes: list[LoggedNode], goal: Position | None
) -> SearchRecord:
    """Fills in a search on a graph, whose nodes are told apart by their ids."""
    named = []
    for node, (_, fields) in zip(nodes, given, strict=True):
        name, parent = ("" if fields.get(key) is None else str(fields[key])[:LONGEST_NODE_ID] for key in ("id", "pId"))
        named.append(node._replace(id=name, parent=parent or None))
    log = graph_log_of(named, Space())
    (x, y, height), (to_x, to_y, to_height) = log.places[0].tolist(), places_of([goal or _NOWHERE], Space())[0].tolist()
    return replace(search, start=(x, y), goal=(to_x, to_y) if goal else None, graph=log, heights=(height, to_height))


def _events(path: Path, text: str) -> Iterator[NumberedFields]:
    if not text.lstrip().startswith("{"):
        listed = parse_yaml(path, text).entries("a search trace").get("events")
        for event in listed.items("events") if listed else ():
            yield event.line, {key: value.content for key, value in event.entries("an event").items()}
        return
    try:
        events = json.loads(text).get("events")
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "it is nested too deep, or has a number that is too long")
        raise error_at(path, getattr(error, "lineno", None), f"this is not valid JSON: {cause}") from None
    if not isinstance(events, list) or not all(isinstance(event, dict) for event in events):
        raise error_at(path, None, '"events" should be a list of objects')
    yield from ((None, event) for event in events)


def _number(path: Path, line: int | None, number: int, fields: Fields, key: str) -> float:
    if (given := fields.get(key)) is None:
        return math.nan
    try:
        value = float(given)
    except (TypeError, ValueError, OverflowError):
        value = math.nan
    if not abs(value) < _FAR:
        raise error_at(path, line, f"in event {number}, {key} should be a number, not {quoted(given)}")
    return value
