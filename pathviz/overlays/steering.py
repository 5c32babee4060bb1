"""The wanted, avoided and actual velocities that a traced engine logged, and each unit's neighbours."""

import numpy as np

from pathviz.draw.colors import INK, ORANGE, WHITE, YELLOW, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged, has_steering
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import Array
from pathviz.timeline.velocities import Velocity

COLORS = {Velocity.WANTED: WHITE, Velocity.AVOIDED: YELLOW, Velocity.ACTUAL: "#7dffb0"}
_WIDTHS = {Velocity.WANTED: 5, Velocity.AVOIDED: 3, Velocity.ACTUAL: 1.3}  # pixels, so that equal arrows all show
_SECONDS = 0.5  # an arrow is as long as the way that its velocity covers in this time
_HELD_UP = 0.5  # the share of its wanted speed under which a unit that is not selected gets arrows
_NEAR = 30  # pixels to a metre; from further away, those arrows would hide the crowd
_MOST_WITH_NEIGHBOURS = 12


def _draw(draw: Draw, scene: Scene) -> None:
    if not has_steering(scene.frame, scene.timeline.space):
        return
    if len(scene.selected_rows) <= _MOST_WITH_NEIGHBOURS:
        for row in scene.selected_rows.tolist():
            _draw_neighbours(draw, scene, row)
    rows = scene.detailed if len(scene.selected_rows) else _held_up(scene)
    for velocity, color in COLORS.items():
        ways = velocity.of(scene.frame, scene.timeline.space)[rows] * _SECONDS
        is_shown = np.hypot(*ways.T) * scene.pixels_per_tile > 3
        starts = scene.tops(rows[is_shown])
        ends, width = starts + np.pad(ways[is_shown], ((0, 0), (0, 1))), _WIDTHS[velocity]
        width *= 1 if len(scene.selected_rows) else 0.4
        draw.arrow(starts, ends, rgba(INK, 0.7), width=width + 1.5, head=6 + 1.6 * width)
        draw.arrow(starts, ends, color, width=width, head=5 + 1.6 * width)


def _held_up(scene: Scene) -> Array:
    """Returns the rows of the units in view that move much less than they want to, in the direction that they want."""
    rows = scene.detailed if scene.pixels_per_metre >= _NEAR else scene.detailed[:0]
    wanted = Velocity.WANTED.of(scene.frame, scene.timeline.space)[rows]
    return np.asarray(rows[(scene.velocities[rows] * wanted).sum(axis=1) < _HELD_UP * (wanted**2).sum(axis=1)])


def _draw_neighbours(draw: Draw, scene: Scene, row: int) -> None:
    others = scene.frame.rows_of(scene.frame.neighbours_of(scene.units[row].id))
    tops = scene.tops(others)
    draw.line(scene.tops(np.full(len(others), row)), tops, rgba(ORANGE, 0.8), width=1.2)
    draw.circle(tops, scene.units["radius"][others] + 2 / scene.pixels_per_tile, ORANGE, width=2, min_pixels=4)


STEERING = Overlay(
    "steering",
    "Wanted and avoided",
    "The velocities that the engine logged, as arrows of half a second: of the selected units, or else, from near, "
    "of those that are held up.",
    (
        *(LegendEntry("line", color, velocity.value) for velocity, color in COLORS.items()),
        LegendEntry("ring", ORANGE, "neighbour"),
    ),
    _draw,
    logs=Logged.STEERING,
)
