"""The axes of a sweep: each is a parameter that is varied, with the values that it takes."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from pathviz.errors import InputError, printable, quoted
from pathviz.scenario.parameters import PARAMETERS, parse_value
from pathviz.testing.parameter_values import Plain, infer_value, is_number, plain_value, read_value, value_text

MOST_AXES, MOST_VALUES = 20, 1000
GRID_VALUES = 5  # the number of values in a range that gives no step
_LARGEST = 1e15


@dataclass(frozen=True)
class Axis:
    name: str
    values: tuple[Plain, ...]  # numbers are in order
    is_range: bool = False  # a search may take any number from the first to the last
    is_whole: bool = False
    unit: str = ""

    @cached_property
    def is_numeric(self) -> bool:
        return all(map(is_number, self.values))

    @property
    def label(self) -> str:
        return printable(f"{self.name} ({self.unit})" if self.unit else self.name)

    def place(self, value: Plain) -> float:
        """Returns the value's position along a plot's axis."""
        return float(value) if self.is_numeric else [*map(value_text, self.values)].index(value_text(value))

    def takes(self, value: Plain) -> bool:
        return is_number(value) if self.is_numeric else value_text(value) in map(value_text, self.values)

    def __str__(self) -> str:
        texts = [value_text(value) for value in self.values]
        return f"{self.name}={texts[0]}:{texts[-1]}" if self.is_range else f"{self.name}={','.join(texts)}"


def parse_axes(texts: list[str], has_engine: bool) -> tuple[Axis, ...]:
    if len(texts) > MOST_AXES:
        raise InputError(f"--vary: {len(texts)} parameters are over the limit of {MOST_AXES}")
    axes: dict[str, Axis] = {}
    for text in texts:
        try:
            axis = _parse_axis(text, has_engine)
        except InputError as error:
            raise InputError(f"--vary {quoted(text)}: {error}") from None
        if axes.setdefault(axis.name, axis) is not axis:
            raise InputError(f"--vary: {axis.name} is given twice. List its values once, as {axis.name}=A,B,C")
    return tuple(axes.values())


def _parse_axis(text: str, has_engine: bool) -> Axis:
    name, equals, given = (part.strip() for part in text.partition("="))
    if name not in PARAMETERS and not has_engine:
        parse_value(name, given)  # raises an error that suggests a similar name
    if not equals:
        return _whole_range(name)
    if ":" in given and "," not in given:
        return _range(name, [part.strip() for part in given.split(":")])
    if (count := given.count(",") + 1) > MOST_VALUES:
        raise InputError(f"{count:,} values are over the limit of {MOST_VALUES:,}")
    return _listed(name, [read_value(name, part) for part in given.split(",")])


def _listed(name: str, values: list[Plain], is_range: bool = False, is_whole: bool = False) -> Axis:
    distinct, is_numeric = list({value_text(value): value for value in values}.values()), all(map(is_number, values))
    if is_numeric and any(abs(float(value)) > _LARGEST for value in distinct):
        raise InputError(f"a value may be at most {_LARGEST:g} either side of 0")
    unit = PARAMETERS[name].unit if name in PARAMETERS and is_numeric else ""
    return Axis(name, tuple(sorted(set(distinct)) if is_numeric else distinct), is_range, is_whole, unit)


def _whole_range(name: str) -> Axis:
    if name not in PARAMETERS:
        raise InputError("our engine has no such parameter, so its range is unknown. Give NAME=A,B,C or NAME=LOW:HIGH")
    low, high = PARAMETERS[name].low, PARAMETERS[name].high
    if is_number(plain_value(name, low)):
        return _range(name, [str(low), str(high)])
    return _listed(name, [plain_value(name, value) for value in range(int(low), int(high) + 1)])


def _range(name: str, parts: list[str]) -> Axis:
    """Returns the axis for LOW:HIGH or LOW:HIGH:STEP. Exact fractions keep 0.1:0.3:0.1 from missing its end."""
    numbers = [*(read_value(name, part) for part in parts[:2]), *map(infer_value, parts[2:])]
    if len(parts) > 3 or not all(map(is_number, numbers)):
        raise InputError("a range is LOW:HIGH or LOW:HIGH:STEP, in numbers. List other values as A,B,C")
    low, high, *steps = (Fraction(str(number)) for number in numbers)
    if low >= high or any(step <= 0 for step in steps):
        raise InputError("a range needs LOW below HIGH, and any STEP above 0")
    is_whole = PARAMETERS[name].is_count if name in PARAMETERS else all(isinstance(one, int) for one in numbers)
    step = steps[0] if steps else (high - low) / (GRID_VALUES - 1)
    if (count := math.floor((high - low) / step) + 1) > MOST_VALUES:
        raise InputError(f"that is more than the limit of {MOST_VALUES:,} values")
    exact = [low + index * step for index in range(count)]
    texts = [str(round(one) if is_whole and (not steps or one.denominator == 1) else float(one)) for one in exact]
    return _listed(name, [read_value(name, text) for text in texts], not steps, is_whole)
