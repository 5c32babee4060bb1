"""Finds which edges of a mesh lead to which, and splits edges so that each leads to at most one other.

+-------------+        The top edge runs along two others, so it gets a new corner at *.
|             |        Afterwards every edge is either a wall, or a portal whose *twin*
+------*------+        is the same segment, walked the other way.
|      |      |
+------+------+
"""

from typing import NamedTuple

import numpy as np

from pathviz.records import NONE, Floats, Ints, Mask, ranges
from pathviz.world.mesh.box_tree import boxes_round, build_tree, overlapping
from pathviz.world.mesh.polygons import SEAM, WALL, cross, first_corners, next_corners, owners

_MOST_CANDIDATES = 200  # edges near one edge; a long edge is still found from each of the short ones along it


class Outlines(NamedTuple):
    """Polygons whose corners turn from x towards y."""

    corners: Floats
    counts: Ints
    joins: Ints  # as `Polygons.joins`
    polygons: Ints  # the given polygon that each one is, or is a piece of


class Tolerances(NamedTuple):
    exact: float  # two corners this near are the same corner
    seam: float  # two edges this near lie along each other
    step: float  # the most by which the heights of two edges of a seam may differ


class EdgeContacts(NamedTuple):
    """Pairs of edges that face each other, and the stretch of each that lies along the other."""

    pairs: Ints
    shares: Floats  # [pair, which edge, start or end of the stretch], from 0 at the edge's start to 1 at its end
    gaps: Floats  # the largest distance between the two stretches on the ground's plane
    steps: Floats  # the least difference in height between them

    def only(self, which: Mask | Ints) -> "EdgeContacts":
        return EdgeContacts(self.pairs[which], self.shares[which], self.gaps[which], self.steps[which])


def stitch(outlines: Outlines, tolerances: Tolerances) -> tuple[Outlines, Ints]:
    """Returns the outlines with their edges split, and each edge's twin or NONE."""
    twins = _exact_twins(outlines, tolerances.exact)
    return _split(outlines, twins, _seams(outlines, twins, tolerances), tolerances.seam)


def point_numbers(points: Floats, tolerance: float) -> Ints:
    """Returns a number for each point, which points at the same place share."""
    rounded = np.rint(points / tolerance)
    order = np.lexsort(rounded.T)
    numbers = np.zeros(len(points), np.int64)
    numbers[order[1:]] = (np.diff(rounded[order], axis=0) != 0).any(axis=1).cumsum()
    return numbers


def _exact_twins(outlines: Outlines, tolerance: float) -> Ints:
    """Pairs the edges that have the same two ends. Of several that run the same way, only the first gets a twin."""
    starts = point_numbers(outlines.corners, tolerance)
    ends, twins = starts[next_corners(outlines.counts)], np.full(len(starts), NONE)
    edges = np.flatnonzero(outlines.joins != WALL)
    keys, firsts = np.unique((starts * len(starts) + ends)[edges], return_index=True)
    edges = edges[firsts]
    opposites = (ends * len(starts) + starts)[edges]
    places = np.searchsorted(keys, opposites).clip(max=len(keys) - 1)
    pairs = np.column_stack([edges, edges[places]])[keys[places] == opposites]
    pairs = pairs[_may_join(outlines, pairs)]
    twins[pairs[:, 0]] = pairs[:, 1]
    return twins


def _may_join(outlines: Outlines, pairs: Ints) -> Mask:
    outline, joins = owners(outlines.counts)[pairs], outlines.joins[pairs]
    polygons = outlines.polygons[outline]
    return np.asarray(((joins < WALL) | (joins == polygons[:, ::-1])).all(axis=1) & (outline[:, 0] != outline[:, 1]))


def _seams(outlines: Outlines, twins: Ints, tolerances: Tolerances) -> EdgeContacts:
    """Returns the contacts between edges that have no exact twin, and that may be joined."""
    edges = np.flatnonzero((twins == NONE) & (outlines.joins != WALL))
    starts, ends = outlines.corners[edges], outlines.corners[next_corners(outlines.counts)[edges]]
    contacts = edge_contacts(starts, ends, tolerances.seam)
    pairs = edges[contacts.pairs]
    apart = np.maximum(
        *(
            np.abs(one[contacts.pairs[:, 0]] - other[contacts.pairs[:, 1]])
            for one, other in ((starts, ends), (ends, starts))
        )
    )
    has_same_ends = apart.max(axis=1) <= 2 * tolerances.exact  # rounding has put them in different places
    is_seam = (outlines.joins[pairs] == SEAM).any(axis=1) & (contacts.steps <= tolerances.step)
    return contacts._replace(pairs=pairs).only((has_same_ends | is_seam) & _may_join(outlines, pairs))


def edge_contacts(starts: Floats, ends: Floats, tolerance: float) -> EdgeContacts:
    """Returns the pairs of segments that run opposite ways, within `tolerance` of each other on the ground's plane."""
    boxes = boxes_round(starts, ends, tolerance / 2)
    pairs = overlapping(build_tree(boxes), boxes, _MOST_CANDIDATES)
    along = ends - starts
    pairs = pairs[(along[pairs[:, 0], :2] * along[pairs[:, 1], :2]).sum(axis=1) < 0]
    keys = np.unique(pairs.min(axis=1) * len(starts) + pairs.max(axis=1))
    pairs = np.column_stack(np.divmod(keys, max(len(starts), 1)))
    start, side = starts[pairs], along[pairs]
    squared_lengths = (side[..., :2] ** 2).sum(axis=2)
    # The other edge runs the opposite way, so its end is where the stretch starts.
    others = np.stack([ends[pairs[:, ::-1]], starts[pairs[:, ::-1]]], axis=2) - start[:, :, None]
    shares = ((others[..., :2] * side[:, :, None, :2]).sum(axis=3) / squared_lengths[..., None]).clip(0, 1)
    points = start[:, :, None] + side[:, :, None] * shares[..., None]
    offsets = points[:, 0] - points[:, 1, ::-1]
    gaps, rises = np.hypot(offsets[..., 0], offsets[..., 1]).max(axis=1), offsets[..., 2]
    steps = np.abs(rises).min(axis=1) * (rises.prod(axis=1) > 0)
    lengths = (np.diff(shares)[..., 0] * np.sqrt(squared_lengths)).min(axis=1)
    is_parallel = np.abs(cross(side[:, 0], side[:, 1])) < 0.5 * np.sqrt(squared_lengths.prod(axis=1))
    is_long = (lengths > tolerance) | (np.diff(shares)[..., 0].max(axis=1) > 0.99)
    return EdgeContacts(pairs, shares, gaps, steps).only((gaps <= tolerance) & is_long & is_parallel)


def _split(outlines: Outlines, twins: Ints, seams: EdgeContacts, tolerance: float) -> tuple[Outlines, Ints]:
    """Cuts each edge into its stretches along other edges, and the walls between those."""
    if not len(seams.pairs):
        return outlines, twins
    corners, following = outlines.corners, next_corners(outlines.counts)
    sides = corners[following] - corners
    slack = tolerance / np.hypot(sides[:, 0], sides[:, 1])  # as a share of each edge
    seams = _without_rivals(seams, slack)
    order = np.lexsort((seams.shares[..., 0].ravel(), seams.pairs.ravel()))
    edges, (low, high) = seams.pairs.ravel()[order], seams.shares.reshape(-1, 2)[order].T
    is_first, is_last = np.diff(edges, prepend=NONE) != 0, np.diff(edges, append=NONE) != 0
    has_wall_before = is_first & (low > slack[edges])
    has_wall_after = np.where(is_last, 1, np.roll(low, -1)) - high > slack[edges]
    # A stretch gives up to three new edges: the wall before it, itself, and the wall after it.
    is_kept = np.column_stack([has_wall_before, np.ones(len(edges), bool), has_wall_after])
    shares = np.column_stack([np.zeros(len(edges)), np.where(is_first & ~has_wall_before, 0, low), high])[is_kept]
    sources = edges.repeat(3)[is_kept.ravel()]
    pieces = np.maximum(np.bincount(sources, minlength=len(corners)), 1)
    firsts, cut = first_corners(pieces), np.unique(edges)
    places = ranges(firsts[cut], pieces[cut])
    new_corners = corners.repeat(pieces, axis=0)
    new_corners[places] += sides[sources] * shares[:, None]
    new_twins = np.where(twins == NONE, NONE, firsts[twins]).repeat(pieces)
    stretches = np.empty(len(edges), np.int64)
    stretches[order] = places[np.nonzero(is_kept)[1] == 1]
    new_twins[stretches] = stretches.reshape(-1, 2)[:, ::-1].ravel()
    counts = np.add.reduceat(pieces, first_corners(outlines.counts))
    return Outlines(new_corners, counts, outlines.joins.repeat(pieces), outlines.polygons), new_twins


def _without_rivals(seams: EdgeContacts, slack: Floats) -> EdgeContacts:
    """Drops contacts until no two claim the same stretch of an edge. The one with the smaller step stays."""
    while True:
        order = np.lexsort((seams.shares[..., 0].ravel(), seams.pairs.ravel()))
        edges, (low, high), contacts = seams.pairs.ravel()[order], seams.shares.reshape(-1, 2)[order].T, order // 2
        is_clash = (edges[1:] == edges[:-1]) & (
            high[:-1] - low[1:] > np.minimum(slack[edges[1:]], (high - low)[1:] / 2)
        )
        if not is_clash.any():
            return seams
        earlier, later = contacts[:-1][is_clash], contacts[1:][is_clash]
        losers = np.where(seams.steps[earlier] > seams.steps[later], earlier, later)
        seams = seams.only(np.setdiff1d(np.arange(len(seams.pairs)), losers))
