"""`pathviz log`."""

import argparse
import json
import math
from pathlib import Path
from typing import Any

from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import open_run_content, play_content
from pathviz.cli.options.outputs import add_force, add_json, checked_options
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import names, seconds
from pathviz.errors import InputError, printable
from pathviz.formats import file_kinds
from pathviz.formats.log import write_log
from pathviz.records import NONE
from pathviz.timeline import event_text
from pathviz.timeline.event_kinds import KINDS, kind_style
from pathviz.timeline.event_text import LogFilter
from pathviz.timeline.frames import Event
from pathviz.timeline.timeline import Timeline


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a scenario, a recording or a trace")
    add("--unit", type=names, action="extend", default=[], metavar="ID,ID", help="print only the events of these units")
    help = f"print only these kinds of event: {', '.join(KINDS)}, or a trace's own"
    add("--kind", type=names, action="extend", default=[], metavar="A,B", help=help)
    add("--from", dest="start", type=seconds, default=-math.inf, metavar="T", help="start at this time, in seconds")
    add("--to", type=seconds, default=math.inf, metavar="T", help="end at this time, in seconds")
    add("-o", "--output", type=Path, metavar="F.txt", help="write the log to a file")
    add_force(parser)
    add_settings(parser)
    add_json(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    if arguments.to < arguments.start:
        raise InputError(f"the range ends at {arguments.to:g} s, before it starts at {arguments.start:g} s")
    content = open_run_content(arguments.file, settings_from(arguments))
    [output] = checked_options(arguments, output=file_kinds.LOG)
    timeline = play_content(content, arguments.to).timeline
    event_text.check_kind_names(timeline, arguments.kind)
    wanted = LogFilter(event_text.unit_names(timeline, arguments.unit), arguments.kind, arguments.start, arguments.to)
    if output:
        count = write_log(output, timeline, wanted)
        text = f"wrote {count:,} lines to {printable(str(output))}"
        print(json.dumps({"output": str(output), "lines": count}) if arguments.json else text)
    elif arguments.json:
        events = [_as_json(timeline, *entry) for entry in event_text.log_entries(timeline, wanted)]
        print(json.dumps({"events": events}))
    else:
        for line in event_text.log_lines(timeline, wanted):
            print(line)
    return Exit.SUCCESS


def _as_json(timeline: Timeline, time: float, event: Event) -> dict[str, Any]:
    unit = None if event.unit == NONE else event_text.plain_id(timeline.roster[event.unit].name)
    kind, text = kind_style(timeline, event.kind).name, event_text.describe(timeline, event)
    return {"time": time, "tick": timeline.tick_at(time), "unit": unit, "kind": kind, "text": text}
