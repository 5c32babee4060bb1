"""The options for hosting or joining a room, from the command line or the window."""

import getpass
import math
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from re import fullmatch, sub
from unicodedata import normalize

from pathviz.errors import InputError, printable, quoted
from pathviz.formats.output import Output
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.rooms.invitation import LOOPBACK, ROOM_NAME, Address, Invitation, TurnServer
from pathviz.multiplayer.rooms.messages import LONGEST_NAME
from pathviz.scenario.network.settings import LINK_SETTINGS, PROTOCOL_SETTINGS, Arrangement, LinkSettings, Values
from pathviz.scenario.scenario import Scenario

PERFECT_LINK = LinkSettings(delay=0, bandwidth=LINK_SETTINGS["bandwidth"].high)  # adds nothing to a real link
REAL_LINK_SETTINGS = {name: one for name, one in (LINK_SETTINGS | PROTOCOL_SETTINGS).items() if name != "relayed"}
_EVERYWHERE = ("0.0.0.0", "::")


def default_name() -> str:
    with suppress(OSError, KeyError):
        return printable(getpass.getuser())[:LONGEST_NAME]
    return "guest"


def room_name_for(title: str) -> str:
    plain = normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    return sub(r"[^a-z0-9]+", "-", plain).strip("-")[:40] or "room"


def advertised(listening: Address, given: Address | None) -> Address:
    """Returns the address to put in an invitation."""
    if given is None and listening.host in _EVERYWHERE:
        raise InputError(
            f"{listening.host} is no address to invite anyone to. Add --advertise with the one they should use"
        )
    return listening if given is None else Address(given.host, given.port or listening.port)


@dataclass(frozen=True)
class RoomOptions:
    """The settings of one participant. `content` hosts a room, `invitation` joins one, and both host on a server."""

    name: str
    content: Scenario | Recording | None = None
    invitation: Invitation | None = None
    time: float = math.inf  # the time in a recording at which the room begins
    room: str = ""  # on a server
    arrangement: Arrangement = Arrangement.PEER_TO_PEER
    listen: Address | None = None
    advertise: Address | None = None
    turn: TurnServer | None = None
    network: Values = field(default_factory=dict)  # simulated conditions to add to the real links
    record: Output | None = None
    keep: Path | None = None  # the folder for a desync's recordings

    def __post_init__(self) -> None:
        if not 0 < len(self.name) <= LONGEST_NAME or not self.name.isprintable():
            raise InputError(f"a name is 1 to {LONGEST_NAME} printable letters, not {quoted(self.name)}")
        if self.room and not fullmatch(ROOM_NAME, self.room):
            raise InputError(f"a room's name is up to 40 of a-z, 0-9, - and _, not {quoted(self.room)}")
        if self.room and self.invitation is None:
            raise InputError("only a server's rooms have names")
        advertised(self.listen or Address(LOOPBACK), self.advertise)
