"""A trace as numbered JSON objects, and the checked values in them."""

import gzip
import io
import json
import math
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeGuard

import numpy as np

from pathviz import limits
from pathviz.errors import InputError, error_at, printable, quoted, suggestion
from pathviz.formats import progress
from pathviz.formats.inputs import open_input
from pathviz.formats.text import ANY_ENCODING
from pathviz.records import Floats, Ints
from pathviz.world.ground import Point, Rect

FARTHEST = 1e9  # any coordinate or time
BLANK = "\x1a\0 \t\r\n"
_CHECK_EVERY, _MOST_BLANKS = 1 << 16, 100_000
_MOST_PACKED, _PACKED_FREELY = 300, 4 * limits.MEGABYTE
_GZIP = b"\x1f\x8b"


class CutOffTraceError(InputError):
    """The trace ends in the middle of a line, as when its writer crashed."""


class NullError(InputError):
    """A number that an event needs is null or NaN, which is its engine's fault and not its logger's."""


@dataclass(frozen=True, slots=True)
class TraceLine:
    """A line of a trace. Each method returns the value of a key as one type, or raises an error for the line."""

    path: Path
    number: int
    data: dict[str, Any]

    def __contains__(self, key: str) -> bool:
        return self.data.get(key) is not None

    def error(self, cause: str) -> InputError:
        return error_at(self.path, self.number, cause)

    def expected(self, key: str, kind: str) -> InputError:
        if key not in self.data:
            return self.error(f"{quoted(self.data.get('e', 'the header'))} needs {quoted(key)}")
        error = self.error(f"{quoted(key)} should be {kind}, not {json.dumps(self.data[key])[:60]}")
        return NullError(error) if "id" not in key and _has_null(self.data[key]) else error

    def part(self, key: str) -> "TraceLine":
        """Returns the object under a key, as a line of its own."""
        if not isinstance(value := self.data.get(key), dict):
            raise self.expected(key, "an object")
        return TraceLine(self.path, self.number, {"e": key} | value)

    def flag(self, key: str) -> bool:
        if self.data.get(key) not in (None, True, False):
            raise self.expected(key, "true or false")
        return bool(self.data.get(key))

    def choice(self, key: str, choices: Collection[str]) -> str:
        if key not in self.data:
            raise self.expected(key, "a word")
        if (word := self.text(key).lower()) not in choices:
            raise self.error(f"the {key} is {quoted(word)}. {suggestion(word, choices)}")
        return word

    def name(self, key: str) -> str:
        if (name := name_of(self.data.get(key))) is None:
            raise self.expected(key, "an integer or a string")
        return name

    def text(self, key: str, default: str = "") -> str:
        return str(self.data[key]) if key in self else default

    def real(self, key: str, default: float | None = None, low: float = -FARTHEST) -> float:
        if default is not None and (key not in self or self.data[key] != self.data[key]):
            return default
        if not _is_number(value := self.data.get(key)) or value < low:
            raise self.expected(key, "a number" if low == -FARTHEST else f"a number of at least {low:g}")
        return float(value)

    def items(self, key: str) -> list[Any]:
        if not isinstance(value := self.data.get(key), list):
            raise self.expected(key, "a list")
        return value

    def numbers(self, key: str, shape: str, *lengths: int) -> list[float]:
        value = self.data.get(key)
        if not isinstance(value, list) or len(value) not in lengths or not all(map(_is_number, value)):
            raise self.expected(key, shape)
        return [float(number) for number in value]

    def whole_numbers(self, key: str) -> Ints:
        """Returns a list of integers of up to 64 bits, signed or not. One of 2**63 or more becomes negative."""
        values = [int(one) if type(one) is float and one.is_integer() else one for one in self.items(key)]
        if not all(type(value) is int and -(2**63) <= value < 2**64 for value in values):
            raise self.expected(key, "a list of whole numbers")
        return np.array([value % 2**64 for value in values], np.uint64).astype(np.int64)

    def point(self, key: str) -> Point:
        x, y, *_ = self.numbers(key, "[x, y]", 2, 3)
        return x, y

    def rect(self, key: str) -> Rect:
        return Rect(*self.numbers(key, "[x, y, width, height]", 4))

    def table(self, key: str, *widths: int) -> Floats:
        return self.table_of(key, self.items(key) if key in self else [], *widths)

    def table_of(self, key: str, rows: Any, *widths: int) -> Floats:
        """Returns `rows` as an array. They must be of one of these widths. `key` is their name in an error."""
        width = len(rows[0]) if rows and isinstance(rows, list) and isinstance(rows[0], list) else widths[0]
        if not (
            isinstance(rows, list)
            and width in widths
            and all(isinstance(row, list) and len(row) == width and all(map(_is_number, row)) for row in rows)
        ):
            raise self.expected(key, f"a list of lists of {' or '.join(map(str, widths))} numbers")
        return np.array(rows, np.float64).reshape(-1, width)

    def grid(self, key: str) -> Floats:
        """Returns rows of numbers that all have one length. A null becomes NaN."""
        with suppress(ValueError, TypeError, OverflowError):
            grid = np.array(self.items(key), np.float64)
            if grid.ndim == 2 and 0 < min(grid.shape) <= max(grid.shape) <= limits.MAP_SIDE:
                return np.where(np.abs(grid) <= FARTHEST, grid, np.nan)
        raise self.error(f"{quoted(key)} should be rows of numbers, all of one length, and {limits.MAP_SIDE} at most")


def _has_null(value: Any, depth: int = 3) -> bool:
    if isinstance(value, list):
        return depth > 0 and any(_has_null(part, depth - 1) for part in value)
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def _is_number(value: Any) -> TypeGuard[float]:
    return type(value) in (int, float) and abs(value) <= FARTHEST * 1e4


def name_of(value: Any) -> str | None:
    """Returns an id as text, so that 7 and "7" are the same, or None if the value is no id."""
    if type(value) is float and math.isfinite(value) and value.is_integer():
        return str(int(value))
    return str(value) if type(value) in (int, str) else None


@contextmanager
def open_text(path: Path) -> Iterator[tuple[IO[str], IO[bytes]]]:
    """Opens a file that may be gzipped. Gives its text, and the stored file, whose position shows the progress."""
    with open_input(path) as file:
        stream: Any = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
        try:
            with io.TextIOWrapper(stream, ANY_ENCODING) as text:
                yield text, file
        except EOFError:
            raise CutOffTraceError("the gzip stream is cut off") from None
        except (zlib.error, gzip.BadGzipFile) as error:
            raise error_at(path, None, f"the gzip stream is damaged: {error}") from None


def text_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yields the lines that are not blank, with their numbers, and reports its progress."""
    with open_text(path) as (file, stored):
        if (whole := path.stat().st_size) > limits.TRACE_BYTES:
            raise _too_large(path)
        size = checked_at = blanks = 0
        for number, text in enumerate(iter(lambda: file.readline(limits.TEXT_FILE_BYTES), ""), 1):
            size += len(text)
            if len(text) == limits.TEXT_FILE_BYTES:
                raise too_long(path, number)
            if size > checked_at + _CHECK_EVERY:
                checked_at, read = size, stored.tell() if whole else size
                _check_size(path, size, read, blanks)
                progress.report(f"Reading {printable(path.name)}: {size >> 20:,} MB", read / (whole or math.inf))
            if text.strip(BLANK):
                blanks = 0
                yield number, text
            else:
                blanks += 1
        if checked_at:
            progress.report("", 1)


def _check_size(path: Path, size: int, stored: int, blanks: int) -> None:
    if size > limits.TRACE_BYTES:
        raise _too_large(path)
    if blanks > _MOST_BLANKS:
        raise error_at(path, None, f"the trace has over {_MOST_BLANKS:,} blank lines in a row, which is the limit")
    if size > _MOST_PACKED * stored + _PACKED_FREELY:
        raise error_at(
            path, None, f"it unzips to over {_MOST_PACKED} times its size, which is the limit. Unzip it first"
        )


def too_long(path: Path, number: int) -> InputError:
    return error_at(path, number, f"the line is over {limits.TEXT_FILE_BYTES // limits.MEGABYTE} MB long")


def _too_large(path: Path) -> InputError:
    return error_at(path, None, f"the trace is over the limit of {limits.TRACE_BYTES // limits.MEGABYTE:,} MB")


def parse_line(path: Path, number: int, text: str) -> TraceLine:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        if not text.endswith("\n"):
            raise CutOffTraceError(f"line {number} is cut off") from None
        cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else "it is too large"
        if isinstance(error, json.JSONDecodeError) and text[error.pos :].lstrip("-").lower().startswith(("nan", "inf")):
            cause += ". Write null for a NaN or an infinity"
        raise error_at(path, number, f"this is not valid JSON: {cause}") from None
    if not isinstance(data, dict):
        raise error_at(path, number, "each line of a trace should be a JSON object")
    return TraceLine(path, number, data)
