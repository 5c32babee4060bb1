"""Opening a file of any kind. Its content says which; its name only breaks ties.

A reader lists in its `Choices` whatever it had to guess. Such a file is refused here, so that no command gives a
verdict that rests on a guess. A caller that only shows the file passes `accept_guesses`, and tells the user of them.
"""

import itertools
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pathviz.errors import InputError, error_at
from pathviz.formats import foreign, maps, movingai, rows
from pathviz.formats.inputs import open_input
from pathviz.formats.maps import mapf
from pathviz.formats.maps.choices import Choices, Guess, GuessAnswer, Imported
from pathviz.formats.maps.format import BinaryFormat, TextFormat
from pathviz.formats.maps.links import Links
from pathviz.formats.maps.mesh_tiles import terrain_under
from pathviz.formats.maps.options import NO_OPTIONS, SCENARIO_KEYS, MapOptions
from pathviz.formats.maps.tiled import blocking as tiled
from pathviz.formats.meshes import obj, polyanya
from pathviz.formats.meshes.detour import reader as detour
from pathviz.formats.meshes.format import START_BYTES, MeshFormat
from pathviz.formats.meshes.godot import reader as godot
from pathviz.formats.meshes.mesh_file import MeshFile, as_mesh_file
from pathviz.formats.posthoc.as_trace import read_search_as_trace
from pathviz.formats.posthoc.reader import looks_like_search
from pathviz.formats.recording.reader import looks_like_recording, read_recording
from pathviz.formats.recording.recording import Recording
from pathviz.formats.scenario.reader import MapFile, parse_scenario
from pathviz.formats.text import read_start, read_text
from pathviz.formats.trace.reader import Trace, looks_like_trace, read_trace_with_choices
from pathviz.scenario.scenario import Scenario
from pathviz.world.buildings import gates_among
from pathviz.world.ground import Ground
from pathviz.world.mesh.navmesh import Navmesh

_BINARY_MAPS: list[BinaryFormat] = [
    maps.grids.FORMAT,
    maps.pictures.FORMAT,
]
_TEXT_MAPS: list[TextFormat] = [
    tiled.FORMAT,
    maps.ros.FORMAT,
    maps.csv_grid.FORMAT,
]
_MESHES: list[MeshFormat] = [
    detour.FORMAT,
    godot.FORMAT,
    polyanya.FORMAT,
    obj.FORMAT,
]
_OWN_SUFFIXES = (".yaml", ".yml", ".map", ".grid", ".txt", ".json", ".jsonl", ".gz", ".mcap", ".scen")
_OTHER_SUFFIXES = [one.suffixes for one in _TEXT_MAPS + _BINARY_MAPS + _MESHES]
SUFFIXES = tuple(dict.fromkeys(itertools.chain(_OWN_SUFFIXES, *_OTHER_SUFFIXES)))
_DEEPEST_MAP_CHAIN = 4
_TILED = "Tiled"
_AS_SQUARES = "To read its cells as square tiles, give --as-squares, or in a scenario as_squares: true"
_NOT_SQUARES = Guess(
    "this map is hexagonal or staggered, but a scenario has only square tiles. Laid out as squares, its cells have "
    "other neighbours and distances than in the game",
    (GuessAnswer("as_squares", True, "to accept that"),),
)


Content = Scenario | Trace | Recording


class Opened(NamedTuple):
    content: Content
    choices: Choices | None = None  # set if the file or its map can be read in several ways


@dataclass(frozen=True)
class _Chain:
    """The state that is passed from a file to the file that it names as its map."""

    links: Links
    accept_guesses: bool
    depth: int = 0


def read_file(path: Path, salvage: bool = False, options: MapOptions = NO_OPTIONS) -> Content:
    """Reads a file of any kind.

    A map becomes a scenario with no units. With `salvage`, a damaged recording is read up to the damage.
    """
    return read_with_choices(path, salvage, options=options).content


def read_with_choices(
    path: Path,
    salvage: bool = False,
    touched: list[Path] | None = None,
    options: MapOptions = NO_OPTIONS,
    *,
    accept_guesses: bool = False,
) -> Opened:
    """Reads a file as `read_file` does, and also returns how it was interpreted.

    `touched` gets this file, and then each file that it links to, once for every link.
    """
    files = [] if touched is None else touched
    files.append(path)
    return _read(path, options, _Chain(Links(files), accept_guesses), salvage)


def read_ground(path: Path, options: MapOptions = NO_OPTIONS) -> Ground:
    """Returns the ground at the start of a file of any kind."""
    return ground_of(path, read_file(path, options=options))


def ground_of(path: Path, content: Content) -> Ground:
    ground = content.ground if isinstance(content, Scenario) else content.first_ground
    if isinstance(content, MeshFile):
        cause = "this is a navmesh, and a map of tiles is needed here"
        raise error_at(path, None, f"{cause}. {_AS_SQUARES}" if content.timeline.engine == _TILED else cause)
    if ground is None:
        has_mesh = isinstance(content, Trace) and content.first_mesh is not None
        cause = "this trace is on a navmesh, and a map of tiles is needed here" if has_mesh else "this trace has no map"
        raise error_at(path, None, cause)
    return ground


def _read(path: Path, options: MapOptions, chain: _Chain, salvage: bool = False) -> Opened:
    if chain.depth > _DEEPEST_MAP_CHAIN:
        raise error_at(path, None, "the files name each other as their map")
    foreign.refuse_by_content(path)
    opened = _read_by_content_or_suffix(path, options, chain, salvage)
    if opened.choices is not None and not chain.accept_guesses:
        opened.choices.refuse_guesses()
    return opened


def _read_by_content_or_suffix(path: Path, options: MapOptions, chain: _Chain, salvage: bool) -> Opened:
    with open_input(path) as file:
        start = file.read(START_BYTES)
    if (mesh_format := next((one for one in _MESHES if one.recognises(start)), None)) is None:
        try:
            return _read_by_content(path, options, chain, salvage)
        except InputError as error:
            if (mesh_format := next((one for one in _MESHES if path.suffix.lower() in one.suffixes), None)) is None:
                raise foreign.error_by_suffix(path) or error from None
    return Opened(mesh_format.read(path, options, chain.links))


def _read_by_content(path: Path, options: MapOptions, chain: _Chain, salvage: bool) -> Opened:
    if looks_like_recording(path):
        options.check(path, "a recording")
        return Opened(read_recording(path, salvage))
    if looks_like_trace(path):
        return Opened(*read_trace_with_choices(path, options, chain.accept_guesses))
    start = read_start(path)
    for _, recognises_start, read_binary in _BINARY_MAPS:
        if recognises_start(path, start):
            return _opened_map(path, read_binary(path, options))
    text = read_text(path)
    if movingai.looks_like_queries(path, text):
        return Opened(*mapf.read_mapf(path, text, options, chain.links, partial(_read_named_map, chain)))
    for _, recognises, read in _TEXT_MAPS:
        if recognises(path, text):
            return _opened_map(path, read(path, text, options, chain.links))
    if (ground := _plain_map(path, text)) is not None:
        options.check(path, "a map of tiles' symbols")
        return Opened(Scenario(path.stem, ground))
    if looks_like_search(text):
        options.check(path, "a search")
        return Opened(read_search_as_trace(path))
    return _read_scenario(path, text, options, chain)


def _opened_map(path: Path, imported: Imported) -> Opened:
    choices = replace(imported.choices, path=path)
    if isinstance(imported.ground, Navmesh):
        return Opened(as_mesh_file(path, imported.ground, _TILED, about=choices.summary, unit="px"), choices)
    return Opened(Scenario(path.stem, imported.ground, choices.summary), choices)


def _plain_map(path: Path, text: str) -> Ground | None:
    if movingai.looks_like_map(text):
        return movingai.parse_map(path, text)
    if rows.looks_like_rows(text):
        return rows.parse_plain_map(path, text)
    return movingai.parse_map(path, text) if path.suffix.lower() in (".map", ".grid") else None


def _read_named_map(chain: _Chain, path: Path, options: MapOptions) -> tuple[Ground, Choices | None]:
    """Reads the file that another names as its map, which must come out as tiles."""
    deeper = replace(chain, depth=chain.depth + 1)
    content, choices = _read(path, options, deeper)
    if isinstance(content, MeshFile) and content.timeline.engine == _TILED:
        content, choices = _read(path, replace(options, as_squares=True), deeper)
        assert choices is not None
        choices = replace(choices, guesses=(*choices.guesses, _NOT_SQUARES))
        if not chain.accept_guesses:
            choices.refuse_guesses()
    elif isinstance(content, Trace) and not isinstance(content, MeshFile) and (mesh := content.first_mesh) is not None:
        buildings = content.timeline.first.buildings
        return Ground(terrain_under(path, mesh), buildings, gates_among(buildings)), choices
    return ground_of(path, content), choices


def _read_scenario(path: Path, text: str, options: MapOptions, chain: _Chain) -> Opened:
    options.check(path, "a scenario", SCENARIO_KEYS)
    found: list[Choices | None] = []

    def read_map(file: MapFile) -> Ground:
        # It may be a long trace, so its size is not counted.
        other = chain.links.follow(path, file.name, "map file", InputError, is_counted=False)
        ground, choices = _read_named_map(chain, other, file.options if file.is_heights else options.over(file.options))
        if not file.is_heights:
            found.append(choices)
        return ground

    scenario = parse_scenario(path, text, read_map)
    if not found:
        options.check(path, "a scenario with rows of tiles")
    return Opened(scenario, *found)
