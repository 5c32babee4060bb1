"""Joins a unit's orders into journeys, so that a jam cannot score better than a slow success.

A *journey* is an order together with those that replaced it, or that tried again after it had failed. Without that, a
unit that is stuck for a minute, and is sent again each second, would never be more than a second late.

A journey that does not arrive goes on getting later until its unit has another order, or the run ends.
"""

from enum import IntEnum

import numpy as np

from pathviz.analysis.delay.account import Account, Ending, OrderRow
from pathviz.analysis.score.motion import StallRow, UnitMotion
from pathviz.analysis.units.situation import ARRIVAL_RADII
from pathviz.records import NONE, Array, Floats, Int8, Int32, Ints, Mask, Record, Table, ranges

_GRACE_SECONDS, _GRACE_SHARE = 1.0, 0.1  # a journey that is late by less than both together is on time
_EXIT_SHARE = 0.6  # the most of its best route that a unit may have left at an exit


class Fate(IntEnum):
    ARRIVED = 0
    GAVE_UP = 1
    OVERDUE = 2  # it was cut short in one of the two ways below, and by then it was later than those that arrived
    ON_TIME = 3  # the run ended first
    CALLED_OFF = 4  # its order was cancelled, or its unit was taken off the map at no exit


class JourneyRow(Record):
    unit: Int32
    target: Int32  # this and the goal are those of its last order
    fate: Int8
    start: float
    end: float
    late: float
    goal_x: float
    goal_y: float


def journeys_of(account: Account, units: Table[UnitMotion]) -> Table[JourneyRow]:
    """Returns the journeys, by unit and then by time."""
    order = np.argsort(account.orders["unit"], kind="stable")
    orders, late = account.orders[order], account.late[order]
    if not len(orders):
        return JourneyRow.table(0)
    following, is_stopped = np.roll(orders, -1), orders["ending"] == Ending.STOPPED
    has_next = np.append(orders["unit"][:-1] == orders["unit"][1:], False)
    given_up_until = np.where(has_next, following["start"], units["seen_at"][orders["unit"]])
    ends = np.where(is_stopped, np.maximum(given_up_until, orders["end"]), orders["end"])
    is_replaced = (orders["ending"] == Ending.REPLACED) & (following["start"] <= ends + _GRACE_SECONDS)
    is_tried_again = is_stopped & _have_same_goal(orders, following, units["radius"][orders["unit"]])
    lasts = np.flatnonzero(~(has_next & (is_replaced | is_tried_again)))
    firsts = np.append(0, lasts[:-1] + 1)
    journeys = JourneyRow.table(len(lasts))
    for name in ("unit", "target", "goal_x", "goal_y"):
        journeys[name] = orders[name][lasts]
    journeys["start"], journeys["end"] = orders["start"][firsts], ends[lasts]
    journeys["late"] = np.add.reduceat(late + ends - orders["end"], firsts)
    # An exit takes a unit off the map as it walks, well on its way. Any other may have been killed.
    has_exited = (orders["ending"] == Ending.LEFT) & np.isnan(units["stalled_since"][orders["unit"]])
    has_exited &= orders["left"] < _EXIT_SHARE * orders["best"]
    journeys["fate"] = _fates(journeys, np.where(has_exited, Ending.ARRIVED, orders["ending"])[lasts])
    return journeys


def _have_same_goal(orders: Table[OrderRow], others: Array, radii: Floats) -> Mask:
    apart = np.hypot(orders["goal_x"] - others["goal_x"], orders["goal_y"] - others["goal_y"])
    is_chase = orders["target"] != NONE
    return np.asarray(np.where(is_chase, orders["target"] == others["target"], apart <= ARRIVAL_RADII * radii))


def _fates(journeys: Table[JourneyRow], endings: Array) -> Array:
    late, has_arrived = journeys["late"], endings == Ending.ARRIVED
    usual = np.percentile(late[has_arrived], 95) if has_arrived.any() else 0
    is_overdue = late > np.maximum(usual, _GRACE_SECONDS + _GRACE_SHARE * (journeys["end"] - journeys["start"]))
    cases = [has_arrived, endings == Ending.STOPPED, is_overdue, endings == Ending.UNDER_WAY]
    return np.select(cases, [Fate.ARRIVED, Fate.GAVE_UP, Fate.OVERDUE, Fate.ON_TIME], Fate.CALLED_OFF)


def overlapping_stalls(units: Array, starts: Floats, ends: Floats, stalls: Table[StallRow]) -> tuple[Ints, Ints]:
    """Returns each pair of a unit's span of time and a stall of that unit in it. `stalls` is by unit and time."""
    # Complex numbers sort by their real parts first.
    first = np.searchsorted(stalls["unit"] + 1j * stalls["end"], units + 1j * starts, "right")
    counts = np.maximum(np.searchsorted(stalls["unit"] + 1j * stalls["start"], units + 1j * ends) - first, 0)
    return np.arange(len(units)).repeat(counts), ranges(first, counts)
