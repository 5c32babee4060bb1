"""A participant's whole stay, on a thread of its own: connecting, coming in, playing, coming back, and leaving."""

import asyncio
import secrets
import threading
import traceback
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import cycle
from time import monotonic

from pathviz.errors import InputError
from pathviz.formats.recording.binder import save_recording
from pathviz.net.channel import ProtocolError
from pathviz.net.session import DESYNC
from pathviz.net.settings import Switches, Values, tuned
from pathviz.playback.run import Run
from pathviz.rooms import notes
from pathviz.rooms.desyncs import Evidence, Exchange
from pathviz.rooms.game import SharedGame, run_for
from pathviz.rooms.invitation import LOOPBACK, SECRET_BYTES, Address, Invitation
from pathviz.rooms.joining import FRAME, NoAnswerError, come_in
from pathviz.rooms.log import Log, Tone
from pathviz.rooms.notes import Contact, Member, Standing
from pathviz.rooms.plan import CLEAR, Plan, advertised, room_name_for
from pathviz.rooms.post import Post
from pathviz.rooms.quic.identity import SEED_BYTES, Identity
from pathviz.rooms.quic.link import Office
from pathviz.rooms.quic.switchboard import Switchboard, facing, resolved
from pathviz.rooms.room import Room
from pathviz.rooms.served import ServedPost

_ANSWER, _ANSWER_AGAIN, _COME_BACK, _GOODBYE, _LAST_SAVE, _RECORD_EVERY = 20, 4, 120, 2, 15, 30  # seconds
_MOST_REDIRECTS = 8


class Visit:
    """Other threads read its attributes, and call its plain methods."""

    def __init__(self, plan: Plan, is_ready: threading.Event | None = None, only_lists: bool = False) -> None:
        """It comes in once `is_ready` says that the kernels are."""
        self.plan, self.log, self.network = plan, Log(), plan.network
        self.status, self.error, self.crash = "Connecting", "", ""  # the status is empty while it is in the room
        self.room: Room | None = None  # the latest
        self.invitation: Invitation | None = None  # for it to pass on
        self.listing: list[notes.Listed] | None = None
        self.evidence: Evidence | None = None
        self.served: ServedPost | None = None
        secret = plan.invitation.secret if plan.invitation else secrets.token_bytes(SECRET_BYTES)
        self._office = Office(Identity(secrets.token_bytes(SEED_BYTES)), secret, timeouts=self._switches.timeouts)
        self._board = Switchboard(self._office, is_listening=plan.invitation is None or plan.listen is not None)
        self._first: Contact | None = None  # whoever the invitation is from
        self._is_ready, self._only_lists, self._is_leaving = is_ready, only_lists, False
        self._errands: deque[tuple[Callable[[Room], object], threading.Event]] = deque()
        self._recording: asyncio.Task[None] | None = None
        self._recording_lock = asyncio.Lock()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._main()), name="room", daemon=True)
        self._thread.start()

    @property
    def is_over(self) -> bool:
        return not self._thread.is_alive()

    @property
    def is_in(self) -> bool:
        return not self.status and not self.is_over

    @property
    def _switches(self) -> Switches:
        return tuned(Switches(), self.network)

    def do(self, errand: Callable[[Room], object]) -> threading.Event:
        """On the room's thread, between two frames."""
        self._errands.append((errand, done := threading.Event()))
        return done

    def flush(self) -> None:
        done = self.do(lambda room: room.game.recorder.flush())
        while self.is_in and not done.wait(0.05):
            pass

    def save(self) -> None:
        if self.served is not None:
            self.do(partial(self.served.save, is_asked=True))

    def lay(self, network: Values) -> None:
        self.network = network

    def leave(self, waits: bool = True) -> None:
        self._is_leaving = True
        if waits:
            self.wait()

    def wait(self) -> None:
        self._thread.join()

    async def _main(self) -> None:
        stay = asyncio.create_task(self._stay())
        while not stay.done():
            await asyncio.wait([stay], timeout=0.05)
            self._board.lay(link if (link := tuned(CLEAR, self.network)) != CLEAR else None)
            if self._is_leaving and self.status:
                stay.cancel()
        try:
            with suppress(asyncio.CancelledError):
                stay.result()
        except InputError as error:
            self.error = str(error)
        except ProtocolError as error:
            self.error = f"the room broke the protocol: {error}"
        except Exception:
            self.crash = traceback.format_exc()
        self._board.close()
        await self._record()
        await asyncio.sleep(0.05)  # for a TURN server to be told

    async def _stay(self) -> None:
        while self._is_ready is not None and not self._is_ready.is_set():
            await asyncio.sleep(0.1)
        room: Room | None = await self._arrive()
        while room is not None:
            self.room, self.status = room, ""
            room = await self._attend(room)

    async def _arrive(self) -> Room | None:
        plan, given = self.plan, self.plan.invitation
        run = None if plan.content is None else await asyncio.to_thread(run_for, plan.content, plan.time)
        if given is None:
            assert run is not None
            await self._open(Address(LOOPBACK))
            return self._found(run, self._board)
        address = await resolved(given.address)
        await self._open(facing(address))
        self._first = Contact(given.fingerprint, address, given.relay)
        try:
            is_server = await self._connect(self._first, _ANSWER)
            if not is_server and (plan.room or run is not None or self._only_lists):
                raise InputError("this invitation is to one room, and not to a server")
            if self._only_lists:
                self.listing = await ServedPost(self._board, given.fingerprint).survey(_ANSWER)
                return None
            if not is_server:
                return await self._join(self._board, self._first, _ANSWER)
            self.invitation = given
            return await self._enter(plan.room or (room_name_for(run.scenario.name) if run else ""), run)
        except InputError as error:
            hint = ". Is it still running, and is that UDP port open?" * isinstance(error, NoAnswerError)
            raise InputError(f"cannot join {given.address}: {error}{hint}") from None

    async def _open(self, usual: Address) -> None:
        plan, board = self.plan, self._board
        await board.open(plan.listen or usual, plan.turn)
        if plan.listen or plan.invitation is None or board.address.is_loopback:
            address = advertised(board.address, plan.advertise)
            self.invitation = Invitation(
                address, self._office.identity.fingerprint, self._office.secret, board.relay_address
            )

    async def _connect(self, contact: Contact, patience: float) -> bool:
        """Returns whether it is a server."""
        deadline, peer = monotonic() + patience * self._switches.timeouts, contact.fingerprint
        self._office.refusals.pop(peer, None)
        while (link := self._board.route(peer)) is None:
            if refusal := self._office.refusals.get(peer):
                raise InputError(refusal)
            if monotonic() > deadline:
                raise NoAnswerError("there is no answer")
            self._board.keep_in_touch([contact], [])
            deque(self._board.letters(), 0)
            await asyncio.sleep(FRAME)
        return link.is_to_a_server

    def _member(self, post: Post) -> Member:
        board, fingerprint = self._board, self._office.identity.fingerprint
        own = self.invitation.address if self.invitation and self.invitation.address.is_numeric else None
        return Member(
            self.plan.name, Contact(fingerprint, own, board.relay_address) if post is board else Contact(fingerprint)
        )

    def _found(self, run: Run, post: Post) -> Room:
        standing = Standing({1: self._member(post)}, self.plan.arrangement, position=float(run.sim.tick))
        return self._room_with(run, standing, post)

    def _room_with(self, run: Run, standing: Standing, post: Post) -> Room:
        own = [
            peer
            for peer, one in standing.members.items()
            if one.contact.fingerprint == self._office.identity.fingerprint
        ]
        if len(own) != 1:
            raise ProtocolError("its welcome is not for this participant")
        self.log.recall(run.timeline.remarks)
        names = ", ".join(one.name for peer, one in standing.members.items() if peer != own[0])
        place = f"room {self.served.room}" if self.served else "the room"
        self.log.add(
            Tone.NOTICE, f"You are in {place}, {f'with {names}' if names else 'as its host'}.", own[0], run.sim.time
        )
        return Room(own[0], SharedGame(run, standing, self.log), post, self._switches)

    async def _join(self, post: Post, host: Contact, patience: float) -> Room:
        for _ in range(_MOST_REDIRECTS):
            if host.fingerprint == self._office.identity.fingerprint:  # the others have yet to find that it was away
                break
            if post is self._board:
                await self._connect(host, patience)
            found = await come_in(post, host, self._member(post), patience * self._switches.timeouts, self._tell)
            if not isinstance(found, Contact):
                return self._room_with(*found, post)
            host = found
        raise NoAnswerError("the room has no host")

    def _tell(self, status: str) -> None:
        self.status = status

    async def _enter(self, name: str, run: Run | None) -> Room:
        assert self._first is not None
        served = ServedPost(self._board, self._first.fingerprint)
        found, self.served = await served.enter(name, run is not None, _ANSWER * self._switches.timeouts), served
        if isinstance(found, Contact):
            return await self._join(served, found, _ANSWER)
        return self._found(run or await asyncio.to_thread(lambda: run_for(found.read())), served)

    async def _attend(self, room: Room) -> Room | None:
        """Returns the room again, if it lost the others and has come back."""
        exchange, recorded_at = Exchange(room), monotonic()
        while room.is_going and not self._is_leaving and (self.served is None or self.served.is_connected(b"")):
            await self._frame(room, exchange)
            if self.plan.record and monotonic() > recorded_at + _RECORD_EVERY:
                recorded_at = monotonic()
                self._recording = asyncio.create_task(self._record())
        session, is_closed = room.sitting.session, room.game.is_closed
        if session.reason.startswith(DESYNC):
            await self._look_into_desync(room, exchange)
            return None
        reason = session.reason or "the server is gone"
        if self.served is not None and room.is_host and (is_closed or self._is_leaving):
            self.served.remove() if is_closed else self.served.save(room)
        await self._say_goodbye(room, exchange)
        return None if self._is_leaving or is_closed else await self._come_back(room, reason)

    async def _frame(self, room: Room, exchange: Exchange) -> None:
        began, room.sitting.switches = monotonic(), self._switches
        for letter in room.post.letters():
            if isinstance(letter.content, notes.Saved) and not letter.sender and self.served:
                self.served.hear(room, letter.content)
            try:
                exchange.take(letter)
                room.take(letter)
            except ProtocolError as error:
                room.post.drop(letter.sender, str(error))
        room.frame()
        if self.served is not None and room.is_going:
            self.served.follow(room)
        while self._errands:
            errand, done = self._errands.popleft()
            errand(room)
            done.set()
        await asyncio.sleep(max(began + FRAME - monotonic(), 0.001))

    async def _say_goodbye(self, room: Room, exchange: Exchange) -> None:
        room.sitting.session.stop("it left")
        room.game.recorder.flush()
        began, served = monotonic(), self.served
        while (not room.sitting.is_flushed() and monotonic() < began + _GOODBYE) or (
            served and served.saves_owed and served.is_connected(b"") and monotonic() < began + _LAST_SAVE
        ):
            await self._frame(room, exchange)

    async def _look_into_desync(self, room: Room, exchange: Exchange) -> None:
        self.status = "Out of sync. Comparing the recordings"
        gathering = asyncio.create_task(exchange.gather(self.plan.keep))
        while not gathering.done():
            await self._frame(room, exchange)
        self.evidence = gathering.result()
        await self._say_goodbye(room, exchange)

    async def _come_back(self, room: Room, reason: str) -> Room:
        """Through anyone who was there, so it needs no new invitation."""
        self.log.add(Tone.REFUSAL, f"You are out of the room: {reason}. Trying to come back.")
        others = [one.contact for peer, one in room.game.standing.members.items() if peer != room.me]
        deadline, served = monotonic() + _COME_BACK * self._switches.timeouts, self.served
        for contact in cycle([self._first] if served and self._first else others):
            self.status = "Out of the room, and trying to come back"
            with suppress(NoAnswerError):
                if served is None:
                    return await self._join(self._board, contact, _ANSWER_AGAIN)
                await self._connect(contact, _ANSWER_AGAIN)
                return await self._enter(served.room, None)
            if monotonic() > deadline:
                break
            await asyncio.sleep(0.5)
        raise InputError(f"out of the room, and nobody lets it back in: {reason}")

    async def _record(self) -> None:
        if self.plan.record is not None and self.room is not None:
            self.room.game.recorder.flush()
            try:
                async with self._recording_lock:
                    await asyncio.to_thread(save_recording, self.room.game.recorder.recording, self.plan.record)
            except InputError as error:
                self.log.add(Tone.REFUSAL, str(error), topic="record")


def rooms_on(plan: Plan) -> list[notes.Listed]:
    """Those of the server that it has an invitation to."""
    (visit := Visit(plan, only_lists=True)).wait()
    if visit.listing is None:
        raise InputError(visit.error or visit.crash)
    return visit.listing
