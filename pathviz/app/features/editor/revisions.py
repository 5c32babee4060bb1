"""Pure functions that edit a scenario. Each result is what the reader would give, so it runs as its file will."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from pathviz.scenario import commands
from pathviz.scenario.commands import Action, Attack, Command, Gather, GiveOrder, Intervention, Remove, Spawn
from pathviz.scenario.gates import overlap
from pathviz.scenario.parameters import preset_values
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning, with_types
from pathviz.scenario.unit_types import UnitType
from pathviz.sim.terrain_edits import levelled, painted
from pathviz.sources.live import ORIGIN
from pathviz.world.ground import Ground, Point, Rect, Tile

_STROKES = (commands.Paint, commands.SetHeight)
_EXTRA_SECONDS = 10  # seconds that a scenario runs on after an edit that came after its end


def with_commands(scenario: Scenario, given: Sequence[Command]) -> Scenario:
    """Returns the scenario with these commands, in file order: groups with fixed positions, other groups, script."""

    def rank(command: Command) -> tuple[int, float]:
        return (command.action.area is not None, 0) if isinstance(command.action, Spawn) else (2, command.time)

    def settled(command: Command) -> Command:
        match command.action:
            case Spawn():
                return replace(command, when_clear=command.time > 0)
            case GiveOrder(str(group)) | Remove(group):
                return replace(command, time=max(command.time, appears.get(group, 0)))
        return command

    appears = {one.action.group: one.time for one in given if isinstance(one.action, Spawn)}
    return replace(scenario, commands=tuple(sorted(map(settled, given), key=rank)))


def tuned(scenario: Scenario, tuning: Tuning) -> Scenario:
    usual = preset_values(tuning.preset)
    params = {name: value for name, value in tuning.values.items() if value != usual[name] or name in scenario.params}
    return replace(with_types(scenario, tuning.types), preset=tuning.preset, params=params)


def folded(scenario: Scenario, edits: Sequence[Intervention]) -> Scenario:
    """Returns the scenario with edits folded in: those of tick 0 into the start, and the rest into the script."""
    scenario = at_start(scenario, *(command.action for edit in edits if edit.tick == 0 for command in edit.commands))
    timed: list[tuple[int, Action]] = []
    for tick, action in ((edit.tick, command.action) for edit in edits if edit.tick for command in edit.commands):
        tick = max(tick, timed[-1][0]) if timed else tick
        # Within a tick a file's groups appear first, so one that needs the ground to have changed must wait a tick.
        is_early = isinstance(action, Spawn) and any(at == tick and _affects(other, action) for at, other in timed)
        timed.append((tick + is_early, action))
    if not timed:
        return scenario
    script = [Command(action, _time_of(tick, scenario), ORIGIN, _may_be_blocked(action)) for tick, action in timed]
    duration = (
        scenario.duration if script[-1].time <= scenario.duration else math.ceil(script[-1].time) + _EXTRA_SECONDS
    )
    return with_commands(replace(scenario, duration=duration), [*scenario.commands, *script])


def _time_of(tick: int, scenario: Scenario) -> float:
    """Returns a tick's time, rounded down, because a command runs on the first tick that is not before its time."""
    return math.floor(round(tick / scenario.tick_rate * 1000, 6)) / 1000


def _affects(action: Action, spawn: Spawn) -> bool:
    if not isinstance(action, commands.Paint | commands.Build):
        return isinstance(action, commands.Demolish)
    rect, reach = action.rect, spawn.type.radius
    return any(
        rect.distance_to(*np.clip(rect.centre, area[:2], np.add(area[:2], area[2:]))) <= reach
        for area in ([spawn.area] if spawn.area else [Rect(*point) for point in spawn.at])
    )


def _may_be_blocked(action: Action) -> bool:
    """True if a unit could be in the action's way under another preset or seed. The action should then wait."""
    is_obstacle = isinstance(action, commands.Paint) and action.tile not in (Tile.LAND, Tile.SHALLOWS)
    return is_obstacle or isinstance(action, commands.Build)


def at_start(scenario: Scenario, *actions: Action) -> Scenario:
    return reduce(_at_start, actions, scenario)


def _at_start(scenario: Scenario, action: Action) -> Scenario:
    if any(_overlaps(one.action, action) for one in scenario.commands if _is_opening_stroke(one)):
        scenario = _with_strokes_in_the_ground(scenario)
    ground = scenario.ground
    match action:
        case commands.Paint(rect, tile):
            return replace(scenario, ground=painted(ground, rect, tile))
        case commands.SetHeight(rect, level):
            return replace(scenario, ground=levelled(ground, rect, level))
        case commands.Build(name, rect, teams) if name not in ground.buildings:
            return replace(scenario, ground=ground.with_building(name, rect, teams))
        case commands.Demolish(name) if name in ground.buildings:
            return _consistent(replace(scenario, ground=ground.without_building(name)))
        case GiveOrder(group, _, members):
            scenario = without(scenario, lambda old: old.time == 0 and _is_superseded(old.action, group, members))
    return with_commands(scenario, [*scenario.commands, Command(action, 0, ORIGIN)])


def _is_opening_stroke(command: Command) -> bool:
    """True for a script entry that changes the terrain at time 0, as those that are saved for a linked map do."""
    return not command.time and not command.when_clear and isinstance(command.action, _STROKES)


def _overlaps(stroke: Action, action: Action) -> bool:
    """True if the stroke would undo the action, or come too late for it."""
    if isinstance(action, Spawn):
        return _affects(stroke, action)
    return isinstance(stroke, _STROKES) and isinstance(action, _STROKES) and bool(overlap(stroke.rect, action.rect))


def _with_strokes_in_the_ground(scenario: Scenario) -> Scenario:
    strokes = [one.action for one in scenario.commands if _is_opening_stroke(one)]
    rest = tuple(one for one in scenario.commands if not _is_opening_stroke(one))
    return at_start(replace(scenario, commands=rest), *strokes)


def _is_superseded(action: Action, group: object, members: tuple[int, ...]) -> bool:
    if not isinstance(action, GiveOrder) or action.units != group:
        return False
    return not members or bool(action.members and {*action.members} <= {*members})


def spawn_of(scenario: Scenario, group: str) -> Spawn:
    return next(spawn for spawn in scenario.spawns if spawn.group == group)


def building_names(scenario: Scenario) -> set[str]:
    built = (one.action.name for one in scenario.commands if isinstance(one.action, commands.Build))
    return {*scenario.ground.buildings, *built}


def without(scenario: Scenario, is_unwanted: Callable[[Command], bool]) -> Scenario:
    """Returns the scenario without some commands, and without anything that refers to their groups or buildings."""
    return _consistent(replace(scenario, commands=tuple(one for one in scenario.commands if not is_unwanted(one))))


def _consistent(scenario: Scenario) -> Scenario:
    groups, buildings = {spawn.group for spawn in scenario.spawns}, building_names(scenario)

    def makes_sense(action: Action) -> bool:
        match action:
            case GiveOrder(group, Gather(source, depot)):
                return group in groups and {source, depot} <= buildings
            case GiveOrder(group, Attack(target)):
                return {group, target} <= groups
            case GiveOrder(group) | Remove(group):
                return group in groups
        return not isinstance(action, commands.Demolish) or action.name in buildings

    rules = tuple(rule for rule in scenario.expectations if {rule.group, rule.target} <= {"", *groups})
    return replace(scenario, commands=(*(c for c in scenario.commands if makes_sense(c.action)),), expectations=rules)


def _rewritten(scenario: Scenario, rewrite: Callable[[Action], Action | None]) -> Scenario:
    pairs = ((one, rewrite(one.action)) for one in scenario.commands)
    return with_commands(scenario, [replace(one, action=action) for one, action in pairs if action is not None])


def with_replaced(scenario: Scenario, old: Sequence[Command], new: Sequence[Command]) -> Scenario:
    """Returns the scenario with some of its commands replaced by others, in the place of the first."""
    first = next(number for number, command in enumerate(scenario.commands) if command is old[0])
    gone = {*map(id, old)}
    rest = (command for command in scenario.commands[first:] if id(command) not in gone)
    return with_commands(scenario, [*scenario.commands[:first], *new, *rest])


def with_first_orders_at(scenario: Scenario, group: Command, time: float) -> Scenario:
    """Returns the scenario with a new time for the orders that a group gets as it appears."""

    def moved(one: Command) -> Command:
        match one.action, group.action:
            case GiveOrder(units), Spawn(name) if units == name and one.time == group.time:
                return replace(one, time=time)
        return one

    return replace(scenario, commands=tuple(map(moved, scenario.commands)))


def placed(scenario: Scenario, group: str, places: Sequence[Point]) -> Scenario:
    """Returns the scenario with a group's units starting at these positions."""
    old = spawn_of(scenario, group)
    new = replace(old, count=len(places), at=tuple(places), area=None)
    return _rewritten(scenario, lambda action: new if action is old else action)


def without_members(scenario: Scenario, group: str, members: tuple[int, ...], places: Sequence[Point]) -> Scenario:
    """Returns the scenario without some members of a group, or without the group if `members` is empty.

    `places` are the positions of all the group's units, so that the remaining ones stay where they are.
    """
    if not members:
        return without(scenario, lambda command: command.action is spawn_of(scenario, group))
    numbers = {old: new for new, old in enumerate(sorted({*range(len(places))} - {*members}))}

    def renumbered(action: Action) -> Action | None:
        match action:
            case GiveOrder(name, _, some) | Remove(name, some) if name == group and some:
                left = tuple(numbers[member] for member in some if member in numbers)
                return replace(action, members=left) if left else None
        return action

    return placed(_rewritten(scenario, renumbered), group, [places[number] for number in numbers])


def renamed(scenario: Scenario, old: str, new: str) -> Scenario:
    """Returns the scenario with a group renamed."""

    def rename(action: Action) -> Action:
        if isinstance(action, GiveOrder):
            task = Attack(new) if action.task == Attack(old) else action.task
            return replace(action, units=new if action.units == old else action.units, task=task)
        return replace(action, group=new) if isinstance(action, Spawn | Remove) and action.group == old else action

    rules = tuple(replace(rule, group=new) if rule.group == old else rule for rule in scenario.expectations)
    rules = tuple(replace(rule, target=new) if rule.target == old else rule for rule in rules)
    return replace(_rewritten(scenario, rename), expectations=rules)


def building_renamed(scenario: Scenario, old: str, new: str) -> Scenario:
    def name(one: str) -> str:
        return new if one == old else one

    def rename(action: Action) -> Action:
        match action:
            case commands.Build() | commands.Demolish():
                return replace(action, name=name(action.name))
            case GiveOrder(_, Gather(source, depot)):
                return replace(action, task=Gather(name(source), name(depot)))
        return action

    buildings = {name(one): rect for one, rect in scenario.ground.buildings.items()}
    gates = {name(one): teams for one, teams in scenario.ground.gates.items()}
    return replace(_rewritten(scenario, rename), ground=Ground(scenario.ground.terrain, buildings, gates))


def type_renamed(scenario: Scenario, new: UnitType, old: str) -> Scenario:
    """Returns the scenario with the unit type that is named `old` replaced by a type of another name."""

    def retype(action: Action) -> Action:
        return replace(action, type=new) if isinstance(action, Spawn) and action.type.name == old else action

    types = (new if name == old else kind for name, kind in scenario.unit_types.items())
    return replace(_rewritten(scenario, retype), unit_types={kind.name: kind for kind in types})


def timed_edits(scenario: Scenario) -> list[Command]:
    """Returns the commands after time 0 that were given in the window."""
    return sorted((one for one in scenario.commands if one.origin == ORIGIN and one.time > 0), key=lambda one: one.time)


def brought_to_start(scenario: Scenario) -> Scenario:
    """Returns the scenario with its timed edits made at the start instead."""
    late = timed_edits(scenario)
    early = replace(scenario, commands=tuple(one for one in scenario.commands if one not in late))
    groups_first = sorted((one.action for one in late), key=lambda action: not isinstance(action, Spawn))
    return at_start(early, *groups_first)
