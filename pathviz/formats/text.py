"""Reading text as people save it: in UTF-8, UTF-16, UTF-32 or Windows-1252.

Every reader decodes with `ANY_ENCODING`, so a name is spelt the same in a scenario, a trace and a CSV. It is the name
of a codec, and works wherever Python takes an encoding, for a whole file or for a stream.
"""

import codecs
from pathlib import Path
from typing import TYPE_CHECKING

from pathviz import limits
from pathviz.errors import error_at
from pathviz.formats.inputs import open_input

if TYPE_CHECKING:
    from typing_extensions import Buffer

ANY_ENCODING = "pathviz_text"
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def encoding_of(data: bytes) -> str:
    import chardet  # here, since most files are ASCII and it would slow every start

    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS, compat_names=False)
    encoding = found["encoding"]
    return "utf-8" if encoding is None or encoding == "ascii" else encoding


class _GuessingDecoder(codecs.IncrementalDecoder):
    """A decoder that lets chardet choose the encoding, as soon as the stream is no longer plain ASCII."""

    def __init__(self, errors: str = "replace") -> None:
        super().__init__(errors)
        self._chosen: codecs.IncrementalDecoder | None = None
        self._held = b""  # bytes kept until there are enough to guess the encoding

    def decode(self, input: "Buffer", final: bool = False) -> str:
        if self._chosen is not None:
            return self._chosen.decode(input, final)
        data, self._held = self._held + bytes(input), b""
        if data.isascii() and b"\0" not in data:
            return data.decode("ascii")
        if not final and data[-1:] >= b"\x80" and len(data) < limits.MEGABYTE:  # it may end in the middle of a letter
            self._held = data
            return ""
        self._chosen = codecs.getincrementaldecoder(encoding_of(data))("replace")
        return self._chosen.decode(data, final)


def _decode_whole(data: "Buffer", errors: str = "replace") -> tuple[str, int]:
    return _GuessingDecoder().decode(data, final=True), len(memoryview(data))


_CODEC = codecs.CodecInfo(codecs.utf_8_encode, _decode_whole, incrementaldecoder=_GuessingDecoder, name=ANY_ENCODING)
codecs.register({ANY_ENCODING: _CODEC}.get)


def read_start(path: Path) -> bytes:
    """Returns the first bytes of a file, which are enough to recognise a binary format."""
    with open_input(path) as file:
        return file.read(64)


def read_text(path: Path) -> str:
    """Returns a file's text, without a byte-order mark, and with every kind of line ending made a newline."""
    with open_input(path) as file:
        data = file.read(limits.TEXT_FILE_BYTES + 1)
    if len(data) > limits.TEXT_FILE_BYTES:
        raise error_at(path, None, f"the file is over the limit of {limits.TEXT_FILE_BYTES // limits.MEGABYTE} MB")
    text = data.decode(ANY_ENCODING)
    if "\0" in text:
        raise error_at(path, None, "this is not a text file, so it is no scenario, map or trace")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").rstrip("\x1a")
