"""Cuts an opening in a wall for a gate, and closes the wall again when the gate leaves.

    #####   draw   ##G##   move   ###G#   remove   #####

The scenario has only the opening. What was cut away is kept beside it, as the painting that puts it back.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pathviz.app.features.editor.revisions import at_start, building_names
from pathviz.formats.scenario.rectangles import changed_areas
from pathviz.records import Bytes
from pathviz.scenario.commands import Action, Build, Demolish, Paint
from pathviz.scenario.gates import WALLS, overlap, tiles_in
from pathviz.scenario.scenario import Scenario
from pathviz.world.buildings import buildings_touching
from pathviz.world.ground import Ground, Rect, Tile

CutWalls = Mapping[str, tuple[Paint, ...]]  # by the name of the gate
_OPEN = (Tile.LAND, Tile.SHALLOWS, Tile.WATER)


def opening_for(scenario: Scenario, gate: Build, time: float = 0) -> list[Paint]:
    """Returns the painting that clears the wall under a gate. It lays the open tile that is commonest there."""
    if not gate.passable_by:
        return []
    around = _tiles_at(scenario, gate.rect.widened(1), time)
    tile, under = max(_OPEN, key=lambda one: int((around == one).sum())), around[1:-1, 1:-1]
    return _painting(gate.rect, under, np.where(np.isin(under, WALLS), tile, under))


def edited_at_start(scenario: Scenario, walls: CutWalls, *actions: Action) -> tuple[Scenario, CutWalls]:
    """Makes edits to the start, and keeps each gate's ground open."""
    walls = dict(walls)
    for action in actions:
        is_new = isinstance(action, Build) and action.name not in building_names(scenario)
        closing = walls.pop(action.name, ()) if isinstance(action, Demolish) else ()
        scenario = at_start(scenario, action, *closing)
        if isinstance(action, Build) and is_new:
            scenario, walls[action.name] = _cut(scenario, action)
        elif isinstance(action, Paint):
            ground = scenario.ground
            for name, rect in buildings_touching(ground.buildings, action.rect).items():
                if name in ground.gates and (part := overlap(rect, action.rect)):
                    walls[name] = (*walls.get(name, ()), Paint(part, action.tile))
                    scenario = at_start(scenario, *opening_for(scenario, Build(name, part, ground.gates[name])))
    return scenario, walls


def rebuilt(scenario: Scenario, walls: CutWalls, new: Build) -> tuple[Scenario, CutWalls]:
    """Gives a building of the start another rectangle or other teams."""
    scenario = at_start(scenario, *(walls.get(new.name) or _wall_left_behind(scenario, new)))
    ground = scenario.ground
    gates = {name: teams for name, teams in {**ground.gates, new.name: new.passable_by}.items() if teams}
    ground = Ground(ground.terrain, {**ground.buildings, new.name: new.rect}, gates)
    scenario, cut = _cut(replace(scenario, ground=ground), new)
    return scenario, {**walls, new.name: cut}


def _cut(scenario: Scenario, gate: Build) -> tuple[Scenario, tuple[Paint, ...]]:
    """Returns the scenario with the wall under a gate cleared, and the painting that puts the wall back."""
    opened = at_start(scenario, *opening_for(scenario, gate))
    return opened, tuple(_painting(gate.rect, _tiles_at(opened, gate.rect), _tiles_at(scenario, gate.rect)))


def _wall_left_behind(scenario: Scenario, new: Build) -> list[Paint]:
    """Returns the wall to close behind a gate whose opening the editor did not cut, such as one read from a file.

    That is done only if it stands between two walls, and it slides into them or gets narrower.
    """
    old = scenario.ground.buildings[new.name]
    if new.name not in scenario.ground.gates or new.rect == old:
        return []
    if overlap(old, new.rect) != new.rect and not opening_for(scenario, new):
        return []
    around = _tiles_at(scenario, old.widened(1))
    under = around[1:-1, 1:-1]
    for is_in_line, one_end, other_end in (
        (new.rect[0::2] == old[0::2], around[:1, 1:-1], around[-1:, 1:-1]),
        (new.rect[1::2] == old[1::2], around[1:-1, :1], around[1:-1, -1:]),
    ):
        if is_in_line and np.isin(one_end, WALLS).all() and np.isin(other_end, WALLS).all():
            return _painting(old, under, np.broadcast_to(one_end, under.shape))
    return []


def _tiles_at(scenario: Scenario, rect: Rect, time: float = 0) -> Bytes:
    return tiles_in(scenario, rect, (command for command in scenario.commands if command.time <= time))


def _painting(rect: Rect, before: Bytes, after: Bytes) -> list[Paint]:
    """Returns the painting that turns the tiles in a rectangle from the one grid into the other."""
    left, top = int(rect.x), int(rect.y)
    return [Paint(Rect(left + x, top + y, *size), Tile(tile)) for (x, y, *size), tile in changed_areas(before, after)]
