"""A building that is not an upright rectangle."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from pathviz.records import Array, Floats
from pathviz.world.outlines.corners import area_of, convex_pieces, signed_distances, triangles_of
from pathviz.world.rect import Point, Rect

_UPRIGHT = 1e-6  # radians; an angle that is this near to a quarter turn is one, since games round pi
_THINNEST = 1e-6  # of its length; the thickness that a rotated rectangle gets if it has none


class BuildingOutline(Rect):
    """A polygon that does not cross itself. As a `Rect`, it is the polygon's bounding box.

    So code that only needs to know roughly where a building is, such as an index, treats all buildings alike.
    """

    corners: Floats  # turning from x towards y
    floor: float | None  # the height that it stands at, if the game gave one

    def __new__(cls, corners: Floats | Sequence[Point], floor: float | None = None) -> "BuildingOutline":
        points = np.array(corners, np.float64) + 0.0  # without -0.0, whose bytes differ from those of 0.0
        points = points if area_of(points) >= 0 else points[::-1]
        points = np.roll(points, -np.lexsort(points.T)[0], axis=0)  # so that equal polygons have equal arrays
        low, high = points.min(axis=0), points.max(axis=0)
        outline = super().__new__(cls, *low.tolist(), *(high - low).tolist())
        outline.corners, outline.floor = points, floor
        return outline

    def __reduce__(self) -> tuple[Any, ...]:
        return BuildingOutline, (self.corners, self.floor)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, BuildingOutline):
            return False
        return self is other or (self.corners.tobytes(), self.floor) == (other.corners.tobytes(), other.floor)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = Rect.__hash__

    def __repr__(self) -> str:
        return f"BuildingOutline({self.corners.tolist()}, {self.floor})"

    @cached_property
    def pieces(self) -> list[Floats]:
        """Convex polygons that together make it up."""
        return convex_pieces(self.corners)

    @cached_property
    def triangles(self) -> Floats:
        """Triangles that together make it up, indexed [triangle, corner, axis]."""
        return self.corners[triangles_of(self.corners)]

    @cached_property
    def centre(self) -> Point:
        """A point well inside it, even if it is concave."""
        x, y = max(self.pieces, key=area_of).mean(axis=0).tolist()
        return x, y

    @property
    def is_whole_tiles(self) -> bool:
        return False

    def distance_to(self, x: Array, y: Array) -> Floats:
        return np.asarray(np.maximum(signed_distances(self.corners, x, y), 0))


def corners_of(building: Rect) -> Floats:
    """Returns the corners of any building, turning from x towards y."""
    if isinstance(building, BuildingOutline):
        return building.corners
    x, y, width, height = building
    return np.array([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], np.float64)


def sides_of(buildings: Iterable[Rect]) -> Floats:
    """Returns the sides of all these buildings, indexed [side, start or end, axis]."""
    outlines = [*map(corners_of, buildings)]
    if not outlines:
        return np.zeros((0, 2, 2))
    starts, ends = np.concatenate(outlines), np.cumsum([*map(len, outlines)])
    nexts = np.arange(1, len(starts) + 1)
    nexts[ends - 1] = np.append(0, ends[:-1])
    return np.stack([starts, starts[nexts]], axis=1)


def pieces_of(building: Rect) -> list[Floats]:
    """Returns convex polygons that make up any building."""
    return building.pieces if isinstance(building, BuildingOutline) else [corners_of(building)]


def floor_of(building: Rect) -> float | None:
    return building.floor if isinstance(building, BuildingOutline) else None


def rotated(rect: Rect, angle: float) -> Rect:
    """Returns a rectangle that is turned about its centre, from x towards y. It is a plain `Rect` if it is upright."""
    (x, y), quarters = rect.centre, round(angle / (math.pi / 2))
    if abs(angle - quarters * math.pi / 2) < _UPRIGHT or not max(rect[2:]):
        return Rect(x - rect.height / 2, y - rect.width / 2, rect.height, rect.width) if quarters % 2 else rect
    halves = np.maximum(rect[2:], _THINNEST * max(rect[2:])) / 2
    cos, sin = math.cos(angle), math.sin(angle)
    offsets = halves * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ np.array([(cos, sin), (-sin, cos)])
    return BuildingOutline(offsets + np.array([x, y]))


def building_within(corners: Floats, floor: float | None = None) -> Rect:
    """Returns the building that has these corners. It is a plain `Rect` if that says as much."""
    outline = BuildingOutline(corners, floor)
    is_upright = len(corners) == 4 and (corners == np.roll(corners, 1, axis=0)).any(axis=1).all()
    return Rect(*outline) if is_upright and floor is None else outline
