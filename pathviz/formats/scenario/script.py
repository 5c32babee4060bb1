"""Reading the `script` and `expect` sections of a scenario."""

from dataclasses import fields, replace
from typing import Any

from pathviz import limits
from pathviz.errors import printable, quoted
from pathviz.formats.scenario.references import References, area_on, building_on, point_on, tiles_on
from pathviz.formats.yaml.values import Value
from pathviz.scenario.commands import VERBS, Action, Argument, Command, GiveOrder, Move, Patrol, Remove, Task, Verb
from pathviz.scenario.field_types import HIGHEST_LEVEL
from pathviz.scenario.scenario import AREA_EXPECTATIONS, Expectation
from pathviz.timeline.findings import KINDS
from pathviz.world.ground import Rect, Tile

_TARGET_KEYS = {"group": (("group",), ("members",)), "tiles": (("tiles",), ()), "": ((), ())}
# For each verb, the other keys that its entry needs, and those that it may have.
ACTIONS = {name: _TARGET_KEYS[kind.verb.applies_to] for name, kind in VERBS.items()}
_OTHER_KEYS = ("group", "members", "tiles")
STEP_KEYS = (*ACTIONS, *_OTHER_KEYS, "time", "when_clear")
TILE_NAMES = {tile.name.lower(): tile for tile in Tile}
EXPECTATIONS = {  # for each kind, the other keys that its entry needs, and those that it may have
    "reach": (("group", "by"), ()),
    "settle": (("group", "by"), ()),
    "avoid": (("group",), ()),
    "catch": (("group", "by"), ()),
    "late_at_most": (("group",), ()),
    "travel_at_most": (("group",), ()),
    "searches_at_most": (("group",), ()),
    "trips_at_least": (("group",), ("from",)),
    "no_finding": ((), ("group",)),
}


def read_script(entries: list[Value], references: References) -> list[Command]:
    """Returns the commands in order of time. An order for a group is delayed until the group appears."""
    steps = [entry.fields("a script entry", STEP_KEYS) for entry in entries]
    buildings = [
        *references.ground.buildings,
        *(name for step in steps if "build" in step for name in step["build"].entries("build")),
    ]
    script = [one for pair in zip(entries, steps, strict=True) for one in read_step(*pair, references, buildings)]
    script.sort(key=lambda command: command.time)
    return [replace(command, time=max(command.time, _earliest_time(command.action, references))) for command in script]


def read_step(entry: Value, step: dict[str, Value], references: References, buildings: list[str]) -> list[Command]:
    """Returns the commands of one script entry, whose keys are `step`."""
    time = step["time"].number("a time", 0, limits.DURATION) if "time" in step else 0
    when_clear = "when_clear" in step and step["when_clear"].flag("when_clear")
    return [
        Command(action, time, _origin(entry), when_clear) for action in _actions(entry, step, references, buildings)
    ]


def _origin(value: Value) -> str:
    return f"{printable(str(value.path))}:{value.line}"


def _earliest_time(action: Action, references: References) -> float:
    match action:
        case GiveOrder(str(group)) | Remove(group):
            return references.groups[group]
    return 0


def _only_key(entry: Value, given: dict[str, Value], keys: tuple[str, ...], what: str) -> str:
    """Returns the one of `keys` that the entry has. None, or several, is an error."""
    found = [key for key in keys if key in given]
    if len(found) > 1:
        raise entry.error(f"{what} has both {quoted(found[0])} and {quoted(found[1])}; give each its own")
    if not found:
        raise entry.error(f"{what} needs one of: {', '.join(keys)}")
    return found[0]


def _actions(entry: Value, step: dict[str, Value], references: References, buildings: list[str]) -> list[Action]:
    key = _only_key(entry, step, tuple(ACTIONS), "a script entry")
    needed, optional = ACTIONS[key]
    for other in _OTHER_KEYS:
        if other in needed and other not in step:
            article = "a " if other == "group" else ""
            raise entry.error(f"{quoted(key)} needs {article}{quoted(other)}")
        if other in step and other not in (*needed, *optional):
            raise entry.error(f"{quoted(key)} takes no {quoted(other)}")
    kind = VERBS[key]
    if kind.verb.applies_to == "group":
        group, members = step["group"].choice("the group", references.groups), _members(step.get("members"))
        [values] = _read_argument(kind, step[key], references, buildings)
        if not issubclass(kind, Task):
            return [kind(group, *values, members=members)]
        return [GiveOrder(group, _simplified(kind(*values)), members)]
    arguments = _read_argument(kind, step[key], references, buildings)
    if kind.verb.applies_to == "tiles":
        return [kind(rect, *values) for values in arguments for rect in _tiles(step["tiles"], references)]
    return [kind(*values) for values in arguments]


def _read_argument(kind: Any, value: Value, references: References, buildings: list[str]) -> list[tuple[Any, ...]]:
    """Returns the fields that the value after a verb gives, as one tuple for each command that it makes."""
    verb: Verb = kind.verb
    match verb.argument:
        case Argument.NONE:
            require_true(verb.name, value)
            return [()]
        case Argument.POINT:
            return [(point_on(references.ground, value, verb.label),)]
        case Argument.POINTS:
            if not (points := value.items(verb.name, "a list of [x, y]")):
                raise value.error(f"a {verb.name} needs at least one point")
            return [(tuple(point_on(references.ground, point, verb.label) for point in points),)]
        case Argument.GROUP:
            return [(value.choice(verb.label, references.groups),)]
        case Argument.BUILDING:
            return [(value.choice(verb.label, buildings),)]
        case Argument.TWO_BUILDINGS:
            first, second = (field.name for field in fields(kind))
            names = [name.choice(verb.label, buildings) for name in value.items(verb.name, f"[{first}, {second}]", 2)]
            if names[0] == names[1]:
                raise value.error(f"the {first} and the {second} should be different buildings")
            return [tuple(names)]
        case Argument.NEW_BUILDINGS:
            built = (building_on(references.ground, rect, name) for name, rect in value.entries(verb.name).items())
            return [(one.name, one.rect, one.passable_by) for one in built]
        case Argument.TILE:
            return [(TILE_NAMES[value.choice(verb.label, TILE_NAMES)],)]
        case Argument.LEVEL:
            return [(value.integer(verb.label, 0, HIGHEST_LEVEL),)]


def _simplified(task: Task) -> Task:
    """Turns a patrol of only one place into a move."""
    return Move(task.points[0]) if isinstance(task, Patrol) and len(set(task.points)) == 1 else task


def _members(value: Value | None) -> tuple[int, ...]:
    if value is not None and value.content == []:
        raise value.error('"members" is empty. For the whole group, leave it out')
    listed = [] if value is None else value.items('"members"', "a list of numbers")
    return tuple(member.integer("a member", 0, limits.UNITS - 1) for member in listed)


def _tiles(value: Value, references: References) -> list[Rect]:
    """Reads one rectangle, or a list of them."""
    parts = value.items('"tiles"', "[x, y, width, height], or a list of those")
    rects = parts if parts and isinstance(parts[0].content, list) else [value]
    return [tiles_on(references.ground, rect, "a rectangle of tiles") for rect in rects]


def require_true(key: str, value: Value) -> None:
    if not value.flag(key):
        raise value.error(f'write "{key}: true", or leave the entry out')


def read_expectation(entry: Value, references: References) -> Expectation:
    given = entry.fields("an expectation", (*EXPECTATIONS, "group", "by", "from", "name"))
    kind = _only_key(entry, given, tuple(EXPECTATIONS), "an expectation")
    needed, optional = EXPECTATIONS[kind]
    entry.fields(quoted(kind), (kind, *needed, *optional, "name"), required=needed)
    group = given["group"].choice("the group", references.groups) if "group" in given else ""
    rule = Expectation(kind, group, _origin(entry), name=given["name"].text("the name") if "name" in given else "")
    if kind == "no_finding":
        return replace(rule, finding=given[kind].choice("the kind of finding", KINDS))
    by = given["by"].number('"by"', 0, limits.DURATION) if "by" in given else 0
    if kind == "catch":
        return replace(rule, target=given[kind].choice("the group to catch", references.groups), limit=by)
    if kind in AREA_EXPECTATIONS:
        return replace(rule, rect=area_on(references.ground, given[kind], quoted(kind)), limit=by)
    since = given["from"].number('"from"', 0, limits.DURATION) if "from" in given else 0
    return replace(rule, limit=given[kind].number(kind, 0, 10**9), since=since)
