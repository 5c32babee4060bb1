"""The floor cut, which hides everything above a height so that a lower floor can be seen."""

import math
from dataclasses import dataclass

import numpy as np

from pathviz.draw.floor_paths import raised_to_floor
from pathviz.render.mesh_model import MeshModel, Point3
from pathviz.timeline.frames import UnitRow
from pathviz.world.mesh.navmesh import Navmesh

_BELOW_A_FLOOR = 0.4  # of the mesh's headroom; the cut is this far under the floor that it hides


@dataclass
class FloorCut:
    height: float = math.inf  # as the user set it
    follows_unit: bool = True  # the selected unit may move the cut; setting it by hand ends that

    def set_by_hand(self, height: float) -> None:
        self.height, self.follows_unit = height, False

    def height_for(self, model: MeshModel, unit: UnitRow | None) -> float:
        """Returns the height to cut at, when this unit is selected."""
        if unit is None or not self.follows_unit:
            return self.height
        return self.showing(model, (unit.x, unit.y, unit.z), unit.radius)

    def showing(self, model: MeshModel, point: Point3, reach: float = 0) -> float:
        """Returns a cut that leaves a point in plain view. It is the user's own if that does."""
        if not model.has_cells or math.isnan(point[2]):
            return self.height
        highest = _cut_under_ceiling(model.mesh, point, reach)
        return self.height if point[2] < self.height <= highest else highest


def _cut_under_ceiling(mesh: Navmesh, point: Point3, reach: float) -> float:
    if mesh.is_flat:
        return math.inf
    heights, own = mesh.places_near(point, reach)[1]["z"], raised_to_floor(mesh, np.array([point]))[0]
    return float(heights[heights > own + mesh.headroom].min(initial=math.inf)) - _BELOW_A_FLOOR * mesh.headroom


def cuts_between_storeys(model: MeshModel) -> list[float]:
    """Returns the heights that the keys step through, from the lowest. The last is infinite, and hides nothing."""
    return [*(storey - _BELOW_A_FLOOR * model.mesh.headroom for storey in model.storeys[1:]), math.inf]
