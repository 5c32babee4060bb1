"""`pathviz host`."""

import argparse
import math
from dataclasses import replace

from pathviz import resources
from pathviz.cli.exit_status import Exit
from pathviz.cli.loading import open_run_content
from pathviz.cli.options.rooms import add_room, room_options_from, take_part
from pathviz.cli.options.settings import add_settings, settings_from
from pathviz.cli.options.value_types import seconds, whole_number
from pathviz.errors import InputError, error_at
from pathviz.formats.trace.trace import Trace
from pathviz.multiplayer.rooms.invitation import parse_invitation
from pathviz.scenario.network.settings import MOST_PEERS, Arrangement

_ARRANGEMENTS = [str(Arrangement.PEER_TO_PEER), str(Arrangement.FORWARDING)]


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a scenario, a map or a recording")
    add("--time", type=seconds, metavar="T", help="of a recording, at which the room begins; default: its end")
    add("--arrangement", choices=_ARRANGEMENTS, help="how commands travel; default: peer_to_peer")
    add("--server", metavar="INVITATION", help="open the room on this server, and no port here")
    add(
        "--start-with",
        type=whole_number(1, MOST_PEERS),
        metavar="N",
        help="start when N are in; default with --headless: 2",
    )
    add_room(parser)
    add_settings(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    path, content = resources.find(arguments.file), open_run_content(arguments.file, settings_from(arguments))
    options = room_options_from(arguments, arguments.server and parse_invitation(arguments.server))
    if isinstance(content, Trace):
        raise error_at(
            path, None, "a trace cannot be run, so it cannot be shared. `pathviz extract` makes a scenario of one"
        )
    if arguments.start_with and not arguments.headless:
        raise InputError("--start-with needs --headless. The window has a button")
    time = math.inf if arguments.time is None else arguments.time
    arrangement = arguments.arrangement or _ARRANGEMENTS[0]
    options = replace(options, content=content, time=time, arrangement=Arrangement(arrangement))
    return take_part(options, arguments, arguments.start_with or 2)
