"""`pathviz score`."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pathviz import resources
from pathviz.analysis.score.change import TOLERANCE
from pathviz.analysis.score.figures import SCORE_FIGURES
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import load_kernels, open_run_content
from pathviz.cli.options.engine import add_engine_options, add_executor_options, engine_under_test
from pathviz.cli.options.outputs import add_json
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import names, positive_number, whole_number
from pathviz.cli.progress import ProgressBar
from pathviz.cli.streams import print_document
from pathviz.errors import InputError, error_at, printable, quoted, suggestion
from pathviz.formats.maps.options import flag_of
from pathviz.reports import score as card
from pathviz.scenario.parameters import PRESETS
from pathviz.scenario.scenario import Scenario
from pathviz.sources.opening import Settings
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.scoring import output, saved
from pathviz.testing.scoring.collecting import (
    DEFAULT_SEEDS,
    FoundRuns,
    Report,
    find_runs,
    run_scenarios,
    score_files,
    seeds_for,
)
from pathviz.testing.scoring.comparison import WATCHED, compare_scores
from pathviz.testing.scoring.runs import ScoredRun
from pathviz.testing.scoring.single_run import score_recorded, score_scenario

_NO_FIGURE = "none"


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a scenario, a recording, a trace, a folder of these, or a saved --json result")
    add("after", nargs="?", metavar="AFTER", help="another of these; then FILE is the one before the change")
    help = f"run each scenario with this many seeds, starting at --seed; default: {DEFAULT_SEEDS} for a folder or a"
    help += " comparison, or the seeds of the runs that it is compared with"
    add("--seeds", type=whole_number(1, saved.MOST_RUNS), metavar="N", help=help)
    help = "compare with the same scenarios on the reference engine, with only this preset or parameter file"
    add("--against", metavar="PRESET|F.yaml", help=help)
    help = f"the figures whose regressions fail a comparison, or {_NO_FIGURE}; default: all but peak_density"
    add("--fail-on", type=_figure_names, metavar="A,B", help=help)
    help = f"ignore a change of up to this many percent; default: {100 * TOLERANCE:g}"
    help += ", and much more with under 4 runs on a side"
    add("--tolerance", type=_share, metavar="PERCENT", help=help)
    add_settings(parser)
    add_executor_options(parser)
    add_engine_options(parser)
    add_json(parser)


def _figure_names(text: str) -> list[str]:
    given = [] if text.strip() == _NO_FIGURE else names(text)
    for name in given:
        if name not in SCORE_FIGURES:
            raise argparse.ArgumentTypeError(f"there is no figure {quoted(name)}. {suggestion(name, SCORE_FIGURES)}")
    return given


def _share(percent: str) -> float:
    return positive_number(0, 10_000)(percent.removesuffix("%")) / 100


def execute(arguments: argparse.Namespace) -> Exit:
    if arguments.after is not None or arguments.against is not None:
        return _compare(arguments)
    if arguments.fail_on is not None or arguments.tolerance is not None:
        raise InputError("--fail-on and --tolerance are for a comparison. Give a second file or folder, or --against")
    path = resources.find(arguments.file)
    if not arguments.seeds and not path.is_dir() and not saved.is_saved_scores(path):
        return _show_card(arguments, path)
    found = find_runs(arguments.file, settings_from(arguments))
    _score_files([found], arguments)
    with engine_under_test(arguments) as under_test:
        _run_scenarios(found, [], under_test, arguments)
    print_document(
        json.dumps(saved.as_json(found.scored)) if arguments.json else output.scores_as_markdown(found.scored)
    )
    return Exit.CHECK_FAILED if found.scored.failures or not found.scored.runs else Exit.SUCCESS


def _compare(arguments: argparse.Namespace) -> Exit:
    settings = settings_from(arguments)
    if arguments.against is None:
        before, after = find_runs(arguments.file, settings), find_runs(arguments.after, settings)
    elif arguments.after is not None:
        raise InputError("--against compares one file or folder with itself, so it does not go with a second one")
    else:
        before = find_runs(arguments.file, _settings_against(arguments.against, settings))
        after = find_runs(arguments.file, settings)
        if before.files or not before.scenarios:
            raise error_at(before.path, None, "--against needs scenarios only, since nothing else can be run again")
    _score_files([before, after], arguments)
    with engine_under_test(arguments) as under_test:
        _run_scenarios(before, after.scored.runs, EngineUnderTest() if arguments.against else under_test, arguments)
        _run_scenarios(after, [] if before.scenarios else before.scored.runs, under_test, arguments)
    watched = WATCHED if arguments.fail_on is None else arguments.fail_on
    comparison = compare_scores(before.scored, after.scored, arguments.tolerance, watched)
    print_document(json.dumps(output.as_json(comparison)) if arguments.json else output.as_markdown(comparison))
    return Exit.SUCCESS if comparison.passed else Exit.CHECK_FAILED


def _settings_against(against: str, settings: Settings) -> Settings:
    plain = Settings(seed=settings.seed, map_options=settings.map_options)
    if against in PRESETS:
        return replace(plain, preset=against)
    if not Path(against).is_file():
        raise InputError(f"--against takes a preset or a parameter file. {suggestion(against, PRESETS)}")
    return replace(plain, parameter_file=Path(against))


def _score_files(sides: Sequence[FoundRuns], arguments: argparse.Namespace) -> None:
    """Scores the recordings and traces, and refuses any option that would have no effect."""
    if not any(side.scenarios for side in sides):
        _refuse_options_for_scenarios(arguments)
    if any(side.files for side in sides) or (any(side.scenarios for side in sides) and not arguments.scheduler):
        load_kernels()
    options = settings_from(arguments).map_options
    for side in sides:
        with ProgressBar() as progress:
            score_files(side, options, arguments.jobs, _reporter(progress, side))
        if not side.scenarios and not side.scored.runs and not side.scored.failures:
            raise error_at(side.path, None, "this has no scenarios, recordings or traces")
    for key in options.given():
        if not any(key in side.used_options for side in sides):
            raise InputError(f"{flag_of(key)} applies to none of these files")


def _refuse_options_for_scenarios(arguments: argparse.Namespace) -> None:
    for name in ("seeds", "seed", "preset", "set", "params", "engine", "plugin", "scheduler"):
        if getattr(arguments, name) not in (None, []):
            raise InputError(f"--{name} is only for scenarios. A recording or a trace is scored as it is")


def _reporter(progress: ProgressBar, side: FoundRuns) -> Report:
    return lambda done, runs: progress.show(f"{printable(side.path.name)}: {done} of {runs} runs", done / runs)


def _run_scenarios(
    side: FoundRuns, others: Sequence[ScoredRun], under_test: EngineUnderTest, arguments: argparse.Namespace
) -> None:
    """Runs a side's scenarios. Unless the options choose seeds, they are those of the other side's runs."""
    count = arguments.seeds or (None if arguments.seed is None else DEFAULT_SEEDS)
    is_alone = len(side.scenarios) == len({run.label.scenario for run in others}) == 1

    def seeds(scenario: Scenario) -> Sequence[int]:
        return seeds_for(scenario, count, [run for run in others if is_alone or run.label.scenario == scenario.name])

    with ProgressBar() as progress:
        run_scenarios(side, seeds, under_test, arguments.jobs, arguments.scheduler, _reporter(progress, side))


def _show_card(arguments: argparse.Namespace, path: Path) -> Exit:
    content = open_run_content(arguments.file, settings_from(arguments))
    if not isinstance(content, Scenario):
        _refuse_options_for_scenarios(arguments)
    load_kernels()
    with engine_under_test(arguments) as under_test, ProgressBar() as progress:

        def report(done: float, seconds: float) -> None:
            progress.show(f"scoring: {done:.0f} of {seconds:.0f} s", done / (seconds or 1))

        if isinstance(content, Scenario):
            title, timeline, score, runs = score_scenario(path, content, under_test, report)
        else:
            title, timeline, score, runs = score_recorded(path, content, report)
    if arguments.json:
        print(json.dumps(saved.as_json(runs) | card.as_json(timeline, score), allow_nan=False))
    else:
        print(card.as_text(title, timeline, score))
    return Exit.SUCCESS
