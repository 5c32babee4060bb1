"""The units and buildings themselves."""

import numpy as np

from pathviz.draw.colors import GREY, INK, ORANGE, PINK, SKY, WHITE, YELLOW, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.buildings import BUILDING, GATE, draw_buildings
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import Array
from pathviz.timeline.timeline import Timeline

GROUP_COLORS = (SKY, ORANGE, PINK, YELLOW, "#3fd6a6", "#8f8cff", "#e8d9c0", GREY)
_PALETTE = rgba(GROUP_COLORS)
_SMALLEST = 2.2  # pixels of radius
_MOST_CYLINDERS = 1500


def colors_of(timeline: Timeline, ids: Array) -> Array:
    return np.asarray(_PALETTE.take(timeline.group_numbers(ids) % len(_PALETTE), axis=0))


def _draw(draw: Draw, scene: Scene) -> None:
    if scene.frame.buildings:
        draw_buildings(draw, scene)
    rows = scene.in_view
    radii = scene.units["radius"][rows]
    colors = colors_of(scene.timeline, scene.units["id"][rows])
    if scene.is_3d and scene.pixels_per_metre > 5 and len(rows) <= _MOST_CYLINDERS:
        draw.cylinder(scene.feet(rows), radii, scene.heights(rows), colors)
    else:
        draw.circle(scene.feet(rows), radii, colors, fill=True, min_pixels=_SMALLEST)
        if scene.frame.mesh is not None and scene.pixels_per_metre >= 10:  # on tiles, the obstructions have this rim
            draw.circle(scene.feet(rows), radii, rgba(INK, 0.9), width=1.2, on_top=False)
    if not len(chosen := scene.selected_rows):
        return
    reach = scene.units["radius"][chosen] + 3 / scene.pixels_per_tile
    if scene.pixels_per_metre < 6 and len(chosen) > 1:  # rings would run together, and hide the units
        low, high = (pick(scene.positions[chosen], axis=0) for pick in (np.min, np.max))
        margin = 6 / scene.pixels_per_tile
        (left, top), (right, bottom), z = low - margin, high + margin, min(scene.altitudes(chosen).max(), scene.cut)
        box = [(left, top, z), (right, top, z), (right, bottom, z), (left, bottom, z)]
        draw.polyline(box, WHITE, width=1, closed=True)
    else:
        draw.circle(scene.tops(chosen), reach, WHITE, width=2, min_pixels=_SMALLEST + 2)


UNITS = Overlay(
    "units",
    "Units and buildings",
    "Each group has a colour. Far out, units are drawn larger than they are.",
    (
        LegendEntry("dot", GROUP_COLORS[:3], "units, by group"),
        LegendEntry("ring", WHITE, "selected"),
        LegendEntry("fill", BUILDING, "building"),
        LegendEntry("fill", GATE, "gate"),
    ),
    _draw,
    is_default=True,
)
