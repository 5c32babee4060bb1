"""The input of the checks of a mesh, and the form of their results."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pathviz.records import Array, Floats, Ints, Mask
from pathviz.timeline.space import Space
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import first_corners, owners, signed_areas
from pathviz.world.mesh.stitching import point_numbers

_SLIGHT = 5e-4  # metres


@dataclass(frozen=True, eq=False)
class MeshCheck:
    """A mesh that is being checked, and the tables that several checks need."""

    mesh: Navmesh
    space: Space
    metre: float
    crack_width: float  # edges that are further apart than this have a real wall between them
    unfinished: set[str] = field(default_factory=set)  # the kinds whose checks met a limit on their work

    @property
    def slight(self) -> float:
        """The largest error that comes from storing a corner with few digits."""
        return _SLIGHT * self.metre

    @cached_property
    def points(self) -> Ints:
        """A number for each corner of each polygon, which corners at the same place share."""
        return point_numbers(self.mesh.polygons.corners, self.mesh.tolerances.exact)

    @cached_property
    def shapes(self) -> Ints:
        """A number for each polygon, which polygons with the same corners share."""
        codes = np.random.default_rng(0).integers(2**63, size=len(self.points))  # their sums wrap round
        totals = np.zeros(len(self.mesh.polygons), np.int64)
        np.add.at(totals, owners(self.mesh.polygons.counts), codes[self.points])
        return np.asarray(np.unique(totals, return_inverse=True)[1])

    @cached_property
    def cell_areas(self) -> Floats:
        return signed_areas(self.mesh.cells.corners, self.mesh.cells.cells["sides"])

    def polygons_of(self, edges: Ints) -> Ints:
        """Returns the polygon that each of these edges of cells belongs to."""
        cells = self.mesh.cells
        return np.asarray(cells.cells["polygon"][cells.edges["cell"][edges]])

    def length(self, tiles: float) -> str:
        """Returns a length as text in the game's own unit, with three digits however small it is."""
        digits = np.format_float_positional(tiles * self.space.tile_size, 3, fractional=False, trim="-")
        return f"{digits} {self.space.unit}"


class Grouped:
    """Rows of values, each of which belongs to one fault."""

    def __init__(self, faults: Ints, values: Array) -> None:
        order = np.argsort(faults, kind="stable")
        self.faults, self.values = faults[order], values[order]

    @staticmethod
    def distinct(faults: Ints, numbers: Ints) -> "Grouped":
        """Groups numbers without repeats. `numbers` has one number, or one row of them, for each entry of `faults`."""
        size = numbers.max(initial=0) + 1
        return Grouped(*np.divmod(np.unique(numbers.T + faults * size), size))

    def __getitem__(self, fault: int) -> Array:
        first, end = np.searchsorted(self.faults, (fault, fault + 1))
        return self.values[first:end]


@dataclass(frozen=True, eq=False)
class Faults:
    """Faults that are alike, as arrays, because a bad export can have one at every polygon."""

    kind: str
    cause: str
    text: Callable[[int], str]  # of a fault, with {} where its polygons are named
    places: Floats  # the x, y and height of each
    harms: Floats  # higher for those that matter more
    polygons: Grouped
    lines: Grouped  # the segments to mark, each indexed [start or end, axis]
    is_kept: Mask | bool = True  # which of the arrays' faults are of this kind and cause

    @property
    def numbers(self) -> Ints:
        return np.flatnonzero(np.broadcast_to(self.is_kept, len(self.places)))

    def only(self, which: Mask) -> "Faults":
        return replace(self, is_kept=self.is_kept & which)

    def involve(self, polygons: Ints) -> Mask:
        """True for each of these polygons that is part of one of the faults."""
        return np.isin(polygons, self.polygons.values[np.isin(self.polygons.faults, self.numbers)])


def no_lines() -> Grouped:
    return Grouped(np.zeros(0, np.int64), np.zeros((0, 2, 3)))


def from_zero(labels: Ints) -> Ints:
    """Numbers the distinct labels from 0."""
    return np.asarray(np.unique(labels, return_inverse=True)[1])


def greatest_of_each(groups: Ints, values: Array) -> Ints:
    """Returns the index of the greatest value of each group. The groups are numbered from 0, and none is empty."""
    return np.lexsort((-values, groups))[first_corners(np.bincount(groups))]


def flat_lengths(vectors: Floats) -> Floats:
    """Returns the lengths of vectors on the ground's plane."""
    return np.asarray(np.hypot(vectors[..., 0], vectors[..., 1]))
