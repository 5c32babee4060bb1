"""Terrain that was given as polygons. It is also turned into tiles, on which distances and widths are measured."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pathviz.records import Array, Floats, Ints, ranges
from pathviz.world.ground import Terrain


class Polygons(NamedTuple):
    corners: Floats  # of all the polygons, one polygon after another
    counts: Ints  # the number of corners of each polygon

    @property
    def edges(self) -> tuple[Floats, Floats]:
        following, ends = np.arange(1, len(self.corners) + 1), self.counts.cumsum()
        following[ends - 1] = ends - self.counts
        return self.corners, self.corners[following]


@dataclass(frozen=True, eq=False)
class Navmesh(Terrain):
    """A tile is land if any polygon covers part of it."""

    polygons: Polygons = field(kw_only=True)

    @cached_property
    def edges(self) -> tuple[Floats, Floats]:
        return self.polygons.edges

    @cached_property
    def _by_tile(self) -> tuple[Ints, Ints]:
        """Two parallel arrays, sorted by tile: a tile, and a polygon whose bounding box is within half a tile of it."""
        corners, firsts = self.polygons.corners, self.polygons.counts.cumsum() - self.polygons.counts
        low = self._tiles_at(np.minimum.reduceat(corners, firsts) - 0.5)
        sizes = self._tiles_at(np.maximum.reduceat(corners, firsts) + 0.5) - low + 1
        polygons = np.repeat(np.arange(len(sizes)), sizes.prod(axis=1))
        rows, columns = np.divmod(ranges(np.zeros(len(sizes), int), sizes.prod(axis=1)), sizes[polygons, 0])
        tiles = (low[polygons, 1] + rows) * self.tiles.shape[1] + low[polygons, 0] + columns
        order = np.argsort(tiles, kind="stable")
        return tiles[order], polygons[order]

    def _tiles_at(self, places: Floats) -> Array:
        return np.asarray(np.floor(places).clip(0, np.subtract(self.tiles.shape[::-1], 1)), np.int64)

    def distances_outside(self, places: Floats) -> Floats:
        """Returns each point's distance from the mesh: 0 on the mesh, and at most half a tile."""
        (tiles, polygons), counts = self._by_tile, self.polygons.counts
        point_tiles = self._tiles_at(places) @ (1, self.tiles.shape[1])
        first, last = np.searchsorted(tiles, point_tiles), np.searchsorted(tiles, point_tiles, "right")
        point, polygon = np.repeat(np.arange(len(places)), last - first), polygons[ranges(first, last - first)]
        pair, edge = (
            np.repeat(np.arange(len(point)), counts[polygon]),
            ranges((counts.cumsum() - counts)[polygon], counts[polygon]),
        )
        start, end = (ends[edge] - places[point[pair]] for ends in self.edges)
        along = end - start
        share = np.clip(-(start * along).sum(axis=1) / np.maximum((along**2).sum(axis=1), 1e-18), 0, 1)
        distances = np.full(len(places), 0.5)
        np.minimum.at(distances, point[pair], np.hypot(*(start + along * share[:, None]).T))
        # A ray to the right crosses an odd number of the edges of a polygon that it starts in.
        is_right = (start[:, 0] * end[:, 1] - start[:, 1] * end[:, 0] > 0) == (along[:, 1] > 0)
        crossings = np.bincount(pair, ((start[:, 1] > 0) != (end[:, 1] > 0)) & is_right, len(point))
        distances[point[crossings % 2 == 1]] = 0
        return distances
