"""A packet on the wire.

    crc  nonce  kind  stamp  echo  held  ack  sequence  payload
     4     8     1      4     4     2     4      4      0 to 1,050 bytes

`stamp` is the time of sending. `echo` is the stamp of the last packet that the sender received, and `held` is how long
ago that packet arrived. So every packet measures a round trip, and proves that the link works both ways.
"""

import struct
import zlib
from enum import IntEnum
from typing import NamedTuple

PAYLOAD = 1050  # so that a packet fits a QUIC datagram
_HEADER, _CRC = struct.Struct("<QBIIHII"), 4


class PacketKind(IntEnum):
    DATA = 0
    COPY = 1  # a second copy of data, sent without a request
    RESEND = 2
    REQUEST = 3  # its payload is a mask of missing packets, counted from `ack`
    HEARTBEAT = 4
    UNRELIABLE = 5


_KINDS = tuple(PacketKind)


class Packet(NamedTuple):
    kind: PacketKind
    stamp: int  # milliseconds on the sender's clock
    echo: int
    held: int
    ack: int  # all data before this number has arrived
    sequence: int  # the number of this data packet; in other kinds, the number of the next data packet
    payload: bytes = b""


def pack(packet: Packet, nonce: int) -> bytes:
    body = _HEADER.pack(nonce, *packet[:-1]) + packet.payload
    return zlib.crc32(body).to_bytes(_CRC) + body


def unpack(data: bytes, nonce: int) -> Packet | None:
    """Returns the packet, or None if it is damaged or belongs to another connection."""
    start = _CRC + _HEADER.size
    if not start <= len(data) <= start + PAYLOAD or zlib.crc32(data[_CRC:]) != int.from_bytes(data[:_CRC]):
        return None
    its_nonce, kind, stamp, echo, held, ack, sequence = _HEADER.unpack_from(data, _CRC)
    if its_nonce != nonce or kind >= len(_KINDS):
        return None
    return Packet(_KINDS[kind], stamp, echo, held, ack, sequence, data[start:])
