"""Reads Godot's binary resources, `.res`, plain or compressed.

After the header come a table of names, the external resources, and the offset of each internal one. The last of those
is the file's own. A resource is its type and its properties, and each value starts with a number that gives its kind.
"""

import zlib
from functools import partial
from pathlib import Path

import zstandard

from pathviz import limits
from pathviz.errors import error_at
from pathviz.formats.meshes.cursor import MOST_BYTES, ByteCursor, read_bytes
from pathviz.formats.meshes.godot.documents import MESH_TYPES, GodotDocument, GodotObject, GodotProperty

MAGIC = _PLAIN, _COMPRESSED = b"RSRC", b"RSCC"
MOST_VALUES = 2 * limits.MESH_POLYGONS

_KIND = "Godot resource"
_FORMATS = range(3, 7)  # from Godot 3.0 on
_HAS_UIDS, _HAS_DOUBLES, _HAS_SCRIPT_CLASS = 2, 4, 8
_RESERVED_BYTES = 44
_DEFLATE, _ZSTD, _GZIP = 1, 2, 3
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32
_SMALLEST_BLOCK = 256  # bytes; Godot's are 4096
_DEEPEST = 32
_TOP_BIT = 1 << 31

# The kinds of value. "real" is a float of the width that Godot was built with.
_NIL, _BOOL, _NODE_PATH, _OBJECT, _DICTIONARY, _ARRAY, _STRING_ARRAY = 1, 2, 22, 24, 26, 30, 34
_EMPTY_KINDS, _TEXT_KINDS = (_NIL, 42, 43), (5, 44)
_NUMBERS = {3: "i4", 4: "real", 23: "u4", 40: "i8", 41: "f8"}
_VECTORS = {
    **{kind: ("real", size) for kind, size in {10: 2, 11: 4, 12: 3, 13: 4, 14: 4, 15: 6, 16: 9, 17: 12, 18: 6}.items()},
    **{20: ("f4", 4), 45: ("i4", 2), 46: ("i4", 4), 47: ("i4", 3), 50: ("real", 4), 51: ("i4", 4), 52: ("real", 16)},
}
_PACKED_ARRAYS = {
    **{31: ("u1", 1), 32: ("i4", 1), 33: ("f4", 1), 35: ("real", 3), 36: ("f4", 4), 37: ("real", 2)},
    **{48: ("i8", 1), 49: ("f8", 1), 53: ("real", 4)},
}


class _BinaryReader:
    def __init__(self, path: Path) -> None:
        self._cursor = cursor = ByteCursor(path, read_bytes(path), _KIND)
        if cursor.take(4, "the header") == _COMPRESSED:
            self._cursor = ByteCursor(path, _unpacked(cursor), f"{_KIND}, once unpacked,")
        self.document, self._values = GodotDocument(path), 0
        flags = self._read_header()
        self._real = "f8" if flags & _HAS_DOUBLES else "f4"
        self._names = [self._text() for _ in self._each("the table of names")]
        self._go_to_own_resource(has_uids=bool(flags & _HAS_UIDS))
        kind = self._text()
        self.document.main = GodotObject(kind, self._properties() if kind in MESH_TYPES else {})

    def _go_to_own_resource(self, has_uids: bool) -> None:
        cursor = self._cursor
        for _ in self._each("the list of external resources"):
            _type, _path, _uid = self._text(), self._text(), cursor.take(8 if has_uids else 0, "a resource's id")
        if not (resources := self._each("the list of resources")):
            raise cursor.error("it holds no resource")
        for _ in resources:
            _name, (offset,) = self._text(), cursor.unpack("Q", "an offset")
        cursor.offset = offset

    def _read_header(self) -> int:
        """Returns the header's flags."""
        cursor = self._cursor
        cursor.order = ">" if cursor.unpack("I4x", "the header")[0] else "<"
        major, minor, version = cursor.unpack("3I", "the header")
        if version not in _FORMATS:
            cause = f"this resource of Godot {major}.{minor} has format {version}, and pathviz reads 3 to 6"
            raise error_at(cursor.path, None, f"{cause}. Save it as .tres")
        self.document.is_godot_3 = major < 4
        self._text()
        (flags,) = cursor.unpack("8xI8x", "the header")
        if flags & _HAS_SCRIPT_CLASS:
            self._text()
        cursor.take(_RESERVED_BYTES, "the header")
        return int(flags)

    def _each(self, what: str) -> range:
        """Reads the length of a list whose items take at least 4 bytes."""
        return self._counted(self._cursor.whole(what) & ~_TOP_BIT, what)

    def _counted(self, count: int, what: str) -> range:
        if 4 * count > self._cursor.left:
            raise self._cursor.error(f"{what} is said to have {count:,} items, and the file is too short for them")
        self._values += count
        if self._values > MOST_VALUES:
            raise error_at(self._cursor.path, None, f"the file is over the limit of {MOST_VALUES:,} values")
        return range(count)

    def _text(self, size: int | None = None) -> str:
        data = self._cursor.take(self._cursor.whole("a string") if size is None else size, "a string")
        return bytes(data).partition(b"\0")[0].decode(errors="replace")

    def _name(self) -> str:
        if (number := self._cursor.whole("a name")) & _TOP_BIT:
            return self._text(number & ~_TOP_BIT)
        if number >= len(self._names):
            raise self._cursor.error(f"there is no name {number:,} in the table of names")
        return self._names[number]

    def _properties(self) -> dict[str, GodotProperty]:
        values = {self._name(): self._value(0) for _ in self._each("a resource")}
        return {name: GodotProperty(self.document, name, partial(values.get, name)) for name in values}

    def _value(self, depth: int) -> object:
        cursor = self._cursor
        kind = cursor.whole("a value")
        if kind in _PACKED_ARRAYS:
            item, size = _PACKED_ARRAYS[kind]
            values = cursor.array(item.replace("real", self._real), size * cursor.whole("an array"), "an array")
            cursor.offset += -values.nbytes % 4
            return values
        if kind in _VECTORS:
            item, size = _VECTORS[kind]
            return cursor.array(item.replace("real", self._real), size, "a vector")
        if kind in _NUMBERS:
            return float(cursor.array(_NUMBERS[kind].replace("real", self._real), 1, "a number")[0])
        if kind in (_ARRAY, _DICTIONARY):
            if depth > _DEEPEST:
                raise cursor.error(f"lists are nested more than {_DEEPEST} deep")
            return [self._value(depth + 1) for _ in self._each("a list") for _ in range(1 if kind == _ARRAY else 2)]
        return self._other_value(kind)

    def _other_value(self, kind: int) -> object:
        if kind in _EMPTY_KINDS:
            return None
        if kind in _TEXT_KINDS:
            return self._text()
        if kind == _BOOL:
            return self._cursor.whole("a value") != 0
        if kind == _STRING_ARRAY:
            return [self._text() for _ in self._each("a list of strings")]
        if kind == _NODE_PATH:
            names, subnames = self._cursor.unpack("HH", "a node's path")
            return [self._name() for _ in self._counted(names + (subnames & 0x7FFF), "a node's path")]
        if kind == _OBJECT:
            return self._cursor.whole("a reference") and self._cursor.whole("a reference")  # its kind, then its index
        raise self._cursor.error(f"a value is of the unknown kind {kind:,}")


def _unpacked(cursor: ByteCursor) -> bytes:
    """Returns the content of a compressed file, which is in blocks that are each compressed alone."""
    mode, block_size, total = cursor.unpack("3I", "the header")
    if mode not in (_DEFLATE, _ZSTD, _GZIP):
        raise error_at(cursor.path, None, f"this {_KIND} is compressed in a way that is not read. Save it as .tres")
    if total > MOST_BYTES:
        raise error_at(cursor.path, None, f"unpacked, the file is over the limit of {MOST_BYTES // limits.MEGABYTE} MB")
    if block_size < _SMALLEST_BLOCK:
        raise cursor.error(f"its blocks are said to have {block_size} bytes")
    sizes, unpacked = cursor.array("u4", total // block_size + 1, "the table of blocks"), bytearray()
    zstd = zstandard.ZstdDecompressor()
    for size in sizes.tolist():
        offset, packed, wanted = cursor.offset, cursor.take(size, "a block"), min(block_size, total - len(unpacked))
        if not wanted:
            break
        try:
            if mode == _ZSTD:
                block = zstd.stream_reader(packed).read(wanted)
            else:
                block = zlib.decompressobj(_ZLIB_OR_GZIP).decompress(packed, wanted)
        except (zlib.error, zstandard.ZstdError):
            block = b""
        if len(block) < wanted:
            raise cursor.error("a compressed block cannot be unpacked", offset)
        unpacked += block
    return bytes(unpacked)


def read_binary_document(path: Path) -> GodotDocument:
    return _BinaryReader(path).document
