"""State sent reliably, as whole snapshots, which the client queues and plays faster when many are waiting."""

import struct
from collections import deque
from typing import NamedTuple

import numpy as np

from pathviz.multiplayer.remote_view.feed import WIRED, Feed, Line, Truth, grown
from pathviz.records import Array, Floats
from pathviz.scenario.network.settings import Remote

EVERY = 0.1  # seconds
_HEADER = struct.Struct("<dI")  # time, last order


def drain_interval(waiting: int, before: float) -> float:
    """From 10 to 15 it keeps its pace, but for the fastest."""
    if waiting > 30:
        return 0.033
    return 0.05 if waiting > 15 else EVERY if waiting < 10 else max(before, 0.05)


class _Snapshot(NamedTuple):
    time: float
    last_order: int
    places: Floats


class SnapshotFeed(Feed):
    top_speed = 4

    def __init__(self, line: Line, remote: Remote) -> None:
        super().__init__(line, remote)
        self._queue: deque[_Snapshot] = deque()
        self._from = self._to = _Snapshot(np.nan, 0, np.zeros((0, 2)))
        self._interval, self._share = EVERY, 1.0  # of the way from one snapshot to the next
        self._time = self._next_snapshot = -np.inf

    def step(self, truth: Truth) -> tuple[Floats, Floats]:
        now, count = truth.time, len(truth.places)
        if now >= self._next_snapshot - 1e-6 and not self.line.server.backlog:  # a full line has some left out
            self._next_snapshot = now + EVERY
            units = truth.wired()[~np.isnan(truth.places[:, 0])]
            self.line.server.send(_HEADER.pack(now, truth.last_order) + units.tobytes())
        self._queue += (_read(message, count) for message in self.line.to_client(now))
        self.line.to_server(now)
        self._drain(min(now - self._time, 1))
        self._time, self.last_order = now, self._to.last_order
        start, end = (grown(one.places, count, np.nan) for one in (self._from, self._to))
        steps = np.nan_to_num(end - start)
        self.stamps = np.where(np.isnan(end[:, 0]), np.nan, self._to.time - (1 - self._share) * EVERY)
        return end - steps * (1 - self._share), steps / self._interval * (self._share < 1 or bool(self._queue))

    def _drain(self, seconds: float) -> None:
        self._share += seconds / self._interval
        while self._share > 1 + 1e-6 and self._queue:
            spare, self._interval = (self._share - 1) * self._interval, drain_interval(len(self._queue), self._interval)
            self._from, self._to, self._share = self._to, self._queue.popleft(), spare / self._interval
        self._share = min(self._share, 1)

    def columns(self) -> dict[str, Array]:
        return {}

    def figures(self) -> dict[str, float]:
        return {"snapshots waiting": len(self._queue)}


def _read(message: bytes, count: int) -> _Snapshot:
    units, places = np.frombuffer(message, WIRED, offset=_HEADER.size), np.full((count, 2), np.nan)
    places[units["id"]] = units["place"]
    time, last_order = _HEADER.unpack_from(message)
    return _Snapshot(time, last_order, places)
