"""Finds the runs in a file or a folder, and scores them in parallel. Scenarios are run first."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from pathviz import limits, resources
from pathviz.errors import InputError, error_at, printable
from pathviz.formats import file_kinds
from pathviz.formats.maps.options import MapOptions, WrongOptionError
from pathviz.formats.recording.reader import looks_like_recording
from pathviz.formats.rules import rules_for
from pathviz.formats.scenario.reader import NoScenarioError
from pathviz.formats.trace.reader import looks_like_trace
from pathviz.scenario.scenario import Scenario
from pathviz.sources.opening import Settings, open_with_choices
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines import program
from pathviz.testing.executors.choice import executor_for
from pathviz.testing.executors.local import process_pool
from pathviz.testing.executors.tasks import RunTask, results_of
from pathviz.testing.figures import Measuring
from pathviz.testing.result import Result
from pathviz.testing.scoring.file_names import named_by_path
from pathviz.testing.scoring.files import score_file
from pathviz.testing.scoring.runs import RunSet, ScoredRun, fatal_text, label_of, scored_run
from pathviz.testing.scoring.saved import MOST_RUNS, is_saved_scores, read_scores
from pathviz.timeline.timeline import REFERENCE_ENGINE

DEFAULT_SEEDS = 10
_SCENARIO_SUFFIXES = (".yaml", ".yml")
_RUN_SUFFIXES = (".mcap", ".jsonl", ".jsonl.gz", ".csv", ".csv.gz", ".tsv")
_OTHER_OUTPUTS = (
    file_kinds.SWEEP_JOURNAL,
    file_kinds.SWEEP_TABLE,
    file_kinds.CHOKEPOINT_TABLE,
    file_kinds.CHOKEPOINT_SERIES,
)

Report = Callable[[int, int], None]  # gets the number of runs done, and the total


@dataclass
class FoundRuns:
    """What a file or a folder holds. `scored` grows as the files are read and the scenarios are run."""

    path: Path
    scored: RunSet
    files: list[Path] = field(default_factory=list)  # recordings and traces
    scenarios: dict[Path, Scenario] = field(default_factory=dict)
    used_options: set[str] = field(default_factory=set)  # the keys of the map options that applied to some file


def find_runs(name: str, settings: Settings) -> FoundRuns:
    """Lists the runs of a file or a folder, and reads its scenarios, so that a bad one is refused at once."""
    path = resources.find(name)
    if is_saved_scores(path):
        return FoundRuns(path, read_scores(path))
    found = FoundRuns(path, RunSet(name, path.is_dir()))
    if not path.is_dir():
        if looks_like_recording(path) or looks_like_trace(path):
            found.files.append(path)
        elif not _add_scenario(found, path, settings):
            raise error_at(path, None, "this is only a map, with no run")
        return found
    files, linked = _files_below(path), list[Path]()
    for file in (file for file in files if file.suffix.lower() in _SCENARIO_SUFFIXES):
        try:
            _add_scenario(found, file, settings, linked)
        except NoScenarioError:
            continue
        except InputError as error:
            if file_kinds.SCENARIO_OR_MAP.recognises(file):
                raise
            found.scored.notes.append(f"This is no scenario, so it was left out: {error}")
    maps = {file.resolve() for file in linked}
    found.files = [file for file in files if file.resolve() not in maps and _may_be_a_run(file)]
    jobs = (file for file in files if file.name == program.JOB and file.with_name(program.OUTPUT).is_file())
    found.files += [trace for job in jobs if not (trace := job.with_name(program.TRACE)).exists()]  # to be reported
    names = Counter(scenario.name for scenario in found.scenarios.values())
    for file, scenario in found.scenarios.items():
        if names[scenario.name] > 1:
            found.scenarios[file] = replace(scenario, name=file.relative_to(path).with_suffix("").as_posix())
    return found


def _files_below(folder: Path) -> list[Path]:
    """Returns the files below a folder, without the hidden ones. A folder that cannot be listed is an error."""

    def refuse(error: OSError) -> None:
        raise error

    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(files)


def _may_be_a_run(file: Path) -> bool:
    has_suffix = file.name.lower().endswith(_RUN_SUFFIXES)
    try:
        if not file.is_file():
            return has_suffix and not file.exists()  # a broken link is reported, and a pipe is left alone
        if has_suffix:
            return not any(kind.recognises(file) for kind in _OTHER_OUTPUTS)
        if file.suffix.lower() == ".txt" and file.name != program.OUTPUT:
            return looks_like_trace(file)
        return file_kinds.TRACE.recognises(file) or file_kinds.RECORDING.recognises(file)
    except InputError:
        return has_suffix


def _add_scenario(found: FoundRuns, path: Path, settings: Settings, linked: list[Path] | None = None) -> bool:
    """Adds the file if it is a scenario with something to run. `linked` gets the files that it is read from."""
    options = settings.map_options
    try:
        content = open_with_choices(path, Settings(map_options=options), linked).content
    except WrongOptionError as error:
        return _add_scenario(found, path, replace(settings, map_options=options.without(error.key)), linked)
    if not isinstance(content, Scenario) or content.is_only_a_map:
        return False
    found.scenarios[path] = settings.applied_to(content)
    found.used_options |= {*options.given()}
    return True


def score_files(found: FoundRuns, options: MapOptions, jobs: int | None, report: Report) -> None:
    """Scores the recordings and traces. In a folder, a file that cannot be read is listed as a failure."""
    if not found.files:
        return
    _check_size(found, len(found.files))
    runs, folder = list[tuple[Path, ScoredRun]](), found.path if found.scored.is_folder else found.path.parent
    pool = process_pool(min(jobs or os.cpu_count() or 1, len(found.files)))
    try:
        for done, scored in enumerate(pool.map(partial(score_file, options=options), found.files), 1):
            if scored.run is None and not found.scored.is_folder:
                raise InputError(scored.failure) if scored.failure else error_at(found.path, None, "this has no run")
            if scored.failure:
                found.scored.failures.append(scored.failure)
            found.scored.notes += scored.notes
            if scored.run is not None:
                runs.append((scored.path.relative_to(folder), scored.run))
            found.used_options |= {*options.given()} - {*scored.unused_options}
            report(done, len(found.files))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    found.scored.runs += _without_copies(named_by_path(runs), found.scored.notes)
    recorded = {run.label.scenario for run in found.scored.runs}
    for path in [path for path, scenario in found.scenarios.items() if scenario.name in recorded]:
        found.scored.notes.append(f"{path} was not run, because the folder has its runs.")
        del found.scenarios[path]


def _without_copies(runs: Sequence[ScoredRun], notes: list[str]) -> list[ScoredRun]:
    """Drops a run that repeats another, such as the trace beside a recording."""
    kept: dict[object, ScoredRun] = {}
    for number, run in enumerate(runs):
        # Our engine is deterministic. Its trace is rounded, so its figures may differ a little from the recording's.
        outcome = run.setup.seconds if run.label.engine == REFERENCE_ENGINE else tuple(run.figures.values())
        kept.setdefault(number if run.label.seed is None else (run.label, run.setup.map, outcome), run)
    if len(kept) < len(runs):
        notes.append(f"{len(runs) - len(kept)} of the files repeat another's run, which is counted once.")
    return [*kept.values()]


def seeds_for(scenario: Scenario, count: int | None, partners: Sequence[ScoredRun]) -> Sequence[int]:
    """Returns `count` seeds from the scenario's own. With no count, they are those of the runs to compare with."""
    known = {seed for run in partners if (seed := run.label.seed) is not None and 0 <= seed <= limits.SEED}
    if count is None and known:
        return sorted(known)
    seeds = range(scenario.seed, scenario.seed + (count or DEFAULT_SEEDS))
    if seeds[-1] > limits.SEED:
        raise InputError(f"the seeds of {printable(scenario.name)} would pass the largest, which is {limits.SEED}")
    return seeds


def run_scenarios(
    found: FoundRuns,
    seeds: Callable[[Scenario], Sequence[int]],
    under_test: EngineUnderTest,
    jobs: int | None,
    scheduler: str | None,
    report: Report,
) -> None:
    plans = [(scenario, rules_for(path), seeds(scenario)) for path, scenario in found.scenarios.items()]
    if not (total := sum(len(chosen) for _, _, chosen in plans)):
        return
    _check_size(found, total + len(found.scored.runs))
    seeded = ((replace(scenario, seed=seed), rules) for scenario, rules, chosen in plans for seed in chosen)
    tasks = ((scenario, RunTask(scenario, rules, measuring=Measuring.SCORE)) for scenario, rules in seeded)
    with executor_for(under_test, total, jobs, scheduler) as executor:
        for done, (scenario, result) in enumerate(results_of(executor, tasks), 1):
            _add_result(found.scored, scenario, result, under_test)
            report(done, total)
    found.scored.runs.sort(key=lambda run: (run.label.scenario, run.label.seed or 0))  # and not as they finished
    found.scored.failures.sort()
    found.scored.notes.sort()


def _add_result(scored: RunSet, scenario: Scenario, result: Result, under_test: EngineUnderTest) -> None:
    if result.skipped:
        scored.notes.append(f"{scenario.name} was skipped: {result.skipped}.")
    elif fatal := fatal_text(result.breaches):
        scored.failures.append(f"{scenario.name}, seed {scenario.seed}: {fatal}")
    else:
        assert result.score is not None
        label, seconds = label_of(scenario, under_test), result.ticks / scenario.tick_rate
        scored.runs.append(scored_run(label, result.score, scenario.ground, seconds))
        for breach in result.breaches:
            scored.notes.append(f'{scenario.name}: the engine breaks the basic rule "{breach.kind}". See pathviz run.')


def _check_size(found: FoundRuns, runs: int) -> None:
    if runs > MOST_RUNS:
        raise error_at(found.path, None, f"that is {runs:,} runs, over the limit of {MOST_RUNS:,}")
