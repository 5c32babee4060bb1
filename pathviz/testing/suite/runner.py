"""Plans and runs the torture suite: every scenario with every preset and seed, in parallel."""

import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pathviz import resources
from pathviz.errors import InputError, error_at, quoted, suggestion
from pathviz.formats.inputs import files_read, note_inputs, tracking_inputs
from pathviz.formats.parameter_file import plain_values
from pathviz.formats.rules import rules_for
from pathviz.formats.scenario.reader import NoScenarioError
from pathviz.scenario.scenario import Scenario
from pathviz.sources.opening import Settings, kind_of, open_file, open_scenario
from pathviz.testing.breaches import Breach
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.executors.choice import executor_for
from pathviz.testing.executors.tasks import RunTask, results_of
from pathviz.testing.outcome import Outcome
from pathviz.testing.parameter_values import as_flags
from pathviz.testing.result import Result


@dataclass(frozen=True)
class Case:
    """A scenario under one preset, with a result for each seed that has been run."""

    name: str
    path: Path
    settings: Settings
    seeds: range
    results: list[Result] = field(default_factory=list)
    under_test: EngineUnderTest = field(default_factory=EngineUnderTest)
    tags: tuple[str, ...] = ()

    @property
    def preset(self) -> str:
        return self.settings.preset or ""

    @property
    def failed(self) -> list[Result]:
        return [result for result in self.results if result.failures]

    @property
    def is_skipped(self) -> bool:
        return bool(self.results) and all(result.skipped for result in self.results)

    def settings_for(self, seed: int) -> Settings:
        return replace(self.settings, seed=seed)

    def command_for(self, result: Result) -> str:
        """Returns the command that opens a failed run in the window, at the moment when it failed.

        If an external engine left no readable trace, the command repeats the run instead.
        """
        moment = ["--time", f"{result.failed_at or 0:g}"]
        if result.trace is not None:
            return command_line(["pathviz", str(result.trace), *moment])
        is_shipped = resources.find(self.path.stem) == self.path
        words = [self.path.stem if is_shipped else str(self.path.absolute()), "--preset", self.preset]
        words += ["--params", str(file.absolute())] if (file := self.settings.parameter_file) else []
        words += as_flags(plain_values(self.settings.params))
        words += [*self.under_test.options, "--seed", str(result.seed)]
        return command_line(["pathviz", "run", *words] if self.under_test.engine else ["pathviz", *words, *moment])


def command_line(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def scenario_files(names: Iterable[str | Path]) -> list[Path]:
    """Returns the named files, and every YAML file below the named folders. No names means the built-in suite."""
    files: list[Path] = []
    for path in [resources.find(name) for name in names] or [resources.shipped("torture_tests")]:
        below = (file for file in path.rglob("*") if file.suffix.lower() in (".yaml", ".yml"))
        found = sorted(below) if path.is_dir() else [path]
        if not found:
            raise error_at(path, None, "this folder has no scenarios")
        files += found
    return list(dict.fromkeys(files))


def plan(
    files: Sequence[Path],
    presets: Sequence[str | None],
    seeds: int,
    settings: Settings,
    under_test: EngineUnderTest | None = None,
) -> list[Case]:
    """Returns the cases to run. Every file is read now, so that a bad one is refused before anything runs.

    YAML files that are not scenarios are skipped.
    """
    cases, stems = [], Counter(path.stem for path in files)
    for path in files:
        try:
            with tracking_inputs():
                scenario, inputs = open_file(path, settings), files_read()
        except NoScenarioError:
            if len(files) == 1:
                raise
            continue  # not noted as an input: a resumed sweep finds its own parameter file here
        note_inputs(inputs)
        if not isinstance(scenario, Scenario):
            raise error_at(path, None, f"this is a {kind_of(scenario)}, and the suite runs scenarios")
        rules_for(path)
        name = path.stem if stems[path.stem] == 1 else path.with_suffix("").as_posix()
        for preset in () if scenario.is_only_a_map else presets:
            own = replace(settings, preset=preset or scenario.preset)
            seed_range = range(scenario.seed, scenario.seed + seeds)
            cases.append(
                Case(name, path, own, seed_range, under_test=under_test or EngineUnderTest(), tags=scenario.tags)
            )
    if not cases:
        raise error_at(files[0], None, "this is only a map, with nothing to run")
    return cases


def with_tags(cases: Sequence[Case], tags: Sequence[str]) -> list[Case]:
    """Returns the cases that have any of these tags, or all of them if no tag is given."""
    known = sorted({tag for case in cases for tag in case.tags})
    for tag in tags:
        if tag not in known:
            hint = suggestion(tag, known) if known else 'None of them has a "tags" key.'
            raise InputError(f"--tag: no scenario here has the tag {quoted(tag)}. {hint}")
    return [case for case in cases if not tags or set(tags) & set(case.tags)]


def run_cases(
    cases: Sequence[Case], jobs: int | None, report: Callable[[int, int], None], scheduler: str | None = None
) -> None:
    """Fills in the cases' results. `report` gets the number of runs done and the total; it may raise to stop."""
    runs = sum(len(case.seeds) for case in cases)
    with executor_for(cases[0].under_test, runs, jobs, scheduler) as executor:
        report(0, runs)
        for done, (case, result) in enumerate(results_of(executor, _tasks(cases)), 1):
            case.results[:] = sorted([*case.results, result], key=lambda result: result.seed)
            report(done, runs)
    _fail_unfair_skips(cases)


def _fail_unfair_skips(cases: Sequence[Case]) -> None:
    """Fails each run that was skipped only for features which the engine has in other runs.

    Otherwise an engine could pass by skipping the scenarios or the seeds that it finds hard.
    """
    declarations = {result.declaration for case in cases for result in case.results if result.declaration}
    for case in cases:
        is_partly_run = not case.is_skipped
        for index, result in enumerate(case.results):
            is_supported = all(any(one.has(feature) for one in declarations) for feature in result.lacks)
            if result.skipped and (is_supported or is_partly_run):
                text = f"{result.skipped} in this run, but does not say so in every run"
                breaches = [Breach("declaration", 0, text)]
                case.results[index] = replace(
                    result, lacks=(), breaches=breaches, folder=None, outcome=Outcome.broken_by(breaches[0])
                )


def _tasks(cases: Sequence[Case]) -> Iterator[tuple[Case, RunTask]]:
    for case in cases:
        scenario, rules = open_scenario(case.path, case.settings), rules_for(case.path)
        for seed in case.seeds:
            yield case, RunTask(replace(scenario, seed=seed), rules)
