"""Tests of a moving circle against the ground, shared by searching, smoothing, spawning and stepping."""

from functools import reduce

import numpy as np

from pathviz.jit import inner
from pathviz.world.fixed import TILE, clamp, scaled
from pathviz.world.geometry import SKIN, Box, clears_box, run_to_box
from pathviz.world.ground import Blocked

BLOCK = 8  # tiles each way
_EVERYWHERE = Box(-(2**31), -(2**31), 2**31, 2**31)


@inner
def is_blocked(blocked: Blocked, walls: int, column: int, row: int) -> bool:
    """True if a tile has any of the bits in `walls`, or is off the map."""
    if column < 0 or row < 0 or row >= blocked.shape[0] or column >= blocked.shape[1]:
        return True
    return bool(blocked[row, column] & walls)


@inner
def tile_box(column: int, row: int) -> Box:
    return Box(column * TILE, row * TILE, (column + 1) * TILE, (row + 1) * TILE)


@inner
def is_clear_round(blocked: Blocked, walls: int, x: int, y: int, reach: int) -> bool:
    """True if the square that reaches this far from a point is all open, so that no move in it needs a check."""
    left, top, right, bottom = x - reach, y - reach, x + reach, y + reach
    if min(left, top) < 0 or right >= blocked.shape[1] * TILE or bottom >= blocked.shape[0] * TILE:
        return False
    row = top // TILE
    while row * TILE <= bottom:
        column = left // TILE
        while column * TILE <= right:
            if blocked[row, column] & walls:
                return False
            column += 1
        row += 1
    return True


@inner
def can_move(blocked: Blocked, walls: int, radius: int, x: int, y: int, dx: int, dy: int) -> bool:
    """True if a circle swept from (x, y) by (dx, dy) keeps off blocked tiles. This is the one test of passability."""
    return _can_cross(blocked, walls, radius, x, y, dx, dy, _EVERYWHERE)


@inner
def can_move_far(blocked: Blocked, blocks: Blocked, walls: int, radius: int, x: int, y: int, dx: int, dy: int) -> bool:
    """Returns what `can_move` would, but skips whole blocks of open tiles, which is quicker for a long line."""
    span = BLOCK * TILE
    for row in range((min(y, y + dy) - radius) // span, (max(y, y + dy) + radius) // span + 1):
        first, last = _columns_swept(row, span, radius, x, y, dx, dy)
        for column in range(first, last + 1):
            if is_blocked(blocks, walls, column, row):
                tiles = Box(column * BLOCK, row * BLOCK, (column + 1) * BLOCK - 1, (row + 1) * BLOCK - 1)
                if not _can_cross(blocked, walls, radius, x, y, dx, dy, tiles):
                    return False
    return True


@inner
def _can_cross(blocked: Blocked, walls: int, radius: int, x: int, y: int, dx: int, dy: int, tiles: Box) -> bool:
    top, bottom = (min(y, y + dy) - radius) // TILE, (max(y, y + dy) + radius) // TILE
    for row in range(max(top, tiles.top), min(bottom, tiles.bottom) + 1):
        first, last = _columns_swept(row, TILE, radius, x, y, dx, dy)
        for column in range(max(first, tiles.left), min(last, tiles.right) + 1):
            if is_blocked(blocked, walls, column, row) and not clears_box(tile_box(column, row), x, y, dx, dy, radius):
                return False
    return True


@inner
def free_run(blocked: Blocked, walls: int, radius: int, x: int, y: int, ux: int, uy: int, limit: int) -> int:
    """Returns how far a circle can go in a direction, up to the limit, before the ground stops it."""
    dx, dy = scaled(ux, uy, limit)
    reach = radius + SKIN
    for row in range((min(y, y + dy) - reach) // TILE, (max(y, y + dy) + reach) // TILE + 1):
        first, last = _columns_swept(row, TILE, reach, x, y, dx, dy)
        for column in range(first, last + 1):
            if is_blocked(blocked, walls, column, row):
                limit = run_to_box(tile_box(column, row), x, y, radius, ux, uy, limit)
    return limit


@inner
def _columns_swept(row: int, side: int, radius: int, x: int, y: int, dx: int, dy: int) -> tuple[int, int]:
    """Returns the first and last column that the sweep can touch in a row of squares with this side."""
    enter, leave = 0, dx
    if abs(dy) > side:  # for a shallower line the division would save little
        low, high = min(0, dy), max(0, dy)
        enter = clamp(row * side - radius - y, low, high) * dx // dy
        leave = clamp((row + 1) * side + radius - y, low, high) * dx // dy
    return (x + min(enter, leave) - radius - 1) // side, (x + max(enter, leave) + radius + 1) // side


def blocks_of(blocked: Blocked) -> Blocked:
    """Returns the OR of the tiles' bits for each block. A block that runs over the map's edge has every bit."""
    height, width = blocked.shape
    blocks = np.full((-(-height // BLOCK), -(-width // BLOCK)), 0xFFFF, np.uint16)
    whole = blocked[: height - height % BLOCK, : width - width % BLOCK]
    rows = np.bitwise_or.reduce(whole.reshape(height // BLOCK, BLOCK, whole.shape[1]), axis=1)
    blocks[: height // BLOCK, : width // BLOCK] = reduce(np.bitwise_or, (rows[:, i::BLOCK] for i in range(BLOCK)))
    return blocks
