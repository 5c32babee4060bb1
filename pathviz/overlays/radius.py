"""Villagers that have switched to their small radius."""

from pathviz.draw.colors import WHITE, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import CROWD, Scene
from pathviz.timeline.frames import Mark


def _draw(draw: Draw, scene: Scene) -> None:
    rows = scene.marked(Mark.SMALL)[:CROWD]
    full = [scene.timeline.roster[unit].radius for unit in scene.units["id"][rows].tolist()]
    draw.circle(scene.tops(rows), full, rgba(WHITE, 0.55), width=1, min_pixels=4)


RADIUS = Overlay(
    "radius",
    "Radius switching",
    "A ring round each villager that has shrunk. It grows back when the ring has been left alone, and is empty.",
    (LegendEntry("ring", WHITE, "the room that it needs"),),
    _draw,
    logs=Logged.SMALL_RADII,
)
