"""Exact shortest paths on a navmesh: one at a time, step by step, or many at once.

    start, goal = mesh.locate([(1, 2, 0), (30, 4, 3)])
    path = shortest_path(mesh, start, goal)

A length is measured from above, except that a link counts with its length in three axes. Area costs play no part. Each
search has its own memory, so any thread may start one.
"""

from typing import NamedTuple

import numpy as np

from pathviz.records import Floats, Ints, Mask, Table
from pathviz.search.mesh.layout import are_connected, layout_of
from pathviz.search.mesh.path import MeshPath, path_found
from pathviz.search.mesh.polyanya import answer_queries
from pathviz.search.mesh.state import MeshQuery, MeshSearchMemory, MeshSearchStatus, doubled, new_memory
from pathviz.search.mesh.steps import SearchInterval, intervals_of
from pathviz.world.graphs import spread
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.queries import MeshPlace, project_points

MOST_NODES = 4_000_000  # of one search, which then takes about 550 MB
_NO_BUDGET = 2**62


class MeshLengths(NamedTuple):
    lengths: Floats  # infinite where no path was found
    expansions: Ints
    is_too_large: Mask  # the search was given up at `MOST_NODES`


class MeshSearch:
    """One search, which can be stepped."""

    def __init__(self, mesh: Navmesh, start: MeshPlace, goal: MeshPlace) -> None:
        self.mesh = mesh
        ends = MeshPlace.table(2)
        ends[0], ends[1] = start, goal
        self._memory = _run(_memory_for(mesh, ends[:1], ends[1:]), 0)

    @property
    def status(self) -> MeshSearchStatus:
        return MeshSearchStatus(self._memory.queries[0].status)

    @property
    def expansions(self) -> int:
        return int(self._memory.queries[0].expansions)

    def advance(self, expansions: int = _NO_BUDGET) -> MeshSearchStatus:
        """Expands this many more nodes. By default, it searches to the end."""
        self._memory = _run(self._memory, expansions)
        return self.status

    def nodes(self) -> Table[SearchInterval]:
        """Returns every node so far, in the order in which they were opened."""
        return intervals_of(self.mesh, self._memory)

    def path(self) -> MeshPath | None:
        return path_found(self.mesh, self._memory) if self.status is MeshSearchStatus.FOUND else None


def shortest_path(mesh: Navmesh, start: MeshPlace, goal: MeshPlace) -> MeshPath | None:
    """Returns the shortest path between two places. It is None if there is none, or if the search is too large."""
    search = MeshSearch(mesh, start, goal)
    search.advance()
    return search.path()


def shortest_lengths(mesh: Navmesh, starts: Table[MeshPlace], goals: Table[MeshPlace]) -> MeshLengths:
    """Returns the length of the shortest path from each start to the matching goal."""
    queries = _run(_memory_for(mesh, starts, goals), _NO_BUDGET).queries
    return MeshLengths(queries["length"], queries["expansions"], queries["status"] == MeshSearchStatus.TOO_LARGE)


def nearest_reachable(mesh: Navmesh, start: MeshPlace, point: Floats) -> Table[MeshPlace]:
    """Returns the one place nearest to an x, y and height that a unit can get to. A height of NaN is ignored."""
    pieces = mesh.cells.cells["piece"]
    backwards = pieces[mesh.link_steps()["cell"]][:, ::-1]
    is_reached = spread(np.arange(pieces.max() + 1) == pieces[start.cell], backwards)[pieces]
    places = MeshPlace.table(int(is_reached.sum()))
    places["cell"] = np.flatnonzero(is_reached)
    project_points(mesh.cells, np.tile(point, (len(places), 1)), places)
    nearest = int(np.hypot(places["outside"], np.nan_to_num(places["z"] - point[2])).argmin())
    return places[nearest : nearest + 1]


def _memory_for(mesh: Navmesh, starts: Table[MeshPlace], goals: Table[MeshPlace]) -> MeshSearchMemory:
    queries = MeshQuery.table(len(starts))
    for name in ("x", "y", "cell"):
        queries[name], queries[f"goal_{name}"] = starts[name], goals[name]
    queries["length"] = np.inf
    queries["status"][~are_connected(mesh, starts["cell"], goals["cell"])] = MeshSearchStatus.NO_PATH
    return new_memory(layout_of(mesh), queries)


def _run(memory: MeshSearchMemory, budget: int) -> MeshSearchMemory:
    """Runs the kernel, and gives it larger tables whenever it has filled them."""
    while (budget := answer_queries(memory, budget)) > 0 and (query := memory.counts[0].query) < len(memory.queries):
        if len(memory.nodes) < MOST_NODES:
            memory = doubled(memory)
        else:
            memory.queries[query].status = MeshSearchStatus.TOO_LARGE
    return memory
