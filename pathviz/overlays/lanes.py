"""Lanes, as the tracks that gatherers have just left in them."""

import numpy as np

from pathviz.draw.colors import SKY, YELLOW, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import CROWD, Key, Overlay, Scene
from pathviz.records import NONE
from pathviz.timeline.frames import Mark

_COLORS = {Mark.OUTBOUND: SKY, Mark.HOMEBOUND: YELLOW}
_SECONDS = 8


def _draw(draw: Draw, scene: Scene) -> None:
    later = scene.frame
    for age in range(1, _SECONDS + 1):
        earlier = scene.timeline.at(np.floor(scene.frame.time) + 1 - age)
        rows = later.rows_of(earlier.units["id"])
        for mark, color in _COLORS.items():
            chosen = np.flatnonzero((earlier.units["marks"] & mark != 0) & (rows != NONE))[:CROWD]
            faded = rgba(color, 0.8 * (1 - age / (_SECONDS + 2)))
            draw.line(earlier.positions[chosen], later.positions[rows[chosen]], faded, width=2.5, on_top=False)
        later = earlier


LANES = Overlay(
    "lanes",
    "Lanes",
    f"The last {_SECONDS} s of each gatherer's track, while it keeps to a lane.",
    (Key("line", SKY, "to the source"), Key("line", YELLOW, "to the depot")),
    _draw,
)
