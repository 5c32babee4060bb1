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
from pathviz.analysis.ground.distance_fields import DEEPEST, DistanceField
from pathviz.analysis.units.situation import Situation
from pathviz.records import Array, Floats
from pathviz.timeline.frames import Frame
from pathviz.world.buildings import changed_buildings
from pathviz.world.ground import CHEAPEST, USUAL_COST, Ground, Point, Rect

_NOTICEABLE = 0.25  # tiles by which a route's cost must change
_MOST_BYTES = 64 * limits.MEGABYTE  # of the changes that are remembered; the oldest are then forgotten
_CHANGE_BYTES = 1000  # of a change, apart from its arrays
_SAMPLES = 200  # points tested along a straight route, when there is no map


class UnitAtChange(NamedTuple):
    """A unit's position and progress when the ground changed."""

    change: "GroundChange"
    place: Point
    walked: float  # the total distance
    cost: float  # the same, weighted by the costs of the tiles


@dataclass(frozen=True, eq=False)
class GroundChange:
    """A change to the ground between two checks, with the positions of the units that had goals after it."""

    time: float
    before: Ground | None
    after: Ground | None
    areas: Floats  # left, top, right and bottom
    ids: Array
    units: Floats  # x, y, how far it had walked, and the cost of that

    @property
    def size(self) -> int:
        return _CHANGE_BYTES + self.areas.nbytes + self.ids.nbytes + self.units.nbytes

    def unit_at(self, unit: int) -> UnitAtChange | None:
        row = int(np.searchsorted(self.ids, unit))
        if row == len(self.ids) or self.ids[row] != unit:
            return None
        x, y, walked, cost = self.units[row].tolist()
        return UnitAtChange(self, (x, y), walked, cost)

    def distances_to(self, places: Point | Floats) -> Floats:
        """Returns the distance from each area to a place, or to each of many."""
        points = np.asarray(places)[..., None, :]
        outside = np.maximum(np.maximum(self.areas[:, :2] - points, points - self.areas[:, 2:]), 0)
        return np.asarray(np.hypot(outside[..., 0], outside[..., 1]))


class RouteChanges:
    def __init__(self) -> None:
        self._changes: deque[GroundChange] = deque()
        self._bytes = 0
        self._forgotten: GroundChange | None = None  # the latest that is no longer kept

    def note(self, before: Frame, now: Situation, walked: Floats, cost: Floats) -> None:
        """Records any change to the ground since the previous check."""
        if not (rects := _changed_areas(before, now.frame)):
            return
        areas, has_goal = np.array(rects, float), ~np.isnan(now.goals[:, 0])
        areas[:, 2:] += areas[:, :2]
        units = np.column_stack([now.places, walked, cost])[has_goal]
        self._changes.append(GroundChange(now.time, before.ground, now.frame.ground, areas, now.ids[has_goal], units))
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
            if route.is_affected(change, then.place):
                return then
        # A change that is too old to be tested is assumed to have affected the route.
        return self._forgotten.unit_at(unit) if self._forgotten and self._forgotten.time > since else None

    def excuses_stopping(self, now: Situation, row: int, since: float) -> bool:
        """True if, after this time, the unit's goal was demolished or built over, or its way was shut for a while."""
        reach, route = np.nan_to_num(now.ranges[row]) + now.arrival_margins[row], _RouteHistory(now, row)
        return any(
            change.distances_to(now.goals[row]).min() <= reach or math.isinf(route.cost(change.before, now.places[row]))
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
        self._place: Point = (0, 0)
        self._shortest_via = math.inf  # a lower bound for a route from `_place` through any skipped change

    def cost(self, ground: Ground | None, place: Point | Floats) -> float:
        return float(self._field_on(ground).distances(np.array([place]))[0])

    def is_affected(self, change: GroundChange, place: Point) -> bool:
        goal, radius = self._now.goals[self._row], self._now.radii[self._row]
        if change.after is None:  # with no map, the route is taken to be straight
            reach = 2 * radius + math.dist(place, goal) / _SAMPLES
            return bool(change.distances_to(np.linspace(place, goal, _SAMPLES)).min() <= reach)
        field = self._field = self._field or self._field_on(change.after)
        via = float((change.distances_to(place) + change.distances_to(goal)).min())
        self._shortest_via, self._place = min(self._shortest_via - math.dist(place, self._place), via), place
        least_length = self._shortest_via - field.to.reach - DEEPEST - 4 * radius
        has_costs = any(ground and ground.terrain.costs is not None for ground in (change.before, change.after))
        if least_length * (CHEAPEST / USUAL_COST if has_costs else 1) > field.distances(np.array([place]))[0]:
            return False
        after, before = self.cost(change.after, place), self.cost(change.before, place)
        self._field, self._shortest_via = self._field_on(change.before), math.inf
        return not math.isclose(before, after, abs_tol=_NOTICEABLE)

    def _field_on(self, ground: Ground | None) -> DistanceField:
        has_costs = ground is not None and ground.terrain.costs is not None
        to = self._now.destination(self._row, ground)._replace(counts_costs=has_costs)
        return self._now.distance_fields.field(ground, to)


def _changed_areas(before: Frame, after: Frame) -> list[Rect]:
    if before.ground is not None and after.ground is not None:
        return after.ground.areas_changed_since(before.ground)
    if after.ground is not None:
        return [Rect(0, 0, after.ground.width, after.ground.height)]
    names = changed_buildings(before.buildings, after.buildings, {}, {})
    return [one.buildings[name] for name in names for one in (before, after) if name in one.buildings]
