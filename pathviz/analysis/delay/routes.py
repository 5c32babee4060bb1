"""Gives best routes to the units that the meter's kernels have asked for."""

import math

import numpy as np

from pathviz.analysis.delay.account import Ending
from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.delay.progress import adopt_route, outdate_routes
from pathviz.analysis.delay.state import Corner, Meter, UnitDelay
from pathviz.analysis.delay.stretches import take_back
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.ground.best_routes import RouteFinder
from pathviz.analysis.ground.surface import Destination, Surface
from pathviz.records import NONE, Ints, Table, extended, ranges
from pathviz.timeline.frames import Frame
from pathviz.timeline.settings import area_rules_of

_MOST_AREAS = 64  # changes to the ground that are tested one by one; with more, all routes are found again
_FIRST_CORNERS = 1024
_LEAST_SECONDS = 0.05
_BY_DIRECTION = [Cause.LONGER_ROUTE, Cause.DODGING, Cause.GIVING_WAY]  # the causes of walking another way


class RoutePlanner:
    def __init__(self, bodies: Bodies) -> None:
        self._bodies, self._finder = bodies, RouteFinder()
        self._surface: Surface | None = None
        self.frame: Frame | None = None  # the latest, which has the units' settings
        self._corners_used = 0

    def follow_ground(self, meter: Meter, surface: Surface, ids: Ints) -> None:
        """Asks for new routes for those of these units whose routes a change to the ground may have altered."""
        before, self._surface = self._surface, surface
        if before is None or surface == before:
            return
        ids = ids[meter.units["is_open"][ids] != 0]
        areas = surface.areas_changed_since(before) if len(ids) else []
        if len(areas) > _MOST_AREAS:
            meter.units["needs_route"][ids] = meter.units["is_route_outdated"][ids] = True
            return
        for area in areas:
            x, y = float(area.x), float(area.y)
            outdate_routes(meter, ids, x, y, x + area.width, y + area.height)

    def plan(self, meter: Meter, surface: Surface, ids: Ints) -> Meter:
        """Finds routes for those of these units that need one. Returns the meter, which may have new arrays."""
        for index in ids[meter.units["needs_route"][ids] != 0].tolist():
            unit = meter.units[index]
            start, to = np.array([unit.x, unit.y, unit.floor]), self._destination(unit, index, surface)
            points, cost = self._finder.route(surface, start, to) or (np.array([start, to.point]), math.inf)
            if self._corners_used + len(points) > len(meter.corners):
                meter = self._without_old_corners(meter, len(points))
            adopt_route(meter, index, np.array(points, float, order="C"), float(cost), self._corners_used)
            self._corners_used += len(points)
        return meter

    def _without_old_corners(self, meter: Meter, room: int) -> Meter:
        units = meter.units
        counts = (units["corners_end"] - units["corner"]) * units["is_open"]
        kept: Table[Corner] = meter.corners[ranges(units["corner"], counts)]
        units["corners_end"], self._corners_used = np.cumsum(counts), len(kept)
        units["corner"] = units["corners_end"] - counts
        return meter._replace(corners=extended(kept, len(kept) + len(units) + room + _FIRST_CORNERS))

    def allow_for_stopping_places(self, meter: Meter, surface: Surface, ending: Ints) -> None:
        """Takes back what units seemed to lose by walking to their places in a crowd, and not to its very goal."""
        for index in ending[meter.lost[ending][:, _BY_DIRECTION].sum(axis=1) > _LEAST_SECONDS].tolist():
            unit = meter.units[index]
            order = meter.orders[unit.order]
            is_in_crowd = (order.ending == Ending.ARRIVED or unit.is_behind_crowd) and order.left > unit.radius
            if not is_in_crowd or not math.isfinite(order.best_cost) or unit.target != NONE:
                continue
            height = None if math.isnan(unit.floor) else float(unit.floor)
            to = self._destination(unit, index, surface)._replace(x=float(unit.x), y=float(unit.y), z=height, reach=0)
            if route := self._finder.route(surface, np.array([order.start_x, order.start_y, order.start_z]), to):
                seconds = (
                    max(np.hypot(*np.diff(route.points[:, :2], axis=0).T).sum() - (order.best - order.left), 0)
                    / unit.top_speed
                )
                for cause in _BY_DIRECTION:
                    seconds = take_back(meter, index, cause, seconds)

    def _destination(self, unit: UnitDelay, index: int, surface: Surface) -> Destination:
        is_on_mesh, radius = not math.isnan(unit.floor), float(unit.radius)
        height = float(unit.goal_z) if is_on_mesh and not math.isnan(unit.goal_z) else None
        narrowed = radius if is_on_mesh else radius - self._bodies.widening.value
        goal, walls = (float(unit.goal_x), float(unit.goal_y)), int(self._bodies.table[index].walls)
        whole = radius if surface.has_shapes else 0
        row = self.frame.unit(index) if self.frame and is_on_mesh else None
        rules = () if row is None else area_rules_of(self._bodies.timeline, int(row.settings))
        return Destination(
            *goal, float(unit.reach), narrowed, walls, height, surface.has_costs, whole, area_rules=rules
        )
