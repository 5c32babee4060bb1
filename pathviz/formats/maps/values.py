"""The values that `--blocked` picks: single numbers and ranges, as in "3,7,54-83"."""

import math
import re
from collections.abc import Sequence

import numpy as np

from pathviz.errors import quoted
from pathviz.records import Array, Mask

NOTHING = "none"
MOST_RANGES = 100
_RANGE = re.compile(r"(-?[0-9.]+)-(-?[0-9.]+)")

Values = tuple[float | tuple[float, float], ...]  # a range includes both of its ends


def parse_number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"should be a number, not {quoted(text)}")
    return number


def parse_values(text: str) -> Values:
    if text.strip().lower() == NOTHING:
        return ()
    words = " ".join(text.replace("\u2013", "-").replace(",", " ").split()).replace(" - ", "-").split()
    values = tuple(map(_number_or_range, words))
    if sum(isinstance(value, tuple) for value in values) > MOST_RANGES:
        raise ValueError(f"can have at most {MOST_RANGES} ranges")
    return values


def _number_or_range(word: str) -> float | tuple[float, float]:
    ends = _RANGE.fullmatch(word)
    try:
        low, high = map(parse_number, ends.groups() if ends else (word, word))
    except ValueError:
        raise ValueError(f'should be numbers or ranges, as in 3,54-83, or "{NOTHING}", not {quoted(word)}') from None
    if low > high:
        raise ValueError(f"has the range {quoted(word)}, which should start with its lower end")
    return low if low == high else (low, high)


def format_values(values: Sequence[float | Sequence[float]]) -> str:
    """Returns text that `parse_values` reads back."""
    ranges = (value if isinstance(value, Sequence) else [value] for value in values)
    words = ("-".join(np.format_float_positional(float(end), trim="-") for end in ends) for ends in ranges)
    return ",".join(words) or NOTHING


def is_among(cells: Array, values: Values) -> Mask:
    found = np.isin(cells, [value for value in values if not isinstance(value, tuple)])
    for low, high in (value for value in values if isinstance(value, tuple)):
        found |= (cells >= np.float64(low)) & (cells <= np.float64(high))
    return found
