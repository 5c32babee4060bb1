"""The obstruction manager: circles for units over a spatial grid, squares for buildings and blocked tiles.

Squares lie on the tile grid, so `Ground.blocked` is their index. Circles are chained into cells by their centres. The
cells wrap round like a torus, so the table's size follows the number of units and not the size of the map.
"""

from typing import NamedTuple

import numpy as np

from pathviz.jit import inner
from pathviz.records import NONE, Ints, Record, Table
from pathviz.world.fixed import TILE, isqrt, within
from pathviz.world.ground import Blocked
from pathviz.world.passability import can_move

CELL = 2 * TILE


class Circle(Record):
    x: int
    y: int
    radius: int
    next_in_cell: int


class Extent(Record):
    widest: int  # the largest radius


class Obstructions(NamedTuple):
    blocked: Blocked
    circles: Table[Circle]  # by the id of their unit
    cells: Ints  # the first circle of each
    extent: Table[Extent]
    found: Ints  # the result of the last query


def make_obstructions(blocked: Blocked, capacity: int) -> Obstructions:
    side = 1 << max(isqrt(4 * capacity).bit_length(), 4)
    cells = np.full((side, side), NONE, np.int64)
    return Obstructions(blocked, Circle.table(capacity), cells, Extent.table(), np.zeros(capacity, np.int64))


@inner
def clear_circles(obstructions: Obstructions) -> None:
    cells = obstructions.cells
    for row in range(len(cells)):
        for column in range(len(cells)):
            cells[row, column] = NONE
    obstructions.extent[0].widest = 0


@inner
def add_circle(obstructions: Obstructions, index: int, x: int, y: int, radius: int) -> None:
    wrap = len(obstructions.cells) - 1
    row, column = (y // CELL) & wrap, (x // CELL) & wrap
    circle, extent = obstructions.circles[index], obstructions.extent[0]
    circle.x, circle.y, circle.radius, circle.next_in_cell = x, y, radius, obstructions.cells[row, column]
    obstructions.cells[row, column] = index
    extent.widest = max(extent.widest, radius)


@inner
def circles_near(obstructions: Obstructions, x: int, y: int, distance: int) -> int:
    """Fills `found` with the circles whose rims are nearer than the distance, and counts them.

    Their order depends only on where they are and the order in which they were added, never on the table's size.
    """
    wrap, count = len(obstructions.cells) - 1, 0
    reach = distance + obstructions.extent[0].widest
    height, width = obstructions.blocked.shape
    for row in range(max(y - reach, 0) // CELL, min(y + reach, height * TILE) // CELL + 1):
        for column in range(max(x - reach, 0) // CELL, min(x + reach, width * TILE) // CELL + 1):
            index = obstructions.cells[row & wrap, column & wrap]
            while index != NONE:
                circle = obstructions.circles[index]
                near = within(circle.x - x, circle.y - y, distance + circle.radius)
                if near and circle.x // CELL == column and circle.y // CELL == row:
                    obstructions.found[count] = index
                    count += 1
                index = circle.next_in_cell
    return count


@inner
def has_room(obstructions: Obstructions, walls: int, radius: int, x: int, y: int) -> bool:
    return circles_near(obstructions, x, y, radius) == 0 and can_move(obstructions.blocked, walls, radius, x, y, 0, 0)
