"""Follows a gap both ways for as long as the walls stay about as near, to find the length and middle of its passage."""

import math
from typing import NamedTuple

import numpy as np

from pathviz.analysis.chokepoints.gaps import Gaps
from pathviz.analysis.chokepoints.outlines import WallOutlines
from pathviz.analysis.same_floor import places_towards
from pathviz.records import NONE, Floats, Ints
from pathviz.world.mesh.navmesh import Navmesh

_AS_NEAR = 1.21  # times the width; a corridor has 1.17 times its width of room at a square bend
_AS_NARROW = 1.001


class NarrowPassage(NamedTuple):
    ends: Floats  # of the line across its narrowest part, indexed [which end, x, y or height]
    length: float


def passages_at(outlines: WallOutlines, gaps: Gaps, chosen: Ints, inset: float) -> list[NarrowPassage]:
    """Returns the passages between the true walls, which are `inset` beyond the outlines."""
    facing = _facing_sides(gaps.spaces.ravel())
    passages = []
    for gap in chosen.tolist():
        most = _AS_NEAR * (gaps.widths[gap] + 2 * inset) - 2 * inset
        before, after = (_gaps_beyond(gaps, facing, 2 * gap + side, most) for side in (0, 1))
        row = np.array([*reversed(before), gap, *after])
        along = np.append(0, np.hypot(*np.diff(gaps.ends[row, :, :2].mean(axis=1), axis=0).T).cumsum())
        ends = _narrowest_line(gaps, row, along, outlines.mesh)
        ends += np.outer((-1, 1), (ends[1] - ends[0]) * (1, 1, 0)) * inset / math.dist(*ends[:, :2])
        passages.append(NarrowPassage(ends, max(float(along[-1]) - inset * _overhang(outlines, gaps, row), 0.0)))
    return passages


def _facing_sides(spaces: Ints) -> Ints:
    """Returns, for each side of each gap, the one other side that bounds the same space, or else NONE."""
    sides = np.flatnonzero(np.bincount(spaces)[spaces] == 2)
    pairs, facing = sides[np.argsort(spaces[sides])].reshape(-1, 2), np.full(len(spaces), NONE)
    facing[pairs] = pairs[:, ::-1]
    return facing


def _gaps_beyond(gaps: Gaps, facing: Ints, side: int, most_room: float) -> list[int]:
    found = []
    while facing[side] != NONE and gaps.rooms[gaps.spaces.flat[side]] <= most_room:
        found.append(int(facing[side]) // 2)
        side = int(facing[side]) ^ 1
    return found


def _narrowest_line(gaps: Gaps, row: Ints, along: Floats, mesh: Navmesh | None) -> Floats:
    """Returns the ends of the line that is nearest to the middle of a passage's narrowest part."""
    narrowest = _AS_NARROW * gaps.widths[row].min()
    places = np.flatnonzero(gaps.widths[row] <= narrowest)
    middle = along[places[[0, -1]]].mean()
    after = min(int(np.searchsorted(along, middle)), len(row) - 1)
    if after and along[after] > along[after - 1]:
        one, other = gaps.ends[row[after - 1]], gaps.ends[row[after]]
        other = other if (one[1] - one[0]) @ (other[1] - other[0]) > 0 else other[::-1]
        is_straight = gaps.rooms[np.intersect1d(*gaps.spaces[row[after - 1 : after + 1]])].min() <= narrowest
        if is_straight:
            return _between(other, one, (along[after] - middle) / (along[after] - along[after - 1]), mesh)
    return np.array(gaps.ends[row[places[np.abs(along[places] - middle).argmin()]]])


def _between(one: Floats, other: Floats, share: float, mesh: Navmesh | None) -> Floats:
    """Returns a line between two others, on the floor that leads from one to the other."""
    ends = one + (other - one) * share
    if mesh is not None:
        middle = ends.mean(axis=0, keepdims=True)
        ends[:, 2] += places_towards(mesh, mesh.locate(one.mean(axis=0)), middle)["z"] - middle[:, 2]
    return ends


def _overhang(outlines: WallOutlines, gaps: Gaps, row: Ints) -> float:
    """Returns how much longer a passage becomes when the ground is narrowed by 1. Sharp corners add the most."""
    positions = gaps.positions[row[[0, -1]]]
    turns = np.where(positions % 2 < 1, outlines.turns[(positions // 2).astype(np.int64)], 0)
    return float(np.tan(turns.max(axis=1).clip(0, np.pi / 2) / 2).sum())
