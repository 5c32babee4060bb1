"""The tiles that a building's outline lies on."""

import numpy as np

from pathviz.records import Mask
from pathviz.world.geometry import Box
from pathviz.world.outlines.corners import following
from pathviz.world.outlines.outline import BuildingOutline

_GRAZE = 1e-9  # a tile that an outline reaches into by less than this is not under it


def are_under(outline: BuildingOutline, tiles: Box) -> Mask:
    """True for each tile of a box, indexed [row, column], that has any part of the outline on it."""
    tops, lefts = np.arange(tiles.top, tiles.bottom + 1.0)[:, None], np.arange(tiles.left, tiles.right + 1.0)
    is_under = np.zeros((len(tops), len(lefts)), bool)
    for piece in outline.pieces:
        (x, y), (end_x, end_y) = piece.T, following(piece).T
        ends_in_row = np.stack([y.clip(tops, tops + 1), end_y.clip(tops, tops + 1)])  # of each side
        is_in_row = np.abs(ends_in_row[0] - ends_in_row[1]) > _GRAZE
        xs = x + (ends_in_row - y) * ((end_x - x) / np.where(end_y == y, 1, end_y - y))
        least = np.where(is_in_row, xs.min(axis=0), np.inf).min(axis=1, keepdims=True)
        most = np.where(is_in_row, xs.max(axis=0), -np.inf).max(axis=1, keepdims=True)
        is_under |= (lefts + 1 > least + _GRAZE) & (lefts < most - _GRAZE)
    return is_under
