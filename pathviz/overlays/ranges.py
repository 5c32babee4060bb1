"""How far each attacker can reach."""

from pathviz.draw.colors import rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import CROWD, Scene
from pathviz.records import NONE

_RANGE = "#ff9d7a"


def _draw(draw: Draw, scene: Scene) -> None:
    units = scene.units
    rows = scene.selected_rows if len(scene.selected_rows) else scene.foreground
    rows = rows[(units["target"][rows] != NONE) & (units["goal_range"][rows] > 0)][:CROWD]
    draw.circle(scene.feet(rows), units["goal_range"][rows], rgba(_RANGE, 0.45), width=1)


RANGES = Overlay(
    "range",
    "Attack range",
    "A ring round each attacker, or each selected one. It fights once the centre of its target is inside the ring.",
    (LegendEntry("ring", _RANGE, "its range"),),
    _draw,
    logs=Logged.TARGETS,
)
