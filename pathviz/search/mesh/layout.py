"""A mesh's cells, with what the exact search needs to know of them: corners, dead ends, links and connectivity."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pathviz.jit import kernel
from pathviz.records import NONE, Int32, Ints, Mask, Record, Table
from pathviz.world.graphs import spread
from pathviz.world.mesh.cells import Cells
from pathviz.world.mesh.navmesh import Navmesh, points_of
from pathviz.world.mesh.polygons import first_corners
from pathviz.world.mesh.queries import MeshPlace

_ON_A_LINE = 1e-9  # metres; a point this near to a line is on it
_ROUNDING = 16 * np.finfo(np.float64).eps  # of the largest coordinate
_LAYOUTS_KEPT = 4


class SearchEdge(Record):
    """A `MeshEdge`, under the same index."""

    x: float
    y: float
    following: Int32
    preceding: Int32
    twin: Int32
    cell: Int32
    vertex: Int32
    dead_end: Int32  # the cell behind it, if the only way out of there is back through this edge; or NONE
    is_corner: int  # a wall ends at its first vertex, so a path may turn there
    length: float


class SearchCell(Record):
    first: Int32  # edge
    way_out: Int32  # the edge that leads out of the dead end that the cell is in, or NONE
    first_link: Int32  # the links that start in it are consecutive
    links: Int32


class LinkWay(Record):
    """One direction of an off-mesh link."""

    x: float
    y: float
    to_x: float
    to_y: float
    to_cell: int
    length: float  # in three axes, so never less than the distance that the heuristic measures


class SearchLayout(NamedTuple):
    edges: Table[SearchEdge]
    cells: Table[SearchCell]
    links: Table[LinkWay]
    vertices: int
    room: int  # the most nodes, or roots, that one expansion can add
    tolerance: float  # a point this near to a line is on it


@lru_cache(_LAYOUTS_KEPT)
def layout_of(mesh: Navmesh) -> SearchLayout:
    source, steps = mesh.cells, mesh.link_steps()
    steps = steps[np.argsort(steps["cell"][:, 0], kind="stable")]
    edges, cells = _edges(source), SearchCell.table(len(source.cells))
    cells["first"], cells["way_out"] = source.cells["first"], NONE
    cells["links"] = np.bincount(steps["cell"][:, 0], minlength=len(cells))
    cells["first_link"] = first_corners(cells["links"])
    _mark_dead_ends(edges, cells, np.bincount(edges["cell"][edges["twin"] != NONE], minlength=len(cells)))
    room = 4 * int((source.cells["sides"] + cells["links"]).max(initial=0) + 2)
    tolerance = float(_ON_A_LINE * mesh.metre + _ROUNDING * np.abs(mesh.extremes[:, :2]).max())
    return SearchLayout(edges, cells, _links(steps), int(edges["vertex"].max(initial=NONE)) + 1, room, tolerance)


def _edges(source: Cells) -> Table[SearchEdge]:
    edges, vertices = SearchEdge.table(len(source.edges)), source.edges["vertex"]
    for name in ("x", "y", "following", "twin", "cell", "vertex"):
        edges[name] = source.edges[name]
    edges["preceding"][edges["following"]] = np.arange(len(edges))
    edges["is_corner"], edges["dead_end"] = np.isin(vertices, vertices[source.walls]), NONE
    edges["length"] = np.hypot(*(edges[axis][edges["following"]] - edges[axis] for axis in "xy"))
    return edges


def _links(steps: Table[MeshPlace]) -> Table[LinkWay]:
    links, ends = LinkWay.table(len(steps)), points_of(steps)
    (links["x"], links["to_x"]), (links["y"], links["to_y"]) = steps["x"].T, steps["y"].T
    links["to_cell"], links["length"] = steps["cell"][:, 1], np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    return links


@kernel
def _mark_dead_ends(edges: Table[SearchEdge], cells: Table[SearchCell], portals: Ints) -> None:
    """Marks each cell that has one portal and no link, and then each cell that has one portal besides those."""
    for first in range(len(cells)):
        cell = first
        while portals[cell] == 1 and cells[cell].links == 0:
            edge = cells[cell].first
            while edges[edge].twin == NONE or edges[edge].dead_end != NONE:
                edge = edges[edge].following
            entrance = edges[edges[edge].twin]
            cells[cell].way_out, entrance.dead_end, portals[cell] = edge, cell, 0
            cell = entrance.cell
            portals[cell] -= 1


def are_connected(mesh: Navmesh, starts: Ints, goals: Ints) -> Mask:
    """True where portals and links lead from a start cell to the matching goal cell. A cell of NONE leads nowhere."""
    is_connected, pieces = (starts != NONE) & (goals != NONE), mesh.cells.cells["piece"]
    apart = np.flatnonzero(is_connected)
    apart = apart[pieces[starts[apart]] != pieces[goals[apart]]]
    is_connected[apart] = False
    if len(apart) and len(steps := pieces[mesh.link_steps()["cell"]]):
        apart = apart[mesh.islands[starts[apart]] == mesh.islands[goals[apart]]]
        for piece in np.unique(pieces[goals[apart]]):
            asked = apart[pieces[goals[apart]] == piece]
            is_connected[asked] = spread(np.arange(pieces.max() + 1) == piece, steps)[pieces[starts[asked]]]
    return np.asarray(is_connected)
