"""Assigns each position to the line that is the shortest walk away, if any is near enough."""

from collections.abc import Sequence

import numpy as np

from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.records import NONE, Array, Floats
from pathviz.search.distances import distances_from
from pathviz.search.grids import grid_of
from pathviz.world.ground import Ground

REACH = 20  # tiles beyond a passage's ends


class Zones:
    """The zone of each line. With no ground there is one line, and its zone is a circle round it."""

    def __init__(self, lines: Sequence[CrossingLine], ground: Ground | None) -> None:
        self._lines = lines
        self._owners = None if ground is None else _owners(lines, ground)

    def of(self, places: Floats) -> Array:
        if self._owners is None:
            line = self._lines[0]
            return np.where(np.hypot(*(places - line.centre).T) <= REACH + line.width / 2, 0, NONE)
        height, width = self._owners.shape
        tiles = places.astype(np.int64).clip(0, (width - 1, height - 1))
        return np.asarray(self._owners[tiles[:, 1], tiles[:, 0]], np.int64)


def _owners(lines: Sequence[CrossingLine], ground: Ground) -> Array:
    owners = np.full((ground.height, ground.width), NONE, np.int32)
    nearest = np.full(owners.shape, np.inf, np.float32)
    is_open = {domain: ground.open_to(domain) for domain in {line.domain for line in lines}}
    for number, line in enumerate(lines):
        reach = REACH + (line.length or 0) / 2
        (left, top), side = np.maximum(np.subtract(line.centre, reach + 3), 0).astype(int), int(2 * reach + 7)
        window = np.s_[top : top + side, left : left + side]
        grid = grid_of(is_open[line.domain][window])
        x, y = (np.linspace(line.start, line.end, 15)[1:-1] - (left, top)).astype(int).T
        distances = distances_from(grid, np.unique(y * grid.width + x))
        is_nearer = (distances <= reach) & (distances < nearest[window])
        owners[window][is_nearer], nearest[window][is_nearer] = number, distances[is_nearer]
    return owners
