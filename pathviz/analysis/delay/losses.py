"""The kernel that measures the time that each unit lost since it was last measured."""

import math

from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.delay.endings import end_in_crowd
from pathviz.analysis.delay.nearby import fill_hash
from pathviz.analysis.delay.progress import follow_route, is_route_stale, net_route_loss
from pathviz.analysis.delay.reasons import (
    HELD_PACE,
    SampleMotion,
    cause_by_others,
    cause_of_slow_walking,
    cause_of_standing,
    cause_of_straying,
    is_going_to_and_fro,
)
from pathviz.analysis.delay.state import Meter, UnitDelay, length
from pathviz.analysis.delay.stretches import charge, note_new_path, take_back, total_lost
from pathviz.jit import inner, kernel
from pathviz.records import NONE, Floats, Table
from pathviz.timeline.frames import UnitRow

_NOTICEABLE = 0.03  # the share of a sample that must be lost for its cause to be looked for
_MOST_SPEED_CREDIT = 1.0  # seconds. It evens out uneven logging, but a teleport must not hide a later wait
_USUAL_SECONDS = 1.0  # over which `usual_speed` is the mean
_TURN_RATE = 0.5  # radians a second, above which a unit is turning
_ACCELERATION, _UNUSUAL_PACE = 0.08, 0.04  # a unit is changing speed if its pace changes by both of these
_CREEPING = 0.05  # a lower pace may be noise in the positions
_JUMP_FACTOR = 4  # times the fastest that a unit has walked
_STEADY = 0.85  # the least ratio of two speeds that count as the same
_SPOT = 3  # radii
_SLOPE = 0.1  # the least rise that may slow a unit, for each unit of length
_LOITERING_PACE = 0.5  # below this, a unit that is hindered is shuffling, and its direction does not matter


@kernel
def measure_losses(meter: Meter, rows: Table[UnitRow], costs: Floats) -> None:
    """Measures the units that are due. `costs` has the ground's cost under each row, and is empty if all are 1."""
    tally = meter.tally[0]
    fill_hash(meter, rows)
    for i in range(len(rows)):  # first, since a cause depends on the velocities of others
        unit = meter.units[rows[i].id]
        if _is_due(meter, unit):
            _measure_velocity(unit, tally.time - unit.sampled_at)
    for i in range(len(rows)):
        row, unit = rows[i], meter.units[rows[i].id]
        if _is_due(meter, unit):
            if unit.is_open:
                _measure_order(meter, row, costs[i] if len(costs) else 1.0)
                end_in_crowd(meter, rows, row)
            unit.sampled_at, unit.still_for, unit.has_new_path = tally.time, 0.0, False
            unit.sample_x, unit.sample_y, unit.sample_z, unit.sample_facing = unit.x, unit.y, unit.z, row.facing


@inner
def _is_due(meter: Meter, unit: UnitDelay) -> bool:
    return bool(meter.tally[0].is_sampled or unit.is_ending) and unit.sampled_at < meter.tally[0].time


@inner
def _measure_velocity(unit: UnitDelay, seconds: float) -> None:
    x, y = (unit.x - unit.sample_x) / seconds, (unit.y - unit.sample_y) / seconds
    speed, before = length(x, y), length(unit.velocity_x, unit.velocity_y)
    turn = abs(math.atan2(x * unit.velocity_y - y * unit.velocity_x, x * unit.velocity_x + y * unit.velocity_y))
    unit.turns = (
        unit.turns + 1 if min(speed, before) > _CREEPING * unit.top_speed and turn > _TURN_RATE * seconds else 0
    )
    unit.usual_speed += (speed - unit.usual_speed) * min(seconds / _USUAL_SECONDS, 1.0)
    unit.is_changing_speed = (
        abs(speed - before) > _ACCELERATION * unit.top_speed * seconds
        and abs(speed - unit.usual_speed) > _UNUSUAL_PACE * unit.top_speed * (1 - seconds / _USUAL_SECONDS)
        and speed > _CREEPING * unit.top_speed
    )
    if unit.is_speed_assumed:
        _learn_top_speed(unit, speed, before, seconds)
    unit.velocity_x, unit.velocity_y, unit.pace = x, y, speed / unit.top_speed


@inner
def _learn_top_speed(unit: UnitDelay, speed: float, before: float, seconds: float) -> None:
    """Raises a unit's top speed to one that it has kept up: for two samples, or for a second if it may be a jump."""
    twice = min(speed, before)
    is_steady = twice > _STEADY * max(speed, before) and not unit.is_on_link
    if is_steady and (unit.fastest == 0 or twice <= _JUMP_FACTOR * unit.fastest):
        unit.fastest = max(unit.fastest, twice)
    if speed <= unit.fastest:
        unit.fast_for = 0.0
    else:
        unit.slowest_since = min(unit.slowest_since, speed) if unit.fast_for else speed
        unit.fast_for += seconds
    if unit.fast_for >= _USUAL_SECONDS and unit.fast_for > seconds:
        unit.fastest, unit.fast_for = unit.slowest_since, 0.0
    unit.top_speed = max(unit.fastest, speed, unit.radius / 4)


@inner
def _measure_order(meter: Meter, row: UnitRow, ground_cost: float) -> None:
    """Splits a sample into progress, time lost by being slow, and time lost by not walking the best way."""
    unit, time = meter.units[row.id], meter.tally[0].time
    order, seconds, left_before = meter.orders[unit.order], time - unit.sampled_at, unit.left
    way_x, way_y = unit.heading_x, unit.heading_y
    step, climb = length(unit.x - unit.sample_x, unit.y - unit.sample_y), abs(unit.z - unit.sample_z)
    follow_route(meter, unit)
    progress = left_before - unit.left
    unit.progress_pace = progress / seconds / unit.top_speed
    if unit.still_for > 0.9 * seconds or length(unit.x - unit.spot_x, unit.y - unit.spot_y) > _SPOT * unit.radius:
        unit.advanced_at, unit.spot_x, unit.spot_y = time, unit.x, unit.y
    unit.strayed += step - progress
    has_goal_moved = _follow_goal(meter, unit)

    is_walking = unit.pace > HELD_PACE and unit.progress_pace != 0
    motion = SampleMotion(
        unit.velocity_x * seconds / step if is_walking else unit.heading_x,
        unit.velocity_y * seconds / step if is_walking else unit.heading_y,
        bool(unit.is_changing_speed),
        abs(math.sin((row.facing - unit.sample_facing) / 2)) > _TURN_RATE * seconds / 2,
        ground_cost > 1 or climb > _SLOPE * step,
    )
    slowness = _net_slowness(meter, row.id, seconds - (length(step, climb) if climb > 0 else step) / unit.top_speed)
    straying = net_route_loss(meter, row.id, (step - progress) / unit.top_speed) if unit.has_route else 0.0
    lost_before = total_lost(meter, row.id)[0]
    _charge_losses(meter, row, motion, slowness, straying, way_x, way_y, has_goal_moved)
    if unit.has_new_path and not is_going_to_and_fro(meter, unit):
        note_new_path(meter, row.id)
    order.end, order.left, order.walked = time, max(unit.left, 0.0), order.walked + step
    order.goal_x, order.goal_y, order.goal_z = unit.goal_x, unit.goal_y, unit.goal_z
    order.is_speed_assumed = unit.is_speed_assumed
    order.cost += step * ground_cost
    if unit.is_open_chase and has_goal_moved:
        _charge_longer_chase(meter, row.id, seconds, lost_before)
    unit.needs_route |= is_route_stale(unit)


@inner
def _follow_goal(meter: Meter, unit: UnitDelay) -> bool:
    """Moves the end of the route with the goal, and returns True if that has moved."""
    order = meter.orders[unit.order]
    x, y = unit.goal_x - order.goal_x, unit.goal_y - order.goal_y
    if x == 0 and y == 0:
        return False
    unit.end_x, unit.end_y, unit.goal_drift = unit.end_x + x, unit.end_y + y, unit.goal_drift + length(x, y)
    unit.is_route_outdated = True
    follow_route(meter, unit)
    return True


@inner
def _net_slowness(meter: Meter, index: int, seconds: float) -> float:
    """Returns what remains of a loss by slowness once gains are set against it. A gain is a negative loss."""
    unit = meter.units[index]
    net = seconds - unit.speed_credit
    gain = min(-net, -seconds, _MOST_SPEED_CREDIT)  # a gain is kept for one sample only
    unit.speed_credit = take_back(meter, index, unit.slow_cause, gain) if gain > 0 else 0.0
    return max(net, 0.0)


@inner
def _charge_losses(
    meter: Meter,
    row: UnitRow,
    motion: SampleMotion,
    slowness: float,
    straying: float,
    way_x: float,
    way_y: float,
    has_goal_moved: bool,
) -> None:
    unit = meter.units[row.id]
    least = _NOTICEABLE * (meter.tally[0].time - unit.sampled_at)
    slow_cause, slow_other = cause_by_others(meter, row, motion) if slowness > least else (NONE, NONE)
    cause, other = Cause.LONGER_ROUTE.value, NONE
    if slow_cause != NONE and unit.pace < _LOITERING_PACE:
        cause, other = slow_cause, slow_other
    elif straying > least / 10:
        cause, other = cause_of_straying(meter, row, way_x, way_y)
    if cause == Cause.LONGER_ROUTE and has_goal_moved:  # to aim ahead of a target is no loss
        straying = 0.0
    charge(meter, row.id, cause, other, straying)

    if slow_cause == NONE and other != NONE:
        slow_cause, slow_other = cause, other
    if slow_cause == NONE:
        standing = min(unit.still_for, slowness)
        walking_cause = cause_of_slow_walking(meter, unit, motion) if slowness > least else Cause.TURNING.value
        charge(meter, row.id, cause_of_standing(motion), NONE, standing)
        charge(meter, row.id, walking_cause, NONE, slowness - standing)
        slow_cause = cause_of_standing(motion) if 2 * standing > slowness else walking_cause
    else:
        charge(meter, row.id, slow_cause, slow_other, slowness)

    unit.slow_cause, unit.was_off_course = slow_cause if slowness > 0 else NONE, straying > least
    unit.cause, unit.other = (cause, other) if straying > slowness else (slow_cause, slow_other)
    if slowness + straying <= least and other == NONE:
        unit.cause, unit.other = NONE, NONE


@inner
def _charge_longer_chase(meter: Meter, index: int, seconds: float, lost_before: float) -> None:
    """Once a chaser could have caught its target, all further time is lost, to what has held the chaser back most."""
    unit = meter.units[index]
    order = meter.orders[unit.order]
    soonest = (length(unit.goal_x - order.start_x, unit.goal_y - order.start_y) - unit.reach) / unit.top_speed
    if math.isnan(unit.catch_seconds) and soonest <= order.end - order.start:
        unit.catch_seconds = max(soonest, 0.0)
    lost, worst = total_lost(meter, index)
    surplus = order.end - order.start - lost - unit.catch_seconds
    if surplus > 0 and lost > 0.5:
        latest = meter.latest[index, worst]
        other = NONE if latest == NONE else meter.stretches[latest].other
        charge(meter, index, worst, other, min(surplus, seconds - (lost - lost_before)))
