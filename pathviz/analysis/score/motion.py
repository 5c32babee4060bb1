"""Follows how each unit moves: when it stalls, stops hard, turns back, starts to work and comes to rest.

A unit's *pace* is its speed as a share of its top speed. It is measured over windows of a quarter of a second, and a
reversal is measured along the way walked. So neither depends much on how often the game logs, or moves its units.
"""

import math

import numpy as np

from pathviz.analysis.findings.bodies import Bodies, smallest_radius
from pathviz.analysis.units.situation import LEAST_SPEED, SLOW_PACE
from pathviz.jit import inner, kernel
from pathviz.records import NONE, Int8, Int32, Record, Table, extended
from pathviz.timeline.frames import Frame, State, UnitRow

_WINDOW = 0.25 - 1e-6  # seconds
_HARD_STOP = 0.6  # the pace that a unit loses within two windows
_SLOWEST_UPDATE = 1.0  # seconds between two moves of a game that moves its units less often than it logs them
_AT_REST = 0.1  # radii that a unit at rest stays within
_WAY_BEHIND, _BACK = 2.0, 0.25  # radii: the way over which a heading is taken, and how far back a reversal goes
_BACK_COSINE = -0.5  # a reversal is a turn of more than 120°
_NEW_GOAL = 2.0  # radii from the old one
_FREE_TURN = 2.0  # seconds after a new order or a rest in which a unit may turn round once


class StallRow(Record):
    """A spell in which a unit was below `SLOW_PACE`, whether or not it had somewhere to go."""

    unit: Int32
    is_hard: Int8  # it began with a hard stop
    has_worked: Int8  # its state was `working` in it, and it had no target
    start: float
    end: float


class UnitMotion(Record):
    """What is remembered of one unit. A table of these is indexed by unit id."""

    radius: float  # when it appeared
    given_speed: float  # NaN if its spawn gave none
    fastest: float  # that it has kept up for two windows
    frame: int  # the number of the last frame that it was in, counting from 1
    seen_at: float
    x: float
    y: float
    z: float
    has_state: int
    has_left: int
    # The present window, and the two before it.
    window_start: float
    window_x: float
    window_y: float
    window_z: float
    made_up: float  # the most seconds of walking that one step in it had beyond the time of that step
    last_seconds: float
    last_speed: float
    last_pace: float
    earlier_pace: float
    # The present stall.
    stalled_since: float  # NaN if there is none
    is_hard: int
    has_worked: int
    # Where it last came to, and when.
    rest_x: float
    rest_y: float
    moved_at: float
    # The furthest that it has got along its heading, and the way to there from a point that it pulls behind it.
    tip_x: float
    tip_y: float
    heading_x: float
    heading_y: float
    goal_x: float
    goal_y: float
    target: int
    free_until: float
    reversals: int


class MotionMeter:
    def __init__(self, bodies: Bodies) -> None:
        self._timeline, self._bodies, self._frames = bodies.timeline, bodies, 0
        self.units = UnitMotion.table(0)
        self._stalls, self._count = StallRow.table(0), 0

    def observe(self, frame: Frame) -> None:
        self._frames += 1 + frame.follows_gap
        if len(frame.units) and frame.units[-1].id >= len(self.units):
            self._add_units(smallest_radius(frame))
        if len(self._stalls) < self._count + len(frame.units):
            self._stalls = extended(self._stalls, self._count + len(frame.units))
        rows = self._bodies.at_walking_speeds(self._bodies.prepare(frame))
        self._count = _follow_units(rows, self.units, self._stalls, self._count, float(frame.time), self._frames)

    def _add_units(self, least_radius: float) -> None:
        infos = self._timeline.roster[len(self.units) :]
        self.units = extended(self.units, len(infos))
        new = self.units[-len(infos) :]
        new["radius"] = [max(info.radius, least_radius) for info in infos]
        new["given_speed"] = [info.speed or math.nan for info in infos]
        new["frame"], new["stalled_since"], new["moved_at"] = NONE, math.nan, -math.inf

    @property
    def stalls(self) -> Table[StallRow]:
        """The stalls so far, by unit and then by time. One that has not ended lasts until its unit was last seen."""
        ids = np.flatnonzero(~np.isnan(self.units["stalled_since"]))
        stalls, stalled = extended(self._stalls[: self._count], len(ids)), self.units[ids]
        unended = stalls[self._count :]
        unended["unit"], unended["start"], unended["end"] = ids, stalled["stalled_since"], stalled["seen_at"]
        unended["is_hard"], unended["has_worked"] = stalled["is_hard"], stalled["has_worked"]
        return stalls[np.argsort(stalls["unit"], kind="stable")]


@kernel
def _follow_units(
    rows: Table[UnitRow], units: Table[UnitMotion], stalls: Table[StallRow], count: int, time: float, frame: int
) -> int:
    """Brings the units up to a frame, and adds the stalls that have ended. Returns the new count of those."""
    for i in range(len(rows)):
        row = rows[i]
        unit = units[row.id]
        if unit.frame != frame - 1:
            count = _end_stall(row.id, unit, unit.seen_at, stalls, count)
            _appear(row, unit, time)
        elif row.speed > 0 or unit.given_speed > 0:
            walking = math.hypot(row.x - unit.x, row.y - unit.y) / _top_speed(row, unit)
            unit.made_up = max(unit.made_up, walking - (time - unit.seen_at))
        if time - unit.window_start >= _WINDOW:
            count = _close_window(row, unit, time, stalls, count)
        _note_order(row, unit, time)
        _note_reversal(row, unit, time)
        if math.hypot(row.x - unit.rest_x, row.y - unit.rest_y) > _AT_REST * unit.radius:
            unit.rest_x, unit.rest_y, unit.moved_at = row.x, row.y, time
        unit.has_left = row.is_leaving
        unit.has_state |= row.state != State.UNKNOWN
        unit.has_worked |= row.state == State.WORKING and row.target == NONE
        unit.frame, unit.seen_at, unit.x, unit.y, unit.z = frame, time, row.x, row.y, row.z
    return count


@inner
def _appear(row: UnitRow, unit: UnitMotion, time: float) -> None:
    """Starts afresh with a unit that was not in the frame before."""
    unit.window_start, unit.window_z = time, row.z
    unit.window_x = unit.rest_x = unit.tip_x = row.x
    unit.window_y = unit.rest_y = unit.tip_y = row.y
    unit.last_seconds = unit.last_speed = unit.last_pace = unit.earlier_pace = unit.heading_x = unit.heading_y = 0.0
    unit.goal_x, unit.goal_y, unit.target = row.goal_x, row.goal_y, row.target


@inner
def _close_window(row: UnitRow, unit: UnitMotion, time: float, stalls: Table[StallRow], count: int) -> int:
    seconds, climb = time - unit.window_start, row.z - unit.window_z
    step = math.hypot(row.x - unit.window_x, row.y - unit.window_y)
    speed = (step if math.isnan(climb) else math.hypot(step, climb)) / seconds
    unit.fastest = max(unit.fastest, min(speed, unit.last_speed))
    pace = min(speed / _top_speed(row, unit), 1.0)
    # A stall begins or ends inside this window or the last one. Their paces tell how much of each was spent standing.
    if pace >= SLOW_PACE:
        end = unit.window_start - unit.last_pace * unit.last_seconds + (1 - pace) * seconds
        if end - unit.stalled_since <= min(2 * unit.made_up, _SLOWEST_UPDATE) and not unit.has_worked:
            unit.stalled_since = math.nan  # it only waited for the game's next move, which made up for that
        count = _end_stall(row.id, unit, end - min(unit.made_up, _SLOWEST_UPDATE), stalls, count)
    elif math.isnan(unit.stalled_since):
        unit.stalled_since = unit.window_start + pace * seconds - (1 - unit.last_pace) * unit.last_seconds
        unit.is_hard = max(unit.last_pace, unit.earlier_pace) - pace >= _HARD_STOP
    else:
        unit.is_hard |= unit.earlier_pace - pace >= _HARD_STOP
    unit.earlier_pace, unit.last_pace, unit.last_speed, unit.last_seconds = unit.last_pace, pace, speed, seconds
    unit.window_start, unit.window_x, unit.window_y, unit.window_z, unit.made_up = time, row.x, row.y, row.z, 0.0
    return count


@inner
def _top_speed(row: UnitRow, unit: UnitMotion) -> float:
    if row.speed > 0:
        return float(row.speed)
    return unit.given_speed if unit.given_speed > 0 else max(unit.fastest, LEAST_SPEED * unit.radius)


@inner
def _end_stall(number: int, unit: UnitMotion, end: float, stalls: Table[StallRow], count: int) -> int:
    start, has_worked, unit.stalled_since, unit.has_worked = unit.stalled_since, unit.has_worked, math.nan, False
    if math.isnan(start):
        return count
    stall = stalls[count]
    stall.unit, stall.start, stall.end = number, start, max(start, end)
    stall.is_hard, stall.has_worked = unit.is_hard, has_worked
    return count + 1


@inner
def _note_order(row: UnitRow, unit: UnitMotion, time: float) -> None:
    """Lets a unit turn round if it has just been sent somewhere else, or has rested with nowhere to go."""
    has_goal = not math.isnan(row.goal_x)
    is_same_goal = math.hypot(row.goal_x - unit.goal_x, row.goal_y - unit.goal_y) <= _NEW_GOAL * unit.radius
    is_sent = row.target != unit.target or (has_goal and not is_same_goal)
    is_free = not (has_goal or row.target != NONE or row.state == State.WAITING)
    if is_sent or (is_free and time - unit.moved_at > _FREE_TURN):
        unit.free_until = time + _FREE_TURN
    unit.goal_x, unit.goal_y, unit.target = row.goal_x, row.goal_y, row.target


@inner
def _note_reversal(row: UnitRow, unit: UnitMotion, time: float) -> None:
    step_x, step_y = row.x - unit.tip_x, row.y - unit.tip_y
    step, behind, back = math.hypot(step_x, step_y), math.hypot(unit.heading_x, unit.heading_y), _BACK * unit.radius
    along = step_x * unit.heading_x + step_y * unit.heading_y
    if step < back and along <= 0:
        return
    if along < _BACK_COSINE * step * behind:
        unit.reversals += time >= unit.free_until
        unit.free_until, unit.heading_x, unit.heading_y = -math.inf, 0.0, 0.0
    heading_x, heading_y = unit.heading_x + step_x, unit.heading_y + step_y
    kept = min(_WAY_BEHIND * unit.radius / math.hypot(heading_x, heading_y), 1.0)
    unit.tip_x, unit.tip_y, unit.heading_x, unit.heading_y = row.x, row.y, kept * heading_x, kept * heading_y
