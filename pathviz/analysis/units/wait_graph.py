"""The wait graph of one frame: which unit waits for which."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.ground.distance_fields import DistanceFields
from pathviz.analysis.units.situation import SLOW_PACE, Situation
from pathviz.records import NONE, Ints, Mask
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline
from pathviz.timeline.tracks import places_in
from pathviz.world.graphs import in_cycles

_RECENT = 0.5  # seconds over which a unit's pace is taken
_FIELDS_A_FRAME = 3  # the most distance fields to compute, so that drawing never stalls; later frames add the rest


@dataclass(frozen=True, eq=False)
class Waits:
    """The wait graph of a frame. Each array has a value for each unit row of the frame."""

    situation: Situation
    is_waiting: Mask
    blockers: Ints  # the row that each unit waits for, or NONE
    is_inferred: Mask
    is_in_cycle: Mask

    @property
    def is_root(self) -> Mask:
        """True for the heads of queues: others wait for them, and they wait for nobody."""
        is_awaited = np.isin(np.arange(len(self.blockers)), self.blockers)
        return np.asarray(is_awaited & (self.blockers == NONE))

    def chain(self, row: int) -> list[int]:
        """Returns the rows from this unit to the head of its queue, or once round the cycle that it leads to."""
        rows = {row: None}
        while (row := int(self.blockers[row])) != NONE and row not in rows:
            rows[row] = None
        return list(rows)


@lru_cache(2)
def _caches(timeline: Timeline) -> tuple[Bodies, DistanceFields]:
    return Bodies(timeline), DistanceFields()


@lru_cache(2)
def waits_in(timeline: Timeline, frame: Frame) -> Waits:
    """Returns the wait graph of a frame, inferring what the timeline does not state. Not thread-safe."""
    (bodies, distance_fields), before = _caches(timeline), timeline.at(frame.time - _RECENT)
    before = before if before.time < frame.time else timeline.before(frame.time)
    steps = np.nan_to_num(frame.positions - places_in(before, frame.units["id"]))
    distance_fields.budget = _FIELDS_A_FRAME
    now = Situation(frame, bodies, distance_fields, steps / max(frame.time - before.time, 1e-9), before)
    is_slow, states = (now.paces < SLOW_PACE) & (before.time < frame.time), frame.units["state"]
    is_waiting, blockers = states == State.WAITING, frame.rows_of(frame.units["blocked_by"])
    blockers[~is_waiting] = NONE
    may_wait = states == State.UNKNOWN
    if timeline.engine != REFERENCE_ENGINE:  # most engines call a unit moving for as long as it tries to
        may_wait |= (states == State.MOVING) & (frame.units["since"] < before.time)
    if len(rows := np.flatnonzero(may_wait & now.is_going & is_slow)):
        is_waiting[rows[~now.have_nearly_arrived(rows)]] = True
    is_inferred = is_waiting & (blockers == NONE)
    if is_inferred.any():
        edges = now.blockers(np.flatnonzero(is_inferred), is_slow)[0][::-1]
        blockers[edges[:, 0]] = edges[:, 1]
    edges = np.column_stack([np.arange(len(blockers)), blockers])[blockers != NONE]
    return Waits(now, is_waiting, blockers, is_inferred, in_cycles(len(blockers), edges))
