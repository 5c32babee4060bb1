"""Kernels that fit a grid to the true outlines of buildings.

A gap between two rotated buildings may have no node in it, and a thin wall may stand between two nodes. So a node that
is too near an outline is taken to be at the nearest place where a unit fits. A move is open if a unit gets from one
node's place to the next by walking straight and sliding along whatever it touches.
"""

import math
from typing import NamedTuple

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Bytes, Floats, Ints, Table
from pathviz.search.grid import NO_REGION, STEP_X, STEP_Y, Grid
from pathviz.world.fixed import TILE
from pathviz.world.ground import Blocked
from pathviz.world.mesh.box_tree import FINISHED, ROOT, BoxNode, node_after
from pathviz.world.outline_geometry import way_out
from pathviz.world.passability import is_blocked

BLOCK = 8  # nodes to a side of the squares in which a grid is fitted
_FORWARDS = (0, 1, 4, 5)  # half of the steps; the opposite of each is the step ^ 2
_SHUT_NODE = 0x80  # beside the bits of those steps
_FURTHEST_PUSH = 0.75  # of the spacing; a node that is deeper in a building is shut
_MOST_PUSHES = 5
_SLACK = 0.02  # of its margin, by which a unit that fits may still be too near
_STRIDE = 1 / 3  # of its margin, by which one stride may take a unit into a wall; so it never gets through one
_LEAST_PROGRESS = 0.1  # of a stride


class OutlineArrays(NamedTuple):
    """A ground's walls: the buildings that do not cover whole tiles, and the tiles without those."""

    blocked: Blocked
    corners: Floats
    firsts: Ints  # each building's first corner, and then the number of corners
    bits: Ints  # those of `Ground.blocked` that each building has
    tree: Table[BoxNode]


class Walker(NamedTuple):
    walls: int  # the bits that stop it
    margin: float  # how far its centre keeps from an outline
    tile_margin: float  # and from a blocked tile. If it is negative, tiles are not tested


@kernel
def find_shut_moves(ground: OutlineArrays, walker: Walker, grid: Grid, blocks: Ints, near: Ints, shut: Bytes) -> None:
    """Sets in `shut` what the outlines shut of each node in some blocks, which are rows of a column and a row."""
    spacing, origin = grid.spacing / TILE, grid.origin / TILE
    for block in range(len(blocks)):
        left, top = blocks[block, 0] * BLOCK, blocks[block, 1] * BLOCK
        x, y = origin + (left + BLOCK / 2) * spacing, origin + (top + BLOCK / 2) * spacing
        count = _gather(ground, walker.walls, x, y, (BLOCK / 2 + 3) * spacing + walker.margin, near)
        for row in range(top, min(top + BLOCK, grid.height)):
            for column in range(left, min(left + BLOCK, grid.width)):
                node = row * grid.width + column
                x, y, moves = origin + column * spacing, origin + row * spacing, grid.moves[node]
                is_tested = count > 0 and grid.pieces[node] != NO_REGION
                shut[node] = _shut_from(ground, walker, near, count, x, y, spacing, moves) if is_tested else 0


@kernel
def shut_moves(grid: Grid, nodes: Ints, shut: Bytes) -> None:
    """Takes out of a grid what `find_shut_moves` has found for these nodes. It leaves the regions as they were."""
    for node in nodes:
        if shut[node] & _SHUT_NODE:
            grid.pieces[node] = NO_REGION
        for step in _FORWARDS:
            if (shut[node] & grid.moves[node]) >> step & 1:
                grid.moves[node] ^= 1 << step
                grid.moves[node + STEP_Y[step] * grid.width + STEP_X[step]] &= 0xFF ^ 1 << (step ^ 2)


@kernel
def rule_out_hidden(
    ground: OutlineArrays, walker: Walker, points: Floats, nodes: Floats, reach: float, near: Ints, totals: Floats
) -> None:
    """Makes each point's least total infinite, until the least is of a node that no outline hides from the point.

    `nodes` is indexed [point, node, axis], and `totals` [point, node]. The nodes are within `reach` of their point.
    """
    for point in range(len(points)):
        count = _gather(ground, walker.walls, points[point, 0], points[point, 1], reach + walker.margin, near)
        x, y, room = _pushed_out(ground, walker, near, count, points[point, 0], points[point, 1])
        while count > 0 and room >= 0:
            best = 0
            for node in range(totals.shape[1]):
                best = node if totals[point, node] < totals[point, best] else best
            if totals[point, best] == math.inf:
                break
            to_x, to_y, _ = _pushed_out(ground, walker, near, count, nodes[point, best, 0], nodes[point, best, 1])
            if _slides_to(ground, walker, near, count, x, y, to_x, to_y):
                break
            totals[point, best] = math.inf


@inner
def _gather(ground: OutlineArrays, walls: int, x: float, y: float, reach: float, near: Ints) -> int:
    """Lists in `near` the buildings whose boxes are within reach of a point, across and down, and counts them."""
    number, count = ROOT, 0
    while number != FINISHED:
        node = ground.tree[number]
        touches = max(node.left - x, x - node.right, node.top - y, y - node.bottom) <= reach
        if touches and 2 * number < len(ground.tree):
            number *= 2
            continue
        if touches and node.entry != NONE and ground.bits[node.entry] & walls:
            near[count], count = node.entry, count + 1
        number = node_after(number)
    return count


@inner
def _shut_from(
    ground: OutlineArrays, walker: Walker, near: Ints, count: int, x: float, y: float, spacing: float, moves: int
) -> int:
    """Returns the bits of the forward steps from a node that are shut, with _SHUT_NODE if the node itself is."""
    from_x, from_y, room = _place_of_node(ground, walker, near, count, x, y, spacing)
    if room < 0:
        return 0xFF
    shut = 0
    for step in _FORWARDS:
        if moves >> step & 1 and room < 1.5 * spacing:
            next_x, next_y = x + STEP_X[step] * spacing, y + STEP_Y[step] * spacing
            to_x, to_y, room_there = _place_of_node(ground, walker, near, count, next_x, next_y, spacing)
            is_open = room_there >= 0 and (
                _slides_to(ground, walker, near, count, from_x, from_y, to_x, to_y)
                or _slides_to(ground, walker, near, count, to_x, to_y, from_x, from_y)
            )
            shut |= (not is_open) << step
    return shut


@inner
def _place_of_node(
    ground: OutlineArrays, walker: Walker, near: Ints, count: int, x: float, y: float, spacing: float
) -> tuple[float, float, float]:
    place_x, place_y, room = _pushed_out(ground, walker, near, count, x, y)
    return place_x, place_y, room if math.hypot(place_x - x, place_y - y) <= _FURTHEST_PUSH * spacing else -1.0


@inner
def _slides_to(
    ground: OutlineArrays, walker: Walker, near: Ints, count: int, x: float, y: float, to_x: float, to_y: float
) -> bool:
    """True if a unit gets from one place where it fits to another, by heading straight there."""
    left, least_stride, room = math.hypot(to_x - x, to_y - y), _STRIDE * walker.margin, 0.0
    while left > room + least_stride:
        share = (room + least_stride) / left
        x, y, room = _pushed_out(ground, walker, near, count, x + (to_x - x) * share, y + (to_y - y) * share)
        before, left = left, math.hypot(to_x - x, to_y - y)
        if room < 0 or left > before - _LEAST_PROGRESS * least_stride:
            return False
    return True


@inner
def _pushed_out(
    ground: OutlineArrays, walker: Walker, near: Ints, count: int, x: float, y: float
) -> tuple[float, float, float]:
    """Returns a near place where a unit fits, and how far it can go from there. That is negative if there is none.

    Tiles count only once an outline has pushed it, since the grid is already right about them.
    """
    for pushes in range(_MOST_PUSHES):
        room, out_x, out_y = math.inf, 0.0, 0.0
        for i in range(count):
            distance, across, down = way_out(ground.corners, ground.firsts[near[i]], ground.firsts[near[i] + 1], x, y)
            if distance - walker.margin < room:
                room, out_x, out_y = distance - walker.margin, across, down
        if pushes > 0 and walker.tile_margin >= 0:
            distance, across, down = _way_off_tiles(ground.blocked, walker, x, y)
            if distance == 0:
                break
            if distance - walker.tile_margin < room:
                room, out_x, out_y = distance - walker.tile_margin, across, down
        if room >= -_SLACK * walker.margin:
            return x, y, max(room, 0.0) if pushes == 0 else 0.0
        x, y = x - room * out_x, y - room * out_y
    return x, y, -1.0


@inner
def _way_off_tiles(blocked: Blocked, walker: Walker, x: float, y: float) -> tuple[float, float, float]:
    """Returns the distance from the nearest blocked tile within a unit's margin, and the direction away from it."""
    least, out_x, out_y, reach = math.inf, 0.0, 0.0, walker.tile_margin
    for row in range(math.floor(y - reach), math.floor(y + reach) + 1):
        for column in range(math.floor(x - reach), math.floor(x + reach) + 1):
            if is_blocked(blocked, walker.walls, column, row):
                across, down = x - min(max(x, column), column + 1), y - min(max(y, row), row + 1)
                distance = math.hypot(across, down)
                if distance < least:
                    least, out_x, out_y = distance, across / max(distance, 1e-300), down / max(distance, 1e-300)
    return least, out_x, out_y
