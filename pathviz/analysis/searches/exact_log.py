"""The exact search of a navmesh as a log, so that it is stepped and drawn like any other search on a graph."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pathviz.records import NONE, Floats, Ints, Mask, Table
from pathviz.search.mesh.path import MeshPath
from pathviz.search.mesh.shortest import MeshSearch
from pathviz.search.mesh.state import ConeState, MeshSearchStatus
from pathviz.search.mesh.steps import SearchInterval, interval_points
from pathviz.timeline.graph_log import GraphEvent, GraphLog
from pathviz.timeline.nodes import NodeAction
from pathviz.timeline.paths import SearchRecord
from pathviz.timeline.space import Space
from pathviz.world.mesh.navmesh import Navmesh, points_of

Point3 = tuple[float, float, float]


@dataclass(frozen=True, eq=False, kw_only=True)
class ExactLog(GraphLog):
    """A node is a root and an interval of an edge that the root sees. Its place is the middle of the interval."""

    fans: Floats  # indexed [node, root or right end or left end, axis]
    polygon_ids: Ints  # of the polygon that each node leads into
    status: MeshSearchStatus
    path: MeshPath | None

    @cached_property
    def numbers(self) -> tuple[Mask, Ints]:
        return np.ones(len(self.polygon_ids), bool), self.polygon_ids

    def label(self, node: int, space: Space) -> str:
        return f"into {int(self.polygon_ids[node]) % 2**64}"


def exact_search(mesh: Navmesh, start: Point3, goal: Point3, time: float, space: Space) -> SearchRecord:
    """Searches between the places of a mesh that are nearest to two points. Costs are in the game's own unit."""
    ends = mesh.locate([start, goal])
    search = MeshSearch(mesh, ends[0], ends[1])
    status, nodes = search.advance(), search.nodes()
    fans = np.stack([interval_points(nodes, which) for which in ("root", "right", "left")], axis=1)
    log = ExactLog(
        _events_of(nodes, status is MeshSearchStatus.FOUND, space.tile_size),
        fans[:, 1:].mean(axis=1),
        ("",) * len(nodes),
        fans=fans,
        polygon_ids=mesh.polygons.ids[mesh.cells.cells["polygon"][nodes["cell"]]],
        status=status,
        path=search.path(),
    )
    (x, y, height), (to_x, to_y, to_height) = points_of(ends).tolist()
    return SearchRecord(time, NONE, (x, y), (to_x, to_y), graph=log, heights=(height, to_height))


def _events_of(nodes: Table[SearchInterval], has_arrived: bool, scale: float) -> Table[GraphEvent]:
    """Returns the events in order. A node that is merged or pruned is closed without being expanded."""
    states, everyone = nodes["state"], np.arange(len(nodes))
    expanded = np.flatnonzero(states == ConeState.EXPANDED)
    dropped = np.flatnonzero((states != ConeState.EXPANDED) & (states != ConeState.OPEN))
    last = expanded[np.argsort(nodes["closed_at"][expanded])[-1:]] if has_arrived else expanded[:0]
    parts = {NodeAction.EXPAND: expanded, NodeAction.REACH: everyone, NodeAction.CLOSE: dropped, NodeAction.END: last}
    acts, subjects = np.repeat([*parts], [*map(len, parts.values())]), np.concatenate([*parts.values()])
    steps = np.where(acts == NodeAction.REACH, nodes["opened_at"][subjects], nodes["closed_at"][subjects])
    order = np.argsort(steps, kind="stable")
    events, rows = GraphEvent.table(len(order)), nodes[subjects[order]]
    events["act"], events["node"], events["parent"] = acts[order], subjects[order], rows["parent"]
    events["g"], events["f"], events["h"] = rows["g"] * scale, rows["f"] * scale, np.nan
    return events
