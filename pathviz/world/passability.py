"""Whether a circle can move over the ground. Searching, smoothing, spawning and stepping all ask here."""

from pathviz.jit import inner
from pathviz.world.fixed import TILE, clamp, scaled
from pathviz.world.geometry import SKIN, Box, clears_box, run_to_box
from pathviz.world.ground import Blocked


@inner
def is_blocked(blocked: Blocked, walls: int, column: int, row: int) -> bool:
    """`walls` are the bits of `blocked` that stop this unit. Beyond the map's edge everything does."""
    if column < 0 or row < 0 or row >= blocked.shape[0] or column >= blocked.shape[1]:
        return True
    return bool(blocked[row, column] & walls)


@inner
def tile_box(column: int, row: int) -> Box:
    return Box(column * TILE, row * TILE, (column + 1) * TILE, (row + 1) * TILE)


@inner
def can_move(blocked: Blocked, walls: int, radius: int, x: int, y: int, dx: int, dy: int) -> bool:
    """The passability predicate: whether a circle swept from (x, y) by (dx, dy) keeps off blocked tiles."""
    for row in range((min(y, y + dy) - radius) // TILE, (max(y, y + dy) + radius) // TILE + 1):
        first, last = _columns_swept(row, radius, x, y, dx, dy)
        for column in range(first, last + 1):
            if is_blocked(blocked, walls, column, row) and not clears_box(tile_box(column, row), x, y, dx, dy, radius):
                return False
    return True


@inner
def free_run(blocked: Blocked, walls: int, radius: int, x: int, y: int, ux: int, uy: int, limit: int) -> int:
    """How far a circle can go in a direction, up to the limit, before the ground stops it."""
    dx, dy = scaled(ux, uy, limit)
    reach = radius + SKIN
    for row in range((min(y, y + dy) - reach) // TILE, (max(y, y + dy) + reach) // TILE + 1):
        first, last = _columns_swept(row, reach, x, y, dx, dy)
        for column in range(first, last + 1):
            if is_blocked(blocked, walls, column, row):
                limit = run_to_box(tile_box(column, row), x, y, radius, ux, uy, limit)
    return limit


@inner
def _columns_swept(row: int, radius: int, x: int, y: int, dx: int, dy: int) -> tuple[int, int]:
    """The first and last column that the sweep can touch in this row."""
    enter, leave = 0, dx
    if abs(dy) > TILE:  # for a shallower line the division would save little
        low, high = min(0, dy), max(0, dy)
        enter = clamp(row * TILE - radius - y, low, high) * dx // dy
        leave = clamp((row + 1) * TILE + radius - y, low, high) * dx // dy
    return (x + min(enter, leave) - radius - 1) // TILE, (x + max(enter, leave) + radius + 1) // TILE
