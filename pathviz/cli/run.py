"""`pathviz run`."""

import argparse
import json
import sys
from contextlib import nullcontext
from pathlib import Path

from pathviz import resources
from pathviz.cli.common import Exit, add_json, show_progress
from pathviz.cli.simulating import add_settings, load_kernels, settings_from
from pathviz.errors import printable
from pathviz.formats.text import error_at
from pathviz.formats.trace_writer import trace_writer
from pathviz.lab.trial import Result, try_out
from pathviz.playback.opening import open_scenario
from pathviz.playback.run import Run
from pathviz.timeline.frames import Frame


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scenario", metavar="SCENARIO", help="a path, or the name of one that comes with pathviz")
    add_settings(parser)
    parser.add_argument(
        "--trace", type=Path, metavar="F.jsonl", help="write the run as a trace; gzipped if it ends in .gz"
    )
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    scenario, path = open_scenario(arguments.scenario, settings_from(arguments)), resources.find(arguments.scenario)
    if arguments.trace is not None and arguments.trace.exists() and arguments.trace.samefile(path):
        raise error_at(path, None, "the trace would overwrite the scenario")
    load_kernels()
    run = Run(scenario, memory=0)
    result = _play(run, arguments.trace)
    if not result.refusals and (late := next((c for c in run.sim.pending if c.time > scenario.duration), None)):
        print(f"{late.origin}: this is timed after the scenario's end, so it never happened", file=sys.stderr)
    if arguments.json:
        _print_json(result)
    else:
        _print_text(printable(scenario.name), run.sim.time, result)
    return Exit.SUCCESS if result.passed else Exit.CHECK_FAILED


def _play(run: Run, trace: Path | None) -> Result:
    scenario = run.scenario
    header = {"about": scenario.about, "preset": scenario.preset, "seed": scenario.seed, "params": run.sim.values}
    with nullcontext() if trace is None else trace_writer(trace, run.timeline, **header) as writer:

        def watch(frame: Frame) -> None:
            if writer is not None:
                writer.write(frame)
            if run.sim.tick % 100 == 0:
                show_progress(f"{frame.time:.0f} of {scenario.duration:g} s")

        result = try_out(run, watch)
    show_progress("")
    return result


def _print_text(name: str, seconds: float, result: Result) -> None:
    for refusal in result.refusals:
        print(f"FAIL  {refusal}")
    for verdict in result.verdicts:
        mark = {True: "ok", False: "FAIL", None: "--"}[verdict.holds]
        print(f"{mark:6}{f'{verdict.rule.origin}: ' * (not verdict.holds)}{verdict.text}")
    print(
        f"{name} {'passed' if result.passed else 'failed'} ({result.preset}, seed {result.seed}): "
        f"{result.ticks} ticks, {seconds:g} s, simulated in {result.sim_seconds:.2f} s, hash {result.hash}"
    )


def _print_json(result: Result) -> None:
    expectations = []
    for verdict in result.verdicts:
        rule = {"kind": verdict.rule.kind, "group": verdict.rule.group, "origin": verdict.rule.origin}
        expectations.append(rule | {"holds": verdict.holds, "figure": verdict.figure, "text": verdict.text})
        if verdict.holds is None:
            print(f"{verdict.rule.origin}: {verdict.text}", file=sys.stderr)
    refused = [{"time": r.time, "origin": r.command.origin, "reason": r.reason} for r in result.refusals]
    facts = {key: getattr(result, key) for key in ("passed", "ticks", "hash", "sim_seconds", "preset", "seed")}
    print(json.dumps(facts | {"expectations": expectations, "refused": refused}))
