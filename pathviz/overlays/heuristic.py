"""The error of a search's heuristic: how far h is from the true distance."""

from functools import lru_cache

import numpy as np

from pathviz.analysis.searches.audit import KnownFacts, known_facts_of, true_distances
from pathviz.analysis.searches.graph_audit import GraphReplay
from pathviz.analysis.searches.graph_player import GraphPlayer
from pathviz.analysis.searches.step_costs import costs_of
from pathviz.analysis.searches.trace_player import TraceSearchPlayer
from pathviz.draw.colors import VIRIDIS
from pathviz.draw.primitives import Draw
from pathviz.overlays.graph_search import along_ramp, drawn_at, nodes_in_view, with_room
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import Array, Floats
from pathviz.search.event_log import goal_of
from pathviz.search.grids import tile_grid
from pathviz.search.pather import Pather
from pathviz.search.player import SearchPlayer
from pathviz.timeline.space import Space
from pathviz.world.fixed import TILE
from pathviz.world.ground import Domain, Ground, Rect

_NUMBERS_FROM, _MOST_NUMBERS = 30, 900  # pixels a node


@lru_cache(2)
def _errors(player: SearchPlayer) -> tuple[Array, Rect, float]:
    """Returns each node's error in tiles, the rectangle that the nodes cover, and the largest error."""
    attempt = Pather().begin(player.query)
    grid, spacing = attempt.grid, attempt.grid.spacing / TILE
    truth = true_distances(goal_of(attempt), known_facts_of(attempt))
    assert truth is not None
    h = attempt.heuristic(np.arange(grid.width), np.arange(grid.height)[:, None]) / attempt.unit
    errors = np.where(np.isinf(truth), np.nan, np.abs(truth - h) * spacing).astype(np.float32)
    errors.flags.writeable = False
    corner = grid.origin / TILE - spacing / 2
    rect = Rect(corner, corner, grid.width * spacing, grid.height * spacing)
    return errors, rect, max(float(np.nanmax(errors, initial=0)), 1)


@lru_cache(2)
def _logged_errors(player: TraceSearchPlayer, ground: Ground | None) -> tuple[Array, Rect, float]:
    """Returns what `_errors` does, for another engine's search. Only the nodes that it reached have a known h."""
    events, costs = player.log.events, costs_of(player.log.events)
    truth = true_distances(player.log.goal, KnownFacts(costs, tile_grid(ground, Domain.LAND) if ground else None))
    errors = np.full((1, 1) if truth is None else truth.shape, np.nan, np.float32)
    if truth is not None:
        events = events[
            (events["x"] >= 0) & (events["x"] < truth.shape[1]) & (events["y"] >= 0) & (events["y"] < len(truth))
        ]
        where = events["y"].astype(int), events["x"].astype(int)
        errors[where] = (
            np.where(np.isinf(truth[where]), np.nan, truth[where] - events["f"] + events["g"]) / costs.straight
        )
    errors.flags.writeable = False
    return errors, Rect(0, 0, *errors.shape[::-1]), float(np.nanmax(errors, initial=1))


@lru_cache(2)
def _graph_errors(player: GraphPlayer, space: Space) -> Floats:
    """Returns each node's error, or NaN. A graph's true distances are known only along the routes that were logged."""
    costs = GraphReplay(player.log, space).costs_to_goal()
    truth = np.full(len(player.log.ids), np.nan)
    truth[[*costs]] = [*costs.values()]
    return np.asarray(np.abs(truth - player.last_state.h))


def _draw_graph_errors(draw: Draw, scene: Scene, player: GraphPlayer) -> None:
    errors = _graph_errors(player, scene.timeline.space)
    nodes = nodes_in_view(scene, player.log, np.flatnonzero(np.isfinite(errors)))
    colors = along_ramp(np.append(errors[nodes], (0, np.nanmax(errors, initial=0))), VIRIDIS)[: len(nodes)]
    places = drawn_at(scene, player.log.places[nodes])
    draw.circle(places, 0, colors, fill=True, min_pixels=9)
    shown = with_room(scene, places, (_NUMBERS_FROM, _NUMBERS_FROM))
    draw.text(places[shown], np.strings.mod("%.1f", errors[nodes[shown]]), size=11, anchor=(1, 0.5), offset=(-12, 0))


def _draw_errors(draw: Draw, scene: Scene) -> None:
    if isinstance(player := scene.player, GraphPlayer):
        _draw_graph_errors(draw, scene, player)
    elif player is not None and player.state is not None:
        ground = scene.frame.ground
        errors, rect, high = _errors(player) if isinstance(player, SearchPlayer) else _logged_errors(player, ground)
        draw.grid(errors, rect, VIRIDIS, low=0, high=high, alpha=0.75, on_top=False)
        if scene.pixels_per_tile * rect.width / errors.shape[1] >= _NUMBERS_FROM:
            _draw_numbers(draw, scene, errors, rect)


def _draw_numbers(draw: Draw, scene: Scene, errors: Array, rect: Rect) -> None:
    spacing, visible = rect.width / errors.shape[1], scene.visible
    left, top = np.maximum((np.subtract(visible[:2], rect[:2]) / spacing).astype(int), 0)
    part = errors[top : top + int(visible.height / spacing) + 2, left : left + int(visible.width / spacing) + 2]
    rows, columns = (index[:_MOST_NUMBERS] for index in np.nonzero(part >= 0.05))
    places = (np.column_stack([columns + left, rows + top]) + 0.5) * spacing + rect[:2]
    draw.text(places, np.strings.mod("%.1f", part[rows, columns]), size=11)


HEURISTIC_ERROR = Overlay(
    "heuristic",
    "Heuristic error",
    "How far the shown search's h is from the true distance to its goal. On a graph, only along the logged routes.",
    (LegendEntry("ramp", VIRIDIS, "exact to most misleading"),),
    _draw_errors,
    needs_kernels=True,
    logs=Logged.SEARCHES,
)
