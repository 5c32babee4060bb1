"""The file that a draft was read from, as it was then. A save changes that text as little as it can."""

import io
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pathviz.app.features.editor.linked_maps import on_linked_map
from pathviz.app.shell.branches import Branch
from pathviz.errors import InputError
from pathviz.formats.files import read_ground
from pathviz.formats.inputs import open_input
from pathviz.formats.maps.links import beside
from pathviz.formats.maps.options import MapOptions
from pathviz.formats.scenario.reader import VERSION
from pathviz.formats.scenario.round_trip import Renames, ScenarioSource, new_text
from pathviz.formats.scenario.writer import flow
from pathviz.formats.text import encoding_of, read_text
from pathviz.formats.yaml.values import without_tabs
from pathviz.scenario.scenario import Scenario


@dataclass(frozen=True, eq=False)
class OriginalFile:
    path: Path
    scenario: Scenario | None = None  # None for a recording
    linked_files: tuple[Path, ...] = ()
    options: MapOptions = MapOptions()  # noqa: RUF009 (it is frozen)
    data: bytes | None = None  # None unless it is a text file
    text: str = ""
    first: "OriginalFile | None" = None  # the file before the editor saved it, whose lines the draft's origins name

    @staticmethod
    def of(branch: Branch) -> "OriginalFile":
        if not isinstance(scenario := branch.opened.content, Scenario):
            return OriginalFile(branch.path)
        linked = tuple(branch.opened.watcher.paths[1:])
        original = OriginalFile(branch.path, scenario, linked, branch.settings.map_options)
        with suppress(InputError):
            return replace(original, text=read_text(branch.path), data=_bytes_in(branch.path))
        return original

    def saved_as(self, branch: Branch) -> "OriginalFile":
        """Returns the branch's file, which has just been saved from this one."""
        return replace(OriginalFile.of(branch), first=self.first or (self if self.is_scenario_file else None))

    @property
    def is_scenario_file(self) -> bool:
        """False for a map in another program's format, and for a recording."""
        return self._own_source is not None

    @property
    def map_files(self) -> tuple[Path, ...]:
        """The files that the ground comes from, which the editor never writes."""
        is_map = self.scenario is not None and not self.is_scenario_file
        return (self.path, *self.linked_files) if is_map else self.linked_files

    def has_changed(self) -> bool:
        """True if the file now has other bytes. One that has been deleted has nothing to lose."""
        return self.path.exists() and _bytes_in(self.path) != self.data

    def bytes_for(self, scenario: Scenario, path: Path, renames: Renames) -> tuple[bytes, str]:
        """Returns the file to save at this path, and a notice of anything that could not be kept."""
        if self.first is not None:
            return self.first.bytes_for(scenario, path, renames)
        if (source := self._own_source or self._source_with_a_link) is None:
            return new_text(scenario, path).encode(), ""
        text, notice = source.text_for(on_linked_map(scenario, source), path, renames)
        return self._encoded(text) if self.is_scenario_file else text.encode(), notice

    @cached_property
    def _own_source(self) -> ScenarioSource | None:
        if self.scenario is not None and "map" in self.text:
            with suppress(InputError):
                source = ScenarioSource(self.path, without_tabs(self.text), self.scenario.ground, self.options)
                self._add_hidden_buildings(source)
                return source
        return None

    def _add_hidden_buildings(self, source: ScenarioSource) -> None:
        """Tells the source of the linked map's buildings that the file moves. They would return if it did not."""
        own = source.scenario.ground.buildings.keys() - source.linked_ground.buildings.keys()
        if own and (file := source.map_file) is not None:
            with suppress(InputError):
                linked = read_ground(beside(self.path, file.name), self.options.over(file.options))
                for name in sorted(own & linked.buildings.keys()):
                    teams = linked.gates.get(name, frozenset())
                    source.linked_ground = source.linked_ground.with_building(name, linked.buildings[name], teams)

    @cached_property
    def _source_with_a_link(self) -> ScenarioSource | None:
        """The shortest scenario that names the map, if this is a map or a benchmark's queries on one."""
        if self.scenario is None or not (self.scenario.is_only_a_map or self.linked_files):
            return None
        file = self.path if self.scenario.is_only_a_map else self.linked_files[0]
        text = f"format: {VERSION}\nmap: {flow(file.name)}\n"
        with suppress(InputError):
            return ScenarioSource(file, text, self.scenario.ground, replace(self.options, agents=None))
        return None

    def _encoded(self, text: str) -> bytes:
        """Gives the text the original's encoding and line ends. Each unchanged line gets its very bytes back."""
        assert self.data is not None
        lines = without_tabs(self.text).split("\n")
        if text.split("\n") == lines:
            return self.data
        encoding = encoding_of(self.data)
        text = _with_stored_lines(text, lines, self.data.decode(encoding, "replace"))
        try:
            return text.encode(encoding)
        except UnicodeError:  # the text has a new letter that its encoding lacks
            return text.encode()


def _with_stored_lines(text: str, lines: list[str], stored: str) -> str:
    """Returns the text, with each unchanged line spelled as in `stored`.

    `lines` are the lines of `stored` as the reader gives them: without line ends, tabs or no-break spaces.
    """
    stored_lines = io.StringIO(stored, newline="").readlines()
    ending = stored_lines[0].removeprefix(stored_lines[0].rstrip("\r\n")) or "\n"
    spellings: defaultdict[str, deque[str]] = defaultdict(deque)
    for line, spelling in zip(lines[:-1], stored_lines, strict=False):
        spellings[line].append(spelling)
    *whole_lines, last = text.split("\n")
    return "".join(spellings[line].popleft() if spellings[line] else line + ending for line in whole_lines) + last


def _bytes_in(path: Path) -> bytes:
    with open_input(path) as file:
        return file.read()
