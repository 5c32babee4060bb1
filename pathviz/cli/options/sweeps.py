"""The options and the flow that `pathviz sweep` and `pathviz tune` share."""

import argparse
import json
import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from time import monotonic

from pathviz import limits
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import load_kernels
from pathviz.cli.options.engine import add_engine_options, add_executor_options, engine_under_test, note_if_misspelt
from pathviz.cli.options.outputs import add_force, add_json, checked_outputs
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import whole_number
from pathviz.cli.progress import ProgressBar
from pathviz.errors import InputError, counted, printable
from pathviz.formats.parameter_file import plain_values
from pathviz.scenario.parameters import PARAMETERS, objection_to
from pathviz.scenario.tuning import Tuning
from pathviz.sweeps.axes import parse_axes
from pathviz.sweeps.conclusion import Conclusion
from pathviz.sweeps.design import MOST_RUNS, Design, Sweep, SweepScenario
from pathviz.sweeps.folder import TRACES, lock_folder, resume_journal, targets_in
from pathviz.sweeps.inputs import changed_inputs, digest_of, files_of, inputs_of
from pathviz.sweeps.outputs import given_parameters, write_outputs
from pathviz.sweeps.running import SweepRunner, base_tasks
from pathviz.sweeps.scores import parse_weights
from pathviz.testing.executors.choice import executor_for
from pathviz.testing.executors.tasks import RunTask
from pathviz.testing.figures import FIGURES, has_gatherers
from pathviz.testing.parameter_values import reference_values
from pathviz.testing.suite.runner import command_line, plan, scenario_files

TRACE_BYTES = 1024 * limits.MEGABYTE  # the most that is kept of an external engine's runs, without --keep


class RunCounter:
    """Shows how many runs are done, and an estimate of the time left."""

    def __init__(self, sweep: Sweep, total: int, progress: ProgressBar) -> None:
        self._sweep, self.total, self._progress = sweep, total, progress
        self._first: tuple[float, int] | None = None

    def show(self) -> None:
        done, now = self._sweep.runs_done, monotonic()
        (since, before), total = self._first or (now, done), max(self.total, done)
        self._first, left = (since, before), (now - since) / max(done - before, 1) * (total - done)
        time = f"{left / 3600:.1f} h" if left > 5400 else f"{left / 60:.0f} min" if left > 90 else f"{left:.0f} s"
        estimate = f", {time} left" if done > before + 1 else ""
        self._progress.show(f"{done} of {total} runs{estimate}", done / total)


@dataclass(frozen=True)
class PointChooser:
    """The way that a command chooses its points: a grid or a search."""

    run: Callable[[SweepRunner, RunCounter], None]
    points: Callable[[Design], int]
    check_seeds: int = 0
    inputs: Mapping[str, str] = field(default_factory=dict)


def describe(parser: argparse.ArgumentParser, name: str, ranges: str) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="scenarios or folders")
    help = f"NAME=A,B,C or NAME=LOW:HIGH:STEP; NAME=LOW:HIGH, or NAME for its whole range, is {ranges}; may be repeated"
    add("--vary", action="append", required=True, metavar="NAME[=VALUES]", help=help)
    help = f"the figure to optimise: {', '.join(FIGURES)}, or a mix such as clear=3,effort=1; default: clear"
    add("--figure", default="clear", metavar="F", help=help)
    help = "the number of seeds for each point and scenario, starting at --seed; default: 3"
    add("--seeds", type=whole_number(1, MOST_RUNS), default=3, metavar="N", help=help)
    help = f"the folder for the results; a sweep that is already there is resumed; default: pathviz-{name}"
    add("-o", "--output", type=Path, default=Path(f"pathviz-{name}"), metavar="FOLDER", help=help)
    add("--fresh", action="store_true", help="discard the folder's results, and start again")
    add_force(parser)
    add_settings(parser)
    add_executor_options(parser)
    add_engine_options(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace, chooser: PointChooser) -> Exit:
    design = _design(arguments, chooser)
    total, folder = _total_runs(design, chooser), arguments.output
    most_bytes = math.inf if arguments.keep else TRACE_BYTES
    tasks, given = base_tasks(design), given_parameters(design)
    _check_design(design, tasks)
    design = _with_start_values(design, tasks)
    if arguments.engine is not None:
        arguments.keep = arguments.keep or folder / TRACES
    with lock_folder(folder), engine_under_test(arguments) as under_test:
        files = {output.name: output for output in checked_outputs(arguments, targets_in(folder))}
        design = replace(design, inputs={**inputs_of(design, under_test), **chooser.inputs})
        with (
            executor_for(under_test, total, arguments.jobs, arguments.scheduler) as executor,
            resume_journal(files, design, arguments.fresh) as journal,
            ProgressBar() as progress,
        ):
            sweep, count = journal.sweep, RunCounter(journal.sweep, total, progress)
            if done := sweep.runs_done:
                print(f"Resuming, with {counted(done, 'run')} done.", file=sys.stderr)
            if lacking := len(sweep.outcomes) - done:
                print(f"Repeating {counted(lacking, 'run')} to measure {', '.join(design.weights)}.", file=sys.stderr)
            try:
                if not arguments.scheduler:
                    load_kernels()
                runner = SweepRunner(journal, tasks, executor, count.show, most_bytes)
                runner.find_skipped_scenarios()
                count.total -= len(sweep.skipped) * (total // len(design.scenarios) - 1)
                chooser.run(runner, count)
            except KeyboardInterrupt:
                print(f"\nStopped at {counted(sweep.runs_done, 'run')}. The same command resumes.", file=sys.stderr)
                write_outputs(Conclusion.of(sweep, is_finished=False), given, files)
                raise
            for change in changed_inputs(sweep.design.inputs, inputs_of(design, under_test)):
                print(f"Some runs may not be of the same engine: {change} since this began.", file=sys.stderr)
            conclusion = Conclusion.of(sweep, is_finished=True)
            names = write_outputs(conclusion, given, files)
    if arguments.json:
        print(json.dumps({**conclusion.as_json(), "files": [str(folder / name) for name in names]}))
    else:
        print(f"{conclusion.as_text()}\n\nIn {printable(str(folder))}: {', '.join(names)}")
        print(f"To plot it, and open its runs: {printable(command_line(['pathviz', str(journal.path)]))}")
    return Exit.SUCCESS if conclusion.passed else Exit.CHECK_FAILED


def _design(arguments: argparse.Namespace, chooser: PointChooser) -> Design:
    settings, axes = settings_from(arguments), parse_axes(arguments.vary, arguments.engine is not None)
    for axis in axes:
        if axis.name not in PARAMETERS:
            note_if_misspelt(axis.name)
    weights, scenarios = parse_weights(arguments.figure), []
    for case in plan(scenario_files(arguments.paths), [None], 1, settings):
        scenarios.append(SweepScenario(case.name, case.path, case.seeds[0], digest_of(files_of(case.path, settings))))
        if case.seeds[0] + arguments.seeds + chooser.check_seeds > limits.SEED + 1:
            raise InputError(f"the seeds of {printable(case.name)} would pass the largest, which is {limits.SEED}")
    engine, plugin = arguments.engine or "", arguments.plugin.name if arguments.plugin else ""
    given = tuple(scenarios), axes, arguments.seeds, weights, settings
    return Design(*given, {}, arguments.own, {}, chooser.check_seeds, engine, plugin)


def _total_runs(design: Design, chooser: PointChooser) -> int:
    points, scenarios = chooser.points(design), len(design.scenarios)
    if (runs := (points + 1) * design.runs_per_point + 2 * scenarios * design.check_seeds) > MOST_RUNS:
        sizes = f"points {points:,} and the start, scenarios {scenarios:,}, seeds {design.seeds:,}"
        advice = "Use fewer" if design.is_search else "Use fewer, or search with `pathviz tune`"
        raise InputError(f"that is {runs:,} runs ({sizes}), over the limit of {MOST_RUNS:,}. {advice}")
    return runs


def _check_design(design: Design, tasks: list[RunTask]) -> None:
    """Refuses a design that would otherwise fail in the middle of the sweep."""
    for task, axis in () if design.engine else product(tasks, design.axes):
        for value in () if axis.is_numeric else axis.values:
            if objection := objection_to(reference_values({axis.name: value}), task.scenario.ground.terrain):
                raise InputError(f"--vary {axis.name}: in {printable(task.scenario.name)}, {objection}")
    rules = [rule.kind for task in tasks for rule in task.scenario.expectations]
    if "loads" in design.weights and "trips_at_least" not in rules:
        raise InputError("--figure: loads are counted by a trips_at_least expectation, and no scenario here has one")
    if "loads_a_minute" in design.weights and not any(has_gatherers(task.scenario) for task in tasks):
        raise InputError("--figure: loads_a_minute needs a gather order, and no scenario here has one")


def _with_start_values(design: Design, tasks: list[RunTask]) -> Design:
    first, *others = ({**plain_values(Tuning.of(task.scenario).values), **design.own} for task in tasks)
    names = [axis.name for axis in design.axes if axis.name in first]
    return replace(design, start={name: first[name] for name in names if all(o[name] == first[name] for o in others)})
