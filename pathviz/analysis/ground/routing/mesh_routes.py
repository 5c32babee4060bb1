"""Best routes on one navmesh.

The exact search serves one start and a few ends, and does not count costs. A field from the goal serves the rest: a
mesh with costs, a goal with many places in reach, and a goal that many units share.
"""

import math
from collections import Counter

import numpy as np
from cachetools import LRUCache

from pathviz import limits
from pathviz.analysis.ground.mesh_surface import places_at_goal
from pathviz.analysis.ground.routing.mesh_sight import MeshSight
from pathviz.analysis.ground.surface import Destination
from pathviz.records import NONE, Floats, Mask, Table
from pathviz.search.mesh.field import MeshField
from pathviz.search.mesh.layout import are_connected
from pathviz.search.mesh.shortest import shortest_lengths, shortest_path
from pathviz.world.mesh.navmesh import Navmesh
from pathviz.world.mesh.queries import MeshPlace

_CACHE_BYTES = 64 * limits.MEGABYTE
_MOST_ENDS = 24  # that the exact search tries in turn
_SHARED = 16  # routes to one goal, after which a field is quicker
_GOALS_COUNTED = 10_000
_STRAIGHT = 1e-6  # the sine of an angle that is only rounding


class MeshRoutes:
    def __init__(self, mesh: Navmesh) -> None:
        self._mesh, self._sight, self._least_cost = (
            mesh,
            MeshSight(mesh),
            float(mesh.cells.cells["cost"].min(initial=1e30)),
        )
        self._has_costs = bool((mesh.cells.cells["cost"] != 1).any())
        self._fields: LRUCache[tuple[Destination, float], MeshField] = LRUCache(_CACHE_BYTES, _size_of)
        self._asked: Counter[tuple[Destination, float]] = Counter()

    def route(self, start: Floats, to: Destination, slack: float) -> tuple[Floats, float] | None:
        """Returns the points and the cost. A goal off the mesh is reached within `slack` of the nearest edge."""
        goal = to.x, to.y, math.nan if to.z is None else to.z
        cost = self._sight.cost_between(start, goal)
        if cost <= self._least_cost * (1 + 1e-9):
            return self._sight.points.copy(), cost * math.hypot(to.x - start[0], to.y - start[1])
        places = self._sight.places.copy()
        if places[0].cell == NONE or places[1].cell == NONE:
            return None
        if (found := self._search(places, to, slack)) is None:
            return None
        points, is_link, cost = found
        if places[0].outside > to.radius:
            points, is_link = np.vstack([points[:1], points]), np.append(False, is_link)
            cost += places[0].outside
        points[0, :2] = start[:2]
        return _without_straights(points, is_link, self._mesh.tolerances.exact), cost

    def _search(self, places: Table[MeshPlace], to: Destination, slack: float) -> tuple[Floats, Mask, float] | None:
        """Returns a route's points, which of its legs are links, and its cost."""
        mesh, key = self._mesh, (to, slack)
        if (field := self._fields.get(key)) is None:
            if len(self._asked) > _GOALS_COUNTED:
                self._asked.clear()
            self._asked[key] += 1
            outside = places[1].outside
            reach = outside + slack if outside > to.reach else to.reach
            is_plain = reach <= 2 * to.radius and outside == 0 and (to.z is not None or mesh.is_flat)
            ends = places[1:] if is_plain else places_at_goal(mesh, to.point, reach)[0]
            if not are_connected(mesh, places["cell"][:1].repeat(len(ends)), ends["cell"]).any():
                return None
            few = ends if is_plain else self._distinct(ends)
            if len(few) <= _MOST_ENDS and self._asked[key] <= _SHARED and not self._has_costs:
                lengths = shortest_lengths(mesh, places[np.zeros(len(few), int)], few).lengths if len(few) > 1 else 0
                path = shortest_path(mesh, places[0], few[int(np.argmin(lengths + few["outside"]))])
                if path is not None:
                    return path.points, path.is_link, path.length
            field = self._fields[key] = MeshField(mesh, ends, self._has_costs)
        return field.route_from(places[:1])

    def _distinct(self, ends: Table[MeshPlace]) -> Table[MeshPlace]:
        """Returns the end that is nearest to the goal, and those from which a unit cannot walk straight to that one."""
        nearest = int(ends["outside"].argmin())
        walks = self._mesh.walk(ends, np.tile((ends[nearest].x, ends[nearest].y), (len(ends), 1)))
        is_distinct: Mask = (walks["has_arrived"] == 0) | (walks["cell"] != ends[nearest].cell)
        is_distinct[nearest] = True
        return ends[is_distinct]


def _without_straights(points: Floats, is_link: Mask, tolerance: float) -> Floats:
    """Returns the points without those at which a route goes straight on, seen from above. The ends of links stay."""
    rows, links = points.tolist(), [*is_link.tolist(), False]
    kept = rows[:1]
    for i in range(1, len(rows) - 1):
        (from_x, from_y, _), (x, y, _), (to_x, to_y, _) = kept[-1], rows[i], rows[i + 1]
        before, after = math.hypot(x - from_x, y - from_y), math.hypot(to_x - x, to_y - y)
        turn = abs((x - from_x) * (to_y - y) - (y - from_y) * (to_x - x))
        is_back = (x - from_x) * (to_x - x) + (y - from_y) * (to_y - y) < 0
        if (
            links[i - 1]
            or links[i]
            or (min(before, after) > tolerance and (is_back or turn > _STRAIGHT * before * after))
        ):
            kept.append(rows[i])
    return np.array([*kept, rows[-1]])


def _size_of(field: MeshField) -> int:
    return min(1000 + field.size, _CACHE_BYTES // 2)
