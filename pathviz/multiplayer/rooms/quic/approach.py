"""The ways into a room: opening one, joining one, entering a server's, and coming back."""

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
from pathviz.multiplayer.rooms import notes
from pathviz.multiplayer.rooms.game import SharedGame, run_for
from pathviz.multiplayer.rooms.invitation import LOOPBACK, SECRET_BYTES, Address, Invitation
from pathviz.multiplayer.rooms.joining import FRAME, NoAnswerError, come_in
from pathviz.multiplayer.rooms.log import Log, Tone
from pathviz.multiplayer.rooms.notes import Contact, Member, Standing
from pathviz.multiplayer.rooms.plan import Plan, advertised, room_name_for
from pathviz.multiplayer.rooms.post import Post
from pathviz.multiplayer.rooms.quic.identity import SEED_BYTES, Identity
from pathviz.multiplayer.rooms.quic.link import Office
from pathviz.multiplayer.rooms.quic.switchboard import Switchboard, facing, resolved
from pathviz.multiplayer.rooms.room import Room
from pathviz.multiplayer.rooms.served import ServedPost
from pathviz.scenario.network.settings import Switches, tuned
from pathviz.sources.run import Run

_ANSWER, _ANSWER_AGAIN, _COME_BACK = 20, 4, 120  # seconds
_MOST_REDIRECTS = 8


class Approach:
    """It has the participant's key and sockets, which outlast any one stay in the room."""

    def __init__(self, plan: Plan, log: Log, tell: Callable[[str], None]) -> None:
        self._plan, self._log, self._tell, self.switches = plan, log, tell, tuned(Switches(), plan.network)
        self.invitation: Invitation | None = None  # for it to pass on
        self.served: ServedPost | None = None
        secret = plan.invitation.secret if plan.invitation else secrets.token_bytes(SECRET_BYTES)
        self._office = Office(Identity(secrets.token_bytes(SEED_BYTES)), secret, timeouts=self.switches.timeouts)
        self.board = Switchboard(self._office, is_listening=plan.invitation is None or plan.listen is not None)
        self._first: Contact | None = None  # whoever the invitation is from

    async def arrive(self) -> Room:
        plan, given = self._plan, self._plan.invitation
        run = None if plan.content is None else await asyncio.to_thread(run_for, plan.content, plan.time)
        if given is None:
            assert run is not None
            await self._open(Address(LOOPBACK))
            return self._found(run, self.board)
        async with self._calling(given, needs_a_server=bool(plan.room or run)) as (first, is_server):
            if not is_server:
                return await self._join(self.board, first, _ANSWER)
            return await self._enter(plan.room or (room_name_for(run.scenario.name) if run else given.room), run)

    async def survey(self) -> list[notes.Listed]:
        assert self._plan.invitation is not None
        async with self._calling(self._plan.invitation, needs_a_server=True) as (server, _):
            return await ServedPost(self.board, server.fingerprint).survey(_ANSWER)

    @asynccontextmanager
    async def _calling(self, given: Invitation, needs_a_server: bool) -> AsyncIterator[tuple[Contact, bool]]:
        """Gives whoever the invitation is from, and whether that is a server."""
        address = await resolved(given.address)
        await self._open(facing(address))
        self._first = Contact(given.fingerprint, address, given.relay)
        try:
            if not (is_server := await self._connect(self._first, _ANSWER)) and needs_a_server:
                raise InputError("this invitation is to one room, and not to a server")
            yield self._first, is_server
        except InputError as error:
            hint = ". Is it still running, and is that UDP port open?" * isinstance(error, NoAnswerError)
            raise InputError(f"cannot join {given.address}: {error}{hint}") from None

    async def _open(self, usual: Address) -> None:
        plan, board = self._plan, self.board
        await board.open(plan.listen or usual, plan.turn)
        if plan.listen or plan.invitation is None or board.address.is_loopback:
            address = advertised(board.address, plan.advertise)
            self.invitation = Invitation(
                address, self._office.identity.fingerprint, self._office.secret, board.relay_address
            )

    async def _connect(self, contact: Contact, patience: float) -> bool:
        """Returns whether it is a server."""
        deadline, peer = monotonic() + patience * self.switches.timeouts, contact.fingerprint
        self._office.refusals.pop(peer, None)
        while (link := self.board.route(peer)) is None:
            if refusal := self._office.refusals.get(peer):
                raise InputError(refusal)
            if monotonic() > deadline:
                raise NoAnswerError("there is no answer")
            self.board.keep_in_touch([contact], [])
            deque(self.board.letters(), 0)
            await asyncio.sleep(FRAME)
        return link.is_to_a_server

    def _member(self, post: Post) -> Member:
        board, fingerprint = self.board, self._office.identity.fingerprint
        own = self.invitation.address if self.invitation and self.invitation.address.is_numeric else None
        return Member(
            self._plan.name, Contact(fingerprint, own, board.relay_address) if post is board else Contact(fingerprint)
        )

    def _found(self, run: Run, post: Post) -> Room:
        standing = Standing({1: self._member(post)}, self._plan.arrangement, position=float(run.sim.tick))
        return self._room_with(run, standing, post)

    def _room_with(self, run: Run, standing: Standing, post: Post) -> Room:
        own = [
            peer
            for peer, one in standing.members.items()
            if one.contact.fingerprint == self._office.identity.fingerprint
        ]
        if len(own) != 1:
            raise ProtocolError("its welcome is not for this participant")
        self._log.recall(run.timeline.remarks)
        names = ", ".join(one.name for peer, one in standing.members.items() if peer != own[0])
        place = f"room {self.served.room}" if self.served else "the room"
        self._log.add(
            Tone.NOTICE, f"You are in {place}, {f'with {names}' if names else 'as its host'}.", own[0], run.sim.time
        )
        return Room(own[0], SharedGame(run, standing, self._log), post, self.switches)

    async def _join(self, post: Post, host: Contact, patience: float) -> Room:
        for _ in range(_MOST_REDIRECTS):
            if host.fingerprint == self._office.identity.fingerprint:  # the others have yet to find that it was away
                break
            if post is self.board:
                await self._connect(host, patience)
            found = await come_in(post, host, self._member(post), patience * self.switches.timeouts, self._tell)
            if not isinstance(found, Contact):
                return self._room_with(*found, post)
            host = found
        raise NoAnswerError("the room has no host")

    async def _enter(self, name: str, run: Run | None) -> Room:
        assert self._first is not None
        assert self._plan.invitation is not None
        served = ServedPost(self.board, self._first.fingerprint)
        found, self.served = await served.enter(name, run is not None, _ANSWER * self.switches.timeouts), served
        self.invitation = replace(self._plan.invitation, room=served.room)
        if isinstance(found, Contact):
            return await self._join(served, found, _ANSWER)
        if run is None:
            run = await asyncio.to_thread(lambda: run_for(found.read()))
            self._log.add(Tone.NOTICE, "The room was empty, so it resumes from the server's save.", time=run.sim.time)
        return self._found(run, served)

    async def come_back(self, room: Room, reason: str) -> Room:
        """Through anyone who was there, so it needs no new invitation."""
        self._log.add(Tone.REFUSAL, f"You are out of the room: {reason}. Trying to come back.")
        others = [one.contact for peer, one in room.game.standing.members.items() if peer != room.me]
        deadline, served = monotonic() + _COME_BACK * self.switches.timeouts, self.served
        for contact in cycle([self._first] if served and self._first else others):
            self._tell("Out of the room, and trying to come back")
            with suppress(NoAnswerError):
                if served is None:
                    return await self._join(self.board, contact, _ANSWER_AGAIN)
                await self._connect(contact, _ANSWER_AGAIN)
                return await self._enter(served.room, None)
            if monotonic() > deadline:
                break
            await asyncio.sleep(0.5)
        raise InputError(f"out of the room, and nobody lets it back in: {reason}")


def rooms_on(plan: Plan) -> list[notes.Listed]:
    """Those of the server that it has an invitation to."""

    async def ask() -> list[notes.Listed]:
        with closing((approach := Approach(plan, Log(), lambda _: None)).board):
            return await approach.survey()

    try:
        return asyncio.run(ask())
    except ProtocolError as error:
        raise InputError(f"the server broke the protocol: {error}") from None
