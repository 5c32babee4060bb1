"""The state of the network's panels."""

from dataclasses import dataclass, field
from weakref import WeakSet

from pathviz.multiplayer.statistics import Hitch
from pathviz.sources.source import Source


@dataclass
class NetworkState:
    peer: str = "2"  # that the user plays as
    link: tuple[int, int] | None = None  # whose settings are shown
    is_for_all: bool = True  # or else they are that peer's
    hitch: Hitch | None = None  # in the packet diagram
    feels_stalls: bool = False
    felt_to: float = 0  # the time up to which stalls have been felt
    stall_left: float = 0  # seconds
    checked: WeakSet[Source] = field(default_factory=WeakSet)  # the runs that have been checked for a desync

    def peer_among(self, peers: int) -> int:
        return min(int(self.peer), peers) if self.peer in map(str, range(1, 100)) else 1
