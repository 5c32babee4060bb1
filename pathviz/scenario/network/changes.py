"""What can happen to the lab's network and its peers, at the start or on the way."""

from typing import Annotated

from msgspec import Meta, Struct

from pathviz.scenario.network.settings import CONDITIONS, MOST_PEERS, condition_values

LONGEST_FREEZE, MOST_CHATTER = 600_000, 1_000_000  # ms, and bytes
Id = Annotated[int, Meta(ge=1, le=MOST_PEERS)]


class _Change(Struct, frozen=True, omit_defaults=True, tag_field="do"):
    pass


class Tune(_Change, frozen=True, tag="tune"):
    """Settings of links, machines and the protocol. With no peer named, it is for all."""

    values: dict[str, float]
    condition: str = ""  # that the values go on top of
    peer: Id | None = None  # its machine, and its links both ways
    to: Id | None = None  # only the link from the peer to this one
    both_ways: bool = False

    @property
    def settings(self) -> dict[str, float]:
        return {**(condition_values(self.condition) if self.condition in CONDITIONS else {}), **self.values}

    def bears_on(self, sender: int, receiver: int) -> bool:
        if self.to is None:
            return self.peer in (None, sender, receiver)
        return (sender, receiver) == (self.peer, self.to) or (
            self.both_ways and (receiver, sender) == (self.peer, self.to)
        )


class Partition(_Change, frozen=True, tag="partition"):
    """It cuts these off from the rest, in place of any partition before. With none, it heals."""

    peers: tuple[Id, ...]


class Crash(_Change, frozen=True, tag="crash"):
    peer: Id


class Leave(_Change, frozen=True, tag="leave"):
    """With a goodbye."""

    peer: Id


class Freeze(_Change, frozen=True, tag="freeze"):
    """One slow frame."""

    peer: Id
    ms: Annotated[float, Meta(ge=0, le=LONGEST_FREEZE)]


class Chatter(_Change, frozen=True, tag="chatter"):
    """A command of this size that does nothing."""

    peer: Id
    bytes: Annotated[int, Meta(ge=0, le=MOST_CHATTER)]


Change = Tune | Partition | Crash | Leave | Freeze | Chatter
