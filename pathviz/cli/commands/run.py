"""`pathviz run`."""

import argparse
import gzip
import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from pathviz import resources
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import load_kernels, warn_of_walled_gates
from pathviz.cli.options.engine import add_engine_options, engine_under_test
from pathviz.cli.options.outputs import add_json
from pathviz.cli.options.recording import add_outputs, checked_run_outputs, play_and_judge, recorder_for
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.printing.divergences import as_text
from pathviz.errors import InputError, printable
from pathviz.formats.output import Output, replacing
from pathviz.formats.rules import Rules, rules_for
from pathviz.scenario.scenario import Scenario
from pathviz.sources.desync import SyncTest
from pathviz.sources.opening import open_scenario
from pathviz.sources.plugins.loading import Plugin
from pathviz.sources.plugins.versions import agenda_with_plugin
from pathviz.sources.starting import begin_run
from pathviz.testing.engines.grading import grade
from pathviz.testing.engines.job import job_of
from pathviz.testing.engines.program import Engine
from pathviz.testing.result import Result
from pathviz.testing.suite.runner import command_line

_SIDES = ("the run", "restored")


def describe(parser: argparse.ArgumentParser) -> None:
    help = "a path, or the name of a scenario that comes with pathviz"
    parser.add_argument("scenario", metavar="SCENARIO", help=help)
    add_settings(parser)
    add_outputs(parser)
    help = "repeat every tick from a snapshot, to find state that snapshots miss"
    parser.add_argument("--sync-test", action="store_true", help=help)
    add_engine_options(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    scenario = open_scenario(arguments.scenario, settings_from(arguments))
    warn_of_walled_gates(str(arguments.scenario), scenario)
    path = resources.find(arguments.scenario)
    rules, sync_test = rules_for(path), None
    with engine_under_test(arguments) as under_test:
        if under_test.engine is None:
            result, sync_test = _run_reference(scenario, under_test.plugin, rules, arguments)
        else:
            result = _run_external(scenario, under_test.engine, rules, arguments)
    has_passed = result.passed and not (sync_test and sync_test.found)
    if arguments.json:
        _print_json(result, has_passed, sync_test)
    elif result.skipped:
        print(f"{printable(scenario.name)} was skipped: {result.skipped}")
    else:
        _print_text(f"{printable(scenario.name)} {'passed' if has_passed else 'failed'}", scenario, result, sync_test)
    return Exit.SUCCESS if has_passed else Exit.CHECK_FAILED


def _run_reference(
    scenario: Scenario, plugin: Plugin | None, rules: Rules, arguments: argparse.Namespace
) -> tuple[Result, SyncTest | None]:
    if arguments.sync_test and scenario.network is not None:
        scenario = replace(scenario, network=None)  # the sync test is of the engine alone
    trace, record = checked_run_outputs(arguments)
    load_kernels()
    with recorder_for(record, scenario) as recorder:
        run = begin_run(scenario, recorder, agenda_with_plugin(plugin), forgets=recorder is None)
        sync_test = SyncTest(run) if arguments.sync_test else None
        result = play_and_judge(run, trace, rules, None if sync_test is None else sync_test.observe)
    if not result.refusals and (late := next((c for c in run.sim.pending if c.time > scenario.duration), None)):
        print(f"{late.origin}: this is timed after the scenario's end, so it never happened", file=sys.stderr)
    return result, sync_test


def _run_external(scenario: Scenario, engine: Engine, rules: Rules, arguments: argparse.Namespace) -> Result:
    if arguments.record or arguments.sync_test:
        raise InputError("--record and --sync-test are for our engine. With --engine, --trace keeps the run")
    trace, _ = checked_run_outputs(arguments)
    load_kernels()
    job = job_of(scenario)
    engine_run = engine.play(job)
    result = grade(job, engine_run, rules)
    if trace and result.trace:
        _copy_trace(result.trace, trace)
    if not result.failures:
        engine.discard(engine_run.folder)
    return result


def _copy_trace(trace: Path, output: Output) -> None:
    with replacing(output) as partial, trace.open("rb") as source:
        needs_zipping = output.suffix.lower() == ".gz" and not source.peek(2).startswith(b"\x1f\x8b")
        with gzip.open(partial, "wb") if needs_zipping else partial.open("wb") as file:
            shutil.copyfileobj(source, file)


def _print_text(headline: str, scenario: Scenario, result: Result, sync_test: SyncTest | None) -> None:
    if result.outcome.state:
        print(result.outcome.text)
    if result.declaration is not None:
        print(f"The engine has {result.declaration.text}")
    for breach in result.breaches:
        print(f"FAIL  {breach.text}")
    for refusal in result.refusals:
        print(f"FAIL  {refusal}")
    for verdict in result.verdicts if result.ticks or not result.breaches else ():
        print(f"ok    {verdict.text}" if verdict.holds else f"FAIL  {verdict.rule.origin}: {verdict.text}")
    if sync_test is not None and sync_test.found is not None:
        print(f"FAIL  the sync test: restored from a snapshot, it differs at {as_text(sync_test.found, _SIDES)}")
    elif sync_test is not None:
        print("ok    the sync test: every tick is the same when repeated from a snapshot")
    if command := _command_for(result):
        print(f"To see it: {printable(command)}")
    elif result.folder is not None and not result.passed:
        print(f"To repeat it, give the engine {printable(str(result.folder / 'job.json'))} on its standard input")
    seconds = result.ticks / scenario.tick_rate
    timing = f"{result.ticks} ticks, {seconds:g} s, simulated in {result.sim_seconds:.2f} s"
    print(f"{headline} ({result.preset}, seed {result.seed}): {timing}, hash {result.hash}")


def _command_for(result: Result) -> str:
    """Returns the command that opens an external engine's failed run, or "" if there is none."""
    is_kept = result.trace is not None and not result.passed
    return command_line(["pathviz", str(result.trace), "--time", f"{result.failed_at:g}"]) if is_kept else ""


def _print_json(result: Result, has_passed: bool, sync_test: SyncTest | None) -> None:
    expectations = [verdict.as_json() for verdict in result.verdicts]
    refused = [{"time": r.time, "origin": r.command.origin, "reason": r.reason} for r in result.refusals]
    facts: dict[str, Any] = {"passed": has_passed}
    facts |= {key: getattr(result, key) for key in ("ticks", "hash", "sim_seconds", "preset", "seed")}
    if sync_test is not None:
        facts["sync_test"] = {"ok": sync_test.found is None, "first": sync_test.found and sync_test.found.as_json()}
    facts["outcome"] = vars(result.outcome)
    if (declared := result.declaration) is not None:
        facts |= {"collision": declared.collision, "narrowed": declared.is_narrowed}
    if result.skipped:
        facts["skipped"] = {"lacks": result.lacks, "reason": result.skipped}
    if result.folder is not None and result.failures:
        facts |= {"folder": str(result.folder), "command": _command_for(result) or None}
    facts["breaches"] = [vars(breach) for breach in result.breaches]
    print(json.dumps(facts | {"expectations": expectations, "refused": refused}))
