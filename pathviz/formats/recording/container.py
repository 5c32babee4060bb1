"""MCAP files as we use them: batches of messages, each batch one checksummed chunk that is written whole or not at all.

A message's payload is found again by its place in the file, so reading one costs nothing for its neighbours. That is
why chunks are not compressed: each payload is, by itself.
"""

import io
import os
import struct
import threading
import weakref
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, Header, Message
from mcap.stream_reader import breakup_chunk
from mcap.writer import MCAP0_MAGIC, CompressionType, IndexType, Writer

from pathviz import limits

MAGIC = MCAP0_MAGIC
PROFILE = "pathviz"
_RECORD = struct.Struct("<BQ")  # opcode and length
_FOOTER = struct.Struct("<BQQQI")
_BEFORE_PAYLOAD = _RECORD.size + 22  # a message's channel, sequence and two times
_NANOSECONDS, _LATEST = 10**9, 10**10  # the latter in seconds


class CutOffRecordingError(Exception):
    """The file ends before its footer, as when its writer was killed."""


class DamageError(Exception):
    """A check of the file failed. The message gives the place and the cause."""


class ForeignError(Exception):
    """The file is an MCAP file, but not a pathviz recording."""


class File:
    """An open file that any thread may read. It closes when nothing refers to it."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self.path, self._stream, self._lock = path, stream, threading.Lock()
        self.close = weakref.finalize(self, stream.close)

    @property
    def size(self) -> int:
        return os.fstat(self._stream.fileno()).st_size

    def read(self, offset: int, length: int) -> bytes:
        with self._lock:
            self._stream.seek(offset)
            return self._stream.read(length)

    def append(self, data: bytes) -> None:
        """Adds data at the end. The stream must be unbuffered, so that a failed write is not tried again later."""
        with self._lock:
            self._stream.seek(0, os.SEEK_END)
            rest = memoryview(data)
            while rest:
                rest = rest[self._stream.write(rest) :]

    def sync(self) -> None:
        if self.size:  # a device has no size, and cannot be synced
            os.fsync(self._stream.fileno())


class Payload(NamedTuple):
    """A message: some bytes of a file, or of memory."""

    topic: str
    where: File | bytes
    offset: int
    length: int

    @staticmethod
    def of(topic: str, data: bytes) -> "Payload":
        return Payload(topic, data, 0, len(data))

    def read(self) -> bytes:
        return self.where.read(self.offset, self.length) if isinstance(self.where, File) else self.where


def _located(file: File, end: int, messages: Sequence[tuple[str, bytes]]) -> list[Payload]:
    """Returns the place in the file of each message of a chunk. They are the last thing before its `end`."""
    payloads = []
    for topic, data in reversed(messages):
        payloads.append(Payload(topic, file, end - len(data), len(data)))
        end -= len(data) + _BEFORE_PAYLOAD
    return payloads[::-1]


class BatchWriter:
    def __init__(self, file: File, encodings: Mapping[str, str]) -> None:
        """Starts a file. `encodings` gives the encoding of every topic."""
        self.file, self._unwritten, self._length = file, list[bytes](), 0
        sink: Any = self
        self._mcap: Any = Writer(sink, 2**62, CompressionType.NONE, IndexType.CHUNK, enable_data_crcs=True)
        self._mcap.start(PROFILE)
        self._channels = {topic: self._mcap.register_channel(topic, kind, 0) for topic, kind in encodings.items()}

    def add(self, time: float, payloads: Sequence[Payload]) -> list[Payload]:
        """Writes the payloads as one chunk, and returns their places in the file."""
        messages, stamp = (
            [(payload.topic, payload.read()) for payload in payloads],
            round(min(max(time, 0), _LATEST) * _NANOSECONDS),
        )
        for topic, data in messages:
            self._mcap.add_message(self._channels[topic], stamp, data, stamp)
        self._mcap.flush()
        return _located(self.file, self._length, messages)

    def finish(self) -> None:
        self._mcap.finish()
        self.flush()
        self.file.sync()

    # The mcap library writes to this object as its stream, through the methods below.

    def write(self, data: bytes) -> None:
        self._unwritten.append(data)
        self._length += len(data)

    def tell(self) -> int:
        return self._length

    def flush(self) -> None:
        unwritten, self._unwritten = self._unwritten, []
        self.file.append(b"".join(unwritten))


def read_batches(file: File) -> Iterator[list[Payload]]:
    """Yields the payloads of each chunk, and checks every byte. A damaged file raises when the damage is reached."""
    topics, is_ours = dict[int, str](), False
    for opcode, body, end in _records(file):
        try:
            stream = ReadDataStream(io.BytesIO(body))
            if opcode == Opcode.HEADER:
                is_ours = Header.read(stream).profile == PROFILE
            elif opcode == Opcode.CHUNK and is_ours:
                yield _located(file, end, _messages(Chunk.read(stream), topics))
            elif is_ours:
                raise ValueError  # we write no other kind, and skipping it would leave a hole
            if not is_ours:
                raise ForeignError
        except (McapError, ValueError, KeyError, OverflowError, struct.error):
            raise DamageError(f"the record that ends at byte {end:,} fails its check") from None


def _messages(chunk: Chunk, topics: dict[int, str]) -> list[tuple[str, bytes]]:
    if chunk.compression or chunk.uncompressed_crc != zlib.crc32(chunk.data):
        raise ValueError
    records = breakup_chunk(chunk)
    topics |= {record.id: record.topic for record in records if isinstance(record, Channel)}
    return [(topics[record.channel_id], record.data) for record in records if isinstance(record, Message)]


def _records(file: File) -> Iterator[tuple[int, bytes, int]]:
    """Yields the records of the data section: each one's opcode, its body, and the offset of its end."""
    size, offset, crc = file.size, len(MAGIC), zlib.crc32(MAGIC)
    is_finished = size > len(MAGIC) + _FOOTER.size and file.read(size - len(MAGIC), len(MAGIC)) == MAGIC
    if not MAGIC.startswith(file.read(0, len(MAGIC))):
        raise DamageError("it does not start as an MCAP file does")
    while True:
        head = file.read(offset, _RECORD.size)
        opcode, length = _RECORD.unpack(head) if len(head) == _RECORD.size else (0, 0)
        end = offset + _RECORD.size + length
        if not opcode or end > size:  # a power cut may leave zeros
            raise DamageError(f"the record at byte {offset:,} is broken") if is_finished else CutOffRecordingError
        if length > limits.RECORD_BYTES or (opcode == Opcode.HEADER) != (offset == len(MAGIC)):
            raise DamageError(f"the record at byte {offset:,} is broken")
        body = file.read(offset + _RECORD.size, length)
        if opcode == Opcode.DATA_END:
            if body != crc.to_bytes(4, "little"):
                raise DamageError(f"the data before byte {offset:,} fails its checksum")
            _check_summary(file, end, is_finished)
            return
        offset, crc = end, zlib.crc32(body, zlib.crc32(head, crc))
        yield opcode, body, end


def _check_summary(file: File, start: int, is_finished: bool) -> None:
    summary = file.read(start, min(file.size - start, limits.RECORD_BYTES))[: -len(MAGIC)]
    is_intact = len(summary) >= _FOOTER.size and summary[-4:] == zlib.crc32(summary[:-4]).to_bytes(4, "little")
    if is_finished != is_intact:
        raise DamageError(f"the index after byte {start:,} fails its check")
    if not is_finished:
        raise CutOffRecordingError
