"""After a desync, one participant of each camp sends its recording to the other camp, and everyone compares."""

import asyncio
import tempfile
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from pathviz.errors import InputError, file_errors
from pathviz.formats.output import private_file
from pathviz.formats.recording.chunk_writer import save_recording
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.lab.post_mortem import Desync, desync_between, rivals
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.rooms import notes
from pathviz.multiplayer.rooms.copies import Copy, Sender
from pathviz.multiplayer.rooms.joining import FRAME
from pathviz.multiplayer.rooms.post import Letter
from pathviz.multiplayer.rooms.room import Room

_PATIENCE = 20  # seconds of silence


class Evidence(NamedTuple):
    """Its pairs are this participant's, and the other camp's if that came."""

    names: list[str]
    files: list[Path]
    desync: Desync | None


class Exchange:
    """Give it every letter, since the first may come before this participant has seen the desync for itself."""

    def __init__(self, room: Room) -> None:
        self._room, self._digests, self._copy = room, dict[int, bytes](), Copy()
        self._has_copy, self._thanked_by, self._heard_at = False, set[int](), monotonic()

    def take(self, letter: Letter) -> None:
        room = self._room
        if (peer := room.sitting.peers.get(letter.sender)) is None:
            return
        match letter.content:
            case notes.Hashes(digests) if not self._digests:
                if (
                    len({*digests.values()}) > 1
                    and room.me in digests
                    and digests.keys() <= {room.me, *room.sitting.fingerprints}
                ):
                    self._digests = digests
            case notes.Piece() if self._digests and peer == self._counterpart(room.me):
                self._copy.take(letter.content)
                self._heard_at = monotonic()
            case notes.Piece():
                raise ProtocolError("it sent a recording that nobody asked for")
            case notes.Offer() if self._digests and peer == self._counterpart(room.me):
                self._has_copy = True
                room.post.send(letter.sender, notes.Ready())
            case notes.Ready():
                self._thanked_by.add(peer)

    def _counterpart(self, peer: int) -> int:
        usual, odd = rivals(self._digests)
        return odd if self._digests[peer] == self._digests[usual] else usual

    async def gather(self, folder: Path | None) -> Evidence:
        """Somebody must go on giving it letters meanwhile."""
        room, self._heard_at = self._room, monotonic()
        self._digests, ours = room.sitting.session.digests or self._digests, room.game.recorder.recording
        room.game.recorder.flush()
        owed: set[int] | None = None
        while monotonic() - self._heard_at < _PATIENCE and not (
            self._has_copy and owed is not None and owed <= self._thanked_by
        ):
            if owed is None and self._digests:
                owed = self._send()
            await asyncio.sleep(FRAME)
        peers = (room.me, self._counterpart(room.me)) if self._has_copy else (room.me,)
        return await asyncio.to_thread(self._compare, peers, ours, folder)

    def _send(self) -> set[int]:
        room = self._room
        owed = {peer for peer in self._digests if self._counterpart(peer) == room.me}
        for peer, fingerprint in room.sitting.fingerprints.items():
            room.post.send(fingerprint, notes.Hashes(self._digests))
            if peer in owed:
                for piece in Sender().pieces(room.game.recorder.file):
                    room.post.send(fingerprint, piece)
                room.post.send(fingerprint, notes.Offer())
        return owed

    def _compare(self, peers: tuple[int, ...], ours: Recording, folder: Path | None) -> Evidence:
        with file_errors(folder or Path(tempfile.gettempdir())):
            if folder is not None:
                folder.mkdir(parents=True, exist_ok=True)
            folder = Path(tempfile.mkdtemp(prefix="pathviz-desync-", dir=folder))
        names, files = [*map(self._room.game.name_of, peers)], [folder / f"peer-{peer}.mcap" for peer in peers]
        save_recording(ours, private_file(files[0]))
        try:
            if not self._has_copy:
                raise InputError("it did not come")
            save_recording(theirs := self._copy.read(), private_file(files[-1]))
            return Evidence(names, files, desync_between((peers[0], peers[-1]), ours, theirs))
        except InputError:
            return Evidence(names[:1], files[:1], None)
