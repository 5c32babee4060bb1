"""`pathviz listen`."""

import argparse
import json
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from pathviz.app.launch import show_game
from pathviz.cli.exit_status import Exit
from pathviz.cli.options.outputs import add_force, add_json, checked_options
from pathviz.cli.options.rules import add_rules
from pathviz.cli.options.value_types import whole_number
from pathviz.errors import GraphicsError, InputError, printable
from pathviz.formats import file_kinds
from pathviz.formats.rules import rules_for
from pathviz.render.context import has_display
from pathviz.sources.game.links import HOST, PORT, FileLink, GameLink
from pathviz.sources.game.listener import Listener
from pathviz.sources.game.source import GameSource


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", type=Path, metavar="FILE", help="follow this trace as it is written, in place of a port")
    add("--port", type=whole_number(0, 65535), metavar="N", help=f"default: {PORT}; 0 takes any free port")
    add("--host", metavar="ADDRESS", help=f"listen here; default: {HOST}, so only this machine can connect")
    add("--record", type=Path, metavar="F.mcap", help="record the run as it arrives; later runs get numbered files")
    add("--headless", action="store_true", help="show no window, and end when the game does")
    add_force(parser)
    add_rules(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    file, port = arguments.file, PORT if arguments.port is None else arguments.port
    if file and (arguments.host or arguments.port is not None):
        raise InputError("pathviz listen follows a file or listens on a port, and not both")
    if arguments.json and not arguments.headless:
        raise InputError("--json needs --headless")
    if not arguments.headless and not has_display():
        raise GraphicsError("there is no display for the window. To record without one: --headless --record F.mcap")
    rules = rules_for(file or Path("game"), arguments.rules)
    [record] = checked_options(arguments, [file] if file else [], record=file_kinds.RECORDING)
    link = FileLink(file) if file else GameLink(arguments.host or HOST, port)
    print(link.waiting_notice, file=sys.stderr, flush=True)
    with closing(Listener(link, record)) as listener:
        if arguments.headless:
            return _listen_headless(listener, arguments.json)
        show_game(listener, rules)
    return Exit.SUCCESS


def _listen_headless(listener: Listener, as_json: bool) -> Exit:
    """Receives runs until the game ends or, when following a file, until Ctrl+C. Then prints a summary."""
    runs, sources = [], list[GameSource]()
    with suppress(KeyboardInterrupt):
        while not (sources and sources[-1].is_over and listener.has_lost_its_game):
            time.sleep(0.05)
            while listener.refusals:
                print(listener.refusals.popleft(), file=sys.stderr, flush=True)
            sources += [listener.arrivals.popleft() for _ in range(len(listener.arrivals))]
            runs += [_close_and_summarise(sources.pop(0)) for _ in sources[1:]]
    listener.close()
    runs += map(_close_and_summarise, [*sources, *listener.arrivals])
    for refusal in listener.refusals:
        print(refusal, file=sys.stderr)
    if as_json:
        print(json.dumps({"runs": runs}))
    for run in [] if as_json else runs:
        kept = f" It is recorded in {run['file']}." if run["file"] else ""
        if run["kept"]:
            kept = " It is kept among the unsaved runs, which the window offers when it next starts."
        print(
            printable(
                "{engine}: {frames:,} frames, {units:,} units, {duration:g} s.".format(**run)
                + f"{kept} {run['notice']}".rstrip()
            )
        )
    return Exit.CHECK_FAILED if any(run["bad_lines"] for run in runs) else Exit.SUCCESS


def _close_and_summarise(source: GameSource) -> dict[str, Any]:
    source.close()
    timeline = source.timeline
    facts = {"engine": timeline.engine, "frames": len(timeline), "units": len(timeline.roster)}
    facts |= {"duration": timeline.end - timeline.start, "file": source.file and str(source.file)}
    return facts | {"kept": source.is_unsaved, "bad_lines": source.bad_lines, "notice": source.notice}
