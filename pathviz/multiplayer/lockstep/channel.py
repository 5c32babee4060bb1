"""Reliable messages between two peers, over packets that may be lost, repeated, reordered or damaged.

Messages are joined into a stream, which is cut into numbered packets. The sender resends nothing unasked:

    sender    0   1   2   3             1   2        heartbeat: next is 4
              |   x   x   |           ↗ |   |
    receiver  0           3  request 011    1 2 3

A lost last packet leaves no gap to notice, so heartbeats give the next number, and come quickly while any data is
unacknowledged.
"""

import math
from collections import deque
from typing import NamedTuple

from pathviz.multiplayer.lockstep.packets import PAYLOAD, Kind, Packet, pack, unpack

LARGEST_MESSAGE = 8 * 2**20
_LENGTH, _MASK_BITS = 4, 64
_WINDOW = 256  # packets that may be unacknowledged
_HEARTBEAT, _PROBE, _COPY_GAP = 0.25, 0.06, 0.015  # seconds
_PATIENCE, _SLACK = 1.2, 0.03  # a request is repeated after this many round trips, and seconds


class ProtocolError(Exception):
    """The other end sent what no correct peer would."""


class Delivery(NamedTuple):
    message: bytes
    is_reliable: bool
    by: Packet  # the one whose arrival let it through


class Outgoing(NamedTuple):
    kind: Kind
    data: bytes
    label: int | None = None  # the first among the messages that were sent together, for a diagram


class Channel:
    """One end. `receive` takes what arrives, and `poll` gives what is to be sent."""

    def __init__(self, nonce: int, now: float, uses_mask: bool = True) -> None:
        self.uses_mask = uses_mask
        self.round_trip = 0.0
        self._heard_at = self.answered_at = now  # when we sent the last packet that we know to have arrived
        self.rejected = 0
        self._nonce, self._sent_at, self._echo = nonce, -math.inf, 0
        # Sending.
        self._unsent, self._unreliable = bytearray(), list[bytes]()
        self._unacked: dict[int, tuple[bytes, int | None]] = {}
        self._label: int | None = None
        self._next = self._acked = 0
        self._wanted: set[int] = set()
        self._doubled_up_to = 0  # the bytes of `_unsent` that end with a message to be sent twice
        self._copies: deque[tuple[float, int]] = deque()
        # Receiving.
        self._stream, self._early = bytearray(), dict[int, bytes]()
        self._expected = self._announced = 0
        self._asked_at: dict[int, float] = {}
        self._owes_ack = False

    @property
    def backlog(self) -> int:
        """Bytes that have yet to be sent for the first time."""
        return len(self._unsent)

    @property
    def is_flushed(self) -> bool:
        return not self._unsent and not self._unacked

    def send(self, message: bytes, twice: bool = False, label: int | None = None) -> None:
        self._label = self._label if self._label is not None and self._unsent else label
        self._unsent += len(message).to_bytes(_LENGTH) + message
        if twice:
            self._doubled_up_to = len(self._unsent)

    def send_unreliably(self, message: bytes) -> None:
        self._unreliable.append(message)

    def receive(self, data: bytes, now: float) -> list[Delivery]:
        if (packet := unpack(data, self._nonce)) is None:
            self.rejected += 1
            return []
        if packet.ack > self._next or packet.sequence > self._expected + _WINDOW:
            raise ProtocolError("a sequence number is out of range")
        self._note_times(packet, now)
        while self._acked < packet.ack:
            del self._unacked[self._acked]
            self._acked += 1
        self._announced = max(self._announced, packet.sequence)
        if packet.kind is Kind.UNRELIABLE:
            return [Delivery(packet.payload, False, packet)]
        if packet.kind is Kind.REQUEST:
            mask = int.from_bytes(packet.payload)
            self._wanted.update(packet.ack + bit for bit in range(_MASK_BITS) if mask >> bit & 1)
        return self._take_data(packet) if packet.kind <= Kind.RESEND else []

    def _note_times(self, packet: Packet, now: float) -> None:
        if packet.stamp < self._echo:
            return
        self._echo, self._heard_at = packet.stamp, now
        if self.answered_at < (sent_at := packet.echo / 1000) <= now:
            sample = max(now - sent_at - packet.held / 1000, 0)
            self.answered_at = sent_at
            self.round_trip += (sample - self.round_trip) / (8 if self.round_trip else 1)

    def _take_data(self, packet: Packet) -> list[Delivery]:
        self._owes_ack = True
        if packet.sequence >= self._expected:
            self._early[packet.sequence] = packet.payload
        while self._expected in self._early:
            self._stream += self._early.pop(self._expected)
            self._asked_at.pop(self._expected, None)
            self._expected += 1
        deliveries, stream = [], self._stream
        while len(stream) >= _LENGTH:
            if (end := _LENGTH + int.from_bytes(stream[:_LENGTH])) > LARGEST_MESSAGE:
                raise ProtocolError("a message is too large")
            if len(stream) < end:
                break
            deliveries.append(Delivery(bytes(stream[_LENGTH:end]), True, packet))
            del stream[:end]
        return deliveries

    def poll(self, now: float) -> list[Outgoing]:
        out = []
        if self._wanted or self._copies:
            out += self._repeats(now)
        while self._unsent and len(self._unacked) < _WINDOW:
            out.append(self._cut(now))
        if self._unreliable:
            out += [self._packet(Kind.UNRELIABLE, now, self._next, message) for message in self._unreliable]
            self._unreliable.clear()
        if self._expected < self._announced and (mask := self._missing(now)):
            out.append(self._packet(Kind.REQUEST, now, self._next, mask.to_bytes(_MASK_BITS // 8)))
        if now - self._sent_at >= (_PROBE if self._unacked or self._owes_ack else _HEARTBEAT):
            out.append(self._packet(Kind.HEARTBEAT, now, self._next))
        return out

    def _repeats(self, now: float) -> list[Outgoing]:
        due = [(Kind.RESEND, number) for number in sorted(self._wanted)]
        self._wanted.clear()
        while self._copies and self._copies[0][0] <= now:
            due.append((Kind.COPY, self._copies.popleft()[1]))
        return [self._packet(kind, now, n, *self._unacked[n]) for kind, n in due if n in self._unacked]

    def _cut(self, now: float) -> Outgoing:
        number, payload = self._next, bytes(self._unsent[:PAYLOAD])
        del self._unsent[:PAYLOAD]
        if 0 < self._doubled_up_to <= PAYLOAD:
            self._copies.append((now + _COPY_GAP, number))
        self._doubled_up_to = max(self._doubled_up_to - PAYLOAD, 0)
        self._unacked[number], self._next = (payload, self._label), number + 1
        return self._packet(Kind.DATA, now, number, payload, self._label)

    def _missing(self, now: float) -> int:
        mask, asked_before = 0, now - self.round_trip * _PATIENCE - _SLACK
        for bit in range(min(self._announced - self._expected, _MASK_BITS if self.uses_mask else 1)):
            number = self._expected + bit
            if number not in self._early and self._asked_at.get(number, -math.inf) <= asked_before:
                self._asked_at[number] = now
                mask |= 1 << bit
        return mask

    def _packet(
        self, kind: Kind, now: float, sequence: int, payload: bytes = b"", label: int | None = None
    ) -> Outgoing:
        self._sent_at, self._owes_ack = now, False
        held = min(max(int((now - self._heard_at) * 1000), 0), 0xFFFF)
        packet = Packet(kind, int(now * 1000), self._echo, held, self._expected, sequence, payload)
        return Outgoing(kind, pack(packet, self._nonce), label)
