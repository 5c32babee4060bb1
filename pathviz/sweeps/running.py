"""Does the runs of a sweep that its journal does not have yet."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path

from pathviz.errors import InputError, printable
from pathviz.formats.rules import rules_for
from pathviz.sources.opening import open_scenario
from pathviz.sweeps.design import START, Design, RunKey, RunOutcome
from pathviz.sweeps.journal import Journal
from pathviz.testing.breaches import FATAL_KINDS
from pathviz.testing.executors.tasks import Executor, RunTask, results_of
from pathviz.testing.outcome import JAMMED
from pathviz.testing.parameter_values import Values, external_values, reference_values
from pathviz.testing.result import Result

_MOST_FAILURE_CHARACTERS = 300


def base_tasks(design: Design) -> list[RunTask]:
    """Returns a task for each scenario. The files are read only now, so saving one during the sweep has no effect."""
    paths = [scenario.path for scenario in design.scenarios]
    return [RunTask(open_scenario(path, design.settings), rules_for(path), {}, design.measuring) for path in paths]


class SweepRunner:
    def __init__(
        self, journal: Journal, tasks: list[RunTask], executor: Executor, report: Callable[[], None], most_bytes: float
    ) -> None:
        """Calls `report` after each run. An external engine's files are kept until they take `most_bytes`."""
        self.journal, self.sweep = journal, journal.sweep
        self._tasks, self._executor, self._report = tasks, executor, report
        self._free_bytes = most_bytes - sum(_size_of(one.folder) for one in self.sweep.outcomes.values() if one.folder)

    def find_skipped_scenarios(self) -> None:
        """Does each scenario's first run, which shows whether an external engine supports it."""
        if self.sweep.design.engine:
            self.run([(START, {})], range(1))
        if len(skipped := self.sweep.skipped) == len(self.sweep.design.scenarios):
            reasons = (printable(f"{name}: {reason}") for name, reason in skipped.items())
            raise InputError("\n".join(["--engine: every scenario is skipped, so there is nothing to score", *reasons]))

    def run(self, points: Iterable[tuple[int, Values]], rounds: range) -> None:
        for key, result in results_of(self._executor, self._missing_runs(points, rounds)):
            self.journal.add_run(key, _outcome_of(result, self._keep_if_it_fits(result.folder)))
            self._report()

    def _missing_runs(self, points: Iterable[tuple[int, Values]], rounds: range) -> Iterator[tuple[RunKey, RunTask]]:
        for point, values in points:
            self.journal.add_point(point, values)
            for key in self.sweep.keys_of(point, rounds):
                if not self.sweep.has_run(key):
                    task = self._tasks[key.scenario]
                    params: Mapping[str, float] = {**task.scenario.params, **reference_values(values)}
                    scenario = replace(task.scenario, seed=key.seed, params=params)
                    yield key, replace(task, scenario=scenario, own=external_values(values))

    def _keep_if_it_fits(self, folder: Path | None) -> Path | None:
        if folder is not None:
            self._free_bytes -= _size_of(folder)
            if self._free_bytes < 0:
                shutil.rmtree(folder, ignore_errors=True)
                return None
        return folder


def run_grid(runner: SweepRunner) -> None:
    axes = runner.sweep.design.axes
    grid = product(*([(axis.name, value) for value in axis.values] for axis in axes))
    runner.run(enumerate(map(dict, [(), *grid]), START), runner.sweep.design.tuning_rounds)


def _outcome_of(result: Result, folder: Path | None) -> RunOutcome:
    """Returns what the journal stores. A run with a fatal breach would look quick and cheap, so it gets no figures."""
    if result.skipped:
        return RunOutcome({}, result.hash, result.outcome.text, skipped=result.skipped)
    is_fatal = any(breach.kind in FATAL_KINDS for breach in result.breaches)
    failure = result.failures[0].partition("\n")[0] if result.failures else ""
    if failure and result.outcome.state == JAMMED:
        failure = f"{result.outcome.text}; {failure}"
    for separator in (os.sep, "/") if result.folder else ():
        failure = failure.replace(f"{result.folder}{separator}", "")
    figures = {} if is_fatal else result.figures
    failure, is_scored = failure[:_MOST_FAILURE_CHARACTERS], result.score is not None
    return RunOutcome(figures, result.hash, failure, result.failed_at, folder, is_scored=is_scored)


def _size_of(folder: Path) -> int:
    try:
        return sum(file.stat().st_size for file in folder.iterdir())
    except OSError:
        return 0
