"""The `script` and `expect` sections of a scenario."""

from dataclasses import replace

from pathviz import limits
from pathviz.errors import printable, quoted
from pathviz.formats.rows import DIGITS
from pathviz.formats.scenario.references import References, area_on, building_on, point_on, tiles_on
from pathviz.formats.yaml.values import Value
from pathviz.scenario import commands
from pathviz.scenario.commands import Action, Command, Task
from pathviz.scenario.scenario import Expectation
from pathviz.timeline.findings import KINDS
from pathviz.world.ground import Rect, Tile

_ORDERS = ("move", "patrol", "gather", "attack", "hold", "stop")
ACTIONS = {  # each with the keys that it needs, and those that it may have
    **dict.fromkeys((*_ORDERS, "remove"), (("group",), ("members",))),
    **dict.fromkeys(("build", "demolish"), ((), ())),
    **dict.fromkeys(("paint", "height"), (("tiles",), ())),
}
_DETAILS = ("group", "members", "tiles")
STEP_KEYS = (*ACTIONS, *_DETAILS, "time", "when_clear")
TILE_NAMES = {tile.name.lower(): tile for tile in Tile}
EXPECTATIONS = {  # likewise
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
        case commands.GiveOrder(str(group)) | commands.Remove(group):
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
            raise entry.error(f"{quoted(key)} needs {'a ' * (detail == 'group')}{quoted(detail)}")
        if detail in step and detail not in (*needed, *optional):
            raise entry.error(f"{quoted(key)} takes no {quoted(detail)}")
    if key == "paint":
        tile = TILE_NAMES[step[key].choice("the tile to paint", TILE_NAMES)]
        return [commands.Paint(rect, tile) for rect in _tiles(step["tiles"], cast)]
    if key == "height":
        level = step[key].integer("a height", 0, len(DIGITS) - 1)
        return [commands.SetHeight(rect, level) for rect in _tiles(step["tiles"], cast)]
    if key == "build":
        return [building_on(cast.ground, rect, name) for name, rect in step[key].entries(key).items()]
    if key == "demolish":
        return [commands.Demolish(step[key].choice("the building to demolish", buildings))]
    group, members = step["group"].choice("the group", cast.groups), _members(step.get("members"))
    if key == "remove":
        require_true(key, step[key])
        return [commands.Remove(group, members)]
    return [commands.GiveOrder(group, _task(key, step[key], cast, buildings), members)]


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


def _task(key: str, value: Value, cast: References, buildings: list[str]) -> Task:
    if key == "move":
        return commands.Move(point_on(cast.ground, value, "the goal"))
    if key == "patrol":
        points = tuple(
            point_on(cast.ground, point, "a patrol point") for point in value.items("patrol", "a list of [x, y]")
        )
        if not points:
            raise value.error("a patrol needs at least one point")
        return commands.Patrol(points) if len(set(points)) > 1 else commands.Move(points[0])
    if key == "gather":
        source, depot = (name.choice("the building", buildings) for name in value.items("gather", "[source, depot]", 2))
        if source == depot:
            raise value.error("the source and the depot should be different buildings")
        return commands.Gather(source, depot)
    if key == "attack":
        return commands.Attack(value.choice("the group to attack", cast.groups))
    require_true(key, value)
    return commands.Hold() if key == "hold" else commands.Stop()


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
