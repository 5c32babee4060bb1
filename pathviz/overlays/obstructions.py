"""Obstructions as the mover sees them: the outlines of squares and buildings, and circles at their true size."""

from functools import lru_cache

import numpy as np

from pathviz.analysis.ground.exact_ground import exact_ground
from pathviz.draw.colors import INK, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.overlays.units import rim_colors
from pathviz.records import Array
from pathviz.world.ground import Domain, Ground
from pathviz.world.outlines.outline import sides_of

_EDGE = "#ffb38a"
_MOST_EDGES = 5000


def _runs(edges: Array) -> Array:
    """Returns a row of (start, end, row) for each unbroken run of True along a row."""
    rows, columns = np.nonzero(np.diff(edges.view(np.int8), axis=1, prepend=0, append=0))
    return np.column_stack([columns[::2], columns[1::2], rows[::2]])


@lru_cache(2)
def _outline(ground: Ground, walls: int) -> Array:
    """Returns the edges between open and blocked tiles, as rows of (left, top, right, bottom)."""
    is_open = np.pad(exact_ground(ground).blocked & walls == 0, 1)
    across = _runs(is_open[1:, 1:-1] != is_open[:-1, 1:-1])
    down = _runs((is_open[1:-1, 1:] != is_open[1:-1, :-1]).T)
    return np.vstack([across[:, [0, 2, 1, 2]], down[:, [2, 0, 2, 1]]]).astype(np.int16)


@lru_cache(2)
def _sides_of_buildings(ground: Ground, walls: int) -> Array:
    """Returns the sides of the buildings that do not cover whole tiles."""
    return sides_of(one for name, one in exact_ground(ground).buildings.items() if ground.bits_of(name) & walls)


@lru_cache(2)
def _blocked(ground: Ground, walls: int) -> Array:
    values = np.where(exact_ground(ground).blocked & walls == 0, np.float32(np.nan), np.float32(1))
    values.flags.writeable = False
    return values


def _draw(draw: Draw, scene: Scene) -> None:
    if (ground := scene.frame.ground) is not None:
        _draw_squares(draw, scene, ground)
    if scene.pixels_per_tile >= 10:
        rows = scene.in_view
        color = rim_colors(scene, rows)
        draw.circle(scene.positions[rows], scene.units["radius"][rows], color, width=1.2, on_top=not scene.is_3d)


def _draw_squares(draw: Draw, scene: Scene, ground: Ground) -> None:
    if scene.pixels_per_tile >= 4:
        sides = _sides_of_buildings(ground, scene.walls)
        draw.line(sides[:, 0], sides[:, 1], rgba(_EDGE, 0.55), width=1.2, on_top=False)
        edges, (x, y, width, height) = _outline(ground, scene.walls), scene.visible
        edges = edges[
            (edges[:, 2] >= x) & (edges[:, 0] <= x + width) & (edges[:, 3] >= y) & (edges[:, 1] <= y + height)
        ]
        if len(edges) <= _MOST_EDGES:
            draw.line(edges[:, :2], edges[:, 2:], rgba(_EDGE, 0.55), width=1.2, on_top=False)
            return
    elif scene.walls & Domain.LAND:
        return  # from this far, the terrain's own colours show what is blocked
    draw.grid(_blocked(ground, scene.walls), color=_EDGE, low=0, high=1, alpha=0.12, on_top=False)


OBSTRUCTIONS = Overlay(
    "obstructions",
    "Obstructions",
    "What the selected unit cannot enter; with none selected, what land units cannot.",
    (LegendEntry("line", _EDGE, "blocked squares"), LegendEntry("ring", INK, "unit circles")),
    _draw,
    is_default=True,
    needs="tiles",
)
