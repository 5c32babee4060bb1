"""Points and rectangles, in tiles."""

from typing import NamedTuple

import numpy as np

from pathviz.records import Array, Floats
from pathviz.world.fixed import to_fixed
from pathviz.world.geometry import Box

Point = tuple[float, float]


class Rect(NamedTuple):
    """A rectangle in tiles."""

    x: float
    y: float
    width: float = 0
    height: float = 0

    @property
    def box(self) -> Box:
        return Box(*map(to_fixed, (self.x, self.y, self.x + self.width, self.y + self.height)))

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def is_whole_tiles(self) -> bool:
        return not (self.x % 1 or self.y % 1 or self.width % 1 or self.height % 1)

    def distance_to(self, x: Array, y: Array) -> Floats:
        across = np.maximum(np.maximum(self.x - x, x - (self.x + self.width)), 0)
        return np.asarray(np.hypot(across, np.maximum(np.maximum(self.y - y, y - (self.y + self.height)), 0)))

    def touches(self, other: "Rect") -> bool:
        """True if the two overlap, or share an edge or a corner."""
        is_across = self.x <= other.x + other.width and other.x <= self.x + self.width
        return is_across and self.y <= other.y + other.height and other.y <= self.y + self.height

    def widened(self, margin: float) -> "Rect":
        return Rect(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)
