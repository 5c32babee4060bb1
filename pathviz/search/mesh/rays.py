"""The geometry of a search node's two rays. "Left" is the side towards which x turns into y.

A ray is kept as a line, and is handed on unchanged from cell to cell. So rounding does not add up, and two nodes that
share a ray always agree about which side of it a corner is on.
"""

import math
from typing import NamedTuple

from pathviz.jit import inlined
from pathviz.search.mesh.layout import SearchEdge
from pathviz.search.mesh.state import Cone, Root

RIGHT, LEFT = -1, 1
_TINY = 1e-300  # keeps a division by a length of zero finite


class SightLine(NamedTuple):
    x: float  # of its direction, which has length 1
    y: float
    offset: float


@inlined
def distance(x: float, y: float, to_x: float, to_y: float) -> float:
    return math.sqrt((to_x - x) * (to_x - x) + (to_y - y) * (to_y - y))


@inlined
def ray_through(root: Root, corner: SearchEdge) -> SightLine:
    scale = 1 / (distance(root.x, root.y, corner.x, corner.y) + _TINY)
    x, y = (corner.x - root.x) * scale, (corner.y - root.y) * scale
    return SightLine(x, y, x * root.y - y * root.x)


@inlined
def ray_of(node: Cone, side: int) -> SightLine:
    if side == RIGHT:
        return SightLine(node.right_x, node.right_y, node.right_offset)
    return SightLine(node.left_x, node.left_y, node.left_offset)


@inlined
def set_ray(node: Cone, side: int, ray: SightLine) -> None:
    if side == RIGHT:
        node.right_x, node.right_y, node.right_offset = ray
    else:
        node.left_x, node.left_y, node.left_offset = ray


@inlined
def left_of(ray: SightLine, x: float, y: float) -> float:
    """Returns how far a point is to the left of a ray. It is negative on the right."""
    return ray.x * y - ray.y * x - ray.offset


@inlined
def share_at(ray: SightLine, start: SearchEdge, end: SearchEdge) -> float:
    """Returns where a ray crosses an edge, from 0 at its start to 1 at its end. The start is on the ray's left."""
    before, after = max(left_of(ray, start.x, start.y), 0.0), max(-left_of(ray, end.x, end.y), 0.0)
    return before / (before + after + _TINY)


@inlined
def crossing(ray: SightLine, start: SearchEdge, end: SearchEdge) -> tuple[float, float]:
    share = share_at(ray, start, end)
    return start.x + share * (end.x - start.x), start.y + share * (end.y - start.y)


@inlined
def reach(ray: SightLine, root: Root, start: SearchEdge, end: SearchEdge, share: float) -> float:
    """Returns the distance from a root to the point at which its ray crosses an edge."""
    x, y = start.x + share * (end.x - start.x), start.y + share * (end.y - start.y)
    return ray.x * (x - root.x) + ray.y * (y - root.y)


@inlined
def side_outside(node: Cone, x: float, y: float, tolerance: float) -> int:
    """Returns the side of a node's rays on which a point beyond its portal lies, or 0 if it is between them."""
    if left_of(ray_of(node, RIGHT), x, y) < -tolerance:
        return RIGHT
    return LEFT if left_of(ray_of(node, LEFT), x, y) > tolerance else 0


@inlined
def least_distance(node: Cone, root: Root, start: SearchEdge, end: SearchEdge, x: float, y: float) -> float:
    """Returns the length of the shortest line from a node's root to a point that touches the node's interval."""
    along_x, along_y = end.x - start.x, end.y - start.y
    beyond = along_x * (y - start.y) - along_y * (x - start.x)
    if beyond < 0:  # the line must come back, so it is as long as one to the point's mirror image
        scale = 2 * beyond / (along_x * along_x + along_y * along_y)
        x, y = x + scale * along_y, y - scale * along_x
    side = side_outside(node, x, y, 0.0)
    if side == 0:
        return distance(root.x, root.y, x, y)
    ray = ray_of(node, side)
    bend_x, bend_y = crossing(ray, start, end)
    return ray.x * (bend_x - root.x) + ray.y * (bend_y - root.y) + distance(bend_x, bend_y, x, y)
