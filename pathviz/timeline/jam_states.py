"""What a jam was like at each check of the detectors. Every panel and overlay reads this, so that they all agree."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from pathviz.records import Ints, Mask

CHECK_INTERVAL = 0.5  # seconds of the run between two checks
_TIME = attrgetter("time")


@dataclass(frozen=True, eq=False)
class JamState:
    """One group of stuck units at one check. Units are indexes into `Timeline.roster`."""

    time: float
    text: str
    culprits: tuple[int, ...]
    units: Ints
    edges: Ints  # pairs of one of `units` and a unit that it waits for, the surest first; a unit may have several
    is_inferred: Mask  # for each edge
    is_deadlock: bool  # then the first culprit waits for the second, which waits for the first or for one that does


def states_at(states: Sequence[JamState], time: float) -> Sequence[JamState]:
    """Returns the states of the last check at or before the time of a frame. `states` are in order of time."""
    first = bisect_right(states, time - CHECK_INTERVAL + 2e-6, key=_TIME)
    return states[first : bisect_right(states, time + 1e-6, key=_TIME)]
