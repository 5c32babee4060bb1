"""An independent check of the reliable channel: each message carries a checksum of all the messages so far."""

import struct
import zlib

from pathviz.multiplayer.lockstep.channel import ProtocolError

_HEADER = struct.Struct("<HH")  # the low bits of the count, and of the sum


class RunningChecksum:
    """The count and checksum of the messages in one direction. The sender and the receiver each keep one."""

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
