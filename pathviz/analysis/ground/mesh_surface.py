"""The `Surface` of a navmesh. A mesh says where a unit's centre may be, so only buildings need its radius."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pathviz.analysis.ground.surface import SQUEEZE, Destination, DistanceField, Obstacle, Surface
from pathviz.records import NONE, Floats, Ints, Mask, Table
from pathviz.search.mesh.field import MeshField
from pathviz.search.pather import Pather
from pathviz.world.buildings import gates_among
from pathviz.world.ground import Point, Rect
from pathviz.world.mesh.areas import AreaRules, mesh_under
from pathviz.world.mesh.carving import Footprint, carved, footprints_of
from pathviz.world.mesh.changes import changed_areas
from pathviz.world.mesh.navmesh import Navmesh, with_heights
from pathviz.world.mesh.queries import MeshPlace
from pathviz.world.outlines.outline import floor_of

MESH_EDGE = "the navmesh's edge"


class MeshSurface(Surface):
    has_map = True

    def __init__(self, mesh: Navmesh, buildings: Mapping[str, Rect]) -> None:
        self.mesh, self.buildings, self._identity = mesh, buildings, (id(buildings) if buildings else 0, id(mesh))
        self.scale, self.least_cost = mesh.metre, mesh.least_cost
        self.has_costs = any(cost != 1 for cost in mesh.area_costs.values())

    def under(self, area_rules: AreaRules) -> "MeshSurface":
        return MeshSurface(mesh_under(self.mesh, area_rules), self.buildings) if area_rules else self

    def compute_field(self, to: Destination, standing: Floats | None, pather: Pather) -> DistanceField:
        circles = () if standing is None else tuple(map(tuple, standing.tolist()))
        mesh = _without_obstacles(self, to.radius, circles) if self.buildings or circles else self.mesh
        ends, reach = places_at_goal(mesh, to.point, to.reach)
        return _MeshDistances(to, mesh, MeshField(mesh, ends, to.counts_costs), reach)

    def carved_for(self, radius: float) -> Navmesh:
        """Returns the mesh without the ground that the buildings keep a unit of this radius from."""
        return _without_obstacles(self, radius, ())

    def heights_of(self, building: Rect) -> tuple[float, float]:
        return heights_stopped(self.mesh, building)

    def costs_at(self, points: Floats) -> Floats | float:
        if not (self.has_costs and len(self.mesh.cells.cells)):
            return 1
        return np.asarray(self.mesh.cells.cells["cost"][self.mesh.locate(points)["cell"]])

    def areas_changed_since(self, other: Surface) -> list[Rect]:
        if not isinstance(other, MeshSurface):
            return [self.mesh.bounds]
        return super().areas_changed_since(other) + changed_areas(other.mesh, self.mesh)

    def are_steps_blocked(self, start: Floats, steps: Floats, radius: float, walls: int) -> Mask:
        place = self.mesh.locate(start)
        walks = self.mesh.walk(place[np.zeros(len(steps), int)], steps + np.array([place[0].x, place[0].y]))
        return np.asarray(
            (walks["has_arrived"] == 0) & bool(walls) | super().are_steps_blocked(start, steps, radius, walls)
        )

    def are_walled_off(self, starts: Floats, ends: Floats, walls: Ints) -> Mask:
        goals = self.mesh.locate(ends)
        walks = self.mesh.walk(self.mesh.locate(starts), np.column_stack([goals["x"], goals["y"]]))
        is_other_floor = (walks["cell"] != goals["cell"]) & ~np.isnan(ends[:, 2])
        is_walled_off = ((walks["has_arrived"] == 0) | is_other_floor) & (walls != 0)
        return np.asarray(is_walled_off | super().are_walled_off(starts, ends, walls))

    def obstacle_between(
        self, start: Floats | Point, end: Floats | Point, walls: int, radius: float = 0
    ) -> Obstacle | None:
        places = self.mesh.locate(start)
        place, walk = places[0], self.mesh.walk(places, with_heights(end))[0]
        if walk.has_arrived or not walls:
            return super().obstacle_between(start, end, walls, radius)
        x, y = place.x + (end[0] - place.x) * walk.share, place.y + (end[1] - place.y) * walk.share
        return super().obstacle_between((start[0], start[1]), (x, y), walls, radius) or Obstacle(MESH_EDGE, Rect(x, y))


def building_heights(mesh: Navmesh, buildings: Sequence[Rect]) -> list[float]:
    """Returns the height of the floor that each building stands on: the nearest to its own, or else the lowest."""
    heights: list[float] = mesh.locate(np.array([one.centre for one in buildings]).reshape(-1, 2))["z"].tolist()
    for number, building in enumerate(() if mesh.is_flat else buildings):
        floor = floor_of(building)
        if floor is not None and abs(floor - heights[number]) > mesh.headroom:
            near = np.append(_floors_near(mesh, building), heights[number])
            heights[number] = float(near[np.abs(near - floor).argmin()])
    return heights


def heights_stopped(mesh: Navmesh, rect: Rect) -> tuple[float, float]:
    """Returns the heights between which a building stops units. Those on another floor pass over it or under it."""
    [floor], heights, step = building_heights(mesh, [rect]), _floors_near(mesh, rect), mesh.tolerances.step
    below = -math.inf if floor_of(rect) is None else heights[heights < floor - mesh.headroom].max(initial=-math.inf)
    return float(below) + step, float(heights[heights > floor + mesh.headroom].min(initial=math.inf)) - step


def _floors_near(mesh: Navmesh, rect: Rect) -> Floats:
    """Returns the height of each cell that is under a building, over it or beside it."""
    return np.asarray(mesh.places_near(rect.centre, math.hypot(rect.width, rect.height) / 2)[1]["z"])


@lru_cache(4)
def _without_obstacles(surface: MeshSurface, radius: float, circles: tuple[tuple[float, ...], ...]) -> Navmesh:
    """Returns the mesh with the buildings and some standing units cut out. Gates count as open."""
    mesh, gates, margin = surface.mesh, gates_among(surface.buildings), SQUEEZE * radius
    rects = [rect for name, rect in surface.buildings.items() if name not in gates]
    floors = zip(rects, building_heights(mesh, rects), strict=True)
    buildings = [one for rect, height in floors for one in footprints_of(rect, margin, height)]
    return carved(mesh, buildings + [Footprint.round(Rect(x, y), margin + size, z) for x, y, z, size in circles])


def places_at_goal(mesh: Navmesh, goal: Floats, reach: float) -> tuple[Table[MeshPlace], float]:
    """Returns the place in each cell at which a unit has reached a goal, and how far from the goal those may be.

    A goal that is off the mesh is reached at the nearest edge.
    """
    nearest = mesh.locate(goal)[0]
    if nearest.cell == NONE:
        return MeshPlace.table(0), reach
    reach = max(reach, nearest.outside)
    places = mesh.places_near(goal, reach + mesh.tolerances.seam)[1]
    if np.isnan(goal[2]):
        return places, reach
    rises = np.abs(places["z"] - nearest.z)
    return places[(rises <= max(reach, mesh.tolerances.step)) | (places["cell"] == nearest.cell)], reach


@dataclass(frozen=True, eq=False)
class _MeshDistances(DistanceField):
    mesh: Navmesh
    field: MeshField
    reach: float

    @property
    def size(self) -> int:
        return self.field.size

    def distances(self, points: Floats) -> Floats:
        return np.asarray(np.maximum(self.field.routes_from(self.mesh.locate(points))["distance"] - self.reach, 0))

    def _aims(self, points: Floats) -> Floats:
        routes = self.field.routes_from(self.mesh.locate(points))
        has_route = np.isfinite(routes["distance"]) & (routes["distance"] > self.reach)
        return np.where(has_route[:, None], np.column_stack([routes["x"], routes["y"]]), super()._aims(points))
