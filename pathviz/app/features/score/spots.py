"""Goes to a spot at which time was lost, and marks it on the map with the unit to blame."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.statistics.unit_size import typical_size
from pathviz.app.features.score.cause_colors import CAUSE_COLORS
from pathviz.app.shell.workspace import Workspace
from pathviz.draw import labels
from pathviz.draw.colors import INK, rgba
from pathviz.draw.primitives import Draw
from pathviz.records import NONE, Floats
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Point, Rect

_AROUND = (24, 14)  # radii that are shown beyond a spot, across and down
_NEAR = 3  # seconds from a spot's time within which it is marked
_LEAST_RING, _PLACE_RING = 9, 22  # pixels of radius


class DelaySpot(NamedTuple):
    """A time and a place at which time was lost."""

    name: str  # of the part or the row that leads to it
    cause: Cause
    time: float
    at: Point
    height: float
    blamed: int  # a unit, or NONE


@dataclass
class SpotState:
    spot: DelaySpot | None = None  # that the user last went to
    timeline: Timeline | None = None  # that it is in


def marked_spot(work: Workspace) -> DelaySpot | None:
    state = work.state(SpotState)
    return state.spot if state.timeline is work.timeline else None


def go_to_spot(work: Workspace, spot: DelaySpot, unit: int) -> None:
    """Moves the playhead and the camera to a spot, and selects a unit there. The floor cut follows that unit."""
    work.playhead.seek(spot.time)
    work.select(np.array([unit], np.int64))
    work.look_at(*_view_of(work.timeline, spot, unit))
    state = work.state(SpotState)
    state.spot, state.timeline = spot, work.timeline


def _view_of(timeline: Timeline, spot: DelaySpot, unit: int) -> tuple[Rect, float]:
    """Returns an area that holds a spot and its units, and the height to look at."""
    frame = timeline.at(spot.time)
    rows = [row for one in (unit, spot.blamed) if (row := frame.unit(one)) is not None]
    points = np.array([spot.at, *((row.x, row.y) for row in rows)])
    radius = max((row.radius for row in rows), default=0) or typical_size(timeline).radius
    margins = np.multiply(_AROUND, radius)
    return Rect(*(points.min(axis=0) - margins).tolist(), *(np.ptp(points, axis=0) + 2 * margins).tolist()), spot.height


def forget_spot(work: Workspace) -> None:
    work.reset_state(SpotState)


def draw_spot(work: Workspace, draw: Draw) -> None:
    """Draws a ring round the unit to blame, or round the place if there is no such unit."""
    scene, spot = work.scene, marked_spot(work)
    if spot is None or abs(scene.time - spot.time) > _NEAR:
        return
    rows = scene.frame.rows_of(np.array([spot.blamed]))
    if rows[0] == NONE:
        place = scene.on_ground(np.array([(*spot.at, spot.height)]))
        _ring(draw, place, _PLACE_RING, spot.cause, spot.cause.phrase)
    else:
        pixels = max(scene.units["radius"][rows[0]] * scene.pixels_per_tile + 5, _LEAST_RING)
        _ring(draw, scene.tops(rows), pixels, spot.cause, f"{scene.timeline.label(spot.blamed)[:24]} is in the way")


def _ring(draw: Draw, points: Floats, pixels: float, cause: Cause, text: str) -> None:
    draw.circle(points, 0, rgba(INK, 0.9), width=7, min_pixels=pixels + 2)
    draw.circle(points, 0, CAUSE_COLORS[cause], width=3, min_pixels=pixels)
    labels.add(draw, labels.NOTE, points, text, gap=pixels + 2)
