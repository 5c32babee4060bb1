"""Places as text, in the game's own coordinates."""

import math

from pathviz.timeline.space import Space
from pathviz.world.mesh.navmesh import Navmesh


def _number(value: float) -> str:
    return f"{round(float(value), 2) + 0.0:.12g}"


def height_text(space: Space, height: float) -> str:
    """Returns a height with the name of the game's axis, such as "y 3.6"."""
    return f"{space.up} {_number(space.up_of(height))}"


def point_text(space: Space, x: float, y: float, height: float = math.nan) -> str:
    """Returns a point in the order of the game's axes, such as "x 12.5, y 3.6, z 40". It may have no height."""
    axes = [f"{axis} {_number(value)}" for axis, value in zip(space.plane, space.to_world(x, y), strict=True)]
    return ", ".join(sorted(axes if math.isnan(height) else [*axes, height_text(space, height)]))


def cell_facts(mesh: Navmesh, cell: int) -> dict[str, str]:
    """Returns the polygon, area, floor and island of a cell. The last two are left out if the mesh has only one."""
    polygon = mesh.cells.cells[cell].polygon
    area = int(mesh.polygons.areas[polygon])
    facts = {"polygon": str(mesh.polygons.ids[polygon]), "area": str(area)}
    if area in mesh.area_costs:
        facts["area"] += f" (cost {mesh.area_costs[area]:g})"
    return facts | {name: str(of[cell]) for name, of in (("floor", mesh.floors), ("island", mesh.islands)) if of.any()}
