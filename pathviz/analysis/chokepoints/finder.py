"""Finds the chokepoints of a map: places where two long walls come close together.

For each width in turn, a *narrow part* is a set of open tiles that no open square of that side covers. It is a
chokepoint if it lies between two walls that do not join nearby, and that are too long to be simply walked round.
Squares miss a diagonal gap between two corners, so the space between such corners is tried as well.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, combinations, product
from typing import NamedTuple

import numpy as np

from pathviz.records import Array, Floats, Mask
from pathviz.search.grids import label_regions
from pathviz.search.passages import roomy_tiles
from pathviz.search.walls_beside import long_walls_beside
from pathviz.world.ground import Domain, Ground, Point


class _SizeClass(NamedTuple):
    widest: int  # tiles
    around: int  # a wall that ends within this many tiles is short enough to walk round


_GATES, _RAMPS = _SizeClass(6, 4), _SizeClass(12, 12)
_WITH_RAMPS = range(256, 1025)  # map sizes whose tiles are so fine that a ramp is wider than a gate
_LONGEST = 200  # tiles; a longer narrow part is a maze


@dataclass(frozen=True)
class CrossingLine:
    """A line at which traffic is measured. Forwards is east, or south if the line is nearer to horizontal."""

    name: str
    start: Point
    end: Point
    length: float | None = None  # of the passage; None for a line that was drawn
    domain: Domain = Domain.LAND

    @property
    def centre(self) -> Point:
        return (self.start[0] + self.end[0]) / 2, (self.start[1] + self.end[1]) / 2

    @property
    def width(self) -> float:
        return math.dist(self.start, self.end)

    @property
    def forwards(self) -> Floats:
        normal = np.array([self.end[1] - self.start[1], self.start[0] - self.end[0]]) / self.width
        return np.asarray(normal * np.sign(normal[np.abs(normal).argmax()]))

    @property
    def directions(self) -> tuple[str, str]:
        return ("east", "west") if np.abs(self.forwards).argmax() == 0 else ("south", "north")

    def fits(self, radius: float, domain: str) -> bool:
        return 2 * radius < self.width and domain == self.domain.name.lower()


class _NarrowPart(NamedTuple):
    box: list[int]  # top, left, bottom and right
    labels: Array | None = None  # None if the part is the whole box
    label: int = 0


def find_chokepoints(ground: Ground, with_water: bool = False) -> list[CrossingLine]:
    """Returns the chokepoints, numbered from the top left. Gates count as open."""
    domains = (Domain.LAND, Domain.WATER) if with_water else (Domain.LAND,)
    found = [
        (start, end, length, domain)
        for domain in domains
        for start, end, length in _crossings_of_any_size(ground.open_to(domain))
    ]
    found.sort(key=lambda one: one[0][::-1])
    return [CrossingLine(f"C{number}", *one) for number, one in enumerate(found, 1)]


def _crossings_of_any_size(is_open: Mask) -> Iterator[tuple[Point, Point, float]]:
    yield from _crossings(is_open, _GATES)
    if max(is_open.shape) in _WITH_RAMPS:
        yield from (one for one in _crossings(is_open, _RAMPS) if math.dist(one[0], one[1]) > _GATES.widest)


def _crossings(is_open: Mask, scale: _SizeClass) -> Iterator[tuple[Point, Point, float]]:
    is_open = np.pad(is_open, scale.around + 1)  # the map's edge is a wall
    is_taken = np.zeros_like(is_open)
    for (top, left, bottom, right), labels, label in chain(
        _narrow_parts(is_open, is_taken, scale), _diagonal_gaps(is_open, scale)
    ):
        window = np.s_[top - scale.around : bottom + scale.around + 1, left - scale.around : right + scale.around + 1]
        if labels is None and np.count_nonzero(is_taken[window]):
            continue
        if labels is None:
            is_part = np.zeros(is_open[window].shape, bool)
            is_part[scale.around : -scale.around, scale.around : -scale.around] = True
        else:
            is_part = labels[window] == label
        for start, end, length in _between_walls(is_open[window], is_part, scale):
            corner = np.array([left, top]) - 2 * scale.around - 1
            is_taken[window] |= is_part
            (x, y), (other_x, other_y) = sorted(((start + corner).tolist(), (end + corner).tolist()))
            yield (x, y), (other_x, other_y), length


def _narrow_parts(is_open: Mask, is_taken: Mask, scale: _SizeClass) -> Iterator[_NarrowPart]:
    was_narrow = np.zeros_like(is_open)
    for side in range(2, scale.widest + 2):
        is_narrow = is_open & ~roomy_tiles(is_open, side)
        if np.array_equal(is_narrow, was_narrow):
            continue
        labels, was_narrow = label_regions(is_narrow, cut_corners=True), is_narrow
        yield from (_NarrowPart(box, labels, label) for label, box in _boxes(labels, is_taken))


def _diagonal_gaps(is_open: Mask, scale: _SizeClass) -> Iterator[_NarrowPart]:
    """Yields the empty rectangles between two corners that face each other diagonally, narrowest first."""
    sizes = sorted(product(range(1, scale.widest), repeat=2), key=lambda size: math.hypot(*size))
    height, width = is_open.shape
    corners = {way: np.argwhere(~is_open & np.roll(is_open, -1, 0) & np.roll(is_open, -way, 1)) for way in (1, -1)}
    is_facing = {way: ~is_open & np.roll(is_open, 1, 0) & np.roll(is_open, way, 1) for way in (1, -1)}
    walls = np.pad((~is_open).cumsum(0, np.int32).cumsum(1, np.int32), (1, 0))  # above and left of each tile
    for (across, down), way in product((size for size in sizes if math.hypot(*size) <= scale.widest), (1, -1)):
        y, x = corners[way].T
        # A corner beyond the map is looked for on its outermost padding, where there is none.
        is_pair = is_facing[way][(y + down + 1).clip(0, height - 1), (x + way * (across + 1)).clip(0, width - 1)]
        top, left = y[is_pair] + 1, x[is_pair] + (1 if way > 0 else -across)
        bottom, right = top + down, left + across
        is_empty = walls[bottom, right] - walls[top, right] - walls[bottom, left] + walls[top, left] == 0
        yield from map(_NarrowPart, np.column_stack([top, left, bottom - 1, right - 1])[is_empty].tolist())


def _boxes(labels: Array, is_taken: Mask) -> Iterator[tuple[int, list[int]]]:
    """Yields the label and bounding box of each narrow part that holds no narrower chokepoint."""
    places, count = np.argwhere(labels), labels.max() + 1
    low, high = np.full((count, 2), labels.size), np.zeros((count, 2), np.int64)
    np.minimum.at(low, labels[labels > 0], places)
    np.maximum.at(high, labels[labels > 0], places)
    is_wanted = (np.bincount(labels[is_taken], minlength=count) == 0) & ((high - low).max(axis=1) < _LONGEST)
    for label in (np.flatnonzero(is_wanted[1:]) + 1).tolist():
        yield label, [*low[label].tolist(), *high[label].tolist()]


def _between_walls(is_open: Mask, is_part: Mask, scale: _SizeClass) -> Iterator[tuple[Floats, Floats, float]]:
    if not (sides := long_walls_beside(np.ascontiguousarray(is_open), is_part, scale.around + 1)):
        return
    gaps = [_narrowest(one, other) for one, other in combinations(sides[:12], 2)]
    least = min((math.dist(start, end) for start, end, _ in gaps), default=0)
    for start, end, length in gaps:
        x, y = ((start + end) / 2).astype(int)
        if 0 < math.dist(start, end) <= min(1.3 * least, scale.widest) and is_part[y - 1 : y + 1, x - 1 : x + 1].any():
            yield start, end, length


def _narrowest(one: Array, other: Array) -> tuple[Floats, Floats, float]:
    """Returns the ends of the shortest line between two walls, and the length of the passage that is that narrow.

    The line is midway along that passage.
    """
    offsets = np.abs(one[:, None] - other)
    gaps, apart = np.hypot(*np.maximum(offsets - 1, 0).T).T, np.hypot(*offsets.T).T
    is_narrow = (gaps < gaps.min() + 0.5) & (apart < apart.min() + 0.1)
    pairs = np.argwhere(is_narrow)
    middles = (one[pairs[:, 0]] + other[pairs[:, 1]]) / 2 + 0.5
    best = np.hypot(*(middles - middles.mean(axis=0)).T).argmin()
    start, end = (middles[best].clip(tile, tile + 1) for tile in (one[pairs[best, 0]], other[pairs[best, 1]]))
    return start, end, float(max(is_narrow.any(axis=0).sum(), is_narrow.any(axis=1).sum()))
