"""Grid lines, and their coordinates."""

import math

import numpy as np

from pathviz.draw.colors import WHITE, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.overlay import LegendEntry, Overlay, Scene

_LINE_GAP, _LABEL_GAP = 14, 36  # the least, in pixels


def _stride(pixels: float, scene: Scene) -> int:
    return int(2 ** max(math.ceil(math.log2(pixels / scene.pixels_per_tile)), 0))


def _draw(draw: Draw, scene: Scene) -> None:
    x, y, width, height = scene.visible
    low, high = np.array([x, y]), np.array([x + width, y + height])
    if (ground := scene.frame.ground) is not None:
        low, high = (np.clip(corner, 0, (ground.width, ground.height)) for corner in (low, high))
    stride, label_stride = _stride(_LINE_GAP, scene), _stride(_LABEL_GAP, scene)
    for axis in (0, 1):
        marks = np.arange(math.ceil(low[axis] / stride), math.floor(high[axis] / stride) + 1) * stride
        starts, ends = np.tile(low, (len(marks), 1)), np.tile(high, (len(marks), 1))
        starts[:, axis] = ends[:, axis] = marks
        is_labelled = marks % label_stride == 0
        draw.line(
            starts, ends, np.where(is_labelled[:, None], rgba(WHITE, 0.24), rgba(WHITE, 0.1)), width=1, on_top=False
        )
        is_labelled &= ((marks - low[axis]) * scene.pixels_per_tile > _LABEL_GAP / 2) & (marks < high[axis])
        draw.text(starts[is_labelled], marks[is_labelled], size=11, anchor=(0, 0), offset=(3, 1))


GRID = Overlay(
    "grid",
    "Grid and coordinates",
    "x runs right and y down. Lines thin out as the camera pulls back.",
    (LegendEntry("line", "#ffffff60", "edges of tiles"),),
    _draw,
)
