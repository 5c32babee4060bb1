"""Crowds for the benchmarks. Each keeps its density at any number of units."""

from collections.abc import Iterable
from math import ceil, sqrt

import numpy as np

from pathviz.scenario.commands import Command, GiveOrder, Move, Patrol, Spawn, Task
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.unit_types import BUILT_IN
from pathviz.world.ground import Ground, Rect, Terrain, Tile

SQUAD, CROWD = 25, 250
_PLOT = 51  # tiles each way for a squad, which makes 10,000 units fill 1024×1024
_YARD = 64  # and for a crowd


def open_field(units: int, side: int = 0) -> Scenario:
    """Squads of 25 start a tile or two apart, and patrol to random places 60 tiles off. Their ways cross."""
    across = ceil(sqrt(units / SQUAD))
    side = side or across * _PLOT + 4
    random, groups = np.random.default_rng(1), []
    for number in range(units // SQUAD):
        home = (np.array(divmod(number, across)) + 0.5) * side / across
        angle = random.uniform(0, 2 * np.pi)
        (x, y), (far_x, far_y) = home.tolist(), (home + 60 * np.array([np.cos(angle), np.sin(angle)])).tolist()
        far = (min(max(far_x, 4), side - 4), min(max(far_y, 4), side - 4))
        groups.append((SQUAD, Rect(x - 4, y - 4, 8, 8), Patrol((far, (x, y)))))
    return _scenario("open", np.zeros((side, side), np.uint8), groups)


def gaps(units: int) -> Scenario:
    """Crowds of 250 each press through a gap two tiles wide."""
    tiles, corners = _yards(units)
    groups = []
    for x, y in corners:
        tiles[y : y + _YARD, x + 30 : x + 32] = Tile.ROCK
        tiles[y + 31 : y + 33, x + 30 : x + 32] = Tile.LAND
        groups.append((CROWD, Rect(x + 17, y + 23, 12, 18), Move((x + 55, y + 32))))
    return _scenario("gaps", tiles, groups)


def clashes(units: int) -> Scenario:
    """Pairs of crowds of 125 walk into each other."""
    tiles, corners = _yards(units)
    groups = [
        (CROWD // 2, Rect(x + left, y + 27, 10, 10), Move((x + goal, y + 32)))
        for x, y in corners
        for left, goal in ((21, 60), (33, 4))
    ]
    return _scenario("clashes", tiles, groups)


def _yards(units: int) -> tuple[np.ndarray, list[tuple[int, int]]]:
    across = ceil(sqrt(units / CROWD))
    corners = [(number % across * _YARD, number // across * _YARD) for number in range(units // CROWD)]
    return np.zeros((across * _YARD, across * _YARD), np.uint8), corners


def _scenario(name: str, tiles: np.ndarray, groups: Iterable[tuple[int, Rect, Task]]) -> Scenario:
    commands = []
    for number, (count, area, task) in enumerate(groups):
        commands.append(Command(Spawn(str(number), BUILT_IN["swordsman"], count, area=area)))
        commands.append(Command(GiveOrder(str(number), task)))
    return Scenario(name, Ground(Terrain(tiles)), commands=tuple(commands), duration=86_400)
