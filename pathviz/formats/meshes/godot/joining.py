"""Finds the edges that Godot joins although their ends are not the same points.

Godot sorts all corners into a grid of small cells, and joins two edges whose ends are in the same two cells. Then it
joins each edge that is still free to the free edges of other regions that lie along it, within a margin.
"""

from typing import NamedTuple

import numpy as np

from pathviz.formats.meshes.godot.project import JoiningRules
from pathviz.records import Floats, Ints, Mask
from pathviz.world.mesh.polygons import SEAM, SHARED, next_corners, signed_areas
from pathviz.world.mesh.stitching import edge_contacts, point_numbers

_SPARE = 1.01  # so that rounding does not undo the widest join
_SAME_POINT = 1e-6  # cells


class GodotJoins(NamedTuple):
    joins: Ints  # as `Polygons.joins`
    gap: float  # the widest that a seam has to cross
    step: float  # the highest


class _EdgePairs(NamedTuple):
    edges: Ints
    offsets: Floats  # from one edge to the other, indexed [pair, end of the stretch that they share, axis]


def join_as_godot(corners: Floats, counts: Ints, regions: Ints, has_margin: Mask, rules: JoiningRules) -> GodotJoins:
    """Returns each edge's join. `regions` and `has_margin` have a value for each polygon."""
    ends = np.column_stack([np.arange(len(corners)), next_corners(counts)])
    ends = np.where((signed_areas(corners, counts) < 0).repeat(counts)[:, None], ends[:, ::-1], ends)
    _, which, uses = np.unique(
        _keys(point_numbers(corners, _SAME_POINT * rules.cell_size)[ends]), return_inverse=True, return_counts=True
    )
    segments, free = corners[ends], np.flatnonzero(uses[which] == 1)
    merged = _in_same_cells(segments, free, rules)
    free = np.setdiff1d(free[has_margin.repeat(counts)[free]], merged.edges)
    near = _within_margin(segments, free, regions.repeat(counts), rules.edge_margin)
    joins = np.full(len(corners), SHARED)
    joins[merged.edges] = joins[near.edges] = SEAM
    x, y, height = np.abs(np.concatenate([merged.offsets, near.offsets])).T
    return GodotJoins(joins, _SPARE * float(np.hypot(x, y).max(initial=0)), _SPARE * float(height.max(initial=0)))


def _in_same_cells(segments: Floats, free: Ints, rules: JoiningRules) -> _EdgePairs:
    places = np.floor(segments[free].reshape(-1, 3) / (rules.cell_size, rules.cell_size, rules.cell_height))
    cells = point_numbers(places, 1).reshape(-1, 2)
    order = np.argsort(keys := _keys(cells), kind="stable")
    pairs = np.column_stack([order[:-1], order[1:]])[np.diff(keys[order]) == 0]
    edges = free[pairs[cells[pairs[:, 0], 0] != cells[pairs[:, 1], 0]]]  # they run opposite ways, and have a length
    return _EdgePairs(edges, segments[edges[:, 1], ::-1] - segments[edges[:, 0]])


def _within_margin(segments: Floats, free: Ints, regions: Ints, margin: float) -> _EdgePairs:
    if not margin or regions[0] == regions[-1]:
        return _EdgePairs(np.zeros((0, 2), np.int64), np.zeros((0, 2, 3)))
    contacts = edge_contacts(segments[free, 0], segments[free, 1], margin)
    edges = free[contacts.pairs]
    starts, stops = segments[edges, :1], segments[edges, 1:]
    stretches = starts + (stops - starts) * contacts.shares[..., None]
    offsets = stretches[:, 1, ::-1] - stretches[:, 0]
    is_joined = (np.linalg.norm(offsets, axis=2) <= margin).all(axis=1) & (regions[edges[:, 0]] != regions[edges[:, 1]])
    return _EdgePairs(edges[is_joined], offsets[is_joined])


def _keys(ends: Ints) -> Ints:
    """Returns a number for each edge, which edges with the same ends share in either direction."""
    return np.asarray(ends.min(axis=1) << 32 | ends.max(axis=1))
