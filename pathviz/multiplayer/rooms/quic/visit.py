"""A participant's whole stay, on a thread of its own: playing each frame, keeping the recording, and leaving."""

import asyncio
import threading
import traceback
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import monotonic

from pathviz.errors import InputError
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.lockstep.session import DESYNC
from pathviz.multiplayer.rooms import notes
from pathviz.multiplayer.rooms.desyncs import Evidence, Exchange
from pathviz.multiplayer.rooms.invitation import Invitation
from pathviz.multiplayer.rooms.joining import FRAME
from pathviz.multiplayer.rooms.keeper import Keeper
from pathviz.multiplayer.rooms.log import Log
from pathviz.multiplayer.rooms.plan import CLEAR, Plan
from pathviz.multiplayer.rooms.quic.approach import Approach
from pathviz.multiplayer.rooms.room import Room
from pathviz.multiplayer.rooms.served import ServedPost
from pathviz.scenario.network.settings import Switches, Values, tuned

_GOODBYE, _LAST_SAVE, _RECORD_EVERY = 2, 15, 30  # seconds


class Visit:
    """Other threads read its attributes, and call its plain methods."""

    def __init__(self, plan: Plan, is_ready: threading.Event | None = None) -> None:
        """It comes in once `is_ready` says that the kernels are."""
        self.plan, self.log, self.network = plan, Log(), plan.network
        self.status, self.error, self.crash = "Connecting", "", ""  # the status is empty while it is in the room
        self.room: Room | None = None  # the latest
        self.evidence: Evidence | None = None
        self._is_ready, self._is_leaving = is_ready, False
        self._approach = Approach(plan, self.log, partial(setattr, self, "status"))
        self._errands: deque[tuple[Callable[[Room], object], threading.Event]] = deque()
        self._keeper = None if plan.record is None else Keeper(plan.record)
        self._thread = threading.Thread(target=lambda: asyncio.run(self._main()), name="room", daemon=True)
        self._thread.start()

    @property
    def is_over(self) -> bool:
        return not self._thread.is_alive()

    @property
    def is_in(self) -> bool:
        return not self.status and not self.is_over

    @property
    def invitation(self) -> Invitation | None:
        return self._approach.invitation

    @property
    def served(self) -> ServedPost | None:
        return self._approach.served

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
            self._approach.board.lay(link if (link := tuned(CLEAR, self.network)) != CLEAR else None)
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
        self._approach.board.close()
        if self._keeper is not None:
            await asyncio.to_thread(self._keeper.close, None if self.room is None else self.room.game)
        await asyncio.sleep(0.05)  # for a TURN server to be told

    async def _stay(self) -> None:
        while self._is_ready is not None and not self._is_ready.is_set():
            self.status = "Waiting for the engine"
            await asyncio.sleep(0.1)
        self.status = "Connecting"
        room: Room | None = await self._approach.arrive()
        while room is not None:
            self.room, self.status = room, ""
            room = await self._attend(room)

    async def _attend(self, room: Room) -> Room | None:
        """Returns the room again, if it lost the others and has come back."""
        exchange, recorded_at = Exchange(room), monotonic()
        while room.is_going and not self._is_leaving and (self.served is None or self.served.is_connected(b"")):
            await self._frame(room, exchange)
            if self._keeper is not None and (room.game.given_up or monotonic() > recorded_at + _RECORD_EVERY):
                recorded_at = monotonic()
                self._keeper.keep(room.game)
            room.game.given_up = []
        session, is_closed = room.sitting.session, room.game.is_closed
        if session.reason.startswith(DESYNC):
            await self._look_into_desync(room, exchange)
            return None
        reason = session.reason or "the server is gone"
        if self.served is not None and room.is_host and (is_closed or self._is_leaving):
            self.served.remove() if is_closed else self.served.save(room)
        await self._say_goodbye(room, exchange)
        return None if self._is_leaving or is_closed else await self._approach.come_back(room, reason)

    async def _frame(self, room: Room, exchange: Exchange) -> None:
        began, room.sitting.switches = monotonic(), tuned(Switches(), self.network)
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
