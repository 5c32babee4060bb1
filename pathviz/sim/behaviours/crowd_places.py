"""Places: a unit that nears a crowd's goal takes a place of its own there, and walks to that instead.

The first to come take the far side of the disc that the whole crowd will fill, so the last find room on the near side
and the crowd ends up centred. A unit whose way is closed after all chooses again from where it stands.
"""

from typing import NamedTuple

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Ints, Table
from pathviz.sim.behaviours.arrival import crowd_of, crowd_radius, rests_at_goal_of
from pathviz.sim.behaviours.crowd_layout import is_out_of_date, lay_out, room_from_centre
from pathviz.sim.behaviours.place_search import Ray, find_place, ray_count
from pathviz.sim.constants import (
    CHOOSING_RANGE,
    CHOOSING_TIME,
    CHOOSING_WORK,
    CHOOSING_WORK_A_UNIT,
    FLANK,
    FLANK_WORK,
    MOST_CHOICES,
    NEAR_CROWD,
    NEAR_FLANK,
    SIGHT_RADIUS,
    TOUCHING,
)
from pathviz.sim.reasons import Why
from pathviz.sim.state import Order, OrderKind, Phase, Place, Unit, World
from pathviz.sim.units import can_sweep, is_on_path, is_standing, log, order_kind_of, room_to_walk, start_journey
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import TILE, TURN, direction, length, scaled, times, turned, within
from pathviz.world.obstructions import circles_near

_ID_BITS = 22  # of an entry in the queue; the others are the unit's distance from the fill point


class _Members(NamedTuple):
    """The members of every crowd, as linked lists."""

    first: Ints  # by rally
    area: Ints
    size: Ints
    placed: Ints
    following: Ints  # by unit


def choose_places(world: World) -> None:
    if not world.params["centre_crowds"][0]:
        return
    queue, following = np.empty((2, len(world.units)), np.int64)
    members = _Members._make((*np.zeros((4, len(world.orders)), np.int64), following))
    if len(queue := queue[: _fill_queue(world, members, queue)]):
        queue.sort()
        _choose_in_turn(world, members, queue, Ray.table(TURN))


@kernel
def _fill_queue(world: World, members: _Members, queue: Ints) -> int:
    """Lays out the crowds that need it, and queues the units that are ready to choose. Returns how many."""
    _list_members(world, members)
    count = 0
    for rally in range(len(world.orders)):
        if members.size[rally] > 1:
            _update_layout(world, members, rally)
            crowd, i = world.orders[rally], members.first[rally]
            while i != NONE and crowd.radius:
                unit, i = world.units[i], members.following[i]
                if _is_ready(world, crowd, unit):
                    queue[count] = length(crowd.fill_x - unit.x, crowd.fill_y - unit.y) << _ID_BITS | unit.id
                    count += 1
    return count


@inner
def _list_members(world: World, members: _Members) -> None:
    members.first[:] = NONE
    for i in range(len(world.units)):
        unit = world.units[i]
        if order_kind_of(world, unit) == OrderKind.MOVE and _is_member(world, unit):
            rally = world.orders[unit.order].rally
            members.following[i], members.first[rally] = members.first[rally], i
            members.area[rally] += unit.full_radius**2
            members.size[rally] += 1
            members.placed[rally] += unit.place != Place.NO


@inner
def _is_member(world: World, unit: Unit) -> bool:
    """True if the unit is in a crowd, or has an open way to one. A unit that will leave the map needs no place."""
    stop = world.stops[unit.stop]
    is_coming = unit.phase == Phase.TRAVELLING and unit.goal_x == stop.left and unit.goal_y == stop.top
    is_there = unit.phase != Phase.GONE and (unit.has_arrived != 0 or unit.place != Place.NO)
    return ((is_coming and not unit.is_barred) or is_there) and not world.groups[unit.group].leaves


@inner
def _update_layout(world: World, members: _Members, rally: int) -> None:
    """Lays the crowd out when its first unit comes near, and again if its size has changed when another does."""
    crowd, area, i = world.orders[rally], members.area[rally], members.first[rally]
    if not members.placed[rally] and world.now[0].tick >= crowd.laid_out_until:
        crowd.radius = 0
    radius = max(crowd.radius, crowd_radius(area))
    while i != NONE:
        unit, i = world.units[i], members.following[i]
        if _is_approaching(unit, radius):
            if crowd.radius == 0 or is_out_of_date(crowd, area, unit):
                lay_out(world, crowd, area, unit, members.first[rally], members.following)
                crowd.laid_out_until = world.now[0].tick + world.now[0].second
            return


@inner
def _is_approaching(unit: Unit, radius: int) -> bool:
    """True if the unit has no place, and is near the disc on the last leg of its path."""
    is_coming = unit.place == Place.NO and is_on_path(unit) and not (unit.has_arrived or unit.is_barred)
    is_last_leg = unit.waypoint == unit.path_last and not unit.ends_early
    return is_coming and is_last_leg and unit.remaining < radius + CHOOSING_RANGE


@inner
def _is_ready(world: World, crowd: Order, unit: Unit) -> bool:
    now = world.now[0]
    if now.tick < unit.chooses_at or unit.choices >= MOST_CHOICES or unit.clears_site:
        return False
    if unit.place == Place.WANTED:
        return True
    if unit.place == Place.TAKEN:
        is_held_up = is_on_path(unit) and now.tick - unit.progressed_at >= times(now.second, CHOOSING_TIME)
        return is_held_up and not unit.has_arrived and _touches_standing_unit(world, unit)
    if not _is_approaching(unit, crowd.radius):
        return False
    end = world.waypoints[unit.path_last]
    return within(end.x - crowd.centre_x, end.y - crowd.centre_y, TILE + world.params[0].same_goal_range)


@inner
def _touches_standing_unit(world: World, unit: Unit) -> bool:
    for i in range(circles_near(world.obstructions, unit.x, unit.y, unit.radius + TOUCHING)):
        if is_standing(world.units[world.obstructions.found[i]]):
            return True
    return False


@inner
def _is_near_crowd(world: World, unit: Unit) -> bool:
    for i in range(circles_near(world.obstructions, unit.x, unit.y, unit.radius + NEAR_CROWD)):
        if rests_at_goal_of(world, world.units[world.obstructions.found[i]], unit):
            return True
    return False


@inner
def _sees_flanks(world: World, crowd: Order, unit: Unit) -> bool:
    """True if the unit sees both sides of the disc. From outside a door it would fill only the strip that it sees."""
    for angle in (-NEAR_FLANK, NEAR_FLANK, -TURN // 4, TURN // 4):
        if not _sees_rim(world, crowd, unit, angle):
            return False
    return True


@inner
def _sees_rim(world: World, crowd: Order, unit: Unit, angle: int) -> bool:
    """True if the unit sees the edge of the disc's ground at an angle to its heading, and has room to go there."""
    x, y = crowd.centre_x - unit.x, crowd.centre_y - unit.y
    ux, uy = direction(x, y)
    ux, uy = turned(ux, uy, angle)
    dx, dy = scaled(ux, uy, times(room_from_centre(world, crowd, unit, ux, uy, crowd.radius), FLANK))
    (ux, uy), first_steps = direction(x + dx, y + dy), min(length(x + dx, y + dy) // 2, TILE)
    has_room = room_to_walk(world, unit, ux, uy, first_steps) == first_steps
    return has_room and can_sweep(world, unit, SIGHT_RADIUS, x + dx, y + dy)


@kernel
def _choose_in_turn(world: World, members: _Members, queue: Ints, rays: Table[Ray]) -> None:
    """Lets units choose, from the front, until the tick's work is spent. A choice looks at every member of a crowd."""
    now, work = world.now[0], CHOOSING_WORK + CHOOSING_WORK_A_UNIT * len(world.units)
    for entry in queue:
        unit = world.units[entry & ((1 << _ID_BITS) - 1)]
        rally, crowd = world.orders[unit.order].rally, crowd_of(world, unit)
        if work < 0:
            return
        work -= FLANK_WORK * (1 + crowd.radius // TILE)
        can_wait = unit.place == Place.NO and unit.remaining > TILE
        if can_wait and not (_sees_flanks(world, crowd, unit) or _is_near_crowd(world, unit)):
            continue
        count = ray_count(crowd, unit)
        x, y = find_place(world, crowd, unit, members.first[rally], members.following, rays[:count])
        unit.chooses_at = now.tick + times(now.second, CHOOSING_TIME)
        if x != NONE:
            _take_place(world, unit, x, y)
        elif unit.place == Place.WANTED:
            unit.place = Place.TAKEN
        work -= count + members.size[rally]


@inner
def _take_place(world: World, unit: Unit, x: int, y: int) -> None:
    why = Why.TOOK_PLACE if unit.place == Place.NO else Why.MOVES_OVER if unit.place == Place.WANTED else Why.NEW_PLACE
    unit.place, unit.choices = Place.TAKEN, unit.choices + 1
    if unit.phase == Phase.RESTING and within(x - unit.x, y - unit.y, unit.radius // 2):
        return
    log(world, unit, EventKind.WAYPOINT, why, NONE)
    path, unit.has_arrived = unit.path, False
    start_journey(world, unit, x, y)
    unit.path = path  # it walks on until the new path comes
