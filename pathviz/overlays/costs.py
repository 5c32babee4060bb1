"""Tile costs: roads and mud."""

from functools import lru_cache

import numpy as np

from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import Array
from pathviz.world.ground import CHEAPEST, DEAREST, USUAL_COST, Terrain

_ROAD, _MUD = "#bfa97c", ("#8a5a2b", "#5e3517", "#2e1608")
_NUMBERS_FROM, _MOST_NUMBERS = 30, 1500  # pixels a tile


@lru_cache(2)
def _layers(terrain: Terrain) -> tuple[Array, Array]:
    """Returns the costs of the cheap tiles and of the expensive tiles, each with NaN elsewhere."""
    assert terrain.costs is not None
    cheap, expensive = (
        np.where(chosen, terrain.costs, np.nan).astype(np.float32)
        for chosen in (terrain.costs < USUAL_COST, terrain.costs > USUAL_COST)
    )
    cheap.flags.writeable = expensive.flags.writeable = False
    return cheap, expensive


def _draw(draw: Draw, scene: Scene) -> None:
    if (terrain := scene.frame.terrain) is None or terrain.costs is None:
        return
    cheap, expensive = _layers(terrain)
    draw.grid(cheap, None, (_ROAD, _ROAD), low=CHEAPEST, high=USUAL_COST, alpha=0.7, on_top=False)
    draw.grid(expensive, None, _MUD, low=USUAL_COST + 1, high=DEAREST, alpha=0.8, on_top=False)
    if scene.pixels_per_tile >= _NUMBERS_FROM and scene.player is None and not scene.is_3d:
        view = scene.visible
        left, top = max(int(view.x), 0), max(int(view.y), 0)
        part = terrain.costs[top : top + int(view.height) + 2, left : left + int(view.width) + 2]
        rows, columns = (index[:_MOST_NUMBERS] for index in np.nonzero(part != USUAL_COST))
        places = np.column_stack([columns + left, rows + top]) + 0.5
        draw.text(places, part[rows, columns].astype(str), "#ffffffb0", size=11, on_top=False)


COSTS = Overlay(
    "costs",
    "Tile costs",
    f"What a search pays to cross each tile, where that is not the usual {USUAL_COST}. Zoom in for numbers.",
    (LegendEntry("fill", _ROAD, f"road, {CHEAPEST}"), LegendEntry("ramp", _MUD, f"mud, {USUAL_COST + 1} to {DEAREST}")),
    _draw,
    needs="tiles",
    logs=Logged.COSTS,
)
