"""Shows the progress of a command. All progress goes through here.

It is one line on standard error, which is rewritten in place, and only on a terminal. A file or a pipe gets none of it.
"""

import os
import sys
import unicodedata
from contextlib import suppress
from time import monotonic

from pathviz.errors import printable

_BAR_WIDTH = 30  # columns
_USUAL_COLUMNS = 80
_REFRESH_SECONDS = 0.1


class _ProgressLine:
    """The line of a terminal that shows progress. The cursor is kept at its start."""

    def __init__(self) -> None:
        self._width = 0  # of what it shows now, in columns

    def show(self, text: str) -> None:
        if not (text or self._width) or not (columns := _terminal_columns()):
            return
        text, width = _cut(printable(text), columns - 1)  # a line that wrapped could not be rewritten
        padding = " " * max(min(self._width, columns - 1) - width, 0)
        self._width = 0  # because writing to the stream clears this line first
        print(f"\r{text}{padding}\r", end="", file=sys.stderr, flush=True)
        self._width = width


_LINE = _ProgressLine()


def show_progress(text: str) -> None:
    """Shows the text in place of the previous one. An empty text clears the line."""
    _LINE.show(text)


def clear_progress() -> None:
    _LINE.show("")


def _terminal_columns() -> int:
    """Returns the width of standard error's terminal, or 0 if it is not one that can rewrite a line."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        return 0
    with suppress(OSError, ValueError):
        return os.get_terminal_size(sys.stderr.fileno()).columns or _USUAL_COLUMNS
    return _USUAL_COLUMNS


def _cut(text: str, columns: int) -> tuple[str, int]:
    """Returns as much of a text as fits, and its width. A Chinese character, for example, takes two columns."""
    width = 0
    for count, letter in enumerate(text):
        if width + (step := 2 if unicodedata.east_asian_width(letter) in ("W", "F") else 1) > columns:
            return text[:count], width
        width += step
    return text, width


class ProgressBar:
    """A progress bar that is redrawn at most ten times a second, and is cleared when its block ends."""

    def __init__(self) -> None:
        self._shown_at = monotonic()

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        clear_progress()

    def show(self, text: str, share: float) -> None:
        if (now := monotonic()) - self._shown_at > _REFRESH_SECONDS:
            self._shown_at, width = now, min(_BAR_WIDTH, _terminal_columns() // 3)
            show_progress(f"[{'#' * int(width * min(share, 1)):{width}}] {text}")

    def show_reading(self, text: str, share: float) -> None:
        """Shows the progress of reading a file. An empty text means that the file is read, and clears the bar."""
        if text:
            self.show(text, share)
        else:
            clear_progress()
