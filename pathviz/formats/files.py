"""Opening a file of any kind. Its content says which; its name only breaks ties."""

from itertools import chain
from pathlib import Path
from typing import NamedTuple

from pathviz.errors import InputError, error_at
from pathviz.formats import maps, movingai, rows
from pathviz.formats.maps import mapf
from pathviz.formats.maps.choices import Choices, Imported
from pathviz.formats.maps.format import BinaryFormat, TextFormat
from pathviz.formats.maps.links import Links
from pathviz.formats.maps.options import NO_OPTIONS, MapOptions
from pathviz.formats.maps.tiled import blocking as tiled
from pathviz.formats.posthoc import looks_like_search
from pathviz.formats.posthoc_run import read_search_as_trace
from pathviz.formats.recording.reader import looks_like_recording, read_recording
from pathviz.formats.recording.recording import Recording
from pathviz.formats.scenario import MapFile, parse_scenario
from pathviz.formats.text import read_start, read_text
from pathviz.formats.trace.reader import Trace, looks_like_trace, read_trace
from pathviz.sim.scenario import Scenario
from pathviz.world.ground import Ground

_BINARY_MAPS: list[BinaryFormat] = [
    maps.grids.FORMAT,
    maps.pictures.FORMAT,
]
_TEXT_MAPS: list[TextFormat] = [
    tiled.FORMAT,
    maps.ros.FORMAT,
    maps.csv_grid.FORMAT,
]
_OWN_SUFFIXES = (".yaml", ".yml", ".map", ".grid", ".txt", ".json", ".jsonl", ".gz", ".mcap", ".scen")
SUFFIXES = tuple(dict.fromkeys(chain(_OWN_SUFFIXES, *(one.suffixes for one in _TEXT_MAPS + _BINARY_MAPS))))
_DEEPEST_MAP_CHAIN = 4


Content = Scenario | Trace | Recording


class Opened(NamedTuple):
    content: Content
    choices: Choices | None = None  # if it, or its map, can be read in more than one way


def read_file(
    path: Path, salvage: bool = False, touched: list[Path] | None = None, options: MapOptions = NO_OPTIONS
) -> Content:
    """A map is read as a scenario with nothing on it. With `salvage`, a damaged recording is read up to the damage.

    `touched` is given this file, and each that it names.
    """
    return read_with_choices(path, salvage, touched, options).content


def read_with_choices(
    path: Path, salvage: bool = False, touched: list[Path] | None = None, options: MapOptions = NO_OPTIONS
) -> Opened:
    files = [] if touched is None else touched
    files.append(path)
    return _read(path, options, Links(files), 0, salvage)


def read_ground(path: Path, touched: list[Path] | None = None, options: MapOptions = NO_OPTIONS) -> Ground:
    """The ground with which any file starts."""
    return ground_of(path, read_file(path, touched=touched, options=options))


def ground_of(path: Path, content: Content) -> Ground:
    ground = content.ground if isinstance(content, Scenario) else content.first_ground
    if ground is None:
        raise error_at(path, None, "this trace has no map")
    return ground


def _read(path: Path, options: MapOptions, links: Links, depth: int, salvage: bool = False) -> Opened:
    if depth > _DEEPEST_MAP_CHAIN:
        raise error_at(path, None, "the files name each other as their map")
    if looks_like_recording(path):
        options.check(path, "a recording")
        return Opened(read_recording(path, salvage))
    if looks_like_trace(path):
        options.check(path, "a trace")
        return Opened(read_trace(path))
    start = read_start(path)
    for _, recognises_start, read_binary in _BINARY_MAPS:
        if recognises_start(path, start):
            return _opened_map(path, read_binary(path, options))
    text = read_text(path)
    if movingai.looks_like_queries(path, text):
        return Opened(*mapf.read_mapf(path, text, options, links, lambda other: _named(other, links, depth)[0]))
    for _, recognises, read in _TEXT_MAPS:
        if recognises(path, text):
            return _opened_map(path, read(path, text, options, links))
    if (ground := _plain_map(path, text)) is not None:
        options.check(path, "a map of tiles' symbols")
        return Opened(Scenario(path.stem, ground))
    if looks_like_search(text):
        options.check(path, "a search")
        return Opened(read_search_as_trace(path))
    return _scenario(path, text, options, links, depth)


def _opened_map(path: Path, imported: Imported) -> Opened:
    return Opened(Scenario(path.stem, imported.ground, imported.choices.summary), imported.choices)


def _plain_map(path: Path, text: str) -> Ground | None:
    if movingai.looks_like_map(text):
        return movingai.parse_map(path, text)
    if rows.looks_like_rows(text):
        return rows.parse_plain_map(path, text)
    return movingai.parse_map(path, text) if path.suffix.lower() in (".map", ".grid") else None


def _named(path: Path, links: Links, depth: int, options: MapOptions = NO_OPTIONS) -> tuple[Ground, Choices | None]:
    content, choices = _read(path, options, links, depth + 1)
    return ground_of(path, content), choices


def _scenario(path: Path, text: str, options: MapOptions, links: Links, depth: int) -> Opened:
    found: list[Choices | None] = []

    def read_map(file: MapFile) -> Ground:
        other = links.follow(path, file.name, "map file", InputError, is_counted=False)  # it may be a long trace
        ground, choices = _named(other, links, depth, file.options if file.is_heights else options.over(file.options))
        if not file.is_heights:
            found.append(choices)
        return ground

    scenario = parse_scenario(path, text, read_map)
    if not found:
        options.check(path, "a scenario with rows of tiles")
    return Opened(scenario, *found)
