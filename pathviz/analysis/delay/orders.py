"""The kernels that tell when an order begins and when it ends. Only positions and goals are required.

An order to about the same place goes on with the open one, so repeated clicks do not hide a delay.
"""

import math

from pathviz.analysis.delay.account import Ending
from pathviz.analysis.delay.causes import CAUSES
from pathviz.analysis.delay.endings import (
    NEAR_GOAL,
    SAME_GOAL_RADII,
    arrival_margin,
    end_if_there,
    end_order,
    ending_of_stop,
)
from pathviz.analysis.delay.state import Meter, UnitDelay, length
from pathviz.analysis.delay.steps import see_unit
from pathviz.analysis.delay.stretches import set_short_cut_against_slow_ground, take_back
from pathviz.jit import inner, kernel
from pathviz.records import NONE, Floats, Table
from pathviz.timeline.frames import Event, EventKind, State, UnitRow

_SAME_GOAL_SHARE = 0.2  # of the way left, by which a goal may move within one order


@kernel
def watch_orders(meter: Meter, rows: Table[UnitRow], events: Table[Event], floors: Floats) -> int:
    """Brings the units up to a frame, and returns how many have an order that begins or ends in it.

    `floors` has the height of the navmesh under each unit id, and is empty on tiles.
    """
    meter.tally[0].has_any_stepped = False
    for i in range(len(rows)):
        see_unit(meter, rows[i], floors[rows[i].id] if len(floors) else math.nan)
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
def _watch_order(meter: Meter, rows: Table[UnitRow], row: UnitRow) -> None:
    unit = meter.units[row.id]
    x, y, z = _goal_of(meter, row)
    has_goal, is_new = not (math.isnan(x) or row.is_leaving), _is_new_goal(unit, row, x, y, z)
    if unit.is_open and has_goal and not is_new:
        unit.goal_x, unit.goal_y, unit.goal_z = x, y, z
        unit.has_set_off |= row.state in (State.MOVING.value, State.WAITING.value)
        end_if_there(meter, rows, row)
        return
    if unit.is_open:
        is_dropped = not has_goal and unit.target == NONE
        ending = ending_of_stop(meter, row) if is_dropped else Ending.REPLACED.value
        if (
            has_goal
            and row.target == NONE
            and unit.has_route
            and meter.tally[0].trusts_states
            and not unit.is_reordered
        ):
            ending = Ending.ARRIVED.value  # the engine has gone on to the next stop of a patrol
        end_order(meter, rows, row, Ending.LEFT.value if row.is_leaving else ending)
    is_busy = row.state in (State.WORKING.value, State.HOLDING.value, State.FAILED.value)
    unit.is_starting = has_goal and not is_busy and (is_new or _sets_off_again(meter, row, x, y))
    if not has_goal and not unit.is_open:
        unit.is_new = True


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
    allowed = max(SAME_GOAL_RADII * unit.radius, _SAME_GOAL_SHARE * straight if unit.is_open else 0.0)
    is_another_floor = abs(z - unit.goal_z) > 2 * SAME_GOAL_RADII * unit.radius
    return row.target == NONE and (length(x - unit.goal_x, y - unit.goal_y) > allowed or is_another_floor)


@inner
def _sets_off_again(meter: Meter, row: UnitRow, x: float, y: float) -> bool:
    """True if a unit whose order has ended goes for the same goal again."""
    unit = meter.units[row.id]
    beyond = length(x - unit.x, y - unit.y) - unit.reach
    if row.state in (State.MOVING.value, State.WAITING.value):
        has_rested = unit.state not in (State.MOVING.value, State.WAITING.value)
        if has_rested and beyond > arrival_margin(meter, unit):
            return True
    elif unit.has_set_off:
        return False
    if unit.target != NONE or unit.is_reordered:
        return beyond > arrival_margin(meter, unit) + unit.radius
    has_stopped = meter.orders[unit.order].ending == Ending.STOPPED
    return has_stopped and beyond < unit.stopped_beyond - NEAR_GOAL * unit.radius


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
