"""Units that are going faster or slower than their speed."""

import numpy as np

from pathviz.draw.colors import RED, YELLOW
from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.timeline.frames import Mark

_MOST_LABELS = 40


def _draw(draw: Draw, scene: Scene) -> None:
    for mark, color in ((Mark.BRAKING, RED), (Mark.DOWNHILL, YELLOW)):
        scene.ring(draw, mark, color)
        rows = scene.marked(mark)[:_MOST_LABELS]
        speeds = np.strings.mod("%.1f", np.hypot(*scene.velocities[rows].T))
        draw.text(
            scene.tops(rows), speeds, color, size=12, anchor=(0.5, 1), offset=(0, -4 - scene.pixels_per_metre / 2)
        )


PACE = Overlay(
    "pace",
    "Braking and hills",
    "With the speed, in tiles a second.",
    (LegendEntry("ring", RED, "braking"), LegendEntry("ring", YELLOW, "downhill")),
    _draw,
)
