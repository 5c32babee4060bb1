"""A remote client's view of the units, from the columns `seen_x`, `seen_y`, `priority` and `staleness`."""

import numpy as np

from pathviz.draw.colors import INK, VIRIDIS, WARM, WHITE, rgba
from pathviz.draw.legend import explained_by
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import CROWD, Scene
from pathviz.records import Array

_RATES, _AGES = (0.1, 4), (0.1, 10)  # the ends of the ramps: updates a second, and seconds
_SEEN = LegendEntry("ring", ("#aad9f4", "#f2cf80"), "as the client sees it")


def _draw_ghosts(draw: Draw, scene: Scene) -> None:
    frame, before = scene.frame, scene.timeline.before(scene.frame.time)
    if not {"seen_x", "seen_y"} <= frame.values.keys():
        return
    seen = np.column_stack([frame.values["seen_x"], frame.values["seen_y"]])
    if frame.time > scene.time >= before.time and before.values and len(before.units) == len(frame.units):
        steps = np.nan_to_num(seen - np.column_stack([before.values["seen_x"], before.values["seen_y"]]))
        seen -= steps * (frame.time - scene.time) / (frame.time - before.time)
    rows = np.flatnonzero(scene.visible.distance_to(*seen.T) <= scene.metre)
    feet = scene.feet(rows)
    ghosts = np.column_stack([seen[rows], feet[:, 2]])
    pale, pixel = scene.faded((scene.colors(rows) + 1) / 2, rows), 1 / scene.pixels_per_tile
    with explained_by(draw, _SEEN):
        draw.circle(ghosts, frame.units["radius"][rows] - pixel / 2, pale, width=1.2, min_pixels=2.2)
    if len(rows) <= CROWD:
        draw.line(feet, ghosts, rgba(WHITE, 0.6), width=1)


def _ramp(values: Array, ends: tuple[float, float], colors: tuple[str, ...]) -> Array:
    shares, stops = np.interp(np.log(np.maximum(values, 1e-9)), np.log(ends), (0, 1)), rgba(colors)
    return np.column_stack([np.interp(shares, np.linspace(0, 1, len(stops)), channel) for channel in stops.T])


def _draw_relevance(draw: Draw, scene: Scene) -> None:
    values, radii = scene.frame.values, scene.units["radius"]
    if "priority" in values:
        rows = scene.foreground[~np.isnan(values["priority"][scene.foreground])]
        colors = _ramp(values["priority"][rows], _RATES, VIRIDIS)
        draw.circle(scene.tops(rows), radii[rows], colors, fill=True, min_pixels=2.4)
    if "staleness" in values:
        rows = scene.foreground[~np.isnan(values["staleness"][scene.foreground])]
        colors = _ramp(values["staleness"][rows], _AGES, WARM[::-1])
        draw.circle(scene.tops(rows), radii[rows] * 0.5, INK, fill=True)
        draw.circle(scene.tops(rows), radii[rows] * 0.4, colors, fill=True)


REMOTE = Overlay(
    "remote",
    "Remote view",
    "Where a client that is sent state sees each unit.",
    (_SEEN, LegendEntry("line", WHITE, "its error")),
    _draw_ghosts,
    logs=Logged.REMOTE_PLACES,
)
RELEVANCE = Overlay(
    "relevance",
    "Priority and staleness",
    "How often the remote client is sent each unit, and how old its news is.",
    (
        LegendEntry("ramp", VIRIDIS, "disc: 0.1 to 4 updates a second"),
        LegendEntry("ramp", WARM[::-1], "centre: 0.1 to 10 s old"),
    ),
    _draw_relevance,
    logs=Logged.REMOTE_PRIORITIES,
)
