"""Sends a recording to another machine. The file only grows, so a second transfer sends only the new bytes."""

from collections.abc import Iterator

from pathviz.errors import InputError, file_errors
from pathviz.formats.recording.chunk_writer import scratch_file
from pathviz.formats.recording.container import File
from pathviz.formats.recording.reader import read_file
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.rooms.messages import PIECE_BYTES, FilePiece

LARGEST = 256 * 2**20  # bytes


class RecordingSender:
    def __init__(self) -> None:
        self._file: File | None = None
        self._sent = 0

    def pieces(self, file: File) -> Iterator[FilePiece]:
        if (size := file.size) > LARGEST:
            raise InputError(f"the recording is over {LARGEST // 2**20} MB, which is too large to send")
        start, self._file, self._sent = self._sent if file is self._file else 0, file, size
        return (FilePiece(at, file.read(at, min(PIECE_BYTES, size - at))) for at in range(start, size, PIECE_BYTES))


class RecordingReceiver:
    """A recording being received. The bytes go to a nameless temporary file, so the sender cannot choose a path."""

    def __init__(self) -> None:
        self._file: File | None = None
        self.size = 0

    def add(self, piece: FilePiece) -> None:
        if not piece.offset:
            self._file, self.size = scratch_file("the room's recording"), 0
        if self._file is None or piece.offset != self.size or self.size + len(piece.data) > LARGEST:
            raise ProtocolError("a piece of a recording is out of place, or one too many")
        with file_errors(self._file.path):
            self._file.append(piece.data)
        self.size += len(piece.data)

    def read(self) -> Recording:
        """Returns the recording, after the same checks as for any recording file."""
        if self._file is None or not isinstance(recording := read_file(self._file), Recording):
            raise InputError("what was sent is no recording of this engine")
        recording.is_complete = True
        return recording
