"""Reading the places that a scenario names, and checking that they are on its map."""

from dataclasses import dataclass

from pathviz import limits
from pathviz.errors import quoted
from pathviz.formats.yaml.values import Value
from pathviz.scenario.commands import Build
from pathviz.world.ground import Ground, Point, Rect

_FAR = 10 * limits.MAP_SIDE


@dataclass(frozen=True)
class References:
    """The things that a script or an expectation may refer to."""

    ground: Ground
    groups: dict[str, float]  # the time at which each group appears


def point_on(ground: Ground, value: Value, what: str) -> Point:
    x, y = (part.number(f"a coordinate of {what}", -_FAR, _FAR) for part in value.items(what, "[x, y]", 2))
    if not ground.contains(x, y):
        raise value.error(f"{what}, [{x:g}, {y:g}], is off the {ground.width}×{ground.height} map")
    return x, y


def area_on(ground: Ground, value: Value, what: str) -> Rect:
    """Reads a rectangle that may reach over the map's edge, but must touch the map."""
    x, y, width, height = value.items(what, "[x, y, width, height]", 4)
    left, top = (part.number(f"a coordinate of {what}", -_FAR, _FAR) for part in (x, y))
    rect = Rect(
        left, top, width.number(f"the width of {what}", 0, _FAR), height.number(f"the height of {what}", 0, _FAR)
    )
    if rect.x > ground.width or rect.y > ground.height or rect.x + rect.width < 0 or rect.y + rect.height < 0:
        raise value.error(f"{what} is off the {ground.width}×{ground.height} map")
    return rect


def building_on(ground: Ground, value: Value, name: str) -> Build:
    """Reads a building: a rectangle, or for a gate a mapping with `rect` and `passable_by`."""
    what = f"building {quoted(name)}"
    teams: frozenset[str] = frozenset()
    if isinstance(value.content, dict):
        given = value.fields(what, ("rect", "passable_by"), required=["rect"])
        listed = given["passable_by"].items('"passable_by"', "a list of teams") if "passable_by" in given else []
        value, teams = given["rect"], frozenset(str(team.integer("a team", 0, limits.PLAYERS)) for team in listed)
    return Build(name, tiles_on(ground, value, what), teams)


def tiles_on(ground: Ground, value: Value, what: str) -> Rect:
    """Reads a rectangle of whole tiles that lies on the map."""
    rect = area_on(ground, value, what)
    if any(number % 1 for number in rect) or min(rect.width, rect.height) < 1:
        raise value.error(f"{what} should cover whole tiles, and at least one")
    if not (ground.contains(rect.x, rect.y) and ground.contains(rect.x + rect.width, rect.y + rect.height)):
        raise value.error(f"{what} reaches off the {ground.width}×{ground.height} map")
    return Rect(*map(int, rect))
