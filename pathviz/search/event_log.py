"""Repeating one of the engine's searches to get a log of its node events."""

import numpy as np

from pathviz.records import NONE
from pathviz.search.memory import UNLIMITED, SearchEvent
from pathviz.search.pather import Pather, RunningSearch
from pathviz.timeline.algorithms import PERCENT, Algorithm
from pathviz.timeline.nodes import NodeEvent, NodeLog
from pathviz.timeline.paths import Query
from pathviz.world.ground import Rect

_EVENTS_AN_EXPANSION = 10  # the node, its 8 successors, and in a flow field its being a goal


def search_log_of(pather: Pather, query: Query) -> tuple[NodeLog, RunningSearch]:
    """Returns the search's events, with costs in straight steps, and the search, valid until the pather's next."""
    counted = pather.begin(query)
    counted.advance(UNLIMITED)
    attempt = pather.begin(query, SearchEvent.table(_EVENTS_AN_EXPANSION * counted.expansions + 2))
    if not attempt.has_start:
        return NodeLog(NodeEvent.table(0), None), attempt
    attempt.advance(UNLIMITED)
    notes, width = attempt.memory.journal[: attempt.memory.progress[0].notes], attempt.grid.width
    events, (rows, columns) = NodeEvent.table(len(notes)), np.divmod(notes["node"], width)
    events["act"], events["x"], events["y"] = notes["act"], columns, rows
    events["g"], events["h"] = notes["g"] / attempt.unit, attempt.heuristic(columns, rows) / attempt.unit
    events["f"] = events["g"] + events["h"]
    events["parent_y"], events["parent_x"] = np.where(notes["parent"] == NONE, np.nan, divmod(notes["parent"], width))
    weight = query.options.weight / PERCENT if query.algorithm is Algorithm.WEIGHTED else 1
    return NodeLog(events, goal_of(attempt), query.algorithm, weight), attempt


def goal_of(attempt: RunningSearch) -> Rect:
    """Returns the search's goal in columns and rows."""
    left, top, right, bottom = map(int, attempt.target)
    return Rect(left, top, right - left, bottom - top)
