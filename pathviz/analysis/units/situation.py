"""A frame as the detectors see it: where each unit is going, whether it has arrived, and who is in its way.

Only positions and goals are required. States and blockers are used if the timeline has them.

A *row* is a unit's index in this frame, and an *id* is its index in the roster. A *pace* is a unit's actual speed as a
fraction of its top speed. An *edge* is a pair of rows, of which the first waits for the second. A *place* is an x and a
y. A *point* also has the height of its floor on a navmesh, which is NaN anywhere else.
"""

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import Bodies, smallest_radius, walls_of
from pathviz.analysis.ground.distance_fields import DistanceFields, surface_of
from pathviz.analysis.ground.surface import Destination, DistanceField, Surface, separations
from pathviz.analysis.ground.tile_surface import TileSurface
from pathviz.analysis.stages.losses import with_blamed
from pathviz.records import NONE, Array, Floats, Ints, Mask
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.settings import area_rules_of, rows_by_area_rules
from pathviz.timeline.timeline import REFERENCE_ENGINE
from pathviz.world.graphs import components
from pathviz.world.mesh.areas import AreaRules
from pathviz.world.mesh.navmesh import Navmesh

SLOW_PACE = 0.3  # a unit with a lower pace is held up
LEAST_SPEED = 1.0  # radii a second: the top speed of a unit that has none given, and has hardly moved
ARRIVAL_RADII = 4  # a unit has arrived within this many radii of its goal, if the order gives no range
_ON_GOAL_RADII = 2  # a unit this near to a goal keeps others off it
_LONG_WAY_ROUND = 8  # radii; a unit that is further than this from its goal on foot has not arrived
_PACKING = 1.6  # a crowd's radius, divided by the radius of one disc with the area of all its units
_NEAR, _BESIDE, _TOUCHING = 4.0, 2.0, 1.75  # the distance between two centres, divided by the sum of their radii
_AHEAD = 0.2  # the least cosine between a unit's heading and one that is in its way
_GRAZING = 1.08  # how far to one side a unit in the way may be, divided by the sum of their radii
_LOOK_AHEAD = 36  # how many radii along its route a unit may look for a reason to wait


class StandingUnits(NamedTuple):
    """The units that stand still, with nowhere to go."""

    ids: Array
    circles: Floats  # x, y, height and radius
    is_busy: Mask  # it holds or works

    def obstacles_for(self, bodies: Bodies, unit: int) -> Floats:
        """Returns the circles of the standing units that will not make way for this unit."""
        others, own = bodies.table[self.ids], bodies.table[unit]
        collides = (others["layer"] == own.layer) & (self.ids != unit)
        return np.asarray(self.circles[collides & (self.is_busy | (others["team"] != own.team))])


class Situation:
    """A frame with derived facts about its units. Each array has a value for each unit row of the frame."""

    def __init__(
        self,
        frame: Frame,
        bodies: Bodies,
        distance_fields: DistanceFields,
        velocities: Floats,
        before: Frame | None = None,
    ) -> None:
        """`velocities` are those since the frame `before`. If that is given, a unit that only climbs has a pace too."""
        self.frame, self.time, self.bodies, self.distance_fields = frame, frame.time, bodies, distance_fields
        self.units = units = bodies.prepare(frame)
        self.ids, self.places, self.velocities = units["id"], frame.positions, velocities
        self.radii = np.maximum(units["radius"], smallest_radius(frame)).astype(float)
        self.speeds = bodies.top_speeds(units)
        self.surface, self.points = surface_of(frame), np.column_stack([self.places, np.full(len(units), np.nan)])
        self.paces = np.hypot(*velocities.T) / self.speeds
        targets = frame.rows_of(units["target"])
        self.is_chasing: Mask = targets != NONE
        given = np.column_stack([units["goal_x"], units["goal_y"]])
        self.goals: Floats = np.where(self.is_chasing[:, None], self.places[targets], given)
        self.ranges = np.where(
            np.isnan(units["goal_range"]), self.is_chasing * self.radii[targets], units["goal_range"]
        )
        bodies.table["has_had_goal"][self.ids] |= ~np.isnan(self.goals[:, 0])
        self.goal_points = np.column_stack([self.goals, self.points[:, 2]])
        self.has_route, self.goals_outside = np.ones(len(units), bool), np.zeros(len(units))  # as a navmesh tells
        if frame.mesh is not None:
            self._place_on(frame.mesh, targets, before)
        # A unit this near to the edge of its goal range has arrived.
        self.arrival_margins = np.where(np.isnan(units["goal_range"]), ARRIVAL_RADII, 1) * self.radii
        self.is_resting = self.are_in_state(State.IDLE, State.WORKING, State.HOLDING, State.FAILED)  # by its own state
        # Detectors that remember earlier frames fill these in.
        self.is_newly_ordered, self.is_held_up = np.zeros(len(units), bool), np.zeros(len(units), bool)
        self.is_redirected = np.zeros(len(units), bool)  # an order has just sent it another way
        self.is_cut_off = np.zeros(len(units), bool)  # as in `Reachability`
        self.standing_since = np.full(len(units), self.time)  # it has got nowhere since then; see `Standstills`

    def _place_on(self, mesh: Navmesh, targets: Array, before: Frame | None) -> None:
        """Fills in what a navmesh knows: the floors of the units and of their goals, and which goals it leads to."""
        units, tracker, is_walker = self.units, self.bodies.on_mesh, self.bodies.table["walls"][self.ids] != 0
        floors, is_on_mesh = tracker.places["z"][self.ids], tracker.places["outside"][self.ids] <= self.radii
        if len(raised := np.flatnonzero(np.abs(units["z"] - floors) > mesh.headroom)):  # perhaps on a lift or a ladder
            is_on_mesh[raised] &= ~self.bodies.are_on_links(self.frame, units[raised], 0, is_either_way=True)
        self.points[:, 2] = np.where(is_walker & is_on_mesh, floors, units["z"])
        self.goal_points[:, 2] = np.where(self.is_chasing, self.points[targets, 2], units["goal_z"])
        rows = np.flatnonzero(is_walker & ~self.is_chasing & ~np.isnan(self.goals[:, 0]))
        goals = tracker.goals(mesh, units[rows], self.goal_points[rows], self.ranges[rows])
        self.goal_points[rows, 2], self.goals_outside[rows] = goals["floor"], goals["outside"]
        self.has_route[rows] = (goals["has_route"] != 0) | ~is_on_mesh[rows]
        if before is not None and before.time < self.time and not mesh.is_flat:
            climbs = units["z"] - np.append(before.units["z"], np.nan)[before.rows_of(self.ids)]
            self.paces = np.fmax(self.paces, np.abs(climbs) / (self.time - before.time) / self.speeds)

    def finding(
        self, kind: str, time: float, row: int, text: str, cause: str = "", is_inferred: bool = False
    ) -> Finding:
        """Returns a finding of one unit, at the place where that unit is."""
        (x, y), units = self.places[row].tolist(), (int(self.ids[row]),)
        return Finding(kind, time, (x, y), units, text, cause, is_inferred, height=float(self.units[row].z))

    def losses(self, rows: Array | list[int], since: Floats | list[float]) -> dict[int, float]:
        """Returns the `lost_since` of a report. A unit that has nowhere to go loses no time."""
        is_going = self.is_going[rows]
        return dict(zip(self.ids[rows][is_going].tolist(), np.asarray(since)[is_going].tolist(), strict=True))

    def are_in_state(self, *states: State) -> Mask:
        """True for the units whose logged state is one of these."""
        return np.asarray(sum(1 << state for state in states) >> self.units["state"].astype(np.int64) & 1 != 0)

    @cached_property
    def straight_distances(self) -> Floats:
        """The straight-line distance from each unit to the edge of its goal range, or NaN if it has no goal."""
        return np.asarray(separations(self.goal_points, self.points) - self.ranges)

    @cached_property
    def is_going(self) -> Mask:
        """True for the units that have a goal, have not reached it, and do not say that they are at rest."""
        is_active = ~self.is_resting & (self.units["is_leaving"] == 0)
        is_away = (self.straight_distances > self.arrival_margins) | ~self.has_route | self.has_not_arrived
        rows = np.flatnonzero(is_active & ~is_away & (self.straight_distances > self.radii / 2) & ~self.is_chasing)
        is_away[rows] = self._are_beyond_walls(rows)
        return np.asarray(is_away & is_active)

    @cached_property
    def has_not_arrived(self) -> Mask:
        """True for the units that another engine calls moving, unless they are right on their goals."""
        if self.bodies.timeline.engine == REFERENCE_ENGINE:
            return np.zeros(len(self.ids), bool)
        return np.asarray(self.are_in_state(State.MOVING) & (separations(self.goal_points, self.points) > self.radii))

    @property
    def is_moving_in_range(self) -> Mask:
        """True for the units that would have arrived, but for their engine's word."""
        return np.asarray(self.has_not_arrived & self.has_route & (self.straight_distances <= self.arrival_margins))

    @cached_property
    def long_ways_round(self) -> Floats:
        """The distance on foot beyond which each unit is not at its goal, however near that is in a straight line."""
        return np.asarray(_LONG_WAY_ROUND * self.radii + self.surface.scale)

    def _are_beyond_walls(self, rows: Array) -> Mask:
        """True for those of some units near their goals that have a wall in between, and a long way round it."""
        if not len(rows):
            return np.zeros(0, bool)
        walls = self.bodies.table["walls"][self.ids[rows]]
        is_beyond = self.surface.are_walled_off(self.points[rows], self.goal_points[rows], walls)
        if len(some := rows[is_beyond]):
            is_beyond[is_beyond] = self.distances(some) > self.long_ways_round[some]
        return is_beyond

    @cached_property
    def neighbours(self) -> Ints:
        return self.bodies.pairs(self.units, _BESIDE)

    @cached_property
    def near_pairs(self) -> Ints:
        """The pairs of units that are near enough to be of one loose crowd or queue."""
        return self.bodies.pairs(self.units, _NEAR)

    @cached_property
    def is_crowded(self) -> Mask:
        return np.asarray(np.bincount(self.neighbours.ravel(), minlength=len(self.ids)) >= 2)

    @cached_property
    def standing(self) -> StandingUnits:
        is_busy = self.are_in_state(State.HOLDING, State.WORKING)
        rows = np.flatnonzero(is_busy | (~self.is_going & (self.paces < SLOW_PACE)))
        return StandingUnits(self.ids[rows], np.column_stack([self.points[rows], self.radii[rows]]), is_busy[rows])

    def with_goals(self, goal_points: Floats, ranges: Floats) -> "Situation":
        """Returns a copy in which the units have these goals. `is_going` keeps its values."""
        changed = copy(self)
        changed.is_going, changed.ranges = self.is_going, ranges
        changed.goal_points, changed.goals = goal_points, goal_points[:, :2]
        changed.straight_distances = separations(goal_points, self.points) - ranges
        return changed

    def need_not_yield(self, rows: Array, others: Array) -> Mask:
        """True for each of `others` that may block the matching row: it holds, works, or is a standing enemy."""
        teams, is_still = self.bodies.table["team"][self.ids], ~self.is_going[others] & (self.paces[others] < SLOW_PACE)
        is_busy = np.isin(self.units["state"][others], (State.HOLDING, State.WORKING))
        return np.asarray(is_busy | (is_still & (teams[rows] != teams[others])))

    def fields(self, rows: Array) -> Iterator[tuple[Array, DistanceField]]:
        """Yields each distance field that these rows need, after the indexes into `rows` of the units that use it.

        A unit that chases another is taken to go straight, through any walls.
        """
        walls = self.bodies.table["walls"][self.ids[rows]] * ~self.is_chasing[rows]
        for sharing, to in self._destinations(rows, walls):
            yield sharing, self.distance_fields.field(self.surface, to)

    def _destinations(self, rows: Array, walls: Array) -> Iterator[tuple[Array, Destination]]:
        radii, scale = self.radii[rows], self.surface.scale
        if self.frame.mesh is None:
            radii = radii - self.bodies.widening.value
            radii = np.where(radii < 0.49, 0.3, radii)  # small units share one field
        whole = self.radii[rows] * self.surface.has_shapes
        lengths = np.column_stack([np.nan_to_num(self.goal_points[rows], nan=np.inf), self.ranges[rows], radii, whole])
        keys = np.column_stack([(lengths / scale).round(2) * scale, walls, self._rule_numbers[rows]])
        distinct, which = np.unique(keys, axis=0, return_inverse=True)
        for number, (x, y, z, reach, radius, whole_radius, bits, _) in enumerate(distinct.tolist()):
            sharing = np.flatnonzero(which == number)
            to = Destination(x, y, reach, radius, int(bits), z if z < np.inf else None, whole_radius=whole_radius)
            yield sharing, to._replace(area_rules=self.area_rules(rows[sharing[0]]))

    def area_rules(self, row: int) -> AreaRules:
        return area_rules_of(self.bodies.timeline, int(self.units[row].settings))

    @cached_property
    def _rule_numbers(self) -> Ints:
        """A number for each unit, which those with the same area rules share."""
        numbers = np.zeros(len(self.ids), np.int64)
        by_rules = rows_by_area_rules(self.bodies.timeline, self.units["settings"]) if self.frame.mesh else {}
        for number, rows in enumerate(by_rules.values(), 1):
            numbers[rows] = number
        return numbers

    @property
    def ground_costs(self) -> Floats:
        """What each unit pays for the ground that it is on, by its own area rules."""
        costs = np.full(len(self.ids), self.surface.costs_at(self.points), float)
        for rows, own in self.bodies.on_mesh.own_costs(self.units) if self.frame.mesh else ():
            costs[rows] = own
        return costs

    def destination(self, row: int, surface: Surface) -> Destination:
        """Returns where a unit is going, with the walls that stop it on this surface."""
        [(_, to)] = self._destinations(np.array([row]), self._walls_on(surface, np.array([row])))
        return to

    def _walls_on(self, surface: Surface, rows: Array) -> Array:
        ground = surface.ground if isinstance(surface, TileSurface) else None
        return np.array([walls_of(self.bodies.timeline.roster[unit], ground) for unit in self.ids[rows].tolist()])

    def distances_on(self, surface: Surface, rows: Array, points: Floats) -> Floats:
        """Returns the shortest way from each point to that unit's goal, on the ground of any moment."""
        distances = np.zeros(len(rows))
        for sharing, to in self._destinations(rows, self._walls_on(surface, rows)):
            distances[sharing] = self.distance_fields.field(surface, to).distances(points[sharing])
        return distances

    def distances(self, rows: Array, points: Floats | None = None) -> Floats:
        """Returns the shortest distance to each unit's goal, from its position or from the given one."""
        points, distances = self.points[rows] if points is None else points, np.zeros(len(rows))
        for sharing, field in self.fields(rows):
            distances[sharing] = field.distances(points[sharing])
        return distances

    def headings(self, rows: Array) -> Floats:
        headings = np.zeros((len(rows), 2))
        for sharing, field in self.fields(rows):
            headings[sharing] = field.headings(self.points[rows[sharing]])
        return headings

    def have_nearly_arrived(self, rows: Array, looseness: float = 1) -> Mask:
        """True for the units that are as near their goal as the crowd there allows.

        Such a unit is within the space that the crowd needs, or touches a group of settled units that reaches the goal.
        If its engine says that it has not arrived, its range does not count: only a crowd on the very goal excuses it.
        """
        there = np.zeros(len(rows), bool)
        for sharing, field in self.fields(rows):
            own = rows[sharing]
            has_same_goal = separations(self.goal_points, field.to.point) <= ARRIVAL_RADII * self.radii
            is_settled = ~self.is_going | (has_same_goal & (self.paces < 2 * SLOW_PACE))
            crowd = looseness * _PACKING * np.sqrt((self.radii[has_same_goal] ** 2).sum())
            left = field.distances(self.points[own])
            labels = components(len(self.ids), self.neighbours[is_settled[self.neighbours].all(axis=1)])
            is_on_it = separations(self.points, field.to.point) <= field.to.reach + ARRIVAL_RADII * self.radii
            is_on_it[is_on_it] = field.distances(self.points[is_on_it]) <= self.long_ways_round[is_on_it]
            is_joined = np.isin(labels[own], labels[is_on_it & is_settled])
            there[sharing] = (left <= self.arrival_margins[own] + crowd * has_same_goal.any()) | is_joined
            if self.has_not_arrived[own].any():
                apart = separations(self.points, field.to.point)
                is_in_crowd = np.isin(labels[own], labels[is_settled & (apart <= _ON_GOAL_RADII * self.radii)])
                is_in_crowd |= self.is_crowded[own] & (apart[own] <= ARRIVAL_RADII * self.radii[own] + crowd)
                there[sharing] &= ~self.has_not_arrived[own] | (is_in_crowd & np.isin(own, self.neighbours))
        return there

    def blockers(self, rows: Array, was_slow: Mask) -> tuple[Ints, Mask]:
        """Returns the edges from these rows to the rows that they wait for, and which edges are inferred.

        The surest edges come first: those that the timeline states, those that its velocities blame, then touching
        units, then units further ahead.
        """
        named = np.column_stack([rows, self.frame.rows_of(self.units["blocked_by"][rows])])
        named = named[(named[:, 1] != NONE) & (named[:, 0] != named[:, 1])]
        rows, headings = rows[~np.isnan(self.goals[rows, 0])], np.zeros((len(self.ids), 2))
        headings[rows] = self.headings(rows)
        pairs = np.concatenate([self.neighbours, self.neighbours[:, ::-1]])
        offsets = self.places[pairs[:, 1]] - self.places[pairs[:, 0]]
        apart = np.maximum(np.hypot(*offsets.T), 1e-9)
        cosines, gaps = (offsets * headings[pairs[:, 0]]).sum(axis=1) / apart, apart / self.radii[pairs].sum(axis=1)
        is_in_the_way = (cosines > _AHEAD) & (gaps < _TOUCHING) & (gaps**2 * (1 - cosines**2) < _GRAZING**2)
        touching = pairs[is_in_the_way][np.argsort((gaps - cosines)[is_in_the_way])]
        alone = np.setdiff1d(rows, np.concatenate([named[:, 0], touching[:, 0]]))
        distant = self._distant_blockers(alone, was_slow)
        edges = np.concatenate([named, with_blamed(self.bodies, self.frame, rows, touching, distant)])
        return edges, np.arange(len(edges)) >= len(named)

    def _distant_blockers(self, rows: Array, was_slow: Mask) -> Ints:
        """Returns edges for units that wait at a distance: behind a queue, or for oncoming units to pass.

        A unit that is moving the same way is no reason to wait.
        """
        edges, layers = [np.zeros((0, 2), np.int64)], self.bodies.table["layer"][self.ids]
        for sharing, field in self.fields(rows):
            own = rows[sharing]
            reach = _LOOK_AHEAD * self.radii[own]
            low, high = self.places[own].min(axis=0) - reach.max(), self.places[own].max(axis=0) + reach.max()
            near = np.flatnonzero(((self.places > low) & (self.places < high)).all(axis=1))
            apart = separations(self.points[own, None], self.points[near])
            with np.errstate(invalid="ignore"):
                gain = field.distances(self.points[own])[:, None] - field.distances(self.points[near])
                is_on_the_way = (gain > 0) & (np.abs(apart - gain) < self.radii[own, None] + 0.1 * apart)
            along = (self.velocities[near] * field.headings(self.points[near])).sum(axis=1)
            is_in_traffic = self.is_going[near] & (was_slow[near] | (along < 0.5 * np.hypot(*self.velocities[near].T)))
            is_close = apart < 3 * (self.radii[own, None] + self.radii[near])
            counts = is_on_the_way & (apart < reach[:, None]) & (is_in_traffic | (is_close & was_slow[near]))
            ours, theirs = np.nonzero(counts & (layers[own, None] == layers[near]) & (layers[near] != NONE))
            edges.append(np.column_stack([own[ours], near[theirs]])[np.argsort(apart[ours, theirs])])
        return np.concatenate(edges)
