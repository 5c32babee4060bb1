"""State sent unreliably, a budget of objects to a packet, by priorities that accumulate.

Each unit's priority grows at the rate at which it should be sent, and a packet takes the highest of those that have
reached 1. So a unit of no interest waits long, but never for ever. One whose packet is not acknowledged is due again.
Events take what room is left, and are sent once or not at all.
"""

import struct

import numpy as np

from pathviz.multiplayer.remote_view.feed import WIRED, Feed, Line, Truth, grown
from pathviz.records import Array, Floats
from pathviz.scenario.network.settings import Remote

_HIGHEST, _LOWEST = 4.0, 0.1  # updates a second
_NEAR = 16  # tiles from the middle of the view, beyond which the rate falls
_UNSEEN, _STILL = 0.25, 0.25  # what is left of the rate out of view, and for a unit that stands
_PACKET_EVERY, _LOST_AFTER = 0.05, 0.3  # seconds; the second is on top of a round trip
_HEADER, _EVENT = struct.Struct("<IdIH"), bytes(12)  # number, time, last order, events
_ACKS = 32  # packets in an acknowledgement


def rates_of(truth: Truth) -> Floats:
    (x, y, width, height), places = truth.view, np.nan_to_num(truth.places)
    offsets = np.abs(places - (x + width / 2, y + height / 2))
    rates = _HIGHEST / np.maximum(np.hypot(*offsets.T) / _NEAR, 1)
    rates *= np.where((offsets <= (width / 2, height / 2)).all(axis=1), 1, _UNSEEN)
    return np.asarray(np.maximum(rates * np.where(truth.velocities.any(axis=1), 1, _STILL), _LOWEST))


class PriorityFeed(Feed):
    top_speed = 2

    def __init__(self, line: Line, remote: Remote) -> None:
        super().__init__(line, remote)
        # The server's.
        self._priorities, self._rates, self._is_due = np.zeros(0), np.zeros(0), np.zeros(0, bool)
        self._sent, self._in_flight = np.zeros(0, WIRED), dict[int, tuple[float, Array]]()
        self._number = self._events = self._events_waiting = 0
        self._time = self._next_packet = -np.inf
        # The client's.
        self._known, self._heard_at, self._received = np.zeros(0, WIRED), np.zeros(0), list[int]()
        self._events_seen = 0

    def step(self, truth: Truth) -> tuple[Floats, Floats]:
        now, units = truth.time, truth.wired()
        self._make_room(len(units))
        self._accumulate(truth, units)
        if now >= self._next_packet - 1e-6:
            self._next_packet = max(self._next_packet, now - _PACKET_EVERY) + _PACKET_EVERY
            self._send(truth, units)
        if packets := self.line.to_client(now):
            for packet in packets:
                self._receive(packet, now)
            self.line.client.send_unreliably(np.array(self._received, "<u4").tobytes())
        self._take_acks(self.line.to_server(now), now)
        ages, longest = now - self._heard_at, self.remote.extrapolation / 1000
        velocities = self._known["velocity"].astype(np.float64)
        places = self._known["place"] + velocities * np.minimum(ages, longest)[:, None]
        return places, velocities * (ages < longest)[:, None]

    def columns(self) -> dict[str, Array]:
        return {"priority": self._rates}

    def figures(self) -> dict[str, float]:
        waiting = int(np.count_nonzero(self._is_due & (self._priorities >= 1)))
        return {"objects overdue": waiting, "events not seen": self._events - self._events_seen}

    def _make_room(self, count: int) -> None:
        if (more := count - len(self._sent)) > 0:
            unknown = np.zeros(more, WIRED)
            unknown["place"] = np.nan
            self._sent, self._known = np.concatenate([self._sent, unknown]), np.concatenate([self._known, unknown])
            self._priorities, self._is_due = grown(self._priorities, count, 1), grown(self._is_due, count, True)
            self._heard_at, self.stamps = grown(self._heard_at, count, 0), grown(self.stamps, count, np.nan)

    def _accumulate(self, truth: Truth, units: Array) -> None:
        """A unit that has not changed saves up no more than its next turn."""
        seconds, self._time, self._rates = min(truth.time - self._time, 1), truth.time, rates_of(truth)
        self._is_due |= (units.view("<u4") != self._sent.view("<u4")).reshape(-1, WIRED.itemsize // 4).any(axis=1)
        self._priorities = np.minimum(self._priorities + self._rates * seconds, np.where(self._is_due, np.inf, 1))
        self._events, self._events_waiting = self._events + truth.events, self._events_waiting + truth.events

    def _send(self, truth: Truth, units: Array) -> None:
        budget, ready = int(self.remote.budget), np.flatnonzero(self._is_due & (self._priorities >= 1 - 1e-9))
        ids = ready[np.lexsort((-self._rates[ready], -self._priorities[ready]))[:budget]]
        events, self._events_waiting = min(self._events_waiting, budget - len(ids)), 0
        self._sent[ids], self._is_due[ids] = units[ids], False
        self._priorities[ids] = np.minimum(self._priorities[ids] - 1, self._rates[ids] * _PACKET_EVERY)
        self._number += 1
        self._in_flight[self._number] = truth.time, ids
        header = _HEADER.pack(self._number, truth.time, truth.last_order, events)
        self.line.server.send_unreliably(header + _EVENT * events + units[ids].tobytes())

    def _receive(self, packet: bytes, now: float) -> None:
        number, time, last_order, events = _HEADER.unpack_from(packet)
        if number in self._received:
            return
        units = np.frombuffer(packet, WIRED, offset=_HEADER.size + events * len(_EVENT))
        units = units[~(self.stamps[units["id"]] >= time)]
        self._known[units["id"]], self.stamps[units["id"]], self._heard_at[units["id"]] = units, time, now
        self._received, self.last_order = [*self._received[1 - _ACKS :], number], max(self.last_order, last_order)
        self._events_seen += events

    def _take_acks(self, messages: list[bytes], now: float) -> None:
        for message in messages:
            for number in np.frombuffer(message, "<u4").tolist():
                self._in_flight.pop(number, None)
        overdue = now - self.line.server.round_trip - _LOST_AFTER
        for number in [number for number, (time, _) in self._in_flight.items() if time < overdue]:
            ids = self._in_flight.pop(number)[1]
            self._is_due[ids] = True
            self._priorities[ids] = np.maximum(self._priorities[ids], 1)
