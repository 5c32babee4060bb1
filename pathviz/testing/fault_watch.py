"""Watches a run for one known fault, and stops reading it as soon as the answer is clear."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import xxhash

from pathviz.analysis.delay.account import Account, Ending
from pathviz.analysis.findings.detector_runner import DETECTORS, DetectorRunner
from pathviz.analysis.findings.detectors.stalls import Stalls
from pathviz.analysis.findings.detectors.unreachable import Unreachable
from pathviz.analysis.score.meter import ScoreMeter
from pathviz.formats.rules import Rules
from pathviz.timeline.findings import JAMS, Finding
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.jam_states import CHECK_INTERVAL
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Point

# Tiles. Higher: an unrelated fault nearby counts as this one. Lower: a jam at the corridor's other end is missed.
_SAME_PLACE = 10
# Seconds. Higher: more idle ticks are simulated. Lower: a pause between two tries ends the run.
_REST_SECONDS = 10
# Seconds between the frames of a quick watch. Higher: jams are noticed later. Lower: the watch is slower.
QUICK_INTERVAL = 1
_RESTING_STATES = (State.IDLE, State.HOLDING, State.FAILED)


@dataclass(frozen=True)
class FaultWatch:
    """What to look for in a run, and for how long."""

    kinds: frozenset[str]  # that count as the fault
    units: frozenset[int]
    at: Point
    start: float  # earlier frames are not looked at
    end: float
    last_command: float  # after this time, a run may end because its units are at rest
    scored_until: float | None = None  # the score is of the frames from `start` to this time
    needs_score_of_fault: bool = False  # a run that has the fault still goes on to `scored_until`
    is_quick: bool = False  # it is given only a few frames and looks only for jams, so it cannot show a cure

    def matches(self, finding: Finding) -> bool:
        if finding.kind not in self.kinds or (self.is_quick and finding.kind not in JAMS):
            return False
        return not self.units.isdisjoint(finding.units) or math.dist(finding.at, self.at) <= _SAME_PLACE


@dataclass(frozen=True)
class WatchedRun:
    """What a watch saw."""

    fault: str  # the kind of finding as which the fault came, or "" if it did not
    kinds: frozenset[str]  # of all findings
    figures: dict[str, float]  # of the score, if it was asked for and the run went far enough
    positions: int = 0  # a hash of where the units were, until the fault came


def watch_run(watch: FaultWatch, timeline: Timeline, frames: Iterable[Frame], rules: Rules) -> WatchedRun:
    """Reads frames until the fault comes, the units have nothing left to do, or the watch ends."""
    detectors = DetectorRunner(timeline, rules, (Unreachable, Stalls) if watch.is_quick else DETECTORS)
    scorer, positions = _TrialScorer(timeline, watch.scored_until), xxhash.xxh3_64()
    checked_at, active_at, has_fault = -math.inf, watch.last_command, False
    for frame in frames:
        if frame.time > watch.end:
            break
        if frame.time < watch.start:
            continue
        scorer.observe(frame)
        if not has_fault:
            detectors.observe(frame)
            positions.update(frame.positions.tobytes())
        if frame.time >= checked_at + CHECK_INTERVAL - 1e-6:
            checked_at, has_fault = frame.time, has_fault or any(map(watch.matches, detectors.findings))
            if not np.isin(frame.units["state"], _RESTING_STATES).all():
                active_at = max(active_at, frame.time)
        if has_fault and not watch.needs_score_of_fault:
            break
        if scorer.is_done and (has_fault or frame.time > active_at + _REST_SECONDS):
            break
    findings = detectors.findings if has_fault else detectors.finish()
    fault = next((one.kind for one in findings if watch.matches(one)), "")
    if not fault and not watch.is_quick and "gave_up" in watch.kinds:
        fault = "gave_up" if _given_up(detectors.delays.result(True)) & watch.units else ""
    return WatchedRun(fault, frozenset(one.kind for one in findings), scorer.figures(), positions.intdigest())


def _given_up(account: Account) -> set[int]:
    """Returns the units whose last order ended short. That is no finding if the goal could not be reached."""
    endings = dict(zip(account.orders["unit"].tolist(), account.orders["ending"].tolist(), strict=True))
    return {unit for unit, ending in endings.items() if ending == Ending.STOPPED}


class _TrialScorer:
    """Scores the frames up to a time, or none."""

    def __init__(self, timeline: Timeline, until: float | None) -> None:
        self._meter, self._until = None if until is None else ScoreMeter(timeline), until or 0
        self.is_done = until is None

    def observe(self, frame: Frame) -> None:
        if self._meter is not None and not self.is_done:
            self._meter.observe(frame)
            self.is_done = frame.time >= self._until

    def figures(self) -> dict[str, float]:
        return {} if self._meter is None else dict(self._meter.result().figures)
