"""`pathviz serve`."""

import argparse
import asyncio
import signal
import sys
from contextlib import closing, suppress
from pathlib import Path
from time import strftime

import platformdirs

from pathviz.cli.exit_status import Exit
from pathviz.cli.options.value_types import positive_number
from pathviz.extras import require
from pathviz.multiplayer.rooms.invitation import LOOPBACK, Address, parse_address
from pathviz.multiplayer.rooms.options import advertised
from pathviz.multiplayer.rooms.server_folder import ServerFolder

PORT = 47800


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--listen", metavar="HOST[:PORT]", help=f"default: {LOOPBACK}:{PORT}, so only this machine can connect")
    add("--advertise", metavar="HOST[:PORT]", help="the address for the invitation, if it is another")
    add("--folder", type=Path, metavar="DIR", help="for its keys and saves; default: server, in pathviz's state folder")
    add("--save-every", type=positive_number(0.1, 86_400), default=30, metavar="SECONDS", help="default: 30")


def execute(arguments: argparse.Namespace) -> Exit:
    require("aioquic", "rooms", "pathviz serve")
    address = parse_address(arguments.listen or LOOPBACK, PORT)
    advertised(address, advertise := arguments.advertise and parse_address(arguments.advertise))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = arguments.folder or Path(platformdirs.user_state_dir("pathviz"), "server")
    with closing(ServerFolder(folder)) as saves, suppress(KeyboardInterrupt):
        asyncio.run(_serve(saves, address, advertise, arguments.save_every))
    return Exit.SUCCESS


async def _serve(saves: ServerFolder, address: Address, advertise: Address | None, save_every: float) -> None:
    from pathviz.multiplayer.rooms.quic.server import RoomServer  # needs the `rooms` extra

    server = RoomServer(saves, save_every, lambda text: print(strftime("%H:%M:%S"), text, file=sys.stderr, flush=True))
    print(invitation := await server.open(address, advertise), flush=True)
    reach = "Only this machine can connect; see --listen." if invitation.address.is_loopback else "Its port is UDP."
    print(
        f"That is the invitation. {reach} Ctrl+C stops the server, and its rooms are kept.", file=sys.stderr, flush=True
    )
    await server.serve()
