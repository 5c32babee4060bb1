"""The walls that stop one kind of unit, as straight sides in a grid of buckets.

Blocked tiles and the outlines of buildings both become sides, so a search need not tell them apart. A bucket is filled
when it is first read. So a new version of the ground costs only as much as the routes on it look at.
"""

import math
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np

from pathviz.jit import inlined, inner
from pathviz.records import NONE, Floats, Int32, Ints, Record, Table
from pathviz.search.grid import STEP_X, STEP_Y
from pathviz.world.ground import Blocked, Rect
from pathviz.world.mesh.box_tree import FINISHED, ROOT, BoxNode, build_tree, node_after
from pathviz.world.outline_geometry import way_out
from pathviz.world.outlines.corners import grown
from pathviz.world.outlines.outline import pieces_of
from pathviz.world.passability import is_blocked

NO_TILES = np.zeros((0, 0), np.uint16)
_BUCKET_TILES = 8
_MOST_BUCKETS = 256  # to a side, where there is no map
_ROUNDING_STEP = math.pi / 6 + 1e-6  # radians; a corner that is grown by a length is then at most 3.4% of it short
_BUILDINGS_KEPT = 10_000


class WallSide(Record):
    """A straight side. The wall is where the cross product of its direction and the way to a point is positive."""

    x: float
    y: float
    along_x: float  # a unit vector
    along_y: float
    length: float
    before_x: float  # the direction of the side before it, if a route can bend round its start; otherwise 0, 0
    before_y: float


class WallBucket(Record):
    first: Int32  # of its sides; 0 until it is filled
    end: Int32


class BucketLayout(Record):
    left: float
    top: float
    side: float  # of a bucket
    across: int
    down: int
    bits: int  # those of `blocked` that are walls
    margin: float  # how far the unit's centre keeps from the sides
    used: int  # rows of `sides`
    is_full: int  # some side had no room, so nothing that was found can be trusted


class ConvexPieces(NamedTuple):
    """The buildings that are not simply blocked tiles."""

    corners: Floats
    firsts: Ints  # each piece's first corner, and then the number of corners
    tree: Table[BoxNode]


class RouteWalls(NamedTuple):
    blocked: Blocked  # `NO_TILES` if there is no map
    pieces: ConvexPieces
    layout: Table[BucketLayout]
    buckets: Table[WallBucket]
    sides: Table[WallSide]


def convex_pieces_of(buildings: list[Rect], growth: float) -> ConvexPieces:
    """Returns the pieces of some buildings, each grown by a length."""
    if not buildings:
        return ConvexPieces(np.zeros((0, 2)), np.zeros(1, np.int64), BoxNode.table(0))
    outlines = [piece for building in buildings for piece in _grown_pieces(building, growth)]
    corners, firsts = np.concatenate(outlines), np.cumsum([0, *map(len, outlines)])
    boxes = np.hstack([extreme.reduceat(corners, firsts[:-1]) for extreme in (np.minimum, np.maximum)])
    return ConvexPieces(corners, firsts, build_tree(boxes))


@lru_cache(_BUILDINGS_KEPT)
def _grown_pieces(building: Rect, growth: float) -> list[Floats]:
    pieces = [grown(piece, growth, _ROUNDING_STEP) for piece in pieces_of(building)]
    return [piece if len(piece) else np.array([building[:2]], np.float64) for piece in pieces]


def new_walls(blocked: Blocked, bits: int, pieces: ConvexPieces, margin: float, most_sides: int) -> RouteWalls:
    left, top, side, (height, width) = 0.0, 0.0, float(_BUCKET_TILES), blocked.shape
    if not blocked.size and len(pieces.tree):
        whole = pieces.tree[ROOT]
        count = min(math.isqrt(len(pieces.firsts)), _MOST_BUCKETS)
        side = max(whole.right - whole.left, whole.bottom - whole.top, margin) / count
        left, top = whole.left - side / 2, whole.top - side / 2
        width, height = whole.right - left + side / 2, whole.bottom - top + side / 2
    across, down, layout = math.ceil(width / side), math.ceil(height / side), BucketLayout.table()
    layout[0] = left, top, side, across, down, bits, margin, 1, False
    sides = cast("Table[WallSide]", np.empty(most_sides, WallSide.dtype))
    return RouteWalls(blocked, pieces, layout, WallBucket.table(across * down), sides)


@inlined
def span(low: float, high: float, origin: float, side: float, count: int) -> range:
    """Returns the columns, or the rows, of the buckets that touch the stretch from `low` to `high`."""
    first, last = (low - origin) / side - 1e-9, (high - origin) / side + 1e-9
    return range(int(min(max(first, 0.0), count)), int(max(min(last + 1, count), 0.0)))


@inlined
def columns_of(layout: BucketLayout, low: float, high: float) -> range:
    return span(low, high, layout.left, layout.side, layout.across)


@inlined
def rows_of(layout: BucketLayout, low: float, high: float) -> range:
    return span(low, high, layout.top, layout.side, layout.down)


@inner
def sides_in(walls: RouteWalls, column: int, row: int) -> range:
    """Returns the numbers of the sides that touch a bucket. A corner is marked in only one bucket."""
    layout = walls.layout[0]
    bucket = walls.buckets[row * layout.across + column]
    if bucket.first == 0:
        bucket.first = layout.used
        _add_sides_of_tiles(walls, column * _BUCKET_TILES, row * _BUCKET_TILES)
        _add_sides_of_pieces(walls, column, row)
        bucket.end = layout.used
    return range(bucket.first, bucket.end)


@inlined
def is_corner(side: WallSide) -> bool:
    return side.before_x != 0 or side.before_y != 0


@inner
def _add_sides_of_tiles(walls: RouteWalls, left: int, top: int) -> None:
    """Adds each run of open tiles in a bucket that has blocked tiles along one side."""
    blocked, bits = walls.blocked, walls.layout[0].bits
    right, bottom = min(left + _BUCKET_TILES, blocked.shape[1]), min(top + _BUCKET_TILES, blocked.shape[0])
    for step in range(4):
        in_x, in_y = STEP_X[step], STEP_Y[step]
        along_x, along_y = in_y, -in_x
        for row in range(top, bottom):
            for column in range(left, right):
                if not _is_beside_wall(blocked, bits, column, row, in_x, in_y):
                    continue
                x, y, length = column - along_x, row - along_y, 0
                if left <= x < right and top <= y < bottom and _is_beside_wall(blocked, bits, x, y, in_x, in_y):
                    continue
                bends = not (is_blocked(blocked, bits, x, y) or is_blocked(blocked, bits, x + in_x, y + in_y))
                x, y = column, row
                while left <= x < right and top <= y < bottom and _is_beside_wall(blocked, bits, x, y, in_x, in_y):
                    x, y, length = x + along_x, y + along_y, length + 1
                side = _new_side(walls)
                side.x, side.y = column + (1 + in_x - along_x) / 2, row + (1 + in_y - along_y) / 2
                side.along_x, side.along_y, side.length = along_x, along_y, length
                side.before_x, side.before_y = -in_x * bends, -in_y * bends


@inlined
def _is_beside_wall(blocked: Blocked, bits: int, x: int, y: int, in_x: int, in_y: int) -> bool:
    return not blocked[y, x] & bits and is_blocked(blocked, bits, x + in_x, y + in_y)


@inner
def _add_sides_of_pieces(walls: RouteWalls, column: int, row: int) -> None:
    layout, (corners, firsts, tree) = walls.layout[0], walls.pieces
    half = layout.side / 2
    x, y = layout.left + column * layout.side + half, layout.top + row * layout.side + half
    node = _next_leaf(tree, ROOT, x, y, 1.001 * half)
    while node != FINISHED:
        first, count = firsts[tree[node].entry], firsts[tree[node].entry + 1] - firsts[tree[node].entry]
        for i in range(count):
            before, start, end = first + (i - 1) % count, first + i, first + (i + 1) % count
            along_x, along_y, length = _direction(corners, start, end)
            offset_x, offset_y = x - corners[start, 0], y - corners[start, 1]
            ahead = min(max(offset_x * along_x + offset_y * along_y, 0.0), length)
            if length == 0 or math.hypot(offset_x - ahead * along_x, offset_y - ahead * along_y) > 1.42 * half:
                continue
            side, (before_x, before_y, _) = _new_side(walls), _direction(corners, before, start)
            side.x, side.y = corners[start, 0], corners[start, 1]
            side.along_x, side.along_y, side.length = along_x, along_y, length
            is_here = (side.x - layout.left) // layout.side == column and (side.y - layout.top) // layout.side == row
            side.before_x, side.before_y = before_x * is_here, before_y * is_here
        node = _next_leaf(tree, node_after(node), x, y, 1.001 * half)


@inner
def _direction(corners: Floats, start: int, end: int) -> tuple[float, float, float]:
    x, y = corners[end, 0] - corners[start, 0], corners[end, 1] - corners[start, 1]
    length = math.hypot(x, y)
    return (x / length, y / length, length) if length else (0.0, 0.0, 0.0)


@inner
def _new_side(walls: RouteWalls) -> WallSide:
    """Returns the next free row of `sides`. If there is none, it returns row 0, which nothing reads."""
    layout = walls.layout[0]
    if layout.used == len(walls.sides):
        layout.is_full = True
        return walls.sides[0]
    layout.used += 1
    return walls.sides[layout.used - 1]


@inner
def _next_leaf(tree: Table[BoxNode], number: int, x: float, y: float, reach: float) -> int:
    """Returns the first leaf of a walk from this node that touches the square round a point, or FINISHED."""
    while number != FINISHED and len(tree):
        node = tree[number]
        touches = node.left - reach <= x <= node.right + reach and node.top - reach <= y <= node.bottom + reach
        if touches and node.entry != NONE:
            return number
        number = 2 * number if touches and 2 * number < len(tree) else node_after(number)
    return FINISHED


@inner
def is_in_wall(walls: RouteWalls, x: float, y: float) -> bool:
    """True if a point is in a blocked tile, off the map or in a building."""
    blocked, (corners, firsts, tree) = walls.blocked, walls.pieces
    is_on_map = 0 <= x < blocked.shape[1] and 0 <= y < blocked.shape[0]
    if blocked.size and (not is_on_map or blocked[int(y), int(x)] & walls.layout[0].bits):
        return True
    node = _next_leaf(tree, ROOT, x, y, 0.0)
    while node != FINISHED:
        if way_out(corners, firsts[tree[node].entry], firsts[tree[node].entry + 1], x, y)[0] < 0:
            return True
        node = _next_leaf(tree, node_after(node), x, y, 0.0)
    return False
