"""The logged state of each unit."""

from pathviz.draw.colors import BLUE, GREEN, INK, RED, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import CROWD, Scene
from pathviz.records import NONE
from pathviz.timeline.frames import State

COLORS = {State.WAITING: RED, State.WORKING: GREEN, State.HOLDING: BLUE, State.IDLE: "#5b626c", State.FAILED: INK}
_BY_STATE = rgba([COLORS.get(state, "#00000000") for state in State])
_IS_MARKED = _BY_STATE[:, 3] > 0


def _draw(draw: Draw, scene: Scene) -> None:
    states = scene.units["state"][scene.in_view]
    is_marked = states == State.WAITING if scene.pixels_per_metre < 8 else _IS_MARKED[states]  # far out, only waits
    if not len(rows := scene.in_view[is_marked]):
        return
    units = scene.units.take(rows)
    draw.circle(scene.tops(rows), units["radius"] * 0.55, _BY_STATE[units["state"]], fill=True, min_pixels=1.6)
    blockers = scene.frame.rows_of(units["blocked_by"])
    is_blocked = (units["state"] == State.WAITING) & (blockers != NONE)
    if scene.pixels_per_metre >= 24 and is_blocked.sum() <= CROWD:
        start, end = scene.tops(rows[is_blocked]), scene.tops(blockers[is_blocked])
        draw.arrow(start, start + (end - start) * 0.8, RED, head=7)


STATE = Overlay(
    "state",
    "Unit state",
    "A dot on each unit that is not moving. Close up, an arrow points from a waiting unit to the one in its way.",
    (
        *(LegendEntry("dot", color, state.name.lower()) for state, color in COLORS.items()),
        LegendEntry("line", RED, "blocked by"),
    ),
    _draw,
    is_default=True,
)
