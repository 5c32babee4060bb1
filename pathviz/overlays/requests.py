"""The queue for searches, and hits in the path cache."""

import numpy as np

from pathviz.draw import labels
from pathviz.draw.colors import YELLOW
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.timeline.frames import Mark

_CACHED = "#7dffb0"


def _draw(draw: Draw, scene: Scene) -> None:
    scene.ring(draw, Mark.QUEUED, YELLOW)
    scene.ring(draw, Mark.CACHED, _CACHED)
    queued, cached = (np.count_nonzero(scene.units["marks"] & mark) for mark in (Mark.QUEUED, Mark.CACHED))
    counts = f"{queued} in the queue for a search, {cached} on paths from the cache"
    labels.add(draw, labels.CAPTION, scene.focus, counts, keys=Mark.QUEUED)


REQUESTS = Overlay(
    "requests",
    "Search queue and cache",
    "Who is waiting for a search, and whose path was found for someone else.",
    (LegendEntry("ring", YELLOW, "queued"), LegendEntry("ring", _CACHED, "cache hit")),
    _draw,
    logs=Logged.REQUESTS,
)
