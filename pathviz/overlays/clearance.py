"""Clearance: the largest radius that fits at each point."""

from functools import lru_cache

import numpy as np

from pathviz import limits
from pathviz.analysis.ground.exact_ground import exact_ground
from pathviz.draw.colors import VIRIDIS
from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import Array
from pathviz.world.clearance import in_tiles, squared_clearance
from pathviz.world.ground import Domain, Ground, Rect, Terrain, Tile

_NUMBERS_FROM = 56  # pixels a tile
_NUMBERS_EACH_WAY = 24


@lru_cache(2)
def _clearance(ground: Ground, walls: int, widening: float) -> Array:
    exact = exact_ground(ground)
    tiles = Ground(Terrain(np.where(exact.blocked & walls, np.uint8(Tile.ROCK), np.uint8(Tile.LAND))))
    values = in_tiles(squared_clearance(tiles, Domain.LAND))
    values = np.minimum(values + widening * (values > 0), limits.RADIUS, dtype=np.float32)
    for building in exact.stopping(walls, Rect(0, 0, ground.width, ground.height)).values():
        left, top, right, bottom = ground.tiles_under(building.widened(limits.RADIUS))
        if left <= right and top <= bottom:
            window = np.s_[2 * top : 2 * bottom + 3, 2 * left : 2 * right + 3]
            rows, columns = np.ogrid[window]
            values[window] = np.minimum(values[window], building.distance_to(columns / 2, rows / 2))
    values[values == 0] = np.nan
    values.flags.writeable = False
    return values


def _draw(draw: Draw, scene: Scene) -> None:
    if (ground := scene.frame.ground) is None:
        return
    values = _clearance(ground, scene.walls, scene.timeline.agent_radius)
    rect = (-0.25, -0.25, ground.width + 0.5, ground.height + 0.5)
    draw.grid(values, rect, VIRIDIS, low=0, high=limits.RADIUS, alpha=0.7, on_top=False)
    if scene.pixels_per_tile >= _NUMBERS_FROM:
        left, top = (max(int(2 * centre) - _NUMBERS_EACH_WAY, 0) for centre in scene.focus)
        near = values[top : top + 2 * _NUMBERS_EACH_WAY, left : left + 2 * _NUMBERS_EACH_WAY]
        rows, columns = np.nonzero(near < limits.RADIUS)
        draw.text(
            np.column_stack([columns + left, rows + top]) / 2, np.strings.mod("%.1f", near[rows, columns]), size=10
        )


CLEARANCE = Overlay(
    "clearance",
    "Clearance",
    "The distance to the nearest blocked square or building, every half tile. Zoom in for numbers.",
    (LegendEntry("ramp", VIRIDIS, f"0 to {limits.RADIUS:g} tiles"),),
    _draw,
    needs="tiles",
)
