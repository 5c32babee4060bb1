"""A QUIC connection: datagrams for lockstep, and one stream for the room's messages.

The dialler compares the certificate with the fingerprint that it was given, and only then sends the secret. The
listener sends nothing until it has checked the secret.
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
from pathviz.multiplayer.rooms import messages
from pathviz.multiplayer.rooms.quic.identity import Identity, fingerprint_of, signer
from pathviz.multiplayer.rooms.transport import Incoming, Violation

CID_BYTES, LARGEST_DATAGRAM = 8, 1100
REFUSED = 1  # the error code of a close that means: do not dial again
_LENGTH, _LARGEST_HELLO = 4, 4096  # bytes
_RATE, _BURST = 1000, 6000  # messages a second, and at once: enough for the largest recording
_MOST_WAITING = 300  # datagrams
_SILENCE = 8  # seconds, after which a connection is given up
_LEAST_WINDOW = 16 * 1200  # bytes

logging.getLogger("quic").addHandler(logging.NullHandler())  # or aioquic would print a stranger's bad packets


class _RenoWithFloor(RenoCongestionControl):
    """Reno with a minimum window. At 10% loss, plain Reno's window makes a turn's datagrams wait for seconds."""

    def on_packets_lost(self, *, now: float, packets: Iterable[QuicSentPacket]) -> None:
        super().on_packets_lost(now=now, packets=packets)
        self.congestion_window = max(self.congestion_window, _LEAST_WINDOW)


register_congestion_control("floored", _RenoWithFloor)


@dataclass
class LinkContext:
    """The state that all the links of one participant, or of one server, share."""

    identity: Identity
    secret: bytes
    is_server: bool = False
    timeouts: float = 1
    inbox: deque[Incoming] = field(default_factory=deque)
    has_incoming: asyncio.Event = field(default_factory=asyncio.Event)
    banned: dict[bytes, str] = field(default_factory=dict)
    refusals: dict[bytes, str] = field(default_factory=dict)  # the reason that each dialled peer gave

    def deliver(self, sender: bytes, content: bytes | messages.RoomMessage | Violation) -> None:
        self.inbox.append(Incoming(sender, content, monotonic()))
        self.has_incoming.set()

    def ban(self, peer: bytes, violation: str) -> None:
        if peer not in self.banned:
            self.banned[peer] = violation
            self.deliver(peer, Violation(violation))

    def configuration(self, is_client: bool) -> QuicConfiguration:
        return QuicConfiguration(
            is_client=is_client,
            alpn_protocols=["pathviz"],
            congestion_control_algorithm="floored",
            connection_id_length=CID_BYTES,
            idle_timeout=_SILENCE * self.timeouts,
            max_datagram_frame_size=2**16 - 1,
            verify_mode=ssl.CERT_NONE,  # the fingerprint is checked instead
            certificate=None if is_client else self.identity.certificate,
            private_key=None if is_client else self.identity.key,
        )


class QuicLink(QuicConnectionProtocol):
    def __init__(self, quic: QuicConnection, context: LinkContext, address: Any, peer: bytes = b"") -> None:
        """A dialler passes its `peer`. A listener learns its peer from the `Hello`."""
        super().__init__(quic)
        self.context, self.address, self.peer, self.is_dialler = context, address, peer, bool(peer)
        self.ids, self.is_authenticated, self.is_closed, self.is_to_a_server = {quic.host_cid}, False, False, False
        self.opened_at = self.heard_at = self.sent_at = self._counted_at = monotonic()
        self._stream, self._allowance = bytearray(), float(_BURST)

    @property
    def is_usable(self) -> bool:
        return self.is_authenticated and not self.is_closed

    def send(self, content: bytes | messages.RoomMessage) -> None:
        """Sends a message or a datagram. A datagram is dropped if many wait, since aioquic's queue has no limit."""
        quic, self.sent_at = self.quic_connection, monotonic()
        if self.is_closed or quic.is_closing():
            return
        with suppress(ConnectionStateError, DatagramFrameCapacityError):  # caused by the peer
            if not isinstance(content, bytes):
                quic.send_stream_data(0, len(data := messages.encode(content)).to_bytes(_LENGTH) + data)
            elif len(quic._datagrams_pending) < _MOST_WAITING:
                quic.send_datagram_frame(content)
        self._transmit_soon()

    def keep_alive(self) -> None:
        self.sent_at = monotonic()
        self.quic_connection.send_ping(0)
        self._transmit_soon()

    def disconnect(self, refusal: str = "") -> None:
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
                        self._record_refusal(printable(event.reason_phrase[:300]))
                    self.is_closed, self.ids = True, set()
                case _ if not self.is_closed:
                    self._handle(event)
        except ProtocolError as error:
            if self.is_authenticated:
                self.context.ban(self.peer, str(error))
            self.disconnect(f"you were dropped: {error}" if self.is_authenticated else str(error))

    def _record_refusal(self, reason: str) -> None:
        self.context.refusals[self.peer] = reason

    def _handle(self, event: events.QuicEvent) -> None:
        self.heard_at, identity = monotonic(), self.context.identity
        if isinstance(event, events.HandshakeCompleted) and self.is_dialler:
            if [*map(fingerprint_of, event.peer_certificates[:1])] != [self.peer]:
                self._record_refusal("its certificate is not the one in the invitation, so the secret was not sent")
                self.disconnect()
            self.send(
                messages.Hello(self.context.secret, messages.ENGINE_VERSION, identity.encoded, identity.sign(self.peer))
            )
        elif isinstance(event, events.DatagramFrameReceived):
            self._limit_rate()
            if len(event.data) > LARGEST_DATAGRAM:
                raise ProtocolError("a packet is too large")
            if self.is_authenticated:
                self.context.deliver(self.peer, event.data)
        elif isinstance(event, events.StreamDataReceived) and not event.stream_id and not event.end_stream:
            self._stream += event.data
            self._read_messages()
        elif isinstance(event, events.StreamDataReceived | events.StreamReset | events.StopSendingReceived):
            raise ProtocolError("it opened or closed a stream")

    def _read_messages(self) -> None:
        stream = self._stream
        while len(stream) >= _LENGTH and not self.is_closed:
            end = _LENGTH + int.from_bytes(stream[:_LENGTH])
            if end > (messages.LARGEST_MESSAGE if self.is_authenticated else _LARGEST_HELLO):
                raise ProtocolError("a message is too large")
            if len(stream) < end:
                return
            self._limit_rate()
            message = messages.decode(messages.MESSAGES, bytes(stream[_LENGTH:end]))
            del stream[:end]
            if not self.is_authenticated:
                self._authenticate(message)
            elif isinstance(message, messages.Hello | messages.Greeting):
                raise ProtocolError("it repeated its hello")
            else:
                self.context.deliver(self.peer, message)

    def _authenticate(self, message: messages.RoomMessage) -> None:
        context = self.context
        if self.is_dialler and isinstance(message, messages.Greeting):
            self.is_authenticated, self.is_to_a_server = True, message.is_server
            return
        if (
            self.is_dialler
            or not isinstance(message, messages.Hello)
            or not hmac.compare_digest(message.secret, context.secret)
        ):
            raise ProtocolError("the invitation's secret is wrong")
        if message.engine != messages.ENGINE_VERSION:
            raise ProtocolError(f"the engines differ: it has {messages.ENGINE_VERSION}, and you have {message.engine}")
        if (peer := signer(message.certificate, message.signature, context.identity.fingerprint)) is None:
            raise ProtocolError("the hello's signature is wrong")
        if peer in context.banned:
            raise ProtocolError(f"you were dropped: {context.banned[peer]}")
        self.peer, self.is_authenticated = peer, True
        self.send(messages.Greeting(context.is_server))

    def _limit_rate(self) -> None:
        """Counts a message against the rate limit. A server is exempt, since it forwards for many participants."""
        earned, self._counted_at = (self.heard_at - self._counted_at) * _RATE, self.heard_at
        self._allowance = min(self._allowance + earned, _BURST) - (0 if self.is_to_a_server else 1)
        if self._allowance < 0:
            raise ProtocolError(f"it sends over {_RATE:,} messages a second")
