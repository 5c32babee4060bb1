"""A search's open list and closed set, and each node's numbers when zoomed in."""

import numpy as np

from pathviz.analysis.searches.graph_player import GraphPlayer
from pathviz.analysis.searches.trace_player import GridPlayer, Player
from pathviz.draw import labels
from pathviz.draw.colors import COOL, GREY, INK, RED, WARM, WHITE, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.graph_search import ANCESTRY, RAW, draw_graph_search, drawn_at
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import NONE
from pathviz.search.player import SearchPlayer, SearchState
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.paths import Query, SearchRecord
from pathviz.world.fixed import TILE

ARROWS_FROM, NUMBERS_FROM = 18, 52  # pixels a node
_MOST_ARROWS, _MOST_NUMBERS = 3000, 400


def algorithm_of(player: Player | None) -> Algorithm | None:
    """Returns the algorithm of a search on a grid, or None. The algorithms' own overlays are all for grids."""
    if player is None or isinstance(player, GraphPlayer):
        return None
    return player.query.algorithm if isinstance(player, SearchPlayer) else player.log.algorithm


def has_numbers(scene: Scene, state: SearchState) -> bool:
    return state.spacing * scene.pixels_per_tile >= NUMBERS_FROM * (1.5 if scene.is_3d else 1)


def _draw(draw: Draw, scene: Scene) -> None:
    if isinstance(scene.player, GraphPlayer):
        draw_graph_search(draw, scene, scene.player)
    elif scene.player is not None and scene.player.state is not None:
        _draw_grid_search(draw, scene, scene.player, scene.player.state)
    if scene.search is not None:
        _draw_ends(draw, scene, scene.search)


def _draw_grid_search(draw: Draw, scene: Scene, player: GridPlayer, state: SearchState) -> None:
    _draw_sets(draw, scene, state)
    _draw_result(draw, player, state)
    _draw_nodes(draw, scene, state)
    if len(chain := player.ancestry) > 0:
        draw.polyline(chain, INK, width=5)
        draw.polyline(chain, ANCESTRY, width=2.5)
        draw.circle(chain[0], 0, ANCESTRY, width=2.5, min_pixels=8)


def _draw_sets(draw: Draw, scene: Scene, state: SearchState) -> None:
    alpha = 0.45 if has_numbers(scene, state) else 0.75  # fainter behind text
    draw.grid(state.closed_g, state.bounds, COOL, low=0, high=float(state.g.max()), alpha=alpha * 0.85, on_top=False)
    if len(f := state.f[state.is_open]):
        draw.grid(state.open_f, state.bounds, WARM, low=float(f.min()), high=float(f.max()), alpha=alpha, on_top=False)


def _draw_ends(draw: Draw, scene: Scene, search: SearchRecord) -> None:
    for point, height, name in zip((search.start, search.goal), search.heights, ("start", "goal"), strict=True):
        if point is not None:
            place = drawn_at(scene, np.array([*point, height]))
            draw.circle(place, 0, WHITE, width=2, min_pixels=6)
            labels.add(draw, labels.PLACE, place, name, gap=6)


def _draw_nodes(draw: Draw, scene: Scene, state: SearchState) -> None:
    pixels = state.spacing * scene.pixels_per_tile
    if pixels < ARROWS_FROM:
        return
    rows = np.flatnonzero(scene.visible.distance_to(*state.at.T) <= state.spacing)
    rows = rows[np.argsort(np.hypot(*(state.at[rows] - scene.focus).T))[:_MOST_ARROWS]]
    at, back = state.at[rows], state.parent[rows] - state.at[rows]
    back /= np.maximum(np.abs(back).max(axis=1, keepdims=True) / state.spacing, 1)  # a parent may be far off
    colors = np.where(state.is_open[rows, None], rgba(INK, 0.8), rgba(WHITE, 0.6))
    is_numbered = has_numbers(scene, state)
    tail, tip = (0.3, 0.62) if is_numbered else (-0.15, 0.33)
    if algorithm_of(scene.player) not in (Algorithm.JPS, Algorithm.FLOW):  # their own overlays show the parents
        draw.arrow(at + back * tail, at + back * tip, colors, width=1.2, head=6, on_top=False)
    if is_numbered:
        most = _MOST_NUMBERS // (8 if scene.is_3d else 1)  # far nodes are too small for text
        rows, at = rows[:most], at[:most]
        lines = [("g", state.g, -13, 11), ("h", state.h, 0, 11), ("f", state.f, 13, 12)]
        has_no_h = algorithm_of(scene.player) in (Algorithm.DIJKSTRA, Algorithm.FLOW)
        for name, values, offset, size in [("g", state.g, 0, 12)] if has_no_h else lines:
            draw.text(at, np.strings.mod(f"{name} %.1f", values[rows]), WHITE, size=size, offset=(0, offset))


def _draw_avoided(draw: Draw, query: Query) -> None:
    avoided = np.array(query.avoid).reshape(-1, 3)
    if query.options.bitmap:
        low, high = np.floor(avoided[:, :2] - avoided[:, 2:]), np.ceil(avoided[:, :2] + avoided[:, 2:])
        draw.rectangle(np.hstack([low, high - low]), GREY, width=1)
    else:
        draw.circle(avoided[:, :2], avoided[:, 2] + query.radius, GREY, width=1)


def _draw_result(draw: Draw, player: GridPlayer, state: SearchState) -> None:
    if isinstance(player, SearchPlayer):
        _draw_avoided(draw, player.query)
    draw_paths(draw, player, state)


def draw_paths(draw: Draw, player: GridPlayer, state: SearchState) -> None:
    draw.polyline(player.route.raw / TILE if player.is_at_end else state.best_path, RAW, width=2)
    if player.is_at_end:
        draw.polyline(player.route.waypoints / TILE, WHITE, width=2)
        draw.circle(player.route.waypoints / TILE, 0, WHITE, fill=True, min_pixels=3)
    elif state.upcoming != NONE:
        corner = state.at[state.upcoming] - state.spacing / 2
        draw.rectangle((*corner, state.spacing, state.spacing), RED, width=2.5)


SEARCH = Overlay(
    "search",
    "Open list and closed set",
    "The probe's search, the selected unit's latest, or while paused a recent one. Zoom in for parents, g, h and f.",
    (
        LegendEntry("ramp", WARM, "open, by f"),
        LegendEntry("ramp", COOL, "closed, by g"),
        LegendEntry("line", RAW, "raw path"),
        LegendEntry("ring", RED, "expanded next"),
        LegendEntry("ring", GREY, "avoided"),
        LegendEntry("line", ANCESTRY, "parents of the picked node"),
    ),
    _draw,
    is_default=True,
    logs=Logged.SEARCHES,
)
