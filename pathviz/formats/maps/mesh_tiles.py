"""Lays a trace's navmesh on the trace's own tiles, for a scenario that names the trace as its map."""

from pathlib import Path

import numpy as np

from pathviz import limits
from pathviz.errors import error_at
from pathviz.formats.rows import too_large
from pathviz.records import Floats, Ints
from pathviz.world.ground import Terrain, Tile
from pathviz.world.mesh.navmesh import Navmesh

_SLIVER = 1e-3  # tiles; a polygon that reaches less far into a tile does not count
_MOST_TESTS = 200_000_000  # tests of a tile against a triangle
_TOP_LEVEL, _LEAST_HEIGHT = 255, 8
_ADVICE = 'Give a larger "tile_size" in the header, or use `pathviz extract`'


def terrain_under(path: Path, mesh: Navmesh) -> Terrain:
    """Returns tiles that are land where any polygon reaches them, at the height of the top floor."""
    width, height = np.maximum(np.ceil(mesh.extremes[1, :2] - 1e-6), 1).astype(int).tolist()
    if mesh.extremes[0, :2].min() < -1e-6:
        raise error_at(path, None, 'its navmesh reaches beyond tile 0, 0. Give an "origin" below it in the header')
    if max(width, height) > limits.MAP_SIDE:
        raise error_at(path, None, f"{too_large(width, height)}. {_ADVICE}")
    heights, tests = np.full((height, width), np.nan), 0
    for triangle in mesh.cells.corners[_fan_triangles(mesh)]:
        left, top = np.floor(triangle[:, :2].min(axis=0) + _SLIVER).astype(int).clip(0)
        right, bottom = np.ceil(triangle[:, :2].max(axis=0) - _SLIVER).astype(int)
        part = heights[top:bottom, left:right]
        if (tests := tests + part.size) > _MOST_TESTS:
            raise error_at(path, None, f"its polygons lie too thickly on each other. {_ADVICE}")
        _cover(part, triangle - (left + 0.5, top + 0.5, 0))
    step = max(2 * float(np.nan_to_num(heights).max()), _LEAST_HEIGHT) / _TOP_LEVEL
    levels = np.rint(np.nan_to_num(_filled(heights)) / step).clip(0, _TOP_LEVEL).astype(np.uint8)
    return Terrain(np.where(np.isnan(heights), Tile.ROCK, Tile.LAND).astype(np.uint8), levels, step)


def _fan_triangles(mesh: Navmesh) -> Ints:
    """Returns the corners of triangles that cover the mesh's cells."""
    edges = mesh.cells.edges
    corners = np.column_stack([mesh.cells.cells["first"][edges["cell"]], np.arange(len(edges)), edges["following"]])
    return np.asarray(corners[(corners[:, 1:] != corners[:, :1]).all(axis=1)])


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


def _filled(heights: Floats) -> Floats:
    """Fills each NaN with a height from its row or column, so that a hole is not drawn as a pit."""
    for _ in range(4):
        known = np.maximum.accumulate(np.where(np.isnan(heights), 0, np.arange(heights.shape[1])), axis=1)
        heights = np.rot90(np.take_along_axis(heights, known, axis=1))
    return heights
