"""Finds off-mesh links with an end that lands on no polygon."""

import numpy as np

from pathviz.analysis.mesh_faults.faults import Faults, Grouped, MeshCheck
from pathviz.records import NONE
from pathviz.world.mesh.navmesh import points_of
from pathviz.world.mesh.polygons import link_ends


def find_dangling_links(check: MeshCheck) -> Faults:
    """Returns a fault for each such link, at its loose end. Its polygon is the one nearest to that end."""
    mesh = check.mesh
    ends, is_loose = link_ends(mesh.polygons.links), mesh.link_places["cell"] == NONE
    links = np.arange(len(ends))
    places = ends[links, is_loose.argmax(axis=1)]
    nearest = mesh.locate(places)
    distances, is_known = np.linalg.norm(points_of(nearest) - places, axis=1), nearest["cell"] != NONE

    def text(link: int) -> str:
        which = "both ends" if is_loose[link].all() else "its start" if is_loose[link, 0] else "its end"
        hint = f"; {{}} is the nearest, {check.length(distances[link])} away" if is_known[link] else ""
        return f"link {link} has {which} off the mesh, so no unit can take it{hint}"

    polygons = Grouped(links[is_known], mesh.cells.cells["polygon"][nearest["cell"][is_known]])
    return Faults("dangling_link", "", text, places, distances, polygons, Grouped(links, ends), is_loose.any(axis=1))
