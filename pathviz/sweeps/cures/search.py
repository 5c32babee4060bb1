"""Searches for the cures of a fault.

Most changes cure nothing, so the search spends as little on each as it can:

1. The case is played with no change on several seeds, to learn how often the fault comes by itself.
2. Each change is played on the run's own seed, and only until the fault comes. For a jam, that look is a quick one.
3. A change that gets through is played on the other seeds, one by one, until the fault comes on one.
4. Meanwhile a bundle of changes, such as a whole preset, is reduced to the fewest that still cure.

Each parameter is tried by a plain function on a thread, which waits while the executor does its runs. None reads
another's results, so the answer does not depend on the number of processes.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from functools import partial
from typing import TypeVar

from pathviz.errors import InputError, counted
from pathviz.sweeps.cures.answer import CureAnswer, TriedChange, failed_change, rules_out_luck, weighed_change
from pathviz.sweeps.cures.candidates import Candidates
from pathviz.sweeps.cures.case import FaultyCase
from pathviz.sweeps.cures.reduction import fewest
from pathviz.sweeps.cures.trials import BROKEN, CureTrial, CureTrials
from pathviz.testing.executors.tasks import Executor
from pathviz.testing.fault_watch import WatchedRun
from pathviz.testing.parameter_values import Values
from pathviz.testing.shrinking.shrinker import ProgressCallback

DEFAULT_SEEDS = 4  # More: fewer false cures. Fewer: a quicker answer.
_MOST_SEEDS_FACTOR = 5  # for a fault that comes only on some seeds
_POLL_SECONDS = 0.2
Value = TypeVar("Value")


def most_runs_at_once(candidates: Candidates, seeds: int = DEFAULT_SEEDS) -> int:
    return max(len(candidates.values) + 1, len(candidates.pairs), seeds)


class CureSearch:
    """One thread calls `run`. Any thread may call `answer` meanwhile, for what is known so far."""

    def __init__(self, case: FaultyCase, executor: Executor, is_external: bool, report: ProgressCallback) -> None:
        """`report` is called often, and may raise an exception to end the search."""
        self._case, self._executor, self._report = case, executor, report
        self._trials = CureTrials(case, executor, is_external)
        self._unchanged: list[WatchedRun] = []
        self._tried: list[TriedChange] = []

    def answer(self) -> CureAnswer:
        distinct = {repr(sorted(one.change.items())): one for one in self._tried[:]}
        tried = [distinct[key] for key in sorted(distinct)]
        return CureAnswer(self._case, self._unchanged[:], tried, self._trials.count)

    def run(self, candidates: Candidates, seeds: int = DEFAULT_SEEDS) -> CureAnswer:
        self._play_unchanged(seeds)
        singles = [partial(self._try_values, name, candidates) for name in candidates.values]
        self._do_all("Trying changes", [partial(self._try_bundles, candidates.bundles), *singles])
        if not self.answer().cures:
            self._do_all("Trying pairs of changes", [partial(self._try, pair) for pair in candidates.pairs])
        return self.answer()

    def _play_unchanged(self, seeds: int) -> None:
        """Adds seeds for as long as a cure could not be told from luck."""
        for first in range(0, seeds * _MOST_SEEDS_FACTOR, seeds):
            runs = [partial(self._trials.run, {}, CureTrial(round)) for round in range(first, first + seeds)]
            self._unchanged += self._do_all("Playing it with no change", runs)
            if any(run.fault == BROKEN for run in self._unchanged):
                raise InputError(f"the engine failed with no parameter changed: {self._trials.breakage}")
            if rules_out_luck(self._unchanged):
                return
        if not any(run.fault for run in self._unchanged):
            tries = counted(len(self._unchanged), "seed")
            raise InputError(f"the {self._case.finding.kind} does not happen again when this is played on {tries}")

    def _do_all(self, text: str, works: Sequence[Callable[[], Value]]) -> list[Value]:
        with ThreadPoolExecutor(self._executor.capacity()) as threads:
            futures = [threads.submit(work) for work in works]
            try:
                waiting = {*futures}
                while waiting:
                    self._report(f"{text}: {counted(self._trials.count, 'run')}", 1 - len(waiting) / len(futures))
                    done, waiting = wait(waiting, _POLL_SECONDS, FIRST_COMPLETED)
                    for future in done:
                        future.result()
            except BaseException:
                self._trials.stopped.set()
                raise
        return [future.result() for future in futures]

    def _try_values(self, name: str, candidates: Candidates) -> None:
        """Stops at the first value that cures, since the later ones would say the same at the cost of many runs."""
        is_in_use, run = True, partial(self._trials.run, trial=self._trials.first)
        for value in candidates.values[name]:
            if not is_in_use and value == candidates.doubles.get(name):
                return
            if not self._try({name: value}).objection:
                return
            is_in_use = run({name: value}).positions != run({}).positions

    def _try(self, change: Values) -> TriedChange:
        if (trial := self._first_failure(change)) is not None:
            tried = failed_change(self._case, change, self._trials.run(change, trial).fault, trial.round)
        else:
            runs = [self._trials.run(change, CureTrial(round)) for round in range(len(self._unchanged))]
            tried = weighed_change(self._case, change, self._unchanged, runs)
        self._tried.append(tried)
        return tried

    def _first_failure(self, change: Values) -> CureTrial | None:
        trials = [self._trials.first, *map(CureTrial, range(len(self._unchanged)))]
        return next((trial for trial in trials if self._trials.run(change, trial).fault), None)

    def _try_bundles(self, bundles: Sequence[Values]) -> None:
        for bundle in bundles:
            if (reduced := self._reduced(bundle)) is not None and not self._try(reduced).objection:
                return

    def _reduced(self, bundle: Values) -> Values | None:
        """Returns the fewest changes of a bundle that have the fault on no seed, or None if the whole bundle has it.

        It is reduced on one seed. If the result fails on another, it is reduced again, on both.
        """
        trials, names = [self._trials.first], sorted(bundle, key=lambda name: not isinstance(bundle[name], bool))

        def cures(some: Sequence[str]) -> bool:
            change = {name: bundle[name] for name in some}
            return not any(self._trials.run(change, trial).fault for trial in trials)

        while cures(names):
            needed = fewest(names, cures)
            change = {name: value for name, value in bundle.items() if name in needed}
            if (failure := self._first_failure(change)) is None:
                return change
            trials.insert(0, failure)
        return None
