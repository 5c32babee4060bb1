"""One UDP socket, or one allocation on a TURN server, with the connections that are dialled from it and taken on it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any, cast

from aioquic.buffer import Buffer
from aioquic.quic.configuration import SMALLEST_MAX_DATAGRAM_SIZE
from aioquic.quic.connection import QuicConnection
from aioquic.quic.packet import QuicPacketType, pull_quic_header

from pathviz.multiplayer.lab.simulated_network import Way
from pathviz.multiplayer.rooms.invitation import Address
from pathviz.multiplayer.rooms.quic.link import CID_BYTES, Link, Office
from pathviz.scenario.network import settings

_MOST_STRANGERS, _MOST_LINKS, _HELLO_WITHIN = 32, 1024, 10  # the last in seconds
_KEEP_ALIVE = 0.5  # seconds


class _Weather:
    """The lab's conditions, on the packets that go one way between two addresses."""

    def __init__(self, name: str, deliver: Callable[[bytes], None]) -> None:
        self._way, self._deliver = Way(name), deliver

    def carry(self, link: settings.LinkSettings, data: bytes) -> None:
        self._way.link = link
        if (arrival := self._way.send(data, now := monotonic())) is not None:
            asyncio.get_running_loop().call_later(arrival - now + 1e-3, self._hand_over)

    def _hand_over(self) -> None:
        for data, _ in self._way.arrivals(monotonic()):
            self._deliver(data)


class Endpoint(asyncio.DatagramProtocol):
    def __init__(self, office: Office, takes_calls_from: Callable[[str], bool]) -> None:
        self.links: list[Link] = []
        self.conditions: settings.LinkSettings | None = None  # laid over both directions
        self._office, self._takes_calls_from = office, takes_calls_from
        self._transport: asyncio.DatagramTransport | None = None
        self._weather: dict[tuple[Any, bool], _Weather] = {}

    @property
    def address(self) -> Address:
        assert self._transport is not None
        return Address(*self._transport.get_extra_info("sockname")[:2])

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.DatagramTransport, transport)

    def dial(self, address: Address, peer: bytes) -> None:
        link = self._add(QuicConnection(configuration=self._office.configuration(True)), (*address,), peer)
        link.connect(link.address)

    def punch(self, address: Address) -> None:
        """A firewall or a TURN server lets packets in only from where some have gone."""
        self._send(b"\0", (*address,))

    def tend(self) -> None:
        now = monotonic()
        strangers = [link for link in self.links if not (link.is_greeted or link.is_dialler or link.is_closed)]
        for link in strangers:
            if now - link.opened_at > _HELLO_WITHIN * self._office.timeouts or link in strangers[:-_MOST_STRANGERS]:
                link.hang_up()
        self.links = [link for link in self.links if link.ids]
        for link in self.links:
            if link.is_usable and now - link.sent_at > _KEEP_ALIVE:
                link.keep_alive()
        addresses = {link.address for link in self.links}
        self._weather = {key: weather for key, weather in self._weather.items() if key[0] in addresses}

    def close(self) -> None:
        self.conditions = None
        for link in self.links:
            link.hang_up()
        if self._transport is not None:
            self._transport.close()
            self._transport = None

    def sendto(self, data: bytes, address: Any) -> None:
        """To its links, this is the transport."""
        self._pass(data, address[:2], self._send)

    def datagram_received(self, data: bytes, address: Any) -> None:
        self._pass(data, address[:2], self._receive)

    def _pass(self, data: bytes, address: Any, deliver: Callable[[bytes, Any], None]) -> None:
        if self.conditions is None:
            deliver(data, address)
            return
        if (key := (address, deliver == self._send)) not in self._weather:
            self._weather[key] = _Weather(f"{key} {monotonic()}", lambda data: deliver(data, address))
        self._weather[key].carry(self.conditions, data)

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
        is_call = header.packet_type is QuicPacketType.INITIAL and len(data) >= SMALLEST_MAX_DATAGRAM_SIZE
        if link is None and is_call and self._takes_calls_from(address[0]) and len(self.links) < _MOST_LINKS:
            configuration, first_id = self._office.configuration(False), header.destination_cid
            if header.version in configuration.supported_versions:
                quic = QuicConnection(configuration=configuration, original_destination_connection_id=first_id)
                (link := self._add(quic, address)).ids.add(first_id)
        if link is not None:
            link.heard_at = monotonic()
            link.datagram_received(data, address)

    def _add(self, quic: QuicConnection, address: Any, peer: bytes = b"") -> Link:
        self.links.append(link := Link(quic, self._office, address, peer))
        link.connection_made(cast(asyncio.DatagramTransport, self))
        return link
