"""`pathviz torture`."""

import argparse
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from itertools import chain
from pathlib import Path

from PIL import Image

from pathviz import resources
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import load_kernels
from pathviz.cli.options.engine import add_engine_options, add_executor_options, engine_under_test
from pathviz.cli.options.outputs import add_force, add_json, checked_options
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import whole_number
from pathviz.cli.progress import ProgressBar, show_progress
from pathviz.errors import GraphicsError, InputError, printable
from pathviz.formats import file_kinds
from pathviz.formats.files import Content, read_ground
from pathviz.formats.output import private_file, write_bytes
from pathviz.formats.trace.reader import read_trace
from pathviz.reports.pictures import default_overlays, draw_picture, viewer_for
from pathviz.scenario.parameters import PRESETS
from pathviz.sources.opening import open_scenario
from pathviz.sources.plugins.loading import PluginError
from pathviz.sources.plugins.versions import agenda_with_plugin
from pathviz.sources.source import played
from pathviz.testing.result import Result
from pathviz.testing.suite import output
from pathviz.testing.suite.baseline import read_baseline, regressions
from pathviz.testing.suite.generated import SHAPES, generate
from pathviz.testing.suite.generated_armies import generate_armies, kind_of_ground
from pathviz.testing.suite.runner import Case, plan, run_cases, scenario_files, with_tags
from pathviz.testing.suite.summary import summarise

_MOST_PICTURES = 200


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="scenarios or folders; default: the suite that comes with pathviz")
    help = "run only the scenarios with this tag, such as core; may be repeated"
    add("--tag", dest="tags", action="append", default=[], metavar="TAG", help=help)
    help = "a preset to run; may be repeated; default: each scenario's own"
    add("--preset", dest="presets", action="append", choices=[*PRESETS, "all"], help=help)
    add_settings(parser, with_preset=False)
    help = "the number of seeds, starting at --seed; default: 3"
    add("--seeds", type=whole_number(1, 100_000), metavar="N", help=help)
    help = "run this many generated chokepoints, one seed each"
    add("--generated", type=whole_number(1, 100_000), metavar="N", help=help)
    help = "run this many generated towns and forests, which armies cross, one seed each"
    add("--armies", type=whole_number(1, 100_000), metavar="N", help=help)
    add("--pieces-of", type=Path, metavar="MAP", help="with --armies: cut the ground from this map")
    add_executor_options(parser)
    add("--baseline", type=Path, metavar="F", help="fail only on a regression from this saved result")
    for flag, name, what in (
        ("save", "F.json", "the result, for use as a baseline"),
        ("junit", "F.xml", "JUnit XML"),
        ("html", "F.html", "a report with pictures"),
    ):
        parser.add_argument(f"--{flag}", type=Path, metavar=name, help=f"write {what}")
    add_force(parser)
    add_engine_options(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    settings = settings_from(arguments)
    baseline = read_baseline(arguments.baseline) if arguments.baseline else None
    presets = PRESETS if "all" in (arguments.presets or ()) else [*dict.fromkeys(arguments.presets or [None])]
    if arguments.pieces_of and not arguments.armies:
        raise InputError("--pieces-of needs --armies N, which says how many pieces")
    generated = _written(
        chain(_chokepoints(arguments.generated or 0), _armies(arguments.armies or 0, arguments.pieces_of))
    )
    files = (scenario_files(arguments.paths) if arguments.paths or not generated else []) + generated
    with engine_under_test(arguments) as under_test, ProgressBar() as progress:
        cases = plan(files, presets, arguments.seeds or (1 if generated else 3), settings, under_test)
        cases = with_tags(cases, arguments.tags)
        kinds = {"save": file_kinds.SUITE_RESULT, "junit": file_kinds.JUNIT, "html": file_kinds.REPORT}
        save, junit, html = checked_options(arguments, (), **kinds)
        if not arguments.scheduler or arguments.html:
            load_kernels()

        def report(done: int, runs: int) -> None:
            progress.show(f"{done} of {runs} runs", done / runs)

        run_cases(cases, arguments.jobs, report, arguments.scheduler)
    summary = summarise(cases)
    if baseline is not None:
        summary.regressions = regressions(baseline, summary.scenarios, summary.skipped)
    if save:
        write_bytes(save, summary.as_json(indent=1).encode())
    if junit:
        write_bytes(junit, output.as_junit(summary))
    if html:
        write_bytes(html, output.as_html(summary, _pictures(cases)).encode())
    print(summary.as_json() if arguments.json else output.as_text(summary))
    has_passed = summary.passed if baseline is None else bool(summary.scenarios) and not summary.regressions
    return Exit.SUCCESS if has_passed else Exit.CHECK_FAILED


def _chokepoints(count: int) -> Iterator[tuple[str, str]]:
    return ((f"{SHAPES[seed % len(SHAPES)]}-{seed}", generate(seed)) for seed in range(count))


def _armies(count: int, path: Path | None) -> Iterator[tuple[str, str]]:
    source = None if path is None else read_ground(resources.find(path))
    for seed in range(count):
        try:
            yield f"{kind_of_ground(seed, source)}-{seed}", generate_armies(seed, source)
        except InputError as error:
            raise InputError(f"{printable(str(path))}: {error}") from None


def _written(scenarios: Iterator[tuple[str, str]]) -> list[Path]:
    """Writes named scenarios to a temporary folder. It is kept, so that a failure's command can open them."""
    paths: list[Path] = []
    for name, text in scenarios:
        folder = paths[0].parent if paths else Path(tempfile.mkdtemp(prefix="pathviz-generated-"))
        paths.append(folder / f"{name}.yaml")
        write_bytes(private_file(paths[-1]), text.encode())
    return paths


def _pictures(cases: Sequence[Case]) -> dict[str, Image.Image]:
    """Draws the failures, up to a limit. Every case's first failure is drawn before any second one."""
    failures = sorted(((i, n) for n, case in enumerate(cases) for i in range(len(case.failed))))[:_MOST_PICTURES]
    pictures = {}
    try:
        for done, (index, number) in enumerate(failures):
            show_progress(f"drawing failure {done + 1} of {len(failures)}")
            case, result = cases[number], cases[number].failed[index]
            with redirect_stdout(sys.stderr):
                content = _failed_run(case, result)
            if content is not None:
                viewer = viewer_for("2d", (880, 520), default_overlays(content) - {"search"})
                pictures[case.command_for(result)] = draw_picture(content, viewer, result.failed_at or 0)
    except GraphicsError as error:
        print(f"The report has no pictures, because {error}", file=sys.stderr)
    show_progress("")
    return pictures


def _failed_run(case: Case, result: Result) -> Content | None:
    if case.under_test.engine is not None:
        return None if result.trace is None else read_trace(result.trace)
    scenario = open_scenario(case.path, case.settings_for(result.seed))
    if case.under_test.plugin is None:
        return scenario
    try:
        return played(scenario, result.failed_at or 0, agenda_with_plugin(case.under_test.plugin)).recording
    except PluginError:  # the plug-in behaved differently this time
        return None
