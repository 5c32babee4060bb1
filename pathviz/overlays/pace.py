"""Units that are going faster or slower than their speed."""

import numpy as np

from pathviz.draw import labels
from pathviz.draw.colors import RED, YELLOW
from pathviz.draw.primitives import Draw
from pathviz.overlays.ids import label_units
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.timeline.frames import Mark

_MOST_LABELS = 40


def _draw(draw: Draw, scene: Scene) -> None:
    for mark, color in ((Mark.BRAKING, RED), (Mark.DOWNHILL, YELLOW)):
        scene.ring(draw, mark, color)
        rows = scene.marked(mark)[:_MOST_LABELS]
        speeds = [f"{scene.timeline.space.length(speed)}/s" for speed in np.hypot(*scene.velocities[rows].T).tolist()]
        label_units(draw, scene, labels.FIGURE, rows, np.array(speeds, str), color, key=mark)


PACE = Overlay(
    "pace",
    "Braking and hills",
    "With each one's speed.",
    (LegendEntry("ring", RED, "braking"), LegendEntry("ring", YELLOW, "downhill")),
    _draw,
    logs=Logged.PACE,
)
