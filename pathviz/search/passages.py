"""Passages: the places in which two units of a size cannot pass each other.

A passage is a connected set of open tiles that no open square of side ⌈4 × radius⌉ covers. Two corners that face each
other across a gap that is a tile narrower than that are a *pinch*, and no square may cover the tiles between them.

    ....####....                        ####....
    ....1111....    two mouths          ####....
    ....##1#....                        ...22...    a pinch, although
    ....##1#....    and a dead end      ....####    every tile has room
"""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from pathviz.jit import inner, kernel
from pathviz.records import Bytes, Mask
from pathviz.search.grid import STEP_X, STEP_Y
from pathviz.world.blocked_tiles import widened, window_of
from pathviz.world.fixed import TILE
from pathviz.world.geometry import Box
from pathviz.world.ground import Blocked

Labels = NDArray[np.int32]  # a number for each passage, on its tiles; 0 elsewhere
_WALL, _NARROW, _ROOMY = range(3)
_SEEN, _REJECTED = -1, -2  # the labels of narrow tiles, while passages are being looked for
MOST_MOUTHS = 4  # a web of aisles gets no turns. Higher: one unit locks a whole town. Lower: crossroads jam


def passing_width(radius: int) -> int:
    """Returns the width, in whole tiles, in which two units of this radius can pass."""
    return -(-4 * radius // TILE)


def roomy_tiles(is_open: Mask, width: int) -> Mask:
    """Returns a mask of the tiles that some open square of this side covers."""
    down, across = (max(side - width + 1, 0) for side in is_open.shape)
    rows = reduce(np.logical_and, (is_open[shift : shift + down] for shift in range(width)))
    corners = reduce(np.logical_and, (rows[:, shift : shift + across] for shift in range(width)))
    spread, is_roomy = np.zeros(rows.shape, bool), np.zeros(is_open.shape, bool)
    for shift in range(width):
        spread[:, shift : shift + across] |= corners
    for shift in range(width):
        is_roomy[shift : shift + down] |= spread
    return is_roomy


def _without_pinches(is_open: Mask, width: int) -> Mask:
    is_wide = is_open.copy()
    _close_pinches(is_open, width, is_wide)
    return is_wide


@kernel
def _close_pinches(is_open: Mask, width: int, is_wide: Mask) -> None:
    for row in range(1, is_open.shape[0]):
        for column in range(1, is_open.shape[1]):
            for side in (1, -1):
                if _is_corner(is_open, column, row, side, 1):
                    _close_pinches_below(is_open, width, is_wide, column, row, side)


@inner
def _is_corner(is_open: Mask, x: int, y: int, side: int, down: int) -> bool:
    """True if the point between four tiles is the corner of just one wall tile, and points this way."""
    if not (0 < x < is_open.shape[1] and 0 < y < is_open.shape[0]):
        return False
    behind, ahead, above, below = x - (side > 0), x - (side < 0), y - (down > 0), y - (down < 0)
    return bool(not is_open[above, behind] and is_open[above, ahead] & is_open[below, behind] & is_open[below, ahead])


@inner
def _close_pinches_below(is_open: Mask, width: int, is_wide: Mask, x: int, y: int, side: int) -> None:
    """Closes the tiles between a corner and each that faces it. Corners on one grid line have a tile on each side."""
    for down in range(width):
        for across in range(width):
            if down * down + across * across <= (width - 1) ** 2 and _is_corner(
                is_open, x + side * across, y + down, -side, -1
            ):
                left, right = min(x, x + side * across) - (across == 0), max(x, x + side * across) + (across == 0)
                for row in range(y - (down == 0), y + max(down, 1)):
                    for column in range(left, right):
                        is_wide[row, column] = False


def label_passages(blocked: Blocked, walls: int, width: int) -> Labels:
    passages = LivePassages(blocked, walls, width, np.zeros(blocked.shape, np.int32))
    passages.update(Box(0, 0, blocked.shape[1] - 1, blocked.shape[0] - 1), 1)
    return passages.labels


class LivePassages:
    """Passages that are updated in place as the blocked tiles change. The first update must cover the whole map."""

    def __init__(self, blocked: Blocked, walls: int, width: int, labels: Labels) -> None:
        self.labels, self.count = labels, 0
        self._blocked, self._walls, self._width = blocked, np.uint16(walls), width
        self._kinds, self._queue = np.zeros(blocked.shape, np.uint8), np.empty(blocked.size, np.int32)

    def update(self, changed: Box, label: int) -> int:
        """Updates the labels after a change to these tiles, numbering new ones from `label`.

        Returns the next number.
        """
        size = self._blocked.shape[::-1]
        affected, seen = (widened(changed, margin, *size) for margin in (2 * self._width + 1, 4 * self._width + 2))
        is_open = self._blocked[window_of(seen)] & self._walls == 0
        kinds = is_open.view(np.uint8) + roomy_tiles(_without_pinches(is_open, self._width), self._width)
        inside = Box(*(edge - shift for edge, shift in zip(affected, seen[:2] * 2, strict=True)))
        self._kinds[window_of(affected)] = kinds[window_of(inside)]
        erased, made = _relabel(self._kinds, self.labels, affected, label, self._queue)
        self.count += made - erased
        return label + made


@kernel
def _relabel(kinds: Bytes, labels: Labels, box: Box, label: int, queue: Labels) -> tuple[int, int]:
    """Erases the passages that reach into a box, finds those that do now, and counts both."""
    erased, made, used = 0, 0, 0
    for row in range(box.top, box.bottom + 1):
        for column in range(box.left, box.right + 1):
            if labels[row, column]:
                _erase(labels, column, row, queue)
                erased += 1
    for row in range(box.top, box.bottom + 1):
        for column in range(box.left, box.right + 1):
            if kinds[row, column] == _NARROW and not labels[row, column]:
                end, is_passage = _explore(kinds, labels, column, row, queue, used)
                _label(labels, queue, used, end, label + made if is_passage else _REJECTED)
                made, used = made + is_passage, used if is_passage else end
    _label(labels, queue, 0, used, 0)
    return erased, made


@inner
def _erase(labels: Labels, column: int, row: int, stack: Labels) -> None:
    (height, width), label = labels.shape, labels[row, column]
    labels[row, column], stack[0], depth = 0, row * width + column, 1
    while depth:
        depth -= 1
        row, column = divmod(stack[depth], width)
        for side in range(4):
            x, y = column + STEP_X[side], row + STEP_Y[side]
            if 0 <= x < width and 0 <= y < height and labels[y, x] == label:
                labels[y, x], stack[depth] = 0, y * width + x
                depth += 1


@inner
def _explore(kinds: Bytes, labels: Labels, column: int, row: int, queue: Labels, start: int) -> tuple[int, bool]:
    """Queues the narrow tiles that join this one. Returns the queue's end, and whether they form a passage."""
    width, mouths = kinds.shape[1], 0
    labels[row, column], queue[start], end = _SEEN, row * width + column, start + 1
    while start < end:
        row, column = divmod(queue[start], width)
        start += 1
        for side in range(4):
            dx, dy = STEP_X[side], STEP_Y[side]
            x, y = column + dx, row + dy
            if _kind(kinds, x, y) == _ROOMY:  # a mouth is counted only at the end where it meets a wall
                mouths += _WALL in (_kind(kinds, column - dy, row + dx), _kind(kinds, x - dy, y + dx))
            elif _kind(kinds, x, y) == _NARROW and not labels[y, x]:
                labels[y, x], queue[end], end = _SEEN, y * width + x, end + 1
            elif _kind(kinds, x, y) == _NARROW and labels[y, x] == _REJECTED:
                return end, False
        if mouths > MOST_MOUTHS:
            return end, False
    return end, mouths > 0


@inner
def _kind(kinds: Bytes, column: int, row: int) -> int:
    return int(kinds[row, column]) if 0 <= row < kinds.shape[0] and 0 <= column < kinds.shape[1] else _WALL


@inner
def _label(labels: Labels, queue: Labels, start: int, end: int, label: int) -> None:
    for i in range(start, end):
        labels[queue[i] // labels.shape[1], queue[i] % labels.shape[1]] = label
