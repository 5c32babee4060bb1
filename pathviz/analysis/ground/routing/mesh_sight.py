"""The quick answer on a navmesh: whether the straight line is the best route."""

import math
from typing import NamedTuple

import numpy as np

from pathviz.jit import KernelCaller, kernel
from pathviz.records import NONE, Floats, Table
from pathviz.world.mesh.cells import Cells
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.queries import MeshPlace, height_in_cell, locate_point, walk_line


class _SightQuery(NamedTuple):
    mesh: Cells
    points: Floats  # the start and the goal
    places: Table[MeshPlace]  # the nearest to each
    cost: Floats  # of the straight line, for each unit of its length; infinite if a unit cannot walk it
    headroom: float
    step: float


class MeshSight:
    def __init__(self, mesh: Navmesh) -> None:
        self.points, self.places, self._cost = np.zeros((2, 3)), MeshPlace.table(2), np.zeros(1)
        heights = float(mesh.headroom), float(mesh.tolerances.step)
        self._caller = KernelCaller(_SightQuery(mesh.cells, self.points, self.places, self._cost, *heights))

    def cost_between(self, start: Floats, goal: tuple[float, float, float]) -> float:
        """Returns the mean cost of the straight line, or infinity. It sets `places`, and the heights of `points`."""
        self.points[0], self.points[1] = start, goal
        self._caller.call(_look)
        return float(self._cost[0])


@kernel
def _look(query: _SightQuery) -> None:
    mesh, points, start, goal = query.mesh, query.points, query.places[0], query.places[1]
    for i in range(2):
        query.places[i].cell = NONE
        locate_point(mesh, query.places[i], points[i, 0], points[i, 1], points[i, 2], query.headroom, 0.0)
    is_any_floor, query.cost[0] = math.isnan(points[1, 2]), math.inf
    points[0, 2], points[1, 2] = start.z, goal.z
    if start.cell != NONE and goal.cell != NONE and goal.outside == 0:
        walk = walk_line(mesh, start.cell, start.x, start.y, goal.x, goal.y, len(mesh.cells) + 1)
        height = height_in_cell(mesh, walk.cell, goal.x, goal.y)
        if walk.has_arrived and (is_any_floor or abs(height - goal.z) <= query.step):
            query.cost[0], points[1, 2] = walk.cost, height
