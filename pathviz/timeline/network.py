"""What happens on a game's network. The fields are the keys of the trace's events of the same names."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

_MOST = 1e13
Amount = Annotated[float, Meta(ge=0, le=_MOST)]
Clock = Annotated[float, Meta(ge=-_MOST, le=_MOST)]  # seconds of real time, which goes on while the game stalls
Turn = Annotated[int, Meta(ge=0, le=2**62)]
Text = Annotated[str, Meta(max_length=2000)]
Peer = Annotated[str, Meta(max_length=100)]


class Cause(StrEnum):
    RESEND = "resend"
    LATENCY = "latency"
    FRAME = "frame"
    PATHING = "pathing"
    COMMANDS = "commands"
    SILENCE = "silence"


CAUSE_WORDS: dict[str, str] = {
    Cause.RESEND: "a resend",
    Cause.LATENCY: "a latency spike",
    Cause.FRAME: "a slow frame",
    Cause.PATHING: "a pathing spike",
    Cause.COMMANDS: "too much command data",
    Cause.SILENCE: "silence",
}


class _Event(Struct, frozen=True, gc=False, omit_defaults=True, tag_field="e"):
    pass


class TurnBegun(_Event, frozen=True, tag="turn"):
    peer: Peer
    turn: Turn
    ms: Amount
    delay_ms: Amount | None = None  # from giving a command to running it
    bytes: Amount | None = None  # that the peer sent since its last turn
    clock: Clock | None = None


class Pinged(_Event, frozen=True, tag="ping", rename={"sender": "from"}):
    sender: Peer
    to: Peer
    ms: Amount | None  # None is no answer
    relayed: bool = False


class Stalled(_Event, frozen=True, tag="stall"):
    """It is logged when it ends."""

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
        is_echo = self.culprit == self.peer and self.cause in (Cause.RESEND, Cause.LATENCY, Cause.COMMANDS)
        return f"peer {self.peer} stalled {self.ms:,.0f} ms: {self.blame}" + ", which held up the others" * is_echo


class PacketSent(_Event, frozen=True, tag="packet", rename={"sender": "from"}):
    sender: Peer
    to: Peer
    clock: Clock
    arrived: Clock | None
    kind: Text = "data"
    turn: Turn | None = None  # whose commands it carries
    bytes: Amount | None = None


class PeerChanged(_Event, frozen=True, tag="peer"):
    peer: Peer
    status: Text
    why: Text = ""

    def __str__(self) -> str:
        return f"peer {self.peer} {'is the host' if self.status == 'host' else self.status}" + (
            f": {self.why}" if self.why else ""
        )


NetworkEvent = TurnBegun | Pinged | Stalled | PacketSent | PeerChanged
NETWORK_EVENTS = ("turn", "ping", "stall", "packet", "peer")
