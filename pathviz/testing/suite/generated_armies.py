"""Generated armies on ground that nobody designed for them: a town, a forest, or a piece of a map.

Two to four friendly armies start at the middles of the sides, and each leaves the map at the opposite side.
"""

import random
from typing import Any

import numpy as np
import yaml

from pathviz.errors import InputError
from pathviz.records import Mask
from pathviz.scenario.unit_types import BUILT_IN
from pathviz.search.pather import Pather
from pathviz.timeline.paths import Query, SearchOutcome
from pathviz.world.fixed import TILE
from pathviz.world.ground import Domain, Ground, Rect, Terrain, Tile

SIDE = 48  # tiles
_CAMP = 7  # tiles a side
_CAMPS = {"west": (1, 20), "east": (40, 20), "north": (20, 1), "south": (20, 40)}
_OPPOSITE = {"west": "east", "east": "west", "north": "south", "south": "north"}
_TYPES = ("villager", "swordsman", "cavalry", "elephant", "catapult")
_LEAST_BLOCKED, _MOST_BLOCKED = 0.28, 0.48  # of the tiles
_LEAST_WALLS = 0.08  # of the tiles of a piece of a map
_MOST_SHRINKING = 8  # a piece of a map takes every nth tile, so that its ramps and doors become narrow
_TRIES = 500


def kind_of_ground(seed: int, source: Ground | None) -> str:
    return "piece" if source is not None else ("town", "forest")[seed % 2]


def generate_armies(seed: int, source: Ground | None = None) -> str:
    """Returns a scenario as YAML, on a piece of `source` if that is given. Its limit is twice single file's time."""
    rng, kind = random.Random(seed), kind_of_ground(seed, source)
    sides = list(_CAMPS)[: rng.randint(2, 4)]
    for _ in range(_TRIES):
        is_blocked = _piece(source, rng) if source is not None else _town(rng) if kind == "town" else _forest(rng)
        for x, y in _CAMPS.values():
            is_blocked[y : y + _CAMP, x : x + _CAMP] = False
        if is_blocked.mean() >= _LEAST_WALLS and (lengths := _route_lengths(is_blocked, sides)):
            break
    else:
        raise InputError(f"this map has no piece of {SIDE}×{SIDE} tiles with walls in it, and a way across")
    scenario: dict[str, Any] = {
        "format": 1,
        "about": f"Generated from seed {seed}: {len(sides)} armies cross a {kind}.",
        "map": ["".join(row) for row in np.where(is_blocked, "T" if kind == "forest" else "#", ".")],
        **{"groups": {}, "script": [], "expect": []},
    }
    seconds = sum(_add_army(scenario, side, length, rng) for side, length in zip(sides, lengths, strict=True))
    scenario["duration"] = round(2 * seconds)
    for rule in scenario["expect"]:
        rule["by"] = scenario["duration"]
    return yaml.safe_dump(scenario, sort_keys=False, default_flow_style=None, width=SIDE)


def _add_army(scenario: dict[str, Any], side: str, route_length: float, rng: random.Random) -> float:
    """Adds an army, and returns the seconds that it would take alone, in single file."""
    kind, count, goal = BUILT_IN[rng.choice(_TYPES)], rng.randint(10, 30), _CAMPS[_OPPOSITE[side]]
    area, leave = [*_CAMPS[side], _CAMP, _CAMP], [*goal, _CAMP, _CAMP]
    scenario["groups"][side] = {"type": kind.name, "count": count, "area": area, "leave": leave}
    scenario["script"].append({"group": side, "move": list(_centre(_OPPOSITE[side]))})
    scenario["expect"].append({"group": side, "reach": list(leave)})
    return (route_length + count * 2 * kind.radius) / kind.speed


def _centre(side: str) -> tuple[float, float]:
    return _CAMPS[side][0] + _CAMP / 2, _CAMPS[side][1] + _CAMP / 2


def _route_lengths(is_blocked: Mask, sides: list[str]) -> list[float]:
    """Returns the length of each army's shortest route, or an empty list if one has none."""
    ground = Ground(Terrain(np.where(is_blocked, Tile.ROCK, Tile.LAND).astype(np.uint8)))
    pather, radius, lengths = Pather(), max(BUILT_IN[name].radius for name in _TYPES), []
    for side in sides:
        route = pather.route(Query(ground, _centre(side), Rect(*_centre(_OPPOSITE[side])), radius))
        if route.outcome is not SearchOutcome.FOUND:
            return []
        lengths.append(float(np.hypot(*np.diff(route.waypoints, axis=0).T).sum()) / TILE)
    return lengths


def _town(rng: random.Random) -> Mask:
    """Returns houses of 2 to 5 tiles a side, which may touch and overlap."""
    is_blocked, share = np.zeros((SIDE, SIDE), bool), rng.uniform(_LEAST_BLOCKED, _MOST_BLOCKED)
    while is_blocked.mean() < share:
        x, y = rng.randrange(SIDE), rng.randrange(SIDE)
        is_blocked[y : y + rng.randint(2, 5), x : x + rng.randint(2, 5)] = True
    return is_blocked


def _forest(rng: random.Random) -> Mask:
    """Returns clumps of trees and single ones: the highest parts of blurred noise."""
    noise = np.array([rng.randrange(1000) for _ in range(SIDE * SIDE)]).reshape(SIDE, SIDE)
    for _ in range(rng.randint(1, 3)):
        for axis in (0, 1):
            noise = noise + np.roll(noise, 1, axis) + np.roll(noise, -1, axis)
    return np.asarray(noise > np.quantile(noise, 1 - rng.uniform(_LEAST_BLOCKED, _MOST_BLOCKED)))


def _piece(source: Ground, rng: random.Random) -> Mask:
    most = min(source.width, source.height) // SIDE
    if not most:
        raise InputError(f"this map is {source.width}×{source.height} tiles, and a piece is {SIDE}×{SIDE}")
    step = rng.randint(1, min(most, _MOST_SHRINKING))
    x, y = (rng.randint(0, side - SIDE * step) for side in (source.width, source.height))
    blocked = source.blocked[y : y + SIDE * step : step, x : x + SIDE * step : step]
    return np.asarray(blocked & source.walls_for(Domain.LAND, None) != 0)
