"""Parsers for the values of options, to give to argparse as `type`."""

import argparse
import math
from collections.abc import Callable


def numbers(shape: str) -> Callable[[str], tuple[float, ...]]:
    """Returns a parser for numbers separated by commas, as many as in `shape`, such as "X,Y"."""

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


def seconds(text: str) -> float:
    return numbers("a time in seconds")(text)[0]


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]
