"""The polygons of a trace's navmesh."""

from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry, Overlay, Scene
from pathviz.timeline.navmesh import Navmesh

_COLOR = "#7fe3ffb0"


def _draw(draw: Draw, scene: Scene) -> None:
    if isinstance(terrain := scene.frame.terrain, Navmesh):
        draw.line(*terrain.edges, _COLOR, width=1.2)


NAVMESH = Overlay(
    "navmesh",
    "Navmesh",
    "The polygons of a trace that gives them. The tiles under them are those that they reach into.",
    (LegendEntry("line", _COLOR, "polygon"),),
    _draw,
)
