"""ROS map_server's maps: a YAML file that names a picture, and says which greys are occupied."""

import re
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np

from pathviz.errors import InputError, quoted, suggestion
from pathviz.formats.maps import rasters
from pathviz.formats.maps.choices import Choices, Imported, sentences
from pathviz.formats.maps.format import TextFormat
from pathviz.formats.maps.links import Links, beside, is_file
from pathviz.formats.maps.options import MapOptions
from pathviz.formats.maps.pictures import Pixels, read_pixels
from pathviz.formats.maps.tones import WHITE
from pathviz.formats.yaml.values import Value, parse_yaml
from pathviz.records import Mask

_KEYS = ("unknown", "coarsen")
_REQUIRED = ("image", "resolution", "free_thresh", "occupied_thresh")
_MODES = ("trinary", "scale", "raw")
_OWN_KEY = re.compile(r"""(^|[{,])[ \t]*["']?(image|free_thresh)["']?[ \t]*:""", re.IGNORECASE | re.MULTILINE)
_SCENARIO_KEY = re.compile(r"""(^|[{,])[ \t]*["']?(map|events)["']?[ \t]*:""", re.MULTILINE)
_TITLE = re.compile(r"((?![ \t]*(negate|mode)\b)[^:{\n]*\n)+", re.IGNORECASE)
_LONGEST = 100_000  # letters
_FULL = 100  # occupancy, in the raw mode


def looks_like_ros(_path: Path, text: str) -> bool:
    return len(text) < _LONGEST and bool(_OWN_KEY.search(text)) and not _SCENARIO_KEY.search(text)


def read_ros(path: Path, text: str, options: MapOptions, links: Links) -> Imported:
    options.check(path, "a ROS map", _KEYS)
    given = _fields(parse_yaml(path, _without_title(text)))
    metres = given["resolution"].number("resolution", 1e-9, 1e9) * (options.coarsen or 1)
    occupied, unknown = _classify(given, _picture(given["image"], options, links))
    taken = options.over(MapOptions(unknown="blocked"))
    blocks = taken.unknown == "blocked"
    summary = sentences(
        f"a ROS map, at {metres:g} m a tile",
        f"its {occupied.sum():,} occupied cells block",
        f"its {unknown.sum():,} unknown cells {'block too' if blocks else 'are open'}" if unknown.any() else "",
    )
    return Imported(rasters.ground_of(occupied | unknown & blocks, options), Choices(summary, _KEYS, taken))


def _without_title(text: str) -> str:
    """Replaces any title above the YAML with blank lines, so that the other lines keep their numbers."""
    title = _TITLE.match(text)
    return "\n" * title[0].count("\n") + text[title.end() :] if title else text


def _fields(document: Value) -> dict[str, Value]:
    """Returns the entries by their keys in lower case. Unknown keys are allowed, because other tools add some."""
    given: dict[str, Value] = {}
    for key, value in document.entries("a ROS map").items():
        if given.setdefault(key.lower(), value) is not value:
            raise value.error(f"{quoted(key)} is given twice; the first is on line {given[key.lower()].key_line}")
    if missing := [key for key in _REQUIRED if key not in given]:
        raise document.error(f"a ROS map needs {quoted(missing[0])}")
    return given


def _picture(value: Value, options: MapOptions, links: Links) -> Pixels:
    name = value.text("the image")
    written = PureWindowsPath(name)
    if written.root and not is_file(beside(value.path, name)) and is_file(beside(value.path, written.name)):
        name = written.name  # map_saver wrote where it was on the robot
    path = links.follow(value.path, name, "image", value.error)
    try:
        return read_pixels(path, options)
    except InputError as error:
        raise value.error(f"in its image: {error}") from None


def _classify(given: dict[str, Value], pixels: Pixels) -> tuple[Mask, Mask]:
    """Returns the occupied cells and the unknown ones.

    A cell between the two thresholds is unknown only in trinary mode. In the other modes it is open.
    """
    free, full = (given[key].number(key, 0, 1) for key in ("free_thresh", "occupied_thresh"))
    if free > full:
        raise given["free_thresh"].error(f"free_thresh, {free:g}, is above occupied_thresh, {full:g}")
    mode = given["mode"].text("the mode").lower() if "mode" in given else _MODES[0]
    if mode not in _MODES:
        raise given["mode"].error(f"the mode is {quoted(mode)}, which is unknown. {suggestion(mode, _MODES)}")
    greys = pixels.greys.astype(np.float64)
    if mode == "raw":
        return (greys / _FULL >= full) & (greys <= _FULL), greys > _FULL
    occupancy = (greys if "negate" in given and _is_on(given["negate"]) else WHITE - greys) / WHITE
    unknown = (occupancy > free) & (occupancy < full) & (mode == "trinary")
    if pixels.alpha is not None:
        unknown |= pixels.alpha < WHITE
    return (occupancy >= full) & ~unknown, unknown


def _is_on(value: Value) -> bool:
    word = value.text("negate")
    return replace(value, content={"0": "false", "1": "true"}.get(word, word)).flag("negate")


FORMAT = TextFormat((".yaml",), looks_like_ros, read_ros)
