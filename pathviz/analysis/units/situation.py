"""One frame as the detectors see it: who is going where, who is there already, and who is in whose way.

It needs only positions and goals. States and blockers are used where a timeline has them.
"""

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import Bodies, walls_of
from pathviz.analysis.graphs import components
from pathviz.analysis.ground.distance_fields import Destination, DistanceField, DistanceFields
from pathviz.records import NONE, Array, Floats, Ints, Mask
from pathviz.timeline.frames import Frame, State
from pathviz.world.ground import Ground

HELD = 0.3  # of its top speed, below which a unit is held up
_THERE = 4  # radii from its goal, for an order that gives no range
_PACKING = 1.6  # a crowd's radius, over that of one disc of all its units' area
_BESIDE, _TOUCHING = 2.0, 1.75  # the distance between two centres, over the sum of their radii
_AHEAD = 0.2  # the least cosine between a unit's heading and one that is in its way
_GRAZING = 1.08  # and how far it may be to one side, over the sum of their radii
_LOOKOUT = 36  # radii along its way


class StandingUnits(NamedTuple):
    """The units that stand still, with nowhere to go."""

    ids: Array
    circles: Floats
    is_busy: Mask  # it holds or works

    def against(self, bodies: Bodies, unit: int) -> Floats:
        """The x, y and radius of those that this unit cannot expect to make way."""
        others, own = bodies.table[self.ids], bodies.table[unit]
        is_firm = (self.is_busy | (others["team"] != own.team)) & (others["layer"] == own.layer) & (self.ids != unit)
        return np.asarray(self.circles[is_firm])


class Situation:
    """Its arrays have a row for each of the frame's."""

    def __init__(self, frame: Frame, bodies: Bodies, navigator: DistanceFields, velocities: Floats) -> None:
        self.frame, self.time, self.bodies, self.navigator = frame, frame.time, bodies, navigator
        self.units = units = bodies.prepare(frame)
        self.ids, self.places, self.velocities = units["id"], frame.positions, velocities
        self.radii, self.speeds = np.maximum(units["radius"], 0.01).astype(float), bodies.top_speeds(units)
        self.paces = np.hypot(*velocities.T) / self.speeds
        targets = frame.rows_of(units["target"])
        self.is_chasing: Mask = targets != NONE
        given = np.column_stack([units["goal_x"], units["goal_y"]])
        self.goals: Floats = np.where(self.is_chasing[:, None], self.places[targets], given)
        self.ranges = np.where(
            np.isnan(units["goal_range"]), self.is_chasing * self.radii[targets], units["goal_range"]
        )
        self.slack = np.where(np.isnan(units["goal_range"]), _THERE, 1) * self.radii
        self.is_resting = self.say(State.IDLE, State.WORKING, State.HOLDING, State.FAILED)
        # Detectors that remember earlier frames fill these in.
        self.is_newly_ordered, self.is_held_up = np.zeros(len(units), bool), np.zeros(len(units), bool)
        self.is_redirected = np.zeros(len(units), bool)  # an order has just sent it another way

    def say(self, *states: State) -> Mask:
        """Which say that they are in one of these."""
        return np.asarray(sum(1 << state for state in states) >> self.units["state"].astype(np.int64) & 1 != 0)

    @cached_property
    def crow_flies(self) -> Floats:
        """To the edge of its goal; NaN with none."""
        return np.asarray(np.hypot(*(self.goals - self.places).T) - self.ranges)

    @cached_property
    def is_going(self) -> Mask:
        """It has a goal, is not at it, and has not said that it is at rest."""
        return np.asarray((self.crow_flies > self.slack) & ~self.is_resting & (self.units["is_leaving"] == 0))

    @cached_property
    def neighbours(self) -> Ints:
        return self.bodies.pairs(self.units, _BESIDE)

    @cached_property
    def is_crowded(self) -> Mask:
        return np.asarray(np.bincount(self.neighbours.ravel(), minlength=len(self.ids)) >= 2)

    @cached_property
    def standing(self) -> StandingUnits:
        is_busy = self.say(State.HOLDING, State.WORKING)
        rows = np.flatnonzero(is_busy | (~self.is_going & (self.paces < HELD)))
        return StandingUnits(self.ids[rows], np.column_stack([self.places[rows], self.radii[rows]]), is_busy[rows])

    def with_goals(self, goals: Floats, ranges: Floats) -> "Situation":
        """As if the units had these. Who is going stays as it is."""
        twin = copy(self)
        twin.is_going, twin.goals, twin.ranges = self.is_going, goals, ranges
        twin.crow_flies = np.hypot(*(goals - self.places).T) - ranges
        return twin

    def stand_firm(self, rows: Array, others: Array) -> Mask:
        """Whether each of the others is within its rights to stay in that row's way."""
        teams, is_still = self.bodies.table["team"][self.ids], ~self.is_going[others] & (self.paces[others] < HELD)
        is_busy = np.isin(self.units["state"][others], (State.HOLDING, State.WORKING))
        return np.asarray(is_busy | (is_still & (teams[rows] != teams[others])))

    def fields(self, rows: Array) -> Iterator[tuple[Array, DistanceField]]:
        """Which of these rows share each field. A chaser's way is taken to be straight."""
        walls = self.bodies.table["walls"][self.ids[rows]] * ~self.is_chasing[rows]
        for sharing, to in self._destinations(rows, walls):
            yield sharing, self.navigator.field(self.frame.ground, to)

    def _destinations(self, rows: Array, walls: Array) -> Iterator[tuple[Array, Destination]]:
        radii = np.where(self.radii[rows] < 0.49, 0.3, self.radii[rows])  # all of those fit wherever a tile is open
        keys = np.column_stack([self.goals[rows], self.ranges[rows], radii, walls]).round(2)
        distinct, which = np.unique(keys, axis=0, return_inverse=True)
        for number, (x, y, reach, radius, bits) in enumerate(distinct.tolist()):
            yield np.flatnonzero(which == number), Destination(x, y, reach, radius, int(bits))

    def destination(self, row: int, ground: Ground | None) -> Destination:
        """Returns where a unit is going, with the walls that stop it on this ground."""
        [(_, to)] = self._destinations(np.array([row]), self._walls_on(ground, np.array([row])))
        return to

    def _walls_on(self, ground: Ground | None, rows: Array) -> Array:
        return np.array([walls_of(self.bodies.timeline.roster[unit], ground) for unit in self.ids[rows].tolist()])

    def distances_on(self, ground: Ground | None, rows: Array, places: Floats) -> Floats:
        """Returns the shortest way from each place to that unit's goal, on the ground of any moment."""
        distances = np.zeros(len(rows))
        for sharing, to in self._destinations(rows, self._walls_on(ground, rows)):
            distances[sharing] = self.navigator.field(ground, to).distances(places[sharing])
        return distances

    def distances(self, rows: Array, places: Floats | None = None) -> Floats:
        """To their goals by the shortest way, from where they are or from these places."""
        places, distances = self.places[rows] if places is None else places, np.zeros(len(rows))
        for sharing, field in self.fields(rows):
            distances[sharing] = field.distances(places[sharing])
        return distances

    def headings(self, rows: Array) -> Floats:
        headings = np.zeros((len(rows), 2))
        for sharing, field in self.fields(rows):
            headings[sharing] = field.headings(self.places[rows[sharing]])
        return headings

    def are_as_good_as_there(self, rows: Array, looseness: float = 1) -> Mask:
        """As near as ground and crowd allow: within the crowd that the goal must hold, or joined to one that is."""
        there = np.zeros(len(rows), bool)
        for sharing, field in self.fields(rows):
            own = rows[sharing]
            is_mate = np.hypot(*(self.goals - field.to[:2]).T) <= _THERE * self.radii
            is_settled = ~self.is_going | (is_mate & (self.paces < 2 * HELD))
            crowd = looseness * _PACKING * np.sqrt((self.radii[is_mate] ** 2).sum())
            left = field.distances(self.places[own])
            labels = components(len(self.ids), self.neighbours[is_settled[self.neighbours].all(axis=1)])
            is_on_it = np.hypot(*(self.places - field.to[:2]).T) <= field.to.reach + _THERE * self.radii
            is_joined = np.isin(labels[own], labels[is_on_it & is_settled])
            there[sharing] = (left <= self.slack[own] + crowd * is_mate.any()) | is_joined
        return there

    def blockers(self, rows: Array, was_held: Mask) -> tuple[Ints, Mask]:
        """Edges from these rows to the rows that they wait for, the most telling first; and which were inferred."""
        named = np.column_stack([rows, self.frame.rows_of(self.units["blocked_by"][rows])])
        named = named[(named[:, 1] != NONE) & (named[:, 0] != named[:, 1])]
        rows, headings = rows[~np.isnan(self.goals[rows, 0])], np.zeros((len(self.ids), 2))
        headings[rows] = self.headings(rows)
        pairs = np.concatenate([self.neighbours, self.neighbours[:, ::-1]])
        ways = self.places[pairs[:, 1]] - self.places[pairs[:, 0]]
        apart = np.maximum(np.hypot(*ways.T), 1e-9)
        cosines, gaps = (ways * headings[pairs[:, 0]]).sum(axis=1) / apart, apart / self.radii[pairs].sum(axis=1)
        is_in_the_way = (cosines > _AHEAD) & (gaps < _TOUCHING) & (gaps**2 * (1 - cosines**2) < _GRAZING**2)
        touching = pairs[is_in_the_way][np.argsort((gaps - cosines)[is_in_the_way])]
        alone = np.setdiff1d(rows, np.concatenate([named[:, 0], touching[:, 0]]))
        edges = np.concatenate([named, touching, self._further_on(alone, was_held)])
        return edges, np.arange(len(edges)) >= len(named)

    def _further_on(self, rows: Array, was_held: Mask) -> Ints:
        """A unit may wait at a distance: behind a queue, or for others to come through. Not for those who overtake."""
        edges, layers = [np.zeros((0, 2), np.int64)], self.bodies.table["layer"][self.ids]
        for sharing, field in self.fields(rows):
            own = rows[sharing]
            reach = _LOOKOUT * self.radii[own]
            low, high = self.places[own].min(axis=0) - reach.max(), self.places[own].max(axis=0) + reach.max()
            near = np.flatnonzero(((self.places > low) & (self.places < high)).all(axis=1))
            apart = np.hypot(*(self.places[own, None] - self.places[near]).T).T
            with np.errstate(invalid="ignore"):
                gain = field.distances(self.places[own])[:, None] - field.distances(self.places[near])
                is_on_the_way = (gain > 0) & (np.abs(apart - gain) < self.radii[own, None] + 0.1 * apart)
            along = (self.velocities[near] * field.headings(self.places[near])).sum(axis=1)
            is_in_traffic = self.is_going[near] & (was_held[near] | (along < 0.5 * np.hypot(*self.velocities[near].T)))
            is_close = apart < 3 * (self.radii[own, None] + self.radii[near])
            counts = is_on_the_way & (apart < reach[:, None]) & (is_in_traffic | (is_close & was_held[near]))
            ours, theirs = np.nonzero(counts & (layers[own, None] == layers[near]) & (layers[near] != NONE))
            edges.append(np.column_stack([own[ours], near[theirs]])[np.argsort(apart[ours, theirs])])
        return np.concatenate(edges)
