"""Turning a navmesh's polygons into tiles."""

from collections.abc import Callable

import mapbox_earcut
import numpy as np

from pathviz.records import Floats
from pathviz.timeline.navmesh import Polygons

_SLIVER = 1e-3  # tiles; a polygon that reaches less far into a tile does not count
_MOST_TESTS = 200_000_000  # tests of a tile against a triangle


def rasterised(
    polygons: Polygons, corner_heights: Floats, width: int, height: int, error: Callable[[str], Exception]
) -> Floats:
    """Returns the height of the mesh on each tile that it touches, and NaN on the rest."""
    heights, tests = np.full((height, width), np.nan), 0
    for outline in np.split(np.column_stack([polygons.corners, corner_heights]), polygons.counts.cumsum()[:-1]):
        order = mapbox_earcut.triangulate_float64(outline[:, :2].copy(), np.array([len(outline)], np.uint32))
        for triangle in outline[order].reshape(-1, 3, 3):
            left, top = np.floor(triangle[:, :2].min(axis=0) + _SLIVER).astype(int).clip(0)
            right, bottom = np.ceil(triangle[:, :2].max(axis=0) - _SLIVER).astype(int)
            part = heights[top:bottom, left:right]
            if (tests := tests + part.size) > _MOST_TESTS:
                raise error('these polygons lie too thickly on each other. Give a larger "tile_size" in the header')
            _cover(part, triangle - (left + 0.5, top + 0.5, 0))
    return heights


def _cover(heights: Floats, triangle: Floats) -> None:
    """Raises the tiles that a triangle touches to its height.

    The centre of the first tile is at 0, 0. A tile does not touch the triangle if it lies wholly beyond one edge.
    """
    sides = np.roll(triangle, -1, axis=0) - triangle
    across, down, up = np.cross(sides[0], sides[1])
    if up == 0:
        return
    rows, columns = np.ogrid[: heights.shape[0], : heights.shape[1]]
    is_covered = np.ones(heights.shape, bool)
    for (x, y, _), (dx, dy, _) in zip(triangle, sides, strict=True):
        inwards = (dx * (rows - y) - dy * (columns - x)) * np.sign(up)
        is_covered &= inwards > -(abs(dx) + abs(dy)) * (0.5 - _SLIVER)
    x, y, z = triangle[0]
    plane = (z - (across * (columns - x) + down * (rows - y)) / up).clip(triangle[:, 2].min(), triangle[:, 2].max())
    heights[is_covered] = np.fmax(heights, plane)[is_covered]


def filled(heights: Floats) -> Floats:
    """Fills each NaN with a height from its row or column, so that a hole is not drawn as a pit."""
    for _ in range(4):
        known = np.maximum.accumulate(np.where(np.isnan(heights), 0, np.arange(heights.shape[1])), axis=1)
        heights = np.rot90(np.take_along_axis(heights, known, axis=1))
    return heights
