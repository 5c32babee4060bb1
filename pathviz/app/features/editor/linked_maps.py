"""Saves changes to a linked map as script entries at time 0, so that the scenario keeps its link.

Groups appear before the script runs. So this gives the same run only if each group starts alike on the linked map.
"""

from dataclasses import replace

import numpy as np

from pathviz.formats.scenario.rectangles import changed_areas
from pathviz.formats.scenario.round_trip import ScenarioSource
from pathviz.records import Array
from pathviz.scenario.commands import Action, Command, Demolish, Paint, SetHeight, Spawn
from pathviz.scenario.scenario import Scenario
from pathviz.world.ground import Ground, Rect, Terrain, Tile


def on_linked_map(scenario: Scenario, source: ScenarioSource) -> Scenario:
    """Returns a scenario that runs alike, and has as much of the source's linked ground as is possible."""
    edited, linked = scenario.ground, source.scenario.ground.terrain
    if not source.links or edited.terrain.tiles.shape != linked.tiles.shape:
        return scenario
    if scenario.is_only_a_map:  # another scenario may name it as its map, and would not run its script
        return scenario
    commands = {(one.action, one.time) for one in scenario.commands}
    earlier = [one.action for one in source.scenario.commands if not one.time and (one.action, 0) not in commands]
    ground, actions = edited, list[Action]()
    if "map" in source.links:
        unpainted = replace(edited, terrain=replace(edited.terrain, tiles=linked.tiles))
        removed = [name for name in source.linked_ground.buildings if name not in edited.buildings]
        for name in removed:
            gates = source.linked_ground.gates.get(name, frozenset())
            unpainted = unpainted.with_building(name, source.linked_ground.buildings[name], gates)
        arrivals = (one.action for one in scenario.commands if isinstance(one.action, Spawn) and not one.time)
        if all(_starts_alike(spawn, unpainted, edited) for spawn in arrivals):
            strokes = [(one.rect, int(one.tile)) for one in earlier if isinstance(one, Paint)]
            paints = _strokes(linked.tiles, edited.terrain.tiles, strokes)
            ground, actions = unpainted, [*map(Demolish, removed), *(Paint(rect, Tile(n)) for rect, n in paints)]
        elif "heights" not in source.links:
            return scenario
    if not source.has_height_rows:
        strokes = [(one.rect, one.level) for one in earlier if isinstance(one, SetHeight)]
        actions += [SetHeight(*one) for one in _strokes(_levels(linked), _levels(edited.terrain), strokes)]
        ground = replace(ground, terrain=replace(ground.terrain, levels=linked.levels))
    groups = [one for one in scenario.commands if isinstance(one.action, Spawn)]
    script = [one for one in scenario.commands if not isinstance(one.action, Spawn)]
    return replace(scenario, ground=ground, commands=(*groups, *map(Command, actions), *script))


def _levels(terrain: Terrain) -> Array:
    return np.zeros_like(terrain.tiles) if terrain.levels is None else terrain.levels


def _strokes(before: Array, after: Array, earlier: list[tuple[Rect, int]]) -> list[tuple[Rect, int]]:
    """Returns rectangles and values that turn one grid into the other. Earlier ones that are still right come first."""
    painted, strokes = before.copy(), []
    for rect, value in earlier:
        x, y, width, height = map(int, rect)
        if (after[y : y + height, x : x + width] == value).all():
            painted[y : y + height, x : x + width] = value
            strokes.append((rect, value))
    return strokes + changed_areas(painted, after)


def _starts_alike(spawn: Spawn, linked: Ground, edited: Ground) -> bool:
    """True if no tile within the group's reach blocks it on one ground and is open to it on the other."""
    radius, domain, team = spawn.type.radius, spawn.type.domain, str(spawn.team)
    for x, y, width, height in [spawn.area] if spawn.area else [Rect(*point) for point in spawn.at]:
        near = edited.tiles_under(Rect(x - radius, y - radius, width + 2 * radius, height + 2 * radius))
        before, after = (
            one.blocked_within(near) & np.uint16(one.walls_for(domain, team)) != 0 for one in (linked, edited)
        )
        # A unit with a fixed place is clear of every new wall, or the edit would have been refused.
        if (before != after).any() if spawn.area else (before & ~after).any():
            return False
    return True
