"""The geometry of a hexagonal or staggered Tiled map, in which every other row or column is shifted by half a cell."""

from typing import NamedTuple

import numpy as np

from pathviz.formats.maps.tiled.nodes import TiledNode
from pathviz.records import Floats, Ints


class Stagger(NamedTuple):
    size: tuple[int, int]  # of a cell's picture, in pixels
    side: int  # the length of a hexagon's two sides along `axis`; with 0, a cell is a diamond
    axis: int  # 0 if columns are shifted, and 1 if rows are
    shifted: int  # 1 if the odd ones are shifted, and 0 if the even ones are

    @staticmethod
    def of(root: TiledNode, size: tuple[int, int]) -> "Stagger":
        axis = 0 if root.word("staggeraxis") == "x" else 1
        side = root.whole("hexsidelength", 0) if root.word("orientation") == "hexagonal" else 0
        return Stagger(size, side, axis, 0 if root.word("staggerindex") == "even" else 1)

    @property
    def pitch(self) -> Floats:
        """The distance from one column to the next, and from one row to the next."""
        pitch = np.array(self.size, np.float64)
        pitch[self.axis] = (pitch[self.axis] + self.side) / 2
        return pitch

    @property
    def outline(self) -> Floats:
        """A cell's corners within its picture."""
        length, breadth = self.size[self.axis], self.size[1 - self.axis]
        near, far = (length - self.side) / 2, (length + self.side) / 2
        corners = [(0, breadth / 2), (near, 0), (far, 0), (length, breadth / 2), (far, breadth), (near, breadth)]
        points = np.array([*dict.fromkeys(corners)], np.float64)
        return points[:, ::-1] if self.axis else points

    def top_lefts(self, cells: Ints) -> Floats:
        """Returns where the pictures of these cells are drawn. Each cell is its column and its row."""
        corners = cells * self.pitch
        corners[cells[:, self.axis] % 2 == self.shifted, 1 - self.axis] += self.size[1 - self.axis] / 2
        return np.asarray(corners)

    def offset(self, parity: int) -> Floats:
        """Returns how far, in cells, the even or odd cells' centres are from those of a grid with this pitch."""
        cell = np.array([[parity, parity]])
        return np.asarray((self.top_lefts(cell)[0] + np.divide(self.size, 2)) / self.pitch - (parity + 0.5))
