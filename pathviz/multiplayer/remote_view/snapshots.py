"""Replication by reliable, whole snapshots. The client queues them, and plays faster when many are waiting."""

import struct
from collections import deque
from typing import NamedTuple

import numpy as np

from pathviz.multiplayer.remote_view.replicator import UNIT_RECORD, ClientConnection, Replicator, ServerState, padded
from pathviz.records import Array, Floats
from pathviz.scenario.network.settings import Remote

EVERY = 0.1  # seconds
_HEADER = struct.Struct("<dI")  # time, last order


def drain_interval(waiting: int, before: float) -> float:
    """Returns the seconds per snapshot. With 10 to 15 waiting, the previous interval stays, but is at least 0.05."""
    if waiting > 30:
        return 0.033
    return 0.05 if waiting > 15 else EVERY if waiting < 10 else max(before, 0.05)


class _ReceivedSnapshot(NamedTuple):
    time: float
    last_order: int
    positions: Floats


class SnapshotReplicator(Replicator):
    top_speed = 4

    def __init__(self, connection: ClientConnection, remote: Remote) -> None:
        super().__init__(connection, remote)
        self._queue: deque[_ReceivedSnapshot] = deque()
        self._from = self._to = _ReceivedSnapshot(np.nan, 0, np.zeros((0, 2)))
        self._interval, self._progress = EVERY, 1.0  # 0 to 1, from one snapshot to the next
        self._time = self._next_snapshot = -np.inf

    def step(self, state: ServerState) -> tuple[Floats, Floats]:
        now, count = state.time, len(state.positions)
        if now >= self._next_snapshot - 1e-6 and not self.connection.server.backlog:  # a full link skips snapshots
            self._next_snapshot = now + EVERY
            units = state.records()[~np.isnan(state.positions[:, 0])]
            self.connection.server.send(_HEADER.pack(now, state.last_order) + units.tobytes())
        self._queue += (_read(message, count) for message in self.connection.to_client(now))
        self.connection.to_server(now)
        self._drain(min(now - self._time, 1))
        self._time, self.last_order = now, self._to.last_order
        start, end = (padded(one.positions, count, np.nan) for one in (self._from, self._to))
        steps = np.nan_to_num(end - start)
        self.stamps = np.where(np.isnan(end[:, 0]), np.nan, self._to.time - (1 - self._progress) * EVERY)
        is_moving = self._progress < 1 or bool(self._queue)
        return end - steps * (1 - self._progress), steps / self._interval * (1 if is_moving else 0)

    def _drain(self, seconds: float) -> None:
        self._progress += seconds / self._interval
        while self._progress > 1 + 1e-6 and self._queue:
            spare = (self._progress - 1) * self._interval
            self._interval = drain_interval(len(self._queue), self._interval)
            self._from, self._to, self._progress = self._to, self._queue.popleft(), spare / self._interval
        self._progress = min(self._progress, 1)

    def columns(self) -> dict[str, Array]:
        return {}

    def figures(self) -> dict[str, float]:
        return {"snapshots waiting": len(self._queue)}


def _read(message: bytes, count: int) -> _ReceivedSnapshot:
    units, positions = np.frombuffer(message, UNIT_RECORD, offset=_HEADER.size), np.full((count, 2), np.nan)
    positions[units["id"]] = units["place"]
    time, last_order = _HEADER.unpack_from(message)
    return _ReceivedSnapshot(time, last_order, positions)
