"""Posthoc's search traces, in JSON or YAML. Only their events are read: their drawing code is never looked at."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pathviz.errors import error_at, quoted
from pathviz.formats.text import read_text
from pathviz.formats.yaml.values import parse_yaml
from pathviz.timeline.nodes import NodeAction, NodeEvent, NodeLog, implied_goal
from pathviz.world.ground import Point, Rect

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
_EVENTS = re.compile(r'\A\s*\{.*"events"\s*:\s*\[|^"?events"?\s*:', re.DOTALL | re.MULTILINE)

Fields = dict[str, Any]


def looks_like_search(text: str) -> bool:
    return bool(_EVENTS.search(text))


def read_search(path: Path) -> NodeLog:
    given = list(_events(path, read_text(path)))
    events, goal = NodeEvent.table(len(given)), None
    places: dict[str, Point] = {}
    for number, (line, fields) in enumerate(given):
        kind = str(fields.get("type")).lower()
        act = next((act for stem, act in _ACTS.items() if kind.startswith(stem)), NodeAction.OTHER)
        x, y, g, f, h = (_number(path, line, number, fields, key) for key in "xygfh")
        if not math.isnan(x + y):
            places[str(fields.get("id"))] = x, y
        x, y = places.get(str(fields.get("id")), (math.nan, math.nan)) if math.isnan(x + y) else (x, y)
        if math.isnan(x) and act not in (NodeAction.OTHER, NodeAction.END):
            raise error_at(path, line, f'event {number} has no "x" and "y", so it is not of a search on a grid')
        parent = places.get(str(fields["pId"]), (math.nan,) * 2) if fields.get("pId") is not None else (math.nan,) * 2
        events[number] = (
            NodeAction.OTHER if math.isnan(x) else act,
            x,
            y,
            g,
            g + h if math.isnan(f) else f,
            h,
            *parent,
        )
        if not math.isnan(x) and (kind in _GOALS or (act == NodeAction.END and goal is None)):
            goal = Rect(x, y)
    if not (events["act"] == NodeAction.EXPAND).any():
        raise error_at(path, None, 'this search has no event of the type "expand" or "expanding", so nothing to judge')
    return NodeLog(events, goal or implied_goal(events))


def _events(path: Path, text: str) -> Iterator[tuple[int | None, Fields]]:
    """Yields each event with its line number, which is None in JSON."""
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
