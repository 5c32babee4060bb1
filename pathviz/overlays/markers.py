"""The markers that people put on the map in a shared room."""

from pathviz.draw import labels
from pathviz.draw.colors import INK, YELLOW
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene

_MOST, _LONGEST = 30, 48


def _draw(draw: Draw, scene: Scene) -> None:
    markers = [one for one in scene.timeline.remarks[:] if one.at is not None][-_MOST:]
    places = [one.at for one in markers if one.at is not None]
    texts = [f"{one.author}: {one.text}" if one.text else one.author for one in markers]
    texts = [f"{text[:_LONGEST]}..." if len(text) > _LONGEST else text for text in texts]
    draw.circle(places, 0, INK, fill=True, min_pixels=7, on_top=True)
    draw.circle(places, 0, YELLOW, width=2.5, min_pixels=5.5, on_top=True)
    labels.add(draw, labels.NOTE, places, texts, gap=7)


MARKERS = Overlay(
    "markers",
    "Markers",
    f"The last {_MOST} that were put down in a room.",
    (LegendEntry("ring", YELLOW, "marker"),),
    _draw,
    logs=Logged.MARKERS,
)
