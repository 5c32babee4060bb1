"""Replication by priority accumulator: each unreliable packet carries the most urgent units, up to a budget.

Each unit's priority grows at the rate at which it should be sent, and a packet takes the highest of those that have
reached 1. A unit of little interest waits long, but never for ever. A unit whose packet is not acknowledged is due
again. Events take the space that is left, and are sent once or not at all.
"""

import struct

import numpy as np

from pathviz.multiplayer.remote_view.replicator import UNIT_RECORD, ClientConnection, Replicator, ServerState, padded
from pathviz.records import Array, Floats
from pathviz.scenario.network.settings import Remote

_HIGHEST, _LOWEST = 4.0, 0.1  # updates a second
_NEAR = 16  # tiles from the middle of the view, beyond which the rate falls
_UNSEEN, _STILL = 0.25, 0.25  # factors on the rate of a unit that is out of view, or standing
_PACKET_EVERY, _LOST_AFTER = 0.05, 0.3  # seconds; the second is on top of a round trip
_HEADER, _EVENT = struct.Struct("<IdIH"), bytes(12)  # number, time, last order, events
_ACKS = 32  # packets in an acknowledgement


def rates_of(state: ServerState) -> Floats:
    (x, y, width, height), positions = state.view, np.nan_to_num(state.positions)
    offsets = np.abs(positions - (x + width / 2, y + height / 2))
    rates = _HIGHEST / np.maximum(np.hypot(*offsets.T) / _NEAR, 1)
    rates *= np.where((offsets <= (width / 2, height / 2)).all(axis=1), 1, _UNSEEN)
    return np.asarray(np.maximum(rates * np.where(state.velocities.any(axis=1), 1, _STILL), _LOWEST))


class PriorityReplicator(Replicator):
    top_speed = 2

    def __init__(self, connection: ClientConnection, remote: Remote) -> None:
        super().__init__(connection, remote)
        # The server's state.
        self._priorities, self._rates, self._is_due = np.zeros(0), np.zeros(0), np.zeros(0, bool)
        self._sent, self._in_flight = np.zeros(0, UNIT_RECORD), dict[int, tuple[float, Array]]()
        self._number = self._events = self._events_waiting = 0
        self._time = self._next_packet = -np.inf
        # The client's state.
        self._known, self._heard_at, self._received = np.zeros(0, UNIT_RECORD), np.zeros(0), list[int]()
        self._events_seen = 0

    def step(self, state: ServerState) -> tuple[Floats, Floats]:
        now, units = state.time, state.records()
        self._grow_arrays(len(units))
        self._accumulate(state, units)
        if now >= self._next_packet - 1e-6:
            self._next_packet = max(self._next_packet, now - _PACKET_EVERY) + _PACKET_EVERY
            self._send(state, units)
        if packets := self.connection.to_client(now):
            for packet in packets:
                self._receive(packet, now)
            self.connection.client.send_unreliably(np.array(self._received, "<u4").tobytes())
        self._take_acks(self.connection.to_server(now), now)
        ages, longest = now - self._heard_at, self.remote.extrapolation / 1000
        velocities = self._known["velocity"].astype(np.float64)
        positions = self._known["place"] + velocities * np.minimum(ages, longest)[:, None]
        return positions, velocities * (ages < longest)[:, None]

    def columns(self) -> dict[str, Array]:
        return {"priority": self._rates}

    def figures(self) -> dict[str, float]:
        waiting = int(np.count_nonzero(self._is_due & (self._priorities >= 1)))
        return {"objects overdue": waiting, "events not seen": self._events - self._events_seen}

    def _grow_arrays(self, count: int) -> None:
        if (more := count - len(self._sent)) > 0:
            unknown = np.zeros(more, UNIT_RECORD)
            unknown["place"] = np.nan
            self._sent, self._known = np.concatenate([self._sent, unknown]), np.concatenate([self._known, unknown])
            self._priorities, self._is_due = padded(self._priorities, count, 1), padded(self._is_due, count, True)
            self._heard_at, self.stamps = padded(self._heard_at, count, 0), padded(self.stamps, count, np.nan)

    def _accumulate(self, state: ServerState, units: Array) -> None:
        """Raises the priorities. An unchanged unit stops at 1, so that it cannot save up several updates."""
        seconds = min(state.time - self._time, 1)
        self._time = state.time
        self._rates = rates_of(state)
        self._is_due |= (units.view("<u4") != self._sent.view("<u4")).reshape(-1, UNIT_RECORD.itemsize // 4).any(axis=1)
        self._priorities = np.minimum(self._priorities + self._rates * seconds, np.where(self._is_due, np.inf, 1))
        self._events = self._events + state.events
        self._events_waiting = self._events_waiting + state.events

    def _send(self, state: ServerState, units: Array) -> None:
        budget, ready = int(self.remote.budget), np.flatnonzero(self._is_due & (self._priorities >= 1 - 1e-9))
        ids = ready[np.lexsort((-self._rates[ready], -self._priorities[ready]))[:budget]]
        events, self._events_waiting = min(self._events_waiting, budget - len(ids)), 0
        self._sent[ids], self._is_due[ids] = units[ids], False
        self._priorities[ids] = np.minimum(self._priorities[ids] - 1, self._rates[ids] * _PACKET_EVERY)
        self._number += 1
        self._in_flight[self._number] = state.time, ids
        header = _HEADER.pack(self._number, state.time, state.last_order, events)
        self.connection.server.send_unreliably(header + _EVENT * events + units[ids].tobytes())

    def _receive(self, packet: bytes, now: float) -> None:
        number, time, last_order, events = _HEADER.unpack_from(packet)
        if number in self._received:
            return
        units = np.frombuffer(packet, UNIT_RECORD, offset=_HEADER.size + events * len(_EVENT))
        units = units[~(self.stamps[units["id"]] >= time)]
        self._known[units["id"]], self.stamps[units["id"]], self._heard_at[units["id"]] = units, time, now
        self._received, self.last_order = [*self._received[1 - _ACKS :], number], max(self.last_order, last_order)
        self._events_seen += events

    def _take_acks(self, messages: list[bytes], now: float) -> None:
        for message in messages:
            for number in np.frombuffer(message, "<u4").tolist():
                self._in_flight.pop(number, None)
        overdue = now - self.connection.server.round_trip - _LOST_AFTER
        for number in [number for number, (time, _) in self._in_flight.items() if time < overdue]:
            ids = self._in_flight.pop(number)[1]
            self._is_due[ids] = True
            self._priorities[ids] = np.maximum(self._priorities[ids], 1)
