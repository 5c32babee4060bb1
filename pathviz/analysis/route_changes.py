"""Decides which changes to the ground affect a unit's route. Only those excuse a detour, a repath or giving up.

A change affects a route if it alters the cost of the best route from where the unit then stood to its goal. That test
needs two distance fields, which is slow. So changes are only recorded as they happen, and are tested when a detector is
about to report the unit.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from pathviz import limits
from pathviz.analysis.ground.distance_fields import surface_of
from pathviz.analysis.ground.surface import DistanceField, Surface
from pathviz.analysis.ground.tile_surface import DEEPEST
from pathviz.analysis.units.situation import Situation
from pathviz.records import Array, Floats
from pathviz.timeline.frames import Frame

_NOTICEABLE = 0.25  # tiles, or metres on a navmesh, by which a route's cost must change
_MOST_BYTES = 64 * limits.MEGABYTE  # of the changes that are remembered; the oldest are then forgotten
_CHANGE_BYTES = 1000  # of a change, apart from its arrays
_SAMPLES = 200  # points tested along a straight route, when there is no map


class UnitAtChange(NamedTuple):
    """A unit's position and progress when the ground changed."""

    change: "GroundChange"
    point: Floats
    walked: float  # the total distance
    cost: float  # the same, weighted by the costs of the tiles


@dataclass(frozen=True, eq=False)
class GroundChange:
    """A change to the ground between two checks, with the positions of the units that had goals after it."""

    time: float
    before: Surface
    after: Surface
    areas: Floats  # left, top, right and bottom
    ids: Array
    units: Floats  # x, y, height, how far it had walked, and the cost of that

    @property
    def size(self) -> int:
        return _CHANGE_BYTES + self.areas.nbytes + self.ids.nbytes + self.units.nbytes

    def unit_at(self, unit: int) -> UnitAtChange | None:
        row = int(np.searchsorted(self.ids, unit))
        if row == len(self.ids) or self.ids[row] != unit:
            return None
        return UnitAtChange(self, self.units[row, :3], *self.units[row, 3:].tolist())

    def distances_to(self, places: Floats) -> Floats:
        """Returns the distance from each area to a place, or to each of many."""
        points = places[..., None, :2]
        outside = np.maximum(np.maximum(self.areas[:, :2] - points, points - self.areas[:, 2:]), 0)
        return np.asarray(np.hypot(outside[..., 0], outside[..., 1]))


class RouteChanges:
    def __init__(self) -> None:
        self._changes: deque[GroundChange] = deque()
        self._bytes = 0
        self._forgotten: GroundChange | None = None  # the latest that is no longer kept

    def note(self, before: Frame, now: Situation, walked: Floats, cost: Floats) -> None:
        """Records any change to the ground since the previous check."""
        earlier = surface_of(before)
        if earlier == now.surface or not (rects := now.surface.areas_changed_since(earlier)):
            return
        areas, has_goal = np.array(rects, float), ~np.isnan(now.goals[:, 0])
        areas[:, 2:] += areas[:, :2]
        units = np.column_stack([now.points, walked, cost])[has_goal]
        self._changes.append(GroundChange(now.time, earlier, now.surface, areas, now.ids[has_goal], units))
        self._bytes += self._changes[-1].size
        while self._bytes > _MOST_BYTES:
            self._forgotten = self._changes.popleft()
            self._bytes -= self._forgotten.size

    def has_any_since(self, times: Floats) -> Array:
        latest = self._changes[-1] if self._changes else self._forgotten
        return times < (latest.time if latest else -np.inf)

    def last_rerouting(self, now: Situation, row: int, since: float) -> UnitAtChange | None:
        """Returns the latest change after this time that affected a unit's route, with where the unit then was."""
        route, unit = _RouteHistory(now, row), int(now.ids[row])
        for change in self._since(since):
            if (then := change.unit_at(unit)) is None:
                return None
            if route.is_affected(change, then.point):
                return then
        # A change that is too old to be tested is assumed to have affected the route.
        return self._forgotten.unit_at(unit) if self._forgotten and self._forgotten.time > since else None

    def excuses_stopping(self, now: Situation, row: int, since: float) -> bool:
        """True if, after this time, the unit's goal was demolished or built over, or its way was shut for a while."""
        reach, route = np.nan_to_num(now.ranges[row]) + now.arrival_margins[row], _RouteHistory(now, row)
        return any(
            change.distances_to(now.goals[row]).min() <= reach or math.isinf(route.cost(change.before, now.points[row]))
            for change in self._since(since)
        )

    def _since(self, time: float) -> Iterator[GroundChange]:
        """Yields the changes after this time, newest first."""
        return takewhile(lambda change: change.time > time, reversed(self._changes))


class _RouteHistory:
    """Tests one unit's route against the changes to the ground, newest first.

    No route through a point is shorter than going straight there and straight on to the goal. So a change that is too
    far off for the route's length cannot affect it, and needs no new distance field.
    """

    def __init__(self, now: Situation, row: int) -> None:
        self._now, self._row = now, row
        self._field: DistanceField | None = None  # for the oldest ground that has been tested
        self._place = np.zeros(2)
        self._shortest_via = math.inf  # a lower bound for a route from `_place` through any skipped change

    def cost(self, surface: Surface, point: Floats, is_fine: bool = False) -> float:
        return float(self._field_on(surface, is_fine).distances(point[None])[0])

    def is_affected(self, change: GroundChange, point: Floats) -> bool:
        place, goal, radius = point[:2], self._now.goals[self._row], self._now.radii[self._row]
        if not change.after.has_map:  # the route is then taken to be straight
            reach = 2 * radius + math.dist(place, goal) / _SAMPLES
            return bool(change.distances_to(np.linspace(place, goal, _SAMPLES)).min() <= reach)
        field, scale = self._field or self._field_on(change.after), change.after.scale
        via = float((change.distances_to(place) + change.distances_to(goal)).min())
        self._shortest_via = min(self._shortest_via - math.dist(place, self._place), via)
        self._field, self._place = field, place
        least_length = self._shortest_via - field.to.reach - DEEPEST * scale - 4 * radius
        if least_length * min(change.before.least_cost, change.after.least_cost) > field.distances(point[None])[0]:
            return False
        # The first rotated building brings a finer grid, which by itself changes every distance a little.
        is_fine = change.after.has_shapes != change.before.has_shapes
        after, before = self.cost(change.after, point, is_fine), self.cost(change.before, point, is_fine)
        self._field, self._shortest_via = self._field_on(change.before), math.inf
        return not math.isclose(before, after, abs_tol=_NOTICEABLE * scale)

    def _field_on(self, surface: Surface, is_fine: bool = False) -> DistanceField:
        to = self._now.destination(self._row, surface)
        to = to._replace(counts_costs=surface.under(to.area_rules).has_costs, is_fine=is_fine)
        return self._now.distance_fields.field(surface, to)
