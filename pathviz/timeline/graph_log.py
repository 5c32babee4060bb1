"""The node events of a search on a navmesh's polygons, or on any other graph."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pathviz.records import NONE, Floats, Int8, Int32, Ints, Mask, Record, Table
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.nodes import NodeAction
from pathviz.timeline.space import Space

LONGEST_NODE_ID = 100  # letters
_INTEGER = re.compile(r"-?[0-9]{1,20}")


class GraphEvent(Record):
    """A step of a search. Its costs are the engine's own numbers, and an unknown one is NaN."""

    act: Int8
    node: Int32  # NONE if the act is OTHER
    parent: Int32  # NONE if it is not known
    g: float
    f: float
    h: float


@dataclass(frozen=True, eq=False)
class GraphLog:
    """A search whose nodes may be anywhere. A node is an id at one place, so several nodes may have the same id."""

    events: Table[GraphEvent]
    places: Floats  # each node's x, y and height, in a frame's coordinates; a height may be NaN
    ids: tuple[str, ...]  # the engine's id for each node, or ""
    algorithm: Algorithm = Algorithm.ASTAR  # decides which guarantees the auditor checks
    weight: float = 1  # the factor on the heuristic

    @cached_property
    def expansions(self) -> Ints:
        """The indexes of the events that expand a node."""
        return np.flatnonzero(self.events["act"] == NodeAction.EXPAND)

    @cached_property
    def expanded_nodes(self) -> Ints:
        return self.events["node"][self.expansions].astype(np.int64)

    @property
    def expanded_places(self) -> Floats:
        return np.asarray(self.places[self.expanded_nodes])

    @cached_property
    def end(self) -> int:
        """The node at the goal, or NONE. With no END event: the last expanded if its h is 0 and the start's is not."""
        events = self.events
        if len(ends := events["node"][events["act"] == NodeAction.END]):
            return int(ends[0])
        if not len(self.expansions):
            return NONE
        first, last = self.expanded_nodes[[0, -1]]
        has_no_h = events["node"][(events["f"] == events["g"]) | (events["h"] == 0)]
        return int(last) if last in has_no_h and first not in has_no_h else NONE

    @cached_property
    def namesakes(self) -> list[list[int]]:
        """The groups of nodes that share an id.

        Detour has a node for each side from which it enters a polygon at a tile's border. Godot moves a polygon's one
        node when it finds a better way in. A log does not say which of these it is.
        """
        groups: dict[str, list[int]] = {}
        for node, name in enumerate(self.ids):
            groups.setdefault(name, []).append(node)
        return [nodes for name, nodes in groups.items() if name and len(nodes) > 1]

    def polygons_of(self, polygon_ids: Ints) -> Ints | None:
        """Returns the index of the polygon that has each node's id, or NONE. If most ids are no polygon's, None."""
        is_number, numbers = self.numbers
        if not (len(polygon_ids) and len(numbers)):
            return None
        order = np.argsort(polygon_ids)
        found = order[np.searchsorted(polygon_ids, numbers, sorter=order).clip(max=len(order) - 1)]
        is_polygon = is_number & (polygon_ids[found] == numbers)
        return np.where(is_polygon, found, NONE) if is_polygon.mean() > 0.5 else None

    @cached_property
    def numbers(self) -> tuple[Mask, Ints]:
        """A mask of the integer ids, and those integers as a mesh keeps them: one of 2**63 or more is negative."""
        numbers = [int(name) % 2**64 if _INTEGER.fullmatch(name) else None for name in self.ids]
        is_number = np.array([number is not None for number in numbers])
        return is_number, np.array([number or 0 for number in numbers], np.uint64).astype(np.int64)

    def label(self, node: int, space: Space) -> str:
        """Returns a node's id, or if it has none, its place in the engine's coordinates."""
        return self.ids[node] or "{:.6g}, {:.6g}".format(*space.to_world(*self.places[node, :2].tolist()))
