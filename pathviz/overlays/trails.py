"""Trails: where units were, and where they will be."""

import math
from collections.abc import Collection

import numpy as np

from pathviz.draw.colors import INK, WHITE, rgba
from pathviz.draw.floor_paths import raised_to_floor
from pathviz.draw.legend import explained_by
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.overlays.unit_coloring import GROUP_COLORS
from pathviz.records import Array, Floats
from pathviz.timeline.frames import Frame
from pathviz.timeline.tracks import Tracks, tracks_through

SECONDS, _SECONDS_IF_SELECTED = 4, 12
_STEP = 0.2  # seconds
_MOST_SEGMENTS = 16_000
_PAST, _FUTURE = (
    LegendEntry("line", GROUP_COLORS[:2], "where it was"),
    LegendEntry("dashes", GROUP_COLORS[:2], "will be"),
)
_FORECAST = LegendEntry("line", GROUP_COLORS[:2], "forecast")


def _draw_tracks(draw: Draw, places: Floats, colors: Array, alphas: Array, width: float, share: float = 1) -> None:
    """Draws tracks, with an alpha for each segment. A `share` under 1 shortens the segments into dashes."""
    starts, steps = places[:-1], np.diff(places, axis=0)
    moments, units = np.nonzero(np.abs(steps).sum(axis=2) > 0)  # this also skips NaN
    shaded = np.column_stack([colors[units, :3], alphas[moments]])
    draw.line(starts[moments, units], (starts + steps * share)[moments, units], shaded, width=width)


def _draw(draw: Draw, scene: Scene) -> None:
    is_focused = 0 < len(scene.selected_rows) <= 100
    rows, seconds = (scene.selected_rows, _SECONDS_IF_SELECTED) if is_focused else (scene.foreground, SECONDS)
    step = _STEP * math.ceil(max(len(rows), 1) * 2 * seconds / _STEP / _MOST_SEGMENTS)
    timeline, count = scene.timeline, math.ceil(seconds / step)
    colors, fading = scene.body_colors(rows), np.linspace(0.95, 0.15, count)
    now = math.floor(scene.time / step + 1e-9)  # on a fixed grid of times, so that trails do not crawl
    halves = (range(now, now - count, -1), 1, _PAST), (range(now + 1, now + count + 1), 0.45, _FUTURE)
    for moments, share, entry in halves:
        frames = [timeline.at(moment * step) for moment in moments if moment * step <= timeline.end + step]
        with explained_by(draw, entry):
            _draw_tracks(draw, _track_points(scene, rows, frames), colors, fading, 2 if is_focused else 1.5, share)


def _track_points(scene: Scene, rows: Array, frames: list[Frame]) -> Floats:
    """Returns where these units are now and in each frame, indexed [moment, unit, axis]."""
    ids = scene.units["id"][rows]
    places = np.concatenate([scene.positions[rows][None], tracks_through(frames, ids).places])
    if (mesh := scene.frame.mesh) is None:
        return places
    heights = [np.append(frame.units["z"], np.nan)[frame.rows_of(ids)] for frame in frames]
    points = np.dstack([places, np.nan_to_num([scene.altitudes(rows), *heights], nan=mesh.extremes[0, 2])])
    if scene.mesh is not None and not mesh.is_flat:
        points[..., 2] = raised_to_floor(scene.mesh, points.reshape(-1, 3)).reshape(places.shape[:2])
    return points


def look_ahead(overlays: Collection[str]) -> float:
    """Returns how many seconds of the future these overlays can show."""
    return _SECONDS_IF_SELECTED if TRAILS.name in overlays else 0


def draw_forecast(draw: Draw, scene: Scene, tracks: Tracks) -> None:
    stride = math.ceil(max(len(tracks.ids), 1) * len(tracks.places) / _MOST_SEGMENTS)
    places, colors = tracks.places[::stride], scene.colors(scene.frame.rows_of(tracks.ids))
    with explained_by(draw, _FORECAST):
        _draw_tracks(draw, places, colors, np.full(len(places), 0.85 if len(tracks.ids) < 20 else 0.45), 1.5)
    chosen = places[:, np.isin(tracks.ids, scene.selected[:20])]
    _draw_tracks(draw, chosen, rgba([WHITE] * 20), np.ones(len(places)), 2)
    for color, pixels in ((rgba(INK), 3), (colors, 2)):
        draw.circle(tracks.places[-1], 0, color, fill=True, min_pixels=pixels)


TRAILS = Overlay(
    "trails",
    "Trails",
    f"{SECONDS} s each way, or {_SECONDS_IF_SELECTED} s if selected. The future is shown as far as it is recorded.",
    (_PAST, _FUTURE),
    _draw,
    logs=Logged.UNITS,
)
