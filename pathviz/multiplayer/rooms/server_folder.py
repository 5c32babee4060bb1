"""A server's folder: its keys, and one recording for each room."""

import re
import secrets
from pathlib import Path

from filelock import FileLock, Timeout

from pathviz.errors import error_at, file_errors
from pathviz.formats.output import private_file, replacing
from pathviz.formats.recording.chunk_writer import save_recording
from pathviz.formats.recording.container import File
from pathviz.formats.recording.reader import read_recording
from pathviz.formats.recording.recording import Recording
from pathviz.formats.text import ANY_ENCODING
from pathviz.multiplayer.rooms.invitation import ROOM_NAME

_KEYS_HEADER, _KEY_BYTES = "pathviz server keys, format 1", 64


class ServerFolder:
    def __init__(self, folder: Path) -> None:
        """Locks the folder until `close`, so that only one server uses it."""
        self._folder, self._lock = folder, FileLock(folder / "lock", timeout=0, thread_local=False)
        with file_errors(folder):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire()
            except Timeout:
                raise error_at(folder, None, "another server is using this folder") from None
            for left in folder.glob(".room-*.partial"):
                left.unlink()

    def close(self) -> None:
        self._lock.release()

    def keys(self) -> bytes:
        """Returns the server's random key bytes. They are made once, so the invitation survives a restart."""
        path = self._folder / "keys.txt"
        with file_errors(path):
            if not path.exists():
                with replacing(private_file(path)) as partial:
                    partial.chmod(0o600)
                    partial.write_text(f"{_KEYS_HEADER}\n{secrets.token_hex(_KEY_BYTES)}\n", "ascii")
            text = path.read_bytes()[:1000].decode(ANY_ENCODING)
        if found := re.fullmatch(rf"{_KEYS_HEADER}\s+([0-9a-f]{{{2 * _KEY_BYTES}}})\s*", text):
            return bytes.fromhex(found[1])
        raise error_at(
            path, None, "this is damaged, or from a newer pathviz. Without it the server makes a new invitation"
        )

    def path_of(self, room: str) -> Path:
        assert re.fullmatch(ROOM_NAME, room)
        return self._folder / f"room-{room}.mcap"

    def rooms(self) -> list[str]:
        names = (path.stem.removeprefix("room-") for path in self._folder.glob("room-*.mcap"))
        return sorted(name for name in names if re.fullmatch(ROOM_NAME, name))

    def seconds_in(self, room: str) -> float:
        return read_recording(self.path_of(room)).timeline.end

    def open(self, room: str) -> File:
        with file_errors(path := self.path_of(room)):
            return File(path, path.open("rb"))

    def write(self, room: str, recording: Recording) -> None:
        save_recording(recording, private_file(self.path_of(room)))

    def remove(self, room: str) -> None:
        with file_errors(self.path_of(room)):
            self.path_of(room).unlink(missing_ok=True)
