"""Reading text as people save it."""

import codecs
from pathlib import Path

from pathviz import limits
from pathviz.errors import error_at
from pathviz.formats.inputs import open_input

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def encoding_of(start: bytes) -> str:
    marked = next((encoding for mark, encoding in _MARKS if start.startswith(mark)), None)
    if marked is None and len(start) >= 4 and start[:4].count(0) == 2:
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return marked or "utf-8-sig"


def decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def read_start(path: Path) -> bytes:
    """Enough to tell a binary format by."""
    with open_input(path) as file:
        return file.read(64)


def read_text(path: Path) -> str:
    """With any byte-order mark gone, and every kind of line ending made a newline."""
    with open_input(path) as file:
        data = file.read(limits.TEXT_FILE_BYTES + 1)
    if len(data) > limits.TEXT_FILE_BYTES:
        raise error_at(path, None, f"the file is over the limit of {limits.TEXT_FILE_BYTES // limits.MEGABYTE} MB")
    text = decode(data, encoding_of(data))
    if "\0" in text:
        raise error_at(path, None, "this is not a text file, so it is no scenario, map or trace")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").rstrip("\x1a")
