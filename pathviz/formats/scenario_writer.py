"""Writing a scenario as a person would."""

import math
from itertools import groupby
from textwrap import indent
from typing import Any, NamedTuple

import yaml

from pathviz.formats.network import plain_network
from pathviz.formats.output import Output, replacing
from pathviz.formats.rows import DIGITS, TILES, format_rows
from pathviz.formats.scenario import VERSION
from pathviz.formats.tuning import plain_values, type_changes
from pathviz.sim import commands
from pathviz.sim.commands import Command, Spawn, Task
from pathviz.sim.network import Network
from pathviz.sim.scenario import DEFAULT_TICK_RATE, Expectation, Scenario
from pathviz.world.ground import USUAL_COST, Ground, Rect, Terrain

_LINE, _HANGING = 120, " " * 6


class NamedMap(NamedTuple):
    """One that has a scenario's terrain, and no building that it lacks."""

    name: str  # as the scenario is to give it
    ground: Ground


def write_scenario(path: Output, scenario: Scenario) -> None:
    with replacing(path) as partial:
        partial.write_text(scenario_text(scenario), "utf-8", newline="\n")


def scenario_text(scenario: Scenario, map_file: NamedMap | None = None, keeps_spare_types: bool = False) -> str:
    """Its orders must be for groups, and none of its commands may tune."""
    ground, inherited = scenario.ground, {} if map_file is None else map_file.ground.buildings
    lines = [f"format: {VERSION}", *[f"about: {_flow(scenario.about)}"] * bool(scenario.about)]
    lines += _terrain(ground.terrain) if map_file is None else [f"map: {_flow(map_file.name)}"]
    lines += [f"tick_rate: {_flow(scenario.tick_rate)}"] * (scenario.tick_rate != DEFAULT_TICK_RATE)
    lines += [f"preset: {scenario.preset}", f"seed: {scenario.seed}"]
    kinds = [*(scenario.unit_types.values() if keeps_spare_types else ()), *(one.type for one in scenario.spawns)]
    types = {kind.name: type_changes(kind, None) for kind in kinds}
    mappings: dict[str, dict[str, Any]] = {
        "params": plain_values(scenario.params),
        "unit_types": {name: changes for name, changes in types.items() if changes},
        "buildings": {
            name: _building(rect, ground.gates.get(name))
            for name, rect in ground.buildings.items()
            if name not in inherited
        },
        "groups": {
            one.action.group: _group(one.action, one.time) for one in scenario.commands if isinstance(one.action, Spawn)
        },
    }
    for key, entries in mappings.items():
        lines += [f"{key}:"] * bool(entries) + [_entry(f"  {_flow(name)}: ", value) for name, value in entries.items()]
    lines += _listed("script", _script([one for one in scenario.commands if not isinstance(one.action, Spawn)]))
    lines += [f"duration: {_flow(scenario.duration)}", *_listed("expect", [*map(_rule, scenario.expectations)])]
    lines += [f"overlays: {_flow(scenario.overlays)}"] * bool(scenario.overlays)
    return "\n".join([*lines, *(network_lines(scenario.network) if scenario.network else ())]) + "\n"


def network_lines(network: Network) -> list[str]:
    events = (top := plain_network(network, _step)).pop("events")
    lines = [*(_entry(f"{key}: ", value) for key, value in top.items()), *_listed("events", events)]
    return ["network:", *(indent(line, "  ") for line in lines)]


def _terrain(terrain: Terrain) -> list[str]:
    lines = ["map: |", *(f"  {row}" for row in format_rows(terrain.tiles, TILES))]
    if terrain.levels is not None and terrain.levels.any():
        lines += ["heights: |", *(f"  {row}" for row in format_rows(terrain.levels, DIGITS))]
        lines += [f"height_step: {_flow(terrain.height_step)}"]
    if terrain.costs is not None:
        lines += ["costs: |", *(f"  {row}".replace(str(USUAL_COST), ".") for row in format_rows(terrain.costs, DIGITS))]
    return lines


def _entry(lead: str, value: Any) -> str:
    """A line that is too long goes on below."""
    lines = [lead]
    for piece in _pieces(value):
        if len(lines[-1] + piece) > _LINE and lines[-1] != lead:
            lines[-1:] = [lines[-1].rstrip(), _HANGING]
        lines[-1] += piece
    return "\n".join(lines)


def _pieces(value: Any) -> list[str]:
    """Its text, cut where a line may end."""
    if isinstance(value, dict):
        parts = [(f"{_flow(key)}: ", _pieces(part)) for key, part in value.items()]
        return _bracketed("{", [[lead + pieces[0], *pieces[1:]] for lead, pieces in parts], "}")
    if isinstance(value, list | tuple) and len(value) > len(Rect._fields):
        return _bracketed("[", [[_flow(part)] for part in value], "]")
    return [_flow(value)]


def _bracketed(opening: str, parts: list[list[str]], closing: str) -> list[str]:
    pieces = [piece + ", " * (number == len(part)) for part in parts for number, piece in enumerate(part, 1)]
    pieces[0] = opening + pieces[0]
    return [*pieces[:-1], pieces[-1].removesuffix(", ") + closing]


def _flow(value: Any) -> str:
    """On one line, quoted only where it must be."""
    return str(
        yaml.safe_dump([_plain(value)], default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf)
    )[1:-2]


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    return (int(value) if value.is_integer() else round(float(value), 5)) if isinstance(value, float) else value


def _listed(key: str, entries: list[dict[str, Any]]) -> list[str]:
    return [f"{key}:"] * bool(entries) + [_entry("  - ", entry) for entry in entries]


def _given(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def _building(rect: Rect, teams: frozenset[str] | None) -> Any:
    return {"rect": rect, "passable_by": sorted(map(int, teams))} if teams else rect


def _group(spawn: Spawn, time: float) -> dict[str, Any]:
    sides = {"player": spawn.player} if spawn.player != 1 else {}
    sides |= {"team": spawn.team} if spawn.team != spawn.player else {}
    places = {"at": spawn.at} if spawn.area is None else {"count": spawn.count, "area": spawn.area}
    return {"type": spawn.type.name, **sides, **places, **_given(time=time, leave=spawn.leave)}


def _script(script: list[Command]) -> list[dict[str, Any]]:
    """The rectangles of one stroke of a brush share an entry."""
    entries: list[dict[str, Any]] = []
    for rest, alike in groupby(map(_step, script), lambda step: step | {"tiles": None}):
        steps = list(alike)
        is_stroke = len(steps) > 1 and "tiles" in steps[0]
        entries += [rest | {"tiles": [step["tiles"] for step in steps]}] if is_stroke else steps
    return entries


def _step(command: Command) -> dict[str, Any]:
    step: dict[str, Any]
    match command.action:
        case commands.GiveOrder(str(group), task, members):
            step = {"group": group, **_given(members=members), **_task(task)}
        case commands.Remove(group, members):
            step = {"group": group, **_given(members=members), "remove": True}
        case commands.Paint(rect, tile):
            step = {"paint": tile.name.lower(), "tiles": rect}
        case commands.SetHeight(rect, level):
            step = {"height": level, "tiles": rect}
        case commands.Build(name, rect, teams):
            step = {"build": {name: _building(rect, teams)}}
        case commands.Demolish(name):
            step = {"demolish": name}
        case _:
            raise ValueError(f"a scenario file cannot hold {command.action}")
    return step | _given(time=command.time, when_clear=command.when_clear)


def _task(task: Task) -> dict[str, Any]:
    fields = list(vars(task).values())
    return {type(task).__name__.lower(): True if not fields else fields[0] if len(fields) == 1 else fields}


def _rule(rule: Expectation) -> dict[str, Any]:
    is_of_area = rule.kind in ("reach", "settle", "avoid")
    value = rule.finding or (rule.rect if is_of_area else rule.limit)
    deadline = {"by": rule.limit} if rule.kind in ("reach", "settle") else {}
    return {**_given(group=rule.group), rule.kind: value, **deadline, **_given(**{"from": rule.since})}
