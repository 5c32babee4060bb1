"""The obstruction manager: circles for units over a spatial grid, squares for buildings and blocked tiles.

Squares lie on the tile grid, so `Ground.blocked` is their index. Circles are sorted by the cells of their centres, so
the cells of one row are one stretch of memory. Rows begin at scattered places in a table and overlap there, so that its
size follows the number of units and not the size of the map.

    starts   | 0 | 0 | 2 | 3 | 3 | 5 |        row 7, columns 1 to 3
                     v       v
    circles  | a | b | c | d | e |            c, and perhaps some of another row
"""

from typing import NamedTuple

import numpy as np

from pathviz.jit import inner
from pathviz.records import Ints, Record, Table
from pathviz.world.blocked_tiles import BlockedTiles
from pathviz.world.fixed import TILE, clamp, within
from pathviz.world.geometry import Box
from pathviz.world.ground import Blocked

CELL = 2 * TILE
_GOLDEN = 0x9E3779B9  # the golden ratio of 2**32, which spreads neighbouring rows far apart


class Circle(Record):
    x: int
    y: int
    radius: int
    unit: int
    row: int
    marks: int  # bits that a stage sets for its own calls of `marked_circles_near`


class Extent(Record):
    widest: int  # the largest radius
    places: int  # how many places in `starts` a row can begin at


class Obstructions(NamedTuple):
    blocked: Blocked
    blocks: Blocked
    circles: Table[Circle]
    slots: Ints  # by the id of a unit, its circle
    starts: Ints  # the first circle of each cell
    extent: Table[Extent]
    found: Ints  # the result of the last query


def make_obstructions(tiles: BlockedTiles, capacity: int) -> Obstructions:
    extent, (slots, found) = Extent.table(), np.zeros((2, capacity + 1), np.int64)
    extent[0].places = 2 * capacity + 64
    starts = np.zeros(extent[0].places + tiles.ground.width * TILE // CELL + 2, np.int64)
    return Obstructions(tiles.blocked, tiles.blocks, Circle.table(capacity), slots, starts, extent, found)


@inner
def _row_start(obstructions: Obstructions, row: int) -> int:
    return (row * _GOLDEN & 0xFFFFFFFF) * obstructions.extent[0].places >> 32


@inner
def clear_circles(obstructions: Obstructions) -> None:
    """Begins a counting sort. Call `count_circle` for each circle, then `make_room`, then `add_circle` for each."""
    for cell in range(len(obstructions.starts)):
        obstructions.starts[cell] = 0
    obstructions.extent[0].widest = 0


@inner
def count_circle(obstructions: Obstructions, x: int, y: int) -> None:
    obstructions.starts[_row_start(obstructions, y // CELL) + x // CELL] += 1


@inner
def make_room(obstructions: Obstructions) -> None:
    total = 0
    for cell in range(len(obstructions.starts)):
        total += obstructions.starts[cell]
        obstructions.starts[cell] = total


@inner
def add_circle(obstructions: Obstructions, unit: int, x: int, y: int, radius: int) -> None:
    cell = _row_start(obstructions, y // CELL) + x // CELL
    obstructions.starts[cell] = obstructions.slots[unit] = obstructions.starts[cell] - 1
    circle = circle_of(obstructions, unit)
    circle.x, circle.y, circle.radius, circle.unit, circle.row = x, y, radius, unit, y // CELL
    obstructions.extent[0].widest = max(obstructions.extent[0].widest, radius)


@inner
def circle_of(obstructions: Obstructions, unit: int) -> Circle:
    circle: Circle = obstructions.circles[obstructions.slots[unit]]
    return circle


@inner
def circles_near(obstructions: Obstructions, x: int, y: int, distance: int) -> int:
    """Fills `found` with the units whose rims are nearer than the distance, and counts them.

    Their order depends only on where they are and the order in which they were added, never on the table's size.
    """
    count, cells = 0, _cells_near(obstructions, x, y, distance)
    for row in range(cells.top, cells.bottom + 1):
        slot, end = _slots_of_row(obstructions, cells, row)
        while slot < end:  # the loop has no branch, which the processor would often predict wrongly
            circle = obstructions.circles[slot]
            obstructions.found[count] = circle.unit
            count += within(circle.x - x, circle.y - y, distance + circle.radius) & (circle.row == row)
            slot += 1
    return count


@inner
def marked_circles_near(obstructions: Obstructions, x: int, y: int, distance: int, marks: int) -> int:
    """Does what `circles_near` does, for the circles that have any of these marks. It is quick if those are few."""
    count, cells = 0, _cells_near(obstructions, x, y, distance)
    for row in range(cells.top, cells.bottom + 1):
        slot, end = _slots_of_row(obstructions, cells, row)
        while slot < end:
            circle = obstructions.circles[slot]
            if circle.marks & marks:
                obstructions.found[count] = circle.unit
                count += within(circle.x - x, circle.y - y, distance + circle.radius) & (circle.row == row)
            slot += 1
    return count


@inner
def _cells_near(obstructions: Obstructions, x: int, y: int, distance: int) -> Box:
    reach, (height, width) = distance + obstructions.extent[0].widest, obstructions.blocked.shape
    left, right = clamp(x - reach, 0, width * TILE), clamp(x + reach, 0, width * TILE)
    top, bottom = clamp(y - reach, 0, height * TILE), clamp(y + reach, 0, height * TILE)
    return Box(left // CELL, top // CELL, right // CELL, bottom // CELL)


@inner
def _slots_of_row(obstructions: Obstructions, cells: Box, row: int) -> tuple[int, int]:
    first = _row_start(obstructions, row)
    return obstructions.starts[first + cells.left], obstructions.starts[first + cells.right + 1]
