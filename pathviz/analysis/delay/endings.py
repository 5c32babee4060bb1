"""The kernels that tell whether an order has ended, and whether its unit has arrived."""

from pathviz.analysis.delay.account import Ending
from pathviz.analysis.delay.nearby import HINDERING, are_touching, can_collide, first_in_way
from pathviz.analysis.delay.progress import follow_route
from pathviz.analysis.delay.state import Meaning, Meter, UnitDelay, length, meaning_of
from pathviz.analysis.delay.steps import NOISE
from pathviz.jit import inner
from pathviz.records import NONE, Table
from pathviz.timeline.frames import State, UnitRow

_ON_GOAL = 0.05  # radii from its goal, or from the edge of its range, at which a unit has arrived without stopping
NEAR_GOAL, _NEAR_RANGE = 4, 1  # the same, for a unit that has stopped
SAME_GOAL_RADII = 2  # two goals this near to each other are the same
_STOP_SECONDS = 0.3  # that a unit must stand near its goal to have arrived, and longer if it is slow
_STOPPED_PACE = 0.15  # of progress, below which a unit has stopped at the edge of a crowd
_PACKING = 2.4  # the most that a crowd's radius may be, divided by that of one disc with the area of all its units


@inner
def ending_of_stop(meter: Meter, row: UnitRow) -> int:
    """Returns whether a unit that stops short of its goal was told to, or has given up."""
    is_told = row.state in (State.WORKING.value, State.HOLDING.value) or meaning_of(meter, row) == Meaning.IS_CANCELLED
    is_told |= bool(meter.tally[0].trusts_states and meter.units[row.id].is_reordered)
    return Ending.REPLACED.value if is_told and row.state != State.FAILED else Ending.STOPPED.value


@inner
def arrival_margin(meter: Meter, unit: UnitDelay) -> float:
    """Returns how far beyond its reach a unit may stop and have arrived. A game may measure ranges between edges."""
    if unit.target != NONE and unit.is_range_long:
        return _NEAR_RANGE * unit.radius + unit.radius + meter.units[unit.target].radius
    return (_NEAR_RANGE if unit.has_range or unit.target != NONE else NEAR_GOAL) * unit.radius


@inner
def end_if_there(meter: Meter, rows: Table[UnitRow], row: UnitRow) -> None:
    unit, time = meter.units[row.id], meter.tally[0].time
    is_on_its_floor = not abs(unit.floor - unit.end_z) > meter.bodies[row.id].height
    beyond = length(unit.goal_x - unit.x, unit.goal_y - unit.y) - unit.reach
    if is_on_its_floor and beyond <= _ON_GOAL * unit.radius:
        unit.is_ending, meter.orders[unit.order].ending = True, Ending.ARRIVED.value
    elif row.state in (State.WORKING.value, State.HOLDING.value, State.FAILED.value) or (
        row.state == State.IDLE and unit.has_set_off
    ):
        end_order(meter, rows, row, ending_of_stop(meter, row))
    elif unit.has_route and unit.left <= arrival_margin(meter, unit):
        # An engine that calls its unit moving is believed, unless the unit stands right on the goal.
        is_there = not unit.has_set_off or (
            is_on_its_floor and beyond <= unit.radius and not meter.tally[0].trusts_states
        )
        stood = time - max(unit.moved_at, meter.orders[unit.order].start)
        if is_there and stood >= _STOP_SECONDS + 2 * NOISE * unit.radius / unit.top_speed:
            unit.is_ending, meter.orders[unit.order].ending = True, Ending.ARRIVED.value


@inner
def end_order(meter: Meter, rows: Table[UnitRow], row: UnitRow, otherwise: int) -> None:
    """Ends an order. It has arrived if it is near its goal, or in the crowd there, or at work on its target."""
    unit = meter.units[row.id]
    left_before, corner, from_x, from_y = unit.left, unit.corner, unit.from_x, unit.from_y
    follow_route(meter, unit)
    beyond = length(unit.goal_x - unit.x, unit.goal_y - unit.y) - unit.reach
    left = beyond if unit.strayed > unit.radius and not abs(unit.floor - unit.end_z) > unit.radius else unit.left
    unit.left, unit.corner, unit.from_x, unit.from_y = left_before, corner, from_x, from_y  # it is yet to be measured
    is_there = left <= max(arrival_margin(meter, unit), NEAR_GOAL * unit.radius) or _is_in_crowd(meter, rows, row, left)
    is_at_work = row.state == State.WORKING and row.target == unit.target != NONE
    has_arrived = (is_there and unit.has_route and row.state != State.FAILED) or is_at_work
    unit.is_ending, meter.orders[unit.order].ending = True, Ending.ARRIVED.value if has_arrived else otherwise


@inner
def _is_in_crowd(meter: Meter, rows: Table[UnitRow], row: UnitRow, left: float) -> bool:
    """True if the ground between a unit and its goal is about as full as a crowd would make it."""
    unit, area = meter.units[row.id], 0.0
    needed = (max(left - NEAR_GOAL * unit.radius, 0.0) / _PACKING) ** 2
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
    is_there = unit.left <= arrival_margin(meter, unit) or _is_in_crowd(meter, rows, row, unit.left)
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
    has_same_goal = length(other.goal_x - unit.goal_x, other.goal_y - unit.goal_y) <= SAME_GOAL_RADII * unit.radius
    return has_same_goal and bool(other.is_ending or (other.has_joined_goal and not other.is_open))
