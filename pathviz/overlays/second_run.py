"""Draws a second run over the first: its units as ghosts, and the place where the two diverge."""

import numpy as np

from pathviz.analysis.diff.divergence import Divergence
from pathviz.draw import labels
from pathviz.draw.colors import INK, RED, WHITE, rgba
from pathviz.draw.legend import explained_by
from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry
from pathviz.overlays.scene import Scene
from pathviz.records import NONE, Array, Floats
from pathviz.timeline.alignment import Alignment, alignment_of
from pathviz.world.outlines.outline import sides_of

_GHOST = LegendEntry("ring", ("#aad9f4", "#f2cf80"), "ghost")
_LINK = LegendEntry("line", WHITE, "from a unit to its ghost")
_DIVERGENCE = LegendEntry("ring", RED, "where they part")
_NEAR = 1.0  # seconds either side of a divergence for which it is shown
_MOST_LINKS = 12
_RECEDED_GHOST = 0.2  # its alpha


def draw_ghosts(draw: Draw, scene: Scene, other: Scene, other_ids: Array) -> None:
    """Draws the other scene's units as rings. `other_ids` has the other run's id for each of the scene's rows."""
    rows, pixel = other.in_view, 1 / scene.pixels_per_tile
    alignment = alignment_of(scene.timeline, other.timeline, scene.time)
    places, radii = alignment.points(other.feet(rows)), other.units["radius"][rows] * alignment.scale
    pale = (other.colors(rows) + 1) / 2
    if scene.emphasis is not None:  # a ghost recedes with its own unit
        pale[~np.isin(other.units["id"][rows], other_ids[scene.emphasis.is_involved]), 3] = _RECEDED_GHOST
    with explained_by(draw, _GHOST):
        draw.circle(places, radii - pixel / 2, pale, width=1.1, min_pixels=2.2, on_top=False)
    linked = scene.selected_rows if len(scene.selected_rows) or len(other_ids) > _MOST_LINKS else scene.in_view
    theirs = other.frame.rows_of(other_ids[linked])
    ends = scene.feet(linked[theirs != NONE]), alignment.points(other.feet(theirs[theirs != NONE]))
    with explained_by(draw, _LINK):
        draw.line(*ends, rgba(WHITE, 0.7), width=1, on_top=False)
    _draw_other_ground(draw, scene, other, alignment)


def _draw_other_ground(draw: Draw, scene: Scene, other: Scene, alignment: Alignment) -> None:
    """Outlines the buildings and tiles that differ between the two runs."""
    ours, theirs = scene.frame, other.frame
    rects = theirs.buildings.values()
    unshared = {*ours.buildings.values()} ^ {*(map(alignment.rect, rects) if alignment.is_needed else rects)}
    sides = sides_of(unshared)
    draw.line(sides[:, 0], sides[:, 1], WHITE, width=1)
    if ours.terrain and theirs.terrain and ours.terrain is not theirs.terrain:
        tiles, others = ours.terrain.tiles, theirs.terrain.tiles
        if tiles.shape == others.shape and tiles.size <= 2**20:
            corners = np.column_stack(np.divmod(np.flatnonzero(tiles != others)[:4000], tiles.shape[1])[::-1])
            draw.rectangle(np.column_stack([corners, np.ones_like(corners)]), rgba(WHITE, 0.5), width=1)


def draw_divergence(draw: Draw, scene: Scene, found: Divergence, point: Floats, label: str) -> None:
    """Marks where two runs diverge."""
    place = scene.on_ground(point)
    if abs(scene.time - found.time) <= _NEAR:
        draw.circle(place, 0, rgba(INK, 0.8), width=4.5, min_pixels=17)
        with explained_by(draw, _DIVERGENCE):
            draw.circle(place, 0, RED, width=2.5, min_pixels=16)
        labels.add(draw, labels.FINDING, place, f"{label}: {found.what}", gap=17)
