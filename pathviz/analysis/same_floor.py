"""Finds places on the same floor of a mesh as some others."""

import numpy as np

from pathviz.records import Floats, Table
from pathviz.world.mesh.navmesh import Navmesh, with_heights
from pathviz.world.mesh.queries import MeshPlace, project_points


def places_towards(mesh: Navmesh, starts: Table[MeshPlace], targets: Floats) -> Table[MeshPlace]:
    """Returns the place at each target that a straight walk reaches. If a wall is in the way, it is at that wall."""
    places = MeshPlace.table(len(starts))
    places["cell"] = mesh.walk(starts, np.asarray(targets)[:, :2])["cell"]
    project_points(mesh.cells, with_heights(targets), places)
    return places
