"""An overlay for each search algorithm other than A*. Each draws only while a search of its algorithm is shown."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from pathviz.analysis.searches.trace_player import GridPlayer
from pathviz.draw.colors import INK, SKY, WHITE, YELLOW, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.overlays.search import algorithm_of, draw_paths, has_numbers
from pathviz.records import Array
from pathviz.search.player import SearchPlayer, SearchState
from pathviz.timeline.algorithms import PERCENT, Algorithm

_PASSED_OVER, _CORNER = "#ff4fa3", "#7dffb0"
_MOST_MARKS = 4000
_ARROW_SPACING = 17  # pixels, at the least
_CONTOURS = 12

OF_ALGORITHM: dict[Algorithm, Overlay] = {}
Drawing = Callable[[Draw, Scene, SearchState], None]


def _overlay(
    algorithm: Algorithm, name: str, title: str, help: str, *legend: LegendEntry
) -> Callable[[Drawing], Drawing]:
    def declare(drawing: Drawing) -> Drawing:
        def draw_if_shown(draw: Draw, scene: Scene) -> None:
            player = scene.player
            if isinstance(player, GridPlayer) and player.state and algorithm_of(player) is algorithm:
                drawing(draw, scene, player.state)
                if algorithm in (Algorithm.JPS, Algorithm.THETA):  # their lines would hide the path
                    draw_paths(draw, player, player.state)

        OF_ALGORITHM[algorithm] = Overlay(name, title, help, legend, draw_if_shown, logs=Logged.SEARCHES)
        return drawing

    return declare


def _in_view(scene: Scene, state: SearchState, chosen: Array | bool = True) -> Array:
    """Returns the rows of the chosen nodes that are in view, evenly thinned if there are too many."""
    rows = np.flatnonzero((scene.visible.distance_to(*state.at.T) <= 2 * state.spacing) & chosen)
    return rows[:: len(rows) // _MOST_MARKS + 1]


@lru_cache(2)
def _contours(state: SearchState) -> Array:
    """Returns the edges between closed nodes whose g lie in different bands, as rows of two points."""
    interval = 2.0 ** np.ceil(np.log2(max(float(state.g.max()) / _CONTOURS, 2)))
    bands, segments = np.floor(state.closed_g / interval), []
    for axis, along in ((0, (1, 0)), (1, (0, 1))):
        rows, columns = np.nonzero(np.abs(np.diff(bands, axis=axis)) > 0)
        corners = np.column_stack([columns, rows]) + along[::-1]
        segments.append(np.stack([corners, corners + along], axis=1))
    return np.asarray(np.concatenate(segments) * state.spacing + state.bounds[:2])


@_overlay(
    Algorithm.DIJKSTRA,
    "contours",
    "Dijkstra: contours",
    "Lines of equal cost from the start. With no heuristic, it spreads evenly every way.",
    LegendEntry("line", SKY, "equal g"),
)
def _draw_contours(draw: Draw, scene: Scene, state: SearchState) -> None:
    lines = _contours(state)
    lines = lines[scene.visible.distance_to(*lines[:, 0].T) <= state.spacing][: 4 * _MOST_MARKS]
    draw.line(lines[:, 0], lines[:, 1], SKY, width=1.5, on_top=False)


@_overlay(
    Algorithm.WEIGHTED,
    "passed-over",
    "Weighted A*: passed over",
    "Open nodes that plain A* would have expanded before the next one, or before the goal.",
    LegendEntry("dot", _PASSED_OVER, "A* would go here first"),
)
def _draw_passed_over(draw: Draw, scene: Scene, state: SearchState) -> None:
    player = scene.player
    assert isinstance(player, GridPlayer)
    weight = player.query.options.weight / PERCENT if isinstance(player, SearchPlayer) else player.log.weight
    plain_f = state.g + state.h / weight
    chosen = int(state.h.argmin()) if player.is_at_end else state.upcoming
    at = state.at[_in_view(scene, state, state.is_open & (plain_f < plain_f[chosen] - 0.01))]
    corner = (0.3 * state.spacing, -0.3 * state.spacing)  # clear of a node's arrow and numbers
    draw.circle(at + corner, state.spacing * 0.13, _PASSED_OVER, fill=True, min_pixels=1.8)


@_overlay(
    Algorithm.JPS,
    "jumps",
    "Jumps and jump points",
    "Jump point search lists only the nodes at which a path may turn, and runs over the rest.",
    LegendEntry("line", SKY, "jump"),
    LegendEntry("dot", YELLOW, "open"),
    LegendEntry("dot", WHITE, "expanded"),
)
def _draw_jumps(draw: Draw, scene: Scene, state: SearchState) -> None:
    low, high, view = np.minimum(state.at, state.parent), np.maximum(state.at, state.parent), scene.visible
    rows = np.flatnonzero(((high >= view[:2]) & (low <= np.add(view[:2], view[2:]))).all(axis=1))[: 4 * _MOST_MARKS]
    draw.line(state.parent[rows], state.at[rows], SKY, width=1.5, on_top=False)
    radius = min(state.spacing * 0.2, 4 / scene.pixels_per_tile)
    colors = np.where(state.is_open[rows, None], rgba(YELLOW), rgba(WHITE))
    draw.circle(state.at[rows], radius, colors, fill=True, min_pixels=2, on_top=False)


@_overlay(
    Algorithm.THETA,
    "any-angle",
    "Theta*: parents",
    "A node's parent is the farthest back that it can see. Lines lead there from the open nodes.",
    LegendEntry("line", SKY, "to its parent"),
    LegendEntry("ring", _CORNER, "turned at"),
)
def _draw_any_angle(draw: Draw, scene: Scene, state: SearchState) -> None:
    rows = np.flatnonzero(state.is_open)
    rows = rows[:: len(rows) // (_MOST_MARKS // 8) + 1]
    draw.line(state.at[rows], state.parent[rows], rgba(SKY, 0.55), width=1, on_top=False)
    places, parents = (points @ (1, 1j) for points in (state.at, state.parent))
    corners = np.flatnonzero(np.isin(places, parents[np.abs(places - parents) > 1.5 * state.spacing]))[:_MOST_MARKS]
    draw.line(state.at[corners], state.parent[corners], SKY, width=1.5, on_top=False)
    draw.circle(state.at[corners], state.spacing * 0.25, _CORNER, width=1.5, min_pixels=3)


@_overlay(
    Algorithm.FLOW,
    "flow",
    "Flow field",
    "The way to the goal from every node. Further out, fewer of the arrows are drawn.",
    LegendEntry("line", WHITE, "the way to go"),
)
def _draw_flow(draw: Draw, scene: Scene, state: SearchState) -> None:
    stride = int(np.ceil(_ARROW_SPACING / (state.spacing * scene.pixels_per_tile)))
    is_drawn = ~(np.floor(state.at / state.spacing).astype(int) % stride).any(axis=1)
    rows = _in_view(scene, state, is_drawn & (state.at != state.parent).any(axis=1))
    at, direction = state.at[rows], state.parent[rows] - state.at[rows]
    direction *= stride * state.spacing / np.hypot(*direction.T)[:, None]
    tail, tip = (0.32, 0.66) if has_numbers(scene, state) else (-0.32, 0.32)
    colors = np.where(state.is_open[rows, None], rgba(INK, 0.9), rgba(WHITE, 0.85))
    draw.arrow(at + direction * tail, at + direction * tip, colors, width=1.3, head=5, on_top=False)
