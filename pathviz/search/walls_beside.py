"""Finding the separate walls that touch a narrow part of a map, within a window round it."""

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import Array, Ints, Mask
from pathviz.search.grid import STEP_X, STEP_Y

_UNSEEN, _SHORT = 0, -1


def long_walls_beside(is_open: Mask, is_part: Mask, longest_short: int) -> list[Array]:
    """Returns the columns and rows of the tiles beside the part for each long wall, or nothing if there are under two.

    A wall is long if it leaves the window, or spans more than `longest_short` tiles. The walls are in the order of
    their first tiles. The part must not touch the window's edge.
    """
    walls, beside = np.zeros(is_open.shape, np.int64), np.zeros(is_open.shape, np.int64)
    if _label_walls(is_open, is_part, longest_short, walls, beside, np.empty(is_open.size, np.int64)) < 2:
        return []
    return [np.argwhere(beside == wall)[:, ::-1] for wall in np.unique(beside[beside > 0]).tolist()]


@kernel
def _label_walls(is_open: Mask, is_part: Mask, longest_short: int, walls: Ints, beside: Ints, queue: Ints) -> int:
    """Labels the walls that touch the part, and the touching tiles in `beside`. Returns the number of long walls."""
    (height, width), count = is_open.shape, 0
    for row in range(1, height - 1):
        for column in range(1, width - 1):
            for step in range(8 if is_part[row, column] else 0):
                x, y = column + STEP_X[step], row + STEP_Y[step]
                if is_open[y, x]:
                    continue
                if walls[y, x] == _UNSEEN:
                    _flood_wall(is_open, longest_short, walls, queue, x, y)
                    count += walls[y, x] != _SHORT
                beside[y, x] = walls[y, x]
    return count


@inner
def _flood_wall(is_open: Mask, longest_short: int, walls: Ints, queue: Ints, column: int, row: int) -> None:
    """Labels one wall: as _SHORT, or if it is long, with one more than the index of its first tile."""
    (height, width), left, top, right, bottom = is_open.shape, column, row, column, row
    walls[row, column], queue[0] = _SHORT, row * width + column
    done, end, first = 0, 1, queue[0]
    while done < end:
        row, column = queue[done] // width, queue[done] % width
        first, done = min(first, queue[done]), done + 1
        left, top, right, bottom = min(left, column), min(top, row), max(right, column), max(bottom, row)
        for step in range(8):
            x, y = column + STEP_X[step], row + STEP_Y[step]
            if 0 <= x < width and 0 <= y < height and not is_open[y, x] and walls[y, x] == _UNSEEN:
                walls[y, x], queue[end], end = _SHORT, y * width + x, end + 1
    leaves_window = min(left, top) == 0 or right == width - 1 or bottom == height - 1
    if leaves_window or max(right - left, bottom - top) + 1 > longest_short:
        for i in range(end):
            walls[queue[i] // width, queue[i] % width] = first + 1
