"""Regions: the parts of the map within which everything can reach everything else."""

from functools import lru_cache

import numpy as np

from pathviz import limits
from pathviz.analysis.ground.exact_ground import exact_ground, regions_by_moves
from pathviz.draw.colors import BLUE, GREEN, ORANGE, PINK, SKY, YELLOW
from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import Array
from pathviz.search.grid import NO_REGION, regions_of
from pathviz.search.pather import Pather
from pathviz.world.fixed import TILE
from pathviz.world.ground import Ground, Rect

_COLORS = (ORANGE, PINK, YELLOW, SKY, GREEN, BLUE)


@lru_cache(2)
def _regions(ground: Ground, walls: int, radius: float, widening: float) -> tuple[Array, Rect]:
    on_tiles = max(radius - widening, limits.SMALLEST_RADIUS)
    if (exact := exact_ground(ground)).buildings:
        regions = regions_by_moves(grid := exact.grid(walls, radius, on_tiles))
    else:
        regions = regions_of(grid := Pather().grid(ground, walls, on_tiles))
    values = np.where(regions == NO_REGION, np.float32(np.nan), ((regions - 1) % len(_COLORS)).astype(np.float32))
    values.flags.writeable = False
    corner, spacing = (grid.origin - grid.spacing / 2) / TILE, grid.spacing / TILE
    return values, Rect(corner, corner, grid.width * spacing, grid.height * spacing)


def _draw(draw: Draw, scene: Scene) -> None:
    if scene.frame.ground is not None:
        values, rect = _regions(scene.frame.ground, scene.walls, scene.radius, scene.timeline.agent_radius)
        draw.grid(values, rect, _COLORS, low=0, high=len(_COLORS) - 1, alpha=0.5, on_top=False)


REGIONS = Overlay(
    "regions",
    "Regions",
    "For the selected unit's size and domain, or else the probe's. Colours repeat after six regions.",
    (LegendEntry("fill", _COLORS[:3], "one colour a region"),),
    _draw,
    needs_kernels=True,
    needs="tiles",
)
