"""The records that the exact search works on."""

from enum import IntEnum
from typing import NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from pathviz.records import Int16, Int32, Record, Table
from pathviz.search.mesh.layout import LinkWay, SearchCell, SearchEdge, SearchLayout

_FIRST_NODES = 16_384

_Row = TypeVar("_Row", bound=Record)


class MeshSearchStatus(IntEnum):
    SEARCHING = 0
    FOUND = 1
    NO_PATH = 2
    TOO_LARGE = 3  # the search needs more nodes than it may keep


class ConeKind(IntEnum):
    THROUGH = 0  # the root sees into the cell through an interval of a portal
    ON_PORTAL = 1  # the root is on the portal, and so sees all of the cell
    INSIDE = 2  # the root is the start or a link's end, and is in the cell
    GOAL = 3  # the root is the goal


class ConeState(IntEnum):
    OPEN = 0
    EXPANDED = 1
    MERGED = 2  # it and its neighbour have become one wider node
    PRUNED = 3  # a shorter way to all of its interval has been found


class Root(Record):
    """A point at which a path starts, turns, takes a link or ends."""

    x: float
    y: float
    g: float
    parent: Int32  # the root before it on the path
    slot: Int32  # its place in `best_roots`, or NONE if it has no rivals
    is_link_end: int


class Cone(Record):
    """A search node: the paths that go straight from a root into a cell, between a right ray and a left ray."""

    f: float
    root: Int32
    edge: Int32  # the cell's edge by which they enter; any of its edges if the root is inside
    parent: Int32  # the node that it came from; or, after a merge, its right part
    left_part: Int32  # NONE unless it comes from a merge
    closed_at: Int32  # the number of expansions when it left the open list
    form: Int16  # a ConeKind
    state: Int16  # a ConeState
    right_x: float
    right_y: float
    right_offset: float
    left_x: float
    left_y: float
    left_offset: float
    left_limit: float  # the node is of no use once the way to its portal's left end is shorter than this
    right_limit: float


class VertexWay(Record):
    """The shortest way to a vertex that has been seen so far."""

    g: float
    query: int  # 1 more than the number of the query that saw it


class OpenCone(Record):
    f: float
    node: int


class MeshQuery(Record):
    """A start and a goal, and then the answer."""

    x: float
    y: float
    cell: int
    goal_x: float
    goal_y: float
    goal_cell: int
    status: int  # a MeshSearchStatus
    length: float
    expansions: int


class ConeCounts(Record):
    """The progress of the searches, and how much of each table is in use."""

    query: int  # the one being answered
    has_begun: int
    nodes: int
    roots: int
    listed: int  # entries of the heap
    latest: int  # the node that was expanded last; the goal's, once that is found
    tolerance: float
    room: int


class MeshSearchMemory(NamedTuple):
    """All that a search reads and writes. Nothing is cleared between queries: an old index is checked before use."""

    edges: Table[SearchEdge]
    cells: Table[SearchCell]
    links: Table[LinkWay]
    queries: Table[MeshQuery]
    counts: Table[ConeCounts]
    nodes: Table[Cone]
    roots: Table[Root]
    heap: Table[OpenCone]
    ways: Table[VertexWay]
    best_roots: NDArray[np.int32]  # for each way of turning at each vertex, and then for each link's end
    newest_nodes: NDArray[np.int32]  # on each edge
    goal_marks: NDArray[np.int32]  # for each cell of a dead end: 1 more than the last query whose goal lay behind it


def new_memory(layout: SearchLayout, queries: Table[MeshQuery]) -> MeshSearchMemory:
    counts, size = ConeCounts.table(), _FIRST_NODES + layout.room
    counts["tolerance"], counts["room"] = layout.tolerance, layout.room
    return MeshSearchMemory(
        layout.edges,
        layout.cells,
        layout.links,
        queries,
        counts,
        _uncleared(Cone, size),
        _uncleared(Root, size),
        _uncleared(OpenCone, size),
        VertexWay.table(layout.vertices),
        np.zeros(2 * layout.vertices + len(layout.links), np.int32),
        np.zeros(len(layout.edges), np.int32),
        np.zeros(len(layout.cells), np.int32),
    )


def doubled(memory: MeshSearchMemory) -> MeshSearchMemory:
    """Returns the same search, with room for twice as many nodes."""
    size = 2 * len(memory.nodes)
    larger = memory._replace(
        nodes=_uncleared(Cone, size), roots=_uncleared(Root, size), heap=_uncleared(OpenCone, size)
    )
    for old, new in ((memory.nodes, larger.nodes), (memory.roots, larger.roots), (memory.heap, larger.heap)):
        new[: len(old)].view(np.uint8)[:] = old.view(np.uint8)  # as bytes, because numpy would copy each field apart
    return larger


def _uncleared(kind: type[_Row], rows: int) -> Table[_Row]:
    """Returns a table whose rows cost nothing until they are written."""
    return cast("Table[_Row]", np.empty(rows, kind.dtype))
