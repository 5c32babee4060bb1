"""`pathviz shrink`."""

import argparse
import json
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from pathviz import resources
from pathviz.analysis.expectations.judge import Judge
from pathviz.cli.common import Exit, ProgressBar, add_json, positive_number, seconds
from pathviz.cli.options.engine import add_engine_options, engine_under_test
from pathviz.cli.options.outputs import add_force, checked_options
from pathviz.cli.options.settings import add_rules, add_settings, load_kernels, opened, settings_from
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
from pathviz.sources.plugins.versions import from_the_start
from pathviz.sources.source import played
from pathviz.testing.breaches import FATAL, Breach
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.grading import CheckedTrace
from pathviz.testing.engines.job import job_of
from pathviz.testing.shrinking.reproduction import Fault
from pathviz.testing.shrinking.scenario_parts import sketch_of_job
from pathviz.testing.shrinking.shrinker import Report, Shrunk, fault_in, played_to_a_jam, shrink, shrink_sketch
from pathviz.testing.shrinking.work_budget import USUAL_BUDGET
from pathviz.timeline.findings import JAMS, KINDS, Finding
from pathviz.timeline.timeline import Timeline

Target = Finding | Expectation | Breach


@dataclass(frozen=True)
class _Original:
    """The run that is to be shrunk."""

    scenario: Scenario
    timeline: Timeline | None
    recording: Recording | None = None
    breaches: tuple[Breach, ...] = ()


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a scenario or a recording")
    add("-o", "--output", type=Path, metavar="F.yaml", help="default: NAME-shrunk.yaml")
    add("--kind", choices=KINDS, help="of the finding to keep; default: that of a failed no_finding, or a jam, or any")
    add("--time", type=seconds, metavar="T", help="keep the finding that began nearest this time; default: the first")
    add(
        "--limit",
        type=positive_number(1, 86_400),
        default=USUAL_BUDGET,
        metavar="S",
        help=f"work to do, in seconds of an idle machine; a busy one takes longer; default: {USUAL_BUDGET}",
    )
    add_force(parser)
    add_rules(parser)
    add_settings(parser)
    add_engine_options(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    path, content = resources.find(arguments.file), opened(arguments.file, settings_from(arguments))
    if not isinstance(content, Scenario | Recording) or kind_of(content) == "map":
        raise error_at(path, None, f"this is a {kind_of(content)}, and only a scenario or a recording can be run again")
    if arguments.engine is not None and isinstance(content, Recording):
        raise error_at(path, None, "this is a recording of our engine, and --engine takes a scenario")
    rules = rules_for(path, arguments.rules)
    with engine_under_test(arguments) as rig, ProgressBar() as progress:
        [named] = checked_options(arguments, output=file_kinds.SCENARIO)
        output = named or unused_name(Path(f"{path.stem}-shrunk.yaml"))
        load_kernels()
        started, is_choosy = monotonic(), arguments.kind is not None or arguments.time is not None
        original = _original(content, rig, rules, is_choosy)
        if (target := _target(original, rules, arguments.kind, arguments.time)) is None:
            lack = f"no {arguments.kind}" if arguments.kind else "no finding and no failed expectation"
            raise error_at(path, None, f"there is nothing to shrink: this run has {lack}")
        small, is_finished = _shrunk(original, target, rig, rules, arguments.limit, progress.show)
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


def _original(content: Scenario | Recording, rig: EngineUnderTest, rules: Rules, is_choosy: bool) -> _Original:
    if isinstance(content, Recording):
        return _Original(content.scenario, content.timeline, content)
    if rig.engine is not None:
        job = job_of(content)
        delivery = rig.engine.play(job)
        hearing = CheckedTrace(job, delivery, rules, forgets=False)
        deque(hearing.frames(), maxlen=0)
        rig.engine.discard(delivery.folder)
        return _Original(content, hearing.timeline, None, tuple(hearing.breaches))
    try:
        if not (is_choosy or any(rule.kind == "no_finding" for rule in content.expectations)):
            recording = played_to_a_jam(content, rules, rig.plugin)
            return _Original(content, recording.timeline, recording)
        source = played(content, agenda=from_the_start(rig.plugin))
    except PluginError as error:
        return _Original(content, None, None, (Breach("exception", 0, str(error)),))
    return _Original(content, source.timeline, source.recording)


def _shrunk(
    original: _Original, target: Target, rig: EngineUnderTest, rules: Rules, budget: float, report: Report
) -> Shrunk:
    scenario = original.scenario
    if isinstance(target, Breach):
        fault, end = Fault(None, None, rules, False, rig, target), scenario.duration
    elif original.recording is not None:
        return shrink(original.recording, target, rules, budget, report, rig.plugin)
    else:
        assert original.timeline is not None
        fault, end = fault_in(original.timeline, scenario, target, rules, rig)
    return shrink_sketch(sketch_of_job(job_of(scenario)), fault, end, budget, report, original.timeline)


def _target(original: _Original, rules: Rules, kind: str | None, time: float | None) -> Target | None:
    """Unless a finding is asked for, a breach that spoils the whole run comes before any, and other breaches last."""
    fatal = [one for one in original.breaches if one.kind in FATAL and kind is None and time is None]
    found = (
        None if fatal or original.timeline is None else _flaw(original.scenario, original.timeline, rules, kind, time)
    )
    return found or next((one for one in fatal or original.breaches if kind in (None, one.kind)), None)


def _flaw(scenario: Scenario, timeline: Timeline, rules: Rules, kind: str | None, time: float | None) -> Target | None:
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
