"""Connects a participant to a room: by hosting, by joining a host or a server, or by reconnecting."""

import asyncio
import secrets
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import replace
from itertools import cycle
from time import monotonic

from pathviz.errors import InputError
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.rooms import messages
from pathviz.multiplayer.rooms.game import SharedGame, run_for
from pathviz.multiplayer.rooms.invitation import LOOPBACK, SECRET_BYTES, Address, Invitation
from pathviz.multiplayer.rooms.joining import FRAME, NoAnswerError, join_room
from pathviz.multiplayer.rooms.log import LogKind, RoomLog
from pathviz.multiplayer.rooms.messages import Contact, Member, SharedState
from pathviz.multiplayer.rooms.options import RoomOptions, advertised, room_name_for
from pathviz.multiplayer.rooms.quic.identity import SEED_BYTES, Identity
from pathviz.multiplayer.rooms.quic.link import LinkContext
from pathviz.multiplayer.rooms.quic.transport import QuicTransport, local_address_for, resolved
from pathviz.multiplayer.rooms.room import Room
from pathviz.multiplayer.rooms.server_transport import ServerTransport
from pathviz.multiplayer.rooms.transport import Transport
from pathviz.scenario.network.settings import Switches, tuned
from pathviz.sources.run import Run

_TIMEOUT, _RETRY_TIMEOUT, _RECONNECT_FOR = 20, 4, 120  # seconds
_MOST_REDIRECTS = 8


class Connector:
    """The owner of a participant's key and sockets, which are kept across reconnections."""

    def __init__(self, options: RoomOptions, log: RoomLog, report: Callable[[str], None]) -> None:
        self._options, self._log, self._report, self.switches = options, log, report, tuned(Switches(), options.network)
        self.invitation: Invitation | None = None  # for this participant to pass on
        self.server: ServerTransport | None = None
        secret = options.invitation.secret if options.invitation else secrets.token_bytes(SECRET_BYTES)
        identity = Identity(secrets.token_bytes(SEED_BYTES))
        self._context = LinkContext(identity, secret, timeouts=self.switches.timeouts)
        self._fingerprint = identity.fingerprint
        self.quic = QuicTransport(self._context, is_listening=options.invitation is None or options.listen is not None)
        self._inviter: Contact | None = None

    async def connect(self) -> Room:
        options, given = self._options, self._options.invitation
        run = None if options.content is None else await asyncio.to_thread(run_for, options.content, options.time)
        if given is None:
            assert run is not None
            await self._open(Address(LOOPBACK))
            return self._start_room(run, self.quic)
        async with self._dialling(given, needs_a_server=bool(options.room or run)) as (inviter, is_server):
            if not is_server:
                return await self._join(self.quic, inviter, _TIMEOUT)
            return await self._enter(options.room or (room_name_for(run.scenario.name) if run else given.room), run)

    async def list_rooms(self) -> list[messages.RoomSummary]:
        assert self._options.invitation is not None
        async with self._dialling(self._options.invitation, needs_a_server=True) as (server, _):
            return await ServerTransport(self.quic, server.fingerprint).list_rooms(_TIMEOUT)

    @asynccontextmanager
    async def _dialling(self, given: Invitation, needs_a_server: bool) -> AsyncIterator[tuple[Contact, bool]]:
        """Connects to the inviter, and yields its contact and whether it is a server."""
        address = await resolved(given.address)
        await self._open(local_address_for(address))
        self._inviter = Contact(given.fingerprint, address, given.relay)
        try:
            if not (is_server := await self._dial(self._inviter, _TIMEOUT)) and needs_a_server:
                raise InputError("this invitation is to one room, and not to a server")
            yield self._inviter, is_server
        except InputError as error:
            hint = ". Is it still running, and is that UDP port open?" if isinstance(error, NoAnswerError) else ""
            raise InputError(f"cannot join {given.address}: {error}{hint}") from None

    async def _open(self, default: Address) -> None:
        options, quic = self._options, self.quic
        await quic.open(options.listen or default, options.turn)
        if options.listen or options.invitation is None or quic.address.is_loopback:
            address = advertised(quic.address, options.advertise)
            self.invitation = Invitation(address, self._fingerprint, self._context.secret, quic.relay_address)

    async def _dial(self, contact: Contact, timeout: float) -> bool:
        """Waits for a connection to a contact, and returns True if the contact is a server."""
        deadline, peer = monotonic() + timeout * self.switches.timeouts, contact.fingerprint
        self._context.refusals.pop(peer, None)
        while (link := self.quic.route(peer)) is None:
            if refusal := self._context.refusals.get(peer):
                raise InputError(refusal)
            if monotonic() > deadline:
                raise NoAnswerError("there is no answer")
            self.quic.maintain_connections([contact], [])
            deque(self.quic.receive(), 0)
            await asyncio.sleep(FRAME)
        return link.is_to_a_server

    def _member(self, transport: Transport) -> Member:
        if transport is not self.quic:
            return Member(self._options.name, Contact(self._fingerprint))
        own = self.invitation.address if self.invitation and self.invitation.address.is_numeric else None
        return Member(self._options.name, Contact(self._fingerprint, own, self.quic.relay_address))

    def _start_room(self, run: Run, transport: Transport) -> Room:
        state = SharedState({1: self._member(transport)}, self._options.arrangement, position=float(run.sim.tick))
        return self._room_with(run, state, transport)

    def _room_with(self, run: Run, state: SharedState, transport: Transport) -> Room:
        own = [peer for peer, one in state.members.items() if one.contact.fingerprint == self._fingerprint]
        if len(own) != 1:
            raise ProtocolError("its welcome is not for this participant")
        self._log.add_history(run.timeline.remarks)
        names = ", ".join(one.name for peer, one in state.members.items() if peer != own[0])
        place = f"room {self.server.room}" if self.server else "the room"
        company = f"with {names}" if names else "as its host"
        self._log.add(LogKind.NOTICE, f"You are in {place}, {company}.", own[0], run.sim.time)
        return Room(own[0], SharedGame(run, state, self._log), transport, self.switches)

    async def _join(self, transport: Transport, host: Contact, timeout: float) -> Room:
        for _ in range(_MOST_REDIRECTS):
            if host.fingerprint == self._fingerprint:  # the others have not dropped us yet
                break
            if transport is self.quic:
                await self._dial(host, timeout)
            found = await join_room(
                transport, host, self._member(transport), timeout * self.switches.timeouts, self._report
            )
            if not isinstance(found, Contact):
                return self._room_with(*found, transport)
            host = found
        raise NoAnswerError("the room has no host")

    async def _enter(self, name: str, run: Run | None) -> Room:
        assert self._inviter is not None
        assert self._options.invitation is not None
        server = ServerTransport(self.quic, self._inviter.fingerprint)
        found, self.server = await server.enter(name, run is not None, _TIMEOUT * self.switches.timeouts), server
        self.invitation = replace(self._options.invitation, room=server.room)
        if isinstance(found, Contact):
            return await self._join(server, found, _TIMEOUT)
        if run is None:
            run = await asyncio.to_thread(lambda: run_for(found.read()))
            self._log.add(
                LogKind.NOTICE, "The room was empty, so it resumes from the server's save.", time=run.sim.time
            )
        return self._start_room(run, server)

    async def reconnect(self, room: Room, reason: str) -> Room:
        """Joins the room again through any former member, so that no new invitation is needed."""
        self._log.add(LogKind.REFUSAL, f"You are out of the room: {reason}. Trying to come back.")
        others = [one.contact for peer, one in room.game.state.members.items() if peer != room.me]
        deadline, server = monotonic() + _RECONNECT_FOR * self.switches.timeouts, self.server
        for contact in cycle([self._inviter] if server and self._inviter else others):
            self._report("Out of the room, and trying to come back")
            with suppress(NoAnswerError):
                if server is None:
                    return await self._join(self.quic, contact, _RETRY_TIMEOUT)
                await self._dial(contact, _RETRY_TIMEOUT)
                return await self._enter(server.room, None)
            if monotonic() > deadline:
                break
            await asyncio.sleep(0.5)
        raise InputError(f"out of the room, and nobody lets it back in: {reason}")


def list_server_rooms(options: RoomOptions) -> list[messages.RoomSummary]:
    """Returns the rooms of the server that the invitation names."""

    async def ask() -> list[messages.RoomSummary]:
        with closing((connector := Connector(options, RoomLog(), lambda _: None)).quic):
            return await connector.list_rooms()

    try:
        return asyncio.run(ask())
    except ProtocolError as error:
        raise InputError(f"the server broke the protocol: {error}") from None
