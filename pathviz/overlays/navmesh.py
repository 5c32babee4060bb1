"""The polygons of a trace's navmesh."""

import numpy as np

from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry, Overlay, Scene

_COLOR = "#7fe3ffb0"


def _draw(draw: Draw, scene: Scene) -> None:
    if (mesh := scene.frame.mesh) is not None:
        starts, ends = mesh.cells.segments(np.arange(len(mesh.cells.edges)))
        draw.line(starts[:, :2], ends[:, :2], _COLOR, width=1.2)


NAVMESH = Overlay(
    "navmesh",
    "Navmesh",
    "The polygons of a trace that gives them. The tiles under them are those that they reach into.",
    (LegendEntry("line", _COLOR, "polygon"),),
    _draw,
)
