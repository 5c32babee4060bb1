"""The `script` and `expect` sections of a scenario."""

from dataclasses import fields, replace
from typing import Any

from pathviz import limits
from pathviz.errors import printable, quoted
from pathviz.formats.scenario.references import References, area_on, building_on, point_on, tiles_on
from pathviz.formats.yaml.values import Value
from pathviz.scenario.commands import VERBS, Action, Argument, Command, GiveOrder, Move, Patrol, Remove, Task, Verb
from pathviz.scenario.field_types import HIGHEST_LEVEL
from pathviz.scenario.scenario import Expectation
from pathviz.timeline.findings import KINDS
from pathviz.world.ground import Rect, Tile

_TARGET_KEYS = {"group": (("group",), ("members",)), "tiles": (("tiles",), ()), "": ((), ())}
# For each verb, the other keys that its entry needs, and those that it may have.
ACTIONS = {name: _TARGET_KEYS[kind.verb.applies_to] for name, kind in VERBS.items()}
_DETAILS = ("group", "members", "tiles")
STEP_KEYS = (*ACTIONS, *_DETAILS, "time", "when_clear")
TILE_NAMES = {tile.name.lower(): tile for tile in Tile}
EXPECTATIONS = {  # for each kind, the other keys that its entry needs, and those that it may have
    "reach": (("group", "by"), ()),
    "settle": (("group", "by"), ()),
    "avoid": (("group",), ()),
    "travel_at_most": (("group",), ()),
    "searches_at_most": (("group",), ()),
    "trips_at_least": (("group",), ("from",)),
    "no_finding": ((), ("group",)),
}


def read_script(entries: list[Value], cast: References) -> list[Command]:
    """In order of time. An order for a group that has yet to appear is given when it does."""
    steps = [entry.fields("a script entry", STEP_KEYS) for entry in entries]
    buildings = [
        *cast.ground.buildings,
        *(name for step in steps if "build" in step for name in step["build"].entries("build")),
    ]
    script = [one for pair in zip(entries, steps, strict=True) for one in read_step(*pair, cast, buildings)]
    script.sort(key=lambda command: command.time)
    return [replace(command, time=max(command.time, _appears(command.action, cast))) for command in script]


def read_step(entry: Value, step: dict[str, Value], cast: References, buildings: list[str]) -> list[Command]:
    time = step["time"].number("a time", 0, limits.DURATION) if "time" in step else 0
    when_clear = "when_clear" in step and step["when_clear"].flag("when_clear")
    return [Command(action, time, _origin(entry), when_clear) for action in _actions(entry, step, cast, buildings)]


def _origin(value: Value) -> str:
    return f"{printable(str(value.path))}:{value.line}"


def _appears(action: Action, cast: References) -> float:
    match action:
        case GiveOrder(str(group)) | Remove(group):
            return cast.groups[group]
    return 0


def _the_one(entry: Value, given: dict[str, Value], keys: tuple[str, ...], what: str) -> str:
    found = [key for key in keys if key in given]
    if len(found) > 1:
        raise entry.error(f"{what} has both {quoted(found[0])} and {quoted(found[1])}; give each its own")
    if not found:
        raise entry.error(f"{what} needs one of: {', '.join(keys)}")
    return found[0]


def _actions(entry: Value, step: dict[str, Value], cast: References, buildings: list[str]) -> list[Action]:
    key = _the_one(entry, step, tuple(ACTIONS), "a script entry")
    needed, optional = ACTIONS[key]
    for detail in _DETAILS:
        if detail in needed and detail not in step:
            article = "a " if detail == "group" else ""
            raise entry.error(f"{quoted(key)} needs {article}{quoted(detail)}")
        if detail in step and detail not in (*needed, *optional):
            raise entry.error(f"{quoted(key)} takes no {quoted(detail)}")
    kind = VERBS[key]
    if kind.verb.applies_to == "group":
        group, members = step["group"].choice("the group", cast.groups), _members(step.get("members"))
        [values] = _read_argument(kind, step[key], cast, buildings)
        if not issubclass(kind, Task):
            return [kind(group, *values, members=members)]
        return [GiveOrder(group, _simplified(kind(*values)), members)]
    arguments = _read_argument(kind, step[key], cast, buildings)
    if kind.verb.applies_to == "tiles":
        return [kind(rect, *values) for values in arguments for rect in _tiles(step["tiles"], cast)]
    return [kind(*values) for values in arguments]


def _read_argument(kind: Any, value: Value, cast: References, buildings: list[str]) -> list[tuple[Any, ...]]:
    """Returns the fields that the value after a verb gives, as one tuple for each command that it makes."""
    verb: Verb = kind.verb
    match verb.argument:
        case Argument.NONE:
            require_true(verb.name, value)
            return [()]
        case Argument.POINT:
            return [(point_on(cast.ground, value, verb.label),)]
        case Argument.POINTS:
            if not (points := value.items(verb.name, "a list of [x, y]")):
                raise value.error(f"a {verb.name} needs at least one point")
            return [(tuple(point_on(cast.ground, point, verb.label) for point in points),)]
        case Argument.GROUP:
            return [(value.choice(verb.label, cast.groups),)]
        case Argument.BUILDING:
            return [(value.choice(verb.label, buildings),)]
        case Argument.TWO_BUILDINGS:
            first, second = (field.name for field in fields(kind))
            names = [name.choice(verb.label, buildings) for name in value.items(verb.name, f"[{first}, {second}]", 2)]
            if names[0] == names[1]:
                raise value.error(f"the {first} and the {second} should be different buildings")
            return [tuple(names)]
        case Argument.NEW_BUILDINGS:
            built = (building_on(cast.ground, rect, name) for name, rect in value.entries(verb.name).items())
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


def _tiles(value: Value, cast: References) -> list[Rect]:
    """One rectangle, or a list of them."""
    parts = value.items('"tiles"', "[x, y, width, height], or a list of those")
    rects = parts if parts and isinstance(parts[0].content, list) else [value]
    return [tiles_on(cast.ground, rect, "a rectangle of tiles") for rect in rects]


def require_true(key: str, value: Value) -> None:
    if not value.flag(key):
        raise value.error(f'write "{key}: true", or leave the entry out')


def read_expectation(entry: Value, cast: References) -> Expectation:
    given = entry.fields("an expectation", (*EXPECTATIONS, "group", "by", "from"))
    kind = _the_one(entry, given, tuple(EXPECTATIONS), "an expectation")
    needed, optional = EXPECTATIONS[kind]
    entry.fields(quoted(kind), (kind, *needed, *optional), required=needed)
    rule = Expectation(
        kind, given["group"].choice("the group", cast.groups) if "group" in given else "", _origin(entry)
    )
    if kind == "no_finding":
        return replace(rule, finding=given[kind].choice("the kind of finding", KINDS))
    if kind in ("reach", "settle", "avoid"):
        by = given["by"].number('"by"', 0, limits.DURATION) if "by" in given else 0
        return replace(rule, rect=area_on(cast.ground, given[kind], quoted(kind)), limit=by)
    since = given["from"].number('"from"', 0, limits.DURATION) if "from" in given else 0
    return replace(rule, limit=given[kind].number(kind, 0, 10**9), since=since)
