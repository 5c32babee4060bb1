"""The units and buildings themselves."""

import numpy as np

from pathviz.draw.colors import INK, WHITE, rgba
from pathviz.draw.legend import explained_by
from pathviz.draw.primitives import Draw, tagged
from pathviz.overlays.buildings import BUILDING, GATE, draw_buildings
from pathviz.overlays.emphasis import Emphasis
from pathviz.overlays.findings import HALO, LEAST_HALO, color_of
from pathviz.overlays.motion import draw_facing_marks
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.overlays.unit_legend import unit_legend
from pathviz.records import Array

SMALLEST = 2.2  # pixels of radius
_SMALLEST_CULPRIT = 4.5
_MOST_CYLINDERS = 1500
_MOST_HALOS = 40  # more would run together
_FAINTEST_RIM = 0.3
_SEE_THROUGH = 0.3  # the alpha of a body that stands on a search


def _draw(draw: Draw, scene: Scene) -> None:
    if scene.frame.buildings:
        draw_buildings(draw, scene)
    rows, emphasis = scene.in_view, scene.emphasis
    if emphasis is not None:
        rows = rows[np.argsort(emphasis.strengths(rows), kind="stable")]  # so that none is under one that matters less
        _draw_halos(draw, scene, emphasis)
    with explained_by(draw, *unit_legend(scene)), tagged(draw, are_units=True):
        if scene.is_3d and scene.pixels_per_metre > 5 and len(rows) <= _MOST_CYLINDERS:
            _draw_solids(draw, scene, rows)
        else:
            _draw_discs(draw, scene, rows)
    if scene.is_3d and scene.pixels_per_metre >= 10 and len(rows) <= _MOST_CYLINDERS:
        draw_facing_marks(draw, scene, rows)
    if emphasis is not None:
        _ring_culprits(draw, scene, emphasis)
    _mark_selection(draw, scene)


def _draw_discs(draw: Draw, scene: Scene, rows: Array) -> None:
    feet, radii, colors = scene.feet(rows), scene.units["radius"][rows], scene.body_colors(rows)
    pixels = (
        SMALLEST if scene.emphasis is None else np.where(scene.emphasis.is_culprit[rows], _SMALLEST_CULPRIT, SMALLEST)
    )
    draw.circle(feet, radii, colors, fill=True, min_pixels=pixels)
    if scene.frame.mesh is not None and scene.pixels_per_metre >= 10:  # on tiles, the obstructions have this rim
        draw.circle(feet, radii, rim_colors(scene, rows), width=1.2, on_top=False)


def rim_colors(scene: Scene, rows: Array) -> Array:
    """Returns the colours of the units' outlines. That of a faint unit still shows on ground of its own colour."""
    colors = scene.faded(rgba(INK, 0.9), rows)
    colors[:, 3] = np.maximum(colors[:, 3], _FAINTEST_RIM)
    return colors


def _draw_solids(draw: Draw, scene: Scene, rows: Array) -> None:
    """Draws cylinders. Those that would hide a search or a finding are see-through, and a search shows under all."""
    feet, radii, colors = scene.feet(rows), scene.units["radius"][rows], scene.body_colors(rows)
    is_clear = np.full(len(rows), scene.shows_search)
    if scene.emphasis is not None:
        is_clear |= ~scene.emphasis.is_involved[rows]
    solid, clear = np.flatnonzero(~is_clear), np.flatnonzero(is_clear)
    draw.cylinder(feet[solid], radii[solid], scene.heights(rows[solid]), colors[solid])
    # What is on top is drawn last, and so is blended over the marks on the ground.
    faint = np.column_stack([colors[clear, :3], np.minimum(colors[clear, 3], _SEE_THROUGH)])
    draw.cylinder(feet[clear], radii[clear], scene.heights(rows[clear]), faint, on_top=True)
    draw.circle(scene.tops(rows[clear]), radii[clear], colors[clear], width=1.8)


def _culprits_in_view(scene: Scene, emphasis: Emphasis) -> Array:
    return np.asarray(scene.in_view[emphasis.is_culprit[scene.in_view]])


def _draw_halos(draw: Draw, scene: Scene, emphasis: Emphasis) -> None:
    rows = _culprits_in_view(scene, emphasis)[:_MOST_HALOS]
    for share in (1, 0.68):
        radii, color = scene.units["radius"][rows] * HALO * share, rgba(color_of(emphasis.finding), 0.16)
        draw.circle(scene.feet(rows), radii, color, fill=True, min_pixels=LEAST_HALO * share, on_top=False)


def _ring_culprits(draw: Draw, scene: Scene, emphasis: Emphasis) -> None:
    rows, pixel = _culprits_in_view(scene, emphasis), 1 / scene.pixels_per_tile
    tops, radii = scene.tops(rows), scene.units["radius"][rows]
    with explained_by(draw, LegendEntry("ring", color := color_of(emphasis.finding), "at fault")):
        draw.circle(tops, radii + 4 * pixel, INK, width=5, min_pixels=_SMALLEST_CULPRIT + 4)
        draw.circle(tops, radii + 3 * pixel, color, width=3, min_pixels=_SMALLEST_CULPRIT + 3)


def _mark_selection(draw: Draw, scene: Scene) -> None:
    if not len(chosen := scene.selected_rows):
        return
    if scene.pixels_per_metre < 6 and len(chosen) > 1:  # rings would run together, and hide the units
        low, high = (pick(scene.positions[chosen], axis=0) for pick in (np.min, np.max))
        margin = 6 / scene.pixels_per_tile
        (left, top), (right, bottom), z = low - margin, high + margin, min(scene.altitudes(chosen).max(), scene.cut)
        box = [(left, top, z), (right, top, z), (right, bottom, z), (left, bottom, z)]
        draw.polyline(box, WHITE, width=1, closed=True)
        return
    is_ringed = np.zeros(len(chosen), bool) if scene.emphasis is None else scene.emphasis.is_culprit[chosen]
    reach = scene.units["radius"][chosen] + np.where(is_ringed, 5.5, 3) / scene.pixels_per_tile
    pixels = np.where(is_ringed, _SMALLEST_CULPRIT + 5.5, SMALLEST + 2)
    draw.circle(scene.tops(chosen), reach, WHITE, width=np.where(is_ringed, 1.5, 2), min_pixels=pixels)


UNITS = Overlay(
    "units",
    "Units and buildings",
    "Far out, units are drawn larger than they are. In 3D, a mark on top shows which way each faces.",
    (
        LegendEntry("ring", WHITE, "selected"),
        LegendEntry("fill", BUILDING, "building"),
        LegendEntry("fill", GATE, "gate"),
    ),
    _draw,
    is_default=True,
)
