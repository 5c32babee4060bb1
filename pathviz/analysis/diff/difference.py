"""One difference between two frames, and how to state it in the game's own coordinates."""

import math
from dataclasses import dataclass, replace
from typing import Any

from pathviz.records import NONE
from pathviz.timeline.space import Space
from pathviz.world.ground import Point, Rect
from pathviz.world.outlines.outline import BuildingOutline

_LENGTHS = ("radius", "speed", "goal_range")
_DIGITS, _FLOAT32_DIGITS, _MOST_DIGITS = 12, 6, 17


@dataclass(frozen=True)
class Difference:
    field: str
    values: tuple[Any, Any]
    units: tuple[int, int] = (NONE, NONE)  # in each timeline's roster
    at: Point | None = None  # the position of a difference in the ground, in the first timeline's coordinates
    is_hashed: bool = False  # the values are hashes, since frames do not hold this part of the state
    height: float = math.nan  # of `at`
    title: str = ""  # the game's own name for the field, if that is another

    @property
    def is_of_presence(self) -> bool:
        """True if a unit is on the map in only one of the two. A trace's own column may have the same name."""
        return self.field == "present" and isinstance(self.values[0], bool)


def in_game_units(difference: Difference, space: Space) -> Difference:
    """Returns a difference with its values in the game's own coordinates, and its axis named as in the game."""
    field = difference.field
    converted = [None if value is None else _converted(field, value, space) for value in difference.values]
    digits = _DIGITS if field in ("x", "y", "goal_x", "goal_y", "path") else _FLOAT32_DIGITS
    while digits < _MOST_DIGITS and _rounded(converted[0], digits) == _rounded(converted[1], digits):
        digits += 1
    if converted == [*difference.values]:
        digits = _MOST_DIGITS
    prefix, _, axis = field.rpartition("_")
    name = {"y": space.plane[1], "z": "height"}.get(axis) if prefix in ("", "goal", "via") else None
    title = "" if name is None else field.removesuffix(axis) + name
    return replace(difference, values=tuple(_rounded(converted, digits)), title=title)


def _converted(field: str, value: Any, space: Space) -> Any:
    match field:
        case "x" | "goal_x" | "via_x":
            return space.to_world(value, 0)[0]
        case "y" | "goal_y" | "via_y":
            return space.to_world(0, value)[1]
        case "z" | "goal_z":
            return space.up_of(value)
        case "path":
            return [_point_in_game(point, space) for point in value]
    if isinstance(value, BuildingOutline):
        height = [] if value.floor is None else [value.floor]
        return [_point_in_game(corner + height, space) for corner in value.corners.tolist()]
    if isinstance(value, Rect):
        corner = space.to_world(value.x, value.y + value.height if space.flip else value.y)
        return [*corner, value.width * space.tile_size, value.height * space.tile_size]
    return value * space.tile_size if field in _LENGTHS else value


def _point_in_game(point: list[float], space: Space) -> list[float]:
    parts = dict(zip(space.plane, space.to_world(*point[:2]), strict=True))
    if len(point) == 3:
        parts[space.up] = space.up_of(point[2])
    return [parts[axis] for axis in sorted(parts)]


def _rounded(value: Any, digits: int) -> Any:
    if isinstance(value, list):
        return [_rounded(part, digits) for part in value]
    return float(f"{value:.{digits}g}") if isinstance(value, float) else value
