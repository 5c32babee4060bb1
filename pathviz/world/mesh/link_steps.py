"""Tells whether a unit's step was on an off-mesh link, where it may leave the mesh and exceed its speed."""

from functools import lru_cache

import numpy as np

from pathviz.records import Floats, Mask, Table
from pathviz.world.mesh.box_tree import BoxNode, boxes_round, build_tree, overlapping
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import link_ends

_ARC = 0.5  # how high a jump may go above a link, as a share of the link's length
_MOST_LINKS = 64  # that are tried for one step


def are_on_links(mesh: Navmesh, starts: Floats, ends: Floats, allowances: Floats, is_either_way: bool = False) -> Mask:
    """True for each step that goes along a link, in a direction that the link allows.

    The step's two ends may be off the link by its allowance in all. A height may be NaN.
    """
    is_on_link, links = np.zeros(len(starts), bool), mesh.polygons.links
    if not len(links):
        return is_on_link
    tree, segments = _link_tree(mesh)
    steps, near = overlapping(tree, boxes_round(ends, ends) + allowances[:, None] * (-1, -1, 1, 1), _MOST_LINKS).T
    (start_off, start_along), (end_off, end_along) = (
        _beside_links(points[steps], segments[near], mesh.headroom) for points in (starts, ends)
    )
    is_allowed = is_either_way | (links["is_two_way"][near] != 0) | (end_along >= start_along - mesh.tolerances.seam)
    is_on_link[steps[is_allowed & (start_off + end_off <= allowances[steps])]] = True
    return is_on_link


@lru_cache(4)
def _link_tree(mesh: Navmesh) -> tuple[Table[BoxNode], Floats]:
    segments = link_ends(mesh.polygons.links)
    return build_tree(boxes_round(segments[:, 0], segments[:, 1])), segments


def _beside_links(points: Floats, segments: Floats, headroom: float) -> tuple[Floats, Floats]:
    """Returns how far each point is from its link, seen from above, and how far along the link it is.

    A point that is on a floor above or below the link is infinitely far.
    """
    offsets, along = np.nan_to_num(points - segments[:, 0]), segments[:, 1] - segments[:, 0]
    flat_lengths = np.hypot(along[:, 0], along[:, 1])
    shares = ((offsets * along)[:, :2].sum(axis=1) / np.maximum(flat_lengths**2, 1e-18)).clip(0, 1)
    distances = np.hypot(*(offsets - along * shares[:, None])[:, :2].T)
    lowest, highest = segments[..., 2].min(axis=1) - headroom, segments[..., 2].max(axis=1) + headroom
    is_other_floor = (points[:, 2] < lowest) | (points[:, 2] > highest + _ARC * flat_lengths)
    progress = np.where(flat_lengths > headroom / 4, shares * flat_lengths, offsets[:, 2] * np.sign(along[:, 2]))
    return np.where(is_other_floor, np.inf, distances), progress
