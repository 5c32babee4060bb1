"""Writing a scenario file, in the style in which a person would write it."""

import json
import math
from collections.abc import Mapping
from itertools import groupby
from textwrap import indent
from typing import Any

import yaml

from pathviz.formats.output import Output, replacing
from pathviz.formats.parameter_file import plain_values, type_changes
from pathviz.formats.rows import DIGITS, TILES, format_rows
from pathviz.formats.scenario.network import plain_network
from pathviz.formats.scenario.reader import VERSION
from pathviz.records import Bytes
from pathviz.scenario.commands import Argument, Command, Spawn, script_form
from pathviz.scenario.network.section import Network
from pathviz.scenario.scenario import AREA_EXPECTATIONS, DEADLINE_EXPECTATIONS, DEFAULT_TICK_RATE, Expectation, Scenario
from pathviz.world.ground import USUAL_COST, Rect, Terrain

ROWS = ("map", "heights", "costs")  # the keys whose values are rows of characters
_LINE, _HANGING = 120, " " * 6


def write_scenario(path: Output, scenario: Scenario) -> None:
    with replacing(path) as partial:
        partial.write_text(scenario_text(scenario), "utf-8", newline="\n")


class _Exact(float):
    """A number that is written with all its digits."""


yaml.SafeDumper.add_representer(_Exact, lambda dumper, value: dumper.represent_float(float(value)))


def scenario_text(scenario: Scenario, keeps_spare_types: bool = False, is_exact: bool = False) -> str:
    """Returns the text of a new file. The scenario's orders must be for groups, and none of its commands may tune.

    Numbers are rounded to five decimals unless `is_exact`, and that can be enough to change the run.
    """
    lines = []
    for key, value in plain_scenario(scenario, keeps_spare_types, is_exact).items():
        if key in ROWS:
            lines += [f"{key}: |", indent(value.rstrip(), "  ")]
        elif isinstance(value, dict):
            lines += [f"{key}:", *(wrapped_flow(f"  {flow(name)}: ", entry) for name, entry in value.items())]
        elif key in ("script", "expect"):
            lines += _listed(key, value)
        else:
            lines.append(f"{key}: {flow(value)}")
    return "\n".join([*lines, *(network_lines(scenario.network) if scenario.network else ())]) + "\n"


def plain_scenario(scenario: Scenario, keeps_spare_types: bool = False, is_exact: bool = False) -> dict[str, Any]:
    """Returns the keys and values of the scenario's file, apart from its network."""
    ground = scenario.ground
    kinds = [*(scenario.unit_types.values() if keeps_spare_types else ()), *(one.type for one in scenario.spawns)]
    types = {kind.name: type_changes(kind, None) for kind in kinds}
    spawns = [(one.action, one.time) for one in scenario.commands if isinstance(one.action, Spawn)]
    values = {
        "format": VERSION,
        "about": scenario.about,
        "tags": list(scenario.tags),
        **_terrain(ground.terrain),
        "tick_rate": None if scenario.tick_rate == DEFAULT_TICK_RATE else scenario.tick_rate,
        "preset": scenario.preset,
        "seed": scenario.seed,
        "params": plain_values(scenario.params),
        "unit_types": {name: changes for name, changes in types.items() if changes},
        "buildings": {name: plain_building(rect, ground.gates.get(name)) for name, rect in ground.buildings.items()},
        "groups": {spawn.group: plain_group(spawn, time) for spawn, time in spawns},
        "script": plain_script([one for one in scenario.commands if not isinstance(one.action, Spawn)], is_exact),
        "duration": scenario.duration,
        "expect": [*map(plain_expectation, scenario.expectations)],
        "overlays": list(scenario.overlays),
    }
    return {key: _plain(value, is_exact) for key, value in values.items() if value not in (None, "", [], {})}


def network_lines(network: Network) -> list[str]:
    events = (top := plain_network(network, _step)).pop("events")
    lines = [*(wrapped_flow(f"{key}: ", value) for key, value in top.items()), *_listed("events", events)]
    return ["network:", *(indent(line, "  ") for line in lines)]


def _terrain(terrain: Terrain) -> dict[str, Any]:
    values: dict[str, Any] = {"map": _rows(terrain.tiles, TILES)}
    if terrain.levels is not None and terrain.levels.any():
        values |= {"heights": _rows(terrain.levels, DIGITS), "height_step": terrain.height_step}
    if terrain.costs is not None:
        values["costs"] = _rows(terrain.costs, DIGITS).replace(str(USUAL_COST), ".")
    return values


def _rows(grid: Bytes, symbols: Mapping[str, int]) -> str:
    return "".join(f"{row}\n" for row in format_rows(grid, symbols))


def wrapped_flow(lead: str, value: Any) -> str:
    """Returns `lead` and then the value in flow style. A line that is too long goes on below."""
    lines = [lead]
    for piece in _pieces(value):
        if len(lines[-1] + piece) > _LINE and lines[-1] != lead:
            lines[-1:] = [lines[-1].rstrip(), _HANGING]
        lines[-1] += piece
    return "\n".join(lines)


def _pieces(value: Any) -> list[str]:
    """Returns the value's text, split at the places where a line may end."""
    if isinstance(value, dict) and value:
        parts = [(f"{flow(key)}: ", _pieces(part)) for key, part in value.items()]
        return _bracketed("{", [[lead + pieces[0], *pieces[1:]] for lead, pieces in parts], "}")
    if isinstance(value, list | tuple) and len(value) > len(Rect._fields):
        return _bracketed("[", [[flow(part)] for part in value], "]")
    return [flow(value)]


def _bracketed(opening: str, parts: list[list[str]], closing: str) -> list[str]:
    pieces = [piece for *first, last in parts for piece in (*first, f"{last}, ")]
    pieces[0] = opening + pieces[0]
    return [*pieces[:-1], pieces[-1].removesuffix(", ") + closing]


def flow(value: Any) -> str:
    """Returns the value as YAML on one line, quoted only where it must be."""
    if isinstance(value, str) and "\n" in value:
        return json.dumps(value, ensure_ascii=False)
    return str(
        yaml.safe_dump([_plain(value)], default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf)
    )[1:-2]


def _plain(value: Any, is_exact: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: _plain(part, is_exact) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part, is_exact) for part in value]
    if not isinstance(value, float):
        return value
    if value.is_integer():
        return int(value)
    return _Exact(value) if is_exact or isinstance(value, _Exact) else round(float(value), 5)


def _listed(key: str, entries: list[dict[str, Any]]) -> list[str]:
    return [f"{key}:", *(wrapped_flow("  - ", entry) for entry in entries)] if entries else []


def _non_empty(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def plain_building(rect: Rect, teams: frozenset[str] | None) -> Any:
    return {"rect": rect, "passable_by": sorted(map(int, teams))} if teams else rect


def plain_group(spawn: Spawn, time: float) -> dict[str, Any]:
    sides = {"player": spawn.player} if spawn.player != 1 else {}
    sides |= {"team": spawn.team} if spawn.team != spawn.player else {}
    places = {"at": spawn.at} if spawn.area is None else {"count": spawn.count, "area": spawn.area}
    return {"type": spawn.type.name, **sides, **places, **_non_empty(time=time, leave=spawn.leave)}


def plain_script(script: list[Command], is_exact: bool = False) -> list[dict[str, Any]]:
    """Returns the entries of a script. The rectangles of one stroke of a brush share an entry."""
    entries: list[dict[str, Any]] = []
    for rest, alike in groupby(map(_step, script), lambda step: step | {"tiles": None}):
        steps = list(alike)
        is_stroke = len(steps) > 1 and "tiles" in steps[0]
        entries += [rest | {"tiles": [step["tiles"] for step in steps]}] if is_stroke else steps
    return [_plain(entry, is_exact) for entry in entries]


def _step(command: Command) -> dict[str, Any]:
    verb, group, members, values = script_form(command.action)
    step: dict[str, Any] = {"group": group, **_non_empty(members=members)} if verb.applies_to == "group" else {}
    if verb.applies_to == "tiles":
        rect, *rest = values.values()
        step |= {verb.name: _argument(verb.argument, rest), "tiles": rect}
    else:
        step[verb.name] = _argument(verb.argument, [*values.values()])
    return step | _non_empty(time=command.time, when_clear=command.when_clear)


def _argument(argument: Argument, values: list[Any]) -> Any:
    """Returns the value that follows a verb, from the fields of the verb's class."""
    if argument is Argument.NONE:
        return True
    if argument is Argument.NEW_BUILDINGS:
        name, rect, teams = values
        return {name: plain_building(rect, teams)}
    if argument is Argument.TILE:
        return values[0].name.lower()
    return values[0] if len(values) == 1 else values


def plain_expectation(rule: Expectation) -> dict[str, Any]:
    value = rule.finding or rule.target or (list(rule.rect) if rule.kind in AREA_EXPECTATIONS else rule.limit)
    deadline = {"by": rule.limit} if rule.kind in DEADLINE_EXPECTATIONS else {}
    return {
        **_non_empty(name=rule.name, group=rule.group),
        rule.kind: value,
        **deadline,
        **_non_empty(**{"from": rule.since}),
    }
