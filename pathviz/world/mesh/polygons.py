"""Polygons and off-mesh links as an engine or a file gives them. They may be concave, degenerate or badly joined."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pathviz.records import Array, Floats, Ints, Record, Table, joined

# The values of `Polygons.joins`, besides the number of the one polygon that an edge leads to.
WALL = -1  # the edge leads nowhere
SHARED = -2  # the edge leads to a polygon that has an edge with the same two ends
SEAM = -3  # the edge leads to every polygon that has an edge along it, as at the border of a Detour tile


class MeshLink(Record):
    """An off-mesh link, such as a jump or a ladder."""

    start_x: float
    start_y: float
    start_z: float
    end_x: float
    end_y: float
    end_z: float
    is_two_way: int
    area: int  # as in `Polygons.areas`


def link_ends(links: Table[MeshLink]) -> Floats:
    """Returns the links' points, indexed [link, start or end, axis]."""
    return np.column_stack([links[f"{end}_{axis}"] for end in ("start", "end") for axis in "xyz"]).reshape(-1, 2, 3)


@dataclass(frozen=True, eq=False)
class Polygons:
    """A mesh, or a part of one that is replaced as a whole. Edge i runs from corner i to the polygon's next corner."""

    corners: Floats  # x, y and height, one polygon after another
    counts: Ints  # the number of corners of each polygon, at least 3
    joins: Ints  # what each edge leads to
    areas: Ints  # each polygon's kind of ground, as the engine numbers them
    ids: Ints  # the engine's number for each polygon
    links: Table[MeshLink]

    @staticmethod
    def of(
        corners: Any, counts: Any, joins: Any = SEAM, areas: Any = 0, ids: Any = None, links: Sequence[Any] = ()
    ) -> "Polygons":
        """Makes polygons from lists or arrays. `joins` and `areas` may be one value for all.

        A link is a row of `MeshLink`. Its area may be left out, and is then 0.
        """
        corners, counts = np.array(corners, np.float64).reshape(-1, 3), np.array(counts, np.int64)
        table = MeshLink.table(len(links))
        if len(links):
            table[:] = [(*link, 0)[: len(MeshLink.dtype.names or ())] for link in links]
        numbers = np.arange(len(counts)) if ids is None else np.array(ids, np.int64)
        joins, areas = np.full(len(corners), joins, np.int64), np.full(len(counts), areas, np.int64)
        return Polygons(corners, counts, joins, areas, numbers, table)

    @staticmethod
    def together(parts: Sequence["Polygons"]) -> "Polygons":
        if len(parts) < 2:
            return parts[0] if parts else Polygons.of([], [])
        earlier = np.cumsum([0, *map(len, parts)])
        joins = [np.where(part.joins < 0, part.joins, part.joins + earlier[i]) for i, part in enumerate(parts)]
        corners, counts, areas, ids = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("corners", "counts", "areas", "ids")
        )
        links = joined(MeshLink, [part.links for part in parts]).copy()
        return Polygons(corners, counts, np.concatenate(joins), areas, ids, links)

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def arrays(self) -> tuple[Array, ...]:
        return self.corners, self.counts, self.joins, self.areas, self.ids, self.links

    @cached_property
    def firsts(self) -> Ints:
        """The index of each polygon's first corner."""
        return first_corners(self.counts)

    @cached_property
    def bounds(self) -> Floats:
        """The lowest x, y and height of any corner, and the highest."""
        return np.array([self.corners.min(axis=0, initial=np.inf), self.corners.max(axis=0, initial=-np.inf)])

    def outline(self, polygon: int) -> Floats:
        return self.corners[self.firsts[polygon] :][: self.counts[polygon]]


def first_corners(counts: Ints) -> Ints:
    return np.asarray(counts.cumsum() - counts)


def next_corners(counts: Ints) -> Ints:
    """Returns, for each corner, the index of the corner that follows it round its polygon."""
    following, ends = np.arange(1, counts.sum() + 1), counts.cumsum()
    following[ends - 1] = ends - counts
    return following


def owners(counts: Ints) -> Ints:
    """Returns the polygon of each corner."""
    return np.repeat(np.arange(len(counts)), counts)


def sums(values: Array, counts: Ints) -> Floats:
    """Returns the sum of the corners' values for each polygon."""
    return np.asarray(np.bincount(owners(counts), values, len(counts)), np.float64)


def centres(corners: Floats, counts: Ints) -> Floats:
    """Returns the mean of each polygon's corners."""
    return np.column_stack([sums(axis, counts) for axis in corners.T]) / counts[:, None]


def cross(one: Floats, other: Floats) -> Floats:
    """Returns the cross products of vectors on the ground's plane."""
    return np.asarray(one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0])


def signed_areas(corners: Floats, counts: Ints) -> Floats:
    """Returns each polygon's area on the ground's plane. It is positive if the corners turn from x towards y."""
    offsets = corners - corners[first_corners(counts)].repeat(counts, axis=0)
    return sums(cross(offsets, offsets[next_corners(counts)]), counts) / 2
