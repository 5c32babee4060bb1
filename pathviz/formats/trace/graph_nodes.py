"""Decides whether a search's logged nodes are tiles, and if they are not, works out which events are of one node."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pathviz.records import NONE, Floats
from pathviz.timeline.graph_log import GraphEvent, GraphLog
from pathviz.timeline.nodes import NodeAction
from pathviz.timeline.space import Space
from pathviz.world.mesh.navmesh import Navmesh

Position = tuple[float, ...]  # two or three numbers, as they were logged
_SPACINGS = (1, 1 / 2, 1 / 4)  # of the nodes of a grid, in tiles
_WHOLE = 1e-6
_SAME_COST = 1e-4  # a fraction
_NEAR_THE_MESH = 0.05  # metres
_MOST_OFFERS = 8  # of one id or position; only the cheapest are remembered


class LoggedNode(NamedTuple):
    """A node event as its engine wrote it. It has a position, or the id of a node that had one."""

    act: NodeAction
    id: str
    at: Position | None
    parent: Position | str | None
    g: float
    f: float
    h: float


def are_tiles(nodes: Sequence[LoggedNode], has_tile_map: bool) -> bool:
    """True if the positions of a search that does not say what it ran on can be the columns and rows of a grid.

    They must be whole steps apart, with one height for each. With no map to confirm it, some step must also go to the
    next tile, or else all must be jumps along a row, a column or a diagonal. On a grid of half or quarter tiles, most
    steps must go to the next node.
    """
    positions = {node.at for node in nodes if node.at is not None}
    raised = [position for position in positions if len(position) == 3]
    if len({position[:2] for position in raised}) < len(raised):
        return False
    tiles = np.array([position[:2] for position in positions]).reshape(-1, 2)
    spacing = next((one for one in _SPACINGS if _are_whole((tiles - tiles[:1]) / one)), None)
    if spacing is None or (spacing == 1 and has_tile_map):
        return spacing is not None
    steps = np.array([(*one.at[:2], *one.parent[:2]) for one in nodes if one.at and isinstance(one.parent, tuple)])
    ends = steps.reshape(-1, 2, 2)
    short, long = np.sort(np.abs(ends[:, 0] - ends[:, 1]) / spacing, axis=1).round().T
    if spacing < 1:
        return bool(2 * (long == 1).sum() > len(long))
    return bool((long == 1).any() or ((short == 0) | (short == long)).all())


def _are_whole(numbers: Floats) -> bool:
    return bool((np.abs(numbers - numbers.round()) <= _WHOLE).all())


def graph_log_of(nodes: Sequence[LoggedNode], space: Space) -> GraphLog:
    """Returns the log of a search. At least one of its events must be of a node."""
    numbering = _NodeNumbering(nodes)
    for number in range(len(nodes)):
        numbering.take(number)
    events = GraphEvent.table(len(nodes))
    events["node"], events["parent"] = numbering.of_events, numbering.of_parents
    for column in ("act", "g", "f", "h"):
        events[column] = [getattr(node, column) for node in nodes]
    ids, positions = zip(*numbering.nodes, strict=True)
    return GraphLog(events, places_of(positions, space), ids)


def places_of(positions: Sequence[Position], space: Space) -> Floats:
    """Returns logged positions as rows of x, y and height in a frame's coordinates. A missing height is NaN."""
    order = (0, 1, 2) if space.plane == "xy" else (0, 2, 1)
    rows = [[one[axis] for axis in order] if len(one) == 3 else [*one, math.nan] for one in positions]
    first, second, up = np.array(rows, np.float64).reshape(-1, 3).T
    return np.column_stack([space.across(first), space.down(second), space.height(up)])


class _NodeNumbering:
    """Gives a number to each id at each position, and finds the node that an event means if it gives only one."""

    def __init__(self, events: Sequence[LoggedNode]) -> None:
        self._events = events
        self.nodes: list[tuple[str, Position]] = []
        self.of_events, self.of_parents = [NONE] * len(events), [NONE] * len(events)
        self._numbers: dict[tuple[str, Position], int] = {}
        self._reached: dict[str | Position, int] = {}  # the node that was last reached, by its id and its position
        self._expanded: dict[str | Position, int] = {}  # the same for the last expanded
        self._offers: dict[str | Position, list[int]] = {}  # the REACH events that no expansion has yet taken

    def take(self, number: int) -> None:
        event = self._events[number]
        if event.act == NodeAction.OTHER:
            return
        if event.parent is not None:
            self.of_parents[number] = self._expanded.get(event.parent, self._reached.get(event.parent, NONE))
        node = self.of_events[number] = self._node_of(event)
        name, position = self.nodes[node]
        latest = self._expanded if event.act == NodeAction.EXPAND else self._reached
        latest[name] = latest[position] = node
        if event.act == NodeAction.REACH:
            offers = self._offers.setdefault(name or position, [])
            offers.append(number)
            if len(offers) > _MOST_OFFERS:
                offers.remove(max(offers, key=lambda offer: self._events[offer].g))

    def _node_of(self, event: LoggedNode) -> int:
        key = event.id or event.at or ()
        known = None if event.at is None else self._numbers.get((event.id, event.at))
        if event.act == NodeAction.EXPAND and not event.id and known is not None:
            return self._expanded_without_id(event, known)
        if known is None and (event.at is None or event.act != NodeAction.REACH):
            known = self._node_with_id(event)
        if known is None:
            known = self._numbers[event.id, event.at or ()] = len(self.nodes)
            self.nodes.append((event.id, event.at or ()))
        if event.act == NodeAction.EXPAND:
            self._offers[key] = [offer for offer in self._offers.get(key, ()) if self.of_events[offer] != known]
        return known

    def _node_with_id(self, event: LoggedNode) -> int | None:
        """Returns the node that an event means if its position is missing, or is not where the node was reached."""
        if event.act in (NodeAction.EXPAND, NodeAction.END) and (offers := self._offers.get(event.id)):
            is_repeated = event.act == NodeAction.END and event.id in self._expanded
            return self._expanded[event.id] if is_repeated else self.of_events[self._likeliest(offers, event)]
        if not event.id or (event.act == NodeAction.EXPAND and event.at is not None):
            return None
        return self._expanded.get(event.id, self._reached.get(event.id))

    def _expanded_without_id(self, event: LoggedNode, known: int) -> int:
        """Returns the node that is expanded at a position, in a log with no ids.

        The polygons on both sides of a portal may each have a node in the middle of it. So if a position is reached
        twice, and the worse of the two is expanded as well or instead, that is a second node.
        """
        if not (offers := self._offers.get(event.at or ())):
            return known
        offer, best = self._likeliest(offers, event), min(self._events[one].g for one in offers)
        if abs(self._events[offer].g - event.g) > _SAME_COST * abs(event.g):
            return known
        offers.remove(offer)
        if event.at not in self._expanded and not self._events[offer].g > best:
            return known
        self.of_events[offer] = len(self.nodes)
        self.nodes.append(self.nodes[known])
        return self.of_events[offer]

    def _likeliest(self, offers: list[int], event: LoggedNode) -> int:
        """Returns the REACH event whose costs are nearest to an event's, or else the one with the lowest f."""

        def distance(offer: int) -> tuple[float, ...]:
            reach = self._events[offer]
            costs = abs(reach.g - event.g), abs(reach.f - event.f), reach.f, reach.g
            return tuple(0 if math.isnan(cost) else cost for cost in costs)

        return min(offers, key=distance)


def with_floors(log: GraphLog, mesh: Navmesh, start_height: float) -> GraphLog:
    """Gives a height to each node that has none: that of its own polygon, or else of the floor nearest its parent."""
    places: Floats = log.places.copy()
    if mesh.is_flat or not len(unknown := np.flatnonzero(np.isnan(places[:, 2]))):
        places[np.isnan(places[:, 2]), 2] = mesh.extremes[0, 2]
        return replace(log, places=places)
    points, under = mesh.places_near(places[unknown], _NEAR_THE_MESH * mesh.metre)
    polygons, parents = log.polygons_of(mesh.polygons.ids), np.full(len(places), NONE)
    is_own = np.zeros(len(points), bool)
    if polygons is not None:
        is_own = mesh.cells.cells["polygon"][under["cell"]] == polygons[unknown[points]]
    linked = log.events[(log.events["node"] != NONE) & (log.events["parent"] != NONE)][::-1]
    parents[linked["node"]] = linked["parent"]
    floors: dict[int, list[tuple[bool, float]]] = {}
    for node, is_its_polygon, height in zip(unknown[points].tolist(), is_own, under["z"].tolist(), strict=True):
        floors.setdefault(node, []).append((not is_its_polygon, height))
    for node in unknown.tolist():
        near = float(np.nan_to_num(places[parents[node], 2] if parents[node] != NONE else start_height))
        places[node, 2] = min(floors.get(node, [(True, near)]), key=lambda one: (one[0], abs(one[1] - near)))[1]
    return replace(log, places=places)
