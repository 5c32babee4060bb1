"""What is said outside lockstep, in MessagePack. Decoding checks every type and range, and no note names a path."""

from typing import Annotated, TypeVar

from msgspec import DecodeError, Meta, Struct, msgpack

from pathviz.errors import printable
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.lockstep.messages import Count, PeerId, Peers, Reason
from pathviz.multiplayer.rooms.invitation import FINGERPRINT_BYTES, ROOM_NAME, Address
from pathviz.scenario.network.settings import MOST_PEERS, Arrangement
from pathviz.sim.version import HASHING, REVISION

PROTOCOL = 1
ENGINE_VERSION = f"revision {REVISION} ({HASHING.layout[:8]}, protocol {PROTOCOL})"
PIECE, LARGEST_NOTE = 2**16, 2**17  # bytes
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
    """How to reach a participant. In a server's room it has no addresses."""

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


class Standing(Struct, frozen=True):
    """All of a room's state but for its run. It is the same everywhere, and part of the hash."""

    members: Annotated[dict[PeerId, Member], Meta(min_length=1, max_length=MOST_PEERS)]
    arrangement: Arrangement
    last_id: PeerId = 1
    sitting: Count = 0
    position: Ticks = 0.0  # of the shared playhead
    speed: Speed = 1.0
    is_playing: bool = False
    has_started: bool = False

    @property
    def host(self) -> int:
        return min(self.members)


class Presence(Struct, frozen=True, array_like=True):
    """What a participant is looking at. It is sent unreliably, and is no part of the game."""

    cursor: tuple[Coordinate, Coordinate] | None = None
    selection: Annotated[tuple[tuple[UnitId, UnitId], ...], Meta(max_length=MOST_RUNS_SELECTED)] = ()  # first and last
    alone_at: Ticks | None = None  # in seconds, if it has left the shared position
    relayed: Peers = frozenset()  # those whom it reaches through TURN


class _Note(Struct, frozen=True, tag=True):
    pass


# The first on each connection, and its answer. They must stay readable, so that two versions can name each other.


class Hello(_Note, frozen=True):
    secret: Annotated[bytes, Meta(max_length=64)]
    engine: Annotated[str, Meta(max_length=100)]
    certificate: Annotated[bytes, Meta(max_length=2000)]
    signature: Annotated[bytes, Meta(max_length=200)]  # of the listener's fingerprint, so it is of no use elsewhere


class Greeting(_Note, frozen=True):
    is_server: bool


# Coming in.


class Knock(_Note, frozen=True):
    """It is repeated until it is answered."""

    member: Member
    attempt: Count


class Redirect(_Note, frozen=True):
    host: Contact


class Piece(_Note, frozen=True):
    """Of a recording's file. One at the start begins the copy again."""

    offset: Count
    data: Annotated[bytes, Meta(min_length=1, max_length=PIECE)]


class Offer(_Note, frozen=True):
    """That is the recording so far."""


class Ready(_Note, frozen=True):
    pass


class Welcome(_Note, frozen=True):
    """That is the rest of it, and the room waits."""

    standing: Standing


class Refusal(_Note, frozen=True):
    reason: Reason


# After a desync.


class Hashes(_Note, frozen=True):
    digests: Annotated[dict[PeerId, Annotated[bytes, Meta(max_length=32)]], Meta(max_length=MOST_PEERS)]


# With a server.


class Survey(_Note, frozen=True):
    pass


class Listed(Struct, frozen=True):
    name: RoomName
    participants: Count
    seconds: Ticks  # that its save holds


class Listing(_Note, frozen=True):
    rooms: Annotated[list[Listed], Meta(max_length=MOST_ROOMS)]


class Enter(_Note, frozen=True):
    room: RoomName  # none is the first that is open
    is_new: bool


class Entered(_Note, frozen=True):
    """With no host, the room is the receiver's to open, from the pieces that came first if there were any."""

    room: RoomName
    host: Fingerprint | None
    save_every: Annotated[float, Meta(ge=0.1, le=1e6)]


class Follow(_Note, frozen=True):
    """The sender is in the game, and this is its host."""

    host: Fingerprint


class Parcel(_Note, frozen=True):
    """A note to another participant, or from one."""

    other: Fingerprint
    note: bytes


class Shun(_Note, frozen=True):
    """Nothing more from this participant is to be passed to the sender."""

    other: Fingerprint


class Save(_Note, frozen=True):
    """The pieces so far."""


class Saved(_Note, frozen=True):
    failure: Reason


class Remove(_Note, frozen=True):
    """The room is ended."""


ToServer = Survey | Enter | Follow | Parcel | Shun | Save | Remove
Note = (
    ToServer
    | Listing
    | Entered
    | Saved
    | Hello
    | Greeting
    | Knock
    | Redirect
    | Piece
    | Offer
    | Ready
    | Welcome
    | Refusal
    | Hashes
)
encode = msgpack.encode
NOTES, PRESENCES = msgpack.Decoder[Note](Note), msgpack.Decoder(Presence)


def decode(decoder: msgpack.Decoder[Decoded], data: bytes) -> Decoded:
    try:
        return decoder.decode(data)
    except (DecodeError, UnicodeError, RecursionError) as error:
        raise ProtocolError(f"a message makes no sense: {printable(str(error)[:200])}") from None
