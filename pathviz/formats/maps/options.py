"""The options for reading a map or a CSV trace. Each is declared once, for flags, scenario files and the window."""

import shlex
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pathviz import limits
from pathviz.errors import InputError, error_at, quoted
from pathviz.formats.maps.values import Values, format_values, parse_number, parse_values
from pathviz.formats.yaml.values import Value

UNKNOWN = ("blocked", "open")
PLANES = ("xy", "xz")
TIME_UNITS = ("s", "ms", "us", "ns")
TABLE_KEYS = ("plane", "time_unit", "tick_rate")  # the options of a CSV trace


class WrongOptionError(InputError):
    """An option was given that does not apply to the file."""

    def __init__(self, path: Path, key: str, cause: str) -> None:
        super().__init__(str(error_at(path, None, cause)))
        self.key = key


@dataclass(frozen=True)
class MapOptions:
    """The options that the user gave. For one that is None, the reader decides."""

    layer: tuple[str, ...] | None = None
    property: tuple[str, ...] | None = None
    terrain: tuple[str, ...] | None = None
    shapes: bool | None = None
    ignore_layer: tuple[str, ...] | None = None
    subdivide: int | None = None
    as_squares: bool | None = None
    heightmap: bool | None = None
    sea_level: float | None = None
    threshold: float | None = None
    blocked: Values | None = None
    invert: bool | None = None
    unknown: str | None = None
    coarsen: int | None = None
    agents: int | None = None
    plane: str | None = None
    time_unit: str | None = None
    tick_rate: float | None = None

    def given(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}

    def over(self, others: "MapOptions") -> "MapOptions":
        """Returns the other options, overridden by those that are given here."""
        return replace(others, **self.given())

    def without(self, key: str) -> "MapOptions":
        return replace(self, **{key: None})

    def check(self, path: Path, kind: str, keys: Collection[str] = ()) -> None:
        """Refuses any given option that is not among `keys`. `kind` names the file, as in "a picture"."""
        if extra := [key for key in self.given() if key not in keys]:
            takes = f"takes only: {', '.join(keys)}" if keys else "takes no map options"
            raise WrongOptionError(path, extra[0], f"{quoted(extra[0])} does not apply to {kind}, which {takes}")

    def as_flags(self) -> str:
        return shlex.join(word for key, value in self.given().items() for word in _words(key, value))


NO_OPTIONS = MapOptions()


def flag_of(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def option_text(value: object) -> str:
    """Returns an option's value as text that `Option.parse` reads back."""
    if isinstance(value, tuple):
        return format_values(value)
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _words(key: str, value: Any) -> Iterable[str]:
    if OPTIONS[key].parse is None:
        return [flag_of(key if value else f"no_{key}")]
    parts = [option_text(part) for part in (value if OPTIONS[key].repeats else [value])]
    return [f"{flag_of(key)}={part}" for part in parts]


def _count(most: int, text: str) -> int:
    if not (text := text.strip()).isdecimal() or len(text) > 9 or not 1 <= int(text) <= most:
        raise ValueError(f"should be a whole number from 1 to {most:,}, not {quoted(text)}")
    return int(text)


def _rate(text: str) -> float:
    if not 0.001 <= (rate := parse_number(text)) <= 1e9:
        raise ValueError(f"should be from 0.001 to 1,000,000,000, not {quoted(text)}")
    return rate


def _one_of(words: tuple[str, ...], text: str) -> str:
    if text.lower() not in words:
        raise ValueError(f"should be {' or '.join(words)}, not {quoted(text)}")
    return text.lower()


class Option(NamedTuple):
    """The help, syntax and parser of one map option."""

    help: str
    shape: str = ""
    parse: Callable[[str], Any] | None = None  # raises ValueError; None for a switch
    repeats: bool = False


OPTIONS = {
    "layer": Option("all on this Tiled layer or group blocks", "NAME", str, repeats=True),
    "property": Option("tiles, objects and layers with this property block", "NAME[=VALUE]", str, repeats=True),
    "terrain": Option("this terrain of a Tiled terrain set blocks", "NAME", str, repeats=True),
    "shapes": Option("the tiles' collision shapes block"),
    "ignore_layer": Option("nothing on this layer or group blocks", "NAME", str, repeats=True),
    "subdivide": Option("make N×N tiles of each Tiled cell, to follow shapes closely", "N", partial(_count, 16)),
    "as_squares": Option("read a hexagonal or staggered Tiled map as square tiles, not as a mesh"),
    "heightmap": Option("read a picture or a grid as heights"),
    "sea_level": Option("a heightmap is water below this value", "V", parse_number),
    "threshold": Option("pixels darker than this (0 to 255) block, or a grid's values from this up", "V", parse_number),
    "blocked": Option("only these values, greys or Tiled gids block, as in 3,54-83; or none", "V,V-V", parse_values),
    "invert": Option("swap blocked and open, or high and low"),
    "unknown": Option("what a ROS map's or a grid's unknown cells are", "|".join(UNKNOWN), partial(_one_of, UNKNOWN)),
    "coarsen": Option("make one tile of N×N pixels or cells, blocked if any of them is", "N", partial(_count, 256)),
    "agents": Option("how many lines of a .scen file become units", "N", partial(_count, limits.UNITS)),
    "plane": Option(
        "the two axes of a CSV trace or an OBJ file that are the ground", "|".join(PLANES), partial(_one_of, PLANES)
    ),
    "time_unit": Option("what a CSV trace's times count", "|".join(TIME_UNITS), partial(_one_of, TIME_UNITS)),
    "tick_rate": Option("a CSV trace counts ticks or frames, at this many a second", "N", _rate),
}
SCENARIO_KEYS = tuple(key for key in OPTIONS if key not in ("agents", *TABLE_KEYS))  # under a scenario's `map`


def read_options(given: dict[str, Value]) -> MapOptions:
    return MapOptions(**{key: _read_option(key, given[key]) for key in OPTIONS if key in given})


def _read_option(key: str, value: Value) -> Any:
    option = OPTIONS[key]
    if option.parse is None:
        return value.flag(key)
    is_list = isinstance(value.content, list) and (option.repeats or option.parse is parse_values)
    texts = [part.text(key) for part in (value.items(key) if is_list else [value])]
    try:
        return tuple(texts) if option.repeats else option.parse(",".join(texts))
    except ValueError as error:
        raise value.error(f"{key} {error}") from None
