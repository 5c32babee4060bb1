"""Generated chokepoints. A seed picks a shape, a width, a length, a mix of units, and one of eight orientations.

gap        bends         junction     dead end
..#..      ..#####..     ..#####..    ######..
.....      .....##..     .........    #D......
..#..      ..##.....     ..##.##..    ######..
                         ###...###
"""

import random
from typing import Any

import numpy as np
import yaml

from pathviz.records import Array
from pathviz.scenario.unit_types import BUILT_IN

SHAPES = ("gap", "corridor", "bends", "junction", "crossroads", "dead-end")
_ROOM = 11  # tiles a side
_TYPES = {name: (kind.radius, kind.speed) for name, kind in BUILT_IN.items() if name != "boat"} | {"wagon": (0.7, 1.0)}
_GOALS = "WENS"


def generate(seed: int) -> str:
    """A scenario's text. Its time limit is generous: to miss it is to have jammed."""
    chance = random.Random(seed)
    shape, width = SHAPES[seed % len(SHAPES)], chance.choice([1, 1, 1, 2, 2, 3])
    length = 1 if shape == "gap" else chance.randint(2 * width + 3, 14 + width)
    tiles = np.rot90(_carve(shape, width, length, chance), chance.randrange(4))[:, :: chance.choice([1, -1])]
    rooms = {room: _rect(tiles == room) for room in _GOALS if (tiles == room).any()}
    kinds = chance.sample([name for name, (radius, _) in _TYPES.items() if 2 * radius < width], chance.randint(1, 3))
    scenario: dict[str, Any] = {
        "format": 1,
        "about": f"Generated from seed {seed}: {shape}, {width} wide and {length} long.",
        "map": ["".join("#" if tile == "#" else "." for tile in row) for row in tiles],
        "unit_types": {"wagon": dict(zip(("radius", "speed"), _TYPES["wagon"], strict=True))},
        **{"buildings": {}, "groups": {}, "script": [], "expect": []},
    }
    if shape == "dead-end":
        _add_gatherers(scenario, _rect(tiles == "D"), rooms["W"], kinds, length, chance)
    else:
        _add_travellers(scenario, rooms, kinds, length, chance)
    return yaml.safe_dump(scenario, sort_keys=False, default_flow_style=None, width=40 + len(tiles[0]))


def _carve(shape: str, width: int, length: int, chance: random.Random) -> Array:
    """Rooms are lettered by where they lie, before the map is turned."""
    arm = length // 2 + 1
    tiles = np.full((3 * _ROOM + 2 * arm + 2, 2 * _ROOM + length + 2), "#")
    top, east = _ROOM + arm + 1, _ROOM + length + 1
    tiles[top : top + _ROOM, 1 : _ROOM + 1], tiles[top : top + _ROOM, east:-1] = "W", "E"
    row, column = top + chance.randint(0, _ROOM - width), _ROOM + 1 + (length - width) // 2
    other_row = top + chance.randint(0, _ROOM - width) if shape == "bends" else row
    tiles[row : row + width, _ROOM + 1 : column + width] = tiles[
        other_row : other_row + width, max(column, _ROOM + 1) : east
    ] = "."
    if shape == "gap":
        tiles[row : row + width, east:-1] = "E"
    elif shape == "bends":
        tiles[min(row, other_row) : max(row, other_row) + width, column : column + width] = "."
    elif shape == "dead-end":
        tiles[:, east:] = "#"
        tiles[row : row + width, east - 1] = "D"
    if shape in ("junction", "crossroads"):
        tiles[row : -_ROOM - 1, column : column + width], tiles[-_ROOM - 1 : -1, column - 5 : column + 6] = ".", "S"
    if shape == "crossroads":
        tiles[_ROOM + 1 : row, column : column + width], tiles[1 : _ROOM + 1, column - 5 : column + 6] = ".", "N"
    x, y, across, down = _rect(tiles != "#")
    return tiles[y - 1 : y + down + 1, x - 1 : x + across + 1]


def _rect(chosen: Array) -> list[int]:
    rows, columns = np.nonzero(chosen)
    return [int(columns.min()), int(rows.min()), int(np.ptp(columns)) + 1, int(np.ptp(rows)) + 1]


def _add_travellers(
    scenario: dict[str, Any], rooms: dict[str, list[int]], kinds: list[str], length: int, chance: random.Random
) -> None:
    """They leave the map on reaching the middle of another room. A third of the time, each room is a team."""
    are_enemies, seconds = chance.random() < 1 / 3, 0.0
    for number, start in enumerate(
        chance.sample(list(rooms), chance.randint(1, len(rooms)) if chance.random() < 0.3 else len(rooms))
    ):
        for kind in kinds:
            x, y, *_ = rooms[chance.choice([room for room in rooms if room != start])]
            (radius, speed), name, goal = _TYPES[kind], f"{start}-{kind}", [x + 4, y + 4, 3, 3]
            count = chance.randint(1, max(int(1.7 / radius**2) // len(kinds), 1))
            scenario["groups"][name] = {
                "type": kind,
                "count": count,
                "area": list(rooms[start]),
                "leave": goal,
                "player": 1 + number * are_enemies,
            }
            scenario["script"].append({"group": name, "move": [x + 5.5, y + 5.5]})
            scenario["expect"].append({"group": name, "reach": list(goal)})
            seconds += count * 2 * radius / speed
    walk = (4 * _ROOM + 2 * length) / min(_TYPES[kind][1] for kind in kinds)
    scenario["duration"] = round(3 * seconds + len(rooms) * walk)
    for rule in scenario["expect"]:
        rule["by"] = scenario["duration"]


def _add_gatherers(
    scenario: dict[str, Any], depot: list[int], room: list[int], kinds: list[str], length: int, chance: random.Random
) -> None:
    """Every group must still be delivering in the second half."""
    scenario["buildings"] = {"depot": depot, "field": [room[0] + 4, room[1] + 4, 2, 2]}
    seconds = 0.0
    for kind in kinds:
        count = chance.randint(1, 4 // len(kinds))
        scenario["groups"][kind] = {"type": kind, "count": count, "area": list(room)}
        scenario["script"].append({"group": kind, "gather": ["field", "depot"]})
        seconds += count * (2 * length + 8) / _TYPES[kind][1]
    half = round(1.2 * seconds + 25)
    scenario["duration"] = 2 * half
    scenario["expect"] = [{"group": kind, "trips_at_least": 1, "from": half} for kind in kinds]
