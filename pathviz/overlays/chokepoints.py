"""Chokepoints, drawn lines, and the heat map."""

import numpy as np

from pathviz.analysis.statistics.heat import UNITS, Heat
from pathviz.draw.colors import INK, WHITE, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry, Overlay, Scene

_FOUND, _DRAWN = "#5ff0ff", "#ffe08a"
_HOT = ("#3b0f70", "#b5367a", "#fb8761", "#fcfdbf")
_MOST_NAMES, _NAME_ROOM = 40, (70, 40)  # the room that one name needs, in points


def _draw_lines(draw: Draw, scene: Scene) -> None:
    ends = np.array([(line.start, line.end) for line in scene.lines]).reshape(-1, 2, 2)
    rows = np.flatnonzero(scene.visible.distance_to(*ends.mean(axis=1).T) <= np.hypot(*(ends[:, 1] - ends[:, 0]).T))
    colors = rgba([_DRAWN if scene.lines[row].length is None else _FOUND for row in rows.tolist()] or _FOUND)
    draw.line(ends[rows, 0], ends[rows, 1], rgba(INK, 0.7), width=5)
    draw.line(ends[rows, 0], ends[rows, 1], colors, width=3)
    places = np.floor(ends[rows, 0] * scene.pixels_per_tile / _NAME_ROOM)
    # If several names would share a place, only the first is shown.
    named = rows[np.sort(np.unique(places, axis=0, return_index=True)[1])][:_MOST_NAMES]
    upper_ends = ends[named, ends[named, :, 1].argmin(axis=1)]
    draw.text(upper_ends, [scene.lines[row].name for row in named.tolist()], WHITE, size=12, offset=(0, -10))


def _draw_heat(draw: Draw, scene: Scene) -> None:
    if scene.heat is not None and scene.heat.high > 0:
        draw.grid(scene.heat.values, scene.heat.rect, _HOT, low=0, high=scene.heat.high, alpha=0.8, on_top=False)


def heat_legend_entry(heat: Heat) -> LegendEntry:
    return LegendEntry("ramp", _HOT, f"0 to {heat.high:.3g} {UNITS[heat.kind]}, {heat.start:.0f} to {heat.end:.0f} s")


CHOKEPOINTS = Overlay(
    "chokepoints",
    "Chokepoints",
    "Those of the map, and the lines that you have drawn.",
    (LegendEntry("line", _FOUND, "chokepoint"), LegendEntry("line", _DRAWN, "your line")),
    _draw_lines,
    needs_kernels=True,
)
HEAT = Overlay(
    "heat",
    "Heat map",
    "Of traffic, waiting, bumps or searching: over the loop if there is one, or else over the whole run.",
    (LegendEntry("ramp", _HOT, "less to more"),),
    _draw_heat,
    needs_kernels=True,
)
