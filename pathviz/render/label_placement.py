"""Finds a place on the screen for each label, so that no two overlap. It works on boxes, and knows nothing of text.

A label has *spots*: eight directions from its point, at one or more distances, which are called *rings*.

        [   ]  [   ]  [   ]
        [   ]    o    [   ]      ring 0
        [   ]  [   ]  [   ]

Labels take their best free spot in order of priority. Three rules keep them still while units or the camera move. A
label keeps its spot while that is free. A new spot needs more room than a kept one. And a label that has lost its
spot stays away for some frames.
"""

from typing import NamedTuple

import numpy as np

from pathviz.records import NONE, Array, Floats, Ints, Mask

MOST_SHOWN = 250
_MOST_TRIED = 500  # labels; from more, those in different parts of the screen are taken
_THINNING = 28, 18  # points; the size of those parts
_DIRECTIONS = np.array([(0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)])
LAST_NEAR_SPOT = len(_DIRECTIONS) - 1
_FIRST_RING, _RING_STEP = 4, 17  # points
_MARGIN = 3  # points that a new spot needs round it
_REST = 30  # frames of movement for which a label stays away
_CELL = 4  # points
_UNITS_UNDER_KEPT = 0.4  # while things move, this share of a kept label may be over units that walk past
# What counts against a spot, in rings.
_COVERING_TEXT, _COVERING_UNITS = 40, 20
_RINGS_WORTH_MOVING = 3  # a label that is this much further out than it need be moves in


class Requests(NamedTuple):
    """The labels that want a place. Each array has a row for each."""

    keys: Ints
    points: Floats
    gaps: Floats
    sizes: Floats  # width and height
    priorities: Ints
    rings: Ints
    is_essential: Mask
    centred_spots: Ints  # the number of the spot that is on its point instead of beside it, or NONE


class Placed(NamedTuple):
    rows: Ints  # of the requests
    boxes: Floats  # left, top, right, bottom


def _cells_covered(boxes: Floats, obstacles: Floats, view: Floats) -> Ints:
    """Counts the cells of the screen under each box that an obstacle touches. A summed table makes any box as cheap."""
    if not (len(obstacles) and len(boxes)):
        return np.zeros(len(boxes), np.int64)
    low = np.clip(boxes[:, :2].min(axis=0), view[:2], view[2:]) // _CELL
    high = np.maximum(np.minimum(boxes[:, 2:].max(axis=0), view[2:]) // _CELL, low) + 1
    width, height = (high - low).astype(int) + 1

    def corners_of(some: Floats) -> Ints:
        """Returns the cells at the top left, bottom right, top right and bottom left, as flat indexes."""
        cells = np.ascontiguousarray(some.T) / _CELL + np.array([*-low, *(1 - low)])[:, None]
        left, top, right, bottom = np.clip(cells, 0, np.tile(high - low, 2)[:, None]).astype(np.int64)
        return np.array([top * width + left, bottom * width + right, top * width + right, bottom * width + left])

    rises, falls = (np.bincount(half, minlength=width * height) for half in corners_of(obstacles).reshape(2, -1))
    is_taken = np.zeros((height, width), bool)
    is_taken[1:, 1:] = _summed((rises - falls).reshape(height, width))[:-1, :-1] > 0
    return np.asarray((1, 1, -1, -1) @ _summed(is_taken).ravel()[corners_of(boxes)])


def _summed(table: Array) -> Array:
    return table.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)


class LabelPlacer:
    """Places the labels of one view, frame after frame."""

    def __init__(self) -> None:
        self._shown = self._spots = np.zeros(0, np.int64)  # the keys of the last frame's labels, and their spots
        self._resting: dict[int, int] = {}  # by key: the frame from which it may come back
        self._frame, self._points = 0, np.zeros((0, 2))

    def place(self, wanted: Requests, view: Floats, texts: Floats, units: Floats) -> Placed:
        """Places labels within the box `view`, clear of the boxes of fixed `texts` and of `units`."""
        is_still = np.array_equal(wanted.points, self._points)
        self._count_frame(wanted.points, is_still)
        seniority = _index_in(self._shown, wanted.keys)
        is_resting = np.isin(wanted.keys, [*self._resting]) & ~wanted.is_essential
        rows = _in_order(wanted, seniority, np.flatnonzero(~is_resting))
        labels, spots, boxes = _spots_of(wanted, rows)
        is_kept = spots == np.append(self._spots, NONE)[seniority[rows]][labels]
        needed = boxes + np.where(is_kept, 0, _MARGIN)[:, None] * (-1, -1, 1, 1)

        covers_text = _cells_covered(boxes, texts, view) > 0
        allowed_cells = 0 if is_still else _UNITS_UNDER_KEPT * wanted.sizes[rows].prod(axis=1)[labels] / _CELL**2
        covers_units = _cells_covered(boxes, units, view) > is_kept * allowed_cells
        covers_units &= spots != wanted.centred_spots[rows][labels]
        is_allowed = (boxes[:, :2] >= view[:2]).all(axis=1) & (boxes[:, 2:] <= view[2:]).all(axis=1)
        is_allowed &= wanted.is_essential[rows][labels] | ~(covers_text | covers_units)
        costs = np.where(is_kept, spots // len(_DIRECTIONS) - _RINGS_WORTH_MOVING, spots / len(_DIRECTIONS))
        costs += _COVERING_TEXT * covers_text + _COVERING_UNITS * covers_units

        order = np.flatnonzero(is_allowed)
        order = order[np.lexsort((costs[order], labels[order]))]
        own, is_far = rows[labels[order]], spots[order] >= len(_DIRECTIONS)
        line_ends = np.where(is_far[:, None], wanted.points[own], np.nan)
        chosen = order[_first_free(labels[order], boxes[order], needed[order], line_ends, wanted.is_essential[own])]
        self._remember(wanted.keys[rows[labels[chosen]]], spots[chosen])
        return Placed(rows[labels[chosen]], boxes[chosen])

    def _count_frame(self, points: Floats, is_still: bool) -> None:
        """Ends the rests that are over. In a picture that stands still nothing can flicker, so they all are."""
        self._frame += _REST if is_still else 1
        self._points = points
        self._resting = {key: until for key, until in self._resting.items() if until > self._frame}

    def _remember(self, keys: Ints, spots: Ints) -> None:
        self._resting |= dict.fromkeys(np.setdiff1d(self._shown, keys).tolist(), self._frame + _REST)
        self._shown, self._spots = keys, spots


def _index_in(known: Ints, keys: Ints) -> Ints:
    """Returns the index of each key in `known`, or the length of `known` if it is not there."""
    if not len(known):
        return np.zeros(len(keys), np.int64)
    order = np.argsort(known)
    found = order[np.minimum(np.searchsorted(known[order], keys), len(known) - 1)]
    return np.where(known[found] == keys, found, len(known))


def _firsts(values: Ints) -> Ints:
    return np.sort(np.unique(values, return_index=True)[1])


def _in_order(wanted: Requests, seniority: Ints, rows: Ints) -> Ints:
    """Returns the labels to try, by priority and then by how long they have been shown. Each key is there once."""
    rows = rows[np.lexsort((seniority[rows], -wanted.priorities[rows]))]
    rows = rows[_firsts(wanted.keys[rows])]
    if len(rows) > _MOST_TRIED:
        parts = (wanted.points[rows] // _THINNING).astype(np.int64) @ (1, 2**20)
        is_sure = wanted.is_essential[rows] | (seniority[rows] < seniority.max())
        is_first = np.zeros(len(rows), bool)
        is_first[_firsts(parts)] = True
        others = np.flatnonzero(is_first & ~is_sure)
        is_sure[others[:: len(others) // _MOST_TRIED + 1]] = True
        rows = rows[is_sure][: 2 * _MOST_TRIED]
    return rows


def _spots_of(wanted: Requests, rows: Ints) -> tuple[Ints, Ints, Floats]:
    """Returns a row for each spot of these labels: its label's index in `rows`, its number, and its box."""
    counts = wanted.rings[rows] * len(_DIRECTIONS)
    labels = np.arange(len(rows)).repeat(counts)
    spots = np.arange(len(labels)) - (counts.cumsum() - counts)[labels]
    (rings, sides), own = np.divmod(spots, len(_DIRECTIONS)), rows[labels]
    ways, sizes = _DIRECTIONS[sides], wanted.sizes[own]
    ways[spots == wanted.centred_spots[own]] = 0
    distances = (wanted.gaps[own] + _FIRST_RING + _RING_STEP * rings) * np.where(ways.all(axis=1), 0.5**0.5, 1)
    corners = np.rint(wanted.points[own] + ways * (distances[:, None] + sizes / 2) - sizes / 2)
    return labels, spots, np.hstack([corners, corners + sizes])


def _first_free(labels: Ints, boxes: Floats, needed: Floats, line_ends: Floats, is_essential: Mask) -> list[int]:
    """Returns each label's first spot whose `needed` box meets no box chosen before. The spots are sorted by label.

    A far spot has a line to the point in `line_ends`. Only an essential label may cover that.
    """
    # With the far sides negated, one comparison tests all four sides.
    sides = np.ascontiguousarray((needed * (1, 1, -1, -1)).T, np.float32)
    limits = (boxes[:, [2, 3, 0, 1]] * (1, 1, -1, -1)).astype(np.float32)[:, :, None]
    next_labels, is_free = np.searchsorted(labels, labels, "right"), np.ones(len(labels), bool)
    chosen, start = list[int](), 0
    while start < len(labels) and len(chosen) < MOST_SHOWN:
        if not is_free[spot := start + int(is_free[start:].argmax())]:
            break
        chosen.append(spot)
        start = int(next_labels[spot])
        is_free[start:] &= (sides[:, start:] >= limits[spot]).any(axis=0)
        if not np.isnan(end := line_ends[spot])[0]:
            line = np.clip(end, boxes[spot, :2], boxes[spot, 2:]), end
            is_free[start:] &= is_essential[start:] | ~crosses(*line, boxes[start:])
    return chosen


def crosses(starts: Floats, ends: Floats, boxes: Floats) -> Mask:
    """True where a line meets a box. There may be one line or one box for all."""
    halves, span = (boxes[..., 2:] - boxes[..., :2]) / 2, ends - starts
    apart = (starts + ends) / 2 - boxes[..., :2] - halves
    aside = np.abs(apart[..., 0] * span[..., 1] - apart[..., 1] * span[..., 0])
    is_near = (np.abs(apart) <= halves + np.abs(span) / 2).all(axis=-1)
    return np.asarray(is_near & (aside <= (halves * np.abs(span[..., ::-1])).sum(axis=-1)))
