"""Waiting times, and the watchdog's attempts to free stalled units."""

import numpy as np

from pathviz.draw import labels
from pathviz.draw.colors import PINK, RED, YELLOW
from pathviz.draw.primitives import Draw
from pathviz.overlays.ids import label_units
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.timeline.frames import Mark, State

_MOST_LABELS, _LONGEST_WAITS = 60, 3
_NEAR = 20  # pixels a metre; from further away, only the longest waits are shown
_SHORTEST_WAIT = 1  # second
_MEASURES = {
    Mark.DETOURING: (PINK, "detour"),
    Mark.WANDERING: (YELLOW, "random steps"),
    Mark.BREAKING_FREE: (RED, "breaking free"),
}


def _draw_waits(draw: Draw, scene: Scene) -> None:
    rows = scene.foreground[scene.units["state"][scene.foreground] == State.WAITING]
    waits = scene.frame.time - scene.units["since"][rows]
    longest = np.argsort(-waits, kind="stable")[: _MOST_LABELS if scene.pixels_per_metre > _NEAR else _LONGEST_WAITS]
    longest = longest[waits[longest] >= _SHORTEST_WAIT]
    rows, texts = rows[longest], np.array([f"{wait:.0f} s" for wait in waits[longest].tolist()], str)
    label_units(draw, scene, labels.LEADING_FIGURE, rows[:_LONGEST_WAITS], texts[:_LONGEST_WAITS])
    label_units(draw, scene, labels.FIGURE, rows[_LONGEST_WAITS:], texts[_LONGEST_WAITS:])


def _draw_watchdog(draw: Draw, scene: Scene) -> None:
    for mark, (color, meaning) in _MEASURES.items():
        rows = scene.marked(mark)
        draw.circle(scene.tops(rows), scene.units["radius"][rows] * 1.6, color, width=3, min_pixels=6)
        label_units(draw, scene, labels.FIGURE, rows[:_MOST_LABELS], meaning, color, key=mark)


WAITING = Overlay(
    "waiting",
    "Waiting time",
    f"Waits of {_SHORTEST_WAIT} s or more: the {_LONGEST_WAITS} longest, and close up any others that have room.",
    (labels.legend_entry(labels.FIGURE, "time waited"),),
    _draw_waits,
    logs=Logged.STATES,
)
WATCHDOG = Overlay(
    "watchdog",
    "Watchdog",
    "What a unit that makes no progress is trying instead.",
    tuple(LegendEntry("ring", color, meaning) for color, meaning in _MEASURES.values()),
    _draw_watchdog,
    logs=Logged.WATCHDOG,
)
