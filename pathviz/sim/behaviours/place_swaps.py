"""Swapping places: two members of a crowd that are of one size swap if their ways cross, or one rests in the other's.

Each swap lowers the sum of the squared distances that members have left to walk, so swaps cannot go round in a circle.

    a \\ / B        a --> B              a --> (b) --> A        a --> B, b --> A
       X      =>                                          =>
    b / \\ A        b --> A
"""

from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.sim.constants import GRAZE, PLACE_GAP, SWAP_GAIN, SWAP_RANGE
from pathviz.sim.reasons import Why
from pathviz.sim.state import Phase, Place, Unit, World
from pathviz.sim.units import can_walk_to, is_due, is_on_path, log, restart_progress, start_journey
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import times
from pathviz.world.geometry import clears_point
from pathviz.world.obstructions import circles_near


@kernel
def swap_places(world: World) -> None:
    for i in range(len(world.units)):
        unit = world.units[i]
        if _walks_to_place(unit) and is_due(world, unit, world.params[0].sight_interval):
            partner = _best_partner(world, unit)
            if partner != NONE:
                _swap(world, unit, world.units[partner])


@inner
def _walks_to_place(unit: Unit) -> bool:
    is_last_leg = is_on_path(unit) and unit.waypoint == unit.path_last and unit.requested_at == NONE
    return unit.place == Place.TAKEN and is_last_leg and not (unit.has_arrived or unit.falls_short or unit.is_barred)


@inner
def _best_partner(world: World, unit: Unit) -> int:
    best, most = NONE, times(unit.full_radius**2, SWAP_GAIN)
    for i in range(circles_near(world.obstructions, unit.x, unit.y, unit.radius + SWAP_RANGE)):
        other = world.units[world.obstructions.found[i]]
        gain = (other.x - unit.x) * (unit.goal_x - other.goal_x) + (other.y - unit.y) * (unit.goal_y - other.goal_y)
        is_useful = gain > most and (_walks_to_place(other) or _rests_in_way(other, unit))
        if is_useful and _can_swap(world, unit, other):
            best, most = other.id, gain
    return best


@inner
def _can_swap(world: World, unit: Unit, other: Unit) -> bool:
    """True if the two are friends in one crowd, and each would fit in the other's place and can walk straight to it."""
    is_same_crowd = world.orders[other.order].rally == world.orders[unit.order].rally and other.team == unit.team
    if not is_same_crowd or abs(other.full_radius - unit.full_radius) > PLACE_GAP or other.walls != unit.walls:
        return False
    return can_walk_to(world, unit, other.goal_x, other.goal_y) and can_walk_to(world, other, unit.goal_x, unit.goal_y)


@inner
def _rests_in_way(other: Unit, unit: Unit) -> bool:
    reach = unit.radius + other.radius - times(unit.radius, GRAZE)
    is_clear = clears_point(other.x - unit.x, other.y - unit.y, unit.goal_x - unit.x, unit.goal_y - unit.y, reach)
    return other.phase == Phase.RESTING and other.place == Place.TAKEN and not is_clear


@inner
def _swap(world: World, unit: Unit, other: Unit) -> None:
    """Swaps the places and the paths to them. If `other` was resting it has no path to give, so `unit` asks for one."""
    x, y, path, first, last = other.goal_x, other.goal_y, other.path, other.path_first, other.path_last
    _follow(world, other, unit.goal_x, unit.goal_y, unit.path, unit.path_first, unit.path_last)
    if path == NONE:
        log(world, other, EventKind.YIELD, Why.MOVES_ON, unit.id)
        start_journey(world, unit, x, y)
    else:
        _follow(world, unit, x, y, path, first, last)


@inner
def _follow(world: World, unit: Unit, x: int, y: int, path: int, first: int, last: int) -> None:
    if unit.phase == Phase.RESTING:
        start_journey(world, unit, x, y)
    unit.goal_x, unit.goal_y, unit.has_arrived, unit.requested_at = x, y, False, NONE
    unit.path, unit.path_first, unit.path_last, unit.waypoint = path, first, last, last
    unit.aim_x, unit.aim_y = world.waypoints[last].x, world.waypoints[last].y
    restart_progress(world, unit)
