"""The kernels that tell when an order begins and when it ends. Only positions and goals are required.

An order to about the same place goes on with the open one, so repeated clicks do not hide a delay.
"""

import math

from pathviz.analysis.delay.account import Ending
from pathviz.analysis.delay.causes import CAUSES
from pathviz.analysis.delay.nearby import HINDERING, are_touching, can_collide, first_in_way
from pathviz.analysis.delay.progress import follow_route
from pathviz.analysis.delay.state import Meaning, Meter, UnitDelay, length, meaning_of
from pathviz.analysis.delay.stretches import set_short_cut_against_slow_ground, take_back
from pathviz.jit import inner, kernel
from pathviz.records import NONE, Floats, Table
from pathviz.timeline.frames import Event, EventKind, State, UnitRow

_ON_GOAL = 0.05  # radii from its goal, or from the edge of its range, at which a unit has arrived without stopping
_NEAR_GOAL, _NEAR_RANGE = 4, 1  # the same, for a unit that has stopped
_SAME_GOAL_RADII, _SAME_GOAL_SHARE = 2, 0.2  # a goal may move this far, or this share of the way left, in one order
_STOP_SECONDS = 0.3  # that a unit with no state must stand near its goal, to have arrived
_ROUNDING = 1e-4  # radii; a shorter step is no step
_NOISE = 0.1  # radii by which the position of a standing unit may wander
_LONGEST_STEP_SECONDS = 0.21  # between two moves of a unit that walks steadily
_STOPPED_PACE = 0.15  # of progress, below which a unit has stopped at the edge of a crowd
_PACKING = 2.4  # the most that a crowd's radius may be, divided by that of one disc with the area of all its units


@kernel
def watch_orders(meter: Meter, rows: Table[UnitRow], events: Table[Event], floors: Floats) -> int:
    """Brings the units up to a frame, and returns how many have an order that begins or ends in it.

    `floors` has the height of the navmesh under each unit id, and is empty on tiles.
    """
    meter.tally[0].has_any_stepped = False
    for i in range(len(rows)):
        _see_unit(meter, rows[i], floors[rows[i].id] if len(floors) else math.nan)
    for i in range(len(events)):
        event = events[i]
        if 0 <= event.unit < len(meter.units):
            meter.units[event.unit].has_new_path |= event.kind == EventKind.SEARCH
            meter.units[event.unit].is_reordered |= event.kind == EventKind.ORDER
    changes = 0
    for i in range(len(rows)):
        unit = meter.units[rows[i].id]
        _watch_order(meter, rows, rows[i])
        unit.state, unit.is_reordered = rows[i].state, False
        changes += unit.is_ending or unit.is_starting
    return changes


@inner
def _see_unit(meter: Meter, row: UnitRow, floor: float) -> None:
    unit, tally = meter.units[row.id], meter.tally[0]
    unit.radius = max(row.radius, tally.smallest_radius)
    speed = meter.bodies[row.id].top_speed if math.isnan(row.speed) else row.speed
    unit.is_speed_assumed = not speed > 0
    unit.top_speed = max(unit.top_speed, unit.radius / 4) if unit.is_speed_assumed else speed
    if unit.seen_in != tally.frame - 1:
        unit.sampled_at, unit.sample_x, unit.sample_y, unit.sample_z = tally.time, row.x, row.y, row.z
        unit.is_new, unit.cause, unit.other = True, NONE, NONE
        unit.stepped_at, unit.step_seconds = tally.time, _LONGEST_STEP_SECONDS
    else:
        _see_step(meter, row)
    unit.has_new_path |= row.path != NONE and row.path != unit.path
    unit.x, unit.y, unit.z, unit.floor, unit.path = row.x, row.y, row.z, floor, row.path
    unit.seen_in, unit.seen_at, unit.why = tally.frame, tally.time, row.why


@inner
def _see_step(meter: Meter, row: UnitRow) -> None:
    """Notes whether a unit has moved since the frame before. It stands once it has missed a step."""
    unit, tally = meter.units[row.id], meter.tally[0]
    since, climb = tally.time - unit.stepped_at, abs(row.z - unit.z)
    if length(row.x - unit.x, row.y - unit.y) > _ROUNDING * unit.radius or climb > _ROUNDING * unit.radius:
        unit.stepped_at, unit.step_seconds, tally.has_any_stepped = tally.time, min(since, _LONGEST_STEP_SECONDS), True
    elif since > unit.step_seconds:
        has_stood = unit.seen_at - unit.stepped_at > unit.step_seconds
        unit.still_for += tally.time - (unit.seen_at if has_stood else max(unit.stepped_at, unit.sampled_at))
    if length(row.x - unit.anchor_x, row.y - unit.anchor_y) > _NOISE * unit.radius or climb > _NOISE * unit.radius:
        unit.moved_at, unit.anchor_x, unit.anchor_y = tally.time, row.x, row.y


@inner
def _watch_order(meter: Meter, rows: Table[UnitRow], row: UnitRow) -> None:
    unit = meter.units[row.id]
    x, y, z = _goal_of(meter, row)
    has_goal, is_new = not (math.isnan(x) or row.is_leaving), _is_new_goal(unit, row, x, y, z)
    if unit.is_open and has_goal and not is_new:
        unit.goal_x, unit.goal_y, unit.goal_z = x, y, z
        unit.has_set_off |= row.state in (State.MOVING.value, State.WAITING.value)
        _end_if_there(meter, rows, row)
        return
    if unit.is_open:
        is_dropped = not has_goal and unit.target == NONE
        ending = _ending_of_stop(meter, row) if is_dropped else Ending.REPLACED.value
        if (
            has_goal
            and row.target == NONE
            and unit.has_route
            and meter.tally[0].trusts_states
            and not unit.is_reordered
        ):
            ending = Ending.ARRIVED.value  # the engine has gone on to the next stop of a patrol
        _end(meter, rows, row, Ending.LEFT.value if row.is_leaving else ending)
    is_busy = row.state in (State.WORKING.value, State.HOLDING.value, State.FAILED.value)
    unit.is_starting = has_goal and not is_busy and (is_new or _sets_off_again(meter, row, x, y))
    if not has_goal and not unit.is_open:
        unit.is_new = True


@inner
def _ending_of_stop(meter: Meter, row: UnitRow) -> int:
    """Returns whether a unit that stops short of its goal was told to, or has given up."""
    is_told = row.state in (State.WORKING.value, State.HOLDING.value) or meaning_of(meter, row) == Meaning.IS_CANCELLED
    is_told |= bool(meter.tally[0].trusts_states and meter.units[row.id].is_reordered)
    return Ending.REPLACED.value if is_told and row.state != State.FAILED else Ending.STOPPED.value


@inner
def _goal_of(meter: Meter, row: UnitRow) -> tuple[float, float, float]:
    if row.target == NONE:
        return row.goal_x, row.goal_y, float(row.goal_z)
    target = meter.units[row.target]
    if target.seen_in != meter.tally[0].frame:
        return math.nan, math.nan, math.nan
    return target.x, target.y, target.floor


@inner
def _is_new_goal(unit: UnitDelay, row: UnitRow, x: float, y: float, z: float) -> bool:
    if unit.is_new or row.target != unit.target:
        return True
    straight = length(unit.goal_x - unit.x, unit.goal_y - unit.y)
    allowed = max(_SAME_GOAL_RADII * unit.radius, _SAME_GOAL_SHARE * straight if unit.is_open else 0.0)
    is_another_floor = abs(z - unit.goal_z) > 2 * _SAME_GOAL_RADII * unit.radius
    return row.target == NONE and (length(x - unit.goal_x, y - unit.goal_y) > allowed or is_another_floor)


@inner
def _sets_off_again(meter: Meter, row: UnitRow, x: float, y: float) -> bool:
    """True if a unit whose order has ended goes for the same goal again."""
    unit = meter.units[row.id]
    beyond = length(x - unit.x, y - unit.y) - unit.reach
    if row.state in (State.MOVING.value, State.WAITING.value):
        has_rested = unit.state not in (State.MOVING.value, State.WAITING.value)
        if has_rested and beyond > _margin(meter, unit):
            return True
    elif unit.has_set_off:
        return False
    if unit.target != NONE or unit.is_reordered:
        return beyond > _margin(meter, unit) + unit.radius
    has_stopped = meter.orders[unit.order].ending == Ending.STOPPED
    return has_stopped and beyond < unit.stopped_beyond - _NEAR_GOAL * unit.radius


@inner
def _margin(meter: Meter, unit: UnitDelay) -> float:
    """Returns how far beyond its reach a unit may stop and have arrived. A game may measure ranges between edges."""
    if unit.target != NONE and unit.is_range_long:
        return _NEAR_RANGE * unit.radius + unit.radius + meter.units[unit.target].radius
    return (_NEAR_RANGE if unit.has_range or unit.target != NONE else _NEAR_GOAL) * unit.radius


@inner
def _end_if_there(meter: Meter, rows: Table[UnitRow], row: UnitRow) -> None:
    unit, time = meter.units[row.id], meter.tally[0].time
    is_on_its_floor = not abs(unit.floor - unit.end_z) > meter.bodies[row.id].height
    if is_on_its_floor and length(unit.goal_x - unit.x, unit.goal_y - unit.y) <= unit.reach + _ON_GOAL * unit.radius:
        unit.is_ending, meter.orders[unit.order].ending = True, Ending.ARRIVED.value
    elif row.state in (State.WORKING.value, State.HOLDING.value, State.FAILED.value) or (
        row.state == State.IDLE and unit.has_set_off
    ):
        _end(meter, rows, row, _ending_of_stop(meter, row))
    elif not unit.has_set_off and unit.moved_at < time and unit.has_route:
        has_stood = time - max(unit.moved_at, meter.orders[unit.order].start) >= _STOP_SECONDS
        if has_stood and unit.left <= _margin(meter, unit):
            unit.is_ending, meter.orders[unit.order].ending = True, Ending.ARRIVED.value


@inner
def _end(meter: Meter, rows: Table[UnitRow], row: UnitRow, otherwise: int) -> None:
    """Ends an order. It has arrived if it is near its goal, or in the crowd there, or at work on its target."""
    unit = meter.units[row.id]
    left_before, corner, from_x, from_y = unit.left, unit.corner, unit.from_x, unit.from_y
    follow_route(meter, unit)
    beyond = length(unit.goal_x - unit.x, unit.goal_y - unit.y) - unit.reach
    left = beyond if unit.strayed > unit.radius and not abs(unit.floor - unit.end_z) > unit.radius else unit.left
    unit.left, unit.corner, unit.from_x, unit.from_y = left_before, corner, from_x, from_y  # it is yet to be measured
    is_there = left <= max(_margin(meter, unit), _NEAR_GOAL * unit.radius) or _is_in_crowd(meter, rows, row, left)
    is_at_work = row.state == State.WORKING and row.target == unit.target != NONE
    has_arrived = (is_there and unit.has_route and row.state != State.FAILED) or is_at_work
    unit.is_ending, meter.orders[unit.order].ending = True, Ending.ARRIVED.value if has_arrived else otherwise


@inner
def _is_in_crowd(meter: Meter, rows: Table[UnitRow], row: UnitRow, left: float) -> bool:
    """True if the ground between a unit and its goal is about as full as a crowd would make it."""
    unit, area = meter.units[row.id], 0.0
    needed = (max(left - _NEAR_GOAL * unit.radius, 0.0) / _PACKING) ** 2
    if unit.target != NONE or needed > 4 * len(rows) * unit.radius**2:
        return False
    for i in range(len(rows)):
        other = meter.units[rows[i].id]
        is_nearer = length(other.x - unit.goal_x, other.y - unit.goal_y) <= left + unit.reach + unit.radius
        if is_nearer and rows[i].id != row.id and can_collide(meter, row.id, rows[i].id):
            area += other.radius**2
            if area >= needed:
                return True
    return False


@inner
def end_in_crowd(meter: Meter, rows: Table[UnitRow], row: UnitRow) -> None:
    """Ends the order of a unit that has come up against those who have stopped at its goal.

    Many engines never say that such a unit has arrived, and it presses on for ever.
    """
    unit = meter.units[row.id]
    if unit.target != NONE or not unit.has_route:
        return
    if unit.is_ending:
        unit.is_behind_crowd = _is_behind_crowd(meter, row.id)
        return
    if meter.tally[0].trusts_states or row.state == State.WAITING or unit.other == NONE:
        return
    other, has_stopped = meter.units[unit.other], unit.progress_pace < _STOPPED_PACE and unit.pace < 2 * _STOPPED_PACE
    if not has_stopped or (other.is_open and not other.is_ending) or not are_touching(unit, other):
        return
    is_there = unit.left <= _margin(meter, unit) or _is_in_crowd(meter, rows, row, unit.left)
    unit.is_behind_crowd = _is_behind_crowd(meter, row.id)
    if is_there or unit.is_behind_crowd:
        unit.is_ending = True
        meter.orders[unit.order].ending = Ending.ARRIVED.value if is_there else Ending.STOPPED.value


@inner
def _is_behind_crowd(meter: Meter, index: int) -> bool:
    unit = meter.units[index]
    ahead = first_in_way(meter, index, unit.heading_x, unit.heading_y, 2 * unit.radius, HINDERING)
    if ahead == NONE:
        return False
    other = meter.units[ahead]
    has_same_goal = length(other.goal_x - unit.goal_x, other.goal_y - unit.goal_y) <= _SAME_GOAL_RADII * unit.radius
    return has_same_goal and bool(other.is_ending or (other.has_joined_goal and not other.is_open))


@kernel
def turn_over_orders(meter: Meter, rows: Table[UnitRow]) -> None:
    """Closes the orders that end in this frame, and opens those that begin."""
    for i in range(len(rows)):
        unit = meter.units[rows[i].id]
        if unit.is_ending:
            _close(meter, rows[i].id)
        if unit.is_starting:
            _open(meter, rows[i])


@inner
def _close(meter: Meter, index: int) -> None:
    unit = meter.units[index]
    order = meter.orders[unit.order]
    set_short_cut_against_slow_ground(meter, index)
    unit.has_joined_goal = bool(unit.is_behind_crowd) or order.ending == Ending.ARRIVED
    if unit.has_joined_goal:  # it was there when it stopped, and the time since then is not part of the order
        stood = order.end - max(unit.moved_at, order.start)
        order.end -= stood - take_back(meter, index, unit.slow_cause, stood)
    unit.stopped_beyond = length(unit.goal_x - unit.x, unit.goal_y - unit.y) - unit.reach
    unit.is_open, unit.is_ending, unit.needs_route = False, False, False
    unit.cause, unit.other = NONE, NONE


@inner
def _open(meter: Meter, row: UnitRow) -> None:
    unit, tally = meter.units[row.id], meter.tally[0]
    unit.is_starting, unit.is_new, unit.target = False, False, row.target
    unit.goal_x, unit.goal_y, unit.goal_z = _goal_of(meter, row)
    _set_reach(meter, row)
    unit.order, unit.is_open, unit.needs_route, unit.left = tally.orders, True, True, math.nan
    unit.has_set_off, unit.has_had_path = row.state in (State.MOVING.value, State.WAITING.value), unit.has_new_path
    unit.speed_credit, unit.route_credit, unit.catch_seconds = 0.0, 0.0, math.nan
    unit.slow_cause, unit.was_off_course, unit.has_new_path, unit.is_behind_crowd = NONE, False, False, False
    unit.sampled_at, unit.advanced_at, unit.still_for, unit.sample_facing = tally.time, tally.time, 0.0, row.facing
    unit.sample_x, unit.sample_y, unit.sample_z = unit.x, unit.y, unit.z
    for cause in range(CAUSES):
        meter.lost[row.id, cause], meter.latest[row.id, cause] = 0.0, NONE
    order = meter.orders[tally.orders]
    order.unit, order.target, order.is_speed_assumed = row.id, row.target, unit.is_speed_assumed
    order.start, order.end = tally.time, tally.time
    order.start_x, order.start_y, order.start_z = unit.x, unit.y, unit.z if math.isnan(unit.floor) else unit.floor
    order.goal_x, order.goal_y, order.goal_z = unit.goal_x, unit.goal_y, unit.goal_z
    tally.orders += 1


@inner
def _set_reach(meter: Meter, row: UnitRow) -> None:
    """Sets how near a unit must get. A range that is too short to be between two centres is between their edges."""
    unit = meter.units[row.id]
    unit.has_range = not math.isnan(row.goal_range)
    unit.reach = row.goal_range if unit.has_range else 0.0
    touching = 0.0 if row.target == NONE else unit.radius + meter.units[row.target].radius
    unit.is_range_long = unit.reach >= 2 * touching
    if unit.reach < touching:
        unit.reach += touching
