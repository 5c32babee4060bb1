"""The mesh as one unit may use it, if that unit has rules of its own for some areas."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from pathviz.records import Floats, Ints
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.polygons import WALL, Polygons

AreaRules = tuple[tuple[int, float], ...]  # pairs of an area and the unit's own cost for it
BARRED = math.inf  # the cost of an area that the unit may not enter
_MESHES_KEPT = 32


def barred_only(rules: AreaRules) -> AreaRules:
    return tuple(rule for rule in rules if rule[1] == BARRED)


@lru_cache(_MESHES_KEPT)
def mesh_under(mesh: Navmesh, rules: AreaRules) -> Navmesh:
    """Returns the mesh without its barred polygons and links, and with the unit's own costs.

    Rules that change nothing give the same mesh. So do rules that leave no ground, since no route could be measured.
    """
    polygons, barred = mesh.polygons, [area for area, _ in barred_only(rules)]
    present = set(np.unique(polygons.areas).tolist())
    costs = {area: cost for area, cost in rules if area in present and cost != BARRED}
    is_same = not np.isin(barred, [*present, *polygons.links["area"]]).any()
    if present <= {*barred} or (is_same and all(mesh.area_costs.get(area, 1) == costs[area] for area in costs)):
        return mesh
    parts = tuple(_without(part, barred) for part in mesh.parts)
    return replace(mesh, parts=parts, area_costs={**mesh.area_costs, **costs})


def costs_under(mesh: Navmesh, rules: AreaRules, cells: Ints) -> Floats:
    """Returns what a unit pays for these cells of the whole mesh. A barred one has its usual cost."""
    own = mesh.cells.cells[cells]
    areas, costs = mesh.polygons.areas[own["polygon"]], np.array(own["cost"])
    for area, cost in rules:
        if cost != BARRED:
            costs[areas == area] = cost
    return costs


def _without(polygons: Polygons, areas: list[int]) -> Polygons:
    is_kept, is_link_kept = ~np.isin(polygons.areas, areas), ~np.isin(polygons.links["area"], areas)
    if is_kept.all() and is_link_kept.all():
        return polygons
    is_corner_kept, numbers = is_kept.repeat(polygons.counts), np.where(is_kept, is_kept.cumsum() - 1, WALL)
    joins = np.where(polygons.joins < 0, polygons.joins, numbers[polygons.joins.clip(0)])
    return Polygons(
        polygons.corners[is_corner_kept],
        polygons.counts[is_kept],
        joins[is_corner_kept],
        polygons.areas[is_kept],
        polygons.ids[is_kept],
        polygons.links[is_link_kept],
    )
