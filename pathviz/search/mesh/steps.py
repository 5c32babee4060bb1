"""The nodes of an exact search, in a form that can be drawn and stepped through."""

import numpy as np

from pathviz.jit import kernel
from pathviz.records import NONE, Floats, Record, Table
from pathviz.search.mesh.rays import LEFT, RIGHT, crossing, ray_of
from pathviz.search.mesh.state import ConeKind, ConeState, MeshSearchMemory
from pathviz.world.mesh.cells import Cells
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.queries import height_in_cell

STILL_OPEN = 2**62


class SearchInterval(Record):
    """A node. After n expansions it is in the open list if `opened_at <= n < closed_at`.

    The interval of the start, of a link's end and of the goal is the root itself.
    """

    root_x: float
    root_y: float
    root_z: float
    right_x: float
    right_y: float
    right_z: float
    left_x: float
    left_y: float
    left_z: float
    g: float  # the length of the path up to the root
    f: float
    cell: int  # that it leads into
    parent: int  # the node whose expansion opened it; NONE for the start
    state: int  # a ConeState
    opened_at: int
    closed_at: int  # an expanded node is the one of this step, counted from 1


def interval_points(nodes: Table[SearchInterval], which: str) -> Floats:
    """Returns the x, y and height of each node's "root", "right" end or "left" end."""
    return np.column_stack([nodes[f"{which}_{axis}"] for axis in "xyz"])


def intervals_of(mesh: Navmesh, search: MeshSearchMemory) -> Table[SearchInterval]:
    intervals = SearchInterval.table(search.counts[0].nodes)
    _describe(mesh.cells, search, np.full(search.counts[0].roots, np.nan), intervals)
    was_listed = intervals["opened_at"] < intervals["closed_at"]  # the others were merged as soon as they were made
    numbers = np.append(was_listed.cumsum() - 1, NONE)
    intervals["parent"] = numbers[intervals["parent"]]
    return intervals[was_listed]


@kernel
def _describe(mesh: Cells, search: MeshSearchMemory, root_heights: Floats, intervals: Table[SearchInterval]) -> None:
    for number in range(len(intervals)):
        node, row = search.nodes[number], intervals[number]
        root, start = search.roots[node.root], search.edges[node.edge]
        end = search.edges[start.following]
        row.g, row.f, row.cell, row.state = root.g, node.f, start.cell, node.state
        row.parent = node.parent if node.left_part == NONE else intervals[max(node.parent, node.left_part)].parent
        row.opened_at = 0 if row.parent == NONE else intervals[row.parent].closed_at
        row.closed_at = STILL_OPEN if node.state == ConeState.OPEN else node.closed_at
        if np.isnan(root_heights[node.root]):  # a root's first node tells which cell it is in
            cell = row.cell if node.form == ConeKind.INSIDE else intervals[row.parent].cell
            root_heights[node.root] = height_in_cell(mesh, cell, root.x, root.y)
        row.root_x, row.root_y, row.root_z = root.x, root.y, root_heights[node.root]
        if node.form == ConeKind.THROUGH:
            row.right_x, row.right_y = crossing(ray_of(node, RIGHT), start, end)
            row.left_x, row.left_y = crossing(ray_of(node, LEFT), start, end)
        elif node.form == ConeKind.ON_PORTAL:
            row.right_x, row.right_y, row.left_x, row.left_y = end.x, end.y, start.x, start.y
        else:
            row.right_x, row.right_y, row.left_x, row.left_y = root.x, root.y, root.x, root.y
        row.right_z = height_in_cell(mesh, row.cell, row.right_x, row.right_y)
        row.left_z = height_in_cell(mesh, row.cell, row.left_x, row.left_y)
