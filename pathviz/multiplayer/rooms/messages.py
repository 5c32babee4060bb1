"""A room's messages outside lockstep, in MessagePack. Decoding checks every type and range.

No message names a path. Tags and field names are sent, so changing one needs a new PROTOCOL.
"""

from typing import Annotated, TypeVar

from msgspec import DecodeError, Meta, Struct, field, msgpack

from pathviz.errors import printable
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.lockstep.messages import Count, PeerId, Peers, Reason
from pathviz.multiplayer.rooms.invitation import FINGERPRINT_BYTES, ROOM_NAME, Address
from pathviz.scenario.network.settings import MOST_PEERS, Arrangement
from pathviz.sim.version import HASHING, REVISION

PROTOCOL = 3
ENGINE_VERSION = f"revision {REVISION} ({HASHING.layout[:8]}, protocol {PROTOCOL})"
PIECE_BYTES, LARGEST_MESSAGE = 2**16, 2**17  # bytes
LONGEST_NAME, MOST_ROOMS, MOST_RUNS_SELECTED = 32, 64, 80
SLOWEST, FASTEST = 1 / 16, 16.0

Fingerprint = Annotated[bytes, Meta(min_length=FINGERPRINT_BYTES, max_length=FINGERPRINT_BYTES)]
Name = Annotated[str, Meta(min_length=1, max_length=LONGEST_NAME)]
RoomName = Annotated[str, Meta(pattern=rf"\A({ROOM_NAME})?\Z")]
Coordinate = Annotated[float, Meta(ge=-1e6, le=1e6)]
Ticks = Annotated[float, Meta(ge=0, le=1e12)]
Speed = Annotated[float, Meta(ge=SLOWEST, le=FASTEST)]
UnitId = Annotated[int, Meta(ge=0, le=2**24)]
Decoded = TypeVar("Decoded")


class Contact(Struct, frozen=True):
    """A participant's fingerprint and addresses. In a server's room, a contact has no addresses."""

    fingerprint: Fingerprint
    address: Address | None = None
    relay: Address | None = None

    def __post_init__(self) -> None:
        if not all(one is None or one.is_numeric for one in (self.address, self.relay)):
            raise ValueError("a contact has numeric addresses, so that nobody is made to look up a name")


class Member(Struct, frozen=True):
    name: Name
    contact: Contact

    def __post_init__(self) -> None:
        if printable(self.name) != self.name:
            raise ValueError("a name is plain text")


class SharedState(Struct, frozen=True):
    """A room's whole state, except for its run. Every participant has the same, and it is part of the hash."""

    members: Annotated[dict[PeerId, Member], Meta(min_length=1, max_length=MOST_PEERS)]
    arrangement: Arrangement
    last_id: PeerId = 1
    epoch: Count = field(default=0, name="sitting")
    position: Ticks = 0.0  # of the shared playhead
    speed: Speed = 1.0
    is_playing: bool = False
    has_started: bool = False

    @property
    def host(self) -> int:
        return min(self.members)


class Presence(Struct, frozen=True, array_like=True):
    """A participant's cursor and selection. Presence is sent unreliably, and is not part of the game."""

    cursor: tuple[Coordinate, Coordinate] | None = None
    selection: Annotated[tuple[tuple[UnitId, UnitId], ...], Meta(max_length=MOST_RUNS_SELECTED)] = ()  # first and last
    alone_at: Ticks | None = None  # seconds, if the participant has left the shared position
    relayed: Peers = frozenset()  # the peers that the participant reaches through TURN


class _TaggedMessage(Struct, frozen=True, tag=True):
    pass


# The first message on a connection, and its answer. Never change these: two versions use them to name each other.


class Hello(_TaggedMessage, frozen=True):
    secret: Annotated[bytes, Meta(max_length=64)]
    engine: Annotated[str, Meta(max_length=100)]
    certificate: Annotated[bytes, Meta(max_length=2000)]
    signature: Annotated[bytes, Meta(max_length=200)]  # signs the listener's fingerprint, against replays


class Greeting(_TaggedMessage, frozen=True):
    is_server: bool


# Joining.


class JoinRequest(_TaggedMessage, frozen=True, tag="Knock"):
    """A newcomer's request to join, repeated until the host answers."""

    member: Member
    attempt: Count


class Redirect(_TaggedMessage, frozen=True):
    host: Contact


class FilePiece(_TaggedMessage, frozen=True, tag="Piece"):
    """A part of a recording's file. A piece at offset 0 starts the transfer again."""

    offset: Count
    data: Annotated[bytes, Meta(min_length=1, max_length=PIECE_BYTES)]


class RecordingSent(_TaggedMessage, frozen=True, tag="Offer"):
    """A notice that the whole recording so far has been sent."""


class Ready(_TaggedMessage, frozen=True):
    """The answer to `RecordingSent`."""


class Welcome(_TaggedMessage, frozen=True):
    """A notice that the rest of the recording has been sent, and that the room is waiting for the newcomer."""

    state: SharedState = field(name="standing")


class Rejection(_TaggedMessage, frozen=True, tag="Refusal"):
    reason: Reason


# After a desync.


class Hashes(_TaggedMessage, frozen=True):
    digests: Annotated[dict[PeerId, Annotated[bytes, Meta(max_length=32)]], Meta(max_length=MOST_PEERS)]


# With a server.


class ListRooms(_TaggedMessage, frozen=True, tag="Survey"):
    pass


class RoomSummary(Struct, frozen=True):
    name: RoomName
    participants: Count
    seconds: Ticks  # the length of the room's save


class RoomList(_TaggedMessage, frozen=True, tag="Listing"):
    rooms: Annotated[list[RoomSummary], Meta(max_length=MOST_ROOMS)]


class Enter(_TaggedMessage, frozen=True):
    room: RoomName  # "" means the first room that is not full
    is_new: bool


class Entered(_TaggedMessage, frozen=True):
    """The answer to `Enter`. If there is no host, the receiver opens the room, from any save that came first."""

    room: RoomName
    host: Fingerprint | None
    save_every: Annotated[float, Meta(ge=0.1, le=1e6)]


class ReportHost(_TaggedMessage, frozen=True, tag="Follow"):
    """A notice that the sender is playing, and of who its host is."""

    host: Fingerprint


class Forwarded(_TaggedMessage, frozen=True, tag="Parcel"):
    """A message that the server passes on. `other` is the receiver on the way in, and the sender on the way out."""

    other: Fingerprint
    message: bytes = field(name="note")


class BlockPeer(_TaggedMessage, frozen=True, tag="Shun"):
    """A request that the server pass on nothing more from another participant."""

    other: Fingerprint


class SaveRoom(_TaggedMessage, frozen=True, tag="Save"):
    """A request that the server save the recording that it has received so far."""


class SaveResult(_TaggedMessage, frozen=True, tag="Saved"):
    failure: Reason


class RemoveRoom(_TaggedMessage, frozen=True, tag="Remove"):
    """A request that the server end the room and delete its save."""


ToServer = ListRooms | Enter | ReportHost | Forwarded | BlockPeer | SaveRoom | RemoveRoom
_FromServer = RoomList | Entered | SaveResult
_Joining = JoinRequest | Redirect | FilePiece | RecordingSent | Ready | Welcome | Rejection
RoomMessage = ToServer | _FromServer | _Joining | Hello | Greeting | Hashes
encode = msgpack.encode
MESSAGES, PRESENCES = msgpack.Decoder[RoomMessage](RoomMessage), msgpack.Decoder(Presence)


def decode(decoder: msgpack.Decoder[Decoded], data: bytes) -> Decoded:
    try:
        return decoder.decode(data)
    except (DecodeError, UnicodeError, RecursionError) as error:
        raise ProtocolError(f"a message makes no sense: {printable(str(error)[:200])}") from None
