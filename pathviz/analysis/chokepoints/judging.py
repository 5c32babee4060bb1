"""Decides which gaps are chokepoints. Every length here is a true length, in radii of a typical unit.

A gap must pass two tests.

It must lead from room to room. The gaps are taken from the widest to the narrowest, and one with too little room on
either side is rubbed out, so that its two spaces become one. Of the gaps along a corridor only the narrowest is left.

It must not be easy to walk round. So it lies between two long walls, or is one of a row of gaps between short walls,
such as pillars, that leads from one long wall to another. Nothing is left of a forest that stands in the open.
The gaps between long walls are judged first, so that a pebble beside a door does not hide the door.
"""

import numpy as np

from pathviz.analysis.chokepoints.gaps import Gaps
from pathviz.analysis.chokepoints.outlines import WallOutlines
from pathviz.jit import inner, kernel
from pathviz.records import Floats, Ints, Mask
from pathviz.world.graphs import components
from pathviz.world.mesh.box_tree import boxes_round, build_tree, overlapping

WIDEST, LARGEST_ROOM = 42.0, 130.0
_WIDEST_DOOR = 20.5  # ten units side by side. A wider gap counts only in a far wider place
_NARROWEST = 0.45  # a narrower gap is a crack in a wall
_LONG_WALL, _VERY_LONG_WALL = 13.0, 100.0  # a clump of trees is often the first, and seldom the second
# A gap is the mouth of a niche if one wall joins its ends within so many radii, or so many times its width.
_NICHE, _NICHE_WIDTHS = 30.0, 7.0

# The room that a gap needs on each side: a multiple of its width, and at least so much more than its width.
_DOOR_ROOM, _RAMP_ROOM, _PILLAR_ROOM = 1.35, 2.5, 2.5
_DOOR_SPARE, _PILLAR_SPARE, _FOREST_SPARE = 3.9, 8.0, 36.0

# A wall is in a forest if so many short walls are so near to it, and there is one for every so much of its span.
_FOREST_NEIGHBOURS, _FOREST_GAP, _FOREST_SPACING = 3, 14.0, 8.0
_CLUMP_TREES, _CLUMP_REACH = 9, 36.01
_MOST_FOREST_GAPS = 4  # in a row across a forest. With more ways through, none is a chokepoint
_WIDEST_IN_A_ROW = 12.5  # of more than two gaps. Short walls that are further apart are only scattered
_DECIMALS = 4  # lengths that differ by less are equal, whatever the unit of length was


def choose_gaps(outlines: WallOutlines, gaps: Gaps, radius: float, inset: float) -> Ints:
    """Returns the gaps that are chokepoints. `inset` is how far the outlines are from the true walls."""
    widths, rooms = (((one + 2 * inset) / radius).round(_DECIMALS) for one in (gaps.widths, gaps.rooms))
    boxes = outlines.boxes / radius
    spans = ((boxes[:, 2:] - boxes[:, :2]).max(axis=1) - 2 * inset / radius).round(_DECIMALS)
    walls = outlines.outline_of[(gaps.positions // 2).astype(np.int64)]
    is_forest = _among_trees(spans, walls[widths <= _FOREST_GAP]) | _clumps(spans, boxes)
    is_long = (spans >= _LONG_WALL) & ~is_forest
    is_door = is_long[walls[:, 0]] & is_long[walls[:, 1]]
    needed = _room_needed(widths, is_door, is_forest[walls[:, 0]] | is_forest[walls[:, 1]])
    needed[outlines.pocket_lengths(gaps.positions) < np.maximum(_NICHE, _NICHE_WIDTHS * widths) * radius] = np.inf
    x, y, z = ((gaps.ends.mean(axis=1) - outlines.starts.min(axis=0)) / radius).round(_DECIMALS).T
    order = np.lexsort((z, x, y, -widths))
    doors_last = order[np.argsort(is_door[order], kind="stable")]
    is_kept_door = _gaps_left(doors_last, gaps.spaces, np.where(is_door, needed, np.inf), rooms)
    needed[is_door] = np.where(is_kept_door, 0, np.inf)[is_door]
    chosen = np.flatnonzero(_gaps_left(order, gaps.spaces, needed, rooms))
    chosen = chosen[_between_long_walls(walls[chosen], is_long)]
    chosen = chosen[~_in_loose_rows(walls[chosen], widths[chosen], is_long, is_forest)]
    return chosen[widths[chosen] >= _NARROWEST]


def _among_trees(spans: Floats, near_pairs: Ints) -> Mask:
    """True for the walls that have narrow gaps to several short walls."""
    pairs = near_pairs[near_pairs[:, 0] != near_pairs[:, 1]]
    pairs = np.concatenate([pairs, pairs[:, ::-1]])
    keys = np.unique(pairs[spans[pairs[:, 1]] < _LONG_WALL] @ (len(spans), 1))
    neighbours = np.bincount(keys // len(spans), minlength=len(spans))
    is_surrounded = neighbours >= np.maximum(_FOREST_NEIGHBOURS, spans / _FOREST_SPACING)
    return np.asarray(is_surrounded & (spans < _VERY_LONG_WALL))


def _clumps(spans: Floats, boxes: Floats) -> Mask:
    """True for the long walls that are only clumps of trees: many short walls are near their middles."""
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    walls, trees = np.flatnonzero((spans >= _LONG_WALL) & (spans < _VERY_LONG_WALL)), middles[spans < _LONG_WALL]
    around = boxes_round(middles[walls], middles[walls], _CLUMP_REACH)
    pairs = overlapping(build_tree(boxes_round(trees, trees)), around, _CLUMP_TREES)
    return np.bincount(walls[pairs[:, 0]], minlength=len(spans)) >= _CLUMP_TREES


def _room_needed(widths: Floats, is_door: Mask, is_in_forest: Mask) -> Floats:
    is_wide = widths > _WIDEST_DOOR
    factors = np.where(is_door, np.where(is_wide, _RAMP_ROOM, _DOOR_ROOM), np.where(is_wide, np.inf, _PILLAR_ROOM))
    spare = np.where(is_door, _DOOR_SPARE, np.where(is_in_forest, _FOREST_SPARE, _PILLAR_SPARE))
    return np.asarray(np.maximum(factors * widths, widths + spare))


def _gaps_left(order: Ints, spaces: Ints, needed: Floats, rooms: Floats) -> Mask:
    is_left = np.zeros(len(order), bool)
    _rub_out_gaps(order, spaces, needed, rooms.copy(), np.arange(len(rooms)), is_left)
    return is_left


@kernel
def _rub_out_gaps(order: Ints, spaces: Ints, needed: Floats, rooms: Floats, parents: Ints, is_left: Mask) -> None:
    """Joins the spaces of each gap that lacks the room it needs, and marks the other gaps."""
    for gap in order:
        one, other = _whole_space(parents, spaces[gap, 0]), _whole_space(parents, spaces[gap, 1])
        is_left[gap] = min(rooms[one], rooms[other]) >= needed[gap]
        if not is_left[gap]:
            parents[one], rooms[other] = other, max(rooms[one], rooms[other])


@inner
def _whole_space(parents: Ints, space: int) -> int:
    while parents[space] != space:
        parents[space] = parents[parents[space]]
        space = parents[space]
    return space


def _between_long_walls(walls: Ints, is_long: Mask) -> Ints:
    """Returns the indexes of the gaps that are left when each row that ends at a short wall has been taken away."""
    rows = np.arange(len(walls))
    while True:
        is_loose_end = ~is_long & (np.bincount(walls[rows].ravel(), minlength=len(is_long)) < 2)
        if not (is_loose := is_loose_end[walls[rows]].any(axis=1)).any():
            return rows
        rows = rows[~is_loose]


def _in_loose_rows(walls: Ints, widths: Floats, is_long: Mask, is_forest: Mask) -> Mask:
    """True for the gaps of each row that is easy to get through: one across a forest, or one with a wide gap."""
    labels = components(len(is_long), walls[~is_long[walls].any(axis=1)])
    rows = labels[np.where(is_long[walls[:, 0]], walls[:, 1], walls[:, 0])]
    counts = np.bincount(rows)
    is_loose = (np.bincount(rows, is_forest[walls].any(axis=1)) > 0) & (counts > _MOST_FOREST_GAPS)
    is_loose |= (np.bincount(rows, widths > _WIDEST_IN_A_ROW) > 0) & (counts > 2)
    return np.asarray(is_loose[rows] & ~is_long[walls].all(axis=1))
