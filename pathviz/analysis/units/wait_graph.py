"""Who waits on whom in one frame."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.graphs import in_cycles
from pathviz.analysis.ground.distance_fields import DistanceFields
from pathviz.analysis.units.situation import HELD, Situation
from pathviz.records import NONE, Ints, Mask
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.timeline import Timeline
from pathviz.timeline.tracks import places_in

_RECENT = 0.5  # seconds over which a unit's pace is taken
_FIELDS_A_FRAME = 3  # so that drawing never stalls; the rest come with later frames


@dataclass(frozen=True, eq=False)
class Waits:
    """Its arrays have a row for each of the frame's."""

    situation: Situation
    is_waiting: Mask
    blockers: Ints  # a row, or NONE
    is_inferred: Mask
    is_in_cycle: Mask

    @property
    def is_root(self) -> Mask:
        """Others wait for it, and it for nobody."""
        is_awaited = np.isin(np.arange(len(self.blockers)), self.blockers)
        return np.asarray(is_awaited & (self.blockers == NONE))

    def chain(self, row: int) -> list[int]:
        """From this one to the root of its queue, or once round the cycle that it leads to."""
        rows = {row: None}
        while (row := int(self.blockers[row])) != NONE and row not in rows:
            rows[row] = None
        return list(rows)


@lru_cache(2)
def _tools(timeline: Timeline) -> tuple[Bodies, DistanceFields]:
    return Bodies(timeline), DistanceFields()


@lru_cache(2)
def waits_in(timeline: Timeline, frame: Frame) -> Waits:
    """It serves one thread."""
    (bodies, navigator), before = _tools(timeline), timeline.at(frame.time - _RECENT)
    before = before if before.time < frame.time else timeline.before(frame.time)
    steps = np.nan_to_num(frame.positions - places_in(before, frame.units["id"]))
    navigator.budget = _FIELDS_A_FRAME
    now = Situation(frame, bodies, navigator, steps / max(frame.time - before.time, 1e-9))
    is_slow, states = (now.paces < HELD) & (before.time < frame.time), frame.units["state"]
    is_waiting, blockers = states == State.WAITING, frame.rows_of(frame.units["blocked_by"])
    blockers[~is_waiting] = NONE
    if len(rows := np.flatnonzero((states == State.UNKNOWN) & now.is_going & is_slow)):
        is_waiting[rows[~now.are_as_good_as_there(rows)]] = True
    is_inferred = is_waiting & (blockers == NONE)
    if is_inferred.any():
        edges = now.blockers(np.flatnonzero(is_inferred), is_slow)[0][::-1]
        blockers[edges[:, 0]] = edges[:, 1]
    edges = np.column_stack([np.arange(len(blockers)), blockers])[blockers != NONE]
    return Waits(now, is_waiting, blockers, is_inferred, in_cycles(len(blockers), edges))
