"""The path that the exact search has found, with its heights and its corridor."""

from dataclasses import dataclass

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Floats, Ints, Mask, Record, Table
from pathviz.search.mesh.rays import LEFT, left_of, ray_of
from pathviz.search.mesh.state import ConeKind, MeshSearchMemory, Root
from pathviz.world.mesh.cells import Cells
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.queries import height_in_cell

_STRAIGHT = 1e-7  # the sine of an angle that is only rounding


@dataclass(frozen=True, eq=False)
class MeshPath:
    mesh: Navmesh
    length: float  # seen from above, but with each link at its length in three axes
    points: Floats  # x, y and height: the ends, each turn, each end of a link, and each place where the slope changes
    is_link: Mask  # for each leg, from one point to the next
    cells: Ints  # that it goes through, in order
    portals: Ints  # the edge of each of those cells by which it enters; NONE at the start and after a link
    spans: Floats  # how far it goes in each of those cells

    @property
    def polygons(self) -> Ints:
        """The path's corridor, as indices into `Navmesh.polygons`."""
        polygons = self.mesh.cells.cells["polygon"][self.cells]
        return np.asarray(polygons[np.diff(polygons, prepend=NONE) != 0])


class PathMark(Record):
    """A root of a path, or the point at which the path crosses a portal."""

    x: float
    y: float
    z: float
    cell: int  # in which the path goes on
    portal: int  # NONE for a root
    is_link_end: int


def path_found(mesh: Navmesh, search: MeshSearchMemory) -> MeshPath:
    """Returns the path of a search that has just reached its goal."""
    marks = PathMark.table(_trace_back(mesh.cells, search, PathMark.table(0)))
    _trace_back(mesh.cells, search, marks)
    marks = marks[::-1]
    is_entry = (marks["portal"] != NONE) | (marks["is_link_end"] != 0)
    is_entry[0] = True
    walked = np.hypot(np.diff(marks["x"]), np.diff(marks["y"])) * (marks["is_link_end"][1:] == 0)
    spans, entries = np.add.reduceat(walked, np.flatnonzero(is_entry)), marks[is_entry]
    points, is_link_end = _needed_points(marks, mesh.tolerances.exact)
    length = search.roots[search.nodes[search.counts[0].latest].root].g
    return MeshPath(mesh, float(length), points, is_link_end[1:], entries["cell"], entries["portal"], spans)


def _needed_points(marks: Table[PathMark], tolerance: float) -> tuple[Floats, Mask]:
    """Returns the points without those that lie on a straight line between two others, and which ones end a link."""
    points, is_link_end = np.column_stack([marks[axis] for axis in "xyz"]), marks["is_link_end"] != 0
    is_new = np.append(True, np.abs(np.diff(points, axis=0)).max(axis=1) > tolerance) | is_link_end
    goal, points, is_link_end = points[-1], points[is_new], is_link_end[is_new]
    if len(points) == 1:
        return np.array([points[0], goal]), np.zeros(2, bool)
    points[-1], legs = goal, np.diff(points, axis=0)
    directions = legs / np.maximum(np.linalg.norm(legs, axis=1), tolerance)[:, None]
    is_needed = np.ones(len(points), bool)
    is_needed[1:-1] = (
        (np.abs(np.diff(directions, axis=0)).max(axis=1) > _STRAIGHT) | is_link_end[1:-1] | is_link_end[2:]
    )
    return points[is_needed], is_link_end[is_needed]


@kernel
def _trace_back(mesh: Cells, search: MeshSearchMemory, marks: Table[PathMark]) -> int:
    """Writes as many of a path's marks as fit, from its goal back to its start. Returns how many there are."""
    goal = search.nodes[search.counts[0].latest]
    count, number, upcoming, ahead = 0, goal.parent, goal.root, search.roots[goal.root]
    while number != NONE:
        node = search.nodes[number]
        cell = mesh.edges[node.edge].cell
        while upcoming != node.root:
            ahead = search.roots[upcoming]
            count = _mark(mesh, marks, count, ahead.x, ahead.y, cell, NONE, False)
            upcoming = ahead.parent
        while node.left_part != NONE:
            is_left = left_of(ray_of(search.nodes[node.parent], LEFT), ahead.x, ahead.y) > 0
            node = search.nodes[node.left_part if is_left else node.parent]
        root = search.roots[node.root]
        if node.form == ConeKind.INSIDE:
            count = _mark(mesh, marks, count, root.x, root.y, cell, NONE, root.is_link_end != 0)
            upcoming = root.parent
        else:
            x, y = _entry_point(mesh, node.edge, root, ahead) if node.form == ConeKind.THROUGH else (root.x, root.y)
            count = _mark(mesh, marks, count, x, y, cell, node.edge, False)
        number = node.parent
    return count


@inner
def _entry_point(mesh: Cells, edge: int, root: Root, ahead: Root) -> tuple[float, float]:
    """Returns the point at which the leg between two roots crosses a portal."""
    start = mesh.edges[edge]
    end = mesh.edges[start.following]
    along_x, along_y = end.x - start.x, end.y - start.y
    before = along_y * (root.x - start.x) - along_x * (root.y - start.y)
    after = along_x * (ahead.y - start.y) - along_y * (ahead.x - start.x)
    share = before / (before + after) if before > 0 and after > 0 else 1.0
    return root.x + share * (ahead.x - root.x), root.y + share * (ahead.y - root.y)


@inner
def _mark(
    mesh: Cells, marks: Table[PathMark], count: int, x: float, y: float, cell: int, portal: int, is_link_end: bool
) -> int:
    if count < len(marks):
        mark = marks[count]
        mark.x, mark.y, mark.z = x, y, height_in_cell(mesh, cell, x, y)
        mark.cell, mark.portal, mark.is_link_end = cell, portal, is_link_end
    return count + 1
