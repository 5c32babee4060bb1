"""Finds room for units. Another engine may let them overlap walls and each other, and the reference engine does not."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from pathviz import limits
from pathviz.records import Floats
from pathviz.world.fixed import to_fixed
from pathviz.world.ground import Ground, Point
from pathviz.world.passability import can_move

_NUDGES = np.array(
    sorted(((x / 10, y / 10) for x in range(-20, 21) for y in range(-20, 21)), key=lambda step: math.hypot(*step))
)
_BUCKET = 8  # tiles
_GAP = 1e-4  # tiles that are left between two units


class Placer:
    """Places units that appear together, each as near as there is room to where it was, and never across a wall."""

    def __init__(self, ground: Ground) -> None:
        self._ground, self._buckets = ground, defaultdict[tuple[int, int], list[tuple[float, float, float]]](list)

    def place(self, at: Point, radius: float, walls: int) -> Point | None:
        """Returns where the unit now stands, or None if there is no room on its side of the walls."""
        for spot in self._spots_round(at, radius, walls):
            if self._can_move(spot, spot, radius, walls):
                self._buckets[int(spot[0] // _BUCKET), int(spot[1] // _BUCKET)].append((*spot, radius))
                return spot
        return None

    def _spots_round(self, at: Point, radius: float, walls: int) -> Iterator[Point]:
        """Yields spots that no other unit has taken, the nearest first."""
        yield from self._free(np.array([at]), radius)
        is_in_wall = not self._can_move(at, at, limits.SMALLEST_RADIUS, walls)
        for spot in self._free((at + _NUDGES).round(3), radius):
            if is_in_wall or self._can_move(at, spot, limits.SMALLEST_RADIUS, walls):
                yield spot
        for ring in self._rings(at, walls):
            yield from self._free(ring, radius)

    def _can_move(self, start: Point, end: Point, radius: float, walls: int) -> bool:
        x, y, dx, dy = map(to_fixed, (*start, end[0] - start[0], end[1] - start[1]))
        is_on_map = self._ground.contains(*start) and self._ground.contains(*end)
        return is_on_map and can_move(self._ground.blocked, walls, to_fixed(radius), x, y, dx, dy)

    def _free(self, spots: Floats, radius: float) -> Iterator[Point]:
        """Yields the spots at which a unit would touch no other."""
        reach = radius + limits.RADIUS
        low, high = (spots.min(axis=0) - reach) // _BUCKET, (spots.max(axis=0) + reach) // _BUCKET
        left, top, right, bottom = map(int, (*low, *high))
        buckets = ((x, y) for x in range(left, right + 1) for y in range(top, bottom + 1))
        others = np.array([unit for bucket in buckets for unit in self._buckets.get(bucket, ())]).reshape(-1, 3)
        apart = np.hypot(spots[:, :1] - others[:, 0], spots[:, 1:] - others[:, 1])
        yield from map(tuple, spots[(apart > radius + others[:, 2] + _GAP).all(axis=1)].tolist())

    def _rings(self, at: Point, walls: int) -> Iterator[Floats]:
        """Yields the centres of the open tiles that are one step from a point, then two steps, and so on."""
        ground, blocked = self._ground, self._ground.blocked
        ring = {(math.floor(at[0]), math.floor(at[1]))}
        seen = set(ring)
        while True:
            around = {(x + dx, y + dy) for x, y in ring for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1))} - seen
            seen |= around
            ring = {(x, y) for x, y in around if ground.contains(x + 0.5, y + 0.5) and not blocked[y, x] & walls}
            if not ring:
                return
            centres = np.array(sorted(ring)) + 0.5
            yield centres[np.argsort(np.hypot(*(centres - at).T), stable=True)]
