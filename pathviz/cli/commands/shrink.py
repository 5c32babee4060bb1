"""`pathviz shrink`."""

import argparse
import json
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from pathviz import resources
from pathviz.analysis.expectations.judge import Judge
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import load_kernels, open_content
from pathviz.cli.options.engine import add_engine_options, engine_under_test
from pathviz.cli.options.outputs import add_force, add_json, checked_options
from pathviz.cli.options.rules import add_rules
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import positive_number, seconds
from pathviz.cli.progress import ProgressBar
from pathviz.errors import error_at, printable
from pathviz.formats import file_kinds
from pathviz.formats.output import unused_name
from pathviz.formats.recording.recording import Recording
from pathviz.formats.rules import Rules, rules_for
from pathviz.formats.scenario.writer import write_scenario
from pathviz.reports.findings import find_faults
from pathviz.scenario.scenario import Expectation, Scenario
from pathviz.sources.opening import kind_of
from pathviz.sources.plugins.loading import PluginError
from pathviz.sources.plugins.versions import agenda_with_plugin
from pathviz.sources.source import played
from pathviz.testing.breaches import FATAL_KINDS, Breach
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.grading import CheckedTrace
from pathviz.testing.engines.job import job_of
from pathviz.testing.shrinking import shrinker
from pathviz.testing.shrinking.reproduction import Fault
from pathviz.testing.shrinking.scenario_parts import parts_of_job
from pathviz.testing.shrinking.work_budget import DEFAULT_BUDGET
from pathviz.timeline.findings import JAMS, KINDS, Finding
from pathviz.timeline.timeline import Timeline

ShrinkTarget = Finding | Expectation | Breach


@dataclass(frozen=True)
class _OriginalRun:
    """The run that is to be shrunk."""

    scenario: Scenario
    timeline: Timeline | None
    recording: Recording | None = None
    breaches: tuple[Breach, ...] = ()


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a scenario or a recording")
    add("-o", "--output", type=Path, metavar="F.yaml", help="the scenario to write; default: NAME-shrunk.yaml")
    help = "the kind of finding to keep; default: that of a failed no_finding, else a jam, else any"
    add("--kind", choices=KINDS, help=help)
    add("--time", type=seconds, metavar="T", help="keep the finding that began nearest this time; default: the first")
    help = f"the most work to do, in seconds of an idle machine; a busy one takes longer; default: {DEFAULT_BUDGET}"
    add("--limit", type=positive_number(1, 86_400), default=DEFAULT_BUDGET, metavar="S", help=help)
    add_force(parser)
    add_rules(parser)
    add_settings(parser)
    add_engine_options(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    path, content = resources.find(arguments.file), open_content(arguments.file, settings_from(arguments))
    if not isinstance(content, Scenario | Recording) or kind_of(content) == "map":
        raise error_at(path, None, f"this is a {kind_of(content)}, and only a scenario or a recording can be run again")
    if arguments.engine is not None and isinstance(content, Recording):
        raise error_at(path, None, "this is a recording of our engine, and --engine takes a scenario")
    rules = rules_for(path, arguments.rules)
    with engine_under_test(arguments) as under_test, ProgressBar() as progress:
        [named] = checked_options(arguments, output=file_kinds.SCENARIO)
        output = named or unused_name(Path(f"{path.stem}-shrunk.yaml"))
        load_kernels()
        started, is_finding_named = monotonic(), arguments.kind is not None or arguments.time is not None
        original = _play_original(content, under_test, rules, is_finding_named)
        if (target := _choose_target(original, rules, arguments.kind, arguments.time)) is None:
            lack = f"no {arguments.kind}" if arguments.kind else "no finding and no failed expectation"
            raise error_at(path, None, f"there is nothing to shrink: this run has {lack}")
        small, is_finished = _shrink_target(original, target, under_test, rules, arguments.limit, progress.show)
    write_scenario(output, small)
    scenario, recording = original.scenario, original.recording
    before, ground, units = scenario.ground, small.ground, _units_in(small)
    facts = {"output": str(output), "units": units, "width": ground.width, "height": ground.height}
    facts |= {"duration": small.duration, "kind": target.kind, "seconds": round(monotonic() - started, 1)}
    facts["finished"] = is_finished
    if arguments.json:
        print(json.dumps(facts))
    else:
        print(printable(small.about))
        print(f"units   {len(recording.timeline.roster) if recording else _units_in(scenario)} to {units}")
        print(f"map     {before.width}×{before.height} to {ground.width}×{ground.height}")
        lasted = content.timeline.end if isinstance(content, Recording) else scenario.duration
        print(f"time    {lasted:g} s to {small.duration:g} s")
        print(f"wrote {printable(str(output))}, in {facts['seconds']} s")
        if not is_finished:
            print(f"It was cut short by --limit {arguments.limit:g}. A higher limit may give a smaller scenario.")
    return Exit.SUCCESS


def _units_in(scenario: Scenario) -> int:
    return sum(spawn.count for spawn in scenario.spawns)


def _play_original(
    content: Scenario | Recording, under_test: EngineUnderTest, rules: Rules, is_finding_named: bool
) -> _OriginalRun:
    if isinstance(content, Recording):
        return _OriginalRun(content.scenario, content.timeline, content)
    if under_test.engine is not None:
        job = job_of(content)
        engine_run = under_test.engine.play(job)
        checked_trace = CheckedTrace(job, engine_run, rules, drops_old_frames=False)
        deque(checked_trace.frames(), maxlen=0)
        under_test.engine.discard(engine_run.folder)
        return _OriginalRun(content, checked_trace.timeline, None, tuple(checked_trace.breaches))
    try:
        if not (is_finding_named or any(rule.kind == "no_finding" for rule in content.expectations)):
            recording = shrinker.record_until_jam(content, rules, under_test.plugin)
            return _OriginalRun(content, recording.timeline, recording)
        source = played(content, agenda=agenda_with_plugin(under_test.plugin))
    except PluginError as error:
        return _OriginalRun(content, None, None, (Breach("exception", 0, str(error)),))
    return _OriginalRun(content, source.timeline, source.recording)


def _shrink_target(
    original: _OriginalRun,
    target: ShrinkTarget,
    under_test: EngineUnderTest,
    rules: Rules,
    budget: float,
    report: shrinker.ProgressCallback,
) -> shrinker.Shrunk:
    scenario = original.scenario
    if isinstance(target, Breach):
        fault, end = Fault(None, None, rules, False, under_test, target), scenario.duration
    elif original.recording is not None:
        return shrinker.shrink(original.recording, target, rules, budget, report, under_test.plugin)
    else:
        assert original.timeline is not None
        fault, end = shrinker.fault_in(original.timeline, scenario, target, rules, under_test)
    return shrinker.shrink_parts(parts_of_job(job_of(scenario)), fault, end, budget, report, original.timeline)


def _choose_target(original: _OriginalRun, rules: Rules, kind: str | None, time: float | None) -> ShrinkTarget | None:
    """Returns the fault to keep: a fatal breach, else a finding or a failed expectation, else any other breach.

    A fatal breach does not come first if `kind` or `time` asks for a finding.
    """
    fatal = [one for one in original.breaches if one.kind in FATAL_KINDS and kind is None and time is None]
    found = None
    if not fatal and original.timeline is not None:
        found = _finding_or_failed_rule(original.scenario, original.timeline, rules, kind, time)
    return found or next((one for one in fatal or original.breaches if kind in (None, one.kind)), None)


def _finding_or_failed_rule(
    scenario: Scenario, timeline: Timeline, rules: Rules, kind: str | None, time: float | None
) -> ShrinkTarget | None:
    judge = Judge(scenario, timeline, rules)
    for frame in timeline if scenario.expectations else ():
        judge.observe(frame)
    failed = [verdict.rule for verdict in judge.verdicts() if verdict.is_tested and not verdict.holds]
    findings = [one for one in find_faults(timeline, rules)[0] if one.kind in ([kind] if kind else KINDS)]
    named = {rule.finding for rule in failed}
    if time is not None:
        return min(findings, key=lambda one: abs(one.time - time), default=None)
    best = min(findings, key=lambda one: (one.kind not in named, one.kind not in JAMS, one.time), default=None)
    return best or (None if kind else next(iter(failed), None))
