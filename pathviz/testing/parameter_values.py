"""Parameter values in their JSON form, for both the reference engine and external engines."""

import math
import re
from collections.abc import Mapping

from pathviz.errors import InputError, printable, quoted
from pathviz.formats.parameter_file import plain_values
from pathviz.scenario.parameters import PARAMETERS, parse_value

Plain = bool | int | float | str
Values = Mapping[str, Plain]

_NAME = re.compile(r"[^\W\d][\w./-]{0,79}")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_SWITCHES = {"true": True, "on": True, "false": False, "off": False}
_MOST_CHARACTERS = 200  # in a value


def read_value(name: str, text: str) -> Plain:
    """Parses a parameter's value. The type of an external engine's parameter is inferred from the text."""
    if name in PARAMETERS:
        return plain_value(name, parse_value(name, text))
    if not _NAME.fullmatch(name):
        raise InputError(f"a parameter's name is a letter, then up to 79 letters, digits or _./-, not {quoted(name)}")
    if not 0 < len(text.strip()) <= _MOST_CHARACTERS:
        raise InputError(f"a value of {name} has 1 to {_MOST_CHARACTERS} letters, not {quoted(text)}")
    return infer_value(text.strip())


def infer_value(text: str) -> Plain:
    """Returns the text as a number or a boolean if it looks like one, or else unchanged."""
    if _NUMBER.fullmatch(text) and math.isfinite(float(text)):
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    return _SWITCHES.get(text.lower(), text)


def plain_value(name: str, value: float) -> Plain:
    return plain_values({name: value})[name]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def value_text(value: Plain) -> str:
    """Returns the value as text that `read_value` can parse."""
    return ("on" if value else "off") if isinstance(value, bool) else str(value)


def display_value(name: str, value: Plain) -> str:
    """Returns the value as the user sees it.

    A value that the reference engine refuses, from an old file, is printed as is.
    """
    try:
        return PARAMETERS[name].shown(parse_value(name, value_text(value)))
    except (KeyError, InputError):
        return printable(value_text(value))


def values_text(values: Values) -> str:
    return ", ".join(f"{printable(name)} {display_value(name, value)}" for name, value in values.items())


def as_flags(values: Values) -> list[str]:
    return [word for name, value in values.items() for word in ("--set", f"{name}={value_text(value)}")]


def reference_values(values: Values) -> dict[str, float]:
    return {name: parse_value(name, value_text(value)) for name, value in values.items() if name in PARAMETERS}


def external_values(values: Values) -> dict[str, Plain]:
    return {name: value for name, value in values.items() if name not in PARAMETERS}
