"""`pathviz shrink`."""

import argparse
import json
from functools import partial
from pathlib import Path
from time import monotonic

from pathviz import resources
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import load_kernels, open_content
from pathviz.cli.options.engine import add_engine_options, engine_under_test
from pathviz.cli.options.outputs import add_force, add_json, checked_options
from pathviz.cli.options.rules import add_rules
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import positive_number, seconds
from pathviz.cli.progress import ProgressBar
from pathviz.errors import InputError, error_at, printable
from pathviz.formats import file_kinds
from pathviz.formats.output import unused_name
from pathviz.formats.progress import listening
from pathviz.formats.recording.recording import Recording
from pathviz.formats.rules import Rules, rules_for
from pathviz.formats.scenario.writer import write_scenario
from pathviz.formats.trace.trace import Trace
from pathviz.reports.findings import find_faults
from pathviz.scenario.scenario import Scenario
from pathviz.sources.opening import Settings, configured, kind_of
from pathviz.sources.source import played
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.shrinking.from_trace import failing_run_from_trace
from pathviz.testing.shrinking.original_run import (
    FailingRun,
    choose_finding,
    choose_target,
    failing_run,
    shrink_failing_run,
)
from pathviz.testing.shrinking.shrinker import ProgressCallback
from pathviz.testing.shrinking.trials import SAMPLE_RUNS
from pathviz.testing.shrinking.work_budget import DEFAULT_BUDGET, REPEATED_BUDGET
from pathviz.timeline.findings import KINDS


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a scenario, a recording or a trace")
    add("-o", "--output", type=Path, metavar="F.yaml", help="the scenario to write; default: NAME-shrunk.yaml")
    help = "the kind of finding to keep; default: that of a failed no_finding, else a jam, else any"
    add("--kind", choices=KINDS, help=help)
    add("--time", type=seconds, metavar="T", help="keep the finding that began nearest this time; default: the first")
    help = f"the most work to do, in seconds of an idle machine; a busy one takes longer; default: {DEFAULT_BUDGET}"
    help += f", or {REPEATED_BUDGET} for an engine that is not deterministic"
    add("--limit", type=positive_number(1, 86_400), metavar="S", help=help)
    add_force(parser)
    add_rules(parser)
    add_settings(parser)
    add_engine_options(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    path, settings = resources.find(arguments.file), settings_from(arguments)
    content = open_content(arguments.file, Settings(map_options=settings.map_options))
    if kind_of(content) in ("map", "navmesh"):
        raise error_at(path, None, f"this is only a {kind_of(content)}, with no run to shrink")
    if arguments.engine is not None and isinstance(content, Recording):
        raise error_at(path, None, "this is a recording of our engine, and --engine takes a scenario or a trace")
    if not isinstance(content, Trace):
        content = configured(path, content, settings)
    rules = rules_for(path, arguments.rules)
    quiet_reading = listening(lambda text, share: None)  # of the trace that each run of an engine writes
    with engine_under_test(arguments) as under_test, ProgressBar() as progress, quiet_reading:
        [named] = checked_options(arguments, output=file_kinds.SCENARIO)
        output = named or unused_name(Path(f"{Path(path.name.removesuffix('.gz')).stem}-shrunk.yaml"))
        load_kernels()
        started = monotonic()
        if isinstance(content, Trace):
            failing = _failing_run_of_trace(path, content, arguments, under_test, rules, progress.show)
        else:
            failing = _failing_run(path, content, arguments, under_test, rules, progress.show)
        shrunk = shrink_failing_run(failing, under_test, rules, arguments.limit, progress.show)
    write_scenario(output, small := shrunk.scenario)
    ground, units = small.ground, _units_in(small)
    facts = {"output": str(output), "units": units, "width": ground.width, "height": ground.height}
    facts |= {"duration": small.duration, "kind": failing.target.kind, "seconds": round(monotonic() - started, 1)}
    facts |= {"finished": shrunk.is_finished, "deterministic": shrunk.failures is None}
    if shrunk.failures is not None:
        facts |= {"failures": shrunk.failures, "runs": SAMPLE_RUNS}
    if arguments.json:
        print(json.dumps(facts))
        return Exit.SUCCESS
    scenario, before = failing.run.scenario, failing.run.scenario.ground
    print(printable(small.about))
    if isinstance(content, Trace) and under_test.engine is None:
        print(f"engine  the reference engine, with the preset {small.preset}. For your own, give --engine")
    print(f"units   {_units_in(content) if isinstance(content, Scenario) else len(content.timeline.roster)} to {units}")
    print(f"map     {before.width}×{before.height} to {ground.width}×{ground.height}")
    lasted = scenario.duration if isinstance(content, Scenario) else content.timeline.end - content.timeline.start
    print(f"time    {lasted:g} s to {small.duration:g} s")
    print(f"wrote {printable(str(output))}, in {facts['seconds']} s")
    if not shrunk.is_finished:
        print("It was cut short by --limit. A higher limit may give a smaller scenario.")
    return Exit.SUCCESS


def _units_in(scenario: Scenario) -> int:
    return sum(spawn.count for spawn in scenario.spawns)


def _failing_run(
    path: Path,
    content: Scenario | Recording,
    arguments: argparse.Namespace,
    under_test: EngineUnderTest,
    rules: Rules,
    report: ProgressCallback,
) -> FailingRun:
    kind, time = arguments.kind, arguments.time
    names_finding = isinstance(content, Scenario) and any(rule.kind == "no_finding" for rule in content.expectations)
    choose = partial(choose_target, rules=rules, kind=kind, time=time)
    wants_any_jam = kind is None and time is None and not names_finding
    if failing := failing_run(content, under_test, rules, choose, report, wants_any_jam):
        return failing
    lack = f"no {kind}" if kind else "no finding and no failed expectation"
    raise error_at(path, None, f"there is nothing to shrink: this run has {lack}")


def _failing_run_of_trace(
    path: Path,
    trace: Trace,
    arguments: argparse.Namespace,
    under_test: EngineUnderTest,
    rules: Rules,
    report: ProgressCallback,
) -> FailingRun:
    findings = [one for one in find_faults(trace.timeline, rules)[0] if one.units and not one.is_widespread]
    if arguments.time is None:  # the most harmful
        findings = [one for one in findings if one.kind in ([arguments.kind] if arguments.kind else KINDS)][:1]
    if (finding := choose_finding(findings, arguments.kind, arguments.time, set())) is None:
        raise error_at(path, None, f"there is nothing to shrink: this trace has no {arguments.kind or 'finding'}")
    try:
        return failing_run_from_trace(played(trace), finding, under_test, rules, settings_from(arguments), report)
    except InputError as error:
        raise error_at(path, None, str(error)) from None
