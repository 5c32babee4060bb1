"""The transport of a room on a server. All traffic goes through the server, and the host saves the room there."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from time import monotonic

from pathviz.errors import InputError, printable
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.rooms import messages
from pathviz.multiplayer.rooms.invitation import Address
from pathviz.multiplayer.rooms.joining import messages_from
from pathviz.multiplayer.rooms.log import LogKind
from pathviz.multiplayer.rooms.messages import Contact, RoomMessage
from pathviz.multiplayer.rooms.room import Room
from pathviz.multiplayer.rooms.transfer import RecordingReceiver, RecordingSender
from pathviz.multiplayer.rooms.transport import Incoming, Transport, Violation

PREFIX_BYTES = 4  # a datagram starts with this many bytes of its receiver's or sender's fingerprint


class ServerTransport:
    """A `Transport` that goes through a server. Each connection to the server needs a new one."""

    def __init__(self, connection: Transport, server: bytes) -> None:
        self.room, self.saves_pending = "", 0
        self._connection, self._server = connection, server
        self._known, self._banned = dict[bytes, bytes](), set[bytes]()
        self._violations: list[Incoming] = []
        self._sender, self._host, self._save_every, self._saved_at = RecordingSender(), b"", 0.0, 0.0
        self._is_asked = False

    async def list_rooms(self, timeout: float) -> list[messages.RoomSummary]:
        self._connection.send(self._server, messages.ListRooms())
        async for message in messages_from(self._connection, self._server, timeout):
            if isinstance(message, messages.RoomList):
                return message.rooms
        raise AssertionError

    async def enter(self, room: str, is_new: bool, timeout: float) -> Contact | RecordingReceiver:
        """Enters a room and returns its host. If the room is empty, returns its save (no bytes for a new room)."""
        self._connection.send(self._server, messages.Enter(room, is_new))
        receiver = RecordingReceiver()
        async for message in messages_from(self._connection, self._server, timeout):
            if isinstance(message, messages.FilePiece):
                receiver.add(message)
            elif isinstance(message, messages.Entered):
                self.room, self._save_every = message.room, message.save_every
                return receiver if message.host is None else Contact(message.host)
        raise AssertionError

    def update(self, room: Room) -> None:
        """Tells the server of a new host, and saves the room when that is due. Call it in each frame."""
        state = room.game.state
        if (host := state.members[state.host].contact.fingerprint) != self._host:
            self._host = host
            self._connection.send(self._server, messages.ReportHost(host))
        if room.is_host and not self.saves_pending and monotonic() - self._saved_at > self._save_every:
            self.save(room)

    def save(self, room: Room, is_asked: bool = False) -> None:
        self._saved_at, self._is_asked = monotonic(), self._is_asked or is_asked
        room.game.recorder.flush()
        try:
            pieces = [*self._sender.pieces(room.game.recorder.file)]
        except InputError as error:
            room.game.log.add(LogKind.REFUSAL, f"The room was not saved: {error}.", topic="save")
            return
        for piece in pieces:
            self._connection.send(self._server, piece)
        if pieces or is_asked:
            self._connection.send(self._server, messages.SaveRoom())
            self.saves_pending += 1

    def handle_save_result(self, room: Room, saved: messages.SaveResult) -> None:
        self.saves_pending = max(self.saves_pending - 1, 0)
        if saved.failure:
            self._sender = RecordingSender()
            room.game.log.add(LogKind.REFUSAL, f"The room was not saved: {printable(saved.failure)}.", topic="save")
        elif self._is_asked and not self.saves_pending:
            room.game.log.add(LogKind.NOTICE, "The room is saved on the server.")
        self._is_asked &= bool(self.saves_pending)

    def remove(self) -> None:
        self._connection.send(self._server, messages.RemoveRoom())
        self.saves_pending += 1

    def send(self, to: bytes, content: bytes | RoomMessage) -> None:
        if to not in self._banned:
            if isinstance(content, bytes):
                self._connection.send(self._server, to[:PREFIX_BYTES] + content)
            else:
                self._connection.send(self._server, messages.Forwarded(to, messages.encode(content)))

    def receive(self) -> Iterator[Incoming]:
        while self._violations:
            yield self._violations.pop(0)
        for incoming in self._connection.receive():
            with suppress(KeyError):
                if (
                    incoming.sender == self._server
                    and (unwrapped := self._unwrapped(incoming)).sender not in self._banned
                ):
                    yield unwrapped

    def _unwrapped(self, incoming: Incoming) -> Incoming:
        match incoming.content:
            case bytes(data):
                return Incoming(self._known[data[:PREFIX_BYTES]], data[PREFIX_BYTES:], incoming.at)
            case messages.Forwarded(sender, message):
                try:
                    return Incoming(sender, messages.decode(messages.MESSAGES, message), incoming.at)
                except ProtocolError as error:
                    self.drop(sender, str(error))
                    return incoming._replace(sender=sender)
            case messages.SaveResult():
                return incoming._replace(sender=b"")
        return incoming

    def maintain_connections(self, dialled: Collection[Contact], awaited: Collection[Contact]) -> None:
        self._known |= {one.fingerprint[:PREFIX_BYTES]: one.fingerprint for one in (*dialled, *awaited)}

    def drop(self, peer: bytes, violation: str) -> None:
        if peer not in self._banned:
            self.send(peer, messages.Rejection(f"you were dropped: {violation}"))
            self._connection.send(self._server, messages.BlockPeer(peer))
            self._banned.add(peer)
            self._violations.append(Incoming(peer, Violation(violation), monotonic()))

    def is_connected(self, peer: bytes) -> bool:
        return self._connection.is_connected(self._server)

    def is_relayed(self, peer: bytes) -> bool:
        return True

    def address_of(self, peer: bytes) -> Address | None:
        return None
