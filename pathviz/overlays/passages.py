"""Passages, who has right of way in them, and who is making way."""

from functools import lru_cache

import numpy as np

from pathviz.draw.colors import RED, WHITE, YELLOW
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import Array
from pathviz.search.passages import label_passages, passing_width
from pathviz.timeline.frames import Mark
from pathviz.world.fixed import to_fixed
from pathviz.world.ground import Ground

_RINGS = {
    Mark.GIVING_WAY: (WHITE, "making way"),
    Mark.ADMITTED: ("#7dffb0", "admitted"),
    Mark.REFUSED: (RED, "awaits its turn"),
}


@lru_cache(2)
def _passages(ground: Ground, walls: int, width: int) -> Array:
    values = np.where(label_passages(ground.blocked, walls, width) > 0, np.float32(1), np.float32(np.nan))
    values.flags.writeable = False
    return values


def _draw(draw: Draw, scene: Scene) -> None:
    if scene.frame.ground is not None:
        radius = max(scene.radius - scene.timeline.agent_radius / 2, 0)  # two abreast need 4 radii, less 2 widenings
        values = _passages(scene.frame.ground, scene.walls, max(passing_width(to_fixed(radius)), 1))
        draw.grid(values, color=YELLOW, low=0, high=1, alpha=0.3, on_top=False)
    for mark, (color, _) in _RINGS.items():
        scene.ring(draw, mark, color)


PASSAGES = Overlay(
    "passages",
    "Right of way",
    "Where two units of the selected one's size cannot pass each other, and whose turn it is.",
    (
        LegendEntry("fill", YELLOW, "passage"),
        *(LegendEntry("ring", color, meaning) for color, meaning in _RINGS.values()),
    ),
    _draw,
    needs="tiles",
    needs_kernels=True,
    logs=Logged.UNITS,
)
