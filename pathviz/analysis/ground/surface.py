"""The questions that analysis may ask of the ground, and their answers for a run that has no map.

`TileSurface` and `MeshSurface` answer them for tiles and for navmeshes. A *point* is a row of x, y and height. Only a
navmesh reads the height, to choose between floors, and it may be NaN or left out.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pathviz.errors import quoted
from pathviz.records import Array, Floats, Ints, Mask
from pathviz.search.pather import Pather
from pathviz.world.buildings import buildings_touching, changed_buildings, gates_among
from pathviz.world.ground import Point, Rect
from pathviz.world.mesh.areas import AreaRules
from pathviz.world.outlines.corners import first_crossing
from pathviz.world.outlines.outline import corners_of

SQUEEZE = 0.9  # of its radius, by which a unit keeps off buildings and other units; it may brush them
_MOST_SAMPLES = 2000  # points tested along one line
_FAR = 1e30
_BESIDE_RADII = 3  # a unit whose centre is this near to a building is beside it


class Destination(NamedTuple):
    x: float
    y: float
    reach: float  # a unit this near has arrived
    radius: float  # of the unit
    walls: int  # the bits of Ground.blocked that stop the unit
    z: float | None = None  # None for whichever floor is nearest
    counts_costs: bool = False  # distances are then weighted by the ground's costs, with 1 for the usual cost
    whole_radius: float = 0  # for the outlines of buildings, if `radius` is only what counts on tiles
    is_fine: bool = False  # on tiles, it asks for a node at every half tile
    area_rules: AreaRules = ()  # the unit's own, on a navmesh

    @property
    def point(self) -> Floats:
        return np.array([self.x, self.y, math.nan if self.z is None else self.z])


class Obstacle(NamedTuple):
    name: str
    rect: Rect
    is_building: bool = False


@dataclass(frozen=True, eq=False)
class DistanceField:
    """The distances to one destination. In this base class they are straight lines."""

    to: Destination

    @property
    def size(self) -> int:
        """The memory of its arrays, in bytes."""
        return 0

    def distances(self, points: Floats) -> Floats:
        return np.asarray(np.maximum(np.hypot(*(points[:, :2] - self.to[:2]).T) - self.to.reach, 0))

    def headings(self, points: Floats) -> Floats:
        """Returns unit vectors along the shortest route, or straight at the goal if there is no route."""
        offsets = self._aims(points) - points[:, :2]
        return np.asarray(offsets / np.maximum(np.hypot(*offsets.T), 1e-9)[:, None])

    def _aims(self, points: Floats) -> Floats:
        return np.broadcast_to(np.array(self.to[:2]), (len(points), 2))


@dataclass(frozen=True, eq=False)
class _FieldToBuilding(DistanceField):
    """The distances to a goal that a building covers. A unit has reached it on any side of the building."""

    inner: DistanceField
    building: Rect
    heights: tuple[float, float]

    @property
    def size(self) -> int:
        return self.inner.size

    def distances(self, points: Floats) -> Floats:
        radius, heights = self.to.whole_radius or self.to.radius, points[:, 2:]
        apart = self.building.distance_to(points[:, 0], points[:, 1])
        is_on_its_floor = ~((heights < self.heights[0]) | (heights > self.heights[1])).any(axis=1)
        beside = np.where((apart <= _BESIDE_RADII * radius) & is_on_its_floor, np.maximum(apart - radius, 0), np.inf)
        return np.minimum(self.inner.distances(points), beside)

    def _aims(self, points: Floats) -> Floats:
        return self.inner._aims(points)


class Surface:
    """The ground of one moment. Two are equal if they are of the same map and buildings."""

    has_map = False
    scale: float = 1  # the length of a tile, or on a navmesh of about a metre
    has_costs = False
    least_cost: float = 1  # of any ground, where the usual cost is 1

    def __init__(self, buildings: Mapping[str, Rect]) -> None:
        self.buildings, self._identity = buildings, (id(buildings), 0)

    @property
    def has_shapes(self) -> bool:
        """True if it has buildings that are not simply blocked tiles."""
        return bool(self.buildings)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Surface) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def under(self, area_rules: AreaRules) -> "Surface":
        """Returns the ground as a unit with these rules may use it. Only a navmesh has areas."""
        return self

    def compute_field(self, to: Destination, standing: Floats | None, pather: Pather) -> DistanceField:
        """Returns the distances to a destination. `standing` has the x, y, height and radius of units to go round."""
        return DistanceField(to)

    def ending_beside_buildings(self, field: DistanceField) -> DistanceField:
        """Returns the field, changed so that a goal in a building is reached anywhere beside that building."""
        x, y, z = field.to.point
        for building in self._shaped_buildings(Rect(x, y), field.to.walls).values():
            if building.distance_to(x, y) == 0:
                low, high = self.heights_of(building)
                if not (z < low or z > high):
                    return _FieldToBuilding(field.to, field, building, (low, high))
        return field

    def heights_of(self, building: Rect) -> tuple[float, float]:
        """Returns the heights between which a building stops units."""
        return -math.inf, math.inf

    def _shaped_buildings(self, area: Rect, walls: int) -> Mapping[str, Rect]:
        """Returns the buildings near an area that stop a unit, except those that are simply blocked tiles."""
        gates, near = gates_among(self.buildings), buildings_touching(self.buildings, area) if walls else {}
        return {name: one for name, one in near.items() if name not in gates}

    def costs_at(self, points: Floats) -> Floats | float:
        return 1

    def areas_changed_since(self, other: "Surface") -> list[Rect]:
        """Returns rectangles that cover all the ground and buildings in which the two differ."""
        names = changed_buildings(other.buildings, self.buildings, {}, {})
        return [one.buildings[name] for name in names for one in (other, self) if name in one.buildings]

    def are_blocked(self, places: Floats, walls: int) -> Mask:
        """True for each x and y that is in a wall."""
        low, high = places.min(axis=0, initial=_FAR), places.max(axis=0, initial=-_FAR)
        near = buildings_touching(self.buildings, Rect(*low.tolist(), *(high - low).clip(0).tolist()))
        is_inside, (xs, ys) = np.zeros(len(places), bool), places.T
        for one in near.values() if walls else ():
            is_in_box = (one.x <= xs) & (xs <= one.x + one.width) & (one.y <= ys) & (ys <= one.y + one.height)
            if is_in_box.any():  # an outline is slow to test, and a long line passes most of them by
                is_inside[is_in_box] |= one.distance_to(xs[is_in_box], ys[is_in_box]) == 0
        return is_inside

    def are_steps_blocked(self, start: Floats, steps: Floats, radius: float, walls: int) -> Mask:
        """True for each short step from a point that would take a unit into a wall."""
        rims = start[:2] + steps * (1 + 0.98 * radius / np.hypot(*steps.T))[:, None]
        return self.are_blocked(rims, walls)

    def are_walled_off(self, starts: Floats, ends: Floats, walls: Ints) -> Mask:
        """True where the map has a wall on the short, straight line from a point to its end."""
        lines = zip(starts[:, :2], (ends - starts)[:, :2], walls.tolist(), strict=True) if self.has_shapes else ()
        is_walled_off = [self._first_building(*line) is not None for line in lines]
        return np.array(is_walled_off or np.zeros(len(starts)), bool)

    def obstacle_near(self, at: Point, reach: float, walls: int) -> Obstacle | None:
        near = self._shaped_buildings(Rect(*at).widened(reach), walls)
        apart, name = min(
            ((float(one.distance_to(*np.array(at))), name) for name, one in near.items()), default=(math.inf, "")
        )
        if apart < reach:
            return building_obstacle(name, near[name])
        angles = np.arange(16) * math.tau / 16
        ring = np.column_stack([np.cos(angles), np.sin(angles)]) * reach
        return self._first_obstacle(np.add(at, np.vstack([(0, 0), ring / 2, ring])), walls)

    def obstacle_between(
        self, start: Floats | Point, end: Floats | Point, walls: int, radius: float = 0
    ) -> Obstacle | None:
        """Returns the first obstacle that a body of this radius would hit on a straight line."""
        start, way = np.asarray(start)[:2], np.subtract(end, start)[:2]
        length = float(np.hypot(*way))
        line = np.linspace(start, start + way, min(math.ceil(4 * length / self.scale) + 2, _MOST_SAMPLES))
        beside = way[::-1] * (-1, 1) / max(length, 1e-9) * radius * 0.98
        sides = (0, 1, -1) if radius else (0,)
        found = [self._first_obstacle(line + beside * side, walls) for side in sides]
        found += [self._first_building(start + beside * side, way, walls) for side in sides]
        return min(filter(None, found), key=lambda one: float(one.rect.distance_to(*start)), default=None)

    def _first_building(self, start: Floats, way: Floats, walls: int) -> Obstacle | None:
        """Returns the first building whose outline a straight way crosses. It may be too thin for samples to hit."""
        near = self._shaped_buildings(Rect(*np.minimum(start, start + way).tolist(), *np.abs(way).tolist()), walls)
        line = *start.tolist(), *way.tolist()
        near = {name: one for name, one in near.items() if _is_on_line(one, *line)}
        share, name = min(
            ((first_crossing(corners_of(one), start, way), name) for name, one in near.items()), default=(2, "")
        )
        return building_obstacle(name, near[name]) if share <= 1 else None

    def _first_obstacle(self, places: Floats, walls: int) -> Obstacle | None:
        if not (is_blocked := self.are_blocked(places, walls)).any():
            return None
        x, y = places[is_blocked.argmax()].tolist()
        for name, rect in buildings_touching(self.buildings, Rect(x, y)).items():
            if rect.distance_to(x, y) == 0:
                return building_obstacle(name, rect)
        return self._map_obstacle_at(x, y)

    def _map_obstacle_at(self, x: float, y: float) -> Obstacle | None:
        return None


def _is_on_line(box: Rect, x: float, y: float, way_x: float, way_y: float) -> bool:
    """True if the endless line through a point, in a direction, touches a box."""
    aside = (box.x + box.width / 2 - x) * way_y - (box.y + box.height / 2 - y) * way_x
    return abs(aside) <= (box.width * abs(way_y) + box.height * abs(way_x)) / 2 * (1 + 1e-9)


def building_obstacle(name: str, rect: Rect) -> Obstacle:
    return Obstacle(f"the building {quoted(name)}", rect, True)


def separations(points: Array, others: Floats) -> Floats:
    """Returns the distances between points on the ground's plane, or in height if that is known and is more.

    So a slope that units can walk adds nothing, but a point on another floor is never near.
    """
    offsets = points - others
    flat = np.hypot(offsets[..., 0], offsets[..., 1])
    return np.asarray(np.where(np.abs(offsets[..., 2]) > flat, np.abs(offsets[..., 2]), flat))
