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
    """Returns a scenario as YAML. Its time limit is generous, so only a jam can miss it."""
    rng = random.Random(seed)
    shape, width = SHAPES[seed % len(SHAPES)], rng.choice([1, 1, 1, 2, 2, 3])
    length = 1 if shape == "gap" else rng.randint(2 * width + 3, 14 + width)
    tiles = np.rot90(_carve_map(shape, width, length, rng), rng.randrange(4))[:, :: rng.choice([1, -1])]
    rooms = {room: _bounding_rect(tiles == room) for room in _GOALS if (tiles == room).any()}
    kinds = rng.sample([name for name, (radius, _) in _TYPES.items() if 2 * radius < width], rng.randint(1, 3))
    scenario: dict[str, Any] = {
        "format": 1,
        "about": f"Generated from seed {seed}: {shape}, {width} wide and {length} long.",
        "map": ["".join("#" if tile == "#" else "." for tile in row) for row in tiles],
        "unit_types": {"wagon": dict(zip(("radius", "speed"), _TYPES["wagon"], strict=True))},
        **{"buildings": {}, "groups": {}, "script": [], "expect": []},
    }
    if shape == "dead-end":
        _add_gatherers(scenario, _bounding_rect(tiles == "D"), rooms["W"], kinds, length, rng)
    else:
        _add_travellers(scenario, rooms, kinds, length, rng)
    return yaml.safe_dump(scenario, sort_keys=False, default_flow_style=None, width=40 + len(tiles[0]))


def _carve_map(shape: str, width: int, length: int, rng: random.Random) -> Array:
    """Returns the map as letters. Each room is filled with its compass letter from before the map is rotated."""
    arm = length // 2 + 1
    tiles = np.full((3 * _ROOM + 2 * arm + 2, 2 * _ROOM + length + 2), "#")
    top, east = _ROOM + arm + 1, _ROOM + length + 1
    tiles[top : top + _ROOM, 1 : _ROOM + 1], tiles[top : top + _ROOM, east:-1] = "W", "E"
    row, column = top + rng.randint(0, _ROOM - width), _ROOM + 1 + (length - width) // 2
    other_row = top + rng.randint(0, _ROOM - width) if shape == "bends" else row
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
    x, y, across, down = _bounding_rect(tiles != "#")
    return tiles[y - 1 : y + down + 1, x - 1 : x + across + 1]


def _bounding_rect(chosen: Array) -> list[int]:
    rows, columns = np.nonzero(chosen)
    return [int(columns.min()), int(rows.min()), int(np.ptp(columns)) + 1, int(np.ptp(rows)) + 1]


def _add_travellers(
    scenario: dict[str, Any], rooms: dict[str, list[int]], kinds: list[str], length: int, rng: random.Random
) -> None:
    """Adds groups that cross to another room and leave the map there. In one scenario of three, rooms are enemies."""
    are_enemies, seconds = rng.random() < 1 / 3, 0.0
    for number, start in enumerate(
        rng.sample(list(rooms), rng.randint(1, len(rooms)) if rng.random() < 0.3 else len(rooms))
    ):
        for kind in kinds:
            x, y, *_ = rooms[rng.choice([room for room in rooms if room != start])]
            (radius, speed), name, goal = _TYPES[kind], f"{start}-{kind}", [x + 4, y + 4, 3, 3]
            count = rng.randint(1, max(int(1.7 / radius**2) // len(kinds), 1))
            area, player = list(rooms[start]), 1 + number if are_enemies else 1
            scenario["groups"][name] = {"type": kind, "count": count, "area": area, "leave": goal, "player": player}
            scenario["script"].append({"group": name, "move": [x + 5.5, y + 5.5]})
            scenario["expect"].append({"group": name, "reach": list(goal)})
            seconds += count * 2 * radius / speed
    walk = (4 * _ROOM + 2 * length) / min(_TYPES[kind][1] for kind in kinds)
    scenario["duration"] = round(3 * seconds + len(rooms) * walk)
    for rule in scenario["expect"]:
        rule["by"] = scenario["duration"]


def _add_gatherers(
    scenario: dict[str, Any], depot: list[int], room: list[int], kinds: list[str], length: int, rng: random.Random
) -> None:
    """Adds groups of gatherers, each of which must still be delivering in the second half of the run."""
    scenario["buildings"] = {"depot": depot, "field": [room[0] + 4, room[1] + 4, 2, 2]}
    seconds = 0.0
    for kind in kinds:
        count = rng.randint(1, 4 // len(kinds))
        scenario["groups"][kind] = {"type": kind, "count": count, "area": list(room)}
        scenario["script"].append({"group": kind, "gather": ["field", "depot"]})
        seconds += count * (2 * length + 8) / _TYPES[kind][1]
    half = round(1.2 * seconds + 25)
    scenario["duration"] = 2 * half
    scenario["expect"] = [{"group": kind, "trips_at_least": 1, "from": half} for kind in kinds]
