"""The detectors that follow a unit from an order to its end: detour, gave_up, circling, and searching on the move."""

import numpy as np

from pathviz.analysis.bodies import Bodies
from pathviz.analysis.detectors.detector import Detector, Look
from pathviz.analysis.memory import Memory
from pathviz.analysis.register import Register
from pathviz.analysis.situation import HELD, Situation, Standing
from pathviz.formats.rules import Rules
from pathviz.records import Array, Floats, Mask, Record, Table
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import State

_BRISK = 0.45  # of its top speed; slower walking is jostling, and counts as no distance
_GRACE = 1.5  # seconds after an order ends, in which another may be given
_MARKS, _MARK_APART, _LAP = 64, 2, 8  # a trail has this many marks, this many radii apart; a lap is at least that many
_X, _Y, _WALKED, _PASSES, _FIRST_AT = range(5)


class _Journey(Record):
    goal_x: float
    goal_y: float
    goal_range: float
    started_at: float
    start_x: float
    start_y: float
    walked: float
    shortest: float  # from the start; NaN until it is needed
    is_judged: int  # for a detour
    has_set_off: int  # it has said that it moves or waits
    ever_had_goal: int
    had_goal: int  # at the last look
    was_going: int
    has_arrived: int  # it has stood at its goal, so whatever it does now is going back
    has_ended: int  # and that is yet to be judged
    ended_at: float
    nearest: float  # that it has been to its goal, as the crow flies
    marks: int
    marked_at: float  # what it had walked
    burst: float  # searches beyond its allowance
    burst_since: float


class Journeys(Detector):
    def __init__(self, bodies: Bodies, register: Register, rules: Rules) -> None:
        super().__init__(bodies, register, rules)
        self._memory = Memory(_Journey)
        self._trails = np.zeros((0, _MARKS, 5), np.float32)
        self._standing: dict[float, Standing] = {}  # at the times at which journeys began

    def forget(self) -> None:
        for name in ("had_goal", "was_going", "has_ended"):
            self._memory.table[name] = False

    def begin(self, look: Look) -> None:
        """Notes new orders. It comes first, since a unit that was idle before its order is not at rest."""
        now, is_new_ground = look.now, look.is_new_ground
        if (more := len(now.bodies.table) - len(self._trails)) > 0:
            self._trails = np.concatenate([self._trails, np.zeros((more, _MARKS, 5), np.float32)])
        with self._memory.of(now.ids) as own:
            self._begin(now, own, is_new_ground)

    def _begin(self, now: Situation, own: Table[_Journey], is_new_ground: bool) -> None:
        has_goal = ~np.isnan(now.goals[:, 0])
        is_same = np.hypot(own["goal_x"] - now.goals[:, 0], own["goal_y"] - now.goals[:, 1]) <= 2 * now.radii
        is_ordered = now.is_newly_ordered = has_goal & (~is_same | (own["had_goal"] == 0))
        own["ever_had_goal"] |= has_goal
        own["had_goal"], own["has_arrived"] = has_goal, own["has_arrived"] * ~is_ordered
        own["has_set_off"] = own["has_set_off"] * ~is_ordered | now.say(State.MOVING, State.WAITING)
        now.is_resting &= (now.units["state"] != State.IDLE) | (own["has_set_off"] != 0)
        fresh = has_goal & (is_ordered | is_new_ground | now.is_chasing)
        for name, values in zip(("goal_x", "goal_y", "start_x", "start_y"), (*now.goals.T, *now.places.T), strict=True):
            own[name][fresh] = values[fresh]
        own["goal_range"][fresh], own["started_at"][fresh], own["shortest"][fresh] = now.ranges[fresh], now.time, np.nan
        own["nearest"][fresh] = np.inf
        for name in ("walked", "is_judged", "marks", "marked_at", "burst"):
            own[name][fresh] = 0
        if (fresh & now.is_going).any():
            still_needed = set(own["started_at"][now.is_going].tolist())
            self._standing = {time: one for time, one in self._standing.items() if time in still_needed}
            self._standing[now.time] = now.standing

    def look(self, look: Look) -> None:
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
        is_brisk = is_on_its_way & (now.paces > _BRISK) & (own["started_at"] < now.time)
        own["walked"] += now.paces * now.speeds * seconds * is_brisk
        own["is_judged"] |= now.is_held_up  # what it walks in a jam is no detour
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
        self._trails[now.ids[rows], count % _MARKS] = marks
        own["marks"][rows], own["marked_at"][rows] = count + 1, walked
        for row, mark in zip(
            rows[is_circling := marks[:, _PASSES] >= self._rules["passes"]], marks[is_circling], strict=True
        ):
            unit, trail = int(now.ids[row]), self._trails[now.ids[row], : own["marks"][row]]
            middle = trail[trail[:, _PASSES] > 1, :2].mean(axis=0).tolist()
            text = f"{now.bodies.timeline.label(unit)} goes over the same ground again and again"
            self._register.report(
                Finding("oscillation", float(mark[_FIRST_AT]), (middle[0], middle[1]), (unit,), text, "laps"), now.time
            )
            own["is_judged"][row] = True

    def _find_detours(self, now: Situation, own: Table[_Journey]) -> None:
        starts, ratio = np.column_stack([own["start_x"], own["start_y"]]), self._rules["detour"]
        ratio *= (
            1 if now.frame.terrain is None else now.frame.terrain.cost_ratio
        )  # a road may be worth a long way round
        slack, at_least = 2 * now.radii * self._rules["detour_slack"], own["walked"] + now.crow_flies

        def are_long(shortest: Floats | float) -> Mask:
            return np.asarray((own["walked"] > shortest) & (at_least > ratio * shortest + slack))

        is_suspect = now.is_going & (own["is_judged"] == 0) & are_long(np.hypot(*(now.goals - starts).T) - now.ranges)
        if len(rows := np.flatnonzero(is_suspect & np.isnan(own["shortest"]))):
            own["shortest"][rows] = now.distances(rows, starts[rows])
        # One that is on ground that it has been over may be circling, which is for that detector to say.
        last_marks = self._trails[now.ids, (own["marks"] - 1) % _MARKS, _PASSES]
        for row in np.flatnonzero(is_suspect & are_long(own["shortest"]) & (last_marks <= 1)).tolist():
            own["shortest"][row] = shortest = max(own["shortest"][row], self._way_round(now, own, row, starts[row]))
            if are_long(shortest)[row]:
                unit, own["is_judged"][row], (x, y) = int(now.ids[row]), True, starts[row].tolist()
                far = f"{own[row].walked:.0f} tiles and is still {max(now.crow_flies[row], 0):.0f} from its goal"
                text = f"{now.bodies.timeline.label(unit)} has walked {far}, where {shortest:.0f} in all would do"
                self._report(now, own, row, Finding("detour", own[row].started_at, (x, y), (unit,), text))

    def _way_round(self, now: Situation, own: Table[_Journey], row: int, start: Floats) -> float:
        """The shortest way that kept clear of those who stood firm, at its start or now."""
        moments = (self._standing.get(own[row].started_at, now.standing), now.standing)
        return max(_past_the_standing(now, row, start, standing) for standing in moments)

    def _find_bursts(self, now: Situation, own: Table[_Journey], surplus: Array) -> None:
        own["burst_since"][own["burst"] == 0] = now.time
        own["burst"] = np.clip(own["burst"] + surplus, 0, 2 * self._rules["searches"]) * now.is_going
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
            if is_far and _past_the_standing(past, row, now.places[row], now.standing) < np.inf:
                unit, (x, y) = int(now.ids[row]), now.places[row].tolist()
                text = f"{now.bodies.timeline.label(unit)} stopped {left:.0f} tiles short of a goal that it could reach"
                is_inferred = now.units[row].state != State.FAILED
                finding = Finding("gave_up", float(own[row].ended_at), (x, y), (unit,), text, "", bool(is_inferred))
                self._report(now, own, row, finding)


def _past_the_standing(now: Situation, row: int, start: Floats, standing: Standing) -> float:
    [(_, field)] = now.fields(np.array([row]))
    if len(circles := standing.against(now.bodies, int(now.ids[row]))):
        field = now.navigator.field(now.frame.ground, field.to._replace(radius=float(now.radii[row])), circles)
    return float(field.distances(start[None])[0])
