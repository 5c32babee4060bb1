"""Chokepoints, drawn lines, and the heat map."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.analysis.statistics.heat import Heat
from pathviz.draw import labels
from pathviz.draw.colors import INK, rgba
from pathviz.draw.legend import explained_by
from pathviz.draw.primitives import Draw
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import Floats

_FOUND, _DRAWN = "#5ff0ff", "#ffe08a"
_HOT = ("#3b0f70", "#b5367a", "#fb8761", "#fcfdbf")
_HEAT_ALPHA = 0.8
_MOST_NAMES = 60
_FOUND_ENTRY, _DRAWN_ENTRY = LegendEntry("line", _FOUND, "chokepoint"), LegendEntry("line", _DRAWN, "your line")


def draw_lines(draw: Draw, scene: Scene, lines: Sequence[CrossingLine]) -> None:
    lines = [line for line in lines if line.times[0] <= scene.time < line.times[1]]
    ends = np.array([_ends_of(line) for line in lines]).reshape(-1, 2, 3)
    is_near = scene.visible.distance_to(*ends.mean(axis=1).T[:2]) <= np.hypot(*(ends[:, 1] - ends[:, 0]).T[:2])
    rows = np.flatnonzero(is_near & (ends[..., 2].min(axis=1) <= scene.cut))
    is_drawn = np.array([lines[row].length is None for row in rows.tolist()], bool)
    found, drawn = rows[~is_drawn], rows[is_drawn].tolist()
    profiles = [np.nan_to_num(lines[row].points(max(len(lines[row].heights), 2))) for row in drawn]
    for points, entry in [(ends[found], _FOUND_ENTRY), *((profile, _DRAWN_ENTRY) for profile in profiles)]:
        with explained_by(draw, entry):  # the Score panel draws them too, while the overlay is off
            draw.polyline(points, rgba(INK, 0.7), width=5)
            draw.polyline(points, entry.colors, width=3)
    named = rows[:_MOST_NAMES]
    names, upper_ends = [lines[row].name for row in named.tolist()], ends[named, ends[named, :, 1].argmin(axis=1)]
    colors = np.where(is_drawn[:_MOST_NAMES, None], rgba(_DRAWN), rgba(_FOUND))
    labels.add(draw, labels.PLACE, upper_ends, names, colors, keys=[hash(name) for name in names])


def _ends_of(line: CrossingLine) -> tuple[tuple[float, ...], ...]:
    heights = line.heights or (0,)
    return (*line.start, heights[0]), (*line.end, heights[-1])


def _draw_heat(draw: Draw, scene: Scene) -> None:
    if (heat := scene.heat) is None or heat.high <= 0:
        return
    span = f"{heat.start:.0f} to {heat.end:.0f} s{', inferred' if heat.is_inferred else ''}"
    with explained_by(draw, LegendEntry("ramp", _HOT, f"0 to {heat.high:.3g} {heat.unit}, {span}")):
        if heat.squares is None:
            draw.grid(heat.values, heat.rect, _HOT, low=0, high=heat.high, alpha=_HEAT_ALPHA, on_top=False)
        else:
            draw.triangles(*_triangles_of(heat), on_top=False)


@lru_cache(2)
def _triangles_of(heat: Heat) -> tuple[Floats, Floats]:
    """Returns two triangles for each square on a mesh, from the lowest up, and their colours."""
    assert heat.squares is not None
    order, stops = np.argsort(heat.squares[..., 2].mean(axis=1)), rgba(_HOT, _HEAT_ALPHA)
    values = heat.values[order].repeat(2)
    colors = np.column_stack([np.interp(values, np.linspace(0, heat.high, len(stops)), channel) for channel in stops.T])
    return heat.squares[order][:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3), colors


CHOKEPOINTS = Overlay(
    "chokepoints",
    "Chokepoints",
    "Those of the map, and the lines that you have drawn.",
    (_FOUND_ENTRY, _DRAWN_ENTRY),
    lambda draw, scene: draw_lines(draw, scene, scene.lines),
    needs_kernels=True,
    logs=Logged.MAP | Logged.UNITS,
)
HEAT = Overlay(
    "heat",
    "Heat map",
    "Of traffic, lost time, waiting, bumps or searching: over the range if there is one, or else over the whole run.",
    (LegendEntry("ramp", _HOT, "less to more"),),
    _draw_heat,
    needs_kernels=True,
    logs=Logged.UNITS,
)
