"""Reading scenario files. docs/scenarios.md describes them."""

import os
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pathviz import limits
from pathviz.errors import InputError, error_at, printable, quoted
from pathviz.formats.maps.links import beside
from pathviz.formats.maps.options import SCENARIO_KEYS, MapOptions, read_options
from pathviz.formats.maps.rasters import fitted
from pathviz.formats.parameter_file import looks_like_parameters, read_types, read_values
from pathviz.formats.rows import DIGITS, TILES, parse_costs, parse_levels, parse_rows
from pathviz.formats.rules import looks_like_rules
from pathviz.formats.scenario.network import read_network
from pathviz.formats.scenario.references import References, area_on, building_on, point_on, tiles_on
from pathviz.formats.scenario.script import read_expectation, read_script
from pathviz.formats.yaml.values import Value, parse_yaml
from pathviz.records import Bytes
from pathviz.scenario.commands import Build, Command, Spawn
from pathviz.scenario.parameters import PRESETS
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.unit_types import BUILT_IN, UnitType
from pathviz.world.ground import CHEAPEST, DEAREST, USUAL_COST, Ground, Terrain

VERSION = 1
TAG_PATTERN = r"[\w-]{1,40}"
_KEYS = (
    *("format", "about", "map", "heights", "height_step", "costs", "tick_rate", "preset", "seed", "params"),
    *("unit_types", "buildings", "groups", "script", "duration", "expect", "overlays", "network", "tags"),
)
_MAP_KEYS = ("file", *SCENARIO_KEYS)
_HEIGHTS_KEYS = ("file", "invert", "coarsen")


class MapFile(NamedTuple):
    name: str  # relative to the scenario
    options: MapOptions
    is_heights: bool = False


ReadMap = Callable[[MapFile], Ground]


class NoScenarioError(InputError):
    """The file is another kind of pathviz YAML file, such as a parameter file."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(str(error_at(path, None, cause)))


def parse_scenario(path: Path, text: str, read_map: ReadMap) -> Scenario:
    document = parse_yaml(path, text)
    if not isinstance(document.content, dict):
        raise document.error('this is no scenario, map or trace. A scenario starts with "format: 1" and has a "map"')
    document.check_format(VERSION)
    if looks_like_parameters(document):
        cause = 'a scenario needs "map". If this is a parameter file, give it with --params, or load it in the window'
        raise NoScenarioError(path, cause)
    if looks_like_rules(document):
        raise NoScenarioError(path, "these are rules for findings, and no scenario. Give them with --rules")
    if "map" in document.content and document.content["map"].content is None:
        raise document.content["map"].error(
            'the map is empty. Before rows of tiles write "map: |", or # starts a comment'
        )
    top = document.fields("the scenario", _KEYS, required=["map"])
    ground = _read_ground(top, read_map)
    types = read_types(top, BUILT_IN)
    spawns = _read_groups(_entries(top, "groups"), types, ground)
    script = top["script"].items("the script") if "script" in top else []
    references = References(ground, {spawn.group: time for spawn, time, _ in spawns})
    # Groups with fixed places come first, so that the scattered ones leave room for them.
    spawn_commands = [Command(spawn, time, origin, when_clear=time > 0) for spawn, time, origin in spawns]
    spawn_commands.sort(key=lambda command: isinstance(command.action, Spawn) and command.action.area is not None)
    commands = (*spawn_commands, *read_script(script, references))
    check_kinds_of_gate(document, ground, commands)
    rules = top["expect"].items("expect") if "expect" in top else []
    expectations = tuple(read_expectation(rule, references) for rule in rules)
    settings = _read_settings(top, ground.terrain)
    if "network" in top:
        built = [command.action.name for command in commands if isinstance(command.action, Build)]
        settings["network"] = read_network(top["network"], references, [*ground.buildings, *built])
    return Scenario(path.stem, ground, unit_types=types, commands=commands, expectations=expectations, **settings)


def check_kinds_of_gate(value: Value, ground: Ground, commands: Collection[Command]) -> None:
    gates = {command.action.passable_by for command in commands if isinstance(command.action, Build)}
    if len({*gates, *ground.gates.values()} - {frozenset()}) > limits.KINDS_OF_GATE:
        raise value.error(f'gates have more than {limits.KINDS_OF_GATE} different "passable_by" lists')


def _entries(top: dict[str, Value], key: str) -> dict[str, Value]:
    return top[key].entries(key) if key in top else {}


def _read_settings(top: dict[str, Value], terrain: Terrain) -> dict[str, Any]:
    readers: dict[str, Callable[[Value], Any]] = {
        "about": lambda value: " ".join(value.text("about").split()),
        "duration": lambda value: value.number("duration", 0, limits.DURATION),
        "tick_rate": lambda value: _whole_if_it_is(value.number("tick_rate", 1, limits.TICK_RATE)),
        "preset": lambda value: value.choice("the preset", PRESETS),
        "overlays": lambda value: tuple(name.text("an overlay") for name in value.items("overlays")),
        "tags": _read_tags,
        "seed": lambda value: value.integer("seed", 0, limits.SEED),
        "params": lambda value: read_values(value.entries("params"), terrain),
    }
    return {key: read(top[key]) for key, read in readers.items() if key in top}


def _read_tags(value: Value) -> tuple[str, ...]:
    tags = value.items("tags")
    for tag in tags:
        if not re.fullmatch(TAG_PATTERN, tag.text("a tag")):
            raise tag.error(f"a tag is one word of 1 to 40 letters, digits, _ or -, not {quoted(tag.text('a tag'))}")
    return tuple(dict.fromkeys(tag.text("a tag") for tag in tags))


def _whole_if_it_is(number: float) -> float:
    return int(number) if number.is_integer() else number


def _read_ground(top: dict[str, Value], read_map: ReadMap) -> Ground:
    if _names_a_file(top["map"], TILES):
        ground = _read_map_file(top["map"], "map", read_map)
    else:
        lines, make_error = _rows(top["map"], "the map")
        ground = Ground(Terrain(parse_rows(lines, TILES, "tiles", make_error)))
    terrain = ground.terrain
    if "heights" in top:
        terrain = replace(terrain, levels=_read_levels(top["heights"], ground, read_map))
    if "height_step" in top:
        terrain = replace(terrain, height_step=top["height_step"].number("height_step", 0, 16))
    if "costs" in top:
        terrain = replace(terrain, costs=read_costs(top["costs"], ground))
    own = [building_on(ground, value, name) for name, value in _entries(top, "buildings").items()]
    gates = {**ground.gates, **{build.name: build.passable_by for build in own}}
    buildings = {**ground.buildings, **{build.name: build.rect for build in own}}
    return Ground(terrain, buildings, {name: teams for name, teams in gates.items() if teams})


def _rows(value: Value, what: str) -> tuple[list[str], Callable[[int, str], InputError]]:
    """Returns the rows of a grid, and a function that makes the error for one of them."""
    if isinstance(value.content, list):
        rows = value.content or [value]
        return [row.text(f"a row of {what}") for row in value.content], lambda index, cause: rows[index].error(cause)
    return value.text(what).split("\n"), lambda index, cause: value.error(cause, index + 1 if value.is_block else 0)


def _names_a_file(value: Value, symbols: Collection[str]) -> bool:
    if not isinstance(text := value.content, str):
        return isinstance(text, dict)
    return "\n" not in text and not value.is_block and not set(text) <= {*symbols, " "}


def _read_levels(value: Value, ground: Ground, read_map: ReadMap) -> Bytes:
    if not _names_a_file(value, DIGITS):
        lines, make_error = _rows(value, "the heights")
        return parse_levels(lines, ground.terrain.tiles, make_error)
    hills = _read_map_file(value, "heights", read_map)
    if hills.terrain.levels is None or (levels := fitted(hills.terrain.levels, ground.width, ground.height)) is None:
        sizes = f"the heights are {hills.width}×{hills.height}, but the map is {ground.width}×{ground.height}"
        raise value.error(f"{sizes}, which is another shape")
    return levels


def read_costs(value: Value, ground: Ground) -> Bytes:
    """Reads the costs from rows of digits, or from a list of areas in which a later one covers an earlier one."""
    if not (isinstance(value.content, list) and any(isinstance(one.content, dict) for one in value.content)):
        if isinstance(value.content, dict):
            raise value.error('the costs should be rows of digits, or a list of "{cost: N, tiles: [x, y, w, h]}"')
        lines, make_error = _rows(value, "the costs")
        return parse_costs(lines, ground.terrain.tiles, make_error)
    costs = np.full_like(ground.terrain.tiles, USUAL_COST)
    for area in value.content:
        given = area.fields("an area of the costs", ("cost", "tiles"), required=["cost", "tiles"])
        x, y, width, height = map(int, tiles_on(ground, given["tiles"], "the tiles"))
        costs[y : y + height, x : x + width] = given["cost"].integer("a cost", CHEAPEST, DEAREST)
    return costs


def _read_map_file(value: Value, key: str, read_map: ReadMap) -> Ground:
    """Reads a linked map. The value is a file name, or a mapping with the name under `file` and map options."""
    what, is_heights, given = f"the {key}", key == "heights", {"file": value}
    if isinstance(value.content, dict):
        given = value.fields(what, _HEIGHTS_KEYS if is_heights else _MAP_KEYS, required=["file"])
    name, options = given["file"].text(f"the file of {what}"), read_options(given)
    if not os.path.lexists(beside(value.path, name)):
        raise value.error(f'there is no {key} file {quoted(name, 200)} beside the scenario. For rows, write "{key}: |"')
    try:
        return read_map(MapFile(name, replace(options, heightmap=True) if is_heights else options, is_heights))
    except InputError as error:
        raise value.error(f"in its {key}: {error}") from None


def _read_groups(
    groups: dict[str, Value], types: dict[str, UnitType], ground: Ground
) -> list[tuple[Spawn, float, str]]:
    """Returns the spawn of each group, with its time and its origin."""
    spawns, total = [], 0
    for name, value in groups.items():
        spawn, time = read_group(name, value, types, ground)
        total += spawn.count
        if total > limits.UNITS:
            raise error_at(
                value.path, value.key_line, f"this makes {total:,} units, over the limit of {limits.UNITS:,}"
            )
        spawns.append((spawn, time, f"{printable(str(value.path))}:{value.key_line}"))
    return spawns


def read_group(name: str, value: Value, types: dict[str, UnitType], ground: Ground) -> tuple[Spawn, float]:
    """Returns a group's spawn, and the time at which it appears."""
    what = f"group {quoted(name)}"
    given = value.fields(what, ("type", "count", "area", "at", "player", "team", "time", "leave"), required=["type"])
    if ("at" in given) == ("area" in given) or ("area" in given and "count" not in given):
        raise value.error(f'{what} needs either "at", or "count" and "area"')
    at = (
        tuple(point_on(ground, point, f"a place of {what}") for point in given["at"].items('"at"'))
        if "at" in given
        else ()
    )
    count = given["count"].integer(f"the count of {what}", 1, limits.UNITS) if "count" in given else len(at)
    if "at" in given and (count != len(at) or not at):
        raise value.error(f'{what} has {len(at)} places in "at"' + (f", but a count of {count}" if count else ""))
    player = given["player"].integer("a player", 0, limits.PLAYERS) if "player" in given else 1
    spawn = Spawn(
        name,
        types[given["type"].choice(f"the type of {what}", types)],
        count,
        at,
        area=area_on(ground, given["area"], f"the area of {what}") if "area" in given else None,
        player=player,
        team=given["team"].integer("a team", 0, limits.PLAYERS) if "team" in given else player,
        leave=area_on(ground, given["leave"], '"leave"') if "leave" in given else None,
    )
    return spawn, given["time"].number("a time", 0, limits.DURATION) if "time" in given else 0
