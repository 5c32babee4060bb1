"""Finds every gap between two walls, and the spaces into which those gaps cut the open ground.

A *gap* is a line from a corner to another wall that is the diameter of an empty disc, or nearly so. Gaps do not cross
each other, so to follow a wall, and to go over each gap that is met, is to go once round a *space*. The *room* of a
space is the diameter of the largest disc that was tried in it.
"""

from typing import NamedTuple

import numpy as np

from pathviz.analysis.chokepoints.discs import DiscGrower
from pathviz.analysis.chokepoints.outlines import WallOutlines
from pathviz.records import NONE, Floats, Ints, ranges
from pathviz.world.graphs import components

_FIRST_DIRECTIONS = (-1, 0, 1)  # out of a corner, from the normal of one of its walls to that of the other
_MOST_TURNS = 8  # of a disc towards the wall that stopped it
_SETTLED = 1e-7  # radians
_NEARLY_A_DIAMETER = 0.97
_SAMPLE_SPACING, _MOST_SAMPLES = 4.01, 200  # radii between two discs along a wall, and the most for one wall


class Gaps(NamedTuple):
    """Gaps, as parallel arrays."""

    positions: Floats  # of each gap's two ends on the outlines
    ends: Floats  # [gap, which end, x, y or height]
    widths: Floats
    spaces: Ints  # on each gap's two sides
    rooms: Floats  # of each space


def find_gaps(outlines: WallOutlines, radius: float, widest: float, largest_room: float) -> Gaps:
    grower = DiscGrower(outlines, radius)
    positions = _without_repeats(np.concatenate([_gaps_from(grower, lean, widest) for lean in _FIRST_DIRECTIONS]))
    ends = outlines.points_at(positions.ravel()).reshape(-1, 2, 3)
    widths = np.hypot(*(ends[:, 1] - ends[:, 0])[:, :2].T)
    spaces, samples, sampled_spaces = _spaces(outlines, positions, _SAMPLE_SPACING * radius)
    discs = grower.discs_at(samples)
    grower.grow(discs, outlines.angles_at(samples), largest_room)
    rooms = np.zeros(max(sampled_spaces.max(initial=0), spaces.max(initial=0)) + 1)
    np.maximum.at(rooms, sampled_spaces, discs["diameter"])
    np.maximum.at(rooms, spaces.ravel(), widths.repeat(2))
    return Gaps(positions, ends, widths, spaces, rooms)


def _gaps_from(grower: DiscGrower, lean: int, widest: float) -> Floats:
    """Returns the gaps that are found by growing a disc from each corner, and turning it for as long as it shrinks."""
    outlines, found = grower.outlines, []
    corners = outlines.jutting
    angles = outlines.bisectors[corners] + lean * outlines.turns[corners].clip(0, np.pi) / 2
    discs = grower.discs_at(outlines.corner_positions(corners, outlines.bisectors[corners]))
    for turns_left in reversed(range(_MOST_TURNS)):
        grower.grow(discs, angles, 2 * widest)
        is_stopped = discs["wall"] != NONE
        corners, angles, discs = corners[is_stopped], angles[is_stopped], discs[is_stopped]
        starts, walls = outlines.starts[corners, :2], discs["wall"]
        better = outlines.facing_open(corners, _angles_of(_nearest_on(outlines, walls, starts) - starts))
        is_turning = (np.abs(better - angles) > _SETTLED) & (turns_left > 0)
        across = outlines.starts[walls, :2] - starts
        across += discs["share"][:, None] * (outlines.ends[walls] - outlines.starts[walls])[:, :2]
        widths = np.hypot(*across.T)
        rows = np.flatnonzero(~is_turning & (widths >= _NEARLY_A_DIAMETER * discs["diameter"]) & (widths <= widest))
        found.append(_positions(outlines, corners[rows], walls[rows], discs["share"][rows], _angles_of(across[rows])))
        corners, angles, discs = corners[is_turning], better[is_turning], discs[is_turning]
    return np.concatenate(found)


def _angles_of(vectors: Floats) -> Floats:
    return np.asarray(np.arctan2(vectors[:, 1], vectors[:, 0]))


def _nearest_on(outlines: WallOutlines, walls: Ints, points: Floats) -> Floats:
    starts = outlines.starts[walls, :2]
    sides = outlines.ends[walls, :2] - starts
    shares = ((points - starts) * sides).sum(axis=1) / (sides * sides).sum(axis=1)
    return np.asarray(starts + sides * shares.clip(0, 1)[:, None])


def _positions(outlines: WallOutlines, corners: Ints, walls: Ints, shares: Floats, angles: Floats) -> Floats:
    """Returns the positions of the ends of gaps, which lead in these directions from corners to points of walls."""
    at_corner = outlines.corner_positions(np.where(shares == 1, outlines.following[walls], walls), angles + np.pi)
    far = np.where(shares % 1 == 0, at_corner, 2 * walls + 1 + shares)
    return np.column_stack([outlines.corner_positions(corners, angles), far])


def _without_repeats(positions: Floats) -> Floats:
    """Keeps one gap between each corner and each other corner or wall."""
    parts = np.sort(positions.astype(np.int64), axis=1)
    return positions[np.unique(parts @ (2**31, 1), return_index=True)[1]]


def _spaces(outlines: WallOutlines, gaps: Floats, spacing: float) -> tuple[Ints, Floats, Ints]:
    """Returns the spaces on both sides of each gap, some positions from which to measure rooms, and their spaces.

    The outlines are cut into stretches at each corner and at each end of a gap.
    """
    count = 2 * len(outlines)
    cuts = np.concatenate([np.arange(count), gaps.ravel()], dtype=np.float64)
    order = np.argsort(cuts, kind="stable")
    stretch_from = np.argsort(order)
    next_stretch = np.arange(1, len(cuts) + 1)
    next_stretch[np.append(stretch_from[2:count:2], len(cuts)) - 1] = stretch_from[2 * outlines.following]
    after_gaps = stretch_from[count:].reshape(-1, 2)
    next_stretch[after_gaps - 1] = after_gaps[:, ::-1]
    labels = components(len(cuts), np.column_stack([np.arange(len(cuts)), next_stretch]))
    spaces = np.unique(labels, return_inverse=True)[1]
    stretches, samples = _samples_along(outlines, cuts[order], spacing)
    return spaces[after_gaps], samples, spaces[stretches]


def _samples_along(outlines: WallOutlines, starts: Floats, spacing: float) -> tuple[Ints, Floats]:
    """Returns stretches and positions in them: some along each wall, and one in each stretch of a jutting corner."""
    sizes, walls = np.diff(starts, append=2 * len(outlines)), (starts // 2).astype(np.int64)
    along_wall = np.ceil(sizes * outlines.lengths[walls] / spacing).clip(1, _MOST_SAMPLES)
    counts = np.where(starts % 2 < 1, np.isin(walls, outlines.jutting), along_wall).astype(np.int64)
    stretches = np.arange(len(starts)).repeat(counts)
    shares = (ranges(np.zeros_like(counts), counts) + 0.5) / counts[stretches]
    return stretches, starts[stretches] + shares * sizes[stretches]
