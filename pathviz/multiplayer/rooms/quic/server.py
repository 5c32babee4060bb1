"""The server of `pathviz serve`. It forwards each room's packets and keeps its save, and simulates nothing."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from pathviz.errors import InputError, quoted, suggestion
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.rooms import messages
from pathviz.multiplayer.rooms.invitation import SECRET_BYTES, Address, Invitation
from pathviz.multiplayer.rooms.options import advertised
from pathviz.multiplayer.rooms.quic.identity import SEED_BYTES, Identity
from pathviz.multiplayer.rooms.quic.link import LinkContext
from pathviz.multiplayer.rooms.quic.transport import QuicTransport
from pathviz.multiplayer.rooms.server_folder import ServerFolder
from pathviz.multiplayer.rooms.server_transport import PREFIX_BYTES
from pathviz.multiplayer.rooms.transfer import RecordingReceiver, RecordingSender
from pathviz.multiplayer.rooms.transport import Incoming, Violation
from pathviz.scenario.network.settings import MOST_PEERS

_MOST_SAVES_WAITING = 20


@dataclass
class _RoomClient:
    host: bytes | None = None  # the host that this client reports, once it is playing
    receiver: RecordingReceiver = field(default_factory=RecordingReceiver)
    saves_waiting: int = 0
    blocked: set[bytes] = field(default_factory=set)


@dataclass
class _ServerRoom:
    name: str
    seconds: float | None = None  # the length of the room's save, if there is one
    clients: dict[bytes, _RoomClient] = field(default_factory=dict)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    is_ended: bool = False

    @property
    def host(self) -> bytes | None:
        """The host that most of the room's participants report."""
        playing = [peer for peer, client in self.clients.items() if client.host]
        votes = Counter(client.host for client in self.clients.values())
        return max(playing, key=lambda peer: votes[peer], default=None)


class RoomServer:
    def __init__(self, saves: ServerFolder, save_every: float, report: Callable[[str], None]) -> None:
        self._saves, self._save_every, self._report, keys = saves, save_every, report, saves.keys()
        self._context = LinkContext(Identity(keys[:SEED_BYTES]), keys[-SECRET_BYTES:], is_server=True)
        self._quic = QuicTransport(self._context, is_listening=True)
        self._rooms, self._room_of = dict[str, _ServerRoom](), dict[bytes, _ServerRoom]()
        self._tasks: set[asyncio.Task[None]] = set()
        for name in saves.rooms()[: messages.MOST_ROOMS]:
            try:
                self._rooms[name] = _ServerRoom(name, saves.seconds_in(name))
                report(f"room {name} is kept, at {self._rooms[name].seconds:g} s")
            except InputError as error:
                report(f"passed over: {error}")

    async def open(self, address: Address, advertise: Address | None) -> Invitation:
        await self._quic.open(address, None)
        public = advertised(self._quic.address, advertise)
        return Invitation(public, self._context.identity.fingerprint, self._context.secret)

    async def serve(self) -> None:
        """Serves the rooms until the task is cancelled."""
        try:
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(0.1):
                        await self._context.has_incoming.wait()
                self._context.has_incoming.clear()
                for incoming in self._quic.receive():
                    self._handle(incoming)
                for peer in [peer for peer in self._room_of if not self._quic.is_connected(peer)]:
                    self._remove_client(peer)
        finally:
            self._quic.close()

    def _handle(self, incoming: Incoming) -> None:
        sender, room = incoming.sender, self._room_of.get(incoming.sender)
        try:
            match incoming.content:
                case Violation(reason):
                    self._report(f"a participant was dropped: {reason}")
                case messages.ListRooms():
                    listed = [
                        messages.RoomSummary(r.name, len(r.clients), r.seconds or 0) for r in self._rooms.values()
                    ]
                    self._quic.send(sender, messages.RoomList(listed))
                case messages.Enter(name, is_new):
                    self._remove_client(sender)
                    self._add_client(sender, self._new_room(name) if is_new else self._find(name))
                case content if room is not None:
                    self._handle_in_room(room, sender, content)
        except ProtocolError as error:
            self._quic.drop(sender, str(error))
        except InputError as error:
            self._quic.send(sender, messages.Rejection(str(error)[:1000]))

    def _handle_in_room(self, room: _ServerRoom, sender: bytes, content: bytes | messages.RoomMessage) -> None:
        match content:
            case bytes(data):
                for peer, client in room.clients.items():
                    if peer[:PREFIX_BYTES] == data[:PREFIX_BYTES] and sender not in client.blocked:
                        self._quic.send(peer, sender[:PREFIX_BYTES] + data[PREFIX_BYTES:])
            case messages.Forwarded(other, message):
                if other in room.clients and sender not in room.clients[other].blocked:
                    self._quic.send(other, messages.Forwarded(sender, message))
            case messages.BlockPeer(other):
                room.clients[sender].blocked |= {other} & room.clients.keys()
            case messages.ReportHost(host):
                room.clients[sender].host = host
            case messages.FilePiece():
                room.clients[sender].receiver.add(content)
            case messages.SaveRoom() | messages.RemoveRoom() if room.host != sender:
                self._quic.send(sender, messages.SaveResult("only the room's host can do that"))
            case messages.SaveRoom():
                self._run_in_background(room, sender, partial(self._save, room, room.clients[sender].receiver))
            case messages.RemoveRoom():
                self._rooms.pop(room.name, None)
                self._run_in_background(room, sender, partial(self._remove, room))
            case _:
                raise ProtocolError("it sent a server what is not for one")

    def _new_room(self, name: str) -> _ServerRoom:
        if not name or name in self._rooms or self._saves.path_of(name).exists():
            raise InputError(f"the server has a room {quoted(name)} already. Join it, or choose another name")
        if len(self._rooms) >= messages.MOST_ROOMS:
            raise InputError(f"the server has {messages.MOST_ROOMS} rooms, which is the limit")
        return _ServerRoom(name)

    def _find(self, name: str) -> _ServerRoom:
        """Returns the named room. With no name, returns a room that is not full, preferring one with people in it."""
        rooms = sorted(self._rooms.values(), key=lambda room: not room.clients)
        fitting = [room for room in rooms if (room.name == name if name else len(room.clients) < MOST_PEERS)]
        if fitting:
            return fitting[0]
        if name:
            raise InputError(f"the server has no room {quoted(name)}. {suggestion(name, self._rooms)}")
        raise InputError("the server has no room that is open")

    def _add_client(self, peer: bytes, room: _ServerRoom) -> None:
        if len(room.clients) >= MOST_PEERS or any(
            other[:PREFIX_BYTES] == peer[:PREFIX_BYTES] for other in room.clients
        ):
            raise InputError(f"the room is full: it holds {MOST_PEERS}")
        if (host := room.host) is None and room.seconds is not None:
            for piece in RecordingSender().pieces(self._saves.open(room.name)):
                self._quic.send(peer, piece)
        room.clients[peer] = _RoomClient(None if host else peer)
        self._room_of[peer] = room
        self._rooms[room.name] = room
        self._quic.send(peer, messages.Entered(room.name, host, self._save_every))
        self._report(f"room {room.name} has {len(room.clients)} in it")

    def _remove_client(self, peer: bytes) -> None:
        if (room := self._room_of.pop(peer, None)) is not None:
            del room.clients[peer]
            if self._rooms.get(room.name) is room:
                self._report(f"room {room.name} has {len(room.clients)} in it")
                if not room.clients and room.seconds is None and not room.lock.locked():
                    del self._rooms[room.name]

    def _run_in_background(self, room: _ServerRoom, asker: bytes, work: Callable[[], None]) -> None:
        """Runs file work on another thread, one job at a time in each room, and tells the asker the result."""
        client = room.clients[asker]
        if client.saves_waiting >= _MOST_SAVES_WAITING:
            raise ProtocolError("it asks for saves faster than they can be written")

        async def do() -> None:
            failure = ""
            async with room.lock:
                try:
                    await asyncio.to_thread(work)
                except InputError as error:
                    self._report(f"room {room.name}: {error}")
                    failure = str(error).rpartition(": ")[2]  # without the server's paths
            client.saves_waiting -= 1
            self._quic.send(asker, messages.SaveResult(failure[:1000]))

        client.saves_waiting += 1
        self._tasks.add(task := asyncio.create_task(do()))
        task.add_done_callback(self._tasks.discard)

    def _save(self, room: _ServerRoom, receiver: RecordingReceiver) -> None:
        if not room.is_ended:
            self._saves.write(room.name, recording := receiver.read())
            room.seconds = min(max(recording.timeline.end, 0), 1e12)

    def _remove(self, room: _ServerRoom) -> None:
        room.is_ended = True
        self._saves.remove(room.name)
        self._report(f"room {room.name} is ended")
