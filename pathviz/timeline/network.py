"""The events of a game's network. Their fields match the keys of the trace events with the same tags."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

_LARGEST = 1e13
Amount = Annotated[float, Meta(ge=0, le=_LARGEST)]
Clock = Annotated[float, Meta(ge=-_LARGEST, le=_LARGEST)]  # seconds of real time, which goes on while the game stalls
Turn = Annotated[int, Meta(ge=0, le=2**62)]
Text = Annotated[str, Meta(max_length=2000)]
Peer = Annotated[str, Meta(max_length=100)]


class HitchCause(StrEnum):
    RESEND = "resend"
    LATENCY = "latency"
    FRAME = "frame"
    PATHING = "pathing"
    COMMANDS = "commands"
    SILENCE = "silence"


CAUSE_WORDS: dict[str, str] = {
    HitchCause.RESEND: "a resend",
    HitchCause.LATENCY: "a latency spike",
    HitchCause.FRAME: "a slow frame",
    HitchCause.PATHING: "a pathing spike",
    HitchCause.COMMANDS: "too much command data",
    HitchCause.SILENCE: "silence",
}


class _NetworkStruct(Struct, frozen=True, gc=False, omit_defaults=True, tag_field="e"):
    pass


class TurnBegun(_NetworkStruct, frozen=True, tag="turn"):
    peer: Peer
    turn: Turn
    ms: Amount
    delay_ms: Amount | None = None  # from giving a command to running it
    bytes: Amount | None = None  # that the peer sent since its last turn
    clock: Clock | None = None


class Pinged(_NetworkStruct, frozen=True, tag="ping", rename={"sender": "from"}):
    sender: Peer
    to: Peer
    ms: Amount | None  # None if there was no answer
    relayed: bool = False


class Stalled(_NetworkStruct, frozen=True, tag="stall"):
    """A peer had to wait for others. The event is logged when the wait ends."""

    peer: Peer
    ms: Amount
    turn: Turn | None = None
    culprit: Peer | None = None
    cause: Text = ""
    why: Text = ""
    clock: Clock | None = None

    @property
    def blame(self) -> str:
        cause = CAUSE_WORDS.get(self.cause, self.cause) or "an unknown cause"
        return cause if self.culprit is None else f"{cause} from peer {self.culprit}"

    def __str__(self) -> str:
        text = f"peer {self.peer} stalled {self.ms:,.0f} ms: {self.blame}"
        if self.culprit == self.peer and self.cause in (HitchCause.RESEND, HitchCause.LATENCY, HitchCause.COMMANDS):
            text += ", which held up the others"
        return text


class PacketSent(_NetworkStruct, frozen=True, tag="packet", rename={"sender": "from"}):
    sender: Peer
    to: Peer
    clock: Clock
    arrived: Clock | None
    kind: Text = "data"
    turn: Turn | None = None  # the turn whose commands it carries
    bytes: Amount | None = None


class PeerChanged(_NetworkStruct, frozen=True, tag="peer"):
    peer: Peer
    status: Text
    why: Text = ""

    def __str__(self) -> str:
        text = f"peer {self.peer} {'is the host' if self.status == 'host' else self.status}"
        return f"{text}: {self.why}" if self.why else text


NetworkEvent = TurnBegun | Pinged | Stalled | PacketSent | PeerChanged
NETWORK_EVENTS = ("turn", "ping", "stall", "packet", "peer")
