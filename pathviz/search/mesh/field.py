"""The distance to one goal from anywhere on a mesh, for the many units that share that goal.

This is Dijkstra's algorithm outwards from the goal. Its *nodes* are the mesh's vertices and the ends of its links. As
in Theta*, a node takes for its parent the furthest node along the route that it can see, so routes run at any angle.
Every distance is that of a real route, and nearly always the shortest. The flood goes only as far as queries need.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Floats, Int32, Ints, Mask, Record, Table
from pathviz.world.mesh.cells import Cells
from pathviz.world.mesh.navmesh import Navmesh, points_of
from pathviz.world.mesh.queries import MeshPlace, height_in_cell, walk_line

_LONGEST_SIGHT = 32  # cells; a route bends, if only a little, at least this often
_MOST_SHORTCUTS = 6  # tried from one node
_UNSEEN, _CLOSED = -1, -2  # in place of a position in the heap
_GAIN = 1 - 1e-9  # a route must be this much shorter to count as better


class _FieldNode(Record):
    x: float
    y: float
    z: float
    leads_from: int  # for the end of a link, the node at its start; otherwise NONE


class _NodeState(Record):
    distance: float
    parent: Int32  # the next node on the way to the goal, or NONE for a source and for the start of a link
    place: Int32  # in the heap
    heap: Int32  # the node at this place of the heap


class _Flood(Record):
    listed: int  # the size of the heap
    counts_costs: int
    goal: int  # a source that is the goal itself, or NONE
    least_cost: float
    floor_gap: float  # a cell that is further than this above or below a node is on another floor


class _NodeGraph(NamedTuple):
    nodes: Table[_FieldNode]
    node_starts: Ints  # the cells of node n are node_cells[node_starts[n] : node_starts[n + 1]]
    node_cells: Ints
    cell_starts: Ints  # and likewise the nodes of a cell
    cell_nodes: Ints


class _FieldArrays(NamedTuple):
    mesh: Cells
    graph: _NodeGraph
    sources: Table[MeshPlace]  # sorted by cell; they are numbered after the graph's nodes
    states: Table[_NodeState]
    flood: Table[_Flood]


class RouteStart(Record):
    """The length of the route from a place to the goal, and the first point that the route heads for."""

    distance: float
    x: float
    y: float
    node: int  # at that point


class MeshField:
    """The distances to the nearest of some places. A source's `outside` is added to every route that ends there."""

    def __init__(self, mesh: Navmesh, sources: Table[MeshPlace], counts_costs: bool = False) -> None:
        graph, flood = _graph_of(mesh), _Flood.table()
        sources, states = sources[np.argsort(sources["cell"])], _NodeState.table(len(graph.nodes) + len(sources))
        states["distance"], states["parent"], states["place"] = np.inf, NONE, _UNSEEN
        states["distance"][len(graph.nodes) :] = sources["outside"]
        flood["counts_costs"], flood["floor_gap"] = counts_costs, 1.5 * mesh.tolerances.step
        flood["least_cost"] = mesh.least_cost if counts_costs else 1
        flood["goal"] = np.append(np.flatnonzero(sources["outside"] == 0), NONE)[0]
        self._arrays, self._is_started = _FieldArrays(mesh.cells, graph, sources, states, flood), False

    @property
    def size(self) -> int:
        return self._arrays.states.nbytes + self._arrays.sources.nbytes

    def routes_from(self, places: Table[MeshPlace]) -> Table[RouteStart]:
        """Returns the start of each place's route. Its distance is infinite if there is none."""
        routes = RouteStart.table(len(places))
        _find_routes(self._arrays, self._is_started, places, routes)
        self._is_started = True
        return routes

    def route_from(self, place: Table[MeshPlace]) -> tuple[Floats, Mask, float] | None:
        """Returns the whole route from one place, or None: its points, which of its legs are links, and its cost."""
        start, (_, graph, sources, states, _) = self.routes_from(place)[0], self._arrays
        if math.isinf(start.distance):
            return None
        nodes, is_link, parents = [int(start.node)], [False], states["parent"]
        while nodes[-1] < len(graph.nodes):
            parent = int(parents[nodes[-1]])
            is_link.append(parent == NONE)
            nodes.append(nodes[-1] + 1 if parent == NONE else parent)  # a link's end is the node after its start
        end = sources[nodes[-1] - len(graph.nodes) :][:1]
        corners = [graph.nodes.item(node)[:3] for node in nodes[:-1]]
        points = np.array([*points_of(place), *corners, *points_of(end)])
        return points, np.array(is_link), float(start.distance - end[0].outside)


@lru_cache(4)
def _graph_of(mesh: Navmesh) -> _NodeGraph:
    cells, ways = mesh.cells, mesh.link_steps()
    corners = np.unique(cells.edges["vertex"], return_index=True)[1]
    nodes = _FieldNode.table(len(corners) + ways.size)
    nodes["x"], nodes["y"], nodes["z"] = np.vstack([cells.corners[corners], points_of(ways).reshape(-1, 3)]).T
    link_nodes = np.arange(len(corners), len(nodes))
    nodes["leads_from"] = NONE
    nodes["leads_from"][link_nodes[1::2]] = link_nodes[::2]
    of_nodes = np.concatenate([cells.edges["vertex"], link_nodes])
    of_cells = np.concatenate([cells.edges["cell"], ways["cell"].ravel()])
    return _NodeGraph(nodes, *_grouped(of_nodes, of_cells, len(nodes)), *_grouped(of_cells, of_nodes, len(cells.cells)))


def _grouped(keys: Ints, values: Ints, count: int) -> tuple[Ints, Ints]:
    return np.append(0, np.bincount(keys, minlength=count).cumsum()), values[np.argsort(keys, kind="stable")]


@kernel
def _find_routes(field: _FieldArrays, is_started: bool, places: Table[MeshPlace], routes: Table[RouteStart]) -> None:
    graph = field.graph
    for source in range(0 if is_started else len(field.sources)):
        _relax_cell(field, field.sources[source].cell, len(graph.nodes) + source)
    for i in range(len(places)):
        place, route = places[i], routes[i]
        route.distance, best = math.inf, NONE
        if place.cell == NONE or _goes_straight(field, place, route):
            continue
        for entry in range(graph.cell_starts[place.cell], graph.cell_starts[place.cell + 1]):
            node = graph.cell_nodes[entry]
            while field.states[node].place != _CLOSED and field.flood[0].listed:
                _expand(field, _pop(field))
            route.distance, best = _improved(field, place.cell, place.x, place.y, node, route.distance, best)
        source = _first_source_from(field, place.cell)
        while source < len(field.sources) and field.sources[source].cell == place.cell:
            node, source = len(graph.nodes) + source, source + 1
            route.distance, best = _improved(field, place.cell, place.x, place.y, node, route.distance, best)
        if best != NONE:
            route.x, route.y, _ = _position(field, best)
            route.node = best


@inner
def _goes_straight(field: _FieldArrays, place: MeshPlace, route: RouteStart) -> bool:
    """Fills in the route and returns True if the goal is in sight. On open ground, that spares the flood."""
    flood = field.flood[0]
    if flood.goal == NONE or flood.counts_costs:
        return False
    goal = field.sources[flood.goal]
    walk = walk_line(field.mesh, place.cell, place.x, place.y, goal.x, goal.y, len(field.mesh.cells))
    if not walk.has_arrived or abs(height_in_cell(field.mesh, walk.cell, goal.x, goal.y) - goal.z) > flood.floor_gap:
        return False
    route.distance, route.x, route.y = math.hypot(goal.x - place.x, goal.y - place.y), goal.x, goal.y
    route.node = len(field.graph.nodes) + flood.goal
    return True


@inner
def _first_source_from(field: _FieldArrays, cell: int) -> int:
    low, high = 0, len(field.sources)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if field.sources[middle].cell < cell else (low, middle)
    return low


@inner
def _position(field: _FieldArrays, node: int) -> tuple[float, float, float]:
    if node < len(field.graph.nodes):
        return field.graph.nodes[node].x, field.graph.nodes[node].y, field.graph.nodes[node].z
    source = field.sources[node - len(field.graph.nodes)]
    return source.x, source.y, source.z


@inner
def _expand(field: _FieldArrays, node: int) -> None:
    graph = field.graph
    for entry in range(graph.node_starts[node], graph.node_starts[node + 1]):
        _relax_cell(field, graph.node_cells[entry], node)
    end = graph.nodes[node]
    if end.leads_from != NONE:
        start = graph.nodes[end.leads_from]
        length = math.sqrt((start.x - end.x) ** 2 + (start.y - end.y) ** 2 + (start.z - end.z) ** 2)
        _offer(field, end.leads_from, field.states[node].distance + length * field.flood[0].least_cost, NONE)


@inner
def _relax_cell(field: _FieldArrays, cell: int, via: int) -> None:
    for entry in range(field.graph.cell_starts[cell], field.graph.cell_starts[cell + 1]):
        node = field.graph.cell_nodes[entry]
        state, at = field.states[node], field.graph.nodes[node]
        if state.place != _CLOSED:
            distance, parent = _improved(field, cell, at.x, at.y, via, state.distance, int(state.parent))
            _offer(field, node, distance, parent)


@inner
def _improved(
    field: _FieldArrays, cell: int, x: float, y: float, via: int, best: float, parent: int
) -> tuple[float, int]:
    """Returns the better of a route from a point, and one by a node of the point's cell: its length and first node.

    The route by that node is shortened by going straight to the nodes after it, or to the corner that hides one.
    """
    flood, states = field.flood[0], field.states
    via_x, via_y, _ = _position(field, via)
    cost = field.mesh.cells[cell].cost if flood.counts_costs else 1.0
    direct = states[via].distance + math.sqrt((via_x - x) ** 2 + (via_y - y) ** 2) * cost
    if direct < best * _GAIN:
        best, parent = direct, via
    target = int(states[via].parent)
    for _ in range(_MOST_SHORTCUTS):
        if target == NONE:
            break
        to_x, to_y, to_z = _position(field, target)
        length = math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)
        if target != parent and states[target].distance + length * flood.least_cost >= best * _GAIN:
            break
        if target != parent:
            walk = walk_line(field.mesh, cell, x, y, to_x, to_y, _LONGEST_SIGHT)
            if not walk.has_arrived:
                target = _better_end(field, walk.wall, x, y, target)
                continue
            straight = states[target].distance + length * (walk.cost if flood.counts_costs else 1.0)
            if straight >= best or abs(height_in_cell(field.mesh, walk.cell, to_x, to_y) - to_z) > flood.floor_gap:
                break
            best, parent = straight, target
        target = int(states[target].parent)
    return best, parent


@inner
def _better_end(field: _FieldArrays, wall: int, x: float, y: float, tried: int) -> int:
    """Returns the closed vertex of a wall by which a point's route would be shorter, or NONE."""
    best, least = NONE, math.inf
    if wall != NONE:
        for edge in (wall, field.mesh.edges[wall].following):
            corner = field.mesh.edges[edge]
            state = field.states[corner.vertex]
            total = state.distance + math.sqrt((corner.x - x) ** 2 + (corner.y - y) ** 2)
            if state.place == _CLOSED and corner.vertex != tried and total < least:
                best, least = corner.vertex, total
    return best


@inner
def _offer(field: _FieldArrays, node: int, distance: float, parent: int) -> None:
    """Adds a node to the heap or moves it up, if this route is better than its own."""
    states, place = field.states, int(field.states[node].place)
    if place == _CLOSED or distance >= states[node].distance:
        return
    states[node].distance, states[node].parent = distance, parent
    if place == _UNSEEN:
        place = field.flood[0].listed
        field.flood[0].listed += 1
    while place > 0 and distance < states[states[(place - 1) // 2].heap].distance:
        _put(states, place, int(states[(place - 1) // 2].heap))
        place = (place - 1) // 2
    _put(states, place, node)


@inner
def _pop(field: _FieldArrays) -> int:
    states, size = field.states, field.flood[0].listed - 1
    best, last, place = int(states[0].heap), int(states[size].heap), 0
    field.flood[0].listed = size
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and states[states[child + 1].heap].distance < states[states[child].heap].distance:
            child += 1
        if states[states[child].heap].distance >= states[last].distance:
            break
        _put(states, place, int(states[child].heap))
        place = child
    _put(states, place, last)
    states[best].place = _CLOSED
    return best


@inner
def _put(states: Table[_NodeState], place: int, node: int) -> None:
    states[place].heap, states[node].place = node, place
