"""The detector that follows each journey, for detour, gave_up, oscillation in laps, and repath_storm on the move.

A *journey* lasts from a unit's order to its end. To notice laps, the unit leaves a *trail*: a ring buffer of points,
each of which counts how often the unit has passed that place.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.endings import is_said_to_be_cancelled, may_be_cancelled, stop_at_unreachable_goal
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.unit_memory import UnitMemory
from pathviz.analysis.findings.widespread import Condition
from pathviz.analysis.ground.surface import Surface, separations
from pathviz.analysis.route_changes import RouteChanges
from pathviz.analysis.units.situation import SLOW_PACE, Situation, StandingUnits
from pathviz.formats.rules import Rules
from pathviz.records import Array, Floats, Mask, Record, Table
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.timeline import REFERENCE_ENGINE

_WALKING = 0.45  # of its top speed; slower movement is shuffling in a crowd, and counts as no distance
_GRACE_SECONDS = 1.5  # seconds after an order ends, in which another may be given
_TRAIL_POINTS, _TRAIL_SPACING = 64, 2  # the points of a trail, and the radii between two of them
_SHORTEST_LAP = 8  # radii that a unit must walk before coming back to a point counts as a lap
_SAME_WAY = 0.2  # a new goal this near the old one, as a share of the distance left, keeps the route the same
_STILL = 0.02  # of its top speed, below which a target stands still
_WALKED, _PASSES, _FIRST_AT, _COLUMNS = 3, 4, 5, 6  # the columns of a trail point, after x, y and height


class _Journey(Record):
    goal_x: float
    goal_y: float
    goal_z: float
    goal_range: float
    started_at: float
    start_x: float
    start_y: float
    start_z: float
    walked: float  # the total distance, over all its journeys
    walked_at_start: float
    cost: float  # the same, weighted by the costs of the ground
    cost_at_start: float
    examined_until: float  # the changes to the ground up to this time have been allowed for
    shortest: float  # the length of the shortest route from the start; NaN until it is needed
    cheapest: float  # the cost of the best way from the start; NaN until it is needed
    skips_detour: int  # no detour is to be reported: one has been, or the journey is excused
    detour: float  # the extra distance that its reported detour has cost so far; 0 if none is reported
    has_set_off: int  # its state has been moving or waiting since the order
    ever_had_goal: int
    had_goal: int  # at the previous check
    was_going: int
    has_arrived: int  # it has stood at its goal, so whatever it does now is going back
    has_ended: int  # it has stopped, and the check for gave_up is still to come
    ended_at: float
    trail_goal_x: float  # its goal when its trail began
    trail_goal_y: float
    trail_goal_z: float
    trail_since: float  # when its trail began
    nearest: float  # its smallest straight-line distance to its goal so far
    points: int  # how many points it has added to its trail
    walked_at_last_point: float  # the value of `walked` at the last of them
    excess_searches: float  # searches beyond those that the rule search_rate allows
    excess_since: float


class _JourneyStart(NamedTuple):
    """The standing units and the ground at the time when some journeys began."""

    standing: StandingUnits | None  # None if that is no longer known
    surface: Surface


class Journeys(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._memory = UnitMemory(_Journey)
        self._trails = np.zeros((0, _TRAIL_POINTS, _COLUMNS), np.float32)
        self._starts: dict[float, _JourneyStart] = {}  # by their times
        self._changes = RouteChanges()
        self._if_never_fails = Condition(True)  # an engine that says when a unit fails does not mean that by idle

    def observe(self, frame: Frame) -> None:
        if State.FAILED in frame.events["state"].tobytes() and not self._is_reference_engine:
            self._if_never_fails.holds = False

    @property
    def _is_reference_engine(self) -> bool:
        return self._bodies.timeline.engine == REFERENCE_ENGINE

    def reset_after_gap(self) -> None:
        for name in ("had_goal", "was_going", "has_ended"):
            self._memory.table[name] = False

    def before_check(self, given: DetectorInput) -> None:
        """Notes new orders. This precedes all checks, since a unit with a new order may still say that it is idle."""
        now = given.now
        if (more := len(now.bodies.table) - len(self._trails)) > 0:
            self._trails = np.concatenate([self._trails, np.zeros((more, _TRAIL_POINTS, _COLUMNS), np.float32)])
        with self._memory.of(now.ids) as journeys:
            self._changes.note(given.before, now, journeys["walked"], journeys["cost"])
            self._start_journeys(now, journeys)

    def _start_journeys(self, now: Situation, journeys: Table[_Journey]) -> None:
        has_goal = ~np.isnan(now.goals[:, 0])
        is_same = separations(_points(journeys, "goal"), now.goal_points) <= 2 * now.radii
        is_ordered = now.is_newly_ordered = has_goal & (~is_same | (journeys["had_goal"] == 0))
        self._note_redirections(now, journeys)
        journeys["ever_had_goal"] |= has_goal
        journeys["had_goal"], journeys["has_arrived"] = has_goal, journeys["has_arrived"] * ~is_ordered
        journeys["has_set_off"] = journeys["has_set_off"] * ~is_ordered | now.are_in_state(State.MOVING, State.WAITING)
        now.is_resting &= (now.units["state"] != State.IDLE) | (journeys["has_set_off"] != 0)
        _set_points(journeys, "goal", is_ordered, now.goal_points[is_ordered])
        journeys["goal_range"][has_goal] = now.ranges[has_goal]
        _restart(journeys, is_ordered, now.time, now.points[is_ordered])
        if (is_ordered & now.is_going).any():
            still_needed = set(journeys["started_at"][has_goal].tolist())
            self._starts = {time: one for time, one in self._starts.items() if time in still_needed}
            self._starts[now.time] = _JourneyStart(now.standing, now.surface)

    def _note_redirections(self, now: Situation, journeys: Table[_Journey]) -> None:
        """Clears the trails of units that are sent another way. An order to about the same place keeps the trail."""
        shift = separations(_points(journeys, "trail_goal"), now.goal_points)
        is_first = now.is_newly_ordered & (journeys["had_goal"] == 0)
        is_new_way = now.is_newly_ordered & (
            is_first | (journeys["has_arrived"] != 0) | (shift > _SAME_WAY * now.straight_distances)
        )
        now.is_redirected = is_new_way & ~is_first & ~now.is_chasing
        _set_points(journeys, "trail_goal", is_new_way, now.goal_points[is_new_way])
        journeys["examined_until"][is_new_way] = now.time
        _clear_trails(journeys, is_new_way, now.time)

    def _allow_for_changes(self, now: Situation, journeys: Table[_Journey], is_suspect: Mask) -> Mask:
        """Restarts each suspect's journey at the last change of the ground that altered its route.

        Returns True for the units that had such a change.
        """
        is_due = is_suspect & ~np.isnan(now.goals[:, 0]) & self._changes.has_any_since(journeys["examined_until"])
        is_rerouted = np.zeros(len(journeys), bool)
        for row in np.flatnonzero(is_due).tolist():
            if (then := self._changes.last_rerouting(now, row, journeys[row].examined_until)) is None:
                continue
            is_rerouted[row], time, rows = True, then.change.time, np.array([row])
            _clear_trails(journeys, rows, now.time)
            if time > journeys[row].started_at:
                _restart(journeys, rows, time, then.point[None])
                journeys[row].walked_at_start, journeys[row].cost_at_start = then.walked, then.cost
                self._starts.setdefault(time, _JourneyStart(None, then.change.after))
            if time > journeys[row].excess_since - _GRACE_SECONDS:
                journeys["excess_searches"][row] = 0
        journeys["examined_until"][is_due] = now.time
        return is_rerouted

    def check(self, given: DetectorInput) -> None:
        now = given.now
        with self._memory.of(now.ids) as journeys:
            self._check_journeys(now, journeys, given.seconds, given.searches)
            self._note_endings(now, journeys, given.is_excused)
            grace = 0 if given.is_last else _GRACE_SECONDS
            is_due = (journeys["has_ended"] != 0) & (journeys["ended_at"] <= now.time - grace)
            self._find_gave_up(now, journeys, np.flatnonzero(is_due))

    def _check_journeys(self, now: Situation, journeys: Table[_Journey], seconds: float, searches: Array) -> None:
        is_on_its_way = (journeys["had_goal"] != 0) & (journeys["has_arrived"] == 0) & ~now.is_resting
        is_on_its_way &= now.is_going | ~now.is_chasing  # within range of its target, it may move as it likes
        is_walking = is_on_its_way & (now.paces > _WALKING) & (journeys["trail_since"] < now.time)
        steps = np.hypot(*now.velocities.T) * seconds * is_walking
        journeys["walked"] += steps
        journeys["cost"] += steps * now.ground_costs
        has_just_begun = journeys["started_at"] == now.time
        for name in ("walked", "cost"):
            journeys[f"{name}_at_start"][has_just_begun] = journeys[name][has_just_begun]
        journeys["skips_detour"] |= now.is_held_up | now.is_chasing  # what it walks in a jam or a chase is no detour
        self._find_circling(now, journeys)
        if now.surface.has_map:
            self._find_detours(now, journeys)
            self._report_detours(now, journeys)
        self._find_repath_storms(now, journeys, searches - self._rules["search_rate"] * seconds)

    def _note_endings(self, now: Situation, journeys: Table[_Journey], is_excused: Mask) -> None:
        has_stopped = np.isnan(now.goals[:, 0]) | now.are_in_state(State.IDLE, State.FAILED)
        is_busy = now.are_in_state(State.HOLDING, State.WORKING) | (now.units["is_leaving"] != 0)
        ends = (journeys["was_going"] != 0) & has_stopped & ~is_excused
        journeys["ended_at"][ends] = now.time
        goes_on = now.is_going | is_busy | (journeys["started_at"] == now.time)
        journeys["has_ended"] = (journeys["has_ended"] | ends) & ~goes_on
        is_still = ~now.is_going & (now.paces < SLOW_PACE)
        journeys["has_arrived"] |= is_still & (now.units["state"] != State.FAILED) & ~is_busy
        journeys["was_going"] = now.is_going & ~now.is_chasing & (journeys["has_arrived"] == 0)

    def _report(
        self, now: Situation, journeys: Table[_Journey], row: int, finding: Finding, condition: Condition | None = None
    ) -> None:
        goal, scale = journeys[row], now.surface.scale
        self._store.report(finding, now.time, (round(goal.goal_x / scale), round(goal.goal_y / scale)), {}, condition)

    def _find_circling(self, now: Situation, journeys: Table[_Journey]) -> None:
        """Extends the trails, and reports laps. A new point has one more pass than the old points near it."""
        rows, points = self._new_trail_points(now, journeys)
        is_retracing = np.zeros(len(journeys), bool)
        is_retracing[rows] = points[:, _PASSES] > 1
        is_kept = ~self._allow_for_changes(now, journeys, is_retracing)[rows]
        rows, points = rows[is_kept], points[is_kept]
        self._trails[now.ids[rows], journeys["points"][rows] % _TRAIL_POINTS] = points
        journeys["points"][rows] += 1
        journeys["walked_at_last_point"][rows] = journeys["walked"][rows]
        is_circling = points[:, _PASSES] >= self._rules["passes"]
        for row, point in zip(rows[is_circling], points[is_circling], strict=True):
            unit, trail = int(now.ids[row]), self._trails[now.ids[row], : journeys["points"][row]]
            x, y, height = trail[trail[:, _PASSES] > 1, :3].mean(axis=0).tolist()
            text = f"{now.bodies.timeline.label(unit)} goes over the same ground again and again"
            finding = Finding("oscillation", float(point[_FIRST_AT]), (x, y), (unit,), text, "laps", height=height)
            # A healthy unit may go back once, to try another way, so the loss starts with the second lap.
            lost_since = finding.time + (now.time - finding.time) / (float(point[_PASSES]) - 1)
            self._store.report(finding, now.time, lost_since={unit: lost_since})
            journeys["skips_detour"][row] = True

    def _new_trail_points(self, now: Situation, journeys: Table[_Journey]) -> tuple[Array, Floats]:
        """Returns the rows of the units that have walked far enough for another trail point, and those points."""
        rows = np.flatnonzero(journeys["walked"] - journeys["walked_at_last_point"] >= _TRAIL_SPACING * now.radii)
        walked, places, count = journeys["walked"][rows], now.points[rows], journeys["points"][rows]
        points = np.column_stack([places, walked, np.ones(len(rows)), np.full(len(rows), now.time)])
        left = now.straight_distances[rows]
        is_new_ground = left < journeys["nearest"][rows] - _TRAIL_SPACING / 2 * now.radii[rows]
        journeys["nearest"][rows] = np.minimum(journeys["nearest"][rows], left)
        if len(some := np.flatnonzero(~is_new_ground & ~now.is_crowded[rows])):  # a crowd carries a unit about
            trails, radii = self._trails[now.ids[rows[some]]], now.radii[rows[some], None]
            since_last = walked - journeys["walked_at_last_point"][rows]
            reach = np.maximum(_TRAIL_SPACING * radii, since_last[some, None] * 0.6)
            is_near = reach >= separations(trails[..., :3], places[some, None])
            is_near &= np.arange(_TRAIL_POINTS) < count[some, None]
            is_near &= trails[..., _WALKED] <= walked[some, None] - _SHORTEST_LAP * radii
            points[some, _PASSES] += (trails[..., _PASSES] * is_near).max(axis=1)
            points[some, _FIRST_AT] = np.where(is_near, trails[..., _FIRST_AT], now.time).min(axis=1)
        return rows, points

    def _find_detours(self, now: Situation, journeys: Table[_Journey]) -> None:
        if not (is_suspect := self._are_on_detours(now, journeys)).any():
            return
        if self._allow_for_changes(now, journeys, is_suspect).any():
            is_suspect &= self._are_on_detours(now, journeys)
        for row in np.flatnonzero(is_suspect).tolist():
            if self._is_cheap(now, journeys, row):
                continue
            journeys["shortest"][row] = shortest = max(journeys["shortest"][row], self._best_route(now, journeys, row))
            if self._are_long(now, journeys, shortest)[row]:
                journeys["skips_detour"][row], journeys["detour"][row] = True, 1e-9

    def _report_detours(self, now: Situation, journeys: Table[_Journey]) -> None:
        """Reports each detour when it is found, and again with the added harm whenever it has grown."""
        if not len(rows := np.flatnonzero((journeys["detour"] > 0) & now.is_going)):
            return
        left = np.fmax(now.straight_distances[rows], np.nan_to_num(now.distances(rows), posinf=0))
        extras = (journeys["walked"] - journeys["walked_at_start"] - journeys["shortest"])[rows] + left
        for row, extra in zip(rows.tolist(), extras.tolist(), strict=True):
            if (growth := extra - journeys[row].detour) > now.radii[row]:
                journeys[row].detour = extra
                self._report(now, journeys, row, _detour_finding(now, journeys[row], row, growth))

    def _are_long(self, now: Situation, journeys: Table[_Journey], shortest: Floats | float) -> Mask:
        """True for the journeys that will be much longer than `shortest`."""
        walked = journeys["walked"] - journeys["walked_at_start"]
        least_total = walked + now.straight_distances
        most = np.maximum(
            self._most_allowed(shortest, now.radii), shortest + self._rules["detour_seconds"] * now.speeds
        )
        return np.asarray((walked > shortest) & (least_total > most))

    def _most_allowed(self, best: Floats | float, radii: Floats) -> Floats:
        return self._rules["detour"] * best + 2 * radii * self._rules["detour_slack"]

    def _is_cheap(self, now: Situation, journeys: Table[_Journey], row: int) -> bool:
        """True if a long route may still be the cheapest, as a road round a marsh is."""
        surface = self._start_at(now, journeys[row].started_at).surface.under(now.area_rules(row))
        if not surface.has_costs:
            return False
        if np.isnan(journeys[row].cheapest):
            journeys[row].cheapest = self._best_route(now, journeys, row, counts_costs=True)
        least = journeys[row].cost - journeys[row].cost_at_start + now.straight_distances[row] * surface.least_cost
        return bool(least <= self._most_allowed(journeys[row].cheapest, now.radii[row]))

    def _are_on_detours(self, now: Situation, journeys: Table[_Journey]) -> Mask:
        """True for the journeys that are much longer than the shortest way that there was when they began."""
        starts = _points(journeys, "start")
        straight = np.hypot(*(now.goals - starts[:, :2]).T) - now.ranges
        is_suspect = now.is_going & (journeys["skips_detour"] == 0) & self._are_long(now, journeys, straight)
        is_suspect &= (now.straight_distances > 0) & (
            now.time - journeys["started_at"] >= self._rules["detour_seconds"]
        )
        is_unknown = is_suspect & np.isnan(journeys["shortest"])
        for time in np.unique(journeys["started_at"][is_unknown]).tolist():
            rows = np.flatnonzero(is_unknown & (journeys["started_at"] == time))
            journeys["shortest"][rows] = now.distances_on(self._start_at(now, time).surface, rows, starts[rows])
        # A unit that retraces its trail may be circling, which `_find_circling` reports instead.
        passes = self._trails[now.ids, (journeys["points"] - 1) % _TRAIL_POINTS, _PASSES]
        is_retracing = (journeys["points"] > 0) & (passes > 1)
        return np.asarray(is_suspect & self._are_long(now, journeys, journeys["shortest"]) & ~is_retracing)

    def _start_at(self, now: Situation, time: float) -> _JourneyStart:
        return self._starts.get(time) or _JourneyStart(None, now.surface)

    def _best_route(self, now: Situation, journeys: Table[_Journey], row: int, counts_costs: bool = False) -> float:
        """Returns the best route's length round the units that will not make way.

        It takes the longer of two: with those units as they stood at the journey's start, and as they stand now.
        """
        then = self._start_at(now, journeys[row].started_at)
        start = _points(journeys[row : row + 1], "start")[0]
        standing = (then.standing or now.standing, now.standing)
        return max(distance_round_standing(now, then.surface, row, start, units, counts_costs) for units in standing)

    def _find_repath_storms(self, now: Situation, journeys: Table[_Journey], surplus: Array) -> None:
        journeys["excess_since"][journeys["excess_searches"] == 0] = now.time
        allowed = self._rules["searches"]
        journeys["excess_searches"] = np.clip(journeys["excess_searches"] + surplus, 0, 2 * allowed) * now.is_going
        chasers = np.flatnonzero(now.is_chasing)
        targets = now.frame.rows_of(now.units["target"][chasers])
        # A target that moves changes the route all the time.
        journeys["excess_searches"][chasers[now.paces[targets] > _STILL]] = 0
        self._allow_for_changes(now, journeys, (journeys["excess_searches"] > 0) & (surplus > 0))
        for row in np.flatnonzero((journeys["excess_searches"] >= 1.5 * allowed) & (surplus > 0)).tolist():
            text = f"{now.bodies.timeline.label(int(now.ids[row]))} searches for the same goal many times a second"
            finding = now.finding("repath_storm", journeys[row].excess_since, row, text, "rate")
            self._report(now, journeys, row, finding)

    def _find_gave_up(self, now: Situation, journeys: Table[_Journey], rows: Array) -> None:
        if not len(rows):
            return
        journeys["has_ended"][rows], ever = False, np.where(journeys["ever_had_goal"] != 0, 1, np.nan)
        past = now.with_goals(_points(journeys, "goal") * ever[:, None], journeys["goal_range"])
        if now.frame.ground is not None and not self._is_reference_engine:  # ours goes as near as it can, by design
            self._find_unreachable(now, past, journeys, rows[past.straight_distances[rows] > now.radii[rows]])
        rows = rows[np.array([not is_said_to_be_cancelled(now, row) for row in rows.tolist()])]
        is_away = past.straight_distances[rows] > 2 * self._rules["gave_up"] * now.radii[rows]
        if now.frame.mesh is not None:  # a goal on another floor, or behind a wall, is near only in a straight line
            near = rows[~is_away & (past.straight_distances[rows] > now.radii[rows])]
            walls = now.bodies.table["walls"][now.ids[near]]
            is_away |= np.isin(rows, near[now.surface.are_walled_off(now.points[near], past.goal_points[near], walls)])
        rows = rows[is_away]
        rows = rows[~past.have_nearly_arrived(rows, looseness=1.5)]
        for row, left in zip(rows.tolist(), past.distances(rows).tolist(), strict=True):
            is_far = 2 * self._rules["gave_up"] * now.radii[row] < left < np.inf
            if not is_far or self._changes.excuses_stopping(past, row, journeys[row].ended_at - _GRACE_SECONDS):
                continue
            if distance_round_standing(past, now.surface, row, now.points[row], now.standing) < np.inf:
                timeline, is_inferred = now.bodies.timeline, bool(now.units[row].state != State.FAILED)
                short = f"stopped {timeline.space.length(left, 0)} short of a goal that it could reach"
                text = f"{timeline.label(int(now.ids[row]))} {short}"
                finding = now.finding("gave_up", float(journeys[row].ended_at), row, text, "", is_inferred)
                condition = self._if_never_fails if may_be_cancelled(now, row) else None
                self._report(now, journeys, row, replace(finding, harm=left / float(now.speeds[row])), condition)

    def _find_unreachable(self, now: Situation, past: Situation, journeys: Table[_Journey], rows: Array) -> None:
        for row in rows.tolist():
            journey = journeys[row]
            if finding := stop_at_unreachable_goal(now, past, row, float(journey.started_at)):
                self._report(now, journeys, row, replace(finding, harm=float(journey.ended_at - journey.started_at)))


def _points(journeys: Table[_Journey], name: str) -> Floats:
    return np.column_stack([journeys[f"{name}_{axis}"] for axis in "xyz"])


def _set_points(journeys: Table[_Journey], name: str, which: Array, points: Floats) -> None:
    for axis, values in zip("xyz", points.T, strict=True):
        journeys[f"{name}_{axis}"][which] = values


def _restart(journeys: Table[_Journey], which: Array, time: float, points: Floats) -> None:
    """Measures these journeys for detours from this time and these points."""
    _set_points(journeys, "start", which, points)
    journeys["started_at"][which], journeys["skips_detour"][which] = time, False
    journeys["shortest"][which] = journeys["cheapest"][which] = np.nan
    journeys["detour"][which] = 0


def _detour_finding(now: Situation, journey: _Journey, row: int, extra: float) -> Finding:
    unit, timeline, space = int(now.ids[row]), now.bodies.timeline, now.bodies.timeline.space
    walked, left = journey.walked - journey.walked_at_start, max(now.straight_distances[row], 0)
    far = f"{space.length(walked, 0)} and is still {space.number(left, 0)} from its goal"
    text = f"{timeline.label(unit)} has walked {far}, where {space.number(journey.shortest, 0)} in all would do"
    start = float(journey.start_x), float(journey.start_y)
    harm = float(extra / now.speeds[row])
    return Finding("detour", journey.started_at, start, (unit,), text, height=journey.start_z, harm=harm)


def _clear_trails(journeys: Table[_Journey], which: Array, time: float) -> None:
    journeys["points"][which], journeys["walked_at_last_point"][which] = 0, journeys["walked"][which]
    journeys["nearest"][which], journeys["trail_since"][which] = np.inf, time


def distance_round_standing(
    now: Situation, surface: Surface, row: int, start: Floats, standing: StandingUnits, counts_costs: bool = False
) -> float:
    """Returns the distance from `start` to a unit's goal, going round the standing units that will not make way."""
    to = now.destination(row, surface)._replace(counts_costs=counts_costs)
    circles = standing.obstacles_for(now.bodies, int(now.ids[row]))
    if len(circles):
        widening = min(now.bodies.widening.value, now.radii[row]) if now.frame.mesh is None else 0
        to = to._replace(radius=float(now.radii[row] - widening))
        circles[:, 3] += widening  # the map allows for this much of its radius at walls, but not at other units
    return float(now.distance_fields.field(surface, to, circles).distances(start[None])[0])
