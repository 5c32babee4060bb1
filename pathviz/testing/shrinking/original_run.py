"""Plays the scenario that is to be shrunk, and chooses which of its faults to keep."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import xxhash

from pathviz.analysis.expectations.judge import Judge
from pathviz.errors import InputError
from pathviz.formats.recording.recording import Recording
from pathviz.formats.rules import Rules
from pathviz.reports.findings import find_faults
from pathviz.scenario.scenario import Expectation, Scenario
from pathviz.sources.plugins.loading import PluginError
from pathviz.sources.plugins.versions import agenda_with_plugin
from pathviz.sources.source import played
from pathviz.testing.breaches import FATAL_KINDS, Breach
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.grading import CheckedTrace
from pathviz.testing.engines.job import job_of
from pathviz.testing.engines.program import Engine
from pathviz.testing.shrinking import shrinker
from pathviz.testing.shrinking.reproduction import Fault
from pathviz.testing.shrinking.scenario_parts import parts_of_job
from pathviz.timeline.findings import BAD_MOVEMENT_KINDS, JAMS, KINDS, Finding
from pathviz.timeline.timeline import Timeline

ShrinkTarget = Finding | Expectation | Breach
_RUNS_TO_COMPARE = 3  # an external engine counts as deterministic if this many runs are the same
_OF_DELAY = ("catch", "late_at_most")  # of all findings, only a jam is likely to be why one of these failed
_MOST_RUNS = 10  # in search of one with the fault, which may come only now and then


@dataclass(frozen=True)
class OriginalRun:
    """The run that is to be shrunk."""

    scenario: Scenario
    timeline: Timeline | None
    recording: Recording | None = None
    breaches: tuple[Breach, ...] = ()
    is_deterministic: bool = True


class FailingRun(NamedTuple):
    """A run, and the fault of it that shrinking is to keep."""

    run: OriginalRun
    target: ShrinkTarget


TargetChooser = Callable[[OriginalRun], ShrinkTarget | None]


def failing_run(
    content: Scenario | Recording,
    under_test: EngineUnderTest,
    rules: Rules,
    choose: TargetChooser,
    report: shrinker.ProgressCallback,
    wants_any_jam: bool = False,
) -> FailingRun | None:
    """Plays a scenario, and returns the run if `choose` finds a fault in it.

    With `wants_any_jam`, the reference engine stops soon after its first jam.
    """
    if isinstance(content, Recording):
        run = OriginalRun(content.scenario, content.timeline, content)
    elif under_test.engine is not None:
        return _failing_run_of_engine(content, under_test.engine, rules, choose, report)
    else:
        run = _play_on_reference(content, under_test, rules, wants_any_jam)
    return None if (target := choose(run)) is None else FailingRun(run, target)


def _play_on_reference(scenario: Scenario, under_test: EngineUnderTest, rules: Rules, until_jam: bool) -> OriginalRun:
    try:
        if until_jam:
            recording = shrinker.record_until_jam(scenario, rules, under_test.plugin)
            return OriginalRun(scenario, recording.timeline, recording)
        source = played(scenario, agenda=agenda_with_plugin(under_test.plugin))
    except PluginError as error:
        return OriginalRun(scenario, None, None, (Breach("exception", 0, str(error)),))
    return OriginalRun(scenario, source.timeline, source.recording)


def _failing_run_of_engine(
    scenario: Scenario, engine: Engine, rules: Rules, choose: TargetChooser, report: shrinker.ProgressCallback
) -> FailingRun | None:
    """Plays the scenario until a run has the fault, and often enough to learn whether the engine is deterministic."""
    found, outcomes = None, set[int]()
    for count in range(1, _MOST_RUNS + 1):
        report(f"{'Playing it again' if found else 'Looking for the fault'}: run {count}", 0)
        run, outcome = _play_on_engine(scenario, engine, rules)
        if found is None and outcome not in outcomes and (target := choose(run)) is not None:
            found = FailingRun(run, target)
        outcomes.add(outcome)
        if found and (len(outcomes) > 1 or count >= _RUNS_TO_COMPARE):
            break
    return found and found._replace(run=replace(found.run, is_deterministic=len(outcomes) == 1))


def _play_on_engine(scenario: Scenario, engine: Engine, rules: Rules) -> tuple[OriginalRun, int]:
    """Returns the run, and a hash of its positions and of the kinds of its breaches."""
    job, outcome = job_of(scenario), xxhash.xxh3_64()
    engine_run = engine.play(job)
    try:
        trace = CheckedTrace(job, engine_run, rules, drops_old_frames=False)
        if trace.skipped:
            raise InputError(f"this engine cannot play the scenario: {trace.skipped}")
        for frame in trace.frames():
            outcome.update(frame.positions.tobytes())
    finally:
        engine.discard(engine_run.folder)
    if engine_run.breach_kind == "hang":  # how far it got depends on the clock
        outcome.reset()
    outcome.update(" ".join(breach.kind for breach in trace.breaches).encode())
    return OriginalRun(scenario, trace.timeline, None, tuple(trace.breaches)), outcome.intdigest()


def shrink_failing_run(
    failing: FailingRun,
    under_test: EngineUnderTest,
    rules: Rules,
    budget: float | None,
    report: shrinker.ProgressCallback,
) -> shrinker.Shrunk:
    run, target = failing
    if isinstance(target, Breach):
        fault, end = Fault(None, None, rules, False, under_test, target), run.scenario.duration
    elif run.recording is not None:
        return shrinker.shrink(run.recording, target, rules, budget, report, under_test.plugin)
    else:
        assert run.timeline is not None
        fault, end = shrinker.fault_in(run.timeline, run.scenario, target, rules, under_test)
    parts = parts_of_job(job_of(run.scenario))
    return shrinker.shrink_parts(parts, fault, end, budget, report, run.timeline, run.is_deterministic)


def choose_target(run: OriginalRun, rules: Rules, kind: str | None, time: float | None) -> ShrinkTarget | None:
    """Returns the fault to keep: a fatal breach, else a finding or a failed expectation, else any other breach.

    A fatal breach does not come first if `kind` or `time` asks for a finding. Bad movement that nothing asks for comes
    last of all.
    """
    fatal = [one for one in run.breaches if one.kind in FATAL_KINDS and kind is None and time is None]
    found: ShrinkTarget | None = None
    if not fatal and run.timeline is not None:
        failed = failed_expectations(run.scenario, run.timeline, rules)
        preferred = {rule.finding for rule in failed}
        found = finding = choose_finding(find_faults(run.timeline, rules)[0], kind, time, preferred)
        is_minor = finding is None or (finding.kind in BAD_MOVEMENT_KINDS and finding.kind not in preferred)
        if is_minor and kind is None and time is None:
            found = next(iter(failed), None if run.breaches else finding)
        elif finding and finding.kind not in (*JAMS, *preferred) and kind is None and time is None:
            found = next((rule for rule in failed if rule.kind in _OF_DELAY), finding)
    return found or next((one for one in fatal or run.breaches if kind in (None, one.kind)), None)


def choose_finding(
    findings: list[Finding], kind: str | None, time: float | None, preferred: set[str]
) -> Finding | None:
    """Returns the finding that began nearest `time`, or else the first of a preferred kind, or else the first jam."""
    findings = [one for one in findings if one.kind in ([kind] if kind else KINDS) and not one.is_widespread]
    if time is not None:
        return min(findings, key=lambda one: abs(one.time - time), default=None)
    return min(
        findings,
        key=lambda one: (one.kind not in preferred, one.kind not in JAMS, one.kind in BAD_MOVEMENT_KINDS, one.time),
        default=None,
    )


def failed_expectations(scenario: Scenario, timeline: Timeline, rules: Rules) -> list[Expectation]:
    judge = Judge(scenario, timeline, rules)
    for frame in timeline if scenario.expectations else ():
        judge.observe(frame)
    return [verdict.rule for verdict in judge.verdicts() if verdict.is_tested and not verdict.holds]
