"""Cuts convex obstacles, such as buildings and standing units, out of a mesh."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from pathviz.records import NONE, Floats
from pathviz.world.mesh.box_tree import overlapping
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import SEAM, WALL, Polygons
from pathviz.world.outlines.corners import grown
from pathviz.world.outlines.outline import BuildingOutline
from pathviz.world.rect import Rect

_Corner = tuple[float, float, float, int]  # x, y, height, and what the edge from there leads to
_Cell = tuple[_Corner, ...]
_Piece = tuple[list[_Corner], tuple[float, float, float, float]]  # with its bounding box
_BUILDINGS_KEPT, _PIECES_KEPT = 10_000, 100_000
_MOST_NEW = 64  # outlines that may have been added to a cell since it was last carved, for that result to be found
_ROUNDING = np.exp(1j * np.pi * (np.arange(8) + 0.5) / 4) / np.cos(np.pi / 8)  # an octagon round a circle of radius 1


class Footprint(NamedTuple):
    """The ground that an obstacle takes up."""

    outline: Floats  # convex, and turning from x towards y
    height: float  # of the floor that it stands on

    @staticmethod
    def round(rect: Rect, margin: float, height: float) -> "Footprint":
        """Returns a rectangle that is grown by a margin, with its corners cut off."""
        corners = np.array([(rect.width, rect.height), (0, rect.height), (0, 0), (rect.width, 0)]).repeat(2, axis=0)
        return Footprint(corners + rect[:2] + margin * np.column_stack([_ROUNDING.real, _ROUNDING.imag]), height)


@lru_cache(_BUILDINGS_KEPT)
def footprints_of(building: Rect, margin: float, height: float) -> list[Footprint]:
    """Returns the ground that a building takes up once it is grown by a margin."""
    if isinstance(building, BuildingOutline):
        return [Footprint(grown(piece, margin), height) for piece in building.pieces]
    return [Footprint.round(building, margin, height)]


def carved(mesh: Navmesh, footprints: Sequence[Footprint]) -> Navmesh:
    """Returns the mesh without the ground under these obstacles. Its polygons are not numbered as the original's."""
    if not footprints:
        return mesh
    cells, corners = mesh.cells, mesh.cells.corners
    joins = np.where(cells.edges["twin"] == NONE, WALL, SEAM)
    firsts = np.cumsum([0, *(len(one.outline) for one in footprints[:-1])])
    outlines, heights = (
        np.concatenate([one.outline for one in footprints]),
        np.array([one.height for one in footprints]),
    )
    boxes = np.hstack([extreme.reduceat(outlines, firsts) for extreme in (np.minimum, np.maximum)])
    obstacles: dict[int, list[bytes]] = {}
    if len(pairs := overlapping(cells.tree, boxes)):
        low, high = (
            extreme.reduceat(corners[:, 2], cells.cells["first"])[pairs[:, 1]] for extreme in (np.minimum, np.maximum)
        )
        is_on_it = (low - mesh.headroom <= heights[pairs[:, 0]]) & (heights[pairs[:, 0]] <= high + mesh.headroom)
        for number, cell in pairs[is_on_it].tolist():
            obstacles.setdefault(cell, []).append(footprints[number].outline.tobytes())
    pieces: dict[int, list[list[_Corner]]] = {}
    for cell, own_obstacles in obstacles.items():
        own = slice(first := cells.cells[cell].first, first + cells.cells[cell].sides)
        whole = ((x, y, z, join) for (x, y, z), join in zip(corners[own].tolist(), joins[own].tolist(), strict=True))
        pieces[cell] = _carved_cell(tuple(whole), tuple(own_obstacles))
    is_whole = ~np.isin(np.arange(len(cells.cells)), list(pieces))
    areas, kept = mesh.polygons.areas[cells.cells["polygon"]], is_whole[cells.edges["cell"]]
    cut = np.array([corner for rest in pieces.values() for piece in rest for corner in piece]).reshape(-1, 4)
    polygons = Polygons.of(
        np.vstack([corners[kept], cut[:, :3]]),
        [*cells.cells["sides"][is_whole].tolist(), *(len(piece) for rest in pieces.values() for piece in rest)],
        np.concatenate([joins[kept], cut[:, 3]]),
        [*areas[is_whole].tolist(), *(areas[cell] for cell, rest in pieces.items() for _ in rest)],
    )
    return replace(mesh, parts=(replace(polygons, links=mesh.polygons.links),))


_lock = threading.Lock()
_carvings: LRUCache[tuple[_Cell, tuple[bytes, ...]], list[_Piece]] = LRUCache(
    _PIECES_KEPT, lambda pieces: min(len(pieces) + 1, _PIECES_KEPT)
)


def _carved_cell(cell: _Cell, obstacles: tuple[bytes, ...]) -> list[list[_Corner]]:
    """Returns the pieces of a cell that are left by some outlines.

    They are kept, since most outlast a change. New buildings come last, so only those need to be cut out.
    """
    with _lock:
        counts = range(len(obstacles), max(len(obstacles) - _MOST_NEW, 0), -1)
        done = next((count for count in counts if (cell, obstacles[:count]) in _carvings), 0)
        pieces = _carvings[cell, obstacles[:done]] if done else [(list(cell), _box_of(cell))]
    for outline in (np.frombuffer(obstacle).reshape(-1, 2).tolist() for obstacle in obstacles[done:]):
        (left, top, right, bottom), before, pieces = _box_of(outline), pieces, []
        for piece, box in before:
            if box[0] > right or box[2] < left or box[1] > bottom or box[3] < top:
                pieces.append((piece, box))
            else:
                pieces += [(rest, _box_of(rest)) for rest in _outside(piece, outline)]
    with _lock:
        _carvings[cell, obstacles] = pieces
    return [piece for piece, _ in pieces]


def _box_of(corners: Sequence[Sequence[float]]) -> tuple[float, float, float, float]:
    xs, ys = [corner[0] for corner in corners], [corner[1] for corner in corners]
    return min(xs), min(ys), max(xs), max(ys)


def _outside(polygon: list[_Corner], obstacle: list[list[float]]) -> list[list[_Corner]]:
    """Returns the convex pieces of a convex polygon that lie outside an obstacle."""
    pieces, inside = [], polygon
    for (x, y), (next_x, next_y) in zip(obstacle, obstacle[1:] + obstacle[:1], strict=True):
        depths = [(next_x - x) * (corner[1] - y) - (next_y - y) * (corner[0] - x) for corner in inside]
        if max(depths) <= 0 and min(depths) < 0:
            return [polygon]
        if min(depths) < 0:
            pieces.append(_clipped(inside, [-depth for depth in depths]))
            inside = _clipped(inside, depths)
    return pieces


def _clipped(polygon: list[_Corner], depths: list[float]) -> list[_Corner]:
    """Returns the part of a polygon where a linear function, given at its corners, is not negative."""
    kept: list[_Corner] = []
    for corner, following, depth, next_depth in zip(
        polygon, polygon[1:] + polygon[:1], depths, depths[1:] + depths[:1], strict=True
    ):
        if depth >= 0:
            kept.append((*corner[:3], SEAM) if depth == 0 and next_depth < 0 else corner)
        if depth * next_depth < 0:
            share = depth / (depth - next_depth)
            x, y, z = (start + (end - start) * share for start, end in zip(corner[:3], following[:3], strict=True))
            kept.append((x, y, z, SEAM if depth > 0 else corner[3]))
    return kept
