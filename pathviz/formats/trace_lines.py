"""A trace as numbered JSON objects, and the checked values in them."""

import gzip
import io
import json
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeGuard

import numpy as np

from pathviz import limits
from pathviz.errors import InputError, quoted
from pathviz.formats.text import encoding_of, error_at, file_errors
from pathviz.records import Floats
from pathviz.world.ground import Point, Rect

FARTHEST = 1e9  # any coordinate or time
_GZIP = b"\x1f\x8b"


class CutOffError(InputError):
    """The trace ends in the middle of a line, as when its writer crashed."""


@dataclass(frozen=True, slots=True)
class Line:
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
        return self.error(f"{quoted(key)} should be {kind}, not {json.dumps(self.data[key])[:60]}")

    def name(self, key: str) -> str:
        if (name := name_of(self.data.get(key))) is None:
            raise self.expected(key, "an integer or a string")
        return name

    def text(self, key: str, default: str = "") -> str:
        return str(self.data[key]) if key in self else default

    def real(self, key: str, default: float | None = None, low: float = -FARTHEST) -> float:
        if default is not None and key not in self:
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

    def point(self, key: str) -> Point:
        x, y, *_ = self.numbers(key, "[x, y]", 2, 3)
        return x, y

    def rect(self, key: str) -> Rect:
        return Rect(*self.numbers(key, "[x, y, width, height]", 4))

    def table(self, key: str, width: int) -> Floats:
        rows = self.items(key) if key in self else []
        if not all(isinstance(row, list) and len(row) == width and all(map(_is_number, row)) for row in rows):
            raise self.expected(key, f"a list of lists of {width} numbers")
        return np.array(rows, np.float64).reshape(-1, width)


def _is_number(value: Any) -> TypeGuard[float]:
    return type(value) in (int, float) and abs(value) <= FARTHEST * 1e4


def name_of(value: Any) -> str | None:
    """An id as text, so that 7 and "7" are the same. None if it is no id."""
    if type(value) is float and math.isfinite(value) and value.is_integer():
        return str(int(value))
    return str(value) if type(value) in (int, str) else None


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    with file_errors(path), path.open("rb") as file:
        stream: Any = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
        try:
            with io.TextIOWrapper(stream, encoding_of(stream.peek(4)), errors="replace") as text:
                yield text
        except EOFError:
            raise CutOffError("the gzip stream is cut off") from None
        except (zlib.error, gzip.BadGzipFile) as error:
            raise error_at(path, None, f"the gzip stream is damaged: {error}") from None


def read_lines(path: Path) -> Iterator[Line]:
    with open_text(path) as file:
        if path.stat().st_size > limits.TRACE_BYTES:
            raise _too_large(path)
        size = 0
        for number, text in enumerate(iter(lambda: file.readline(limits.TEXT_FILE_BYTES), ""), 1):
            size += len(text)
            if size > limits.TRACE_BYTES:
                raise _too_large(path)
            if len(text) == limits.TEXT_FILE_BYTES:
                raise error_at(path, number, f"the line is over {limits.TEXT_FILE_BYTES // limits.MEGABYTE} MB long")
            if text.strip("\x1a\0 \t\n"):
                yield _parse(path, number, text)


def _too_large(path: Path) -> InputError:
    return error_at(path, None, f"the trace is over the limit of {limits.TRACE_BYTES // limits.MEGABYTE} MB")


def _parse(path: Path, number: int, text: str) -> Line:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        if not text.endswith("\n"):
            raise CutOffError(f"line {number} is cut off") from None
        cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else "it is too large"
        raise error_at(path, number, f"this is not valid JSON: {cause}") from None
    if not isinstance(data, dict):
        raise error_at(path, number, "each line of a trace should be a JSON object")
    return Line(path, number, data)
