"""Doing the runs that a journal lacks."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path

from pathviz.formats.rules import rules_for
from pathviz.sources.opening import open_scenario
from pathviz.sweeps.design import START, Design, RunKey, RunOutcome
from pathviz.sweeps.journal import Journal
from pathviz.testing.breaches import FATAL
from pathviz.testing.executors.tasks import Executor, Task, results_of
from pathviz.testing.parameter_values import Values, ours, theirs
from pathviz.testing.result import Result

_FAILURE_LETTERS = 300


def first_errands(design: Design) -> list[Task]:
    """One for each scenario. They are read once, so a file that is saved in the middle changes nothing."""
    return [
        Task(open_scenario(stage.path, design.settings), rules_for(stage.path), is_measured=True)
        for stage in design.stages
    ]


class Runner:
    def __init__(
        self, journal: Journal, errands: list[Task], crew: Executor, report: Callable[[], None], room: float
    ) -> None:
        """`report` is called after each run. Another engine's files are kept until they fill `room` bytes."""
        self.journal, self.sweep = journal, journal.sweep
        self._errands, self._crew, self._report = errands, crew, report
        self._room = room - sum(_size_of(one.folder) for one in self.sweep.outcomes.values() if one.folder)

    def run(self, points: Iterable[tuple[int, Values]], rounds: range) -> None:
        for key, result in results_of(self._crew, self._wanted(points, rounds)):
            self.journal.add_run(key, _outcome_of(result, self._kept(result.folder)))
            self._report()

    def _wanted(self, points: Iterable[tuple[int, Values]], rounds: range) -> Iterator[tuple[RunKey, Task]]:
        for point, values in points:
            self.journal.add_point(point, values)
            for key in self.sweep.keys_of(point, rounds):
                if key not in self.sweep.outcomes:
                    errand = self._errands[key.stage]
                    params: Mapping[str, float] = {**errand.scenario.params, **ours(values)}
                    scenario = replace(errand.scenario, seed=key.seed, params=params)
                    yield key, replace(errand, scenario=scenario, own=theirs(values))

    def _kept(self, folder: Path | None) -> Path | None:
        if folder is not None:
            self._room -= _size_of(folder)
            if self._room < 0:
                shutil.rmtree(folder, ignore_errors=True)
                return None
        return folder


def run_grid(runner: Runner) -> None:
    axes = runner.sweep.design.axes
    grid = product(*([(axis.name, value) for value in axis.values] for axis in axes))
    runner.run(enumerate(map(dict, [(), *grid]), START), runner.sweep.design.tuning_rounds)


def _outcome_of(result: Result, folder: Path | None) -> RunOutcome:
    """A run that broke down would seem quick and cheap, so it has no figures."""
    broke_down = any(breach.kind in FATAL for breach in result.breaches)
    failure = result.failures[0].partition("\n")[0] if result.failures else ""
    for separator in (os.sep, "/") if result.folder else ():
        failure = failure.replace(f"{result.folder}{separator}", "")
    figures = {} if broke_down else result.figures
    return RunOutcome(figures, result.hash, failure[:_FAILURE_LETTERS], result.failed_at, folder)


def _size_of(folder: Path) -> int:
    try:
        return sum(file.stat().st_size for file in folder.iterdir())
    except OSError:
        return 0
