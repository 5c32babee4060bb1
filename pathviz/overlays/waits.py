"""The wait graph, and the headings that the selected unit tried."""

import numpy as np

from pathviz.analysis.units.headings import inferred_headings
from pathviz.analysis.units.wait_graph import waits_in
from pathviz.draw import labels
from pathviz.draw.colors import INK, RED, WHITE, YELLOW, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.findings import COLOR
from pathviz.overlays.ids import draw_ids
from pathviz.overlays.logged import Logged
from pathviz.overlays.overlay import LegendEntry, Overlay
from pathviz.overlays.scene import Scene
from pathviz.records import NONE, Array, Floats

_FREE, _GROUND = "#7dffb0", "#c9ced6"
_ARROW_PIXELS = 46  # the length of a heading's arrow, in pixels
_CLEAR = 0.45  # radii round a unit's middle that the arrows of waits keep out of


def wait_arrows(scene: Scene, rows: Array, blockers: Array) -> tuple[Floats, Floats]:
    """Returns the ends of an arrow from each unit to its blocker. It leaves the middle of both units clear."""
    start, end, radii = scene.tops(rows), scene.tops(blockers), scene.units["radius"]
    lengths = np.maximum(np.hypot(*(end - start)[:, :2].T), 1e-9)
    leaves, stops = (np.minimum(_CLEAR * radii[one] / lengths, 0.25)[:, None] for one in (rows, blockers))
    return start + (end - start) * leaves, end - (end - start) * stops


def _draw_waits(draw: Draw, scene: Scene) -> None:
    waits, emphasis = waits_in(scene.timeline, scene.frame, scene.findings), scene.emphasis
    rows = scene.in_view[waits.blockers[scene.in_view] != NONE]
    (start, end), is_cycle = wait_arrows(scene, rows, waits.blockers[rows]), waits.is_in_cycle[rows]
    is_bold = is_cycle if emphasis is None else emphasis.is_culprit[rows]
    lengths = np.maximum(np.hypot(*(end - start)[:, :2].T), 1e-9)
    beside = (end - start)[:, [1, 0, 2]] * (-1, 1, 0) / lengths[:, None]
    aside = beside * (is_cycle * 4 / scene.pixels_per_tile)[:, None]  # so that two opposite arrows both show
    colors = np.where(waits.is_inferred[rows, None], rgba(YELLOW), rgba(WHITE))
    if emphasis is None:
        colors[is_cycle] = rgba(COLOR)
    colors[:, 3] = np.where((lengths > 10 * scene.units["radius"][rows]) & ~is_bold, 0.3, 1)
    size = float(np.clip(scene.pixels_per_metre / 45, 0.85, 1.5))
    colors, width = scene.faded(colors, rows), (1.3 + 0.8 * is_bold) * size
    head = (6 + 2 * is_bold) * size * (scene.pixels_per_metre >= 14)
    draw.arrow(start + aside, end + aside, colors * (0, 0, 0, 0.6), width=width + 1.6, head=head * 1.25)
    draw.arrow(start + aside, end + aside, colors, width=width, head=head)
    if emphasis is None:  # or else the rings of the culprits are the only ones
        for is_picked, color in ((waits.is_root, _FREE), (waits.is_in_cycle, COLOR)):
            picked = scene.in_view[is_picked[scene.in_view]]
            reach = scene.units["radius"][picked] + 2 / scene.pixels_per_tile
            draw.circle(scene.tops(picked), reach, color, width=2, min_pixels=5)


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
    blockers = scene.frame.rows_of(np.unique(tries.blockers[is_blocked_by_unit & ~is_free]))
    draw_ids(draw, scene, blockers[blockers != NONE])
    if note := "inferred" if tries.is_inferred else "" if len(tries.ways) else "it tried no step":
        labels.add(draw, labels.NOTE, centre, note, YELLOW, gap=radius * scene.pixels_per_tile + _ARROW_PIXELS)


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
    logs=Logged.UNITS,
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
    logs=Logged.UNITS,
)
