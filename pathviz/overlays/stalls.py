"""Waiting times, and the watchdog's attempts to free stalled units."""

import numpy as np

from pathviz.draw.colors import PINK, RED, WHITE, YELLOW
from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.timeline.frames import Mark, State

_MOST_LABELS = 60
_MEASURES = {
    Mark.DETOURING: (PINK, "detour"),
    Mark.WANDERING: (YELLOW, "random steps"),
    Mark.BREAKING_FREE: (RED, "breaking free"),
}


def _draw_waits(draw: Draw, scene: Scene) -> None:
    rows = scene.in_view[scene.units["state"][scene.in_view] == State.WAITING]
    rows = rows[
        np.argsort(scene.units["since"][rows], kind="stable")[: _MOST_LABELS if scene.pixels_per_metre > 20 else 3]
    ]
    draw.text(scene.tops(rows), np.strings.mod("%.0f", scene.frame.time - scene.units["since"][rows]), WHITE, size=14)


def _draw_watchdog(draw: Draw, scene: Scene) -> None:
    for mark, (color, meaning) in _MEASURES.items():
        rows = scene.marked(mark)
        draw.circle(scene.tops(rows), scene.units["radius"][rows] * 1.6, color, width=3, min_pixels=6)
        below = (0, 4 + scene.pixels_per_metre * 0.7)
        draw.text(scene.tops(rows[:_MOST_LABELS]), meaning, color, anchor=(0.5, 0), offset=below)


WAITING = Overlay(
    "waiting",
    "Waiting time",
    "Far out, only the longest waits are shown.",
    (LegendEntry("dot", RED, "with seconds waited"),),
    _draw_waits,
)
WATCHDOG = Overlay(
    "watchdog",
    "Watchdog",
    "What a unit that makes no progress is trying instead.",
    tuple(LegendEntry("ring", color, meaning) for color, meaning in _MEASURES.values()),
    _draw_watchdog,
)
