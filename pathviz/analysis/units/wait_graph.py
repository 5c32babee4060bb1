"""The wait graph of one frame: which unit waits for which.

One frame shows little of a jam, whose units keep trying to move. So where the detectors have found a jam, the graph is
theirs, and it leads to the units that the finding blames.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pathviz.analysis.findings.bodies import Bodies
from pathviz.analysis.ground.distance_fields import DistanceFields
from pathviz.analysis.units.jam_graph import lines_of_waiting
from pathviz.analysis.units.situation import SLOW_PACE, Situation
from pathviz.records import NONE, Ints, Mask
from pathviz.timeline.findings import Finding
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.jam_states import JamState, states_at
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline
from pathviz.timeline.tracks import places_in
from pathviz.world.graphs import in_cycles

_RECENT = 0.5  # seconds over which a unit's pace is taken
_FIELDS_A_FRAME = 3  # the most distance fields to compute, so that drawing never stalls; later frames add the rest


class Jam(NamedTuple):
    """A jam's finding, and its state in this frame."""

    kind: str
    since: float
    text: str
    state: JamState

    @property
    def sentence(self) -> str:
        what = self.state.text.partition(". ")[0]  # what follows is the mistake, which each unit's explanation has
        opening = f"{self.kind.capitalize()} since {round(self.since, 1):g} s"
        if len(self.state.units) == 1:  # its own explanation says the rest
            return f"{opening}."
        return f"{opening}: {what}." if self.state.text == self.text else f"{opening}. Now: {what}."


@dataclass(frozen=True, eq=False)
class Waits:
    """The wait graph of a frame. Each array has a value for each unit row of the frame."""

    situation: Situation
    is_waiting: Mask
    blockers: Ints  # the row that each unit waits for, or NONE
    is_inferred: Mask
    is_in_cycle: Mask
    jams: tuple[Jam, ...] = ()  # those that the graph follows

    def jam_of(self, row: int) -> Jam | None:
        unit = self.situation.ids[row]
        return next((jam for jam in self.jams if unit in jam.state.units), None)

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


@lru_cache(4)
def _caches(timeline: Timeline) -> tuple[Bodies, DistanceFields]:
    return Bodies(timeline), DistanceFields()


def waits_in(timeline: Timeline, frame: Frame, findings: Iterable[Finding] = ()) -> Waits:
    """Returns the wait graph of a frame, inferring what the timeline does not state. Not thread-safe."""
    return with_findings(_waits_of_frame(timeline, frame), findings)


def with_findings(waits: Waits, findings: Iterable[Finding]) -> Waits:
    """Returns a frame's wait graph, with the edges of the jams that these findings have in that frame."""
    frame = waits.situation.frame
    current = (one for one in findings if one.states and one.time <= frame.time)
    jams = tuple(
        Jam(one.kind, one.time, one.text, state) for one in current for state in states_at(one.states, frame.time)
    )
    return _with_jams(waits, jams) if jams and len(frame.units) else waits


@lru_cache(2)
def _with_jams(waits: Waits, jams: tuple[Jam, ...]) -> Waits:
    frame = waits.situation.frame
    blockers, is_inferred, is_waiting = waits.blockers.copy(), waits.is_inferred.copy(), waits.is_waiting.copy()
    for jam in jams:
        edges, is_guess, is_fixed = lines_of_waiting(jam.state)
        rows, others = frame.rows_of(edges[:, 0]), frame.rows_of(edges[:, 1])
        is_stated = (blockers[rows] != NONE) & ~is_inferred[rows]  # by the engine, in this very frame
        is_used = (rows != NONE) & (others != NONE) & (frame.units["state"][rows] != State.FAILED)
        is_used &= ~is_stated | (is_fixed & (blockers[rows] != others))
        rows = rows[is_used]
        blockers[rows], is_inferred[rows], is_waiting[rows] = others[is_used], is_guess[is_used], True
    return Waits(waits.situation, is_waiting, blockers, is_inferred, _in_cycles(blockers), jams)


def _in_cycles(blockers: Ints) -> Mask:
    return in_cycles(len(blockers), np.column_stack([np.arange(len(blockers)), blockers])[blockers != NONE])


@lru_cache(2)
def _waits_of_frame(timeline: Timeline, frame: Frame) -> Waits:
    bodies, distance_fields = _caches(timeline)
    distance_fields.budget = _FIELDS_A_FRAME
    return find_waits(timeline, frame, bodies, distance_fields)


def find_waits(timeline: Timeline, frame: Frame, bodies: Bodies, distance_fields: DistanceFields) -> Waits:
    """Returns the wait graph that one frame shows. A thread can call this with caches of its own."""
    before = timeline.at(frame.time - _RECENT)
    before = before if before.time < frame.time else timeline.before(frame.time)
    steps = np.nan_to_num(frame.positions - places_in(before, frame.units["id"]))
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
    return Waits(now, is_waiting, blockers, is_inferred, _in_cycles(blockers))
