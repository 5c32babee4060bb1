"""How a map is to be read. An option is declared once, for the flags, scenario files and the window."""

import math
import shlex
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pathviz import limits
from pathviz.errors import error_at, quoted
from pathviz.formats.yaml_values import Value

UNKNOWN = ("blocked", "open")


@dataclass(frozen=True)
class MapOptions:
    """What is None is left to the reader."""

    layer: tuple[str, ...] | None = None
    property: tuple[str, ...] | None = None
    shapes: bool | None = None
    ignore_layer: tuple[str, ...] | None = None
    subdivide: int | None = None
    heightmap: bool | None = None
    sea_level: float | None = None
    threshold: float | None = None
    blocked: tuple[float, ...] | None = None
    invert: bool | None = None
    unknown: str | None = None
    coarsen: int | None = None
    agents: int | None = None

    def given(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}

    def over(self, others: "MapOptions") -> "MapOptions":
        return replace(others, **self.given())

    def check(self, path: Path, kind: str, keys: Collection[str] = ()) -> None:
        if extra := [key for key in self.given() if key not in keys]:
            takes = f"takes only: {', '.join(keys)}" if keys else "takes no map options"
            raise error_at(path, None, f"{quoted(extra[0])} does not apply to {kind}, which {takes}")

    def as_flags(self) -> str:
        return shlex.join(word for key, value in self.given().items() for word in _words(key, value))


NO_OPTIONS = MapOptions()


def flag_of(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def spelt(value: object) -> str:
    """As `Option.parse` reads it."""
    if isinstance(value, tuple):
        return ",".join(map(spelt, value))
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _words(key: str, value: Any) -> Iterable[str]:
    if OPTIONS[key].parse is None:
        return [flag_of(key if value else f"no_{key}")]
    parts = [spelt(part) for part in (value if OPTIONS[key].repeats else [value]) if part != ()]
    return [f"{flag_of(key)}={part}" for part in parts]


def _number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"should be a number, not {quoted(text)}")
    return number


def _numbers(text: str) -> tuple[float, ...]:
    return tuple(map(_number, text.replace(",", " ").split()))


def _count(most: int, text: str) -> int:
    if not (text := text.strip()).isdecimal() or len(text) > 9 or not 1 <= int(text) <= most:
        raise ValueError(f"should be a whole number from 1 to {most:,}, not {quoted(text)}")
    return int(text)


def _unknown(text: str) -> str:
    if text.lower() not in UNKNOWN:
        raise ValueError(f"should be {' or '.join(UNKNOWN)}, not {quoted(text)}")
    return text.lower()


class Option(NamedTuple):
    help: str
    shape: str = ""
    parse: Callable[[str], Any] | None = None  # it raises ValueError; a switch has none
    repeats: bool = False


OPTIONS = {
    "layer": Option("all on this Tiled layer or group blocks", "NAME", str, repeats=True),
    "property": Option("tiles, objects and layers with this property block", "NAME[=VALUE]", str, repeats=True),
    "shapes": Option("the tiles' collision shapes block"),
    "ignore_layer": Option("nothing on this layer or group blocks", "NAME", str, repeats=True),
    "subdivide": Option("make N×N tiles of each Tiled cell, to follow shapes closely", "N", partial(_count, 16)),
    "heightmap": Option("read a picture or a grid as heights"),
    "sea_level": Option("a heightmap is water below this value", "V", _number),
    "threshold": Option("pixels darker than this (0 to 255) block, or a grid's values from this up", "V", _number),
    "blocked": Option("only these values block: a grid's, a picture's greys, or Tiled's gids", "V,V", _numbers),
    "invert": Option("swap blocked and open, or high and low"),
    "unknown": Option("what a ROS map's or a grid's unknown cells are", "|".join(UNKNOWN), _unknown),
    "coarsen": Option("make one tile of N×N pixels or cells, blocked if any of them is", "N", partial(_count, 256)),
    "agents": Option("how many lines of a .scen file become units", "N", partial(_count, limits.UNITS)),
}


def read_options(given: dict[str, Value]) -> MapOptions:
    return MapOptions(**{key: _read_option(key, given[key]) for key in OPTIONS if key in given})


def _read_option(key: str, value: Value) -> Any:
    option = OPTIONS[key]
    if option.parse is None:
        return value.flag(key)
    is_list = isinstance(value.content, list) and (option.repeats or option.parse is _numbers)
    texts = [part.text(key) for part in (value.items(key) if is_list else [value])]
    try:
        return tuple(texts) if option.repeats else option.parse(",".join(texts))
    except ValueError as error:
        raise value.error(f"{key} {error}") from None
