"""Changes to the simulated network and its peers, at the start of a game or during it."""

from typing import Annotated

from msgspec import Meta, Struct

from pathviz.scenario.network.settings import CONDITIONS, MOST_PEERS, condition_values

LONGEST_FREEZE, MOST_CHATTER = 600_000, 1_000_000  # ms, and bytes
Id = Annotated[int, Meta(ge=1, le=MOST_PEERS)]


class _NetworkChange(Struct, frozen=True, omit_defaults=True, tag_field="do"):
    pass


class Tune(_NetworkChange, frozen=True, tag="tune"):
    """Changes settings of links, machines or the protocol. If it names no peer, it applies to all."""

    values: dict[str, float]
    condition: str = ""  # named settings, which `values` override
    peer: Id | None = None  # applies to this peer's machine, and to its links both ways
    to: Id | None = None  # only the link from the peer to this one
    both_ways: bool = False

    @property
    def settings(self) -> dict[str, float]:
        return {**(condition_values(self.condition) if self.condition in CONDITIONS else {}), **self.values}

    def affects_link(self, sender: int, receiver: int) -> bool:
        """True if the change applies to the link from the sender to the receiver."""
        if self.to is None:
            return self.peer in (None, sender, receiver)
        return (sender, receiver) == (self.peer, self.to) or (
            self.both_ways and (receiver, sender) == (self.peer, self.to)
        )


class Partition(_NetworkChange, frozen=True, tag="partition"):
    """Cuts these peers off from the rest, and ends any earlier partition. An empty list heals the network."""

    peers: tuple[Id, ...]


class Crash(_NetworkChange, frozen=True, tag="crash"):
    """A peer stops without telling the others."""

    peer: Id


class Leave(_NetworkChange, frozen=True, tag="leave"):
    """A peer tells the others that it is leaving, and then stops."""

    peer: Id


class Freeze(_NetworkChange, frozen=True, tag="freeze"):
    """A peer has one frame that takes this much longer."""

    peer: Id
    ms: Annotated[float, Meta(ge=0, le=LONGEST_FREEZE)]


class Chatter(_NetworkChange, frozen=True, tag="chatter"):
    """A peer sends a command of this size that does nothing."""

    peer: Id
    bytes: Annotated[int, Meta(ge=0, le=MOST_CHATTER)]


Change = Tune | Partition | Crash | Leave | Freeze | Chatter
