"""A check above the reliable layer, which shares none of its bookkeeping: each message carries a running checksum."""

import struct
import zlib

from pathviz.multiplayer.lockstep.channel import ProtocolError

_HEADER = struct.Struct("<HH")  # the low bits of the count, and of the sum


class Tally:
    """Of the messages that go one way. The sender has one, and so has the receiver."""

    def __init__(self) -> None:
        self._count = self._sum = 0

    def seal(self, message: bytes) -> bytes:
        self._count, self._sum = self._count + 1, zlib.crc32(message, self._sum)
        return _HEADER.pack(self._count & 0xFFFF, self._sum & 0xFFFF) + message

    def check(self, sealed: bytes) -> bytes:
        message = sealed[_HEADER.size :]
        if self.seal(message) != sealed:
            raise ProtocolError(f"message {self._count} was dropped, repeated, reordered or changed")
        return message
