"""A scenario's network: who plays, over what, and what happens on the way."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from msgspec import Meta

from pathviz.scenario.commands import Command
from pathviz.scenario.network.changes import Change, Id, Partition, Tune
from pathviz.scenario.network.settings import FEWEST_PEERS, MOST_PEERS, Arrangement, Remote


@dataclass(frozen=True)
class Give:
    """A player's command."""

    peer: int
    command: Command
    is_alone: bool = False  # it runs at once on that peer only, which plants a desync


class ControlKind(StrEnum):
    PAUSE = "pause"
    RESUME = "resume"
    STEP = "step"  # pause, and take one tick
    FORK = "fork"  # everyone goes back, and plays on from there


@dataclass(frozen=True)
class Control:
    """It travels as a command."""

    peer: Id
    verb: ControlKind
    back_to: Annotated[float, Meta(ge=0, le=1e12)] = 0  # the time of a fork


Deed = Change | Give | Control


@dataclass(frozen=True)
class ScheduledEvent:
    time: float  # on the wall clock, since the game began
    what: Deed


@dataclass(frozen=True)
class Input:
    """What was done to a run as it went on, while it showed this tick."""

    tick: int
    happening: ScheduledEvent


@dataclass(frozen=True)
class Network:
    peers: Annotated[int, Meta(ge=FEWEST_PEERS, le=MOST_PEERS)] = FEWEST_PEERS
    arrangement: Arrangement = Arrangement.PEER_TO_PEER
    setup: tuple[Tune, ...] = ()
    events: tuple[ScheduledEvent, ...] = ()
    remote: Remote | None = None

    @property
    def highest_peer(self) -> int:
        """That it names."""
        deeds = (*self.setup, *(one.what for one in self.events))
        return max([*map(highest_in, deeds), self.remote.client if self.remote else 0])


def highest_in(deed: Deed) -> int:
    if isinstance(deed, Partition):
        return max(deed.peers, default=0)
    return max(deed.peer or 0, deed.to or 0) if isinstance(deed, Tune) else deed.peer
