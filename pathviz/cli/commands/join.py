"""`pathviz join`."""

import argparse
import json
import sys

from msgspec import to_builtins

from pathviz.cli.exit_status import Exit
from pathviz.cli.options.rooms import add_room, room_options_from, take_part
from pathviz.multiplayer.rooms.invitation import parse_invitation
from pathviz.multiplayer.rooms.options import RoomOptions
from pathviz.scenario.network.settings import MOST_PEERS


def describe(parser: argparse.ArgumentParser) -> None:
    help = "from a host or a server. With -, it is the first line of standard input, which other users cannot see"
    parser.add_argument("invitation", metavar="INVITATION", help=help)
    parser.add_argument("--list", action="store_true", help="print a server's rooms, and join none")
    add_room(parser)


def execute(arguments: argparse.Namespace) -> Exit:
    text = sys.stdin.readline(4000) if arguments.invitation == "-" else arguments.invitation
    options = room_options_from(arguments, parse_invitation(text))
    return _list(options, arguments.json) if arguments.list else take_part(options, arguments, None)


def _list(options: RoomOptions, as_json: bool) -> Exit:
    from pathviz.multiplayer.rooms.quic.connector import list_server_rooms  # needs the `rooms` extra

    rooms = list_server_rooms(options)
    lines = [f"{one.name:40} {one.participants} of {MOST_PEERS} in it, saved at {one.seconds:g} s" for one in rooms]
    print(json.dumps({"rooms": to_builtins(rooms)}) if as_json else "\n".join(lines) or "The server has no rooms.")
    return Exit.SUCCESS
