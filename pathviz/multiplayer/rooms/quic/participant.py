"""Runs a participant on its own thread: connecting, playing each frame, saving the recording, and leaving."""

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
from pathviz.multiplayer.rooms import messages
from pathviz.multiplayer.rooms.desyncs import DesyncEvidence, DesyncExchange
from pathviz.multiplayer.rooms.invitation import Invitation
from pathviz.multiplayer.rooms.joining import FRAME
from pathviz.multiplayer.rooms.log import RoomLog
from pathviz.multiplayer.rooms.options import PERFECT_LINK, RoomOptions
from pathviz.multiplayer.rooms.quic.connector import Connector
from pathviz.multiplayer.rooms.recorder import RoomRecorder
from pathviz.multiplayer.rooms.room import Room
from pathviz.multiplayer.rooms.server_transport import ServerTransport
from pathviz.scenario.network.settings import Switches, Values, tuned

_GOODBYE, _LAST_SAVE, _RECORD_EVERY = 2, 15, 30  # seconds


class Participant:
    """A participant in a room. Other threads may read its attributes and call its public methods."""

    def __init__(self, options: RoomOptions, is_ready: threading.Event | None = None) -> None:
        """Starts the thread, which connects once `is_ready` says that the engine is compiled."""
        self.options, self.log, self.network = options, RoomLog(), options.network
        self.status, self.error, self.crash = "Connecting", "", ""  # the status is "" while in the room
        self.room: Room | None = None  # replaced after a reconnection
        self.evidence: DesyncEvidence | None = None
        self._is_ready, self._is_leaving = is_ready, False
        self._connector = Connector(options, self.log, partial(setattr, self, "status"))
        self._tasks: deque[tuple[Callable[[Room], object], threading.Event]] = deque()
        self._room_recorder = None if options.record is None else RoomRecorder(options.record)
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
        return self._connector.invitation

    @property
    def server(self) -> ServerTransport | None:
        return self._connector.server

    def do(self, task: Callable[[Room], object]) -> threading.Event:
        """Runs a task on the room's thread, between two frames. Returns an event that is set when it is done."""
        self._tasks.append((task, done := threading.Event()))
        return done

    def flush(self) -> None:
        done = self.do(lambda room: room.game.recorder.flush())
        while self.is_in and not done.wait(0.05):
            pass

    def save(self) -> None:
        if self.server is not None:
            self.do(partial(self.server.save, is_asked=True))

    def set_conditions(self, network: Values) -> None:
        self.network = network

    def leave(self, waits: bool = True) -> None:
        self._is_leaving = True
        if waits:
            self.wait()

    def wait(self) -> None:
        self._thread.join()

    async def _main(self) -> None:
        playing = asyncio.create_task(self._connect_and_play())
        while not playing.done():
            await asyncio.wait([playing], timeout=0.05)
            self._connector.quic.set_conditions(
                link if (link := tuned(PERFECT_LINK, self.network)) != PERFECT_LINK else None
            )
            if self._is_leaving and self.status:
                playing.cancel()
        try:
            with suppress(asyncio.CancelledError):
                playing.result()
        except InputError as error:
            self.error = str(error)
        except ProtocolError as error:
            self.error = f"the room broke the protocol: {error}"
        except Exception:
            self.crash = traceback.format_exc()
        self._connector.quic.close()
        if self._room_recorder is not None:
            await asyncio.to_thread(self._room_recorder.close, None if self.room is None else self.room.game)
        await asyncio.sleep(0.05)  # for a TURN server to be told

    async def _connect_and_play(self) -> None:
        while self._is_ready is not None and not self._is_ready.is_set():
            self.status = "Waiting for the engine"
            await asyncio.sleep(0.1)
        self.status = "Connecting"
        room: Room | None = await self._connector.connect()
        while room is not None:
            self.room, self.status = room, ""
            room = await self._play(room)

    async def _play(self, room: Room) -> Room | None:
        """Plays until the room stops. Returns the new room after a reconnection, or else None."""
        exchange, recorded_at = DesyncExchange(room), monotonic()
        while room.is_active and not self._is_leaving and (self.server is None or self.server.is_connected(b"")):
            await self._frame(room, exchange)
            if self._room_recorder is not None and (
                room.game.replaced_recordings or monotonic() > recorded_at + _RECORD_EVERY
            ):
                recorded_at = monotonic()
                self._room_recorder.save(room.game)
            room.game.replaced_recordings = []
        session, is_closed = room.epoch.session, room.game.is_closed
        if session.reason.startswith(DESYNC):
            await self._compare_recordings(room, exchange)
            return None
        reason = session.reason or "the server is gone"
        if self.server is not None and room.is_host and (is_closed or self._is_leaving):
            if is_closed:
                self.server.remove()
            else:
                self.server.save(room)
        await self._say_goodbye(room, exchange)
        return None if self._is_leaving or is_closed else await self._connector.reconnect(room, reason)

    async def _frame(self, room: Room, exchange: DesyncExchange) -> None:
        began, room.epoch.switches = monotonic(), tuned(Switches(), self.network)
        for incoming in room.transport.receive():
            if isinstance(incoming.content, messages.SaveResult) and not incoming.sender and self.server:
                self.server.handle_save_result(room, incoming.content)
            try:
                exchange.handle(incoming)
                room.handle(incoming)
            except ProtocolError as error:
                room.transport.drop(incoming.sender, str(error))
        room.frame()
        if self.server is not None and room.is_active:
            self.server.update(room)
        while self._tasks:
            task, done = self._tasks.popleft()
            task(room)
            done.set()
        await asyncio.sleep(max(began + FRAME - monotonic(), 0.001))

    async def _say_goodbye(self, room: Room, exchange: DesyncExchange) -> None:
        room.epoch.session.stop("it left")
        room.game.recorder.flush()
        began, server = monotonic(), self.server
        while (not room.epoch.is_flushed() and monotonic() < began + _GOODBYE) or (
            server and server.saves_pending and server.is_connected(b"") and monotonic() < began + _LAST_SAVE
        ):
            await self._frame(room, exchange)

    async def _compare_recordings(self, room: Room, exchange: DesyncExchange) -> None:
        self.status = "Out of sync. Comparing the recordings"
        gathering = asyncio.create_task(exchange.gather(self.options.keep))
        while not gathering.done():
            await self._frame(room, exchange)
        self.evidence = gathering.result()
        await self._say_goodbye(room, exchange)
