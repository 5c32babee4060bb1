"""What peers say to each other, in MessagePack. Decoding checks every type and range."""

from typing import Annotated

from msgspec import DecodeError, Meta, Struct, msgpack

from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.scenario.network.settings import MOST_PEERS
from pathviz.timeline.network import Cause

SCRIPT = 0  # the author of the orders that a scenario's script gives
PeerId = Annotated[int, Meta(ge=1, le=2**16)]
Count = Annotated[int, Meta(ge=0, le=2**48)]
Millis = Annotated[int, Meta(ge=0, le=2**32)]
Reason = Annotated[str, Meta(max_length=1000)]
_FEW = Meta(max_length=MOST_PEERS)
Peers = Annotated[frozenset[PeerId], _FEW]
Pings = Annotated[dict[PeerId, Millis | None], _FEW]  # None is no answer
LastTurns = Annotated[dict[PeerId, Annotated[int, Meta(ge=-1, le=2**48)]], _FEW]
LARGEST_COMMAND = 2**20


class _Message(Struct, frozen=True, array_like=True):
    pass


class Order(_Message, frozen=True):
    """A command, which only the game can read. An author's serial numbers rise."""

    author: Count
    serial: Count
    command: Annotated[bytes, Meta(max_length=LARGEST_COMMAND)]


class Blame(_Message, frozen=True):
    """The longest delay that a message met on its way."""

    ms: Millis = 0
    cause: Cause = Cause.LATENCY
    peer: Count = 0


class Given(_Message, frozen=True, tag=0):
    """One of the orders in a peer's share of a turn."""

    turn: Count
    peer: PeerId
    index: Count
    order: Order


class End(_Message, frozen=True, tag=1):
    """The end of a peer's share of a turn. It is sent when the turn two before is over."""

    turn: Count
    peer: PeerId
    orders: Count
    digest: Annotated[bytes, Meta(max_length=32)]  # of its state when it sent this
    ping: Millis  # its worst
    frame: Millis
    members: Count  # how many it counts
    sent: Millis  # on the clock of whoever passed it on last
    blame: Blame


Fact = Given | End


class Request(_Message, frozen=True, tag=2):
    """To a server."""

    order: Order
    was_accepted: bool  # by a server that has gone since


class Verdict(_Message, frozen=True, tag=3):
    serial: Count
    objection: Reason  # none, if it is accepted


class Ping(_Message, frozen=True, tag=4):
    sent: Millis


class Pong(_Message, frozen=True, tag=5):
    sent: Millis
    held: Millis


class Row(_Message, frozen=True, tag=6):
    """A peer's pings, for the host to gather."""

    pings: Pings


class Matrix(_Message, frozen=True, tag=7):
    rows: Annotated[dict[PeerId, Pings], _FEW]


class Hearing(_Message, frozen=True, tag=8):
    faint: Peers  # whose turns the host should forward to the sender
    lost: Peers


class Roll(_Message, frozen=True, tag=9):
    """Who the sender takes to be left, and all that it knows of the turns that are open."""

    members: Peers
    departed: Peers  # with a goodbye
    last_turns: LastTurns
    facts: list[Fact]


class Decree(_Message, frozen=True, tag=10):
    """The host's word on the last turn in which each of the others takes part."""

    members: Peers
    last_turns: LastTurns
    facts: list[Fact]


class Dropped(_Message, frozen=True, tag=11):
    """The sender goes on without the receiver."""


class Goodbye(_Message, frozen=True, tag=12):
    reason: Reason


Message = Given | End | Request | Verdict | Ping | Pong | Row | Matrix | Hearing | Roll | Decree | Dropped | Goodbye
encode = msgpack.encode
_DECODER = msgpack.Decoder(Message)


def decode(data: bytes) -> Message:
    try:
        message: Message = _DECODER.decode(data)
    except (DecodeError, UnicodeError) as error:
        raise ProtocolError(f"a message makes no sense: {error}") from None
    return message
