"""Reliable messages between two peers, over packets that may be lost, repeated, reordered or damaged.

Messages are joined into a stream, which is cut into numbered packets. The receiver asks for each resend:

    sender    0   1   2   3             1   2        heartbeat: next is 4
              |   x   x   |           ↗ |   |
    receiver  0           3  request 011    1 2 3

A lost last packet leaves no gap to notice, so heartbeats give the next number, and come quickly while any data is
unacknowledged.
"""

import math
from collections import deque
from typing import NamedTuple

from pathviz.multiplayer.lockstep.packets import PAYLOAD, Packet, PacketKind, pack, unpack

LARGEST_MESSAGE = 8 * 2**20
_LENGTH_BYTES, _MASK_BITS = 4, 64
_WINDOW = 256  # packets that may be unacknowledged
_HEARTBEAT, _PROBE, _COPY_GAP = 0.25, 0.06, 0.015  # seconds
_RETRY_ROUND_TRIPS, _RETRY_MARGIN = 1.2, 0.03  # a request is repeated after round trips plus seconds


class ProtocolError(Exception):
    """The other end sent something that no correct peer would send."""


class ReceivedMessage(NamedTuple):
    message: bytes
    is_reliable: bool
    packet: Packet  # the packet whose arrival completed the message


class OutgoingPacket(NamedTuple):
    kind: PacketKind
    data: bytes
    label: int | None = None  # the turn of the packet's first message that has one, for the packet diagram


class Channel:
    """A peer's end of a connection. Pass each arriving packet to `receive`, and send what `poll` returns."""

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
        self._requested: set[int] = set()
        self._doubled_up_to = 0  # the bytes of `_unsent` that end with a message to be sent twice
        self._copies: deque[tuple[float, int]] = deque()
        # Receiving.
        self._stream, self._out_of_order = bytearray(), dict[int, bytes]()
        self._expected = self._announced = 0
        self._asked_at: dict[int, float] = {}
        self._owes_ack = False

    @property
    def backlog(self) -> int:
        """The number of bytes that have not been sent even once."""
        return len(self._unsent)

    @property
    def is_flushed(self) -> bool:
        return not self._unsent and not self._unacked

    def send(self, message: bytes, twice: bool = False, label: int | None = None) -> None:
        self._label = self._label if self._label is not None and self._unsent else label
        self._unsent += len(message).to_bytes(_LENGTH_BYTES) + message
        if twice:
            self._doubled_up_to = len(self._unsent)

    def send_unreliably(self, message: bytes) -> None:
        self._unreliable.append(message)

    def receive(self, data: bytes, now: float) -> list[ReceivedMessage]:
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
        if packet.kind is PacketKind.UNRELIABLE:
            return [ReceivedMessage(packet.payload, False, packet)]
        if packet.kind is PacketKind.REQUEST:
            mask = int.from_bytes(packet.payload)
            self._requested.update(packet.ack + bit for bit in range(_MASK_BITS) if mask >> bit & 1)
        return self._take_data(packet) if packet.kind <= PacketKind.RESEND else []

    def _note_times(self, packet: Packet, now: float) -> None:
        if packet.stamp < self._echo:
            return
        self._echo, self._heard_at = packet.stamp, now
        if self.answered_at < (sent_at := packet.echo / 1000) <= now:
            sample = max(now - sent_at - packet.held / 1000, 0)
            self.answered_at = sent_at
            self.round_trip += (sample - self.round_trip) / (8 if self.round_trip else 1)

    def _take_data(self, packet: Packet) -> list[ReceivedMessage]:
        self._owes_ack = True
        if packet.sequence >= self._expected:
            self._out_of_order[packet.sequence] = packet.payload
        while self._expected in self._out_of_order:
            self._stream += self._out_of_order.pop(self._expected)
            self._asked_at.pop(self._expected, None)
            self._expected += 1
        deliveries, stream = [], self._stream
        while len(stream) >= _LENGTH_BYTES:
            if (end := _LENGTH_BYTES + int.from_bytes(stream[:_LENGTH_BYTES])) > LARGEST_MESSAGE:
                raise ProtocolError("a message is too large")
            if len(stream) < end:
                break
            deliveries.append(ReceivedMessage(bytes(stream[_LENGTH_BYTES:end]), True, packet))
            del stream[:end]
        return deliveries

    def poll(self, now: float) -> list[OutgoingPacket]:
        out = []
        if self._requested or self._copies:
            out += self._resends(now)
        while self._unsent and len(self._unacked) < _WINDOW:
            out.append(self._next_data_packet(now))
        if self._unreliable:
            out += [self._packet(PacketKind.UNRELIABLE, now, self._next, message) for message in self._unreliable]
            self._unreliable.clear()
        if self._expected < self._announced and (mask := self._missing_mask(now)):
            out.append(self._packet(PacketKind.REQUEST, now, self._next, mask.to_bytes(_MASK_BITS // 8)))
        if now - self._sent_at >= (_PROBE if self._unacked or self._owes_ack else _HEARTBEAT):
            out.append(self._packet(PacketKind.HEARTBEAT, now, self._next))
        return out

    def _resends(self, now: float) -> list[OutgoingPacket]:
        due = [(PacketKind.RESEND, number) for number in sorted(self._requested)]
        self._requested.clear()
        while self._copies and self._copies[0][0] <= now:
            due.append((PacketKind.COPY, self._copies.popleft()[1]))
        return [self._packet(kind, now, n, *self._unacked[n]) for kind, n in due if n in self._unacked]

    def _next_data_packet(self, now: float) -> OutgoingPacket:
        number, payload = self._next, bytes(self._unsent[:PAYLOAD])
        del self._unsent[:PAYLOAD]
        if 0 < self._doubled_up_to <= PAYLOAD:
            self._copies.append((now + _COPY_GAP, number))
        self._doubled_up_to = max(self._doubled_up_to - PAYLOAD, 0)
        self._unacked[number], self._next = (payload, self._label), number + 1
        return self._packet(PacketKind.DATA, now, number, payload, self._label)

    def _missing_mask(self, now: float) -> int:
        mask, asked_before = 0, now - self.round_trip * _RETRY_ROUND_TRIPS - _RETRY_MARGIN
        for bit in range(min(self._announced - self._expected, _MASK_BITS if self.uses_mask else 1)):
            number = self._expected + bit
            if number not in self._out_of_order and self._asked_at.get(number, -math.inf) <= asked_before:
                self._asked_at[number] = now
                mask |= 1 << bit
        return mask

    def _packet(
        self, kind: PacketKind, now: float, sequence: int, payload: bytes = b"", label: int | None = None
    ) -> OutgoingPacket:
        self._sent_at, self._owes_ack = now, False
        held = min(max(int((now - self._heard_at) * 1000), 0), 0xFFFF)
        packet = Packet(kind, int(now * 1000), self._echo, held, self._expected, sequence, payload)
        return OutgoingPacket(kind, pack(packet, self._nonce), label)
