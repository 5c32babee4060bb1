"""The options that `pathviz host` and `pathviz join` share."""

import argparse
import os
from pathlib import Path

from pathviz.cli.exit_status import Exit
from pathviz.cli.options.network import add_conditions, values_from
from pathviz.cli.options.outputs import add_force, add_json, checked_options
from pathviz.errors import GraphicsError, InputError
from pathviz.extras import require
from pathviz.formats import file_kinds
from pathviz.multiplayer.rooms.invitation import LOOPBACK, Invitation, parse_address, parse_turn
from pathviz.multiplayer.rooms.options import REAL_LINK_SETTINGS, RoomOptions, default_name
from pathviz.render.context import has_display
from pathviz.scenario.network.settings import CONDITIONS, condition_values

_PASSWORD = "PATHVIZ_TURN_PASSWORD"


def add_room(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--name", help="by which the others know you; default: your login name")
    add(
        "--room",
        default="",
        metavar="NAME",
        help="on a server; default: the scenario's name, or the first that is open",
    )
    add(
        "--listen",
        metavar="HOST[:PORT]",
        help=f"take newcomers at this address of yours; a host's default is {LOOPBACK}",
    )
    add("--advertise", metavar="HOST[:PORT]", help="the address for the invitation, if it is another")
    add(
        "--turn",
        metavar="USER:PASSWORD@HOST",
        help=f"for pairs that cannot connect; the password may be in {_PASSWORD}",
    )
    add("--record", type=Path, metavar="F.mcap", help="keep the run, its chat and its markers")
    add("--keep", type=Path, metavar="DIR", help="for the recordings of a desync; default: the temporary folder")
    add("--headless", action="store_true", help="show no window: print the log, and take chat and /help on the input")
    add_force(parser)
    add_json(parser)
    group = parser.add_argument_group("the lab's conditions", "Laid over your links, both ways.")
    add_conditions(group.add_argument, REAL_LINK_SETTINGS)


def room_options_from(arguments: argparse.Namespace, invitation: Invitation | None) -> RoomOptions:
    require("aioquic", "rooms", "a shared room")
    [record] = checked_options(arguments, record=file_kinds.RECORDING)
    listen, advertise = (text and parse_address(text) for text in (arguments.listen, arguments.advertise))
    condition = condition_values(arguments.condition) if arguments.condition in CONDITIONS else {}
    return RoomOptions(
        default_name() if arguments.name is None else arguments.name.strip(),
        invitation=invitation,
        room=arguments.room,
        listen=listen or None,
        advertise=advertise or None,
        turn=arguments.turn and parse_turn(arguments.turn, os.environ.get(_PASSWORD, "")),
        network={**condition, **values_from(arguments, REAL_LINK_SETTINGS)},
        record=record,
        keep=arguments.keep,
    )


def take_part(plan: RoomOptions, arguments: argparse.Namespace, start_with: int | None) -> Exit:
    if arguments.headless:
        from pathviz.cli.room_console import Console  # needs the `rooms` extra

        return Console(plan, arguments.json, start_with).run()
    if arguments.json:
        raise InputError("--json needs --headless")
    if not has_display():
        raise GraphicsError("there is no display for the window. To take part without one: --headless")
    from pathviz.app.launch import show_room  # here, so that a server never loads the window

    show_room(plan)
    return Exit.SUCCESS
