"""The detector for stopped_short: an army has come to rest in a line, or to one side of a goal that had room for it.

    a a a a a a a a a a G          . a a a .
                                   a a G a a     the same army, as near as it could be
                                   . a a a .

An *army* is the units that were sent to one point, and that stand near each other. Its *needed distance* is the walk
from the goal within which the open ground would hold them all, as closely as they now stand. Its *allowed distance*
holds twice that ground, so an army may stay on the side that it came from. A unit beyond it is *short*. If even the
army's front is far from the goal, that is only a `gave_up` or a `stuck`.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.detectors.stalls import patience_of
from pathviz.analysis.findings.endings import is_said_to_be_cancelled
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.unit_memory import UnitMemory
from pathviz.analysis.ground.local_grid import LocalGrid
from pathviz.analysis.ground.surface import DistanceField, Surface, separations
from pathviz.analysis.units.groups import are_goals_covered, are_joined, standing_room
from pathviz.analysis.units.situation import ARRIVAL_RADII, Situation
from pathviz.formats.rules import Rules
from pathviz.records import Array, Floats, Mask, Record, Table
from pathviz.timeline.frames import State

_LEAST_SHORT, _SHORT_SHARE = 12, 0.1  # of an army's units
_LEAST_FAR, _FAR = 5, 12  # fewer are enough, if one is this many radii beyond the needed distance
_NEW_SHARE = 0.1  # of an army, which must have come to rest since it was last judged
_AT_REST = 0.9  # of the units near the goal, which must all be standing
_ENDED_PATIENCE, _LAST_PATIENCE = 0.25, 0.5  # of its patience that a unit must stand, if its order or the run has ended
_ENDED_SECONDS = 2.0  # in which a unit comes to rest after its order ends
_LOOK_SECONDS = 2.0  # between two searches for armies that have come to rest
_FRONT = 2.0  # times the needed distance, within which the army's front must be
_CLOSEST, _LOOSEST = 2.0, 5.0  # radii between neighbours, at which the room that an army needs is reckoned
_TO_ONE_SIDE = 0.5  # times the needed distance, from the goal to the army's centre
_BEFORE = 0.5  # the least cosine between the way that a unit came and the way left, if it has stopped before its goal
_ON_A_GRID, _GRID_ERROR = 1.09, 1.5  # the most that a field adds to a straight way: a factor, and tiles
_GRID_REACH = 3  # times the allowed distance in an open field, within which room is looked for
_MOST_NODES = 64  # from the goal to the edge of that grid


class _LastOrder(Record):
    """A unit's latest order to a point. It is kept when the order ends, for as long as the unit stands there."""

    is_known: int
    goal_x: float
    goal_y: float
    goal_z: float
    goal_range: float
    start_x: float
    start_y: float
    given_at: float
    held_until: float  # the last time at which the unit had this goal
    is_judged: int  # with the army that it now stands in
    short_since: float  # the time of its finding, or NaN


class StoppingShort(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._memory = UnitMemory(_LastOrder)
        self._due_at = -np.inf

    def reset_after_gap(self) -> None:
        self._memory.table["is_known"] = False

    def check(self, given: DetectorInput) -> None:
        now = given.now
        with self._memory.of(now.ids) as orders:
            _note_orders(given, orders)
            if now.time < self._due_at and not given.is_last:
                return
            self._due_at, is_at_rest = now.time + _LOOK_SECONDS, self._are_at_rest(now, orders, given.is_last)
            orders["is_judged"] &= is_at_rest
            goals = np.column_stack([orders[f"goal_{axis}"] for axis in "xyz"])
            goals[orders["is_known"] == 0] = np.nan
            past = now.with_goals(goals, orders["goal_range"])
            for rows in _armies(past, is_at_rest & (orders["is_judged"] == 0)):
                is_new = (is_at_rest & (orders["is_judged"] == 0))[rows]
                if (is_new.mean() >= _NEW_SHARE or given.is_last) and _has_come_to_rest(past, rows, is_at_rest):
                    orders["is_judged"][rows] = True
                    self._judge(past, orders, rows[is_at_rest[rows]])

    def _are_at_rest(self, now: Situation, orders: Table[_LastOrder], is_last: bool) -> Mask:
        has_ended = np.isnan(now.goals[:, 0]) | now.are_in_state(State.IDLE)
        shares = np.where(has_ended, _ENDED_PATIENCE, _LAST_PATIENCE if is_last else 1)
        stood = now.time - np.maximum(now.standing_since, orders["given_at"])
        return np.asarray(stood >= shares * patience_of(now, self._rules))

    def _judge(self, now: Situation, orders: Table[_LastOrder], rows: Array) -> None:
        """Reports an army if enough of it is short. In `now`, each unit has the goal of its last order."""
        front = rows[[now.straight_distances[rows].argmin()]]
        if now.are_in_state(State.WORKING)[rows].any() or are_goals_covered(now, front)[0]:
            return  # it queues for its turn at the goal, or `Surrounding` judges it
        rows = rows[are_joined(now, rows, front, np.isin(np.arange(len(now.ids)), rows))]
        typical = int(rows[np.argsort(now.radii[rows])[len(rows) // 2]])
        to = now.destination(typical, now.surface)
        field, area = now.distance_fields.field(now.surface, to._replace(reach=0)), _area_of(now, rows)
        left = _walks_from(now.points[rows], field, now.surface)
        areas = np.array([area, area * self._rules["stopped_short"]])
        if not _are_short(now, rows, left, np.sqrt(areas / math.pi), to.reach).any():  # even in an open field
            return
        distances = _distances_that_hold(areas, now, rows, typical, field)
        is_short, needed = _are_short(now, rows, left, distances, to.reach), float(distances[0])
        is_front_there = left.min() <= to.reach + ARRIVAL_RADII * now.radii[typical] + _FRONT * needed
        if is_short.any() and is_front_there and _is_on_the_near_side(now, orders, rows, is_short, needed):
            self._report(now, orders, rows, left, is_short, needed)

    def _report(
        self, now: Situation, orders: Table[_LastOrder], rows: Array, left: Floats, is_short: Mask, needed: float
    ) -> None:
        timeline, furthest_first = now.bodies.timeline, np.argsort(-left[is_short])
        short, left = rows[is_short][furthest_first], left[is_short][furthest_first]
        last, since = int(short[0]), float(np.median(now.standing_since[short]))
        text = (
            f"{len(short)} of {len(rows)} units stopped short of their goal, {timeline.label(int(now.ids[last]))} by "
            f"{timeline.space.length(left[0], 1)}, although all would fit within {timeline.space.number(needed, 1)} "
            "of it: see whether a unit stops as soon as it meets one that has stopped"
        )
        # An army is judged again when more units join it. Each unit's loss counts once.
        since = float(np.fmin.reduce(orders["short_since"][short], initial=since))
        orders["short_since"][short], units = since, tuple(now.ids[short].tolist())
        finding = replace(now.finding("stopped_short", since, last, text, is_inferred=True), units=units)
        lost = dict(zip(units, ((left - needed) / now.speeds[short]).tolist(), strict=True))
        key = tuple((now.goals[last] / now.surface.scale).round().tolist())
        self._store.add_reason(finding, "its army has stopped short, although the goal has room for it", now.time)
        self._store.report_bad_movement(finding, now.time, lost, key)


def _note_orders(given: DetectorInput, orders: Table[_LastOrder]) -> None:
    now = given.now
    has_goal = ~np.isnan(now.goals[:, 0]) & ~now.is_chasing
    if len(rows := np.flatnonzero(has_goal & (now.is_newly_ordered | (orders["is_known"] == 0)))):
        orders["goal_x"][rows], orders["goal_y"][rows], orders["goal_z"][rows] = now.goal_points[rows].T
        orders["start_x"][rows], orders["start_y"][rows] = now.places[rows].T
        orders["goal_range"][rows], orders["given_at"][rows] = now.ranges[rows], now.time
        orders["is_known"][rows], orders["short_since"][rows] = True, np.nan
    for row in np.flatnonzero(~has_goal & (orders["held_until"] == given.before.time)).tolist():
        orders["is_known"][row] &= not is_said_to_be_cancelled(now, row)
    orders["held_until"][has_goal] = now.time
    has_moved_on = now.standing_since > orders["held_until"] + _ENDED_SECONDS
    orders["is_known"] &= has_goal | ~(has_moved_on | now.is_chasing | given.is_excused)


def _armies(now: Situation, is_new: Mask) -> Iterator[Array]:
    """Yields the rows of the units that share a goal, for each goal at which a unit has newly come to rest."""
    is_sent = ~np.isnan(now.goals[:, 0])
    # With fewer units at rest this far from their goals, no army can be short.
    rows = np.flatnonzero(is_new & (now.straight_distances > ARRIVAL_RADII * now.radii))
    if not len(rows):
        return
    cell = ARRIVAL_RADII * float(now.radii[rows].min())
    cells = np.floor(np.nan_to_num(now.goals) / cell) @ (1, 1j)
    distinct, counts = np.unique(cells[is_sent], return_counts=True)
    rows = rows[np.isin(cells[rows], distinct[counts >= _LEAST_FAR])]
    layers = now.bodies.table["layer"][now.ids]
    while len(rows):
        has_same_goal = separations(now.goal_points, now.goal_points[rows[0]]) <= ARRIVAL_RADII * now.radii
        has_same_goal &= layers == layers[rows[0]]
        rows = rows[~has_same_goal[rows]]
        yield np.flatnonzero(has_same_goal)


def _has_come_to_rest(now: Situation, rows: Array, is_at_rest: Mask) -> bool:
    """True if hardly any unit of an army still moves, leaving out those that are yet to reach its back."""
    if is_at_rest[rows].sum() <= _LEAST_FAR:
        return False
    left = now.straight_distances[rows]
    return bool(is_at_rest[rows][left <= left[is_at_rest[rows]].max()].mean() >= _AT_REST)


def _area_of(now: Situation, rows: Array) -> float:
    """Returns the ground that an army needs, with each unit as far from its neighbours as most now are."""
    pairs, nearest = now.near_pairs, np.full(len(now.ids), np.inf)
    apart = np.hypot(*(now.places[pairs[:, 0]] - now.places[pairs[:, 1]]).T)
    np.minimum.at(nearest, pairs.ravel(), apart.repeat(2))
    radius = np.sqrt((now.radii[rows] ** 2).mean())
    return float(len(rows) * np.clip(np.median(nearest[rows]), _CLOSEST * radius, _LOOSEST * radius) ** 2)


def _walks_from(points: Floats, field: DistanceField, surface: Surface) -> Floats:
    """Returns the distances to a goal. A field on tiles makes a straight way longer, which matters to a small crowd."""
    walks, straight = field.distances(points), separations(points, field.to.point)
    return np.where(walks <= _ON_A_GRID * straight + _GRID_ERROR * surface.scale, straight, walks)


def _distances_that_hold(areas: Floats, now: Situation, rows: Array, typical: int, field: DistanceField) -> Floats:
    """Returns the walks from the goal within which an army can get to so much ground, or infinity in a corridor."""
    is_in_the_way = now.standing_since <= now.time - _ENDED_SECONDS
    is_in_the_way[rows] = False
    reach = _GRID_REACH * math.sqrt(areas.max() / math.pi)
    spacing = max(float(now.radii[typical]) / 2, reach / _MOST_NODES)
    grid = LocalGrid(standing_room(now, typical, is_in_the_way), now.goal_points[typical], reach, spacing)
    walks = np.sort(_walks_from(grid.nodes_reached(now.points[rows]), field, now.surface))
    return np.asarray(np.append(walks, np.inf)[np.minimum(areas // spacing**2, len(walks)).astype(np.int64)])


def _are_short(now: Situation, rows: Array, left: Floats, distances: Floats, reach: float) -> Mask:
    """True for the units that are short, if enough are. `distances` are the needed one and the allowed one."""
    needed, allowed = distances.tolist()
    is_short = (left > max(allowed, reach + needed) + now.radii[rows]) & np.isfinite(left)
    is_short &= ~now.are_in_state(State.HOLDING, State.FAILED)[rows]
    is_any_far = (left - needed > _FAR * now.radii[rows])[is_short].any()
    least = max(_LEAST_FAR if is_any_far else _LEAST_SHORT, _SHORT_SHARE * len(rows))
    return np.asarray(is_short & (is_short.sum() >= least))


def _is_on_the_near_side(now: Situation, orders: Table[_LastOrder], rows: Array, is_short: Mask, needed: float) -> bool:
    """False for an army that has spread out to both sides of its goal, as a rank does."""
    rest = now.goals[rows] - now.places[rows]
    if np.hypot(*rest.mean(axis=0)) >= _TO_ONE_SIDE * needed:
        return True
    walked = now.places[rows] - np.column_stack([orders["start_x"][rows], orders["start_y"][rows]])
    is_before = (walked * rest).sum(axis=1) > _BEFORE * np.hypot(*walked.T) * np.hypot(*rest.T)
    return bool(is_before[is_short].mean() >= _AT_REST)
