"""The torture suite: scenarios × presets × seeds, on all cores."""

import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pathviz import resources
from pathviz.errors import error_at
from pathviz.formats.inputs import files_read, note_inputs, tracking_inputs
from pathviz.formats.parameter_file import plain_values
from pathviz.formats.rules import rules_for
from pathviz.formats.scenario.reader import NoScenarioError
from pathviz.scenario.scenario import Scenario
from pathviz.sources.opening import Settings, kind_of, open_file, open_scenario
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.executors.choice import executor_for
from pathviz.testing.executors.tasks import Task, results_of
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
    rig: EngineUnderTest = field(default_factory=EngineUnderTest)

    @property
    def preset(self) -> str:
        return self.settings.preset or ""

    @property
    def failed(self) -> list[Result]:
        return [result for result in self.results if not result.passed]

    def settings_for(self, seed: int) -> Settings:
        return replace(self.settings, seed=seed)

    def command_for(self, result: Result) -> str:
        """What opens a failed run in the window, at the moment that it went wrong. If another engine left no trace
        that opens, it is what runs that again."""
        moment = ["--time", f"{result.failed_at or 0:g}"]
        if result.trace is not None:
            return command_line(["pathviz", str(result.trace), *moment])
        is_ours = resources.find(self.path.stem) == self.path
        words = [self.path.stem if is_ours else str(self.path.absolute()), "--preset", self.preset]
        words += ["--params", str(file.absolute())] if (file := self.settings.parameter_file) else []
        words += as_flags(plain_values(self.settings.params))
        words += [*self.rig.options, "--seed", str(result.seed)]
        return command_line(["pathviz", "run", *words] if self.rig.engine else ["pathviz", *words, *moment])


def command_line(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def scenario_files(names: Iterable[str | Path]) -> list[Path]:
    """A folder stands for every YAML file below it. With no names, it is the suite that comes with pathviz."""
    files: list[Path] = []
    for path in [resources.find(name) for name in names] or [resources.shipped("torture_tests")]:
        found = (
            sorted(file for file in path.rglob("*") if file.suffix.lower() in (".yaml", ".yml"))
            if path.is_dir()
            else [path]
        )
        if not found:
            raise error_at(path, None, "this folder has no scenarios")
        files += found
    return list(dict.fromkeys(files))


def plan(
    files: Sequence[Path],
    presets: Sequence[str | None],
    seeds: int,
    settings: Settings,
    rig: EngineUnderTest | None = None,
) -> list[Case]:
    """Reads every file, so that a bad one is refused before anything runs. What is no scenario is passed over."""
    cases, stems = [], Counter(path.stem for path in files)
    for path in files:
        try:
            with tracking_inputs():
                scenario, inputs = open_file(path, settings), files_read()
        except NoScenarioError:
            if len(files) == 1:
                raise
            continue  # it is no input: a sweep that is resumed finds its own parameter file here
        note_inputs(inputs)
        if not isinstance(scenario, Scenario):
            raise error_at(path, None, f"this is a {kind_of(scenario)}, and the suite runs scenarios")
        rules_for(path)
        name = path.stem if stems[path.stem] == 1 else path.with_suffix("").as_posix()
        for preset in () if scenario.is_only_a_map else presets:
            own = replace(settings, preset=preset or scenario.preset)
            cases.append(
                Case(name, path, own, range(scenario.seed, scenario.seed + seeds), rig=rig or EngineUnderTest())
            )
    if not cases:
        raise error_at(files[0], None, "this is only a map, with nothing to run")
    return cases


def run_cases(
    cases: Sequence[Case], jobs: int | None, report: Callable[[int, int], None], scheduler: str | None = None
) -> None:
    """Fills in their results. `report` hears how many runs are done, of how many; it may raise, to stop the rest."""
    runs = sum(len(case.seeds) for case in cases)
    with executor_for(cases[0].rig, runs, jobs, scheduler) as crew:
        report(0, runs)
        for done, (case, result) in enumerate(results_of(crew, _errands(cases)), 1):
            case.results[:] = sorted([*case.results, result], key=lambda result: result.seed)
            report(done, runs)


def _errands(cases: Sequence[Case]) -> Iterator[tuple[Case, Task]]:
    for case in cases:
        scenario, rules = open_scenario(case.path, case.settings), rules_for(case.path)
        for seed in case.seeds:
            yield case, Task(replace(scenario, seed=seed), rules)
