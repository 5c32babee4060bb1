"""The Moving AI benchmark formats: `.map` grids and `.scen` lists of queries, which may be for a navmesh."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from pathviz import limits
from pathviz.errors import error_at, quoted
from pathviz.formats.rows import parse_rows, too_large
from pathviz.formats.text import read_text
from pathviz.world.ground import Ground, Terrain, Tile

_UPPER = {
    ".": Tile.LAND,
    "G": Tile.LAND,
    "S": Tile.SHALLOWS,
    "W": Tile.WATER,
    "@": Tile.ROCK,
    "O": Tile.ROCK,
    "T": Tile.TREES,
}
_TILES = _UPPER | {symbol.lower(): tile for symbol, tile in _UPPER.items()}
_HEADER = re.compile(r"^[ \t]*(type[ \t]+octile|(height|width)[ \t]+\S+)", re.IGNORECASE | re.MULTILINE)
_HEADER_LINES = 32
_VERSION = re.compile(r'^[ \t"]*version[ \t,;"]+[0-9]', re.IGNORECASE | re.MULTILINE)
_QUERY = re.compile(r"^[ \t\"]*[0-9]+[ \t,;].*\.map\b", re.IGNORECASE | re.MULTILINE)
_FIRST_FIELDS, _FIELDS = 7, 9
MOST_LINES = 500_000
_LONGEST_QUERY = 2000  # letters
_TWO_DECIMALS = 0.0051  # the most by which a published length is rounded, besides to six digits
_DECIMAL = re.compile(r"[-+]?(?:[0-9]+[.,]?|[0-9]*[.,](?P<decimals>[0-9]+))(?:[eE](?P<exponent>[-+]?[0-9]{1,2}))?")


@dataclass(frozen=True)
class PublishedQuery:
    start: tuple[float, float]
    goal: tuple[float, float]
    length: float  # as published
    rounding: float = _TWO_DECIMALS

    @property
    def has_length(self) -> bool:
        """False if the file gives 0 for two different places, which stands for an unknown length or for no path."""
        return self.length > 0 or self.start == self.goal

    def agrees_with(self, length: float) -> bool:
        """True if the length matches the published one, which is rounded to some decimals or to six digits."""
        return abs(length - self.length) <= self.rounding + 1e-5 * length


@dataclass(frozen=True)
class BenchmarkQuery(PublishedQuery):
    """A query between two tiles."""

    start: tuple[int, int]
    goal: tuple[int, int]


class MeshBounds(NamedTuple):
    """The box round a navmesh, in its file's own coordinates on the ground's plane."""

    low: tuple[float, ...]
    high: tuple[float, ...]
    margin: float  # by which a point may be outside it
    plane: str

    def objection_to(self, point: tuple[float, float]) -> str:
        """Returns the reason why a point cannot be on the mesh, or nothing."""
        for axis, value, low, high in zip(self.plane, point, self.low, self.high, strict=True):
            if not low - self.margin <= value <= high + self.margin:
                return f"has {axis} {value:g}, but the mesh's {axis} is from {low:g} to {high:g}"
        return ""


_Parsed = TypeVar("_Parsed", bound=PublishedQuery)


def _lines(path: Path, text: str) -> list[str]:
    if text.count("\n") > MOST_LINES:
        raise error_at(path, None, f"the file has more than {MOST_LINES:,} lines")
    return text.split("\n")


def looks_like_map(text: str) -> bool:
    return bool(_HEADER.search(text[:1000])) and not re.search(r"^[ \t]*(map|format)[ \t]*:", text, re.MULTILINE)


def parse_map(path: Path, text: str) -> Ground:
    lines = _lines(path, text)
    size: dict[str, int] = {}
    for number, line in enumerate(lines[:_HEADER_LINES], 1):
        key, *values = line.lower().split() or [""]
        if key == "map" and not values:
            break
        if key in ("height", "width"):
            if len(values) != 1 or not re.fullmatch(r"[0-9]{1,12}", values[0]):
                raise error_at(path, number, f"the {key} is a whole number, not {quoted(' '.join(values))}")
            size[key] = int(values[0])
        elif key == "type" and values != ["octile"]:
            raise error_at(path, number, f'the type is {quoted(" ".join(values))}, and only "octile" maps can be read')
    else:
        raise error_at(path, 1, 'a Moving AI map starts with "type octile", "height", "width" and "map" lines')
    if missing := [key for key in ("height", "width") if key not in size]:
        raise error_at(path, number, f"the header has no {missing[0]}")
    if max(size.values()) > limits.MAP_SIDE:
        raise error_at(path, number, too_large(size["width"], size["height"]))
    tiles = parse_rows(lines[number:], _TILES, "tiles", lambda row, cause: error_at(path, number + row + 1, cause))
    if tiles.shape != (size["height"], size["width"]):
        found = f"{tiles.shape[0]} rows of {tiles.shape[1]}"
        raise error_at(
            path, number, f"the header says height {size['height']} and width {size['width']}, but {found} follow"
        )
    return Ground(Terrain(tiles))


def looks_like_queries(path: Path, text: str) -> bool:
    return path.suffix.lower() == ".scen" or bool(_VERSION.match(text[:1000].lstrip()) and _QUERY.search(text[:1000]))


def read_queries(path: Path, ground: Ground) -> list[BenchmarkQuery]:
    return list(numbered_queries(path, read_text(path), ground).values())


def numbered_queries(path: Path, text: str, ground: Ground) -> dict[int, BenchmarkQuery]:
    """Returns the queries by their line numbers."""
    return _parse_lines(path, text, partial(_parse_query, ground=ground))


def read_mesh_queries(path: Path, bounds: MeshBounds) -> list[PublishedQuery]:
    """Reads queries between points of a navmesh. The size that they give is not the mesh's, and is ignored."""
    return list(_parse_lines(path, read_text(path), partial(_parse_mesh_query, bounds=bounds)).values())


def _parse_lines(path: Path, text: str, parse: Callable[[list[str], bool], _Parsed]) -> dict[int, _Parsed]:
    queries = {}
    for number, fields, has_size in _query_lines(path, text):
        try:
            queries[number] = parse(fields, has_size)
        except ValueError as error:
            raise error_at(path, number, str(error)) from None
    if not queries and not _VERSION.search(text):
        raise error_at(path, None, "the file has no queries")
    return queries


def map_named_in(path: Path, text: str) -> tuple[int, str]:
    """Returns the first line that names the map, and the name. Every query must name the same map."""
    first = None
    for number, fields, has_size in _query_lines(path, text):
        if not (name := " ".join(fields[1 : 2 - (_FIELDS if has_size else _FIRST_FIELDS)])):
            raise error_at(path, number, _too_few_fields(fields, has_size))
        first = first or (number, name)
        if name.lower() != first[1].lower():
            raise error_at(path, number, f"this query is for {quoted(name)}, but the first is for {quoted(first[1])}")
    if first is None:
        raise error_at(path, None, "the file has no queries")
    return first


def _query_lines(path: Path, text: str) -> Iterator[tuple[int, list[str], bool]]:
    """Yields each query's line number, its fields, and whether they include the map's size.

    Version 1 has nine fields a line. The first format had no version line and no map size.
    """
    has_version = has_begun = False
    for number, line in enumerate(_lines(path, text), 1):
        if len(line) > _LONGEST_QUERY:
            raise error_at(path, number, f"the line is over {_LONGEST_QUERY:,} letters long")
        if not (fields := _split(line)) or fields[0].startswith("#"):
            continue
        if fields[0].lower() == "version" and not has_begun:
            if not re.fullmatch(r"[01]([.,]0*)?", version := " ".join(fields[1:])):
                raise error_at(
                    path, number, f"this is version {quoted(version)}, and only versions 0 and 1 can be read"
                )
            has_version = version.startswith("1")
        elif has_begun or number > _HEADER_LINES or not _is_title(fields, has_version):
            has_begun = True
            yield number, fields, has_version or len(fields) >= _FIELDS


def _is_title(fields: list[str], has_version: bool) -> bool:
    """True for a title or a row of column names. Below the version line, a line with any number is a query."""
    return sum(field.partition(".")[0].isdecimal() for field in fields) < (1 if has_version else 4)


def _too_few_fields(fields: list[str], has_size: bool) -> str:
    names = _number_fields(has_size)
    return f"a query has {len(names) + 3} fields (bucket, map, {', '.join(names)}, length), not {len(fields)}"


def _number_fields(has_size: bool) -> list[str]:
    ends = ["start x", "start y", "goal x", "goal y"]
    return ["map width", "map height", *ends] if has_size else ends


def _split(line: str) -> list[str]:
    separator = next((mark for mark in "\t;|," if line.count(mark) >= 6), None)
    if separator is None and _VERSION.match(line):
        return re.findall(r'[^\s,;"]+(?:,0+)?', line)
    return [field for part in line.split(separator) for field in part.strip().strip('"').split()]


def _parse_query(fields: list[str], has_size: bool, ground: Ground) -> BenchmarkQuery:
    if len(fields) < len(names := _number_fields(has_size)) + 3:
        raise ValueError(_too_few_fields(fields, has_size))
    texts = fields[-len(names) - 1 : -1]  # from the end, because a map's name may have spaces
    for name, text in zip(names, texts, strict=True):
        if not re.fullmatch(r"-?[0-9]{1,12}(\.0*)?", text):
            raise ValueError(f"the {name} is a whole number, not {quoted(text)}")
    *size, x, y, goal_x, goal_y = (int(float(text)) for text in texts)
    if size and size != [ground.width, ground.height]:
        raise ValueError(
            f"the query is for a map of {size[0]}×{size[1]}, but this one is {ground.width}×{ground.height}"
        )
    for column, row in ((x, y), (goal_x, goal_y)):
        if not (0 <= column < ground.width and 0 <= row < ground.height):
            raise ValueError(f"tile {column},{row} is off the {ground.width}×{ground.height} map")
    return BenchmarkQuery((x, y), (goal_x, goal_y), _parse_length(fields[-1]))


def _parse_mesh_query(fields: list[str], has_size: bool, bounds: MeshBounds) -> PublishedQuery:
    if len(fields) < len(names := _number_fields(has_size)) + 3:
        raise ValueError(_too_few_fields(fields, has_size))
    texts = fields[-len(names) - 1 : -1]
    for name, text in zip(names, texts, strict=True):
        if not _DECIMAL.fullmatch(text):
            raise ValueError(f"the {name} is a number, not {quoted(text)}")
    *_, x, y, goal_x, goal_y = (float(text.replace(",", ".")) for text in texts)
    for name, point in (("start", (x, y)), ("goal", (goal_x, goal_y))):
        if objection := bounds.objection_to(point):
            raise ValueError(f"the {name} {objection}")
    return PublishedQuery((x, y), (goal_x, goal_y), _parse_length(fields[-1]), _rounding_of(fields[-1]))


def _rounding_of(text: str) -> float:
    """Returns the most by which a length can be rounded. A mesh may be so small that two decimals say nothing."""
    if (match := _DECIMAL.fullmatch(text)) is None:
        return _TWO_DECIMALS
    return min(0.51 * 10.0 ** (int(match["exponent"] or 0) - len(match["decimals"] or "")), _TWO_DECIMALS)


def _parse_length(text: str) -> float:
    try:
        length = float(text.replace(",", "."))
    except ValueError:
        length = math.nan
    if math.isnan(length):
        raise ValueError(f"the length is a number, not {quoted(text)}")
    return length
