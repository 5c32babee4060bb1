"""Jump point search: A* that lists only the nodes at which a shortest path may turn, and runs over all the rest.

    . . . . # .        From s it runs diagonally, and at each node looks along the row and the column.
    . . a - - b        The look from a finds the jump point b, so a is one too.
    . / . . . .
    s . . . . .

A straight run reads 64 nodes at a time from the bits of `jump_board`. Every step of a kind must cost the same.
"""

import numpy as np

from pathviz.jit import inlined, kernel
from pathviz.records import NONE, Ints
from pathviz.search import heap
from pathviz.search.bits import IN_WORD, WORD_SHIFT, lowest_bit, non_negative
from pathviz.search.grid import FIRST_DIAGONAL, Grid
from pathviz.search.jump_board import EAST, FORCED, NATURAL, NORTH, SOUTH, WEST, JumpTable, place_in_run
from pathviz.search.memory import (
    ACROSS,
    DOWN,
    LENGTHS,
    STRAIGHT,
    SearchMemory,
    SearchProgress,
    SearchStatus,
    close_upcoming,
    octile,
)


@kernel
def advance(search: SearchMemory, grid: Grid, board: JumpTable, budget: int) -> None:
    """Expands up to `budget` jump points."""
    progress = search.progress[0]
    while budget > 0 and progress.status == SearchStatus.RUNNING:
        budget -= 1
        column, row = close_upcoming(search, grid)
        if progress.status != SearchStatus.RUNNING:
            return
        parent = non_negative(progress.latest)
        steps = _ways_on(grid, board, parent, search.nodes[parent].step)
        while steps:
            step, steps = lowest_bit(steps), steps & (steps - 1)
            if step < FIRST_DIAGONAL:
                run = _jump_straight(progress, grid, board, column, row, step)
            else:
                run = _jump_diagonally(progress, grid, board, column, row, step)
            index = non_negative(parent + run * (DOWN[step] * grid.width + ACROSS[step]))
            g = search.best[parent] + run * LENGTHS[step]
            if g < search.best[index]:
                h = octile(progress, column + run * ACROSS[step], row + run * DOWN[step])
                heap.offer(search, index, g, h, h, parent, step)
        heap.choose_next(search)


@inlined
def _ways_on(grid: Grid, board: JumpTable, node: int, entered_by: int) -> int:
    """Returns a bit for each direction in which to jump from a node."""
    if entered_by == NONE:
        return int(board.moves[node])
    before = node - DOWN[entered_by] * grid.width - ACROSS[entered_by]
    return int(board.moves[node] & (NATURAL[entered_by] | FORCED[entered_by, board.moves[before]]))


@inlined
def _jump_straight(progress: SearchProgress, grid: Grid, board: JumpTable, column: int, row: int, step: int) -> int:
    """Returns the number of steps to a jump point or the goal, or 0 at a dead end. The first step must be allowed."""
    start = place_in_run(grid, column, row, step)
    run = _next_stop(board, step, start + 1) - start
    if _is_in_line(progress, column, row, step):
        way = octile(progress, column, row) // STRAIGHT
        if way <= run and octile(progress, column + way * ACROSS[step], row + way * DOWN[step]) == 0:
            return way
    end = (row + run * DOWN[step]) * grid.width + column + run * ACROSS[step]
    return int(run * (board.turns[non_negative(end)] >> step & 1))


@inlined
def _is_in_line(progress: SearchProgress, column: int, row: int, step: int) -> bool:
    """True if this row or column has the goal in it. One comparison, not two, makes the branch easy to predict."""
    if step in (EAST, WEST):
        return non_negative(row - progress.goal_top) <= progress.goal_bottom - progress.goal_top
    return non_negative(column - progress.goal_left) <= progress.goal_right - progress.goal_left


@inlined
def _next_stop(board: JumpTable, step: int, place: int) -> int:
    """Returns the place of the next stop. There always is one, since the grid's edge is a dead end."""
    while True:
        ahead = board.stops[step, non_negative(place >> WORD_SHIFT)] >> (place & IN_WORD)
        if ahead:
            return place + lowest_bit(ahead)
        place = (place | IN_WORD) + 1


@inlined
def _jump_diagonally(progress: SearchProgress, grid: Grid, board: JumpTable, column: int, row: int, step: int) -> int:
    """Returns the number of diagonal steps to a node from which a straight jump finds something, or 0."""
    along_row, along_column = EAST if ACROSS[step] > 0 else WEST, SOUTH if DOWN[step] > 0 else NORTH
    run, moves = 0, board.moves[row * grid.width + column]
    while moves >> step & 1:
        run, column, row = run + 1, column + ACROSS[step], row + DOWN[step]
        node = non_negative(row * grid.width + column)
        moves = board.moves[node]
        if (
            board.turns[node] >> step & 1
            or (_is_in_line(progress, column, row, EAST) and _is_in_line(progress, column, row, SOUTH))
            or (moves >> along_row & 1 and _jump_straight(progress, grid, board, column, row, along_row))
            or (moves >> along_column & 1 and _jump_straight(progress, grid, board, column, row, along_column))
        ):
            return run
    return 0


def every_node(jump_points: Ints, grid: Grid) -> Ints:
    """Returns the path with the nodes between its jump points put back."""
    rows, columns = np.divmod(jump_points, grid.width)
    runs = np.maximum(np.abs(np.diff(rows)), np.abs(np.diff(columns)))
    return np.cumsum(np.append(jump_points[0], np.repeat(np.diff(jump_points) // runs, runs)))
