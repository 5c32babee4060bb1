"""Plays a run of the reference engine to its end, and writes the files of --trace and --record."""

import argparse
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from pathviz.cli.options.outputs import add_force, checked_options
from pathviz.cli.progress import ProgressBar
from pathviz.formats import file_kinds
from pathviz.formats.output import Output
from pathviz.formats.recording.recorder import Recorder, recording_to
from pathviz.formats.rules import Rules
from pathviz.formats.trace.writer import trace_writer
from pathviz.scenario.scenario import Scenario
from pathviz.sources.run import Run
from pathviz.testing.result import Result, run_and_judge
from pathviz.timeline.frames import Frame


def add_outputs(parser: argparse.ArgumentParser) -> None:
    help = "write the run as a trace; gzipped if it ends in .gz"
    parser.add_argument("--trace", type=Path, metavar="F.jsonl", help=help)
    parser.add_argument("--record", type=Path, metavar="F.mcap", help="write the run as a recording")
    add_force(parser)


def checked_run_outputs(arguments: argparse.Namespace) -> list[Output | None]:
    """Returns the files of --trace and --record."""
    return checked_options(arguments, trace=file_kinds.TRACE, record=file_kinds.RECORDING)


def recorder_for(record: Output | None, scenario: Scenario) -> AbstractContextManager[Recorder | None]:
    return nullcontext() if record is None else recording_to(record, scenario)


def play_and_judge(run: Run, trace: Output | None, rules: Rules, observe: Callable[[Frame], None] | None) -> Result:
    scenario = run.scenario
    header = {"about": scenario.about, "scenario": scenario.name, "seed": scenario.seed}
    header |= {"preset": scenario.preset, "params": run.sim.values}
    with (
        nullcontext() if trace is None else trace_writer(trace, run.timeline, **header) as writer,
        ProgressBar() as bar,
    ):

        def watch(frame: Frame) -> None:
            if writer is not None:
                writer.write(frame)
            if observe is not None:
                observe(frame)
            if run.recorder is not None:
                run.recorder.check()
            bar.show(f"{frame.time:.0f} of {scenario.duration:g} s", frame.time / (scenario.duration or 1))

        return run_and_judge(run, watch, rules)
