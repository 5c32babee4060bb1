"""Turns a thing into the keys and values that its file has, and changed values back into a scenario.

The scenario reader reads the values. So a typed number or a drag gets the checks and the messages that a file gets.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pathviz import limits
from pathviz.app.features.editor import gates, revisions
from pathviz.app.features.editor.gates import CutWalls
from pathviz.app.features.editor.things import ScenarioThings, Section, Thing, ThingPlace, bounds_of
from pathviz.errors import InputError, counted, quoted
from pathviz.formats.parameter_file import read_type
from pathviz.formats.scenario.reader import check_kinds_of_gate, read_group
from pathviz.formats.scenario.references import References, building_on
from pathviz.formats.scenario.script import read_expectation, read_step
from pathviz.formats.scenario.writer import plain_expectation, plain_group, plain_script
from pathviz.formats.yaml.values import Value
from pathviz.scenario.commands import VERBS, Build, Command, Demolish, GiveOrder, Paint, RefusedError, Remove, Spawn
from pathviz.scenario.gates import overlap, tiles_in
from pathviz.scenario.scenario import Expectation, Scenario
from pathviz.scenario.tuning import with_types
from pathviz.scenario.unit_types import UnitType
from pathviz.world.ground import BLOCKS, Rect

Values = dict[str, Any]  # as in the file, except that a building's rectangle and teams are always keys of their own
_FORM = Path("form")


def values_of(contents: ScenarioThings, thing: Thing, types: Mapping[str, UnitType]) -> Values:
    """Returns a thing's values. `types` are the unit types as they are tuned."""
    value, building = contents[thing], contents.building(thing)
    place = {} if building is None else {"rect": building.rect, "passable_by": sorted(map(int, building.passable_by))}
    match thing.section:
        case Section.GROUPS:
            return plain_group(value.action, value.time)
        case Section.EXPECT:
            return plain_expectation(value)
        case Section.TYPES:
            kind = types.get(thing.key, value)
            return kind.figures | {"domain": kind.domain.name.lower()}
        case Section.SCRIPT:
            return plain_script(list(value))[-1] | ({"build": building.name, **place} if building else {})
    return place


def values_at(contents: ScenarioThings, thing: Thing, values: Values, new: ThingPlace) -> Values:
    """Returns a thing's values with another place on the map."""
    old = contents.footprint(thing)
    if "move" in values:
        return values | {"move": new.points[0]}
    if new.points:
        return values | {"patrol" if "patrol" in values else "at": new.points}
    assert old.rect is not None
    assert new.rect is not None
    if not old.is_resizable:
        moved = np.add(values["tiles"], [new.rect.x - old.rect.x, new.rect.y - old.rect.y, 0, 0])
        return values | {"tiles": moved.tolist()}
    key = contents[thing].kind if thing.section is Section.EXPECT else min({"rect", "area", "tiles"} & values.keys())
    return values | {key: new.rect}


def with_verb(contents: ScenarioThings, thing: Thing, values: Values, verb: str) -> Values:
    """Returns an order's values with another verb, whose argument is a first guess for the user to change."""
    start = contents.footprint(Thing(Section.GROUPS, values["group"])).rect
    assert start is not None
    ground = contents.scenario.ground
    home = np.clip(start.centre, 0, (ground.width, ground.height)).round(2).tolist()
    goal = next(iter(contents.footprint(thing).points), (ground.width / 2, ground.height / 2))
    target = next((group for group in contents.groups if group != values["group"]), values["group"])
    buildings = sorted(revisions.building_names(contents.scenario))[:2]
    argument = {"move": goal, "patrol": [goal, home], "attack": target, "gather": buildings}.get(verb, True)
    return {key: value for key, value in values.items() if key not in VERBS} | {verb: argument}


def expectation_from(contents: ScenarioThings, thing: Thing, values: Values) -> Expectation:
    with _refusing():
        return replace(read_expectation(_value(values), _references(contents)), origin=contents[thing].origin)


def with_values(
    contents: ScenarioThings, walls: CutWalls, thing: Thing, values: Values, types: Mapping[str, UnitType]
) -> tuple[Scenario, CutWalls]:
    """Returns the scenario with a building, group, script entry or type changed. It may raise RefusedError."""
    scenario = contents.scenario
    with _refusing():
        if thing.section is Section.BUILDINGS:
            building = building_on(scenario.ground, _value(values), thing.key)
            check_building(scenario, building, 0)
            return gates.rebuilt(scenario, walls, building)
        if thing.section is Section.TYPES:
            return with_types(scenario, {thing.key: read_type(thing.key, _value(values), types)}), walls
        if thing.section is Section.GROUPS:
            spawn, time = read_group(thing.key, _value(values), dict(types), scenario.ground)
            _check_group(scenario, spawn, time)
            old, new = (contents[thing],), [replace(contents[thing], action=spawn, time=time)]
            scenario = revisions.with_first_orders_at(scenario, old[0], time)
        else:
            old, new = contents[thing], _entry_from(contents, thing, values)
    scenario = revisions.with_replaced(scenario, old, new)
    _check_members(scenario, new[0].action)
    return scenario, walls


def check_building(scenario: Scenario, new: Build, time: float) -> None:
    """Refuses a building that would stand on another at that time, or be one kind of gate too many."""
    standing = dict(scenario.ground.buildings)
    for action in (command.action for command in scenario.commands if command.time <= time):
        if isinstance(action, Build):
            standing[action.name] = action.rect
        elif isinstance(action, Demolish):
            standing.pop(action.name, None)
    if under := [name for name, rect in standing.items() if name != new.name and overlap(rect, new.rect)]:
        raise RefusedError(f"{quoted(under[0])} stands there")
    others = [one for one in scenario.commands if not (isinstance(one.action, Build) and one.action.name == new.name)]
    ground = replace(scenario.ground, gates={n: teams for n, teams in scenario.ground.gates.items() if n != new.name})
    with _refusing():
        check_kinds_of_gate(_value(""), ground, [*others, Command(new)])


def _entry_from(contents: ScenarioThings, thing: Thing, values: Values) -> list[Command]:
    scenario, old, step = contents.scenario, contents[thing], dict(values)
    if "gather" in step and len(revisions.building_names(scenario)) < 2:
        raise RefusedError("gathering needs two buildings, a source and a depot")
    if "build" in step:
        step["build"] = {step["build"]: {key: step.pop(key) for key in ("rect", "passable_by")}}
    entry = _value(step)
    new = read_step(entry, entry.entries("it"), _references(contents), sorted(revisions.building_names(scenario)))
    new = [replace(command, origin=old[-1].origin) for command in new]
    if isinstance(building := new[0].action, Build):
        rest, time = revisions.with_replaced(scenario, old, []), new[0].time
        check_building(rest, building, time)
        new[:0] = (Command(paint, time, old[0].origin) for paint in gates.opening_for(rest, building, time))
    return new


def _check_group(scenario: Scenario, spawn: Spawn, time: float) -> None:
    """Refuses too many units, or a timed group on ground that it cannot enter. A run checks the groups of its start."""
    if (total := spawn.count + sum(one.count for one in scenario.spawns if one.group != spawn.group)) > limits.UNITS:
        raise RefusedError(f"this makes {total:,} units, over the limit of {limits.UNITS:,}")
    if time:
        (x, y, width, height), ground = spawn.area or bounds_of(spawn.at), scenario.ground
        left, top = max(int(x), 0), max(int(y), 0)
        near = Rect(
            left, top, int(min(x + width, ground.width)) - left + 1, int(min(y + height, ground.height)) - top + 1
        )
        painting = (one for one in scenario.commands if isinstance(one.action, Paint) and one.time <= time)
        is_open = BLOCKS[tiles_in(scenario, near, painting)] & spawn.type.domain == 0
        if not (is_open.any() and all(is_open[int(y) - top, int(x) - left] for x, y in spawn.at)):
            raise RefusedError(f"group {quoted(spawn.group)} would be on ground that a {spawn.type.name} cannot enter")


def _check_members(scenario: Scenario, changed: object) -> None:
    """Refuses a changed group or order if the script then names a member that the group lacks."""
    counts = {spawn.group: spawn.count for spawn in scenario.spawns}
    for command in scenario.commands:
        match command.action:
            case GiveOrder(str(group), _, members) | Remove(group, members) if max(members, default=0) >= counts[group]:
                if command.action == changed or (isinstance(changed, Spawn) and changed.group == group):
                    size = f"{quoted(group)} has {counted(counts[group], 'unit')}, numbered from 0"
                    raise RefusedError(f"the script names member {max(members)} at {command.time:g} s, but {size}")


def _references(contents: ScenarioThings) -> References:
    return References(contents.scenario.ground, {name: command.time for name, command in contents.groups.items()})


def _value(plain: Any) -> Value:
    """Returns a value as the reader gets it from a file. A key whose value is "" or [] is left out."""
    if isinstance(plain, dict):
        return Value(_FORM, 0, {key: _value(part) for key, part in plain.items() if part not in ("", [])})
    return Value(_FORM, 0, [*map(_value, plain)] if isinstance(plain, list | tuple) else str(plain))


@contextmanager
def _refusing() -> Iterator[None]:
    """Turns the reader's error into a refusal, which names no file and no line."""
    try:
        yield
    except InputError as error:
        raise RefusedError(str(error).removeprefix(f"{_FORM}:0: ")) from None
