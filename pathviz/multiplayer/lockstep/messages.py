"""The messages between lockstep peers, in MessagePack. Decoding checks every type and range."""

from typing import Annotated

from msgspec import DecodeError, Meta, Struct, msgpack

from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.scenario.network.settings import MOST_PEERS
from pathviz.timeline.network import HitchCause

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


class _LockstepStruct(Struct, frozen=True, array_like=True):
    pass


class PeerOrder(_LockstepStruct, frozen=True):
    """A command, which only the game can decode. Each author numbers its orders in rising order."""

    author: Count
    serial: Count
    command: Annotated[bytes, Meta(max_length=LARGEST_COMMAND)]


class Blame(_LockstepStruct, frozen=True):
    """The longest delay that a message met on its way."""

    ms: Millis = 0
    cause: HitchCause = HitchCause.LATENCY
    peer: Count = 0


class TurnOrder(_LockstepStruct, frozen=True, tag=0):
    """An order in one peer's input for a turn."""

    turn: Count
    peer: PeerId
    index: Count
    order: PeerOrder


class TurnEnd(_LockstepStruct, frozen=True, tag=1):
    """The last message of a peer's input for a turn. The peer sends it when it finishes the turn two earlier."""

    turn: Count
    peer: PeerId
    orders: Count
    digest: Annotated[bytes, Meta(max_length=32)]  # the hash of the peer's state
    ping: Millis  # the peer's worst ping
    frame: Millis
    members: Count  # how many members the peer counts
    sent: Millis  # on the clock of the last peer that forwarded the message
    blame: Blame


TurnEntry = TurnOrder | TurnEnd


class ApprovalRequest(_LockstepStruct, frozen=True, tag=2):
    """A request that the server approve an order."""

    order: PeerOrder
    was_accepted: bool  # by an earlier server


class ApprovalReply(_LockstepStruct, frozen=True, tag=3):
    serial: Count
    objection: Reason  # empty if the order is accepted


class Ping(_LockstepStruct, frozen=True, tag=4):
    sent: Millis


class Pong(_LockstepStruct, frozen=True, tag=5):
    sent: Millis
    held: Millis


class PingRow(_LockstepStruct, frozen=True, tag=6):
    """A peer's pings, for the host to gather."""

    pings: Pings


class PingMatrix(_LockstepStruct, frozen=True, tag=7):
    rows: Annotated[dict[PeerId, Pings], _FEW]


class Reachability(_LockstepStruct, frozen=True, tag=8):
    quiet: Peers  # briefly silent: the host should forward their turns to the sender
    lost: Peers  # silent for so long that they count as gone


class MembershipReport(_LockstepStruct, frozen=True, tag=9):
    """The peers that the sender still counts as members, and all that it knows of the open turns."""

    members: Peers
    departed: Peers  # the peers that said goodbye
    last_turns: LastTurns
    entries: list[TurnEntry]


class MembershipDecision(_LockstepStruct, frozen=True, tag=10):
    """The host's decision on the last turn in which each removed peer takes part."""

    members: Peers
    last_turns: LastTurns
    entries: list[TurnEntry]


class Dropped(_LockstepStruct, frozen=True, tag=11):
    """A notice that the sender continues without the receiver."""


class Goodbye(_LockstepStruct, frozen=True, tag=12):
    reason: Reason


LatencyMessage = Ping | Pong | PingRow | PingMatrix
MembershipMessage = Reachability | MembershipReport | MembershipDecision | Dropped | Goodbye
Message = TurnEntry | ApprovalRequest | ApprovalReply | LatencyMessage | MembershipMessage
encode = msgpack.encode
_DECODER = msgpack.Decoder(Message)


def decode(data: bytes) -> Message:
    try:
        message: Message = _DECODER.decode(data)
    except (DecodeError, UnicodeError) as error:
        raise ProtocolError(f"a message makes no sense: {error}") from None
    return message
