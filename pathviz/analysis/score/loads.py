"""Counts the loads that units deliver. No engine logs those in the same way, so they are read from the journeys.

A unit fetches a load when it arrives somewhere and works there. It delivers the load when it next arrives somewhere
else, provided that it is then sent back. For a unit with no logged states, any pause on arriving is work.
"""

import numpy as np

from pathviz.analysis.score.journeys import Fate, JourneyRow, overlapping_stalls
from pathviz.analysis.score.motion import StallRow, UnitMotion
from pathviz.records import NONE, Mask, Table

_LEAST_PAUSE = 0.5  # seconds
_BACK_AGAIN = 0.5  # how near to the place of work the next goal is, as a share of the way between the two places


def count_loads(journeys: Table[JourneyRow], stalls: Table[StallRow], units: Table[UnitMotion]) -> int | None:
    """Returns the loads delivered, or None if no unit fetched one."""
    fetching, carrying = journeys[:-1], journeys[1:]
    has_fetched = _are_followed_by_work(fetching, carrying, stalls, units)
    goals = journeys["goal_x"] + 1j * journeys["goal_y"]
    is_sent_back = np.abs(goals[2:] - goals[:-2]) < _BACK_AGAIN * np.abs(goals[1:-1] - goals[:-2])
    is_sent_back &= (journeys["unit"][2:] == journeys["unit"][:-2]) & (carrying["fate"][:-1] == Fate.ARRIVED)
    loads, depot = 0, NONE
    for source in np.flatnonzero(has_fetched[:-1] & is_sent_back).tolist():
        if source != depot:  # the work at a depot is unloading
            loads, depot = loads + 1, source + 1
    is_known = (has_fetched & (units["has_state"][fetching["unit"]] != 0)).any()
    return loads if loads or is_known else None


def _are_followed_by_work(
    journeys: Table[JourneyRow], following: Table[JourneyRow], stalls: Table[StallRow], units: Table[UnitMotion]
) -> Mask:
    ids = journeys["unit"]
    rows, found = overlapping_stalls(ids, journeys["end"], following["start"] + _LEAST_PAUSE, stalls)
    has_worked = np.bincount(rows, stalls["has_worked"][found], len(journeys)) > 0
    has_paused = (following["start"] - journeys["end"] >= _LEAST_PAUSE) & (np.bincount(rows, None, len(journeys)) > 0)
    is_arrival = (journeys["fate"] == Fate.ARRIVED) & (journeys["target"] == NONE) & (ids == following["unit"])
    return np.asarray(is_arrival & np.where(units["has_state"][ids], has_worked, has_paused))
