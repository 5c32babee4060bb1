"""The `pathviz` command."""

import argparse
import json
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module

from pathviz.cli.exit_status import Exit
from pathviz.cli.progress import ProgressBar
from pathviz.cli.streams import check_output_was_written, guarded_streams
from pathviz.errors import GraphicsError, InputError, naming_files, suggestion
from pathviz.formats.inputs import tracking_inputs
from pathviz.formats.progress import listening

WINDOW = "window"  # what runs when no command is named
COMMANDS = {
    "run": "simulate a scenario and check its expectations",
    "torture": "run many scenarios, presets and seeds, and report",
    "sweep": "run a grid of parameter values over scenarios and seeds",
    "tune": "search for the best parameter values, and check them on new seeds",
    "analyze": "find the faults of a run or a search",
    "report": "write one HTML file that plays a finding and explains it, to send to a colleague",
    "score": "score how well units moved and say why they were late, or compare runs",
    "chokepoints": "find a map's chokepoints, and what they cost",
    "shrink": "reduce a failing run to a small test",
    "cure": "find the changes of parameters that remove a fault",
    "netlab": "play a scenario in lockstep, over a simulated network",
    "host": "open a room, in which others debug a run with you",
    "join": "join a room that somebody else hosts",
    "serve": "run a server for rooms, so that no participant has to open a port",
    "path": "find shortest paths on a map",
    "info": "say what a file holds",
    "render": "draw a picture or a video, without a window",
    "log": "print every decision of a run",
    "verify": "simulate a recording again, and compare every tick",
    "diff": "find where runs first differ",
    "listen": "watch a running game, or a trace that is being written",
    "convert": "convert a trace to a recording, or a search to a Posthoc trace",
    "extract": "make a scenario from part of a run",
    "logger": "write out a logger for your game",
    "schema": "write out the JSON Schema of traces or scenarios",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    with guarded_streams():
        return _run(words)


def _run(words: list[str]) -> int:
    try:
        with ProgressBar() as progress, listening(progress.show_reading), naming_files(), tracking_inputs():
            status = _dispatch(words)
        check_output_was_written()
        return status
    except (InputError, GraphicsError) as error:
        print(error, file=sys.stderr)
        if "--json" in words:
            print(json.dumps({"error": str(error)}))
        return Exit.BAD_INPUT
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except Exception:
        print(f"{traceback.format_exc()}\nThis is a fault in pathviz, and not in your input.", file=sys.stderr)
        return Exit.INTERNAL_ERROR


def _dispatch(words: list[str]) -> int:
    if words and words[0] in COMMANDS:
        name, words = words[0], words[1:]
    elif len(words) > 1 and words[0].isalpha() and not words[1].startswith("-"):
        raise InputError(f'pathviz has no command "{words[0]}". {suggestion(words[0], COMMANDS)}')
    else:
        name = WINDOW
    arguments = parser_for(name).parse_args(words)
    if "after_parsing" in arguments:
        arguments.after_parsing(arguments)
    return int(import_module(f"pathviz.cli.commands.{name}").execute(arguments))


def parser_for(name: str) -> argparse.ArgumentParser:
    """Returns a command's parser. Only that command's module is imported, which keeps start-up fast."""
    if name == WINDOW:
        others = "".join(f"  pathviz {other:13}{job}\n" for other, job in COMMANDS.items())
        parser = argparse.ArgumentParser(
            "pathviz",
            description="Open the window on a scenario, a map, a recording, a trace or a sweep.",
            epilog=f"other commands, each with its own --help:\n{others}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
    else:
        job = f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}."
        parser = argparse.ArgumentParser(f"pathviz {name}", description=job, allow_abbrev=False)
    import_module(f"pathviz.cli.commands.{name}").describe(parser)
    return parser
