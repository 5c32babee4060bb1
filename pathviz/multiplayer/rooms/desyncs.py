"""Exchanges recordings after a desync, so that each participant can compare its run with one that differs."""

import asyncio
import tempfile
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from pathviz.errors import InputError, file_errors
from pathviz.formats.output import private_file
from pathviz.formats.recording.chunk_writer import save_recording
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.lab.desync import Desync, desync_between, peers_to_compare
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.rooms import messages
from pathviz.multiplayer.rooms.joining import FRAME
from pathviz.multiplayer.rooms.room import Room
from pathviz.multiplayer.rooms.transfer import RecordingReceiver, RecordingSender
from pathviz.multiplayer.rooms.transport import Incoming

_TIMEOUT = 20  # seconds of silence


class DesyncEvidence(NamedTuple):
    """The result of an exchange. Each list has this participant first, and then the other if its recording came."""

    names: list[str]
    files: list[Path]
    desync: Desync | None


class DesyncExchange:
    """A participant's side of the exchange. Pass it every message: one may come before the desync is seen here."""

    def __init__(self, room: Room) -> None:
        self._room, self._digests, self._receiver = room, dict[int, bytes](), RecordingReceiver()
        self._has_copy, self._confirmed_by, self._heard_at = False, set[int](), monotonic()

    def handle(self, incoming: Incoming) -> None:
        room = self._room
        if (peer := room.epoch.peers.get(incoming.sender)) is None:
            return
        match incoming.content:
            case messages.Hashes(digests) if not self._digests and room.me in digests:
                if len({*digests.values()}) > 1 and digests.keys() <= {room.me, *room.epoch.fingerprints}:
                    self._digests = digests
            case messages.FilePiece() if self._digests and peer == self._counterpart(room.me):
                self._receiver.add(incoming.content)
                self._heard_at = monotonic()
            case messages.FilePiece():
                raise ProtocolError("it sent a recording that nobody asked for")
            case messages.RecordingSent() if self._digests and peer == self._counterpart(room.me):
                self._has_copy = True
                room.transport.send(incoming.sender, messages.Ready())
            case messages.Ready():
                self._confirmed_by.add(peer)

    def _counterpart(self, peer: int) -> int:
        """Returns the peer whose recording `peer` should receive, which has a different hash."""
        usual, odd = peers_to_compare(self._digests)
        return odd if self._digests[peer] == self._digests[usual] else usual

    async def gather(self, folder: Path | None) -> DesyncEvidence:
        """Sends, receives, saves and compares the recordings. The caller must keep calling `handle` meanwhile."""
        room, self._heard_at = self._room, monotonic()
        self._digests, ours = room.epoch.session.digests or self._digests, room.game.recorder.recording
        room.game.recorder.flush()
        recipients: set[int] | None = None
        while monotonic() - self._heard_at < _TIMEOUT and not (
            self._has_copy and recipients is not None and recipients <= self._confirmed_by
        ):
            if recipients is None and self._digests:
                recipients = self._send()
            await asyncio.sleep(FRAME)
        peers = (room.me, self._counterpart(room.me)) if self._has_copy else (room.me,)
        return await asyncio.to_thread(self._compare, peers, ours, folder)

    def _send(self) -> set[int]:
        room = self._room
        recipients = {peer for peer in self._digests if self._counterpart(peer) == room.me}
        for peer, fingerprint in room.epoch.fingerprints.items():
            room.transport.send(fingerprint, messages.Hashes(self._digests))
            if peer in recipients:
                for piece in RecordingSender().pieces(room.game.recorder.file):
                    room.transport.send(fingerprint, piece)
                room.transport.send(fingerprint, messages.RecordingSent())
        return recipients

    def _compare(self, peers: tuple[int, ...], ours: Recording, folder: Path | None) -> DesyncEvidence:
        with file_errors(folder or Path(tempfile.gettempdir())):
            if folder is not None:
                folder.mkdir(parents=True, exist_ok=True)
            folder = Path(tempfile.mkdtemp(prefix="pathviz-desync-", dir=folder))
        names, files = [*map(self._room.game.name_of, peers)], [folder / f"peer-{peer}.mcap" for peer in peers]
        save_recording(ours, private_file(files[0]))
        try:
            if not self._has_copy:
                raise InputError("it did not come")
            save_recording(theirs := self._receiver.read(), private_file(files[-1]))
            return DesyncEvidence(names, files, desync_between((peers[0], peers[-1]), ours, theirs))
        except InputError:
            return DesyncEvidence(names[:1], files[:1], None)
