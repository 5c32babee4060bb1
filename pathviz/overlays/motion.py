"""The facing and velocity of each unit."""

import numpy as np

from pathviz.draw.colors import INK, WHITE, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import Array, Floats

_LOOK_BACK = (0.25, 1, 2, 4, 8)  # seconds ago, at which a unit that stands is looked for
_MOST_TO_LOOK_FAR = 4000  # units. With more, that many seconds of frames would not stay unpacked
_LEAST_MOVE = 0.25  # radii. Less may be only a push or jitter
# The corners of the mark on a unit's top, in radii: forwards, and to the side.
_MARK = np.array([0.98 + 0j, 0.42 + 0.46j, 0.42 - 0.46j])


def facings_of(scene: Scene, rows: Array) -> Floats:
    """Returns the units' facings in radians. Where none is logged it is the way of the last movement, or else NaN."""
    facings, timeline = scene.units["facing"][rows].astype(np.float64), scene.timeline
    unknown, later = np.flatnonzero(np.isnan(facings)), scene.frame
    for seconds in _LOOK_BACK if len(scene.units) <= _MOST_TO_LOOK_FAR else _LOOK_BACK[:1]:
        if not len(unknown):
            break
        earlier = timeline.before(min(later.time, scene.frame.time - seconds + 1e-3))
        if not len(earlier.units):
            break
        units, before = scene.units[rows[unknown]], earlier.rows_of(scene.units["id"][rows[unknown]])
        across, down = (units[axis] - np.append(earlier.units[axis], np.nan)[before] for axis in "xy")
        has_moved = np.hypot(across, down) > _LEAST_MOVE * units["radius"]
        facings[unknown[has_moved]] = np.arctan2(down, across)[has_moved]
        unknown, later = unknown[~has_moved], earlier
    return facings


def draw_facing_marks(draw: Draw, scene: Scene, rows: Array) -> None:
    """Draws an arrowhead on the top of each unit whose facing is known."""
    facings = facings_of(scene, rows)
    rows, ways = rows[~np.isnan(facings)], np.exp(1j * facings[~np.isnan(facings)])
    offsets = (ways * scene.units["radius"][rows])[:, None] * _MARK
    corners = scene.tops(rows)[:, None] + np.dstack([offsets.real, offsets.imag, np.zeros(offsets.shape)])
    color = scene.body_colors(rows) if scene.shows_search else scene.faded(rgba(INK, 0.85), rows)
    draw.triangles(corners, color, on_top=scene.shows_search or scene.frame.mesh is not None)


def _draw(draw: Draw, scene: Scene) -> None:
    rows = scene.in_view if scene.pixels_per_metre >= 6 else scene.selected_rows
    facing, radii = scene.units["facing"][rows], scene.units["radius"][rows]
    tops, flat = scene.tops(rows), np.zeros(len(rows))
    ahead = np.column_stack([np.cos(facing) * radii, np.sin(facing) * radii, flat])
    draw.line(tops, tops + ahead, scene.faded(INK, rows), width=2)
    velocities = np.column_stack([scene.velocities[rows], flat])
    is_moving = np.hypot(*scene.velocities[rows].T) * scene.pixels_per_tile > 2
    color = scene.faded(rgba(WHITE, 0.9), rows[is_moving])
    draw.arrow(tops[is_moving], (tops + velocities)[is_moving], color, width=1.2, head=6)


MOTION = Overlay(
    "motion",
    "Facing and velocity",
    "An arrow ends where its unit would be in a second.",
    (LegendEntry("line", INK, "facing"), LegendEntry("line", WHITE, "velocity")),
    _draw,
    logs=Logged.UNITS,
)
