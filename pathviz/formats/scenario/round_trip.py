"""Saves an edited scenario as changes to the text that it was read from."""

import os
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml.error import YAMLError

from pathviz.errors import InputError
from pathviz.formats.maps.links import beside
from pathviz.formats.maps.options import NO_OPTIONS, OPTIONS, MapOptions, option_text
from pathviz.formats.scenario.costs import respelled_costs
from pathviz.formats.scenario.reader import MapFile, parse_scenario
from pathviz.formats.scenario.references import References
from pathviz.formats.scenario.script import read_script
from pathviz.formats.scenario.writer import ROWS, flow, plain_expectation, plain_scenario, plain_script, scenario_text
from pathviz.formats.yaml.editing import KnownEdits, edited, with_new_names
from pathviz.formats.yaml.layout import YamlNode, read_layout, scalar_value
from pathviz.formats.yaml.values import parse_yaml
from pathviz.scenario.commands import Build, Command, Spawn
from pathviz.scenario.scenario import Scenario
from pathviz.world.ground import Ground

_NAMED = ("params", "unit_types", "buildings", "groups")  # the sections that have an entry for each name
Renames = Mapping[str, Mapping[str, str]]  # by section, the new name of each renamed entry


class SavedText(NamedTuple):
    text: str
    notice: str = ""  # what could not be kept


def new_text(scenario: Scenario, path: Path) -> str:
    """Returns the text of a new file. It raises an InputError if that would not open, so that it replaces nothing."""
    text = scenario_text(scenario, keeps_spare_types=True)
    parse_scenario(path, text, lambda _: scenario.ground)
    return text


class ScenarioSource:
    """The text of a scenario file. It raises an InputError if the text is no scenario."""

    def __init__(self, path: Path, text: str, ground: Ground, options: MapOptions = NO_OPTIONS) -> None:
        """`ground` is what the text was read as, with `options` on top of its own. No map file is read again."""
        self._path, self._text, self._options = path, text, options
        self._top = parse_yaml(path, text).entries("the scenario")
        own = self._top["buildings"].content if "buildings" in self._top else None
        for name in own if isinstance(own, dict) else ():
            ground = ground.without_building(name) if name in ground.buildings else ground
        self.linked_ground = ground  # as its map file gives it, if it has one
        self.links: set[str] = set()  # "map" and "heights", if they name files
        self.map_file: MapFile | None = None

        def read_map(file: MapFile) -> Ground:
            self.map_file = self.map_file if file.is_heights else file
            self.links.add("heights" if file.is_heights else "map")
            return ground

        self.scenario = parse_scenario(path, text, read_map)

    @property
    def has_height_rows(self) -> bool:
        return "heights" not in self.links and "heights" in self._top and self._top["heights"].content is not None

    @cached_property
    def _root(self) -> YamlNode:
        return read_layout(self._text)

    def text_for(self, scenario: Scenario, path: Path, renames: Renames | None = None) -> SavedText:
        """Returns the text that gives this scenario when it is saved at this path."""
        wanted = _values(scenario)
        with suppress(YAMLError, InputError):
            saved = self._changed_text(scenario, wanted, path, renames or {})
            again = _values(parse_scenario(path, saved.text, lambda _: self.linked_ground))
            if again == wanted and list(again.get("groups", ())) == list(wanted.get("groups", ())):
                return saved
        before = "".join(f"# {line}".rstrip() + "\n" for line in self._text.splitlines())
        text = f"{new_text(scenario, path)}\n# The file before it was edited:\n{before}"
        return SavedText(text, "Its YAML could not be edited in place, so the old text is in a comment at the end.")

    def _changed_text(self, scenario: Scenario, new: dict[str, Any], path: Path, renames: Renames) -> SavedText:
        spelling, old, links = self._root.data, _values(self.scenario), set(self.links)
        has_all_buildings = self.linked_ground.buildings.keys() <= scenario.ground.buildings.keys()
        if "map" in links and not (has_all_buildings and old["map"] == new["map"]):
            links.remove("map")  # so all that the map file gave must be written out
            own_buildings = {name: old["buildings"][name] for name in spelling.get("buildings") or ()}
            old |= {key: None for key in (*ROWS, "height_step") if key == "map" or key not in spelling}
            old["buildings"] = own_buildings
        if old.get("heights") != new.get("heights"):
            links.discard("heights")
        values = {}
        for key in {**new, **old, **spelling}:
            if key in links:
                values[key] = self._link(key, path)
            elif repr(old.get(key)) != repr(new.get(key)):  # as text, because the order of groups matters
                value = self._changed(key, scenario, old, new, renames.get(key, {}))
                if value is not None and (key in spelling or value not in ({}, [])):
                    values[key] = value
            elif key in spelling:
                values[key] = spelling[key]
        known = {key: KnownEdits(names) for key, names in renames.items()} | self._changed_items(scenario)
        text = edited(self._text, self._root, values, known)
        if links == self.links:
            return SavedText(text)
        lost = sorted(self.links - links)
        comments = "".join(f"# Before it was edited, it had {key}: {flow(self._link(key, path))}\n" for key in lost)
        notice = f"Its {' and '.join(lost)} had to be written out as rows, so it no longer follows the linked file."
        return SavedText(text.removesuffix("\n") + "\n" + comments, notice)

    def _changed_items(self, scenario: Scenario) -> dict[str, KnownEdits]:
        """Returns the script entries and expectations that were changed. Each is known by its line in the file."""
        by_origin = defaultdict(list)
        for command in _script_of(scenario):
            by_origin[command.origin].append(command)
        entries = [(one[0].origin if one else "", plain_script(one)) for one in self._commands_by_entry]
        steps = {origin: plain_script(commands) for origin, commands in by_origin.items()}
        rules = [(rule.origin, [plain_expectation(rule)]) for rule in self.scenario.expectations]
        return {
            "script": _changed_at_origin(entries, steps),
            "expect": _changed_at_origin(
                rules, {one.origin: [plain_expectation(one)] for one in scenario.expectations}
            ),
        }

    def _link(self, key: str, path: Path) -> Any:
        """Returns the link as a file at this path must give it, with the options that the map was opened with."""
        link = self._root.data[key]
        fields = dict(link) if isinstance(link, dict) else {"file": link}
        name = str(fields["file"])
        if not Path(name).is_absolute() and path.parent.resolve() != self._path.parent.resolve():
            fields["file"] = _relative(beside(self._path, name), path.parent)
        if key == "map":
            fields |= {option: _option(option, value) for option, value in self._options.given().items()}
        return fields if isinstance(link, dict) or len(fields) > 1 else fields["file"]

    def _changed(
        self, key: str, scenario: Scenario, old: dict[str, Any], new: dict[str, Any], names: Mapping[str, str]
    ) -> Any:
        """Returns the new value of a top-level key, in which the parts that are unchanged keep their spelling."""
        spelling = self._root.data.get(key)
        if key in _NAMED:
            names = {name: names[name] for name in spelling or {} if name in names}
            spelling = with_new_names(spelling or {}, names)
            entries = _named(spelling, with_new_names(old.get(key, {}), names), new.get(key, {}))
            return _ordered_groups(spelling, entries, new.get(key, {})) if key == "groups" else entries
        if key == "script":
            return self._script(spelling or [], _script_of(scenario))
        if key == "expect":
            unused: defaultdict[str, deque[Any]] = defaultdict(deque)
            for rule, entry in zip(old.get(key, []), spelling or [], strict=True):
                unused[repr(rule)].append(entry)
            return [unused[repr(rule)].popleft() if unused[repr(rule)] else rule for rule in new.get(key, [])]
        if key == "costs" and (spelling or "map" in self.links):
            return respelled_costs(self._top.get(key), spelling, self.scenario.ground, scenario.ground)
        value = new.get(key)
        if key == "heights" and value is None and self.has_height_rows:
            # Rows of 0 are written, because with no rows a linked map's heights would return.
            value = f"{'0' * scenario.ground.width}\n" * scenario.ground.height
        if key == "height_step" and value is None:
            return spelling
        return value.splitlines() if key in ROWS and value and isinstance(spelling, list) else value

    def _script(self, entries: list[Any], wanted: list[Command]) -> list[Any]:
        """Returns the script's entries. A file need not be in order of time, so each time keeps its places in it."""
        commands = self._commands_by_entry
        places = defaultdict(list)  # the numbers of the file's entries, by time, in the order in which they run
        for number in sorted(range(len(entries)), key=lambda number: float(entries[number].get("time") or 0)):
            places[commands[number][0].time if commands[number] else 0].append(number)
        by_time = defaultdict(list)
        for command in wanted:
            by_time[command.time].append(command)
        placed, latest = list[tuple[int, Any]](), -1
        for time in sorted(places.keys() | by_time.keys()):
            old = places[time]
            new, kept = _entries_at_one_time({n: (entries[n], commands[n]) for n in old}, by_time[time])
            removed = [number for number in old if number not in kept][: max(len(old) - len(new), 0)]
            free = [number for number in old if number not in removed]
            latest = max([latest, *old])
            placed += zip([*free, *[max(old, default=latest)] * (len(new) - len(free))], new, strict=True)
        return [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]

    @cached_property
    def _commands_by_entry(self) -> list[list[Command]]:
        scenario = self.scenario
        built = {one.action.name: one.action.rect for one in scenario.commands if isinstance(one.action, Build)}
        ground = replace(scenario.ground, buildings={**scenario.ground.buildings, **built})
        references = References(
            ground, {one.action.group: one.time for one in scenario.commands if isinstance(one.action, Spawn)}
        )
        script = self._top["script"].content if "script" in self._top else None
        return [read_script([entry], references) for entry in script] if isinstance(script, list) else []


def _changed_at_origin(old: list[tuple[str, list[Any]]], new: Mapping[str, list[Any]]) -> KnownEdits:
    """Pairs each old item with the first new entry of the same origin, unless several items share that line."""
    counts = Counter(origin for origin, _ in old)
    return KnownEdits(
        items=[
            (number, new[origin][0])
            for number, (origin, entries) in enumerate(old)
            if counts[origin] == 1 and origin in new and new[origin] != entries
        ]
    )


def _script_of(scenario: Scenario) -> list[Command]:
    return sorted((one for one in scenario.commands if not isinstance(one.action, Spawn)), key=lambda one: one.time)


def _values(scenario: Scenario) -> dict[str, Any]:
    """Returns values that are equal for two scenarios that run alike."""
    spawns = [one for one in scenario.commands if isinstance(one.action, Spawn)]
    return plain_scenario(replace(scenario, commands=(*spawns, *_script_of(scenario))), keeps_spare_types=True)


def _entries_at_one_time(
    old: dict[int, tuple[Any, list[Command]]], wanted: Sequence[Command]
) -> tuple[list[Any], set[int]]:
    """Returns entries for the wanted commands, and the numbers of the old entries that are among them."""

    def steps(commands: Sequence[Command]) -> list[str]:
        return [repr(plain_script([command])) for command in commands]

    starting_with = defaultdict(list)
    for number, (_, commands) in old.items():
        if commands:  # "build: {}" has none
            starting_with[steps(commands)[0]].append((number, steps(commands)))
    wanted_steps, entries, kept = steps(wanted), [], set()
    position = new_from = 0
    while position < len(wanted):
        for number, own in starting_with[wanted_steps[position]]:
            if number not in kept and wanted_steps[position : position + len(own)] == own:
                entries += [*plain_script(list(wanted[new_from:position])), old[number][0]]
                kept.add(number)
                position = new_from = position + len(own)
                break
        else:
            position += 1
    return [*entries, *plain_script(list(wanted[new_from:]))], kept


def _named(spelling: dict[str, Any], old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """Returns a section of named entries. Those that are unchanged, or only renamed, keep their spelling."""
    renamed = {repr(old[name]): spelling[name] for name in spelling if name in old and name not in new}
    entries = {name: entry for name, entry in spelling.items() if name in new or name not in old}
    for name, entry in new.items():
        if name not in old and name not in spelling:
            entries[name] = renamed.get(repr(entry), entry)
        elif entry != old.get(name):
            entries[name] = _updated(spelling.get(name), old.get(name, {}), entry)
    return entries


def _ordered_groups(spelling: dict[str, Any], entries: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """Puts the groups in an order that numbers their units as `new` does, and moves as few of them as it can.

    The reader takes the groups with fixed places first, and then the scattered ones, each kind in the file's order.
    """
    added = deque(name for name in new if name not in spelling)
    names = [name if name in new else added.popleft() if added else None for name in spelling]
    queues = {kind: deque(name for name in new if ("area" in new[name]) == kind) for kind in (False, True)}
    in_turn = [queues["area" in new[name]].popleft() for name in [*names, *added] if name is not None]
    return OrderedDict((name, entries[name]) for name in in_turn)


def _updated(spelling: Any, old: Any, new: Any) -> Any:
    """Returns a changed entry. It keeps the keys that the file gives although they have their default values."""
    if not all(isinstance(one, dict) for one in (spelling, old, new)) or old.get("player") != new.get("player"):
        return new
    entry = {key: value for key, value in spelling.items() if key in new or key not in old}
    entry |= {key: value for key, value in new.items() if value != old.get(key)}
    if "count" in spelling and "at" in new:
        entry["count"] = len(new["at"])
    return entry


def _relative(file: Path, folder: Path) -> str:
    file = file.parent.resolve() / file.name
    try:
        return Path(os.path.relpath(file, folder.resolve())).as_posix()
    except ValueError:  # it is on another drive
        return file.as_posix()


def _option(key: str, value: Any) -> Any:
    if OPTIONS[key].repeats:
        return value[0] if len(value) == 1 else list(value)
    return value if isinstance(value, bool) else scalar_value(option_text(value))
