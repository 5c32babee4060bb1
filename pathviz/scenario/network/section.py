"""The `network` section of a scenario: the peers, their links, and the events during the game."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from msgspec import Meta

from pathviz.scenario.commands import Command
from pathviz.scenario.network.changes import Change, Id, Partition, Tune
from pathviz.scenario.network.settings import FEWEST_PEERS, MOST_PEERS, Arrangement, Remote


@dataclass(frozen=True)
class PlayerCommand:
    """A command that a player gives."""

    peer: int
    command: Command
    is_alone: bool = False  # it runs at once on that peer only, which causes a desync on purpose


class ControlKind(StrEnum):
    PAUSE = "pause"
    RESUME = "resume"
    STEP = "step"  # pause, and take one tick
    FORK = "fork"  # everyone goes back, and plays on from there


@dataclass(frozen=True)
class Control:
    """A pause, resume, step or fork. It is sent to the other peers like a command."""

    peer: Id
    verb: ControlKind
    back_to: Annotated[float, Meta(ge=0, le=1e12)] = 0  # the time of a fork


NetworkAction = Change | PlayerCommand | Control


@dataclass(frozen=True)
class ScheduledEvent:
    time: float  # on the wall clock, since the game began
    what: NetworkAction


@dataclass(frozen=True)
class NetworkInput:
    """An event that the user caused during a run, and the tick that was on screen then."""

    tick: int
    scheduled_event: ScheduledEvent


@dataclass(frozen=True)
class Network:
    peers: Annotated[int, Meta(ge=FEWEST_PEERS, le=MOST_PEERS)] = FEWEST_PEERS
    arrangement: Arrangement = Arrangement.PEER_TO_PEER
    setup: tuple[Tune, ...] = ()
    events: tuple[ScheduledEvent, ...] = ()
    remote: Remote | None = None

    @property
    def highest_peer(self) -> int:
        """The highest peer number that the setup, the events or the remote view name."""
        actions = (*self.setup, *(one.what for one in self.events))
        return max([*map(highest_peer_in, actions), self.remote.client if self.remote else 0])


def highest_peer_in(action: NetworkAction) -> int:
    """Returns the highest peer number that an action names, or 0."""
    if isinstance(action, Partition):
        return max(action.peers, default=0)
    return max(action.peer or 0, action.to or 0) if isinstance(action, Tune) else action.peer
