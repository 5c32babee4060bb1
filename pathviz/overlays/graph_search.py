"""Draws a search on a graph: its nodes at their heights, their parents, and the polygons that they stand for."""

from functools import lru_cache

import numpy as np

from pathviz.analysis.searches.exact_log import ExactLog
from pathviz.analysis.searches.graph_player import GraphPlayer, GraphState
from pathviz.draw.colors import COOL, INK, RED, SKY, WARM, WHITE, rgba
from pathviz.draw.floor_paths import along_floor
from pathviz.draw.primitives import Draw
from pathviz.overlays.navmesh import fill_cells
from pathviz.overlays.scene import Scene
from pathviz.records import NONE, Array, Floats, Ints
from pathviz.timeline.graph_log import GraphLog
from pathviz.world.mesh.navmesh import Navmesh

RAW, ANCESTRY = "#ffb3d9", "#5ff0ff"
_MOST_NODES, _MOST_CELLS = 6000, 20_000  # in view; more are thinned
_MOST_FANS = 60  # of the cheapest open nodes, since they cover each other
_ARROWS_FROM, _NUMBERS_FROM = 30, 90  # pixels of a usual step
_LABEL_SIZE = (64, 52)  # pixels that are kept for a node's numbers
_MOST_LABELS = 120


def draw_graph_search(draw: Draw, scene: Scene, player: GraphPlayer) -> None:
    log, state = player.log, player.state
    nodes = nodes_in_view(scene, log, state.seen)
    if isinstance(log, ExactLog):
        _draw_intervals(draw, log, state, nodes)
    else:
        _tint_polygons(draw, scene, log, state)
        _draw_tree(draw, scene, log, state, nodes)
    _draw_path(draw, scene, player)
    if state.upcoming != NONE:
        _mark(draw, scene, log, state.upcoming, RED)
    if len(chain := state.chain(player.picked)):
        _draw_route(draw, scene, route_of(log, chain), ANCESTRY)
    if player.picked != NONE:
        _mark(draw, scene, log, player.picked, ANCESTRY)
    if _usual_step(log) * scene.pixels_per_tile >= _NUMBERS_FROM:
        _draw_numbers(draw, scene, log, state, nodes[state.is_open[nodes]] if isinstance(log, ExactLog) else nodes)


def nodes_in_view(scene: Scene, log: GraphLog, nodes: Ints) -> Ints:
    """Returns those of the nodes that are in view and not above the cut, evenly thinned if there are too many."""
    x, y, heights = log.places[nodes].T
    nodes = nodes[(scene.visible.distance_to(x, y) <= 2 * _usual_step(log)) & ~(heights > scene.cut)]
    return np.asarray(nodes[:: len(nodes) // _MOST_NODES + 1])


def drawn_at(scene: Scene, points: Floats) -> Floats:
    """Returns points with their heights as `Draw` takes them. On a map of tiles they lie on the terrain."""
    if scene.frame.mesh is not None:
        return points
    return np.asarray(np.nan_to_num(points) * (1, 1, scene.frame.ground is None))


def along_ramp(values: Floats, colors: tuple[str, ...], alpha: float = 1) -> Array:
    """Returns a colour for each value, from the least value to the greatest. An unknown value gets the middle one."""
    known, stops = values[np.isfinite(values)], rgba(colors, alpha)
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    shares = np.nan_to_num((values - low) / (high - low), nan=0.5) if high > low else np.full(len(values), 0.5)
    return np.column_stack([np.interp(shares, np.linspace(0, 1, len(stops)), channel) for channel in stops.T])


def route_of(log: GraphLog, chain: Ints) -> Floats:
    """Returns the points of the route along a chain of nodes. In an exact search, those are the nodes' roots."""
    if not isinstance(log, ExactLog) or not len(chain):
        return np.asarray(log.places[chain])
    roots = log.fans[chain, 0]
    return np.asarray(roots[np.append(True, np.diff(roots, axis=0).any(axis=1))])


@lru_cache(2)
def _usual_step(log: GraphLog) -> float:
    """The median distance from a node to its parent, by which it is judged how much detail there is room for."""
    linked = log.events[(log.events["node"] != NONE) & (log.events["parent"] != NONE)]
    steps = np.hypot(*(log.places[linked["node"]] - log.places[linked["parent"]])[:, :2].T)
    return float(np.median(steps) if len(steps) else np.ptp(log.places[:, :2]) if len(log.places) else 0)


@lru_cache(2)
def _colors(state: GraphState) -> Array:
    colors = np.zeros((len(state.g), 4))
    colors[state.is_closed] = along_ramp(state.g[state.is_closed], COOL)
    colors[state.is_open] = along_ramp(state.f[state.is_open], WARM)
    return colors


@lru_cache(2)
def polygons_of(log: GraphLog, mesh: Navmesh) -> Ints | None:
    return log.polygons_of(mesh.polygons.ids)


@lru_cache(2)
def _tinted_cells(log: GraphLog, state: GraphState, mesh: Navmesh) -> tuple[Ints, Ints]:
    """Returns the cells whose polygons have a node, and each one's node. A closed node comes before an open one."""
    node_of_polygon = np.full(len(mesh.polygons), NONE)
    if (polygons := polygons_of(log, mesh)) is not None:
        for chosen in (state.is_open, state.is_closed):
            nodes = np.flatnonzero(chosen & (polygons != NONE))
            node_of_polygon[polygons[nodes]] = nodes
    nodes = node_of_polygon[mesh.cells.cells["polygon"]]
    return np.flatnonzero(nodes != NONE), nodes[nodes != NONE]


def _tint_polygons(draw: Draw, scene: Scene, log: GraphLog, state: GraphState) -> None:
    if scene.mesh is None:
        return
    cells, nodes = _tinted_cells(log, state, scene.mesh)
    if len(cells) > _MOST_CELLS:
        nearest = np.argpartition(np.hypot(*(log.places[nodes, :2] - scene.focus).T), _MOST_CELLS)[:_MOST_CELLS]
        cells, nodes = cells[nearest], nodes[nearest]
    if len(cells):
        fill_cells(draw, scene.mesh, cells, _colors(state)[nodes] * (1, 1, 1, 0.5))


def _draw_tree(draw: Draw, scene: Scene, log: GraphLog, state: GraphState, nodes: Ints) -> None:
    children = nodes[state.parents[nodes] != NONE]
    starts, ends = (drawn_at(scene, log.places[which]) for which in (children, state.parents[children]))
    has_room = _usual_step(log) * scene.pixels_per_tile >= _ARROWS_FROM
    draw.line(starts, ends, rgba(WHITE, 0.55), width=1.2)
    if has_room:
        draw.arrow(starts, starts + 0.6 * (ends - starts), rgba(WHITE, 0.7), width=0, head=6)
    places, radius = drawn_at(scene, log.places[nodes]), 4 if has_room else 2
    draw.circle(places, 0, INK, fill=True, min_pixels=radius + 1)
    draw.circle(places, 0, _colors(state)[nodes], fill=True, min_pixels=radius)


def _draw_intervals(draw: Draw, log: ExactLog, state: GraphState, nodes: Ints) -> None:
    """Draws each node's interval, and the roots. The cheapest open nodes also get what their roots see."""
    colors, cheapest = _colors(state), state.open_list[:_MOST_FANS]
    draw.triangles(log.fans[cheapest], rgba(WARM[1], 0.13))
    for end in (1, 2):
        draw.line(log.fans[cheapest, 0], log.fans[cheapest, end], rgba(WARM[1], 0.35), width=1)
    draw.line(log.fans[nodes, 1], log.fans[nodes, 2], colors[nodes], width=np.where(state.is_open[nodes], 3.5, 1.5))
    draw.circle(log.fans[nodes, 0], 0, SKY, fill=True, min_pixels=np.where(state.is_open[nodes], 3.5, 1.5))


def _draw_path(draw: Draw, scene: Scene, player: GraphPlayer) -> None:
    log = player.log
    if not (isinstance(log, ExactLog) and player.is_at_end):
        _draw_route(draw, scene, route_of(log, player.state.best_path[::-1]), RAW)
    elif log.path is not None:
        draw.polyline(log.path.points, INK, width=5)
        draw.polyline(log.path.points, WHITE, width=2.5)


def _draw_route(draw: Draw, scene: Scene, points: Floats, color: str) -> None:
    if len(points) > 1:
        starts, ends, _, _ = along_floor(scene.mesh, drawn_at(scene, points))
        draw.line(starts, ends, INK, width=5)
        draw.line(starts, ends, color, width=2.5)


def _mark(draw: Draw, scene: Scene, log: GraphLog, node: int, color: str) -> None:
    """Marks one node: with a ring, or in an exact search, with its root and all that the root sees."""
    if isinstance(log, ExactLog):
        draw.triangles(log.fans[[node]], rgba(color, 0.3))
        draw.polyline(log.fans[node], color, closed=True, width=1.5)
        draw.line(log.fans[node, 1], log.fans[node, 2], color, width=4.5)
    place = log.fans[node, 0] if isinstance(log, ExactLog) else drawn_at(scene, log.places[node])
    draw.circle(place, 0, color, width=2.5, min_pixels=9)


def with_room(scene: Scene, places: Floats, size: tuple[int, int]) -> Ints:
    """Returns the indexes of the places that get a label of this many pixels. Where they crowd, the first one does."""
    slots = np.floor(places[:, :2] * scene.pixels_per_tile / size).astype(np.int64)
    firsts = np.sort(np.unique(slots, axis=0, return_index=True)[1])
    firsts = firsts[np.argsort(np.hypot(*(places[firsts, :2] - scene.focus).T))[: 2 * _MOST_LABELS]]
    firsts.sort()
    apart = np.abs(places[firsts, None, :2] - places[firsts, :2]) * scene.pixels_per_tile
    return np.asarray(firsts[~np.tril((apart < size).all(axis=2), -1).any(axis=1)])


def _draw_numbers(draw: Draw, scene: Scene, log: GraphLog, state: GraphState, nodes: Ints) -> None:
    nodes = nodes[np.lexsort((state.f[nodes], ~state.is_open[nodes]))]
    nodes = nodes[with_room(scene, log.places[nodes], _LABEL_SIZE)]
    for line, (name, values) in enumerate((("g", state.g), ("h", state.h), ("f", state.f))):
        known = nodes[np.isfinite(values[nodes])]
        texts = np.strings.mod(f"{name} %.1f", values[known])
        draw.text(drawn_at(scene, log.places[known]), texts, size=11, anchor=(0, 0.5), offset=(11, 13 * line - 13))
