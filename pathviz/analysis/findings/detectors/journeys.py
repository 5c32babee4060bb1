"""The detectors that follow a unit from an order to its end: detour, gave_up, circling, and searching on the move."""

from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.unit_memory import UnitMemory
from pathviz.analysis.route_changes import RouteChanges
from pathviz.analysis.units.situation import HELD, Situation, StandingUnits
from pathviz.formats.rules import Rules
from pathviz.records import Array, Floats, Mask, Record, Table
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import State
from pathviz.world.ground import CHEAPEST, USUAL_COST, Ground

_BRISK = 0.45  # of its top speed; slower walking is jostling, and counts as no distance
_GRACE = 1.5  # seconds after an order ends, in which another may be given
_MARKS, _MARK_APART, _LAP = 64, 2, 8  # a trail has this many marks, this many radii apart; a lap is at least that many
_SAME_WAY = 0.2  # a new goal this near to the old, as a share of the way left, does not send a unit another way
_STILL = 0.02  # of its top speed, below which a target stands still
_X, _Y, _WALKED, _PASSES, _FIRST_AT = range(5)


class _Journey(Record):
    goal_x: float
    goal_y: float
    goal_range: float
    started_at: float
    start_x: float
    start_y: float
    walked: float  # in all
    walked_at_start: float
    spent: float  # what it has walked, weighted by the costs of the tiles
    spent_at_start: float
    examined_until: float  # the changes to the ground up to this time have been allowed for
    shortest: float  # from the start; NaN until it is needed
    cheapest: float  # the cost of the best way from the start; NaN until it is needed
    is_judged: int  # for a detour
    has_set_off: int  # it has said that it moves or waits
    ever_had_goal: int
    had_goal: int  # at the last look
    was_going: int
    has_arrived: int  # it has stood at its goal, so whatever it does now is going back
    has_ended: int  # and that is yet to be judged
    ended_at: float
    trail_goal_x: float  # its goal when its trail began
    trail_goal_y: float
    trail_at: float
    nearest: float  # that it has been to its goal, as the crow flies
    marks: int
    marked_at: float  # what it had walked
    burst: float  # searches beyond its allowance
    burst_since: float


class _Start(NamedTuple):
    """How things stood when some journeys began."""

    standing: StandingUnits | None  # None if that is no longer known
    ground: Ground | None


class Journeys(Detector):
    def __init__(self, bodies: Bodies, register: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, register, rules)
        self._memory = UnitMemory(_Journey)
        self._trails = np.zeros((0, _MARKS, 5), np.float32)
        self._starts: dict[float, _Start] = {}  # by their times
        self._changes = RouteChanges()

    def forget(self) -> None:
        for name in ("had_goal", "was_going", "has_ended"):
            self._memory.table[name] = False

    def begin(self, look: DetectorInput) -> None:
        """Notes new orders. It comes first, since a unit that was idle before its order is not at rest."""
        now = look.now
        if (more := len(now.bodies.table) - len(self._trails)) > 0:
            self._trails = np.concatenate([self._trails, np.zeros((more, _MARKS, 5), np.float32)])
        with self._memory.of(now.ids) as own:
            self._changes.note(look.before, now, own["walked"], own["spent"])
            self._begin(now, own)

    def _begin(self, now: Situation, own: Table[_Journey]) -> None:
        has_goal = ~np.isnan(now.goals[:, 0])
        is_same = np.hypot(own["goal_x"] - now.goals[:, 0], own["goal_y"] - now.goals[:, 1]) <= 2 * now.radii
        is_ordered = now.is_newly_ordered = has_goal & (~is_same | (own["had_goal"] == 0))
        self._note_redirections(now, own)
        own["ever_had_goal"] |= has_goal
        own["had_goal"], own["has_arrived"] = has_goal, own["has_arrived"] * ~is_ordered
        own["has_set_off"] = own["has_set_off"] * ~is_ordered | now.say(State.MOVING, State.WAITING)
        now.is_resting &= (now.units["state"] != State.IDLE) | (own["has_set_off"] != 0)
        own["goal_x"][is_ordered], own["goal_y"][is_ordered] = now.goals[is_ordered].T
        own["goal_range"][has_goal] = now.ranges[has_goal]
        _restart(own, is_ordered, now.time, now.places[is_ordered])
        if (is_ordered & now.is_going).any():
            still_needed = set(own["started_at"][has_goal].tolist())
            self._starts = {time: one for time, one in self._starts.items() if time in still_needed}
            self._starts[now.time] = _Start(now.standing, now.frame.ground)

    def _note_redirections(self, now: Situation, own: Table[_Journey]) -> None:
        """An order to about the same place leaves the route as it was, so the unit keeps its trail."""
        shift = np.hypot(own["trail_goal_x"] - now.goals[:, 0], own["trail_goal_y"] - now.goals[:, 1])
        is_first = now.is_newly_ordered & (own["had_goal"] == 0)
        is_new_way = now.is_newly_ordered & (
            is_first | (own["has_arrived"] != 0) | (shift > _SAME_WAY * now.crow_flies)
        )
        now.is_redirected = is_new_way & ~is_first & ~now.is_chasing
        own["trail_goal_x"][is_new_way], own["trail_goal_y"][is_new_way] = now.goals[is_new_way].T
        own["examined_until"][is_new_way] = now.time
        _clear_trails(own, is_new_way, now.time)

    def _allow_for_changes(self, now: Situation, own: Table[_Journey], is_suspect: Mask) -> Mask:
        """Starts the suspects' journeys again from the last change to their routes. Returns which had one."""
        is_due = is_suspect & ~np.isnan(now.goals[:, 0]) & self._changes.has_any_since(own["examined_until"])
        is_rerouted = np.zeros(len(own), bool)
        for row in np.flatnonzero(is_due).tolist():
            if (then := self._changes.last_rerouting(now, row, own[row].examined_until)) is None:
                continue
            is_rerouted[row], time, rows = True, then.change.time, np.array([row])
            _clear_trails(own, rows, now.time)
            if time > own[row].started_at:
                _restart(own, rows, time, np.array([then.place]))
                own[row].walked_at_start, own[row].spent_at_start = then.walked, then.spent
                self._starts.setdefault(time, _Start(None, then.change.after))
            if time > own[row].burst_since - _GRACE:
                own["burst"][row] = 0
        own["examined_until"][is_due] = now.time
        return is_rerouted

    def look(self, look: DetectorInput) -> None:
        now, seconds, searches, is_excused, is_last = (
            look.now,
            look.seconds,
            look.searches,
            look.is_excused,
            look.is_last,
        )
        with self._memory.of(now.ids) as own:
            self._follow(now, own, seconds, searches)
            self._note_endings(now, own, is_excused)
            is_due = (own["has_ended"] != 0) & (own["ended_at"] <= now.time - _GRACE * (not is_last))
            self._find_quitters(now, own, np.flatnonzero(is_due))

    def _follow(self, now: Situation, own: Table[_Journey], seconds: float, searches: Array) -> None:
        is_on_its_way = (own["had_goal"] != 0) & (own["has_arrived"] == 0) & ~now.is_resting
        is_on_its_way &= now.is_going | ~now.is_chasing  # within range of its target, it may move as it likes
        is_brisk = is_on_its_way & (now.paces > _BRISK) & (own["trail_at"] < now.time)
        steps = now.paces * now.speeds * seconds * is_brisk
        own["walked"] += steps
        own["spent"] += steps * _costs_at(now.frame.ground, now.places)
        has_just_begun = own["started_at"] == now.time
        for name in ("walked", "spent"):
            own[f"{name}_at_start"][has_just_begun] = own[name][has_just_begun]
        own["is_judged"] |= now.is_held_up | now.is_chasing  # what it walks in a jam or a chase is no detour
        self._find_circling(now, own)
        if now.frame.ground is not None:
            self._find_detours(now, own)
        self._find_bursts(now, own, searches - self._rules["search_rate"] * seconds)

    def _note_endings(self, now: Situation, own: Table[_Journey], is_excused: Mask) -> None:
        has_stopped = np.isnan(now.goals[:, 0]) | now.say(State.IDLE, State.FAILED)
        is_busy = now.say(State.HOLDING, State.WORKING) | (now.units["is_leaving"] != 0)
        ends = (own["was_going"] != 0) & has_stopped & ~is_excused
        own["ended_at"][ends], goes_on = now.time, now.is_going | is_busy | (own["started_at"] == now.time)
        own["has_ended"] = (own["has_ended"] | ends) & ~goes_on
        own["has_arrived"] |= ~now.is_going & (now.paces < HELD) & (now.units["state"] != State.FAILED) & ~is_busy
        own["was_going"] = now.is_going & ~now.is_chasing & (own["has_arrived"] == 0)

    def _report(self, now: Situation, own: Table[_Journey], row: int, finding: Finding) -> None:
        self._register.report(finding, now.time, key=(round(own[row].goal_x), round(own[row].goal_y)))

    def _find_circling(self, now: Situation, own: Table[_Journey]) -> None:
        """Each mark of a trail counts the passes over its place, which is one more than the marks under it have."""
        rows, marks = self._new_marks(now, own)
        is_retracing = np.zeros(len(own), bool)
        is_retracing[rows] = marks[:, _PASSES] > 1
        is_kept = ~self._allow_for_changes(now, own, is_retracing)[rows]
        rows, marks = rows[is_kept], marks[is_kept]
        self._trails[now.ids[rows], own["marks"][rows] % _MARKS] = marks
        own["marks"][rows], own["marked_at"][rows] = own["marks"][rows] + 1, own["walked"][rows]
        is_circling = marks[:, _PASSES] >= self._rules["passes"]
        for row, mark in zip(rows[is_circling], marks[is_circling], strict=True):
            unit, trail = int(now.ids[row]), self._trails[now.ids[row], : own["marks"][row]]
            middle = trail[trail[:, _PASSES] > 1, :2].mean(axis=0).tolist()
            text = f"{now.bodies.timeline.label(unit)} goes over the same ground again and again"
            self._register.report(
                Finding("oscillation", float(mark[_FIRST_AT]), (middle[0], middle[1]), (unit,), text, "laps"), now.time
            )
            own["is_judged"][row] = True

    def _new_marks(self, now: Situation, own: Table[_Journey]) -> tuple[Array, Floats]:
        """Returns the rows of the units that have walked far enough for another mark, and those marks."""
        rows = np.flatnonzero(own["walked"] - own["marked_at"] >= _MARK_APART * now.radii)
        walked, places, count = own["walked"][rows], now.places[rows], own["marks"][rows]
        marks = np.column_stack([places, walked, np.ones(len(rows)), np.full(len(rows), now.time)])
        left = now.crow_flies[rows]
        is_new_ground = left < own["nearest"][rows] - _MARK_APART / 2 * now.radii[rows]
        own["nearest"][rows] = np.minimum(own["nearest"][rows], left)
        if len(some := np.flatnonzero(~is_new_ground & ~now.is_crowded[rows])):  # a crowd carries a unit about
            trails, radii = self._trails[now.ids[rows[some]]], now.radii[rows[some], None]
            reach = np.maximum(_MARK_APART * radii, (walked - own["marked_at"][rows])[some, None] * 0.6)
            is_under = reach >= np.hypot(*(trails[..., :2] - places[some, None]).T).T
            is_under &= (np.arange(_MARKS) < count[some, None]) & (
                trails[..., _WALKED] <= walked[some, None] - _LAP * radii
            )
            marks[some, _PASSES] += (trails[..., _PASSES] * is_under).max(axis=1)
            marks[some, _FIRST_AT] = np.where(is_under, trails[..., _FIRST_AT], now.time).min(axis=1)
        return rows, marks

    def _find_detours(self, now: Situation, own: Table[_Journey]) -> None:
        if not (is_suspect := self._are_on_detours(now, own)).any():
            return
        if self._allow_for_changes(now, own, is_suspect).any():
            is_suspect &= self._are_on_detours(now, own)
        for row in np.flatnonzero(is_suspect).tolist():
            if self._is_cheap(now, own, row):
                continue
            own["shortest"][row] = shortest = max(own["shortest"][row], self._way_round(now, own, row))
            if self._are_long(now, own, shortest)[row]:
                unit, own["is_judged"][row], start = int(now.ids[row]), True, (own[row].start_x, own[row].start_y)
                walked = own[row].walked - own[row].walked_at_start
                far = f"{walked:.0f} tiles and is still {max(now.crow_flies[row], 0):.0f} from its goal"
                text = f"{now.bodies.timeline.label(unit)} has walked {far}, where {shortest:.0f} in all would do"
                self._report(now, own, row, Finding("detour", own[row].started_at, start, (unit,), text))

    def _are_long(self, now: Situation, own: Table[_Journey], shortest: Floats | float) -> Mask:
        """True for the journeys that will be much longer than this."""
        walked = own["walked"] - own["walked_at_start"]
        return np.asarray((walked > shortest) & (walked + now.crow_flies > self._most_allowed(shortest, now.radii)))

    def _most_allowed(self, best: Floats | float, radii: Floats) -> Floats:
        return self._rules["detour"] * best + 2 * radii * self._rules["detour_slack"]

    def _is_cheap(self, now: Situation, own: Table[_Journey], row: int) -> bool:
        """True if a long way may yet be worth it for its cost, as a road round a marsh is."""
        ground = self._start_at(now, own[row].started_at).ground
        if ground is None or ground.terrain.costs is None:
            return False
        if np.isnan(own[row].cheapest):
            own[row].cheapest = self._way_round(now, own, row, counts_costs=True)
        least = own[row].spent - own[row].spent_at_start + now.crow_flies[row] * CHEAPEST / USUAL_COST
        return bool(least <= self._most_allowed(own[row].cheapest, now.radii[row]))

    def _are_on_detours(self, now: Situation, own: Table[_Journey]) -> Mask:
        """True for the journeys that are much longer than the shortest way that there was when they began."""
        starts = np.column_stack([own["start_x"], own["start_y"]])
        straight = np.hypot(*(now.goals - starts).T) - now.ranges
        is_suspect = now.is_going & (own["is_judged"] == 0) & self._are_long(now, own, straight)
        is_unknown = is_suspect & np.isnan(own["shortest"])
        for time in np.unique(own["started_at"][is_unknown]).tolist():
            rows, ground = np.flatnonzero(is_unknown & (own["started_at"] == time)), self._start_at(now, time).ground
            own["shortest"][rows] = now.distances_on(ground, rows, starts[rows])
        # One that is on ground that it has been over may be circling, which is for that detector to say.
        is_retracing = (own["marks"] > 0) & (self._trails[now.ids, (own["marks"] - 1) % _MARKS, _PASSES] > 1)
        return np.asarray(is_suspect & self._are_long(now, own, own["shortest"]) & ~is_retracing)

    def _start_at(self, now: Situation, time: float) -> _Start:
        return self._starts.get(time) or _Start(None, now.frame.ground)

    def _way_round(self, now: Situation, own: Table[_Journey], row: int, counts_costs: bool = False) -> float:
        """Returns the best way that kept clear of those who stood firm, at its start or now."""
        then, start = self._start_at(now, own[row].started_at), np.array([own[row].start_x, own[row].start_y])
        moments = (then.standing or now.standing, now.standing)
        return max(_past_the_standing(now, then.ground, row, start, standing, counts_costs) for standing in moments)

    def _find_bursts(self, now: Situation, own: Table[_Journey], surplus: Array) -> None:
        own["burst_since"][own["burst"] == 0] = now.time
        own["burst"] = np.clip(own["burst"] + surplus, 0, 2 * self._rules["searches"]) * now.is_going
        chasers = np.flatnonzero(now.is_chasing)
        targets = now.frame.rows_of(now.units["target"][chasers])
        own["burst"][chasers[now.paces[targets] > _STILL]] = 0  # a target that moves changes the route all the time
        self._allow_for_changes(now, own, (own["burst"] > 0) & (surplus > 0))
        for row in np.flatnonzero((own["burst"] >= 1.5 * self._rules["searches"]) & (surplus > 0)).tolist():
            unit, (x, y) = int(now.ids[row]), now.places[row].tolist()
            text = f"{now.bodies.timeline.label(unit)} searches for the same goal many times a second"
            self._report(now, own, row, Finding("repath_storm", own[row].burst_since, (x, y), (unit,), text, "rate"))

    def _find_quitters(self, now: Situation, own: Table[_Journey], rows: Array) -> None:
        if not len(rows):
            return
        own["has_ended"][rows], ever = False, np.where(own["ever_had_goal"] != 0, 1, np.nan)
        past = now.with_goals(np.column_stack([own["goal_x"] * ever, own["goal_y"]]), own["goal_range"])
        rows = rows[past.crow_flies[rows] > 2 * self._rules["gave_up"] * now.radii[rows]]
        rows = rows[~past.are_as_good_as_there(rows, looseness=1.5)]
        for row, left in zip(rows.tolist(), past.distances(rows).tolist(), strict=True):
            is_far = 2 * self._rules["gave_up"] * now.radii[row] < left < np.inf
            if not is_far or self._changes.excuse_stopping(past, row, own[row].ended_at - _GRACE):
                continue
            if _past_the_standing(past, now.frame.ground, row, now.places[row], now.standing) < np.inf:
                unit, (x, y) = int(now.ids[row]), now.places[row].tolist()
                text = f"{now.bodies.timeline.label(unit)} stopped {left:.0f} tiles short of a goal that it could reach"
                is_inferred = now.units[row].state != State.FAILED
                finding = Finding("gave_up", float(own[row].ended_at), (x, y), (unit,), text, "", bool(is_inferred))
                self._report(now, own, row, finding)


def _restart(own: Table[_Journey], which: Array, time: float, places: Floats) -> None:
    """Measures these journeys for detours from this time and these places."""
    own["start_x"][which], own["start_y"][which] = places.T
    own["started_at"][which], own["is_judged"][which] = time, False
    own["shortest"][which] = own["cheapest"][which] = np.nan


def _costs_at(ground: Ground | None, places: Floats) -> Floats | float:
    """Returns the costs of the tiles under some places, with 1 for the usual cost."""
    if ground is None or (costs := ground.terrain.costs) is None:
        return 1
    columns, rows = places.clip(0, (ground.width - 1, ground.height - 1)).astype(np.int64).T
    return np.asarray(costs[rows, columns] / USUAL_COST)


def _clear_trails(own: Table[_Journey], which: Array, time: float) -> None:
    own["marks"][which], own["marked_at"][which] = 0, own["walked"][which]
    own["nearest"][which], own["trail_at"][which] = np.inf, time


def _past_the_standing(
    now: Situation, ground: Ground | None, row: int, start: Floats, standing: StandingUnits, counts_costs: bool = False
) -> float:
    to = now.destination(row, ground)._replace(counts_costs=counts_costs)
    circles = standing.against(now.bodies, int(now.ids[row]))
    if len(circles):
        to = to._replace(radius=float(now.radii[row]))
    return float(now.navigator.field(ground, to, circles).distances(start[None])[0])
