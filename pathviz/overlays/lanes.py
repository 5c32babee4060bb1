"""Lanes, as the tracks that gatherers have just left in them."""

import numpy as np

from pathviz.draw.colors import rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import CROWD, Scene
from pathviz.records import NONE
from pathviz.timeline.frames import Mark

_OUT, _HOME = "#e3c8ff", "#7dffb0"
_COLORS = {Mark.OUTBOUND: _OUT, Mark.HOMEBOUND: _HOME, 0: "#ffffff40"}
_SECONDS = 8


def _draw(draw: Draw, scene: Scene) -> None:
    later = scene.frame
    for age in range(1, _SECONDS + 1):
        earlier = scene.timeline.at(np.floor(scene.frame.time) + 1 - age)
        rows = later.rows_of(earlier.units["id"])
        for mark, color in _COLORS.items():
            chosen = np.flatnonzero(
                (earlier.units["marks"] & (Mark.OUTBOUND | Mark.HOMEBOUND) == mark) & (rows != NONE)
            )[:CROWD]
            faded = rgba(color, (0.8 if scene.emphasis is None else 0.25) * (1 - age / (_SECONDS + 2)))
            ends = scene.on_ground(earlier.points[chosen]), scene.on_ground(later.points[rows[chosen]])
            draw.line(*ends, faded, width=2.5, on_top=False)
        later = earlier


LANES = Overlay(
    "lanes",
    "Lanes",
    f"The last {_SECONDS} s of each unit's track.",
    (
        LegendEntry("line", _OUT, "to the source"),
        LegendEntry("line", _HOME, "to the depot"),
        LegendEntry("line", "#ffffff70", "in no lane"),
    ),
    _draw,
    logs=Logged.LANES,
)
