"""Finds the gates of a scenario that have rock or trees under them. A gate does not open the ground that it is on."""

from collections.abc import Iterable

import numpy as np

from pathviz.errors import quoted
from pathviz.records import Bytes
from pathviz.scenario.commands import Build, Command, Paint
from pathviz.scenario.scenario import Scenario
from pathviz.world.ground import Rect, Tile

WALLS = (Tile.ROCK, Tile.TREES)  # the tiles that no unit crosses


def overlap(one: Rect, other: Rect) -> Rect | None:
    """Returns the area that two rectangles share, or None if they share at most an edge."""
    left, top = max(one.x, other.x), max(one.y, other.y)
    right, bottom = min(one.x + one.width, other.x + other.width), min(one.y + one.height, other.y + other.height)
    return Rect(left, top, right - left, bottom - top) if left < right and top < bottom else None


def tiles_in(scenario: Scenario, rect: Rect, script: Iterable[Command]) -> Bytes:
    """Returns the tiles in a rectangle, after the painting in `script`. Tiles off the map are rock."""
    ground = scenario.ground
    tiles = np.full((int(rect.height), int(rect.width)), Tile.ROCK, np.uint8)

    def window(part: Rect, x: float, y: float) -> tuple[slice, slice]:
        return np.s_[
            int(part.y - y) : int(part.y - y) + int(part.height), int(part.x - x) : int(part.x - x) + int(part.width)
        ]

    if on_map := overlap(rect, Rect(0, 0, ground.width, ground.height)):
        tiles[window(on_map, rect.x, rect.y)] = ground.terrain.tiles[window(on_map, 0, 0)]
    for command in script:
        if isinstance(paint := command.action, Paint) and (part := overlap(rect, paint.rect)):
            tiles[window(part, rect.x, rect.y)] = paint.tile
    return tiles


def walled_gates(scenario: Scenario) -> dict[str, str]:
    """Returns a warning for each gate that is put on rock or trees which the script never clears, by its name."""
    ground = scenario.ground
    gates = [(Build(name, ground.buildings[name], teams), 0.0) for name, teams in ground.gates.items()]
    gates += [(one.action, one.time) for one in scenario.commands if isinstance(one.action, Build)]
    paints = [(one, one.action.tile) for one in scenario.commands if isinstance(one.action, Paint)]
    warnings = {}
    for gate, time in (pair for pair in gates if pair[0].passable_by):
        tiles = tiles_in(scenario, gate.rect, (one for one, tile in paints if one.time <= time or tile not in WALLS))
        if count := int(np.isin(tiles, WALLS).sum()):
            share = "it" if count == tiles.size else f"{count} of its {tiles.size} tiles"
            warnings[gate.name] = f"gate {quoted(gate.name)} has rock or trees under {share}, so no unit can pass there"
    return warnings
