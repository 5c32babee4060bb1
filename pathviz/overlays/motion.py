"""The facing and velocity of each unit."""

import numpy as np

from pathviz.draw.colors import INK, WHITE, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene


def _draw(draw: Draw, scene: Scene) -> None:
    rows = scene.in_view if scene.pixels_per_metre >= 6 else scene.selected_rows
    facing, radii = scene.units["facing"][rows], scene.units["radius"][rows]
    tops, flat = scene.tops(rows), np.zeros(len(rows))
    draw.line(tops, tops + np.column_stack([np.cos(facing) * radii, np.sin(facing) * radii, flat]), INK, width=2)
    velocities = np.column_stack([scene.velocities[rows], flat])
    is_moving = np.hypot(*scene.velocities[rows].T) * scene.pixels_per_tile > 2
    draw.arrow(tops[is_moving], (tops + velocities)[is_moving], rgba(WHITE, 0.9), width=1.2, head=6)


MOTION = Overlay(
    "motion",
    "Facing and velocity",
    "An arrow ends where its unit would be in a second.",
    (LegendEntry("line", INK, "facing"), LegendEntry("line", WHITE, "velocity")),
    _draw,
)
