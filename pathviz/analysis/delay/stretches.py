"""The kernels that add lost time to an order's stretches, and take it back."""

import numpy as np

from pathviz.analysis.delay.causes import CAUSES, Cause
from pathviz.analysis.delay.state import Meter, length
from pathviz.jit import inner
from pathviz.records import NONE

_LONGEST_PAUSE = 1.0  # seconds without a loss, after which a stretch has ended
_WIDEST = 8  # radii from the place of a stretch, beyond which another begins
_SHORTEST_BLAME = 2.0  # seconds that a stretch lasts before another unit in the way starts a new one
_ROUNDING = 0.01  # seconds
_NUDGED = 3  # radii that others may push a unit which has not set off
_LONGEST_QUEUE = 200  # units that are followed to find the head


@inner
def charge(meter: Meter, index: int, cause: int, other: int, seconds: float) -> None:
    """Adds time that a unit lost in its present sample."""
    if seconds <= 0:
        return
    if not _goes_on(meter, index, cause, other):
        _start_stretch(meter, index, cause)
    stretch = meter.stretches[meter.latest[index, cause]]
    stretch.seconds, stretch.end = stretch.seconds + seconds, meter.tally[0].time
    stretch.why = meter.units[index].why
    meter.lost[index, cause] += seconds
    if other == NONE:
        return
    # Boyer and Moore's majority vote finds the unit that was in the way for most of the time.
    meter.votes[index, cause] += seconds if other == stretch.other else -seconds
    if meter.votes[index, cause] < 0:
        stretch.other, meter.votes[index, cause] = other, -meter.votes[index, cause]
    if other == stretch.other:
        stretch.head = _head_of_queue(meter, index, other)


@inner
def _goes_on(meter: Meter, index: int, cause: int, other: int) -> bool:
    """True if a new loss belongs to the latest stretch of its cause. A longer route is one stretch."""
    if meter.latest[index, cause] == NONE:
        return False
    unit, stretch = meter.units[index], meter.stretches[meter.latest[index, cause]]
    if may_await_first_path(meter, index):  # it may yet have to be counted as a wait for that path
        return True
    if cause == Cause.LONGER_ROUTE:
        return bool(stretch.seconds > 0.05 or stretch.end >= unit.sampled_at)  # its place is where the routes part
    is_another = other != NONE and other != stretch.other and stretch.end - stretch.start > _SHORTEST_BLAME
    is_elsewhere = length(unit.x - stretch.x, unit.y - stretch.y) > _WIDEST * unit.radius
    return not (is_another or is_elsewhere or unit.sampled_at - stretch.end > _LONGEST_PAUSE)


@inner
def _start_stretch(meter: Meter, index: int, cause: int) -> None:
    unit, tally = meter.units[index], meter.tally[0]
    stretch = meter.stretches[tally.stretches]
    stretch.order, stretch.unit, stretch.cause = unit.order, index, cause
    stretch.other, stretch.head, stretch.chokepoint = NONE, NONE, NONE
    stretch.start, stretch.seconds = unit.sampled_at, 0.0
    stretch.x, stretch.y, stretch.z = unit.x, unit.y, unit.z if unit.floor != unit.floor else unit.floor
    meter.latest[index, cause], meter.votes[index, cause] = tally.stretches, 0.0
    tally.stretches += 1


@inner
def _head_of_queue(meter: Meter, index: int, other: int) -> int:
    """Follows a queue to the unit that nobody holds up. In a cycle, it returns `other`."""
    head = other
    for _ in range(_LONGEST_QUEUE):
        ahead = meter.units[head]
        if not ahead.is_open or ahead.other == NONE or ahead.cause == Cause.DODGING:
            return head
        head = ahead.other
        if head in (np.int64(index), other):
            break
    return other


@inner
def take_back(meter: Meter, index: int, cause: int, seconds: float) -> float:
    """Takes time off the latest stretch of a cause, and returns the part that the stretch was too short for."""
    if cause == NONE or meter.latest[index, cause] == NONE:
        return seconds
    stretch = meter.stretches[meter.latest[index, cause]]
    taken = min(seconds, stretch.seconds)
    stretch.seconds -= taken
    meter.lost[index, cause] -= taken
    return seconds - taken


@inner
def set_short_cut_against_slow_ground(meter: Meter, index: int) -> None:
    """A unit that cuts through a marsh loses only the time by which that is slower than the way round."""
    unit, number = meter.units[index], meter.tally[0].stretches - 1
    while number >= 0 and min(unit.route_credit, meter.lost[index, Cause.SLOW_GROUND.value]) > _ROUNDING:
        stretch, number = meter.stretches[number], number - 1
        if stretch.order == unit.order and stretch.cause == Cause.SLOW_GROUND:
            taken = min(unit.route_credit, stretch.seconds)
            stretch.seconds, unit.route_credit = stretch.seconds - taken, unit.route_credit - taken
            meter.lost[index, Cause.SLOW_GROUND.value] -= taken


@inner
def may_await_first_path(meter: Meter, index: int) -> bool:
    unit = meter.units[index]
    return not unit.has_had_path and meter.orders[unit.order].walked < _NUDGED * unit.radius


@inner
def note_new_path(meter: Meter, index: int) -> None:
    """A unit that stood until it got a path was waiting for it. Before its first path, nothing else held it up."""
    unit, wait = meter.units[index], Cause.WAITING_FOR_PATH.value
    for cause in range(CAUSES):
        if meter.latest[index, cause] == NONE or cause in (wait, Cause.NO_ROUTE.value):
            continue
        stretch = meter.stretches[meter.latest[index, cause]]
        has_just_stood = cause == Cause.NO_VISIBLE_REASON and unit.sampled_at - stretch.end <= _LONGEST_PAUSE
        if has_just_stood or (may_await_first_path(meter, index) and cause != Cause.TURNING):
            stretch.cause, stretch.other, stretch.head = wait, NONE, NONE
            meter.lost[index, cause] -= stretch.seconds
            meter.lost[index, wait] += stretch.seconds
            meter.latest[index, cause] = NONE
    unit.has_had_path = True


@inner
def total_lost(meter: Meter, index: int) -> tuple[float, int]:
    """Returns the time that a unit's order has lost, and the cause of most of it."""
    total, worst = 0.0, 0
    for cause in range(CAUSES):
        total += meter.lost[index, cause]
        if meter.lost[index, cause] > meter.lost[index, worst]:
            worst = cause
    return total, worst
