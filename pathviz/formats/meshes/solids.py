"""Tells a navmesh from the model of a thing or a level, and finds which way is up, when a file says neither."""

import numpy as np

from pathviz.records import Floats, Ints, Mask
from pathviz.world.graphs import components
from pathviz.world.mesh.polygons import first_corners, next_corners, owners, sums
from pathviz.world.mesh.stitching import point_numbers

_UPRIGHT = np.cos(np.radians(80))  # no unit walks up a steeper face
_FEW_WALLS = 3  # so many upright faces may be faults of a navmesh, however small it is
_SMALL_SHARE, _LARGE_SHARE = 0.1, 0.4  # of the faces or of their area
_ROUNDING = 1e-7  # as a share of the model's size


def area_vectors(corners: Floats, counts: Ints) -> Floats:
    """Returns each face's normal, with the face's area as its length."""
    offsets = corners - corners[first_corners(counts)].repeat(counts, axis=0)
    products = np.cross(offsets, offsets[next_corners(counts)])
    return np.column_stack([sums(axis, counts) for axis in products.T]) / 2


def likely_plane(normals: Floats) -> str:
    """Returns the ground's plane: "xz" unless the faces cover more of "xy"."""
    _, on_xz, on_xy = np.abs(normals).sum(axis=0)
    return "xy" if on_xy > on_xz else "xz"


def walls_of_a_model(normals: Floats, plane: str) -> Ints:
    """Returns the upright faces, if they are too many or too large to be faults of a navmesh."""
    areas = np.linalg.norm(normals, axis=1)
    is_wall = (np.abs(normals[:, 2 if plane == "xy" else 1]) < _UPRIGHT * areas) & (areas > _ROUNDING * areas.mean())
    walls, share = np.flatnonzero(is_wall), areas[is_wall].sum() / (areas.sum() or 1)
    are_many = len(walls) > _FEW_WALLS and max(share, is_wall.mean()) > _SMALL_SHARE
    return walls if are_many or share > _LARGE_SHARE else walls[:0]


def closed_faces(corners: Floats, counts: Ints, normals: Floats) -> Mask:
    """True for the faces of each piece that has no open edge and holds some volume, as a box or a ball does."""
    size = np.ptp(corners, axis=0).max() or 1
    starts, firsts = point_numbers(corners, _ROUNDING * size), first_corners(counts)
    ends = starts[next_corners(counts)]
    keys = np.minimum(starts, ends) * len(starts) + np.maximum(starts, ends)
    _, edges, uses = np.unique(keys, return_inverse=True, return_counts=True)
    pieces = components(starts.max() + 1, np.column_stack([starts, ends]))[starts[firsts]]
    open_edges = np.bincount(pieces[owners(counts)], (uses[edges] == 1) & (starts != ends))
    volumes = np.bincount(pieces, ((corners[firsts] - corners[0]) * normals).sum(axis=1)) / 3
    areas = np.bincount(pieces, np.linalg.norm(normals, axis=1))
    return np.asarray(((open_edges == 0) & (np.abs(volumes) > _ROUNDING * size * areas))[pieces])
