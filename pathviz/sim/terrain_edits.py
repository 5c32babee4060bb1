"""Changing the ground during a run, and starting new searches for the units whose paths are affected."""

import math
from dataclasses import replace

import numpy as np

from pathviz.errors import quoted
from pathviz.jit import inner, kernel
from pathviz.records import NONE, Ints
from pathviz.scenario.commands import InTheWayError, RefusedError
from pathviz.sim.behaviours.arrival import falls_short
from pathviz.sim.behaviours.orders import take_order
from pathviz.sim.behaviours.patrol_and_gather import head_for_stop
from pathviz.sim.constants import WORTH_A_SEARCH
from pathviz.sim.ground_layers import slopes_of
from pathviz.sim.reasons import Why
from pathviz.sim.simulation import Simulation
from pathviz.sim.state import OrderKind, Phase, Place, Unit, World
from pathviz.sim.units import goal_of, is_on_path, log, order_kind_of, start_journey
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import TILE, length
from pathviz.world.geometry import Box, is_near
from pathviz.world.ground import BLOCKS, Domain, Ground, Rect, Tile
from pathviz.world.passability import can_move


def standing_building(sim: Simulation, name: str) -> Rect:
    if name not in sim.ground.buildings:
        raise RefusedError(f"no building {quoted(name)} is standing")
    return sim.ground.buildings[name]


def build(sim: Simulation, name: str, rect: Rect, passable_by: frozenset[str]) -> None:
    if name in sim.ground.buildings:
        raise RefusedError(f"{quoted(name)} is already standing")
    _refuse_over_units(sim, rect, Domain.LAND | Domain.WATER, quoted(name))
    sim.set_ground(sim.ground.with_building(name, rect, passable_by), rect)
    _reconsider_paths(sim, rect, has_opened=False)


def demolish(sim: Simulation, name: str) -> None:
    rect = standing_building(sim, name)
    sim.set_ground(sim.ground.without_building(name), rect)
    gatherers = np.empty(len(sim.world.units), np.int64)
    take_order(sim.world, gatherers[: _find_gatherers(sim.world, rect.box, gatherers)], 0, int(Why.BUILDING_GONE))
    _reconsider_paths(sim, rect, has_opened=True)


def paint(sim: Simulation, rect: Rect, tile: Tile) -> None:
    before, after = sim.ground, painted(sim.ground, rect, tile)
    _refuse_over_units(sim, rect := Rect(*map(int, rect)), int(BLOCKS[tile]), tile.name.lower())
    sim.set_ground(after, rect)
    _reconsider_paths(sim, rect, bool((BLOCKS[before.terrain.tiles[_window(before, rect)]] & ~BLOCKS[tile]).any()))


def set_height(sim: Simulation, rect: Rect, level: int) -> None:
    """Sets the height of some tiles. Heights affect only speeds, so every path stays valid."""
    sim.set_ground(levelled(sim.ground, rect, level), rect)
    sim.world = sim.world._replace(slopes=slopes_of(sim.ground.terrain))


def painted(ground: Ground, rect: Rect, tile: Tile) -> Ground:
    tiles = ground.terrain.tiles.copy()
    tiles[_window(ground, rect)] = tile
    return replace(ground, terrain=replace(ground.terrain, tiles=tiles))


def levelled(ground: Ground, rect: Rect, level: int) -> Ground:
    terrain = ground.terrain
    levels = np.zeros_like(terrain.tiles) if terrain.levels is None else terrain.levels.copy()
    levels[_window(ground, rect)] = level
    return replace(ground, terrain=replace(terrain, levels=levels if levels.any() else None))


def _window(ground: Ground, rect: Rect) -> tuple[slice, slice]:
    x, y, width, height = map(int, rect)
    if not (ground.contains(x, y) and ground.contains(x + width, y + height) and min(width, height) > 0):
        raise RefusedError("those tiles are not all on the map")
    return slice(y, y + height), slice(x, x + width)


def _refuse_over_units(sim: Simulation, rect: Rect, domains: int, what: str) -> None:
    if (under := _first_under(sim.world, rect.box, int(domains))) != NONE:
        raise InTheWayError(f"{what} would stand on top of unit #{under}")


@kernel
def _first_under(world: World, box: Box, domains: int) -> int:
    for i in range(len(world.units)):
        unit = world.units[i]
        if is_near(box, unit.x, unit.y, unit.full_radius) and unit.domain & domains and unit.phase != Phase.GONE:
            return i
    return NONE


@kernel
def _find_gatherers(world: World, building: Box, found: Ints) -> int:
    """Fills `found` with the units that work or unload at a building, and returns how many."""
    count = 0
    for i in range(len(world.units)):
        order = world.orders[world.units[i].order]
        is_gatherer = order.verb == OrderKind.GATHER and world.units[i].phase != Phase.GONE
        for number in range(order.stops if is_gatherer else 0):
            stop = world.stops[order.first_stop + number]
            if Box(stop.left, stop.top, stop.right, stop.bottom) == building:
                found[count] = i
                count += 1
                break
    return count


def _reconsider_paths(sim: Simulation, changed: Rect, has_opened: bool) -> None:
    left, top, right, bottom = sim.ground.tiles_under(changed)
    box = Box(left * TILE, top * TILE, (right + 1) * TILE, (bottom + 1) * TILE)
    _request_new_paths(sim.world, box, has_opened, math.ceil(sim.ground.terrain.cost_ratio))


@kernel
def _request_new_paths(world: World, changed: Box, has_opened: bool, cost_ratio: int) -> None:
    """Requests a new path for each unit whose path a new wall cuts, or that a new opening may help."""
    for i in range(len(world.units)):
        unit = world.units[i]
        is_going = is_on_path(unit) and not unit.has_arrived
        has_stopped_short = falls_short(world, unit) and unit.phase == Phase.RESTING
        is_cut = is_going and _is_cut(world, unit, changed)
        if unit.place != Place.NO and (is_cut or (has_opened and falls_short(world, unit))):
            unit.has_arrived = False
            head_for_stop(world, unit, unit.stop)
        elif is_cut or (
            has_opened and (unit.phase == Phase.STALLED or (is_going and _may_gain(world, unit, changed, cost_ratio)))
        ):
            start_journey(world, unit, unit.goal_x, unit.goal_y)
        elif has_opened and has_stopped_short and order_kind_of(world, unit) == OrderKind.MOVE:
            unit.has_arrived = False
            head_for_stop(world, unit, unit.stop)
        else:
            continue
        log(world, unit, EventKind.REPATH, Why.GROUND_CHANGED, NONE)


@inner
def _is_cut(world: World, unit: Unit, changed: Box) -> bool:
    x, y, radius = unit.x, unit.y, unit.full_radius
    for i in range(unit.waypoint, unit.path_last + 1):
        end = world.waypoints[i]
        leg = Box(min(x, end.x), min(y, end.y), max(x, end.x), max(y, end.y))
        if _gap(leg, changed) <= radius and not can_move(
            world.obstructions.blocked, unit.walls, radius, x, y, end.x - x, end.y - y
        ):
            return True
        x, y = end.x, end.y
    return False


@inner
def _may_gain(world: World, unit: Unit, opening: Box, cost_ratio: int) -> bool:
    """True if a path through the opening could be better. The straight lines to it and on from it are the bound."""
    if unit.falls_short or unit.ends_early or unit.is_barred:
        return True
    here, goal = Box(unit.x, unit.y, unit.x, unit.y), goal_of(world, unit)
    through = _gap(here, opening) + _gap(opening, goal) - 2 * (unit.full_radius + TILE)
    return max(through, _gap(here, goal)) + WORTH_A_SEARCH < unit.remaining * cost_ratio


@inner
def _gap(one: Box, other: Box) -> int:
    across = max(one.left - other.right, other.left - one.right, 0)
    return length(across, max(one.top - other.bottom, other.top - one.bottom, 0))
