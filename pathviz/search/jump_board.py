"""The jump table: a grid packed for jump point search, with a bit at each node where a straight run must stop.

Of the many equally short paths between two nodes, the search follows only the one that goes diagonally first. So a run
turns only where an obstruction has barred that: beside it is a *forced* neighbour, which it alone can reach as cheaply.

    # # # f f        Running east, p could not step up to f, because of the wall.
    > > p n .        So n is a jump point, from which the search also turns north and north-east.

That rule is read off the grid's own moves, so it serves as well for grids that let corners be cut, and for avoided
nodes. It looks no further than a node's neighbours, and no distances are stored, so an edit spoils only its own box.
"""

from typing import NamedTuple

import numpy as np

from pathviz.jit import inlined, kernel
from pathviz.records import Bytes, Ints
from pathviz.search.bits import IN_WORD, WORD_SHIFT
from pathviz.search.grid import FIRST_DIAGONAL, STEP_X, STEP_Y, Grid
from pathviz.search.memory import ACROSS, DOWN
from pathviz.world.geometry import Box

EAST, SOUTH, WEST, NORTH = range(FIRST_DIAGONAL)
_STEPS = list(zip(STEP_X, STEP_Y, strict=True))
_NO_NODES = np.zeros(0, np.int64)


def _bits(*ways: tuple[int, int]) -> int:
    return sum(1 << _STEPS.index(way) for way in set(ways) & set(_STEPS))


def _forced(dx: int, dy: int, moves_before: int) -> int:
    """Returns a bit for each forced direction: those that a blocked step of the previous node would have served."""
    if dx and dy:
        barred = {(dx, 0): _bits((dx, -dy)), (0, dy): _bits((-dx, dy))}
    else:
        barred = {(dx + x, dy + y): _bits((x, y), (dx + x, dy + y)) for x, y in ((dy, dx), (-dy, -dx))}
    return sum(ways for step, ways in barred.items() if not moves_before & _bits(step))


# Both are indexed by the step that enters a node. FORCED is also indexed by the moves of the previous node.
NATURAL = np.array([_bits((dx, dy), (dx, 0), (0, dy)) for dx, dy in _STEPS])
FORCED = np.array([[_forced(dx, dy, moves) for moves in range(256)] for dx, dy in _STEPS], np.uint8)
_BACK = np.array([_STEPS.index((-dx, -dy)) for dx, dy in _STEPS])


class JumpTable(NamedTuple):
    moves: Bytes  # the grid's moves, without those into avoided nodes
    turns: Bytes  # a bit for each step by which entering the node makes it a jump point
    stops: Ints  # [straight step, word]: jump points and dead ends, in the order that a run that way meets them


def jump_table_of(grid: Grid) -> JumpTable:
    nodes = len(grid.moves)
    stops = np.zeros((FIRST_DIAGONAL, (nodes >> WORD_SHIFT) + 1), np.int64)
    board = JumpTable(np.zeros(nodes, np.uint8), np.zeros(nodes, np.uint8), stops)
    repack(board, grid, Box(0, 0, grid.width - 1, grid.height - 1))
    return board


def repack(board: JumpTable, grid: Grid, box: Box, avoided: Ints = _NO_NODES) -> None:
    """Updates the table after a change to these columns and rows, ends included. Avoided nodes must be inside them."""
    _repack(board, grid, Box(*map(int, box)), avoided)


@kernel
def _repack(board: JumpTable, grid: Grid, box: Box, avoided: Ints) -> None:
    left, right = max(box.left - 2, 0), min(box.right + 3, grid.width)
    top, bottom = max(box.top - 2, 0), min(box.bottom + 3, grid.height)
    for row in range(top, bottom):
        for node in range(row * grid.width + left, row * grid.width + right):
            board.moves[node] = grid.moves[node]
    for node in avoided:
        for step in range(8):
            if grid.moves[node] >> step & 1:
                board.moves[node + DOWN[step] * grid.width + ACROSS[step]] &= 255 - (1 << _BACK[step])
    for row in range(top, bottom):
        for column in range(left, right):
            _pack_node(board, grid, column, row)


@inlined
def _pack_node(board: JumpTable, grid: Grid, column: int, row: int) -> None:
    node, turns = row * grid.width + column, 0
    moves = np.int64(board.moves[node])
    for step in range(8):
        if grid.moves[node] >> _BACK[step] & 1:
            before = node - DOWN[step] * grid.width - ACROSS[step]
            turns |= (FORCED[step, board.moves[before]] & moves != 0) << step
    if moves != grid.moves[node]:
        turns = 255  # beside an avoided node, so that a search that is barred there knows how near it got
    board.turns[node] = turns
    for step in range(FIRST_DIAGONAL):
        place = place_in_run(grid, column, row, step)
        word, bit = place >> WORD_SHIFT, place & IN_WORD
        is_wrong = (board.stops[step, word] >> bit ^ (turns | ~moves) >> step) & 1
        board.stops[step, word] ^= is_wrong << bit


@inlined
def place_in_run(grid: Grid, column: int, row: int, step: int) -> int:
    """Returns the number of a node's bit in `stops`. The next node in that direction has the next bit."""
    place = row * grid.width + column if step in (EAST, WEST) else column * grid.height + row
    return place if step in (EAST, SOUTH) else len(grid.moves) - 1 - place
