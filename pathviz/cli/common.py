"""What commands have in common: exit statuses, kinds of argument, and progress."""

import argparse
import math
import sys
from collections.abc import Callable
from enum import IntEnum
from time import monotonic

_BAR = 30  # letters
_QUIET_SECONDS = 3


class Exit(IntEnum):
    SUCCESS = 0
    CHECK_FAILED = 1
    BAD_INPUT = 2
    INTERNAL_ERROR = 3
    INTERRUPTED = 130


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def numbers(shape: str) -> Callable[[str], tuple[float, ...]]:
    """The type of an argument such as X,Y."""

    def parse(text: str) -> tuple[float, ...]:
        try:
            values = tuple(float(part) for part in text.split(","))
        except ValueError:
            values = ()
        if len(values) != shape.count(",") + 1 or not all(
            math.isfinite(value) and abs(value) < 1e9 for value in values
        ):
            raise argparse.ArgumentTypeError(f"expected {shape}, not {text!r}")
        return values

    return parse


def whole_number(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or len(text) > 30 or not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"expected a whole number from {low} to {high}, not {text!r}")
        return int(text)

    return parse


def positive_number(low: float, high: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        if not low <= (value := numbers("a number")(text)[0]) <= high:
            raise argparse.ArgumentTypeError(f"expected a number from {low:g} to {high:g}, not {text!r}")
        return value

    return parse


def show_progress(text: str) -> None:
    """On one line of a terminal, rewritten in place. An empty text wipes it."""
    if sys.stderr.isatty():
        print(f"\r{text:70}\r", end="", file=sys.stderr, flush=True)


class ProgressBar:
    """A bar on a terminal. Into a file or a pipe, a line every few seconds."""

    def __init__(self) -> None:
        self._shown_at = monotonic()

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        show_progress("")

    def show(self, text: str, share: float) -> None:
        if monotonic() - self._shown_at > (0.1 if sys.stderr.isatty() else _QUIET_SECONDS):
            self._shown_at = monotonic()
            if sys.stderr.isatty():
                show_progress(f"[{'#' * int(_BAR * share):{_BAR}}] {text}")
            else:
                print(text, file=sys.stderr, flush=True)

    def show_reading(self, text: str, share: float) -> None:
        """The bar is wiped when a file has been read."""
        self.show(text, share) if text else show_progress("")


def seconds(text: str) -> float:
    return numbers("a time in seconds")(text)[0]


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]
