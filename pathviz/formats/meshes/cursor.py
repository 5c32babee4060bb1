"""Reads a binary file from start to end, and checks every size against what is left of it."""

import struct
from pathlib import Path
from typing import Any

import numpy as np

from pathviz import limits
from pathviz.errors import InputError, error_at
from pathviz.formats.inputs import open_input
from pathviz.records import Array

MOST_BYTES = 512 * limits.MEGABYTE  # of a binary mesh file, packed or unpacked


def read_bytes(path: Path) -> bytes:
    with open_input(path) as file:
        if (size := path.stat().st_size) > MOST_BYTES:
            raise error_at(path, None, f"the file is over the limit of {MOST_BYTES // limits.MEGABYTE} MB")
        return file.read(size)


class ByteCursor:
    def __init__(self, path: Path, data: bytes, kind: str) -> None:
        """`kind` names the format in errors, as in "Detour navmesh"."""
        self.path, self.data, self._kind = path, memoryview(data), kind
        self.offset, self.order = 0, "<"

    @property
    def left(self) -> int:
        return len(self.data) - self.offset

    def error(self, cause: str, offset: int | None = None) -> InputError:
        place = self.offset if offset is None else offset
        return error_at(self.path, None, f"this {self._kind} is damaged at byte {place:,}: {cause}")

    def peek(self, size: int, skipped: int = 0) -> bytes:
        return bytes(self.data[self.offset + skipped : self.offset + skipped + size])

    def take(self, size: int, what: str) -> memoryview:
        if not 0 <= size <= self.left:
            raise self.error(f"{what} should have {size:,} bytes, and the file has only {max(self.left, 0):,} more")
        self.offset += size
        return self.data[self.offset - size : self.offset]

    def unpack(self, layout: str, what: str) -> tuple[Any, ...]:
        """Returns the next values. `layout` is as in the `struct` module, without the byte order."""
        layout = self.order + layout
        return struct.unpack(layout, self.take(struct.calcsize(layout), what))

    def whole(self, what: str) -> int:
        """Returns the next unsigned 32-bit number."""
        return int.from_bytes(self.take(4, what), "little" if self.order == "<" else "big")

    def array(self, item: str, count: int, what: str) -> Array:
        """Returns the next items. `item` is a letter and a size in bytes, as in "f4"."""
        return np.frombuffer(self.take(count * int(item[1:]), what), self.order + item)
