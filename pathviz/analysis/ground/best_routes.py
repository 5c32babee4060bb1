"""The best route for one unit that is alone on the ground."""

from typing import NamedTuple

import numpy as np

from pathviz.analysis.ground.distance_fields import DistanceFields
from pathviz.analysis.ground.surface import Destination, Surface, separations
from pathviz.records import Floats


class BestRoute(NamedTuple):
    # The start, each corner and the end, as rows of x, y and height. It is pulled tight, so it bends only at corners.
    # The end is the goal, whatever the reach. If that is in a wall or a building, it is where the unit can stand.
    points: Floats
    cost: float  # of the whole of it: its length, weighted by the ground's costs with 1 for the usual cost


class RouteFinder:
    """Finds best routes: the cheapest where the ground has costs, and otherwise the shortest. Not thread-safe."""

    def __init__(self) -> None:
        self._fields = DistanceFields()

    def route(self, surface: Surface, start: Floats, to: Destination) -> BestRoute | None:
        """Returns the best route from a point, or None if none leads to within the destination's reach."""
        field, points = self._fields.field(surface, to._replace(counts_costs=surface.has_costs)), [start]
        if not np.isfinite(cost := float(field.distances(start[None])[0])):
            return None
        while surface.obstacle_between(points[-1], to.point, to.walls) and len(points) < 200:
            points.append(points[-1] + np.append(field.headings(points[-1][None])[0] * surface.scale, 0))
        line = np.array([*points, to.point])
        return BestRoute(line, cost if surface.has_costs else float(separations(line[1:], line[:-1]).sum()))
