"""An overlay: a magenta disc on each unit."""

from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene


def _draw(draw: Draw, scene: Scene) -> None:
    draw.circle(scene.positions, 1, "#ff00ff", fill=True)


DISCS = Overlay("discs", "Discs", "One on each unit.", (LegendEntry("dot", "#ff00ff", "a unit"),), _draw)
