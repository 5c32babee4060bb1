"""The `Post` of a room on a server, through which everything goes, and the host's duty of saving there."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from time import monotonic

from pathviz.errors import InputError, printable
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.rooms import notes
from pathviz.multiplayer.rooms.copies import Copy, Sender
from pathviz.multiplayer.rooms.invitation import Address
from pathviz.multiplayer.rooms.joining import notes_from
from pathviz.multiplayer.rooms.log import Tone
from pathviz.multiplayer.rooms.notes import Contact, Note
from pathviz.multiplayer.rooms.post import Letter, Offence, Post
from pathviz.multiplayer.rooms.room import Room

TAG = 4  # bytes of a fingerprint, by which a datagram says whom it is for, or from


class ServedPost:
    """It lasts for one connection to the server."""

    def __init__(self, line: Post, server: bytes) -> None:
        self.room, self.saves_owed = "", 0
        self._line, self._server = line, server
        self._known, self._banned = dict[bytes, bytes](), set[bytes]()
        self._offences: list[Letter] = []
        self._sender, self._host, self._save_every, self._saved_at = Sender(), b"", 0.0, 0.0
        self._is_asked = False

    async def survey(self, patience: float) -> list[notes.Listed]:
        self._line.send(self._server, notes.Survey())
        async for note in notes_from(self._line, self._server, patience):
            if isinstance(note, notes.Listing):
                return note.rooms
        raise AssertionError

    async def enter(self, room: str, is_new: bool, patience: float) -> Contact | Copy:
        """Returns its host; or if nobody is in it, its save, which is empty if it is new."""
        self._line.send(self._server, notes.Enter(room, is_new))
        copy = Copy()
        async for note in notes_from(self._line, self._server, patience):
            if isinstance(note, notes.Piece):
                copy.take(note)
            elif isinstance(note, notes.Entered):
                self.room, self._save_every = note.room, note.save_every
                return copy if note.host is None else Contact(note.host)
        raise AssertionError

    def follow(self, room: Room) -> None:
        """Call it in each frame."""
        standing = room.game.standing
        if (host := standing.members[standing.host].contact.fingerprint) != self._host:
            self._host = host
            self._line.send(self._server, notes.Follow(host))
        if room.is_host and not self.saves_owed and monotonic() - self._saved_at > self._save_every:
            self.save(room)

    def save(self, room: Room, is_asked: bool = False) -> None:
        self._saved_at, self._is_asked = monotonic(), self._is_asked or is_asked
        room.game.recorder.flush()
        try:
            pieces = [*self._sender.pieces(room.game.recorder.file)]
        except InputError as error:
            room.game.log.add(Tone.REFUSAL, f"The room was not saved: {error}.", topic="save")
            return
        for piece in pieces:
            self._line.send(self._server, piece)
        if pieces or is_asked:
            self._line.send(self._server, notes.Save())
            self.saves_owed += 1

    def hear(self, room: Room, saved: notes.Saved) -> None:
        self.saves_owed = max(self.saves_owed - 1, 0)
        if saved.failure:
            self._sender = Sender()
            room.game.log.add(Tone.REFUSAL, f"The room was not saved: {printable(saved.failure)}.", topic="save")
        elif self._is_asked and not self.saves_owed:
            room.game.log.add(Tone.NOTICE, "The room is saved on the server.")
        self._is_asked &= bool(self.saves_owed)

    def remove(self) -> None:
        self._line.send(self._server, notes.Remove())
        self.saves_owed += 1

    def send(self, to: bytes, content: bytes | Note) -> None:
        if to not in self._banned:
            wrapped = to[:TAG] + content if isinstance(content, bytes) else notes.Parcel(to, notes.encode(content))
            self._line.send(self._server, wrapped)

    def letters(self) -> Iterator[Letter]:
        while self._offences:
            yield self._offences.pop(0)
        for letter in self._line.letters():
            with suppress(KeyError):
                if letter.sender == self._server and (opened := self._opened(letter)).sender not in self._banned:
                    yield opened

    def _opened(self, letter: Letter) -> Letter:
        match letter.content:
            case bytes(data):
                return Letter(self._known[data[:TAG]], data[TAG:], letter.at)
            case notes.Parcel(sender, note):
                try:
                    return Letter(sender, notes.decode(notes.NOTES, note), letter.at)
                except ProtocolError as error:
                    self.drop(sender, str(error))
                    return letter._replace(sender=sender)
            case notes.Saved():
                return letter._replace(sender=b"")
        return letter

    def keep_in_touch(self, dialled: Collection[Contact], awaited: Collection[Contact]) -> None:
        self._known |= {one.fingerprint[:TAG]: one.fingerprint for one in (*dialled, *awaited)}

    def drop(self, peer: bytes, offence: str) -> None:
        if peer not in self._banned:
            self.send(peer, notes.Refusal(f"you were dropped: {offence}"))
            self._line.send(self._server, notes.Shun(peer))
            self._banned.add(peer)
            self._offences.append(Letter(peer, Offence(offence), monotonic()))

    def is_connected(self, peer: bytes) -> bool:
        return self._line.is_connected(self._server)

    def is_relayed(self, peer: bytes) -> bool:
        return True

    def address_of(self, peer: bytes) -> Address | None:
        return None
