"""The wait graph, and the headings that the selected unit tried."""

import numpy as np

from pathviz.analysis.units.headings import inferred_headings
from pathviz.analysis.units.wait_graph import waits_in
from pathviz.draw.colors import INK, RED, WHITE, YELLOW, rgba
from pathviz.draw.primitives import Draw
from pathviz.errors import printable
from pathviz.overlays.findings import COLOR
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import NONE

_FREE, _GROUND = "#7dffb0", "#c9ced6"
_ARROW_PIXELS = 46  # the length of a heading's arrow, in pixels


def _draw_waits(draw: Draw, scene: Scene) -> None:
    waits = waits_in(scene.timeline, scene.frame)
    rows = scene.in_view[waits.blockers[scene.in_view] != NONE]
    start, end, is_cycle = scene.tops(rows), scene.tops(waits.blockers[rows]), waits.is_in_cycle[rows]
    direction = end - start
    beside = direction[:, [1, 0, 2]] * (-1, 1, 0) / np.maximum(np.hypot(*direction[:, :2].T), 1e-9)[:, None]
    start = start + beside * (is_cycle * 3 / scene.pixels_per_tile)[:, None]  # so that two opposite arrows both show
    colors = np.where(
        is_cycle[:, None], rgba(COLOR), np.where(waits.is_inferred[rows, None], rgba(YELLOW), rgba(WHITE))
    )
    colors[:, 3] = np.where(np.hypot(*direction[:, :2].T) > 10 * scene.units["radius"][rows], 0.3, 1)
    head = 7 if scene.pixels_per_metre >= 14 else 0
    draw.arrow(start, start + direction * 0.88, colors * (0, 0, 0, 0.6), width=3 + 1.5 * is_cycle, head=head * 1.2)
    draw.arrow(start, start + direction * 0.85, colors, width=1.3 + 1.5 * is_cycle, head=head)
    for is_picked, color in ((waits.is_root, _FREE), (waits.is_in_cycle, COLOR)):
        picked = scene.in_view[is_picked[scene.in_view]]
        draw.circle(scene.tops(picked), scene.units["radius"][picked] * 1.25, color, width=2.5, min_pixels=5)


def _draw_headings(draw: Draw, scene: Scene) -> None:
    if len(scene.selected_rows) != 1:
        return
    row = int(scene.selected_rows[0])
    tries = scene.tries or inferred_headings(waits_in(scene.timeline, scene.frame).situation, row)
    radius, reach = scene.units[row].radius, _ARROW_PIXELS / scene.pixels_per_tile
    is_free, is_blocked_by_unit = tries.shares > 0.99, tries.blockers != NONE
    colors = np.where(is_free[:, None], rgba(_FREE), np.where(is_blocked_by_unit[:, None], rgba(RED), rgba(_GROUND)))
    centre, ways = scene.feet(scene.selected_rows)[0], np.pad(tries.ways, ((0, 0), (0, 1)))
    starts = centre + ways * radius
    ends = starts + ways * reach * (0.55 + 0.45 * tries.shares[:, None])
    draw.arrow(starts, ends, rgba(INK, 0.7), width=4, head=9 * is_free)
    draw.arrow(starts, ends, colors, width=2, head=8 * is_free)
    for blocker in np.unique(tries.blockers[is_blocked_by_unit & ~is_free]).tolist():
        direction = ways[tries.blockers == blocker].mean(axis=0)
        place = centre + direction / max(np.hypot(*direction[:2]), 1e-9) * (radius + reach)
        draw.text(place, printable(scene.timeline.label(blocker)[:16]), size=12)
    note = "inferred" if tries.is_inferred else "" if len(tries.ways) else "it tried no step"
    below = 0, radius * scene.pixels_per_tile + _ARROW_PIXELS + 16
    draw.text(centre, note, YELLOW, size=12, offset=below)


WAITS = Overlay(
    "waits",
    "Who waits on whom",
    "An arrow from each waiting unit to the one that it waits for. Long ones are faint.",
    (
        LegendEntry("line", WHITE, "waits for"),
        LegendEntry("line", YELLOW, "inferred"),
        LegendEntry("ring", COLOR, "in a cycle"),
        LegendEntry("ring", _FREE, "root of a queue"),
    ),
    _draw_waits,
    needs_kernels=True,
)
HEADINGS = Overlay(
    "headings",
    "Headings tried",
    "By the one selected unit, on this tick. For a trace, or while playing, they are inferred.",
    (
        LegendEntry("line", _FREE, "free"),
        LegendEntry("line", RED, "a unit blocks it"),
        LegendEntry("line", _GROUND, "ground does"),
    ),
    _draw_headings,
    needs_kernels=True,
)
