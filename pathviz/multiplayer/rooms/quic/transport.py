"""A `Transport` with a QUIC connection to each peer: direct if possible, and otherwise through a TURN server."""

import asyncio
import logging
import socket
from collections.abc import Collection, Iterator
from ipaddress import ip_address
from time import monotonic

from aioice import stun, turn

from pathviz.errors import InputError, printable
from pathviz.multiplayer.rooms.invitation import Address, TurnServer
from pathviz.multiplayer.rooms.messages import Contact, RoomMessage
from pathviz.multiplayer.rooms.quic.endpoint import Endpoint
from pathviz.multiplayer.rooms.quic.link import LinkContext, QuicLink
from pathviz.multiplayer.rooms.transport import Incoming, Violation
from pathviz.scenario.network import settings

_MAINTAIN_EVERY, _DIAL_EVERY, _FRESH, _TURN_WITHIN = 0.1, 1.0, 1.5, 10  # seconds
_PERMISSION_REFRESH = 200  # seconds between refreshes. A TURN server forgets one after 300
_BUFFER = 2**21  # bytes, for what arrives during a long tick

logging.getLogger("aioice").addHandler(logging.NullHandler())


async def resolved(address: Address) -> Address:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(address.host, address.port, type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError) as error:
        raise InputError(f"{printable(address.host)} cannot be looked up: {_cause(error)}") from None
    return Address(str(min(found, key=lambda one: one[0] != socket.AF_INET)[4][0]), address.port)


def local_address_for(address: Address) -> Address:
    """Returns the local address that this machine would use to reach an address. No packet is sent."""
    try:
        with socket.socket(socket.AF_INET6 if ":" in address.host else socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect(address)
            return Address(probe.getsockname()[0])
    except OSError as error:
        raise InputError(f"{address} cannot be reached: {_cause(error)}") from None


def _cause(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).lower()


class QuicTransport:
    def __init__(self, context: LinkContext, is_listening: bool) -> None:
        """A transport that is not listening accepts connections only from the addresses of the room's members."""
        self.context = context
        self._direct = Endpoint(
            context, lambda host: is_listening or host in self._known_hosts or Address(host).is_loopback
        )
        self._endpoints, self._known_hosts = [self._direct], set[str]()
        self._routes: dict[bytes, QuicLink] = {}  # the best link to each peer
        self._maintained_at, self._tried_at, self._missed_since = 0.0, dict[bytes, float](), dict[bytes, float]()

    @property
    def address(self) -> Address:
        return self._direct.address

    @property
    def relay_address(self) -> Address | None:
        return self._endpoints[1].address if len(self._endpoints) > 1 else None

    async def open(self, address: Address, turn_server: TurnServer | None) -> None:
        try:
            opening = asyncio.get_running_loop().create_datagram_endpoint(lambda: self._direct, await resolved(address))
            (await opening)[0].get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER)
        except OSError as error:
            raise InputError(f"cannot listen on {address}: {_cause(error)}") from None
        if turn_server is not None:
            await self._allocate(turn_server)

    async def _allocate(self, server: TurnServer) -> None:
        endpoint, address = Endpoint(self.context, lambda _: True), await resolved(server.address)
        try:
            async with asyncio.timeout(_TURN_WITHIN):
                login = server.user, server.password
                await turn.create_turn_endpoint(
                    lambda: endpoint, address, *login, channel_refresh_time=_PERMISSION_REFRESH
                )
        except stun.TransactionFailed as error:
            raise InputError(f"the TURN server {server.address} refused: {printable(str(error))}") from None
        except (OSError, stun.TransactionError):
            raise InputError(f"the TURN server {server.address} does not answer") from None
        self._endpoints.append(endpoint)

    def set_conditions(self, conditions: settings.LinkSettings | None) -> None:
        for endpoint in self._endpoints:
            endpoint.conditions = conditions

    def close(self) -> None:
        for endpoint in self._endpoints:
            endpoint.close()

    def route(self, peer: bytes) -> QuicLink | None:
        if (link := self._routes.get(peer)) is None or not link.is_usable:
            self._choose_routes()
        return self._routes.get(peer)

    def send(self, to: bytes, content: bytes | RoomMessage) -> None:
        if (link := self.route(to)) is not None:
            link.send(content)

    def receive(self) -> Iterator[Incoming]:
        if monotonic() - self._maintained_at > _MAINTAIN_EVERY:
            self._maintain()
        while self.context.inbox:
            incoming = self.context.inbox.popleft()
            if incoming.sender not in self.context.banned or isinstance(incoming.content, Violation):
                yield incoming

    def drop(self, peer: bytes, violation: str) -> None:
        self.context.ban(peer, violation)
        for endpoint in self._endpoints:
            for link in endpoint.links:
                if link.peer == peer:
                    link.disconnect(f"you were dropped: {violation}")

    def is_connected(self, peer: bytes) -> bool:
        return self.route(peer) is not None

    def is_relayed(self, peer: bytes) -> bool:
        return peer in self._routes and self._routes[peer] not in self._direct.links

    def address_of(self, peer: bytes) -> Address | None:
        link = next((link for link in reversed(self._direct.links) if link.peer == peer and link.is_usable), None)
        return None if link is None else Address(*link.address)

    def maintain_connections(self, dialled: Collection[Contact], awaited: Collection[Contact]) -> None:
        now = monotonic()
        for contact in (*dialled, *awaited):
            peer = contact.fingerprint
            if now - self._tried_at.get(peer, 0) > _DIAL_EVERY and peer not in self.context.banned:
                self._tried_at[peer] = now
                self._try_to_connect(contact, contact in dialled, now)

    def _try_to_connect(self, contact: Contact, dials: bool, now: float) -> None:
        """Dials a contact or opens the firewall to it. The relay is tried once the direct route has been silent."""
        peer, link = contact.fingerprint, self._routes.get(contact.fingerprint)
        if link is not None and link in self._direct.links and now - link.heard_at < _FRESH:
            self._missed_since.pop(peer, None)
            self._known_hosts.add(link.address[0])
            return
        has_waited = now - self._missed_since.setdefault(peer, now) >= _DIAL_EVERY
        addresses = (contact.address, contact.relay if has_waited else None)
        for endpoint, address in zip(self._endpoints, addresses, strict=False):
            if address is None or not self._may_send_to(endpoint, address):
                continue
            self._known_hosts.add(address.host)
            if not dials:
                endpoint.punch(address)
            elif not any(one.peer == peer and not one.is_closed for one in endpoint.links):
                endpoint.dial(address, peer)

    def _may_send_to(self, endpoint: Endpoint, address: Address) -> bool:
        """True if the address is safe to send to. No participant can make packets cross into or out of loopback."""
        own, other = ip_address(endpoint.address.host), ip_address(address.host)
        is_one_host = not (other.is_multicast or other.is_unspecified)
        is_same_side = own.is_unspecified or own.is_loopback == other.is_loopback
        return own.version == other.version and is_one_host and is_same_side

    def _maintain(self) -> None:
        now = self._maintained_at = monotonic()
        for endpoint in self._endpoints:
            endpoint.maintain()
        self._choose_routes()
        if (own := self.relay_address) is not None and now - self._tried_at.get(b"", 0) > 10 * _DIAL_EVERY:
            self._tried_at[b""] = now
            self._endpoints[1].punch(own)  # so that a newcomer on the same TURN server can connect

    def _choose_routes(self) -> None:
        """Chooses a link to each peer: the direct one unless it has gone silent, and the newer of two alike."""
        links = [link for endpoint in self._endpoints[::-1] for link in endpoint.links if link.is_usable]
        freshest = {link.peer: link.heard_at for link in sorted(links, key=lambda link: link.heard_at)}
        self._routes = {link.peer: link for link in links if link.heard_at > freshest[link.peer] - _FRESH}
