"""A UDP socket or a TURN allocation, with all the QUIC connections that it dials and accepts."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any, cast

from aioquic.buffer import Buffer
from aioquic.quic.configuration import SMALLEST_MAX_DATAGRAM_SIZE
from aioquic.quic.connection import QuicConnection
from aioquic.quic.packet import QuicPacketType, pull_quic_header

from pathviz.multiplayer.lab.simulated_network import SimulatedLink
from pathviz.multiplayer.rooms.invitation import Address
from pathviz.multiplayer.rooms.quic.link import CID_BYTES, LinkContext, QuicLink
from pathviz.scenario.network import settings

_MOST_STRANGERS, _MOST_LINKS, _HELLO_WITHIN = 32, 1024, 10  # the last in seconds
_KEEP_ALIVE = 0.5  # seconds


class _LinkConditioner:
    """Adds simulated delay and loss to the real packets that go in one direction between two addresses."""

    def __init__(self, name: str, deliver: Callable[[bytes], None]) -> None:
        self._link, self._deliver = SimulatedLink(name), deliver

    def carry(self, conditions: settings.LinkSettings, data: bytes) -> None:
        self._link.settings = conditions
        if (arrival := self._link.send(data, now := monotonic())) is not None:
            asyncio.get_running_loop().call_later(arrival - now + 1e-3, self._deliver_arrivals)

    def _deliver_arrivals(self) -> None:
        for data, _ in self._link.arrivals(monotonic()):
            self._deliver(data)


class Endpoint(asyncio.DatagramProtocol):
    def __init__(self, context: LinkContext, accepts_from: Callable[[str], bool]) -> None:
        self.links: list[QuicLink] = []
        self.conditions: settings.LinkSettings | None = None  # simulated, in both directions
        self._context, self._accepts_from = context, accepts_from
        self._transport: asyncio.DatagramTransport | None = None
        self._conditioners: dict[tuple[Any, bool], _LinkConditioner] = {}

    @property
    def address(self) -> Address:
        assert self._transport is not None
        return Address(*self._transport.get_extra_info("sockname")[:2])

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.DatagramTransport, transport)

    def dial(self, address: Address, peer: bytes) -> None:
        link = self._add(QuicConnection(configuration=self._context.configuration(True)), (*address,), peer)
        link.connect(link.address)

    def punch(self, address: Address) -> None:
        """Sends a dummy packet, since a firewall or TURN server lets in only the addresses that we have sent to."""
        self._send(b"\0", (*address,))

    def maintain(self) -> None:
        now = monotonic()
        strangers = [link for link in self.links if not (link.is_authenticated or link.is_dialler or link.is_closed)]
        for link in strangers:
            if now - link.opened_at > _HELLO_WITHIN * self._context.timeouts or link in strangers[:-_MOST_STRANGERS]:
                link.disconnect()
        self.links = [link for link in self.links if link.ids]
        for link in self.links:
            if link.is_usable and now - link.sent_at > _KEEP_ALIVE:
                link.keep_alive()
        addresses = {link.address for link in self.links}
        self._conditioners = {key: one for key, one in self._conditioners.items() if key[0] in addresses}

    def close(self) -> None:
        self.conditions = None
        for link in self.links:
            link.disconnect()
        if self._transport is not None:
            self._transport.close()
            self._transport = None

    def sendto(self, data: bytes, address: Any) -> None:
        """Sends a link's packet. The links use this endpoint as their asyncio transport."""
        self._deliver_with_conditions(data, address[:2], self._send)

    def datagram_received(self, data: bytes, address: Any) -> None:
        self._deliver_with_conditions(data, address[:2], self._receive)

    def _deliver_with_conditions(self, data: bytes, address: Any, deliver: Callable[[bytes, Any], None]) -> None:
        if self.conditions is None:
            deliver(data, address)
            return
        if (key := (address, deliver == self._send)) not in self._conditioners:
            self._conditioners[key] = _LinkConditioner(f"{key} {monotonic()}", lambda data: deliver(data, address))
        self._conditioners[key].carry(self.conditions, data)

    def _send(self, data: bytes, address: Any) -> None:
        if self._transport is not None:
            with suppress(OSError):
                self._transport.sendto(data, address)

    def _receive(self, data: bytes, address: Any) -> None:
        try:
            header = pull_quic_header(Buffer(data=data), host_cid_length=CID_BYTES)
        except ValueError:
            return
        link = next((link for link in self.links if header.destination_cid in link.ids), None)
        is_new_connection = header.packet_type is QuicPacketType.INITIAL and len(data) >= SMALLEST_MAX_DATAGRAM_SIZE
        if link is None and is_new_connection and self._accepts_from(address[0]) and len(self.links) < _MOST_LINKS:
            configuration, first_id = self._context.configuration(False), header.destination_cid
            if header.version in configuration.supported_versions:
                quic = QuicConnection(configuration=configuration, original_destination_connection_id=first_id)
                (link := self._add(quic, address)).ids.add(first_id)
        if link is not None:
            link.heard_at = monotonic()
            link.datagram_received(data, address)

    def _add(self, quic: QuicConnection, address: Any, peer: bytes = b"") -> QuicLink:
        self.links.append(link := QuicLink(quic, self._context, address, peer))
        link.connection_made(cast(asyncio.DatagramTransport, self))
        return link
