"""The queue for searches, and hits in the path cache."""

import numpy as np

from pathviz.draw.colors import WHITE, YELLOW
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
    draw.screen_text((8, 48), f"{queued} in the queue for a search, {cached} on paths from the cache", WHITE, size=13)


REQUESTS = Overlay(
    "requests",
    "Search queue and cache",
    "Who is waiting for a search, and whose path was found for someone else.",
    (LegendEntry("ring", YELLOW, "queued"), LegendEntry("ring", _CACHED, "cache hit")),
    _draw,
    logs=Logged.REQUESTS,
)
