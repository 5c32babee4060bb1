"""Opening a file of any kind. Its content says which; its name only breaks ties."""

from collections.abc import Callable
from pathlib import Path

from pathviz.formats import movingai, rows
from pathviz.formats.scenario import parse_scenario
from pathviz.formats.text import error_at, read_text
from pathviz.formats.trace_reader import Trace, looks_like_trace, read_trace
from pathviz.sim.scenario import Scenario
from pathviz.world.ground import Ground

SUFFIXES = (".yaml", ".yml", ".map", ".txt", ".jsonl", ".gz")
_MAP_FORMATS: list[tuple[Callable[[str], bool], Callable[[Path, str], Ground]]] = [
    (movingai.looks_like_map, movingai.parse_map),
    (rows.looks_like_rows, rows.parse_plain_map),
]
_DEEPEST_MAP_CHAIN = 4


def read_file(path: Path, _depth: int = 0) -> Scenario | Trace:
    """A map is read as a scenario with nothing on it."""
    if looks_like_trace(path):
        return read_trace(path)
    text = read_text(path)
    for recognises, parse in _MAP_FORMATS:
        if recognises(text):
            return Scenario(path.stem, parse(path, text))
    if path.suffix.lower() == ".map":
        return Scenario(path.stem, movingai.parse_map(path, text))
    if path.suffix.lower() == ".scen":
        raise error_at(path, None, "this is a list of queries. Open its map, or run: pathviz path MAP --scen FILE")
    return parse_scenario(path, text, lambda other: read_ground(other, _depth + 1))


def read_ground(path: Path, _depth: int = 0) -> Ground:
    """The ground with which any file starts."""
    if _depth > _DEEPEST_MAP_CHAIN:
        raise error_at(path, None, "the files name each other as their map")
    content = read_file(path, _depth)
    ground = content.ground if isinstance(content, Scenario) else content.first_ground
    if ground is None:
        raise error_at(path, None, "this trace has no map")
    return ground
