"""`pathviz verify`."""

import argparse
import json
import shlex
import sys
from contextlib import redirect_stdout
from pathlib import Path

from pathviz import resources
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import load_kernels, open_content
from pathviz.cli.options.outputs import add_json
from pathviz.cli.printing.divergences import as_text
from pathviz.cli.progress import ProgressBar
from pathviz.errors import InputError, error_at, printable
from pathviz.formats.recording.recording import Recording
from pathviz.sources.comparison_runs import TODAY
from pathviz.sources.desync import replay
from pathviz.sources.opening import kind_of
from pathviz.sources.plugins.loading import read_plugin
from pathviz.sources.plugins.versions import plugin_of, plugins_in
from pathviz.sources.rewinding import OTHER_ENGINE

_NOT_DETERMINISTIC = (
    "Its plug-in may depend on more than it is given, such as chance, a variable of its own or another file."
)


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", metavar="RECORDING", help="a recording of the reference engine")
    help = "the plug-in that the run used; if it was edited during the run, repeat this for each version"
    parser.add_argument("--plugin", type=Path, action="append", default=[], metavar="F.py", help=help)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    name, recording = arguments.recording, open_content(arguments.recording)
    if not isinstance(recording, Recording):
        cause = f"this is a {kind_of(recording)}, and only a recording can be verified. Make one with --record"
        raise error_at(resources.find(name), None, cause)
    load_kernels()
    end = recording.timeline.end
    with ProgressBar() as progress, redirect_stdout(sys.stderr):
        _load_plugins(resources.find(name), recording, arguments.plugin)
        found = replay(recording, lambda time: progress.show(f"{time:.0f} of {end:.0f} s", time / end))
    ticks = recording.timeline.tick_at(end) if found is None else found.tick
    if arguments.json:
        facts = {"complete": recording.is_complete, "same_engine": recording.is_of_this_engine}
        first = {"first": found.as_json()} if found else {}
        print(json.dumps({"ok": found is None, "ticks": ticks, **facts, **first}))
    elif found is None:
        print(f"{printable(name)}: all {ticks:,} ticks are the same when simulated again.")
        if not recording.is_of_this_engine:
            print("It was made by another version of the engine, so only what its frames show was sure to be compared.")
    else:
        print(f"{printable(name)} differs when simulated again, at {as_text(found, ('recorded', 'today'))}")
        words = ["pathviz", name, "--compare", TODAY, "--time", f"{found.time:g}"]
        words += [word for path in arguments.plugin[-1:] for word in ("--plugin", str(path))]
        print(_NOT_DETERMINISTIC if arguments.plugin and recording.is_of_this_engine else OTHER_ENGINE)
        print(f"To see the difference: {printable(shlex.join(words))}")
    return Exit.SUCCESS if found is None else Exit.CHECK_FAILED


def _load_plugins(path: Path, recording: Recording, files: list[Path]) -> None:
    """Loads the plug-in files, and checks that they include every version that the recording used."""
    needed = plugins_in(recording.interventions)
    if files and not needed:
        raise error_at(path, None, "this was made with no plug-in, so it is verified with none")
    for file in files:
        read_plugin(file)
    try:
        for command in needed:
            plugin_of(command)
    except InputError as error:
        raise error_at(path, None, str(error)) from None
