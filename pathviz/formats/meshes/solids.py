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


class ModelFaces:
    """Faces whose corners have x, y and z."""

    def __init__(self, corners: Floats, counts: Ints) -> None:
        following, self._owners = next_corners(counts), owners(counts)
        self._size = float(np.ptp(corners, axis=0).max()) or 1
        self._firsts = corners[first_corners(counts)] - corners[0]
        offsets = corners - corners[0] - self._firsts[self._owners]
        # Each normal is as long as its face's area.
        self._normals = np.column_stack([sums(axis, counts) for axis in np.cross(offsets, offsets[following]).T]) / 2
        self._areas = np.linalg.norm(self._normals, axis=1)
        starts = point_numbers(corners, max(_ROUNDING * self._size, float(np.finfo(np.float32).tiny)))
        keys = np.minimum(starts, starts[following]) << 32 | np.maximum(starts, starts[following])
        _, self._edges, uses = np.unique(keys, return_inverse=True, return_counts=True)
        self._is_open = (uses[self._edges] == 1) & (starts != starts[following])
        self._has_crowded_edge = sums(uses[self._edges] > 2, counts) > 0

    @property
    def likely_plane(self) -> str:
        """The ground's plane: "xz", unless the faces cover more of "xy"."""
        _, on_xz, on_xy = np.abs(self._normals).sum(axis=0)
        return "xy" if on_xy > on_xz else "xz"

    def walls(self, plane: str) -> Mask:
        """True for the upright faces, if they are too many, too large or too well joined to be faults of a navmesh."""
        areas, rises = self._areas, np.abs(self._normals[:, 2 if plane == "xy" else 1])
        is_wall = (rises < _UPRIGHT * areas) & (areas > _ROUNDING * areas.mean())
        share = areas[is_wall].sum() / (areas.sum() or 1)
        if is_wall.sum() <= _FEW_WALLS:
            is_fin = self._has_crowded_edge[is_wall].any()  # which `analyze` reports, however tall it is
            return np.asarray(is_wall & (share > _LARGE_SHARE and not is_fin))
        longest_wall = np.bincount(self._pieces(is_wall)[is_wall]).max()
        return np.asarray(is_wall & (longest_wall > _FEW_WALLS or max(share, is_wall.mean()) > _SMALL_SHARE))

    def closed(self) -> Mask:
        """True for the faces of each piece that has no open edge and holds some volume, as a box or a ball does."""
        pieces = self._pieces(np.ones(len(self._areas), bool))
        open_edges, areas = np.bincount(pieces[self._owners], self._is_open), np.bincount(pieces, self._areas)
        volumes = np.bincount(pieces, ((self._firsts - self._firsts[pieces]) * self._normals).sum(axis=1)) / 3
        return np.asarray(((open_edges == 0) & (np.abs(volumes) > _ROUNDING * self._size * areas))[pieces])

    def _pieces(self, is_chosen: Mask) -> Ints:
        """Returns, for each chosen face, the first of the chosen faces that its edges connect it with."""
        faces, corners = len(is_chosen), np.flatnonzero(is_chosen[self._owners])
        pairs = np.column_stack([self._owners[corners], faces + self._edges[corners]])
        return np.asarray(components(faces + len(self._edges), pairs)[:faces])
