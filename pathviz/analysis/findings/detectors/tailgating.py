"""The detector for a unit that stays behind a slower one, although it has room to pass: tailgating.

The delay account says who is in each unit's way, and what that costs. Units that follow each other make a *file*. Its
*head* must walk freely, or else the file is a queue. Only time with room to pass counts, and only the first unit behind
the head is tested for that, since the others could take the same way.
"""

import numpy as np

from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.delay.meter import DelayMeter
from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.findings.detectors.detector import Detector, DetectorInput
from pathviz.analysis.findings.detectors.passing_room import has_room_to_pass
from pathviz.analysis.findings.detectors.walking import has_grown, heads_of, rows_near, speed_text
from pathviz.analysis.findings.store import FindingStore
from pathviz.analysis.findings.unit_memory import UnitMemory
from pathviz.analysis.units.situation import Situation
from pathviz.formats.rules import Rules
from pathviz.records import NONE, Array, Floats, Mask, Record, Table

_MEAN_SECONDS = 1.5  # over which a velocity is the mean
_MEMORY_SECONDS = 3.0  # for which a spell outlasts the last sign of it
_TEST_SECONDS, _MOST_TESTS = 2.0, 6  # between two tests for one unit's room, and how many one check may make
_ALIKE = 0.3  # of a unit's speed, by which another's velocity may differ and be the same
_FREE_PACE, _LEAST_PACE = 0.8, 0.1  # of its top speed: a head walks freely above the first, and stands below the second
_CAUGHT_UP = 1.3  # times the leader's speed, at which a unit has shown that it is not meant to keep that pace
_GROUP_RADII = 20  # within which units may be of one group
_SAME_ORDER_SECONDS = 1.0


class _Follower(Record):
    velocity_x: float  # its mean velocity
    velocity_y: float
    order: int  # its latest order in the delay account, plus 1
    late: float  # what that order had lost at the previous check
    fastest: float  # the highest mean speed of that order
    leader: int  # the id of the unit that was last in its way
    hindered_at: float
    halted_at: float  # when it last walked at less than half of its mean speed
    followed_at: float  # when it last kept pace behind a head that walked freely
    tested_at: float
    has_room: int  # and keeps no common pace on purpose, as of that test

    # The present spell.
    since: float
    seconds: float  # with room to pass
    lost: float  # in that time
    unsure_seconds: float  # these two are since it last kept pace, and count if it does so again
    unsure_lost: float
    lost_when_reported: float


class Tailgating(Detector):
    def __init__(self, bodies: Bodies, store: FindingStore, rules: Rules) -> None:
        super().__init__(bodies, store, rules)
        self._memory = UnitMemory(_Follower)

    def reset_after_gap(self) -> None:
        self._memory.table["order"] = self._memory.table["seconds"] = self._memory.table["has_room"] = 0

    def check(self, given: DetectorInput) -> None:
        if given.seconds > 0:
            with self._memory.of(given.now.ids) as followers:
                self._check(given, followers)

    def _check(self, given: DetectorInput, followers: Table[_Follower]) -> None:
        now, delays = given.now, given.delays
        velocities, losses = _follow_account(given, followers)
        if not ((followers["hindered_at"] >= now.time - _MEMORY_SECONDS) | (followers["has_room"] != 0)).any():
            followers["seconds"] = 0
            return
        is_over = followers["followed_at"] < now.time - _MEMORY_SECONDS
        followers["seconds"][is_over] = followers["has_room"][is_over] = 0
        leaders, speeds = now.frame.rows_of(followers["leader"]), np.hypot(*velocities.T)
        tops = delays.units["top_speed"][now.ids]
        is_behind = (leaders != NONE) & (followers["hindered_at"] >= now.time - _MEMORY_SECONDS / 2)
        is_behind &= (delays.units["is_open"][now.ids] != 0) & (speeds > _LEAST_PACE * tops)
        is_behind &= np.hypot(*(velocities[leaders] - velocities).T) < _ALIKE * speeds
        is_behind &= ((now.places[leaders] - now.places) * velocities).sum(axis=1) > 0
        if not len(rows := np.flatnonzero(is_behind)) and not followers["has_room"].any():
            return
        heads = heads_of(now, rows, leaders[rows])
        is_slowed = np.maximum(speeds, speeds[heads]) < (1 - self._rules["lost_share"]) * tops
        is_slowed &= is_behind & ~is_behind[heads] & _sets_own_pace(now, delays, followers, speeds)[heads]
        followers["followed_at"][is_slowed] = now.time
        # A unit behind one that is as slow as the head has a chance of its own to pass.
        is_next = is_slowed & is_slowed[leaders]
        firsts = heads_of(now, np.flatnonzero(is_next), leaders[is_next])
        due = np.flatnonzero(is_slowed & ~is_next & (followers["tested_at"] <= now.time - _TEST_SECONDS))
        for row in due[np.argsort(followers["tested_at"][due], kind="stable")[:_MOST_TESTS]].tolist():
            leader, left = int(leaders[row]), float(delays.units["left"][now.ids[row]])
            followers[row].tested_at = now.time
            followers[row].has_room = (
                speeds[leader] < tops[row]
                and not _keeps_common_pace(given, followers, velocities, is_behind, row, int(heads[row]))
                and has_room_to_pass(now, row, leader, velocities, float(tops[row]), left)
            )
        followers["has_room"][is_next] = followers["has_room"][firsts[is_next]]
        _add_to_spells(followers, is_slowed & (followers["has_room"] != 0), given, losses)
        is_long = is_slowed & (followers["seconds"] >= self._rules["tailgating"])
        is_due = is_long & (followers["lost"] >= self._rules["lost_seconds"])
        for row in np.flatnonzero(is_due & has_grown(followers["lost"], followers["lost_when_reported"])).tolist():
            self._report(now, followers[row], row, int(now.ids[heads[row]]), speeds[row], tops[row])

    def _report(self, now: Situation, own: _Follower, row: int, head: int, speed: float, top_speed: float) -> None:
        timeline, unit, own.lost_when_reported = now.bodies.timeline, int(now.ids[row]), own.lost
        text = (
            f"{timeline.label(unit)} stays behind the slower {timeline.label(head)}, although it has room to pass: "
            f"in {own.seconds:.0f} s at {speed_text(timeline.space, speed, top_speed)}, it has lost {own.lost:.0f} s. "
            "See whether its avoidance steers round units that are moving"
        )
        finding = now.finding("tailgating", own.since, row, text)
        self._store.report_bad_movement(finding, now.time, {unit: float(own.lost)}, head)


def _follow_account(given: DetectorInput, followers: Table[_Follower]) -> tuple[Floats, Floats]:
    """Brings the followers up to a check. Returns their mean velocities, and the time that each lost since the last."""
    now, units = given.now, given.delays.units
    orders, late = units["order"][now.ids] + 1, given.delays.lost[now.ids].sum(axis=1)
    is_new, weight = orders != followers["order"], min(given.seconds / _MEAN_SECONDS, 1)
    losses = np.where(is_new, 0, late - followers["late"])
    velocities = np.column_stack([followers["velocity_x"], followers["velocity_y"]])
    velocities += (now.velocities - velocities) * np.where(followers["order"] == 0, 1, weight)[:, None]
    followers["velocity_x"], followers["velocity_y"] = velocities.T
    followers["fastest"] = np.maximum(followers["fastest"] * ~is_new, np.hypot(*velocities.T))
    for name in ("hindered_at", "halted_at", "tested_at"):
        followers[name][followers["order"] == 0] = -np.inf
    followers["halted_at"][np.hypot(*now.velocities.T) <= np.hypot(*velocities.T) / 2] = now.time
    followers["order"], followers["late"] = orders, late
    others, causes = units["other"][now.ids], units["cause"][now.ids]
    is_hindered = (others != NONE) | (causes == Cause.QUEUEING) | (causes == Cause.GIVING_WAY)
    followers["leader"][is_hindered], followers["hindered_at"][is_hindered] = others[is_hindered], now.time
    return velocities, losses


def _sets_own_pace(now: Situation, delays: DelayMeter, followers: Table[_Follower], speeds: Floats) -> Mask:
    """True for the units that walk at about their top speed, or steadily slower with nothing to hold them up."""
    is_steady = (delays.units["is_open"][now.ids] != 0) & (followers["halted_at"] < now.time - 2 * _MEMORY_SECONDS)
    is_unhindered = followers["hindered_at"] < now.time - _MEMORY_SECONDS
    is_on_slow_ground = delays.units["cause"][now.ids] == Cause.SLOW_GROUND
    return np.asarray(
        (speeds > _FREE_PACE * delays.units["top_speed"][now.ids]) | (is_steady & is_unhindered & ~is_on_slow_ground)
    )


def _add_to_spells(followers: Table[_Follower], has_room: Mask, given: DetectorInput, losses: Floats) -> None:
    begins = has_room & (followers["seconds"] == 0)
    followers["since"][begins] = given.before.time
    followers["lost"][begins] = followers["lost_when_reported"][begins] = 0
    # A unit that follows by fits and starts does not keep pace at every check, but loses time at all of them.
    followers["unsure_seconds"] = given.seconds + followers["unsure_seconds"] * ~begins
    followers["unsure_lost"] = losses + followers["unsure_lost"] * ~begins
    for name in ("seconds", "lost"):
        followers[name] += has_room * followers[f"unsure_{name}"]
        followers[f"unsure_{name}"] *= ~has_room & (followers["has_room"] != 0)


def _keeps_common_pace(
    given: DetectorInput, followers: Table[_Follower], velocities: Floats, is_behind: Mask, row: int, head: int
) -> bool:
    """True if there is a sign that a unit is meant to keep to the pace of the head of its file."""
    now, units, roster = given.now, given.delays.units, given.now.bodies.timeline.roster
    own, first, speed = units[now.ids[row]], units[now.ids[head]], float(np.hypot(*velocities[head]))
    has_caught_up = followers[row].fastest > _CAUGHT_UP * speed
    starts = given.delays.orders["start"]
    is_same_order = bool(first.is_open) and abs(starts[own.order] - starts[first.order]) <= _SAME_ORDER_SECONDS
    if own.target != NONE and own.target in (now.ids[head], first.target):  # an escort, or the second of two chasers
        return True
    if speed < _FREE_PACE * first.top_speed and (is_same_order or not has_caught_up):  # the head holds back too
        return True
    if is_same_order:
        group = roster[now.ids[row]].group
        if group and group == roster[now.ids[head]].group and not has_caught_up:
            return True
        place = now.places[row] - now.places[head]
        place_at_goal = np.array([own.goal_x - first.goal_x, own.goal_y - first.goal_y])
        if (
            abs(np.hypot(*place_at_goal) - np.hypot(*place)) < 0.3 * np.hypot(*place)
            and place_at_goal @ velocities[head] < 0
        ):
            return True  # it has a place in a formation
    near: Array = rows_near(now, row, _GROUP_RADII * now.radii[row])
    holds_back = ~is_behind[near] & (followers["hindered_at"][near] < now.time - _MEMORY_SECONDS) & (near != head)
    holds_back &= speed < _FREE_PACE * units["top_speed"][now.ids[near]]
    return bool((holds_back & (np.hypot(*(velocities[near] - velocities[head]).T) < _ALIKE / 2 * speed)).any())
