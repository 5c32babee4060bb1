"""One QUIC connection: datagrams for lockstep, and one stream of notes.

The dialler compares the certificate with the fingerprint that it was given, and only then sends the secret. Until that
has been checked, the listener says nothing.
"""

import asyncio
import hmac
import logging
import ssl
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from aioquic.asyncio.protocol import QuicConnectionProtocol
from aioquic.quic import events
from aioquic.quic.configuration import QuicConfiguration
from aioquic.quic.congestion.base import register_congestion_control
from aioquic.quic.congestion.reno import RenoCongestionControl
from aioquic.quic.connection import QuicConnection
from aioquic.quic.exceptions import ConnectionStateError, DatagramFrameCapacityError
from aioquic.quic.packet_builder import QuicSentPacket

from pathviz.errors import printable
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.rooms import notes
from pathviz.multiplayer.rooms.post import Letter, Offence
from pathviz.multiplayer.rooms.quic.identity import Identity, fingerprint_of, signer

CID_BYTES, LARGEST_DATAGRAM = 8, 1100
REFUSED = 1  # the code of a close after which there is no use in dialling again
_LENGTH, _LARGEST_HELLO = 4, 4096  # bytes
_RATE, _BURST = 1000, 6000  # messages a second, and at once: enough for the largest recording
_MOST_WAITING = 300  # datagrams
_SILENCE = 8  # seconds, after which a connection is given up
_LEAST_WINDOW = 16 * 1200  # bytes

logging.getLogger("quic").addHandler(logging.NullHandler())  # or a stranger's packets would be printed


class _Floored(RenoCongestionControl):
    """Reno takes all loss for congestion. At 10% its window is so small that a turn's datagrams wait for seconds."""

    def on_packets_lost(self, *, now: float, packets: Iterable[QuicSentPacket]) -> None:
        super().on_packets_lost(now=now, packets=packets)
        self.congestion_window = max(self.congestion_window, _LEAST_WINDOW)


register_congestion_control("floored", _Floored)


@dataclass
class Office:
    """What the links of one participant, or one server, have in common."""

    identity: Identity
    secret: bytes
    is_server: bool = False
    timeouts: float = 1
    inbox: deque[Letter] = field(default_factory=deque)
    has_mail: asyncio.Event = field(default_factory=asyncio.Event)
    banned: dict[bytes, str] = field(default_factory=dict)
    refusals: dict[bytes, str] = field(default_factory=dict)  # by those that were dialled

    def deliver(self, sender: bytes, content: bytes | notes.Note | Offence) -> None:
        self.inbox.append(Letter(sender, content, monotonic()))
        self.has_mail.set()

    def ban(self, peer: bytes, offence: str) -> None:
        if peer not in self.banned:
            self.banned[peer] = offence
            self.deliver(peer, Offence(offence))

    def configuration(self, is_client: bool) -> QuicConfiguration:
        return QuicConfiguration(
            is_client=is_client,
            alpn_protocols=["pathviz"],
            congestion_control_algorithm="floored",
            connection_id_length=CID_BYTES,
            idle_timeout=_SILENCE * self.timeouts,
            max_datagram_frame_size=2**16 - 1,
            verify_mode=ssl.CERT_NONE,  # in favour of the fingerprint
            certificate=None if is_client else self.identity.certificate,
            private_key=None if is_client else self.identity.key,
        )


class Link(QuicConnectionProtocol):
    def __init__(self, quic: QuicConnection, office: Office, address: Any, peer: bytes = b"") -> None:
        """A dialler knows its peer. A listener learns it from the hello."""
        super().__init__(quic)
        self.office, self.address, self.peer, self.is_dialler = office, address, peer, bool(peer)
        self.ids, self.is_greeted, self.is_closed, self.is_to_a_server = {quic.host_cid}, False, False, False
        self.opened_at = self.heard_at = self.sent_at = self._counted_at = monotonic()
        self._stream, self._allowance = bytearray(), float(_BURST)

    @property
    def is_usable(self) -> bool:
        return self.is_greeted and not self.is_closed

    def send(self, content: bytes | notes.Note) -> None:
        """A datagram that would wait long is dropped, as a router would. aioquic's queue has no bound of its own."""
        quic, self.sent_at = self.quic_connection, monotonic()
        if self.is_closed or quic.is_closing():
            return
        with suppress(ConnectionStateError, DatagramFrameCapacityError):  # the peer's own doing
            if not isinstance(content, bytes):
                quic.send_stream_data(0, len(data := notes.encode(content)).to_bytes(_LENGTH) + data)
            elif len(quic._datagrams_pending) < _MOST_WAITING:
                quic.send_datagram_frame(content)
        self._transmit_soon()

    def keep_alive(self) -> None:
        self.sent_at = monotonic()
        self.quic_connection.send_ping(0)
        self._transmit_soon()

    def hang_up(self, refusal: str = "") -> None:
        if not self.is_closed:
            self.is_closed = True
            self.close(REFUSED if refusal else 0, refusal[:300])

    def quic_event_received(self, event: events.QuicEvent) -> None:
        try:
            match event:
                case events.ConnectionIdIssued():
                    self.ids.add(event.connection_id)
                case events.ConnectionIdRetired():
                    self.ids.discard(event.connection_id)
                case events.ConnectionTerminated():
                    if event.error_code == REFUSED and event.frame_type is None and self.peer and not self.is_closed:
                        self._note_refusal(printable(event.reason_phrase[:300]))
                    self.is_closed, self.ids = True, set()
                case _ if not self.is_closed:
                    self._take(event)
        except ProtocolError as error:
            if self.is_greeted:
                self.office.ban(self.peer, str(error))
            self.hang_up(f"you were dropped: {error}" if self.is_greeted else str(error))

    def _note_refusal(self, reason: str) -> None:
        self.office.refusals[self.peer] = reason

    def _take(self, event: events.QuicEvent) -> None:
        self.heard_at, identity = monotonic(), self.office.identity
        if isinstance(event, events.HandshakeCompleted) and self.is_dialler:
            if [*map(fingerprint_of, event.peer_certificates[:1])] != [self.peer]:
                self._note_refusal("its certificate is not the one in the invitation, so the secret was not sent")
                self.hang_up()
            self.send(notes.Hello(self.office.secret, notes.ENGINE_VERSION, identity.encoded, identity.sign(self.peer)))
        elif isinstance(event, events.DatagramFrameReceived):
            self._count()
            if len(event.data) > LARGEST_DATAGRAM:
                raise ProtocolError("a packet is too large")
            if self.is_greeted:
                self.office.deliver(self.peer, event.data)
        elif isinstance(event, events.StreamDataReceived) and not event.stream_id and not event.end_stream:
            self._stream += event.data
            self._read_notes()
        elif isinstance(event, events.StreamDataReceived | events.StreamReset | events.StopSendingReceived):
            raise ProtocolError("it opened or closed a stream")

    def _read_notes(self) -> None:
        stream = self._stream
        while len(stream) >= _LENGTH and not self.is_closed:
            end = _LENGTH + int.from_bytes(stream[:_LENGTH])
            if end > (notes.LARGEST_NOTE if self.is_greeted else _LARGEST_HELLO):
                raise ProtocolError("a message is too large")
            if len(stream) < end:
                return
            self._count()
            note = notes.decode(notes.NOTES, bytes(stream[_LENGTH:end]))
            del stream[:end]
            if not self.is_greeted:
                self._greet(note)
            elif isinstance(note, notes.Hello | notes.Greeting):
                raise ProtocolError("it repeated its hello")
            else:
                self.office.deliver(self.peer, note)

    def _greet(self, note: notes.Note) -> None:
        office = self.office
        if self.is_dialler and isinstance(note, notes.Greeting):
            self.is_greeted, self.is_to_a_server = True, note.is_server
            return
        if self.is_dialler or not isinstance(note, notes.Hello) or not hmac.compare_digest(note.secret, office.secret):
            raise ProtocolError("the invitation's secret is wrong")
        if note.engine != notes.ENGINE_VERSION:
            raise ProtocolError(f"the engines differ: it has {notes.ENGINE_VERSION}, and you have {note.engine}")
        if (peer := signer(note.certificate, note.signature, office.identity.fingerprint)) is None:
            raise ProtocolError("the hello's signature is wrong")
        if peer in office.banned:
            raise ProtocolError(f"you were dropped: {office.banned[peer]}")
        self.peer, self.is_greeted = peer, True
        self.send(notes.Greeting(office.is_server))

    def _count(self) -> None:
        """A server passes on what many send, so it is not counted."""
        earned, self._counted_at = (self.heard_at - self._counted_at) * _RATE, self.heard_at
        self._allowance = min(self._allowance + earned, _BURST) - (not self.is_to_a_server)
        if self._allowance < 0:
            raise ProtocolError(f"it sends over {_RATE:,} messages a second")
