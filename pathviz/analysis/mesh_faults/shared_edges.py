"""Finds edges that three or more polygons share."""

import numpy as np

from pathviz.analysis.mesh_faults.faults import Faults, Grouped, MeshCheck, from_zero, greatest_of_each
from pathviz.analysis.mesh_faults.shapes import have_no_surface
from pathviz.world.graphs import components
from pathviz.world.mesh.polygons import next_corners, owners

_TEXT = "{} share one edge, but an edge joins only two polygons, so units cannot cross to all of them"


def find_shared_edges(check: MeshCheck) -> Faults:
    """Returns a fault for each run of such edges. A copy of a polygon, or one that is only a line, does not count."""
    polygons = check.mesh.polygons
    owner, following = owners(polygons.counts), next_corners(polygons.counts)
    ends = np.sort(np.column_stack([check.points, check.points[following]]), axis=1)
    edges = np.flatnonzero((ends[:, 0] != ends[:, 1]) & ~have_no_surface(check)[owner])
    keys = from_zero(ends[edges, 0] * len(ends) + ends[edges, 1])
    sharing = np.bincount(Grouped.distinct(keys, check.shapes[owner[edges]]).faults)[keys]
    edges, sharing = edges[sharing > 2], sharing[sharing > 2]
    faults = from_zero(components(len(ends), ends[edges])[ends[edges, 0]])
    lines = np.stack([polygons.corners[edges], polygons.corners[following[edges]]], axis=1)
    lengths = np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1)
    longest = greatest_of_each(faults, lengths)
    return Faults(
        "shared_edge",
        "",
        lambda _: _TEXT,
        lines[longest].mean(axis=1),
        np.bincount(faults, lengths / sharing).astype(float),
        Grouped.distinct(faults, owner[edges]),
        Grouped(faults, lines),
    )
