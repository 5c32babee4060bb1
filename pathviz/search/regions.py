"""Regions: the sets of nodes that can reach each other, updated as the grid changes.

One wall can split a region, and to flood the halves would cost the whole map. So the grid is cut into blocks, and only
a block that changed is flooded, into *pieces*. A *seam* is a pair of pieces that meet across the edge of a block.
Regions are then found afresh from the seams, of which there are a few for each thousand nodes.

    a a # b | c c c c        seams: b-c, a-d
    a a # b | c c c c        regions: {a, d} and {b, c}
    a a # # | # # # #
    a a a a | d d d d
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathviz.jit import inner, kernel
from pathviz.records import Ints
from pathviz.search.grid import NO_REGION, STEP_X, STEP_Y, Grid
from pathviz.world.geometry import Box

UNFLOODED = -1  # the piece of an open node, until it has one
SIDE = 32  # of a block, in nodes
_MOST_PIECES, _MOST_SEAMS = SIDE * SIDE // 2, 6 * SIDE  # of a block


class Blocks(NamedTuple):
    """The pieces and seams of every block. Most blocks have few, so all first seams are stored together, and so on."""

    across: int
    piece_counts: Ints
    seam_counts: Ints
    seams: NDArray[np.int32]  # [number, block, side]; a seam is kept by the block above it or to its left
    stack: NDArray[np.int32]


def make_blocks(width: int, height: int) -> Blocks:
    across, down = -(-width // SIDE), -(-height // SIDE)
    piece_counts, seam_counts = np.zeros((2, across * down), np.int64)
    seams = np.empty((_MOST_SEAMS, across * down, 2), np.int32)
    return Blocks(across, piece_counts, seam_counts, seams, np.empty(SIDE * SIDE, np.int32))


def make_regions(blocks: Blocks) -> NDArray[np.int32]:
    return np.zeros(1 + _MOST_PIECES * len(blocks.piece_counts), np.int32)


@kernel
def find_regions(grid: Grid, blocks: Blocks, changed: Box) -> None:
    """Updates the regions after a change to the moves of these columns and rows, ends included."""
    down = len(blocks.piece_counts) // blocks.across
    for row in range(changed.top // SIDE, changed.bottom // SIDE + 1):
        for column in range(changed.left // SIDE, changed.right // SIDE + 1):
            block, nodes = row * blocks.across + column, _nodes_of(grid, column, row)
            blocks.piece_counts[block] = flood(grid, nodes, 1 + block, len(blocks.piece_counts), blocks.stack)
    for row in range(max(changed.top // SIDE - 1, 0), min(changed.bottom // SIDE + 1, down)):
        for column in range(max(changed.left // SIDE - 1, 0), min(changed.right // SIDE + 2, blocks.across)):
            _find_seams(grid, blocks, row * blocks.across + column, _nodes_of(grid, column, row))
    _join_pieces(grid.regions, blocks)


@inner
def _nodes_of(grid: Grid, column: int, row: int) -> Box:
    left, top = column * SIDE, row * SIDE
    return Box(left, top, min(left + SIDE, grid.width) - 1, min(top + SIDE, grid.height) - 1)


@inner
def _is_within(box: Box, column: int, row: int) -> bool:
    return box.left <= column <= box.right and box.top <= row <= box.bottom


@kernel
def flood(grid: Grid, box: Box, first: int, stride: int, stack: NDArray[np.int32]) -> int:
    """Numbers the pieces of a box `first`, `first + stride` and so on, and counts them."""
    for row in range(box.top, box.bottom + 1):
        for node in range(row * grid.width + box.left, row * grid.width + box.right + 1):
            grid.pieces[node] = NO_REGION if grid.pieces[node] == NO_REGION else UNFLOODED
    count = 0
    for row in range(box.top, box.bottom + 1):
        for node in range(row * grid.width + box.left, row * grid.width + box.right + 1):
            if grid.pieces[node] == UNFLOODED:
                _spread(grid, box, node, first + count * stride, stack)
                count += 1
    return count


@inner
def _spread(grid: Grid, box: Box, seed: int, piece: int, stack: NDArray[np.int32]) -> None:
    grid.pieces[seed], stack[0], depth = piece, seed, 1
    while depth:
        depth -= 1
        node = stack[depth]
        row, column = divmod(node, grid.width)
        for step in range(8):
            other = node + STEP_Y[step] * grid.width + STEP_X[step]
            is_new = grid.moves[node] >> step & 1 and grid.pieces[other] == UNFLOODED
            if is_new and _is_within(box, column + STEP_X[step], row + STEP_Y[step]):
                grid.pieces[other], stack[depth] = piece, other
                depth += 1


@inner
def _find_seams(grid: Grid, blocks: Blocks, block: int, box: Box) -> None:
    blocks.seam_counts[block] = 0
    for row in range(box.top, box.bottom + 1):
        for column in range(box.left, box.right + 1, 1 if row == box.bottom else max(box.right - box.left, 1)):
            node = row * grid.width + column
            for step in range(8):
                dx, dy = STEP_X[step], STEP_Y[step]
                if (dy, dx) > (0, 0) and grid.moves[node] >> step & 1 and not _is_within(box, column + dx, row + dy):
                    _add_seam(blocks, block, grid.pieces[node], grid.pieces[node + dy * grid.width + dx])


@inner
def _add_seam(blocks: Blocks, block: int, piece: int, other: int) -> None:
    count = blocks.seam_counts[block]
    for seam in range(count):
        if blocks.seams[seam, block, 0] == piece and blocks.seams[seam, block, 1] == other:
            return
    blocks.seams[count, block, 0], blocks.seams[count, block, 1] = piece, other
    blocks.seam_counts[block] += 1


@inner
def _join_pieces(regions: NDArray[np.int32], blocks: Blocks) -> None:
    """Joins pieces into regions by union-find. The piece with the lowest number stands for its region."""
    count = len(blocks.piece_counts)
    for block in range(count):
        for number in range(blocks.piece_counts[block]):
            regions[1 + block + number * count] = 1 + block + number * count
    for block in range(count):
        for seam in range(blocks.seam_counts[block]):
            one, other = _root(regions, blocks.seams[seam, block, 0]), _root(regions, blocks.seams[seam, block, 1])
            regions[max(one, other)] = min(one, other)
    for block in range(count):
        for number in range(blocks.piece_counts[block]):
            regions[1 + block + number * count] = _root(regions, regions[1 + block + number * count])


@inner
def _root(regions: NDArray[np.int32], piece: int) -> int:
    while regions[piece] != piece:
        regions[piece] = regions[regions[piece]]
        piece = regions[piece]
    return piece
