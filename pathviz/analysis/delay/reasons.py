"""The kernels that choose the cause of the time that a unit lost in one sample.

What the unit's engine says comes first. Then come the units round it, and last its own motion and the ground.
"""

from typing import NamedTuple

from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.delay.nearby import DODGED, HINDERING, PUSHING, TRAFFIC, first_in_way
from pathviz.analysis.delay.state import Meaning, Meter, UnitDelay, length, meaning_of
from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.timeline.frames import Mark, State, UnitRow

HELD_PACE = 0.3  # a unit with a lower pace is held up
_FREE_PACE = 0.7  # and one with a higher pace walks freely
_HEADWAY_RADII, _HEADWAY_SECONDS = 3, 0.75  # together, the gap at which a unit may slow down for another
_DODGE_RADII, _DODGE_SECONDS = 6, 2.0  # the same, at which it may start to steer round another
_LONGEST_LOOK = 36  # radii; a unit that stands may be waiting for traffic this far ahead
_MEMORY_SECONDS = 1.5  # for which a unit may go on waiting after the way has cleared
_LONGEST_TURN = 4.0  # seconds
_SIDEWAYS = 0.5  # a unit is pushed if less than this share of its step is progress


class SampleMotion(NamedTuple):
    """How a unit moved in one sample."""

    way_x: float  # a unit vector: the way that it walks, or else the way to its goal
    way_y: float
    is_changing_speed: bool
    is_turning_round: bool  # its facing has changed
    is_on_slow_ground: bool


@inner
def cause_by_others(meter: Meter, row: UnitRow, motion: SampleMotion) -> tuple[int, int]:
    """Returns the cause for which a unit is slow and the unit to blame, if its path or another unit explains that."""
    unit, time = meter.units[row.id], meter.tally[0].time
    is_held = unit.pace < HELD_PACE
    if is_held and not unit.has_route:
        return Cause.NO_ROUTE.value, NONE
    if is_held and _says_it_awaits_path(meter, row):
        return Cause.WAITING_FOR_PATH.value, NONE
    other = _hindering_unit(meter, row, motion)
    cause = NONE if other == NONE else _cause_behind(unit, meter.units[other], motion)
    if row.marks & Mark.REFUSED:
        cause = Cause.QUEUEING.value
    elif row.marks & Mark.GIVING_WAY and cause != Cause.QUEUEING:  # to be jostled is part of queueing
        cause = Cause.GIVING_WAY.value
    if cause != NONE:
        unit.hindered_at = time
        return cause, other
    was_hindered = unit.cause in (Cause.QUEUEING.value, Cause.GIVING_WAY.value, Cause.FOLLOWING.value)
    if was_hindered and time - unit.hindered_at <= _MEMORY_SECONDS and (is_held or not motion.is_changing_speed):
        return unit.cause, unit.other
    return NONE, NONE


@inner
def _says_it_awaits_path(meter: Meter, row: UnitRow) -> bool:
    if row.marks & Mark.QUEUED and row.blocked_by == NONE:
        return True
    return row.state == State.WAITING and row.blocked_by == NONE and meaning_of(meter, row) == Meaning.AWAITS_PATH


@inner
def _hindering_unit(meter: Meter, row: UnitRow, motion: SampleMotion) -> int:
    unit, named = meter.units[row.id], row.blocked_by
    if named != NONE and named != row.id and meter.units[named].seen_in == unit.seen_in:
        return int(named)
    headway = min(_HEADWAY_RADII * unit.radius + _HEADWAY_SECONDS * unit.top_speed, _LONGEST_LOOK * unit.radius)
    other = first_in_way(meter, row.id, motion.way_x, motion.way_y, headway, HINDERING)
    if other == NONE and unit.pace < HELD_PACE and not (motion.is_changing_speed or motion.is_turning_round):
        look = min(_LONGEST_LOOK * unit.radius, unit.left)
        return first_in_way(meter, row.id, motion.way_x, motion.way_y, look, TRAFFIC)
    return other


@inner
def _cause_behind(unit: UnitDelay, other: UnitDelay, motion: SampleMotion) -> int:
    """Returns what a unit does when it is slow with another in its way. NONE means that the other is not to blame."""
    speed = length(other.velocity_x, other.velocity_y)
    if not other.is_open and other.pace < HELD_PACE < unit.pace:
        return Cause.DODGING.value
    if other.velocity_x * motion.way_x + other.velocity_y * motion.way_y <= 0.5 * speed:
        return Cause.GIVING_WAY.value if other.pace > _FREE_PACE else Cause.QUEUEING.value
    is_slower = other.top_speed < 0.95 * unit.top_speed and other.pace > _FREE_PACE
    is_dawdling = other.pace > HELD_PACE and (other.cause == Cause.NO_VISIBLE_REASON or not other.is_open)
    is_dawdling &= not other.is_changing_speed
    if is_slower or is_dawdling or other.cause == Cause.FOLLOWING:
        return Cause.FOLLOWING.value
    has_own_reason = other.cause in (NONE, Cause.TURNING.value, Cause.SLOW_GROUND.value) and speed > 0
    if has_own_reason and (motion.is_on_slow_ground or motion.is_changing_speed) and unit.cause != Cause.QUEUEING:
        return NONE
    return Cause.QUEUEING.value


@inner
def cause_of_standing(motion: SampleMotion) -> int:
    return Cause.TURNING.value if motion.is_turning_round else Cause.NO_VISIBLE_REASON.value


@inner
def is_going_to_and_fro(meter: Meter, unit: UnitDelay) -> bool:
    """True if a unit has kept moving on one spot for longer than any turn takes."""
    return meter.tally[0].time - unit.advanced_at > _LONGEST_TURN


@inner
def cause_of_slow_walking(meter: Meter, unit: UnitDelay, motion: SampleMotion) -> int:
    if (motion.is_changing_speed or unit.turns) and not is_going_to_and_fro(meter, unit):
        return Cause.TURNING.value
    return Cause.SLOW_GROUND.value if motion.is_on_slow_ground else Cause.NO_VISIBLE_REASON.value


@inner
def cause_of_straying(meter: Meter, row: UnitRow, way_x: float, way_y: float) -> tuple[int, int]:
    """Returns the cause for which a unit did not walk the best way, and the unit to blame."""
    unit, time = meter.units[row.id], meter.tally[0].time
    if unit.progress_pace < _SIDEWAYS * unit.pace or row.marks & Mark.GIVING_WAY:
        other = first_in_way(meter, row.id, way_x, way_y, unit.radius, PUSHING)
        is_carried_along = other != NONE and meter.units[other].progress_pace > unit.progress_pace + HELD_PACE
        if is_carried_along or row.marks & Mark.GIVING_WAY:
            return Cause.GIVING_WAY.value, other
    # A unit that was already off course, and keeps its direction, is on a route of its own.
    if unit.turns or unit.other != NONE or not unit.was_off_course:
        reach = min(_DODGE_RADII * unit.radius + _DODGE_SECONDS * unit.top_speed, _LONGEST_LOOK * unit.radius)
        other = first_in_way(meter, row.id, way_x, way_y, min(reach, unit.left), DODGED)
        if other != NONE:
            unit.hindered_at = time
            return Cause.DODGING.value, other
    if unit.cause == Cause.DODGING and _is_still_passing(meter, unit, way_x, way_y):
        return Cause.DODGING.value, unit.other
    if is_going_to_and_fro(meter, unit):
        return Cause.NO_VISIBLE_REASON.value, NONE
    return Cause.TURNING.value if unit.turns > 1 else Cause.LONGER_ROUTE.value, NONE


@inner
def _is_still_passing(meter: Meter, unit: UnitDelay, way_x: float, way_y: float) -> bool:
    """True if the unit that it dodges was in its way a moment ago, or is not yet behind it and not far to the side."""
    other = meter.units[unit.other]
    x, y, both = other.x - unit.x, other.y - unit.y, unit.radius + other.radius
    is_beside = x * way_x + y * way_y > -both and abs(x * way_y - y * way_x) < 4 * both
    return is_beside or meter.tally[0].time - unit.hindered_at <= _MEMORY_SECONDS / 2
