"""`pathviz cure`."""

import argparse
import json
from functools import partial
from pathlib import Path

from pathviz import resources
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import load_kernels, open_content
from pathviz.cli.options.engine import add_engine_options, add_executor_options, engine_under_test
from pathviz.cli.options.outputs import add_json
from pathviz.cli.options.rules import add_rules
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import whole_number
from pathviz.cli.progress import ProgressBar
from pathviz.errors import InputError, error_at, printable
from pathviz.formats.parameter_file import plain_values
from pathviz.formats.progress import listening
from pathviz.formats.recording.recording import Recording
from pathviz.formats.rules import Rules, rules_for
from pathviz.formats.trace.trace import Trace
from pathviz.reports.findings import find_faults
from pathviz.scenario.scenario import Scenario
from pathviz.sources.opening import Settings, configured, kind_of
from pathviz.sources.source import played
from pathviz.sweeps.axes import Axis, parse_axes
from pathviz.sweeps.cures import wording
from pathviz.sweeps.cures.answer import CureAnswer
from pathviz.sweeps.cures.candidates import Candidates, declared_candidates, given_candidates
from pathviz.sweeps.cures.case import FaultyCase, case_of, case_of_failing_run
from pathviz.sweeps.cures.first_run import play_and_analyze
from pathviz.sweeps.cures.search import DEFAULT_SEEDS, CureSearch, most_runs_at_once
from pathviz.testing.breaches import FATAL_KINDS
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.executors.choice import executor_for
from pathviz.testing.parameter_values import values_text
from pathviz.testing.shrinking.from_trace import failing_run_from_trace
from pathviz.testing.shrinking.original_run import OriginalRun, failing_run
from pathviz.testing.shrinking.shrinker import ProgressCallback
from pathviz.timeline.findings import JAMS, KINDS, Finding

_MOST_FALSE_CURES = 10  # that are printed


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a scenario, a recording or a trace")
    add = parser.add_mutually_exclusive_group().add_argument
    help = "cure the Nth finding that analyze prints; default: the first jam, else the most harmful"
    add("--finding", type=whole_number(1, 10**6), metavar="N", help=help)
    add("--kind", choices=KINDS, help="cure the most harmful finding of this kind")
    add = parser.add_argument
    help = "try only these values, given as for sweep; may be repeated; default: every parameter"
    add("--vary", action="append", default=[], metavar="NAME=VALUES", help=help)
    help = f"how many seeds a cure must work on; default: {DEFAULT_SEEDS}, and more if the fault is rare"
    add("--seeds", type=whole_number(2, 100), default=DEFAULT_SEEDS, metavar="N", help=help)
    add_rules(parser)
    add_settings(parser)
    add_engine_options(parser)
    add_executor_options(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    path, settings = resources.find(arguments.file), settings_from(arguments)
    content = open_content(arguments.file, Settings(map_options=settings.map_options))
    if kind_of(content) in ("map", "navmesh"):
        raise error_at(path, None, f"this is only a {kind_of(content)}, with no run to cure")
    if (is_external := arguments.engine is not None) and isinstance(content, Recording):
        raise error_at(path, None, "this is a recording of our engine, and --engine takes a scenario or a trace")
    if not isinstance(content, Trace):
        content = configured(path, content, settings)
    assert isinstance(content, Scenario | Recording | Trace)
    rules, axes = rules_for(path, arguments.rules), parse_axes(arguments.vary, is_external)
    own_candidates = given_candidates(axes, arguments.own) if is_external else None
    quiet_reading = listening(lambda text, share: None)  # of the trace that each run of an engine writes
    with engine_under_test(arguments) as under_test, ProgressBar() as progress, quiet_reading:
        load_kernels()
        case = _case_in(path, content, arguments, under_test, rules, progress.show)
        candidates = own_candidates or _reference_candidates(case, axes)
        most_at_once = most_runs_at_once(candidates, arguments.seeds)
        with executor_for(under_test, most_at_once, arguments.jobs, arguments.scheduler) as executor:
            answer = CureSearch(case, executor, is_external, progress.show).run(candidates, arguments.seeds)
    if arguments.json:
        print(json.dumps(wording.as_json(answer)))
    else:
        _print(answer, is_stand_in=isinstance(content, Trace) and not is_external)
    return Exit.SUCCESS if answer.cures and answer.is_sure else Exit.CHECK_FAILED


def _reference_candidates(case: FaultyCase, axes: tuple[Axis, ...]) -> Candidates:
    return given_candidates(axes, plain_values(case.values)) if axes else declared_candidates(case)


def _case_in(
    path: Path,
    content: Scenario | Recording | Trace,
    arguments: argparse.Namespace,
    under_test: EngineUnderTest,
    rules: Rules,
    report: ProgressCallback,
) -> FaultyCase:
    choose, findings = partial(_chosen, number=arguments.finding, kind=arguments.kind), list[Finding]()

    def choose_in(run: OriginalRun) -> Finding | None:
        for breach in run.breaches:
            if breach.kind in FATAL_KINDS:
                raise InputError(f"the engine could not play it: {breach.text}")
        assert run.timeline is not None
        findings[:] = find_faults(run.timeline, rules)[0]
        return choose(findings)

    try:
        if isinstance(content, Scenario) and under_test.engine is None:
            stops_at_jam = arguments.finding is None and arguments.kind is None
            run, found = play_and_analyze(content, under_test.plugin, rules, stops_at_jam)
            if finding := choose(found):
                return case_of(run, finding, found, rules)
        elif not isinstance(content, Trace):
            failing = failing_run(content, under_test, rules, choose_in, report)
            if failing is not None and isinstance(failing.target, Finding):
                return case_of(failing.run, failing.target, findings, rules)
        elif finding := choose(find_faults(content.timeline, rules)[0]):
            source, settings = played(content), settings_from(arguments)
            extracted = failing_run_from_trace(source, finding, under_test, rules, settings, report, "Try")
            return case_of_failing_run(extracted, rules)
    except InputError as error:
        raise error_at(path, None, str(error)) from None
    lack = f"finding {arguments.finding} that names a unit" if arguments.finding else arguments.kind or "finding"
    raise error_at(path, None, f"there is nothing to cure: this run has no {lack}")


def _chosen(findings: list[Finding], number: int | None, kind: str | None) -> Finding | None:
    """Returns the finding that the options ask for, from a list with the most harmful first."""
    wanted = findings if number is None else findings[number - 1 : number]
    usable = [one for one in wanted if one.units and one.kind in ([kind] if kind else KINDS)]
    return min(usable, key=lambda one: one.kind not in JAMS, default=None)


def _print(answer: CureAnswer, is_stand_in: bool) -> None:
    finding = answer.case.finding
    lines = [f"{finding.kind} at {round(finding.time, 1):g} s: {finding.text}"]
    if is_stand_in:
        lines.append(f"{wording.stand_in_text(answer)} For your own, give --engine.")
    lines += [wording.seeds_text(answer), wording.span_text(answer), "", wording.count_text(answer)]
    for number, cure in enumerate(answer.cures, 1):
        lines += ["", f"{number}. {values_text(cure.change)}: {wording.saving_text(cure)}"]
        lines += [f"   worse: {text}" for text in wording.drawbacks(cure)] or ["   nothing is worse"]
        lines.append(f"   {wording.set_line(cure)}")
    if false_cures := answer.false_cures:
        lines += ["", "These are no cures, although they may look like it:"]
        lines += [f"   {values_text(one.change)}: {wording.objection_text(one)}" for one in false_cures][
            :_MOST_FALSE_CURES
        ]
        if len(false_cures) > _MOST_FALSE_CURES:
            lines.append(f"   and {len(false_cures) - _MOST_FALSE_CURES} more, which --json lists")
    print("\n".join(map(printable, lines)))
