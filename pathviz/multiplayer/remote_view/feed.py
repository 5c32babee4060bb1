"""What the two ways of sending state share: a unit on the wire, a line to the client, and what the client knows."""

from abc import ABC, abstractmethod
from collections import deque
from typing import NamedTuple

import numpy as np

from pathviz.multiplayer.lab.simulated_network import Way
from pathviz.multiplayer.lockstep.channel import Channel
from pathviz.records import Array, Floats
from pathviz.scenario.network.settings import LinkSettings, Remote, Switches

WIRED = np.dtype([("id", "<u4"), ("place", "<f4", 2), ("velocity", "<f2", 2)])  # a unit that is gone has no place
_NONCE = 0x72656D6F7465


class Truth(NamedTuple):
    """What the server has at one tick. Its arrays are by id."""

    time: float
    places: Floats  # NaN for a unit that is not on the map
    velocities: Floats
    view: tuple[float, float, float, float]  # the client's
    events: int  # how many happened in that view
    last_order: int  # the serial number of the client's last that has been run

    def wired(self) -> Array:
        units = np.zeros(len(self.places), WIRED)
        units["id"], units["place"], units["velocity"] = np.arange(len(units)), self.places, self.velocities
        return units


class Line:
    def __init__(self, seed: str, now: float) -> None:
        self.server, self.client = Channel(_NONCE, now), Channel(_NONCE, now)
        self._sent: deque[tuple[float, int]] = deque()  # to the client, in the last second
        self._down, self._up = Way(f"{seed} down"), Way(f"{seed} up")

    @property
    def bandwidth(self) -> int:
        return sum(size for _, size in self._sent)

    def match(self, down: LinkSettings, up: LinkSettings, switches: Switches) -> None:
        self._down.link, self._up.link, self.client.uses_mask = down, up, switches.mask

    def to_client(self, now: float) -> list[bytes]:
        while self._sent and self._sent[0][0] <= now - 1:
            self._sent.popleft()
        return self._carry(self.server, self._down, self.client, now)

    def to_server(self, now: float) -> list[bytes]:
        return self._carry(self.client, self._up, self.server, now)

    def _carry(self, sender: Channel, way: Way, receiver: Channel, now: float) -> list[bytes]:
        for packet in sender.poll(now):
            way.send(packet.data, now)
            self._sent += [(now, len(packet.data))] * (sender is self.server)
        return [one.message for data, at in way.arrivals(now + 1e-3) for one in receiver.receive(data, min(at, now))]


def grown(array: Array, length: int, fill: float) -> Array:
    if len(array) >= length:
        return array
    return np.concatenate([array, np.full((length - len(array), *array.shape[1:]), fill, array.dtype)])


class Feed(ABC):
    """Both ends."""

    top_speed: float  # at which its client may show a unit that is catching up, over the unit's own

    def __init__(self, line: Line, remote: Remote) -> None:
        self.line, self.remote = line, remote
        self.stamps: Floats = np.zeros(0)  # the server's time for what the client knows of each unit
        self.last_order = 0  # as the client knows it

    @abstractmethod
    def step(self, truth: Truth) -> tuple[Floats, Floats]:
        """Returns where the client takes each unit to be, and how fast it takes it to be going."""

    @abstractmethod
    def columns(self) -> dict[str, Array]:
        """Anything of its own to show of each unit."""

    @abstractmethod
    def figures(self) -> dict[str, float]: ...
