"""The parts that both methods of state replication share: the unit record, the connection and the base class."""

from abc import ABC, abstractmethod
from collections import deque
from typing import NamedTuple

import numpy as np

from pathviz.multiplayer.lab.simulated_network import SimulatedLink
from pathviz.multiplayer.lockstep.channel import Channel
from pathviz.records import Array, Floats
from pathviz.scenario.network.settings import LinkSettings, Remote, Switches

UNIT_RECORD = np.dtype([("id", "<u4"), ("place", "<f4", 2), ("velocity", "<f2", 2)])  # NaN place if it is gone
_NONCE = 0x72656D6F7465


class ServerState(NamedTuple):
    """The server's state at one tick. The arrays are indexed by unit id."""

    time: float
    positions: Floats  # NaN for a unit that is not on the map
    velocities: Floats
    view: tuple[float, float, float, float]  # the rectangle on the client's screen
    events: int  # the number of events inside the view
    last_order: int  # the serial number of the last client order that has run

    def records(self) -> Array:
        units = np.zeros(len(self.positions), UNIT_RECORD)
        units["id"], units["place"], units["velocity"] = np.arange(len(units)), self.positions, self.velocities
        return units


class ClientConnection:
    def __init__(self, seed: str, now: float) -> None:
        self.server, self.client = Channel(_NONCE, now), Channel(_NONCE, now)
        self._sent: deque[tuple[float, int]] = deque()  # time and size of the last second's packets to the client
        self._down, self._up = SimulatedLink(f"{seed} down"), SimulatedLink(f"{seed} up")

    @property
    def bandwidth(self) -> int:
        return sum(size for _, size in self._sent)

    def configure(self, down: LinkSettings, up: LinkSettings, switches: Switches) -> None:
        self._down.settings, self._up.settings, self.client.uses_mask = down, up, switches.mask

    def to_client(self, now: float) -> list[bytes]:
        while self._sent and self._sent[0][0] <= now - 1:
            self._sent.popleft()
        return self._transmit(self.server, self._down, self.client, now)

    def to_server(self, now: float) -> list[bytes]:
        return self._transmit(self.client, self._up, self.server, now)

    def _transmit(self, sender: Channel, link: SimulatedLink, receiver: Channel, now: float) -> list[bytes]:
        for packet in sender.poll(now):
            link.send(packet.data, now)
            if sender is self.server:
                self._sent.append((now, len(packet.data)))
        return [one.message for data, at in link.arrivals(now + 1e-3) for one in receiver.receive(data, min(at, now))]


def padded(array: Array, length: int, fill: float) -> Array:
    if len(array) >= length:
        return array
    return np.concatenate([array, np.full((length - len(array), *array.shape[1:]), fill, array.dtype)])


class Replicator(ABC):
    """A method of sending state. One object plays both the server's part and the client's."""

    top_speed: float  # how fast a ghost may catch up, as a multiple of its unit's speed

    def __init__(self, connection: ClientConnection, remote: Remote) -> None:
        self.connection, self.remote = connection, remote
        self.stamps: Floats = np.zeros(0)  # the server's time for what the client knows of each unit
        self.last_order = 0  # the last order that the client knows to have run

    @abstractmethod
    def step(self, state: ServerState) -> tuple[Floats, Floats]:
        """Runs one tick, and returns the client's estimate of each unit's position and velocity."""

    @abstractmethod
    def columns(self) -> dict[str, Array]:
        """Returns this method's extra per-unit columns, for the overlays."""

    @abstractmethod
    def figures(self) -> dict[str, float]: ...
