"""A small, fine grid of the places round a point at which one unit could stand.

It is the same on tiles, on a navmesh and with no map, and it knows of standing units. So it answers what a distance
field of the whole map is too coarse or too slow for: is there room here, and can a unit get to it?
"""

import math

import numpy as np

from pathviz.analysis.ground.mesh_surface import MeshSurface
from pathviz.analysis.ground.surface import SQUEEZE, Surface, separations
from pathviz.records import Floats, Ints, Mask, ranges
from pathviz.world.buildings import buildings_touching, gates_among
from pathviz.world.graphs import components
from pathviz.world.ground import Rect

_RIM = np.array([(math.cos(angle), math.sin(angle)) for angle in np.arange(8) * math.tau / 8])
_OFF_MESH = 0.05  # radii by which a place may miss a navmesh
_FLOOR_NODES = 3  # spacings in height, beyond which a point is not on the floor of a node


class StandingRoom:
    """Tests where a unit of one size could stand."""

    def __init__(self, surface: Surface, radius: float, on_tiles: float, walls: int, others: Floats) -> None:
        """`on_tiles` is the part of the radius that counts on tiles. `others` has each x, y, height and radius."""
        self.surface, self.radius, self._on_tiles, self.walls, self._others = surface, radius, on_tiles, walls, others

    def at(self, points: Floats) -> tuple[Floats, Mask]:
        """Returns the points, each moved to the floor that is nearest in height, and True where there is room."""
        if isinstance(self.surface, MeshSurface) and self.walls:
            places = self.surface.mesh.locate(points)
            points = np.column_stack([points[:, :2], places["z"]])
            has_room = places["outside"] <= _OFF_MESH * self.radius
        elif self.surface.has_map:
            rims = points[:, None, :2] + SQUEEZE * self._on_tiles * _RIM
            is_blocked = self.surface.are_blocked(rims.reshape(-1, 2), self.walls)
            has_room = np.asarray(~is_blocked.reshape(-1, len(_RIM)).any(axis=1))
        else:
            has_room = np.ones(len(points), bool)
        if self.walls:
            has_room[has_room] = ~self._touch_buildings(points[has_room])
        has_room[has_room] = ~touch_circles(points[has_room], self.radius, self._others)
        return points, has_room

    def _touch_buildings(self, points: Floats) -> Mask:
        touches, gates = np.zeros(len(points), bool), gates_among(self.surface.buildings)
        if not (len(points) and self.surface.has_shapes):
            return touches
        low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
        area = Rect(*low.tolist(), *(high - low).tolist()).widened(self.radius)
        for name, building in buildings_touching(self.surface.buildings, area).items():
            if name not in gates:
                lowest, highest = self.surface.heights_of(building)
                is_on_its_floor = ~((points[:, 2] < lowest) | (points[:, 2] > highest))
                touches |= is_on_its_floor & (building.distance_to(*points[:, :2].T) < SQUEEZE * self.radius)
        return touches


def touch_circles(points: Floats, radius: float, circles: Floats) -> Mask:
    """True for the points at which a unit would overlap any of some circles, each an x, y, height and radius."""
    touches, order = np.zeros(len(points), bool), np.argsort(points[:, 0], kind="stable")
    reaches = SQUEEZE * (circles[:, 3] + radius)
    firsts, ends = np.searchsorted(points[order, 0], [circles[:, 0] - reaches, circles[:, 0] + reaches])
    rows, which = order[ranges(firsts, ends - firsts)], np.arange(len(circles)).repeat(ends - firsts)
    touches[rows[separations(points[rows], circles[which, :3]) < reaches[which]]] = True
    return touches


class LocalGrid:
    """A square of nodes round a point. Open nodes with the same label are joined by a way inside the square."""

    def __init__(self, room: StandingRoom, centre: Floats, reach: float, spacing: float) -> None:
        self.spacing, self._half = spacing, math.ceil(reach / spacing)
        self._centre, self._side = centre, 2 * self._half + 1
        steps = np.arange(-self._half, self._half + 1) * spacing
        offsets = np.column_stack([np.tile(steps, self._side), steps.repeat(self._side), np.zeros(self._side**2)])
        self.points, self.is_open = room.at(centre + offsets)
        nodes = np.arange(self._side**2).reshape(self._side, self._side)
        across, down = (nodes[:, :-1], nodes[:, 1:]), (nodes[:-1], nodes[1:])
        edges = np.concatenate([np.stack(ends, axis=-1).reshape(-1, 2) for ends in (across, down)])
        edges = edges[self.is_open[edges].all(axis=1)]
        if isinstance(room.surface, MeshSurface) and room.walls:  # the two may be on different floors
            mesh, (starts, ends) = room.surface.mesh, self.points[edges.T]
            walks = mesh.walk(mesh.locate(starts), ends[:, :2])
            is_level = ~(np.abs(ends[:, 2] - starts[:, 2]) > mesh.tolerances.step + 2 * spacing)
            edges = edges[(walks["has_arrived"] != 0) & is_level]
        self._labels = components(len(self.points), edges)

    def are_reached(self, ends: Floats, starts: Floats) -> Mask:
        """True for each of `ends` to which a way leads from any of `starts`."""
        nodes, is_open = self._nodes_at(starts)
        reached = self._labels[nodes[is_open]]
        nodes, is_open = self._nodes_at(ends)
        return np.asarray((np.isin(self._labels[nodes], reached) & is_open).any(axis=1))

    def nodes_reached(self, starts: Floats) -> Floats:
        """Returns the points of the open nodes to which a way leads from any of `starts`."""
        nodes, is_open = self._nodes_at(starts)
        return self.points[self.is_open & np.isin(self._labels, self._labels[nodes[is_open]])]

    def _nodes_at(self, points: Floats) -> tuple[Ints, Mask]:
        """Returns the four nodes round each point, and which of them are open and on the point's floor."""
        first = np.floor((points[:, :2] - self._centre[:2]) / self.spacing).astype(np.int64) + self._half
        corners = first[:, None] + ((0, 0), (0, 1), (1, 0), (1, 1))
        nodes = corners.clip(0, self._side - 1) @ (1, self._side)
        is_inside = ((corners >= 0) & (corners < self._side)).all(axis=2)
        is_other_floor = np.abs(self.points[nodes, 2] - points[:, None, 2]) > _FLOOR_NODES * self.spacing
        return nodes, is_inside & self.is_open[nodes] & ~is_other_floor
