"""`pathviz torture`."""

import argparse
import json
import sys
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from PIL import Image

from pathviz.cli.common import Exit, ProgressBar, add_json, show_progress, whole_number
from pathviz.cli.options.engine import add_engine_options, add_executor_options, engine_under_test
from pathviz.cli.options.outputs import add_force, checked_options
from pathviz.cli.options.settings import add_settings, load_kernels, settings_from
from pathviz.errors import GraphicsError
from pathviz.formats import file_kinds
from pathviz.formats.files import Content
from pathviz.formats.output import private_file, write_bytes
from pathviz.formats.trace.reader import read_trace
from pathviz.reports.pictures import still, usual_overlays, viewer_for
from pathviz.scenario.parameters import PRESETS
from pathviz.sources.opening import open_scenario
from pathviz.sources.plugins.loading import PluginError
from pathviz.sources.plugins.versions import from_the_start
from pathviz.sources.source import played
from pathviz.testing.result import Result
from pathviz.testing.suite import output
from pathviz.testing.suite.baseline import read_baseline, regressions
from pathviz.testing.suite.generated import SHAPES, generate
from pathviz.testing.suite.runner import Case, plan, run_cases, scenario_files
from pathviz.testing.suite.summary import summarise

_MOST_PICTURES = 200


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="scenarios or folders; default: the suite that comes with pathviz"
    )
    parser.add_argument(
        "--preset",
        dest="presets",
        action="append",
        choices=[*PRESETS, "all"],
        help="may be repeated; default: each scenario's own",
    )
    add_settings(parser, with_preset=False)
    parser.add_argument(
        "--seeds", type=whole_number(1, 100_000), metavar="N", help="how many, from --seed on; default: 3"
    )
    parser.add_argument(
        "--generated",
        type=whole_number(1, 100_000),
        metavar="N",
        help="run this many generated chokepoints, one seed each",
    )
    add_executor_options(parser)
    parser.add_argument("--baseline", type=Path, metavar="F", help="fail only on a regression from this saved result")
    for flag, name, what in (
        ("save", "F.json", "the result"),
        ("junit", "F.xml", "JUnit XML"),
        ("html", "F.html", "a report with pictures"),
    ):
        parser.add_argument(f"--{flag}", type=Path, metavar=name, help=f"write {what}")
    add_force(parser)
    add_engine_options(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    settings, baseline = settings_from(arguments), arguments.baseline and read_baseline(arguments.baseline)
    presets = PRESETS if "all" in (arguments.presets or ()) else [*dict.fromkeys(arguments.presets or [None])]
    files = scenario_files(arguments.paths) if arguments.paths or not arguments.generated else []
    files += _generated(arguments.generated or 0)
    with engine_under_test(arguments) as rig, ProgressBar() as progress:
        cases = plan(files, presets, arguments.seeds or (1 if arguments.generated else 3), settings, rig)
        save, junit, html = checked_options(
            arguments, save=file_kinds.SUITE_RESULT, junit=file_kinds.JUNIT, html=file_kinds.REPORT
        )
        if not arguments.scheduler or arguments.html:
            load_kernels()
        run_cases(
            cases,
            arguments.jobs,
            lambda done, runs: progress.show(f"{done} of {runs} runs", done / runs),
            arguments.scheduler,
        )
    summary = summarise(cases)
    worse = summary["regressions"] = regressions(baseline, summary) if baseline else None
    if save:
        write_bytes(save, json.dumps(summary, indent=1).encode())
    if junit:
        write_bytes(junit, output.as_junit(summary))
    if html:
        write_bytes(html, output.as_html(summary, _pictures(cases)).encode())
    print(json.dumps(summary) if arguments.json else output.as_text(summary))
    return Exit.CHECK_FAILED if worse or not (baseline or summary["passed"]) else Exit.SUCCESS


def _generated(count: int) -> list[Path]:
    """They are left in a temporary folder, so that the commands for failures can open them."""
    folder = Path(tempfile.mkdtemp(prefix="pathviz-generated-")) if count else Path()
    paths = [folder / f"{SHAPES[seed % len(SHAPES)]}-{seed}.yaml" for seed in range(count)]
    for seed, path in enumerate(paths):
        write_bytes(private_file(path), generate(seed).encode())
    return paths


def _pictures(cases: Sequence[Case]) -> dict[str, Image.Image]:
    """Every case's first failure comes before any second one, in case there are too many."""
    failures = sorted(((i, n) for n, case in enumerate(cases) for i in range(len(case.failed))))[:_MOST_PICTURES]
    pictures = {}
    try:
        for done, (index, number) in enumerate(failures):
            show_progress(f"drawing failure {done + 1} of {len(failures)}")
            case, result = cases[number], cases[number].failed[index]
            with redirect_stdout(sys.stderr):
                content = _failed_run(case, result)
            if content is not None:
                viewer = viewer_for("2d", (880, 520), usual_overlays(content) - {"search"})
                pictures[case.command_for(result)] = still(content, viewer, result.failed_at or 0)
    except GraphicsError as error:
        print(f"The report has no pictures, because {error}", file=sys.stderr)
    show_progress("")
    return pictures


def _failed_run(case: Case, result: Result) -> Content | None:
    if case.rig.engine is not None:
        return None if result.trace is None else read_trace(result.trace)
    scenario = open_scenario(case.path, case.settings_for(result.seed))
    if case.rig.plugin is None:
        return scenario
    try:
        return played(scenario, result.failed_at or 0, from_the_start(case.rig.plugin)).recording
    except PluginError:  # one that does not do the same twice
        return None
