"""Paths: as the search found them, as smoothed, and their waypoints."""

from functools import lru_cache

import numpy as np

from pathviz.draw.colors import INK, WHITE, YELLOW, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry, Overlay, Scene
from pathviz.overlays.search import RAW
from pathviz.records import NONE, Array, Floats
from pathviz.timeline.frames import Mark

_MOST_SEGMENTS = 4000
_GOAL = "#7dffb0"


def _with_paths(scene: Scene, rows: Array) -> Array:
    """Returns the rows whose paths are drawn. A unit in a lane walks beside its path, so it needs a selection."""
    lanes = 0 if len(scene.selected) else Mark.OUTBOUND | Mark.HOMEBOUND
    return np.asarray(rows[(scene.units["path"][rows] != NONE) & (scene.units["marks"][rows] & lanes == 0)])


def _without_repeats(values: Array) -> Array:
    """Drops values that equal the one before. A crowd's rows are much alike, so this leaves little to sort."""
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


@lru_cache(1)
def _paths_shown(scene: Scene) -> tuple[Array, Array]:
    """Returns the paths to draw, and for each the earliest waypoint that a unit is still walking to."""
    rows = _with_paths(scene, scene.selected_rows if len(scene.selected_rows) else scene.in_view)
    places = (scene.units["path"][rows].astype(np.int64) << 32) + np.maximum(scene.units["waypoint"][rows], 0)
    places = np.sort(_without_repeats(places))
    paths, first = np.unique(places >> 32, return_index=True)
    waypoints = places[first] & 0xFFFFFFFF
    fits = np.cumsum(scene.timeline.waypoints.lengths(paths) - waypoints) <= _MOST_SEGMENTS
    fits[:1] = True
    return paths[fits], waypoints[fits]


def _next_waypoints(scene: Scene, rows: Array) -> Floats:
    return scene.timeline.waypoints.point(scene.units["path"][rows], scene.units["waypoint"][rows])


def _draw_smoothed(draw: Draw, scene: Scene) -> None:
    is_focused = len(scene.selected_rows) > 0
    draw.line(
        *scene.timeline.waypoints.segments(*_paths_shown(scene)),
        rgba(WHITE, 0.85 if is_focused else 0.4),
        width=1.4,
        on_top=is_focused,
    )
    if not len(rows := _with_paths(scene, scene.detailed)):
        return
    waypoints = _next_waypoints(scene, rows)
    via = np.column_stack([scene.units["via_x"][rows], scene.units["via_y"][rows]])
    faint = rgba(WHITE, float(np.clip(2.5 / max(len(rows), 1) ** 0.75, 0.04, 0.85)))
    draw.line(scene.positions[rows], np.where(np.isnan(via), waypoints, via), faint, width=1.2, on_top=is_focused)
    has_via = ~np.isnan(via[:, 0])
    draw.line(via[has_via], waypoints[has_via], faint, width=1.2, on_top=is_focused)


def _draw_raw(draw: Draw, scene: Scene) -> None:
    draw.line(*scene.timeline.raw_paths.segments(_paths_shown(scene)[0]), RAW, width=1.4)


def _draw_waypoints(draw: Draw, scene: Scene) -> None:
    size = 3.0 if scene.pixels_per_tile >= 6 else 1.8
    points = scene.timeline.waypoints.points(*_paths_shown(scene))
    if scene.pixels_per_tile >= 6:
        draw.circle(points, 0, rgba(INK, 0.8), fill=True, min_pixels=size + 1)
    draw.circle(points, 0, WHITE, fill=True, min_pixels=size)
    if len(rows := _with_paths(scene, scene.selected_rows)):
        draw.circle(_next_waypoints(scene, rows), 0, YELLOW, fill=True, min_pixels=4.5)


def _draw_goals(draw: Draw, scene: Scene) -> None:
    units = scene.units.take(scene.selected_rows) if len(scene.selected_rows) else scene.units
    goals = _without_repeats(units["goal_x"] + 1j * units["goal_y"])
    goals = _without_repeats(np.sort(goals[~np.isnan(goals)]))[:_MOST_SEGMENTS]
    for pixels in (3, 8) if len(goals) < 50 else (3.5,):
        draw.circle(np.column_stack([goals.real, goals.imag]), 0, _GOAL, min_pixels=pixels)
    if not len(scene.selected_rows):
        return
    pathless = scene.selected_rows[scene.units["path"][scene.selected_rows] == NONE]
    ends = np.column_stack([scene.units["goal_x"][pathless], scene.units["goal_y"][pathless]])
    draw.line(scene.positions[pathless], ends, rgba(_GOAL, 0.35), width=1)


_HELP = "Those of the selected units, or of all in view if none is selected."
SMOOTHED_PATH = Overlay(
    "path", "Smoothed path", _HELP, (LegendEntry("line", WHITE, "still to walk"),), _draw_smoothed, True
)
RAW_PATH = Overlay("raw-path", "Raw path", _HELP, (LegendEntry("line", RAW, "as the search found it"),), _draw_raw)
WAYPOINTS = Overlay(
    "waypoints",
    "Waypoints",
    _HELP,
    (LegendEntry("dot", WHITE, "waypoint"), LegendEntry("dot", YELLOW, "next, if selected")),
    _draw_waypoints,
    True,
)
GOALS = Overlay(
    "goals", "Goals", "Where units were sent.", (LegendEntry("ring", _GOAL, "goal of an order"),), _draw_goals, True
)
