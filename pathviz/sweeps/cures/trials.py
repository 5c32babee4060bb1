"""Plays a case with changes, on an executor. Several threads may ask at once."""

import threading
from concurrent.futures import CancelledError, Future, wait
from dataclasses import replace
from typing import NamedTuple

from pathviz.sweeps.cures.case import FaultyCase
from pathviz.testing.breaches import FATAL_KINDS
from pathviz.testing.executors.tasks import Executor
from pathviz.testing.fault_watch import FaultWatch, WatchedRun
from pathviz.testing.parameter_values import Values, value_text
from pathviz.testing.result import Result
from pathviz.timeline.findings import JAMS

SCORED_ROUNDS = 2  # More: steadier figures. Fewer: a quicker answer, since a run that jams is dear to score.
BROKEN = "broken"  # in place of a kind of finding, for a run in which the engine or the plug-in failed
_POLL_SECONDS = 0.2


class CureTrial(NamedTuple):
    """One way to test a change."""

    round: int
    is_quick: bool = False


class CureTrials:
    def __init__(self, case: FaultyCase, executor: Executor, is_external: bool) -> None:
        self._case, self._executor, self._lock = case, executor, threading.Lock()
        self._runs: dict[tuple[frozenset[tuple[str, str]], CureTrial], Future[Result]] = {}
        self.stopped = threading.Event()
        self.breakage = ""  # the text of the first failure of the engine
        # Another engine has played the whole run before it is looked at, so a quick look would save little.
        self.first = CureTrial(0, is_quick=case.finding.kind in JAMS and not is_external)

    @property
    def count(self) -> int:
        return len(self._runs)

    def run(self, change: Values, trial: CureTrial) -> WatchedRun:
        """Waits for a run, which is done only once. Raises CancelledError if the search is stopped."""
        key = frozenset((name, value_text(value)) for name, value in change.items()), trial
        task, watch = self._case.task(change, trial.round), self._watch_for(change, trial)
        task = replace(task, scenario=replace(task.scenario, duration=watch.end), watch=watch)
        with self._lock:
            if key not in self._runs and not self.stopped.is_set():
                self._runs[key] = self._executor.submit(task)
        while not self.stopped.is_set():
            if wait([self._runs[key]], _POLL_SECONDS).done:
                return self._watched(self._executor.result_of(self._runs[key], task))
        raise CancelledError

    def _watch_for(self, change: Values, trial: CureTrial) -> FaultWatch:
        if trial.is_quick or trial.round >= SCORED_ROUNDS:
            return replace(self._case.watch, is_quick=trial.is_quick)
        return replace(self._case.watch, scored_until=self._case.scored_until, needs_score_of_fault=not change)

    def _watched(self, result: Result) -> WatchedRun:
        assert result.watched is not None
        for breach in result.breaches:
            if breach.kind in FATAL_KINDS:
                self.breakage = self.breakage or breach.text.partition(". Its output is in")[0]
                return replace(result.watched, fault=BROKEN)
        return replace(result.watched, kinds=result.watched.kinds | {one.kind for one in result.breaches})
