"""Finds the tiles that a shape blocks.

Shapes are drawn by hand, and one that hangs a pixel into a doorway should not close it. So a tile is blocked only when
a shape reaches past its margin. A line or a thin fence could then vanish, so it blocks every tile that it touches.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from pathviz.errors import error_at
from pathviz.formats.maps.tiled.outlines import Outline
from pathviz.records import Floats, Ints, Mask

MARGIN = 1 / 8  # of a tile
MOST_WORK = 300_000_000  # counted in tiles filled; this much takes a few seconds
_SHAPE_WORK, _SAMPLE_WORK = 5000, 60
_SAMPLES = 16  # points tested for each tile's length of outline
_NUDGE = 1e-6

Box = tuple[int, int, int, int]  # left, top, right, bottom


class MaskPatch(NamedTuple):
    x: int
    y: int
    mask: Mask


class ShapeRasteriser:
    """Turns outlines into tiles. It counts its work beforehand, so that a map with too many shapes is refused."""

    def __init__(self, path: Path) -> None:
        self._path, self._work = path, 0.0

    def spend(self, work: float) -> None:
        self._work += work
        if self._work > MOST_WORK:
            raise error_at(self._path, None, "the shapes that block are too many or too large to lay on tiles")

    def of(self, outline: Outline, within: Box) -> MaskPatch:
        points = outline.points
        low = np.clip(np.floor(points.min(axis=0)), within[:2], within[2:]).astype(np.int64)
        high = np.clip(np.floor(points.max(axis=0)) + 1, within[:2], within[2:]).astype(np.int64)
        width, height = (high - low).tolist()
        self.spend(_SHAPE_WORK + width * height + len(points))
        mask = np.zeros((height, width), np.bool_)
        if mask.size:
            self._draw(mask, points - low, outline.is_closed)
        return MaskPatch(int(low[0]), int(low[1]), mask)

    def _draw(self, mask: Mask, points: Floats, is_closed: bool) -> None:
        starts, ends = (points, np.concatenate([points[1:], points[:1]])) if is_closed else (points[:-1], points[1:])
        counts = np.ceil(np.hypot(*(ends - starts).T) * _SAMPLES) + 1
        self.spend(counts.sum() * _SAMPLE_WORK)
        edges, steps = _spread(counts.astype(np.int64))
        samples = starts[edges] + (ends - starts)[edges] * ((steps + 0.5) / counts[edges])[:, None]
        area = abs((starts[:, 0] * ends[:, 1] - starts[:, 1] * ends[:, 0]).sum()) / 2
        if is_closed and area > 2 * MARGIN * np.hypot(*np.ptp(points, axis=0)):
            samples = samples[(np.abs(samples % 1 - 0.5) < 0.5 - MARGIN - _NUDGE).all(axis=1)]
        else:  # inwards, so that an edge on a tile's border stays on its own side
            samples += np.sign(np.round(points.mean(axis=0) - samples, 9)) * _NUDGE + _NUDGE / 10
        x, y = np.floor(samples[((samples >= 0) & (samples < mask.shape[::-1])).all(axis=1)]).astype(np.int64).T
        mask[y, x] = True
        if is_closed:
            mask |= _centres_inside(starts, ends, *mask.shape)


def _spread(counts: Ints) -> tuple[Ints, Ints]:
    """Numbers the items of groups of these sizes. For 2, 1 it returns the groups 0, 0, 1 and the steps 0, 1, 0."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def _centres_inside(starts: Floats, ends: Floats, height: int, width: int) -> Mask:
    """Returns the tiles whose centres are inside a polygon. Along a row, each edge switches inside and outside."""
    first, last = np.sort(np.clip(np.ceil([starts[:, 1] - 0.5, ends[:, 1] - 0.5]), 0, height), axis=0).astype(np.int64)
    edges, steps = _spread(last - first)
    rows, (x, y), (across, down) = first[edges] + steps, starts[edges].T, (ends - starts)[edges].T
    columns = np.clip(np.ceil(x + (rows + 0.5 - y) / down * across - 0.5), 0, width).astype(np.int64)
    switches = np.zeros((height, width + 1), np.bool_)
    np.logical_xor.at(switches, (rows, columns), True)
    return np.asarray(np.logical_xor.accumulate(switches, axis=1)[:, :-1])
