"""What `sweep` and `tune` have in common."""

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
from pathviz.cli.common import Exit, ProgressBar, add_json, whole_number
from pathviz.cli.options.engine import add_engine_options, add_executor_options, engine_under_test, note_if_misspelt
from pathviz.cli.options.outputs import add_force, checked
from pathviz.cli.options.settings import add_settings, load_kernels, settings_from
from pathviz.errors import InputError, counted, printable
from pathviz.formats.parameter_file import plain_values
from pathviz.scenario.parameters import PARAMETERS, objection_to
from pathviz.scenario.tuning import Tuning
from pathviz.sweeps.axes import parse_axes
from pathviz.sweeps.conclusion import Conclusion
from pathviz.sweeps.design import MOST_RUNS, Design, Sweep, SweepScenario
from pathviz.sweeps.folder import TRACES, holding, resuming, targets_in
from pathviz.sweeps.inputs import changes, digest_of, files_of, inputs_of
from pathviz.sweeps.outputs import given_parameters, write_outputs
from pathviz.sweeps.running import Runner, first_errands
from pathviz.sweeps.scores import parse_weights
from pathviz.testing.executors.choice import executor_for
from pathviz.testing.executors.tasks import Task
from pathviz.testing.figures import FIGURES
from pathviz.testing.parameter_values import ours
from pathviz.testing.suite.runner import command_line, plan, scenario_files

TRACE_BYTES = 1024 * limits.MEGABYTE  # of another engine's runs that are kept without --keep


class Count:
    """Of the runs that are done and to do."""

    def __init__(self, sweep: Sweep, total: int, progress: ProgressBar) -> None:
        self._sweep, self.total, self._progress = sweep, total, progress
        self._first: tuple[float, int] | None = None

    def show(self) -> None:
        done, now = len(self._sweep.outcomes), monotonic()
        (since, before), total = self._first or (now, done), max(self.total, done)
        self._first, left = (since, before), (now - since) / max(done - before, 1) * (total - done)
        time = f"{left / 3600:.1f} h" if left > 5400 else f"{left / 60:.0f} min" if left > 90 else f"{left:.0f} s"
        self._progress.show(f"{done} of {total} runs" + f", {time} left" * (done > before + 1), done / total)


@dataclass(frozen=True)
class PointChooser:
    """How points are chosen."""

    run: Callable[[Runner, Count], None]
    points: Callable[[Design], int]
    check_seeds: int = 0
    inputs: Mapping[str, str] = field(default_factory=dict)


def describe(parser: argparse.ArgumentParser, name: str, ranges: str) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="scenarios or folders")
    help = f"NAME=A,B,C or NAME=LOW:HIGH:STEP; NAME=LOW:HIGH, or NAME for its whole range, is {ranges}; may be repeated"
    add("--vary", action="append", required=True, metavar="NAME[=VALUES]", help=help)
    help = f"what is best: {', '.join(FIGURES)}, or a mix such as clear=3,effort=1; default: clear"
    add("--figure", default="clear", metavar="F", help=help)
    help = "for each point and scenario, from --seed on; default: 3"
    add("--seeds", type=whole_number(1, MOST_RUNS), default=3, metavar="N", help=help)
    help = f"for the results; one that has some is resumed; default: pathviz-{name}"
    add("-o", "--output", type=Path, default=Path(f"pathviz-{name}"), metavar="FOLDER", help=help)
    add("--fresh", action="store_true", help="discard the folder's results, and start again")
    add_force(parser)
    add_settings(parser)
    add_executor_options(parser)
    add_engine_options(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace, method: PointChooser) -> Exit:
    design = _design(arguments, method)
    total, folder, room = _size(design, method), arguments.output, math.inf if arguments.keep else TRACE_BYTES
    errands, given = first_errands(design), given_parameters(design)
    _check(design, errands)
    design = _with_start(design, errands)
    if arguments.engine is not None:
        arguments.keep = arguments.keep or folder / TRACES
    with holding(folder), engine_under_test(arguments) as rig:
        files = {output.name: output for output in checked(arguments, targets_in(folder))}
        design = replace(design, inputs={**inputs_of(design, rig), **method.inputs})
        with (
            executor_for(rig, total, arguments.jobs, arguments.scheduler) as crew,
            resuming(files, design, arguments.fresh) as journal,
            ProgressBar() as progress,
        ):
            sweep, count = journal.sweep, Count(journal.sweep, total, progress)
            if sweep.outcomes:
                print(f"Resuming, with {counted(len(sweep.outcomes), 'run')} done.", file=sys.stderr)
            try:
                if not arguments.scheduler:
                    load_kernels()
                method.run(Runner(journal, errands, crew, count.show, room), count)
            except KeyboardInterrupt:
                print(f"\nStopped at {counted(len(sweep.outcomes), 'run')}. The same command resumes.", file=sys.stderr)
                write_outputs(Conclusion.of(sweep, is_finished=False), given, files)
                raise
            for change in changes(sweep.design.inputs, inputs_of(design, rig)):
                print(f"Some runs may not be of the same engine: {change} since this began.", file=sys.stderr)
            conclusion = Conclusion.of(sweep, is_finished=True)
            names = write_outputs(conclusion, given, files)
    if arguments.json:
        print(json.dumps({**conclusion.as_json(), "files": [str(folder / name) for name in names]}))
    else:
        print(f"{conclusion.as_text()}\n\nIn {printable(str(folder))}: {', '.join(names)}")
        print(f"To plot it, and open its runs: {printable(command_line(['pathviz', str(journal.path)]))}")
    return Exit.SUCCESS if conclusion.passed else Exit.CHECK_FAILED


def _design(arguments: argparse.Namespace, method: PointChooser) -> Design:
    settings, axes = settings_from(arguments), parse_axes(arguments.vary, arguments.engine is not None)
    for axis in axes:
        if axis.name not in PARAMETERS:
            note_if_misspelt(axis.name)
    weights, stages = parse_weights(arguments.figure), []
    for case in plan(scenario_files(arguments.paths), [None], 1, settings):
        stages.append(SweepScenario(case.name, case.path, case.seeds[0], digest_of(files_of(case.path, settings))))
        if case.seeds[0] + arguments.seeds + method.check_seeds > limits.SEED + 1:
            raise InputError(f"the seeds of {printable(case.name)} would pass the largest, which is {limits.SEED}")
    engine, plugin = arguments.engine or "", arguments.plugin.name if arguments.plugin else ""
    given = tuple(stages), axes, arguments.seeds, weights, settings
    return Design(*given, {}, arguments.own, {}, method.check_seeds, engine, plugin)


def _size(design: Design, method: PointChooser) -> int:
    points, scenarios = method.points(design), len(design.stages)
    if (runs := (points + 1) * design.runs_a_point + 2 * scenarios * design.check_seeds) > MOST_RUNS:
        sizes = f"points {points:,} and the start, scenarios {scenarios:,}, seeds {design.seeds:,}"
        advice = "Use fewer" if design.is_search else "Use fewer, or search with `pathviz tune`"
        raise InputError(f"that is {runs:,} runs ({sizes}), over the limit of {MOST_RUNS:,}. {advice}")
    return runs


def _check(design: Design, errands: list[Task]) -> None:
    """For what would otherwise be found out in the middle."""
    for errand, axis in () if design.engine else product(errands, design.axes):
        for value in () if axis.is_numeric else axis.values:
            if objection := objection_to(ours({axis.name: value}), errand.scenario.ground.terrain):
                raise InputError(f"--vary {axis.name}: in {printable(errand.scenario.name)}, {objection}")
    rules = [rule.kind for errand in errands for rule in errand.scenario.expectations]
    if "loads" in design.weights and "trips_at_least" not in rules:
        raise InputError("--figure: loads are counted by a trips_at_least expectation, and no scenario here has one")


def _with_start(design: Design, errands: list[Task]) -> Design:
    first, *others = ({**plain_values(Tuning.of(errand.scenario).values), **design.own} for errand in errands)
    names = [axis.name for axis in design.axes if axis.name in first]
    return replace(design, start={name: first[name] for name in names if all(o[name] == first[name] for o in others)})
