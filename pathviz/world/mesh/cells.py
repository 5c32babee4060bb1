"""Turns a mesh's polygons into *cells*: the convex, fully joined polygons that kernels walk on.

Most polygons are one cell each. A concave polygon becomes several, and one with no area becomes none.
"""

from typing import NamedTuple

import mapbox_earcut
import numpy as np

from pathviz.records import NONE, Floats, Ints, Mask, Record, Table, ranges
from pathviz.world.graphs import components
from pathviz.world.mesh.box_tree import BoxNode, build_tree
from pathviz.world.mesh.polygons import (
    SEAM,
    WALL,
    Polygons,
    centres,
    cross,
    first_corners,
    next_corners,
    owners,
    signed_areas,
    sums,
)
from pathviz.world.mesh.stitching import Outlines, Tolerances, point_numbers, stitch

_STRAIGHT = 1e-9  # the sine of an angle that is only rounding


class MeshEdge(Record):
    """A corner of a cell, and the edge from there to the cell's next corner.

    The cell lies on the side where the cross product of the edge and the way to a point is positive.
    """

    x: float
    y: float
    z: float
    following: int  # the cell's next edge
    twin: int  # the same edge in the cell on its other side, or NONE for a wall
    cell: int
    vertex: int  # shared by the corners that meet here across portals, which all have the same x and y


class MeshCell(Record):
    first: int  # its edges are consecutive
    sides: int
    polygon: int  # the given polygon that it is, or is a piece of
    piece: int  # shared by the cells that can be walked between without a link
    cost: float  # of crossing it, for each unit of length


class Cells(NamedTuple):
    """A mesh in the form that kernels read."""

    edges: Table[MeshEdge]
    cells: Table[MeshCell]
    tree: Table[BoxNode]  # of the cells

    @property
    def corners(self) -> Floats:
        return np.column_stack([self.edges[axis] for axis in "xyz"])

    @property
    def centres(self) -> Floats:
        return centres(self.corners, self.cells["sides"])

    @property
    def walls(self) -> Ints:
        """The edges that lead nowhere."""
        return np.flatnonzero(self.edges["twin"] == NONE)

    def segments(self, edges: Ints) -> tuple[Floats, Floats]:
        """Returns the starts and the ends of these edges."""
        ends = (edges, self.edges["following"][edges])
        starts, stops = (np.column_stack([self.edges[axis][one] for axis in "xyz"]) for one in ends)
        return starts, stops


def build_cells(polygons: Polygons, costs: Floats, tolerances: Tolerances) -> Cells:
    """Returns the cells of some polygons. `costs` has a value for each polygon."""
    outlines = _without_flat_polygons(polygons, tolerances.exact)
    outlines, twins = stitch(_with_deep_notches_cut(_turned_one_way(outlines)), tolerances)
    vertices = _vertices(outlines.counts, twins)
    outlines.corners[:, :2] = outlines.corners[vertices, :2]
    outlines, twins = _with_concave_fanned(outlines, twins)
    return _tables(outlines, twins, costs)


def flat_polygons(corners: Floats, counts: Ints, tolerance: float) -> Mask:
    """True for the polygons that are no wider than the tolerance, seen from above."""
    sides = corners[next_corners(counts)] - corners
    perimeters = sums(np.hypot(sides[:, 0], sides[:, 1]), counts)
    return np.asarray(np.abs(signed_areas(corners, counts)) <= tolerance * perimeters / 2)


def _without_flat_polygons(polygons: Polygons, tolerance: float) -> Outlines:
    """Drops repeated corners, and polygons with no area. The edges round such a polygon are then joined as seams."""
    corners, counts, joins = polygons.corners, polygons.counts, polygons.joins.copy()
    following, owner = next_corners(counts), owners(counts)
    is_kept = np.abs(corners[following, :2] - corners[:, :2]).max(axis=1) > tolerance
    is_flat = flat_polygons(corners, counts, tolerance) | (np.bincount(owner[is_kept], minlength=len(counts)) < 3)
    if is_flat.any():
        points = point_numbers(corners, tolerance)
        is_on_flat = np.isin(points, points[is_flat[owner]])
        joins[is_on_flat & is_on_flat[following] & (joins != WALL)] = SEAM
    is_kept &= ~is_flat[owner]
    kept_counts = np.bincount(owner[is_kept], minlength=len(counts))[~is_flat]
    return Outlines(corners[is_kept], kept_counts, joins[is_kept], np.flatnonzero(~is_flat))


def _turned_one_way(outlines: Outlines) -> Outlines:
    corners, counts = outlines.corners, outlines.counts
    is_backwards, own = (signed_areas(corners, counts) < 0).repeat(counts), np.arange(len(corners))
    mirrored = (2 * first_corners(counts) + counts - 1).repeat(counts) - own
    starts = np.where(is_backwards, next_corners(counts)[mirrored], own)
    return outlines._replace(corners=corners[starts], joins=outlines.joins[np.where(is_backwards, mirrored, own)])


def _concave(corners: Floats, counts: Ints) -> Mask:
    following = next_corners(counts)
    sides = corners[following] - corners
    lengths = np.hypot(sides[:, 0], sides[:, 1])
    return sums(cross(sides, sides[following]) < -_STRAIGHT * lengths * lengths[following], counts) > 0


def _with_deep_notches_cut(outlines: Outlines) -> Outlines:
    """Cuts into triangles each polygon that cannot all be seen from its centre, and so cannot become a fan."""
    corners, counts, joins, polygons = outlines
    offsets = corners - centres(corners, counts).repeat(counts, axis=0)
    is_notched = sums(cross(offsets, offsets[next_corners(counts)]) <= 0, counts) > 0
    if not is_notched.any():
        return outlines
    firsts, triangles = first_corners(counts), []
    for first, count in zip(firsts[is_notched].tolist(), counts[is_notched].tolist(), strict=True):
        ring = np.ascontiguousarray(corners[first : first + count, :2])
        triangles.append(first + mapbox_earcut.triangulate_float64(ring, np.array([count], np.uint32)).astype(np.int64))
    ends = np.concatenate(triangles).reshape(-1, 3)
    areas = signed_areas(corners[ends.ravel()], np.full(len(ends), 3))
    ends = np.where(areas[:, None] < 0, ends[:, ::-1], ends)[areas != 0]
    is_given_edge = next_corners(counts)[ends] == np.roll(ends, -1, axis=1)
    whole = np.flatnonzero(~is_notched.repeat(counts))
    return Outlines(
        corners[np.concatenate([whole, ends.ravel()])],
        np.concatenate([counts[~is_notched], np.full(len(ends), 3)]),
        np.concatenate([joins[whole], np.where(is_given_edge, joins[ends], SEAM).ravel()]),
        np.concatenate([polygons[~is_notched], polygons[owners(counts)[ends[:, 0]]]]),
    )


def _vertices(counts: Ints, twins: Ints) -> Ints:
    """Returns, for each corner, the first of the corners that meet there."""
    portals = np.flatnonzero(twins != NONE)
    return np.asarray(components(len(twins), np.column_stack([portals, next_corners(counts)[twins[portals]]])))


def _with_concave_fanned(outlines: Outlines, twins: Ints) -> tuple[Outlines, Ints]:
    """Replaces each concave polygon with a triangle from each of its edges to its centre."""
    corners, counts, joins, polygons = outlines
    if not (is_concave := _concave(corners, counts)).any():
        return outlines, twins
    following, owner = next_corners(counts), owners(counts)
    whole, rim = np.flatnonzero(~is_concave[owner]), ranges(first_corners(counts)[is_concave], counts[is_concave])
    places = np.empty(len(corners), np.int64)  # of each old edge among the new ones
    places[whole], places[rim] = np.arange(len(whole)), len(whole) + 3 * np.arange(len(rim))
    fans = np.stack([corners[rim], corners[following[rim]], centres(corners, counts)[owner[rim]]], axis=1)
    new_twins, new_joins = np.full(len(whole) + 3 * len(rim), NONE), np.full(len(whole) + 3 * len(rim), SEAM)
    new_twins[places], new_joins[places] = np.where(twins == NONE, NONE, places[twins]), joins
    inwards, outwards = places[rim] + 1, places[following[rim]] + 2
    new_twins[inwards], new_twins[outwards] = outwards, inwards
    fanned = Outlines(
        np.concatenate([corners[whole], fans.reshape(-1, 3)]),
        np.concatenate([counts[~is_concave], np.full(len(rim), 3)]),
        new_joins,
        np.concatenate([polygons[~is_concave], polygons[owner[rim]]]),
    )
    return fanned, new_twins


def _tables(outlines: Outlines, twins: Ints, costs: Floats) -> Cells:
    corners, counts, _, polygons = outlines
    edges, cells = MeshEdge.table(len(corners)), MeshCell.table(len(counts))
    owner, firsts, portals = owners(counts), first_corners(counts), np.flatnonzero(twins > np.arange(len(twins)))
    edges["x"], edges["y"], edges["z"] = corners.T
    edges["following"], edges["twin"], edges["cell"] = next_corners(counts), twins, owner
    edges["vertex"] = _from_zero(_vertices(counts, twins))
    cells["first"], cells["sides"], cells["polygon"], cells["cost"] = firsts, counts, polygons, costs[polygons]
    cells["piece"] = _from_zero(components(len(counts), np.column_stack([owner[portals], owner[twins[portals]]])))
    boxes = np.hstack([extreme.reduceat(corners[:, :2], firsts) for extreme in (np.minimum, np.maximum)])
    return Cells(edges, cells, build_tree(boxes))


def _from_zero(labels: Ints) -> Ints:
    """Numbers components from 0. Each is labelled with its first member."""
    return np.asarray((labels == np.arange(len(labels))).cumsum()[labels] - 1)
