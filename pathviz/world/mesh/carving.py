"""Cuts convex obstacles, such as buildings and standing units, out of a mesh."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pathviz.records import NONE, Floats
from pathviz.world.mesh.box_tree import overlapping
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import SEAM, WALL, Polygons
from pathviz.world.outlines.corners import grown
from pathviz.world.outlines.outline import BuildingOutline
from pathviz.world.rect import Rect

_Corner = tuple[float, float, float, int]  # x, y, height, and what the edge from there leads to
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
    boxes = np.array([[*one.outline.min(axis=0), *one.outline.max(axis=0)] for one in footprints])
    pieces: dict[int, list[list[_Corner]]] = {}
    for number, cell in overlapping(cells.tree, boxes).tolist():
        own, (outline, height) = (
            slice(first := cells.cells[cell].first, first + cells.cells[cell].sides),
            footprints[number],
        )
        if corners[own, 2].min() - mesh.headroom <= height <= corners[own, 2].max() + mesh.headroom:
            whole = [
                (x, y, z, join) for (x, y, z), join in zip(corners[own].tolist(), joins[own].tolist(), strict=True)
            ]
            pieces[cell] = [rest for piece in pieces.get(cell, [whole]) for rest in _outside(piece, outline.tolist())]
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
