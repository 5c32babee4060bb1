"""Paths: as the search found them, as smoothed, and their waypoints."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pathviz.draw.colors import INK, WHITE, YELLOW, rgba
from pathviz.draw.floor_paths import FloorLines, along_floor, raised_to_floor
from pathviz.draw.primitives import Draw
from pathviz.overlays.graph_search import RAW
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.path_progress import next_waypoints
from pathviz.overlays.scene import Scene
from pathviz.records import NONE, Array, Floats, Table
from pathviz.timeline.frames import Mark, UnitRow
from pathviz.world.mesh.navmesh import with_heights

_MOST_SEGMENTS = 4000
_GOAL = "#7dffb0"


def _with_paths(scene: Scene, rows: Array) -> Array:
    """Returns the rows whose paths are drawn. A unit in a lane walks beside its path, so it needs a selection."""
    lanes = 0 if len(scene.selected) else Mark.OUTBOUND | Mark.HOMEBOUND
    return np.asarray(rows[(scene.units["path"][rows] != NONE) & (scene.units["marks"][rows] & lanes == 0)])


class _PathsShown(NamedTuple):
    paths: Array
    waypoints: Array  # of each path, the earliest that a unit is still walking to
    rows: Array  # of those units


@lru_cache(1)
def _paths_shown(scene: Scene) -> _PathsShown:
    rows = _with_paths(scene, scene.selected_rows if len(scene.selected_rows) else scene.foreground)
    places = (scene.units["path"][rows].astype(np.int64) << 32) + next_waypoints(scene, rows)
    order = np.flatnonzero(np.diff(places, prepend=NONE))  # a crowd's rows are much alike, so little is left to sort
    order = order[np.argsort(places[order])]
    paths, first = np.unique(places[order] >> 32, return_index=True)
    waypoints = places[order[first]] & 0xFFFFFFFF
    fits = np.cumsum(scene.timeline.waypoints.lengths(paths) - waypoints) <= _MOST_SEGMENTS
    fits[:1] = True
    return _PathsShown(paths[fits], waypoints[fits], rows[order[first]][fits])


@lru_cache(1)
def _still_to_walk(scene: Scene) -> FloorLines:
    """Returns the shown paths from their units' next waypoints on. Each is on the floor that its unit walks to."""
    (paths, waypoints, rows), lines = _paths_shown(scene), scene.timeline.waypoints
    points, counts = with_heights(scene.on_ground(lines.points(paths, waypoints))), lines.lengths(paths) - waypoints
    rows, counts = rows[counts > 0], counts[counts > 0]
    firsts = counts.cumsum() - counts
    if scene.mesh is not None and (is_unknown := np.isnan(points[firsts, 2])).any():
        points[firsts[is_unknown]] = _legs_to(scene, rows[is_unknown], points[firsts[is_unknown]]).points[1::2]
    return along_floor(scene.mesh, points, counts, 1 / scene.pixels_per_tile)


def _legs_to(scene: Scene, rows: Array, *targets: Floats) -> FloorLines:
    """Returns a line along the floor from each of these units, through its point in each of the targets."""
    points = np.stack([with_heights(scene.on_ground(one)) for one in (scene.feet(rows), *targets)], axis=1)
    return along_floor(
        scene.mesh, points.reshape(-1, 3), np.full(len(rows), 1 + len(targets)), 1 / scene.pixels_per_tile
    )


def _next_points(scene: Scene, rows: Array) -> Floats:
    return scene.timeline.waypoints.point(scene.units["path"][rows], next_waypoints(scene, rows))


def _draw_smoothed(draw: Draw, scene: Scene) -> None:
    is_focused, lines = len(scene.selected_rows) > 0, _still_to_walk(scene)
    draw.line(lines.starts, lines.ends, rgba(WHITE, 0.85 if is_focused else 0.4), width=1.4, on_top=is_focused)
    if not len(rows := _with_paths(scene, scene.detailed)):
        return
    waypoints = _next_points(scene, rows)
    via = np.column_stack([scene.units["via_x"][rows], scene.units["via_y"][rows]])
    faint = rgba(WHITE, float(np.clip(2.5 / max(len(rows), 1) ** 0.75, 0.04, 0.85)))
    has_via = ~np.isnan(via[:, 0])
    direct = _legs_to(scene, rows[~has_via], waypoints[~has_via])
    for legs in (direct, _legs_to(scene, rows[has_via], via[has_via], waypoints[has_via])):
        draw.line(legs.starts, legs.ends, faint, width=1.2, on_top=is_focused)


def _draw_raw(draw: Draw, scene: Scene) -> None:
    paths, raw = _paths_shown(scene).paths, scene.timeline.raw_paths
    points, counts = raw.points(paths), raw.lengths(paths)
    if scene.mesh is not None:  # a raw path is kept without heights, and starts where the smoothed one does
        points[(counts.cumsum() - counts)[counts > 0], 2] = scene.timeline.waypoints.point(paths, 0 * paths)[
            counts > 0, 2
        ]
    lines = along_floor(scene.mesh, points, counts)
    draw.line(lines.starts, lines.ends, RAW, width=1.4)


def _draw_waypoints(draw: Draw, scene: Scene) -> None:
    size, points = 3.0 if scene.pixels_per_metre >= 6 else 1.8, _still_to_walk(scene).points
    if scene.pixels_per_metre >= 6:
        draw.circle(points, 0, rgba(INK, 0.8), fill=True, min_pixels=size + 1)
    draw.circle(points, 0, WHITE, fill=True, min_pixels=size)
    if len(rows := _with_paths(scene, scene.selected_rows)):
        next_points = _legs_to(scene, rows, _next_points(scene, rows)).points[1::2]
        draw.circle(next_points, 0, YELLOW, fill=True, min_pixels=4.5)


def _goals_of(scene: Scene, units: Table[UnitRow]) -> Floats:
    """Returns the units' goals. On a navmesh, one with no height is as high as the end of its unit's path."""
    goals = np.column_stack([units["goal_x"], units["goal_y"], units["goal_z"]]).astype(np.float64)
    if scene.mesh is not None and not scene.mesh.is_flat:
        has_path = np.isnan(goals[:, 2]) & (units["path"] != NONE)
        paths, lines = units["path"][has_path], scene.timeline.waypoints
        goals[has_path, 2] = lines.point(paths, lines.lengths(paths) - 1)[:, 2]
        goals[:, 2] = raised_to_floor(scene.mesh, goals)
    return scene.on_ground(goals)


def _draw_goals(draw: Draw, scene: Scene) -> None:
    units = scene.units if scene.emphasis is None else scene.units[scene.foreground]
    units = scene.units[scene.selected_rows] if len(scene.selected_rows) else units
    places = units["goal_x"] + 1j * units["goal_y"]
    if scene.frame.mesh is not None:  # goals on two floors are two goals
        places = places + np.nan_to_num(units["goal_z"]) * (math.pi + 1j)
    rows = np.flatnonzero(~np.isnan(places) & (np.diff(places, prepend=np.nan) != 0))
    goals = _goals_of(scene, units[rows[np.unique(places[rows], return_index=True)[1][:_MOST_SEGMENTS]]])
    for pixels in (3, 8) if len(goals) < 50 else (3.5,):
        draw.circle(goals, 0, _GOAL, min_pixels=pixels)
    if not len(scene.selected_rows):
        return
    pathless = scene.selected_rows[scene.units["path"][scene.selected_rows] == NONE]
    ends = _goals_of(scene, scene.units.take(pathless))
    draw.line(scene.on_ground(scene.feet(pathless)), ends, rgba(_GOAL, 0.35), width=1)


_HELP = "Those of the selected units, or of all in view if none is selected."
SMOOTHED_PATH = Overlay(
    "path",
    "Smoothed path",
    _HELP,
    (LegendEntry("line", WHITE, "still to walk"),),
    _draw_smoothed,
    True,
    logs=Logged.PATHS,
)
RAW_PATH = Overlay(
    "raw-path",
    "Raw path",
    _HELP,
    (LegendEntry("line", RAW, "as the search found it"),),
    _draw_raw,
    logs=Logged.RAW_PATHS,
)
WAYPOINTS = Overlay(
    "waypoints",
    "Waypoints",
    _HELP,
    (LegendEntry("dot", WHITE, "waypoint"), LegendEntry("dot", YELLOW, "next, if selected")),
    _draw_waypoints,
    True,
    logs=Logged.PATHS,
)
GOALS = Overlay(
    "goals",
    "Goals",
    "Where units were sent.",
    (LegendEntry("ring", _GOAL, "goal of an order"),),
    _draw_goals,
    True,
    logs=Logged.GOALS,
)
