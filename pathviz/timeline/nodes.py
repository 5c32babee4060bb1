"""The node events of a search, from any engine. The search auditor needs nothing else."""

from enum import IntEnum
from typing import NamedTuple

from pathviz.records import Record, Table
from pathviz.timeline.algorithms import Algorithm
from pathviz.world.ground import Rect


class NodeAction(IntEnum):
    """The kind of a node event."""

    OTHER = 0  # ignored, but kept so that event numbers match the file
    REACH = 1  # a node is generated, or reached again
    EXPAND = 2
    CLOSE = 3
    END = 4  # the search ends at this node, its goal


class NodeEvent(Record):
    """A step of a search. Positions are columns and rows of the search's grid. An unknown number is NaN."""

    act: int
    x: float
    y: float
    g: float
    f: float
    h: float
    parent_x: float
    parent_y: float


class NodeLog(NamedTuple):
    events: Table[NodeEvent]
    goal: Rect | None  # None  # any | the search may end at any node in it
    algorithm: Algorithm = Algorithm.ASTAR  # decides which guarantees the auditor checks
    weight: float = 1  # the factor on the heuristic


def implied_goal(events: Table[NodeEvent]) -> Rect | None:
    """Returns the goal that the events imply: the node of the END event, or else the only node whose h is 0."""
    for is_goal in (
        events["act"] == NodeAction.END,
        (events["act"] != NodeAction.OTHER) & (events["f"] == events["g"]),
    ):
        if len(places := {*zip(events["x"][is_goal].tolist(), events["y"][is_goal].tolist(), strict=True)}) == 1:
            return Rect(*places.pop())
    return None
