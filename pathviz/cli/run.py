"""`pathviz run`."""

import argparse
import json
import sys
from contextlib import nullcontext
from pathlib import Path

from pathviz import resources
from pathviz.analysis.expectations import Judge, Verdict
from pathviz.cli.common import Exit, add_json, show_progress
from pathviz.cli.simulating import add_settings, load_kernels, settings_from
from pathviz.errors import printable
from pathviz.formats.text import error_at
from pathviz.formats.trace_writer import trace_writer
from pathviz.playback.opening import open_file
from pathviz.playback.run import Run
from pathviz.sim.scenario import Scenario


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scenario", metavar="SCENARIO", help="a path, or the name of one that comes with pathviz")
    add_settings(parser)
    parser.add_argument(
        "--trace", type=Path, metavar="F.jsonl", help="write the run as a trace; gzipped if it ends in .gz"
    )
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    scenario, path = open_file(arguments.scenario, settings_from(arguments)), resources.find(arguments.scenario)
    if not isinstance(scenario, Scenario):
        raise error_at(path, None, "this is a trace, and `run` takes a scenario. To play it: pathviz FILE")
    if arguments.trace is not None and arguments.trace.exists() and arguments.trace.samefile(path):
        raise error_at(path, None, "the trace would overwrite the scenario")
    load_kernels()
    run = Run(scenario, memory=0)
    verdicts = _play(run, arguments.trace)
    passed = not run.sim.refusals and all(verdict.holds is not False for verdict in verdicts)
    (_print_json if arguments.json else _print_text)(run, verdicts, passed)
    return Exit.SUCCESS if passed else Exit.CHECK_FAILED


def _play(run: Run, trace: Path | None) -> list[Verdict]:
    scenario, judge = run.scenario, Judge(run.scenario, run.timeline)
    header = {"about": scenario.about, "preset": scenario.preset, "seed": scenario.seed, "params": run.sim.values}
    with nullcontext() if trace is None else trace_writer(trace, run.timeline, **header) as writer:
        for frame in run.frames():
            judge.observe(frame)
            if writer is not None:
                writer.write(frame)
            if run.sim.tick % 100 == 0:
                show_progress(f"{frame.time:.0f} of {scenario.duration:g} s")
    show_progress("")
    return judge.verdicts()


def _print_text(run: Run, verdicts: list[Verdict], passed: bool) -> None:
    for refusal in run.sim.refusals:
        print(f"FAIL  {refusal}")
    for verdict in verdicts:
        mark = {True: "ok", False: "FAIL", None: "--"}[verdict.holds]
        print(f"{mark:6}{f'{verdict.rule.origin}: ' * (not verdict.holds)}{verdict.text}")
    scenario = run.scenario
    print(
        f"{printable(scenario.name)} {'passed' if passed else 'failed'} ({scenario.preset}, seed {scenario.seed}): "
        f"{run.sim.tick} ticks, {run.sim.time:g} s, simulated in {run.stepping_seconds:.2f} s, hash {run.hash}"
    )


def _print_json(run: Run, verdicts: list[Verdict], passed: bool) -> None:
    for verdict in verdicts:
        if verdict.holds is None:
            print(f"{verdict.rule.origin}: {verdict.text}", file=sys.stderr)
    expectations = [
        {
            "kind": v.rule.kind,
            "group": v.rule.group,
            "holds": v.holds,
            "figure": v.figure,
            "text": v.text,
            "origin": v.rule.origin,
        }
        for v in verdicts
    ]
    refused = [{"time": r.time, "origin": r.command.origin, "reason": r.reason} for r in run.sim.refusals]
    result = {"passed": passed, "ticks": run.sim.tick, "hash": run.hash, "sim_seconds": run.stepping_seconds}
    details = {
        "preset": run.scenario.preset,
        "seed": run.scenario.seed,
        "expectations": expectations,
        "refused": refused,
    }
    print(json.dumps(result | details))
