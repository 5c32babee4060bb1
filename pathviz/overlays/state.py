"""The logged state of each unit."""

import numpy as np

from pathviz.analysis.units.wait_graph import waits_in
from pathviz.draw.colors import INK, RED, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import CROWD, Scene
from pathviz.overlays.unit_coloring import STATE_COLORS
from pathviz.overlays.units import SMALLEST
from pathviz.overlays.waits import WAITS, wait_arrows
from pathviz.records import NONE, Array
from pathviz.timeline.frames import State

COLORS: dict[State, str] = {state: color for state, color in STATE_COLORS.items() if state != State.MOVING}
_BY_STATE = rgba([COLORS.get(state, "#00000000") for state in State])
_IS_MARKED = _BY_STATE[:, 3] > 0
_DOT = 0.36  # of a unit's radius, so that most of its own colour shows
_RIM = "#000000c0"
_LEAST_FOR_DOTS, _LEAST_FOR_WAITING_DOTS = 8, 14  # pixels a metre


def _draw(draw: Draw, scene: Scene) -> None:
    rows = scene.foreground[_IS_MARKED[scene.units["state"][scene.foreground]]]
    if WAITS.name in scene.overlays:  # its arrow says that a unit waits
        rows = rows[waits_in(scene.timeline, scene.frame, scene.findings).blockers[rows] == NONE]
    waiting = rows[scene.units["state"][rows] == State.WAITING]
    if scene.unit_coloring.by != "state":
        is_far = scene.pixels_per_metre < _LEAST_FOR_WAITING_DOTS
        if is_far and scene.emphasis is None:
            _outline(draw, scene, waiting)
        if scene.pixels_per_metre >= _LEAST_FOR_DOTS:
            _draw_dots(draw, scene, np.setdiff1d(rows, waiting, assume_unique=True) if is_far else rows)
    blockers = scene.frame.rows_of(scene.units["blocked_by"][waiting])
    if scene.pixels_per_metre >= 24 and (is_blocked := blockers != NONE).sum() <= CROWD:
        start, end = wait_arrows(scene, waiting[is_blocked], blockers[is_blocked])
        draw.arrow(start, end, scene.faded(rgba(INK, 0.5), waiting[is_blocked]), width=2.8, head=7)
        draw.arrow(start, end, scene.faded(RED, waiting[is_blocked]), head=6)


def _draw_dots(draw: Draw, scene: Scene, rows: Array) -> None:
    tops, radii = scene.tops(rows), scene.units["radius"][rows] * _DOT
    if scene.pixels_per_metre >= 24:  # a dark rim, without which red is lost on orange
        draw.circle(tops, radii + 1 / scene.pixels_per_tile, scene.faded(_RIM, rows), fill=True)
    draw.circle(tops, radii, scene.faded(_BY_STATE[scene.units["state"][rows]], rows), fill=True, min_pixels=1.4)


def _outline(draw: Draw, scene: Scene, rows: Array) -> None:
    """Draws a red edge round units that are too small for a dot. Where they crowd, it goes round the whole crowd."""
    tops, radii = scene.tops(rows), scene.units["radius"][rows]
    draw.circle(tops, radii + 1.4 / scene.pixels_per_tile, RED, fill=True, min_pixels=SMALLEST + 1.4)
    draw.circle(tops, radii, scene.colors(rows), fill=True, min_pixels=SMALLEST)


STATE = Overlay(
    "state",
    "Unit state",
    "A dot on each unit that is not moving, or far out a red edge round those that wait. "
    "Close up, an arrow points from a waiting unit to the one in its way.",
    (
        *(LegendEntry("dot", color, state.name.lower()) for state, color in COLORS.items()),
        LegendEntry("line", RED, "blocked by"),
    ),
    _draw,
    is_default=True,
    logs=Logged.STATES,
)
