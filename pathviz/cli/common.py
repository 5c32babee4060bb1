"""What commands have in common: exit statuses, kinds of argument, and progress."""

import argparse
import math
import sys
from collections.abc import Callable
from enum import IntEnum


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


def show_progress(text: str) -> None:
    """On one line of a terminal, rewritten in place. An empty text wipes it."""
    if sys.stderr.isatty():
        print(f"\r{text:70}\r", end="", file=sys.stderr, flush=True)


def seconds(text: str) -> float:
    return numbers("a time in seconds")(text)[0]
