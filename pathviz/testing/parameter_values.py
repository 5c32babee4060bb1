"""Parameters' values as a job's JSON has them, whether the parameter is ours or another engine's own."""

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
_LONGEST = 200  # letters of a value


def read_value(name: str, text: str) -> Plain:
    """Of another engine's parameter nothing is known, so the spelling says what it is."""
    if name in PARAMETERS:
        return plain(name, parse_value(name, text))
    if not _NAME.fullmatch(name):
        raise InputError(f"a parameter's name is a letter, then up to 79 letters, digits or _./-, not {quoted(name)}")
    if not 0 < len(text.strip()) <= _LONGEST:
        raise InputError(f"a value of {name} has 1 to {_LONGEST} letters, not {quoted(text)}")
    return as_spelt(text.strip())


def as_spelt(text: str) -> Plain:
    if _NUMBER.fullmatch(text) and math.isfinite(float(text)):
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    return _SWITCHES.get(text.lower(), text)


def plain(name: str, value: float) -> Plain:
    return plain_values({name: value})[name]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def spelt(value: Plain) -> str:
    """As `read_value` reads it."""
    return ("on" if value else "off") if isinstance(value, bool) else str(value)


def shown(name: str, value: Plain) -> str:
    """One that today's engine would refuse may be in an old file."""
    try:
        return PARAMETERS[name].shown(parse_value(name, spelt(value)))
    except (KeyError, InputError):
        return printable(spelt(value))


def in_words(values: Values) -> str:
    return ", ".join(f"{printable(name)} {shown(name, value)}" for name, value in values.items())


def as_flags(values: Values) -> list[str]:
    return [word for name, value in values.items() for word in ("--set", f"{name}={spelt(value)}")]


def ours(values: Values) -> dict[str, float]:
    return {name: parse_value(name, spelt(value)) for name, value in values.items() if name in PARAMETERS}


def theirs(values: Values) -> dict[str, Plain]:
    return {name: value for name, value in values.items() if name not in PARAMETERS}
