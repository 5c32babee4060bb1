"""Compiled queries on a mesh's cells: which cell a point is in, how high that is, and how far a straight line gets."""

import math
from typing import NamedTuple

from pathviz.jit import inlined, inner, kernel
from pathviz.records import NONE, Floats, Record, Table
from pathviz.world.mesh.box_tree import FINISHED, ROOT, node_after, squared_distance
from pathviz.world.mesh.cells import Cells

# A unit's height is often not the mesh's: the mesh is coarser than the terrain, or the unit is placed by its middle.
# So in choosing a point's floor, a distance sideways counts for more than one in height, and a floor above the point
# for more than one below it.
_SIDEWAYS_WEIGHT, _ABOVE_WEIGHT = 3.0, 1.5
_ROUNDING = 1e-9  # of an edge's length
_FEW_CELLS = 64  # the longest walk that is tried before the tree is searched


class MeshPlace(Record):
    """The point of a mesh that is nearest to some other point."""

    cell: int  # NONE if the mesh has no cells, or the other point is not known
    x: float
    y: float
    z: float
    outside: float  # how far the other point is from the mesh on the ground's plane; 0 if it is on the mesh


class LineWalk(NamedTuple):
    """The result of walking along a straight line."""

    has_arrived: bool
    cell: int  # the last that it entered
    wall: int  # the edge that stopped it, or NONE
    share: float  # how much of the line it walked
    cost: float  # of what it walked, as a multiple of the line's length


@inner
def walk_line(mesh: Cells, cell: int, x: float, y: float, to_x: float, to_y: float, most_cells: int) -> LineWalk:
    """Walks from a point in a cell straight to another point, through portals, until it arrives or meets a wall."""
    dx, dy, share, cost = to_x - x, to_y - y, 0.0, 0.0
    for _ in range(most_cells):
        leaving = _exit_edge(mesh, cell, x, y, dx, dy)
        if leaving == NONE:  # the line has no length, or misses the cell by rounding
            return LineWalk(contains(mesh, cell, to_x, to_y), cell, NONE, share, mesh.cells[cell].cost)
        start = mesh.edges[leaving]
        end = mesh.edges[start.following]
        side_x, side_y = end.x - start.x, end.y - start.y
        depth = side_x * (to_y - start.y) - side_y * (to_x - start.x)
        if depth >= -_ROUNDING * (side_x * side_x + side_y * side_y) and contains(mesh, cell, to_x, to_y):
            return LineWalk(True, cell, NONE, 1.0, cost + (1 - share) * mesh.cells[cell].cost)
        crossing = ((start.x - x) * side_y - (start.y - y) * side_x) / (dx * side_y - dy * side_x)
        crossing = min(max(share, crossing), 1.0)
        share, cost = crossing, cost + (crossing - share) * mesh.cells[cell].cost
        if start.twin == NONE:
            return LineWalk(False, cell, leaving, share, cost)
        cell = mesh.edges[start.twin].cell
    return LineWalk(False, cell, NONE, share, cost)


@inner
def _exit_edge(mesh: Cells, cell: int, x: float, y: float, dx: float, dy: float) -> int:
    """Returns the edge by which a line leaves a cell. At a corner, it prefers a portal to a wall."""
    first, found = mesh.cells[cell].first, NONE
    start_side = _side_of_line(mesh.edges[first].x - x, mesh.edges[first].y - y, dx, dy)
    for edge in range(first, first + mesh.cells[cell].sides):
        end = mesh.edges[mesh.edges[edge].following]
        end_side = _side_of_line(end.x - x, end.y - y, dx, dy)
        if start_side <= 0 <= end_side and start_side < end_side:
            if mesh.edges[edge].twin != NONE:
                return edge
            found = edge
        start_side = end_side
    return found


@inlined
def _side_of_line(x: float, y: float, dx: float, dy: float) -> float:
    """Returns a number whose sign is the side of a direction that an offset is on. It is 0 within rounding."""
    side = dx * y - dy * x
    return side if abs(side) > _ROUNDING * (abs(dx * y) + abs(dy * x)) else 0.0


@inlined
def contains(mesh: Cells, cell: int, x: float, y: float) -> bool:
    first = mesh.cells[cell].first
    for edge in range(first, first + mesh.cells[cell].sides):
        start = mesh.edges[edge]
        end = mesh.edges[start.following]
        side_x, side_y = end.x - start.x, end.y - start.y
        if side_x * (y - start.y) - side_y * (x - start.x) < -_ROUNDING * (side_x * side_x + side_y * side_y):
            return False
    return True


@inner
def nearest_in_cell(mesh: Cells, cell: int, x: float, y: float) -> tuple[float, float]:
    """Returns the point of a cell that is nearest to a point, on the ground's plane."""
    if contains(mesh, cell, x, y):
        return x, y
    first, least, best_x, best_y = mesh.cells[cell].first, math.inf, x, y
    for edge in range(first, first + mesh.cells[cell].sides):
        start = mesh.edges[edge]
        end = mesh.edges[start.following]
        side_x, side_y = end.x - start.x, end.y - start.y
        share = ((x - start.x) * side_x + (y - start.y) * side_y) / max(side_x * side_x + side_y * side_y, 1e-300)
        share = min(max(share, 0.0), 1.0)
        near_x, near_y = start.x + share * side_x, start.y + share * side_y
        squared = (near_x - x) ** 2 + (near_y - y) ** 2
        if squared < least:
            least, best_x, best_y = squared, near_x, near_y
    return best_x, best_y


@inner
def height_in_cell(mesh: Cells, cell: int, x: float, y: float) -> float:
    """Returns the height at a point of a cell, which is taken to be a fan of flat triangles round its first corner."""
    first = mesh.cells[cell].first
    hub = mesh.edges[first]
    height, deepest = hub.z, -math.inf
    for edge in range(first + 1, first + mesh.cells[cell].sides - 1):
        one, other = mesh.edges[edge], mesh.edges[edge + 1]
        area = (one.x - hub.x) * (other.y - hub.y) - (one.y - hub.y) * (other.x - hub.x)
        if area <= 0:
            continue
        of_one = ((x - hub.x) * (other.y - hub.y) - (y - hub.y) * (other.x - hub.x)) / area
        of_other = ((one.x - hub.x) * (y - hub.y) - (one.y - hub.y) * (x - hub.x)) / area
        depth = min(of_one, of_other, 1 - of_one - of_other)
        if depth > deepest:
            height, deepest = hub.z + of_one * (one.z - hub.z) + of_other * (other.z - hub.z), depth
    return height


@kernel
def locate_points(mesh: Cells, points: Floats, places: Table[MeshPlace], headroom: float) -> None:
    for i in range(len(points)):
        locate_point(mesh, places[i], points[i, 0], points[i, 1], points[i, 2], headroom, 0.0)


@inner
def locate_point(mesh: Cells, place: MeshPlace, x: float, y: float, z: float, headroom: float, slack: float) -> bool:
    """Moves a place to the nearest place on the mesh to a point. A height of NaN stands for the lowest floor.

    The place comes as where the point was a moment ago, or with a cell of NONE. It stays on its floor if it can walk
    from there to within `slack` of the point, and the height is then within `headroom` of the floor's or is NaN.
    Returns True in that case.
    """
    if len(mesh.cells) == 0 or not math.isfinite(x + y):
        place.cell, place.x, place.y, place.z, place.outside = NONE, x, y, z, math.inf
        return False
    walked_to = NONE
    if place.cell != NONE:
        before = place.z
        if _walk_to(mesh, place, x, y, slack):
            if not abs(place.z - z) > headroom:
                return True
            walked_to = place.cell
        z = before if math.isnan(z) else z
    place.cell = _nearest_cell(mesh, x, y, z)
    place.x, place.y = nearest_in_cell(mesh, place.cell, x, y)
    if not _walk_to(mesh, place, x, y, 0.0):  # on a slope, the nearest cell may be beside the one under the point
        place.z = height_in_cell(mesh, place.cell, place.x, place.y)
        place.outside = math.hypot(place.x - x, place.y - y)
    return place.cell == walked_to


@inner
def _walk_to(mesh: Cells, place: MeshPlace, x: float, y: float, slack: float) -> bool:
    """Moves a place to a point, or to within `slack` of it, if that is a short and straight walk."""
    cell, near_x, near_y, outside = place.cell, x, y, 0.0
    if not contains(mesh, cell, x, y):
        cell = walk_line(mesh, cell, place.x, place.y, x, y, _FEW_CELLS).cell
        near_x, near_y = nearest_in_cell(mesh, cell, x, y)
        outside = math.sqrt((near_x - x) ** 2 + (near_y - y) ** 2)
        if outside > slack:
            return False
    place.cell, place.x, place.y, place.outside = cell, near_x, near_y, outside
    place.z = height_in_cell(mesh, cell, near_x, near_y)
    return True


@inner
def _nearest_cell(mesh: Cells, x: float, y: float, z: float) -> int:
    tree, number = mesh.tree, ROOT
    while 2 * number < len(tree):  # a first guess, so that most of the tree can be skipped
        is_second_nearer = squared_distance(tree[2 * number + 1], x, y) < squared_distance(tree[2 * number], x, y)
        number = 2 * number + is_second_nearer
    best = tree[number].entry
    least, lowest = _weighted_distance(mesh, best, x, y, z)
    for is_under_point in (True, False):  # the cells under the point usually leave nothing nearer to look for
        number = ROOT
        while number != FINISHED:
            is_near = _SIDEWAYS_WEIGHT**2 * squared_distance(tree[number], x, y) <= (0.0 if is_under_point else least)
            if is_near and 2 * number < len(tree):
                number *= 2
                continue
            if is_near and tree[number].entry != NONE:
                squared, height = _weighted_distance(mesh, tree[number].entry, x, y, z)
                if squared < least or (squared == least and height < lowest):
                    best, least, lowest = tree[number].entry, squared, height
            number = node_after(number)
    return best


@inner
def _weighted_distance(mesh: Cells, cell: int, x: float, y: float, z: float) -> tuple[float, float]:
    """Returns the squared, weighted distance from a point to a cell, and the cell's height there."""
    near_x, near_y = nearest_in_cell(mesh, cell, x, y)
    height = height_in_cell(mesh, cell, near_x, near_y)
    rise = 0.0 if math.isnan(z) else max(z - height, _ABOVE_WEIGHT * (height - z))
    return _SIDEWAYS_WEIGHT**2 * ((near_x - x) ** 2 + (near_y - y) ** 2) + rise * rise, height


@kernel
def project_points(mesh: Cells, points: Floats, places: Table[MeshPlace]) -> None:
    """Fills in each place as the point of its own `cell` that is nearest to the matching point."""
    for i in range(len(points)):
        place = places[i]
        place.x, place.y = nearest_in_cell(mesh, place.cell, points[i, 0], points[i, 1])
        place.z = height_in_cell(mesh, place.cell, place.x, place.y)
        place.outside = math.hypot(place.x - points[i, 0], place.y - points[i, 1])


class LineEnd(Record):
    """A `LineWalk`, as a row of a table."""

    has_arrived: int
    cell: int
    wall: int
    share: float
    cost: float


@kernel
def walk_lines(mesh: Cells, starts: Table[MeshPlace], targets: Floats, ends: Table[LineEnd]) -> None:
    for i in range(len(starts)):
        start, end, walk = starts[i], ends[i], LineWalk(False, NONE, NONE, 0.0, 0.0)
        if start.cell != NONE:
            walk = walk_line(mesh, start.cell, start.x, start.y, targets[i, 0], targets[i, 1], len(mesh.cells) + 1)
        end.has_arrived, end.cell, end.wall, end.share, end.cost = walk
