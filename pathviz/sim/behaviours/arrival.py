"""Arriving: a unit stops on its goal or beside those that are there, and goes back if it is displaced."""

from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.sim.behaviours.following import is_at_path_end, point_tolerance
from pathviz.sim.constants import (
    CROWD_SPREAD,
    DISPLACED,
    NEARLY_BACK,
    PUSHING_PATIENCE_TIMES,
    PUSHING_RETURNS,
    SETTLED_SECONDS,
    STALLED_TOUCHING,
    TOUCHING,
)
from pathviz.sim.reasons import Why
from pathviz.sim.state import Order, OrderKind, Phase, Place, Unit, World
from pathviz.sim.units import is_standing, order_kind_of, report, set_phase, start_journey
from pathviz.timeline.frames import State
from pathviz.world.fixed import isqrt, times, within
from pathviz.world.obstructions import circles_near


@inner
def crowd_radius(area: int) -> int:
    """Returns the radius of a loosely packed crowd, given the sum of its units' radius²."""
    return times(isqrt(area), CROWD_SPREAD)


@inner
def crowd_of(world: World, unit: Unit) -> Order:
    """Returns the order that holds what is known of the unit's crowd."""
    crowd: Order = world.orders[world.orders[unit.order].rally]
    return crowd


@inner
def falls_short(world: World, unit: Unit) -> bool:
    """True if the unit's path, or the crowd in which it has a place, ends short of a goal that cannot be reached."""
    return unit.falls_short != 0 or (unit.place != Place.NO and crowd_of(world, unit).falls_short != 0)


@inner
def count_arrivals(world: World) -> None:
    for i in range(len(world.orders)):
        world.orders[i].arrived_area = 0
    for i in range(len(world.units)):
        unit = world.units[i]
        if unit.has_arrived and unit.phase != Phase.GONE:
            crowd_of(world, unit).arrived_area += unit.radius * unit.radius


@inner
def rests_at_goal_of(world: World, other: Unit, unit: Unit) -> bool:
    """True if `other` has come to rest at the goal that `unit` is still going to."""
    same_rally = world.orders[other.order].rally == world.orders[unit.order].rally
    return other.has_arrived != 0 and other.phase == Phase.RESTING and same_rally and not unit.has_arrived


@inner
def has_stalled(world: World, unit: Unit) -> bool:
    return world.now[0].tick - unit.progressed_at >= world.params[0].arrival_patience


@inner
def arrive_if_there(world: World, unit: Unit) -> None:
    if is_at_path_end(world, unit, point_tolerance(world)):
        _rest(world, unit, Why.ARRIVED_NEAREST if falls_short(world, unit) else Why.ARRIVED, NONE)
        return
    stalled = has_stalled(world, unit)
    crowd = unit.radius + crowd_radius(crowd_of(world, unit).arrived_area)
    if not stalled and (unit.place != Place.NO or unit.remaining > crowd + 2 * unit.radius):
        return
    gap = STALLED_TOUCHING if stalled else TOUCHING
    for i in range(circles_near(world.obstructions, unit.x, unit.y, unit.radius + gap)):
        other = world.units[world.obstructions.found[i]]
        if rests_at_goal_of(world, other, unit):
            is_within = unit.remaining < max(crowd, unit.radius + other.radius + TOUCHING)
            there = stalled or is_within
            if there and other.place != Place.NO:
                unit.place = Place.TAKEN
        else:
            there = stalled and is_standing(other) and _occupies_goal(world, other, unit)
        if there:
            _rest(world, unit, Why.ARRIVED_IN_CROWD, other.id)
            return
    if stalled and is_at_path_end(world, unit, 2 * unit.radius):
        _rest(world, unit, Why.ARRIVED_NEAREST, NONE)


@inner
def _occupies_goal(world: World, other: Unit, unit: Unit) -> bool:
    end = world.waypoints[unit.path_last]
    is_on_it = within(other.x - end.x, other.y - end.y, other.radius + unit.radius)
    is_nearly_there = (unit.has_arrived | unit.falls_short | unit.clears_site) != 0 and unit.remaining < NEARLY_BACK
    return is_on_it or (is_nearly_there and not _can_still_push_back(world, other, unit))


@inner
def _can_still_push_back(world: World, other: Unit, unit: Unit) -> bool:
    """True if a unit that is going back has tried for only a little while to get past a friend that makes way."""
    params, stalled_for = world.params[0], world.now[0].tick - unit.progressed_at
    makes_way = other.phase == Phase.RESTING and other.team == unit.team and not wants_to_stay(world, other, unit)
    is_patient = stalled_for < PUSHING_PATIENCE_TIMES * params.arrival_patience
    return params.pushing != 0 and unit.has_arrived != 0 and makes_way and is_patient


@inner
def _rest(world: World, unit: Unit, why: int, other: int) -> None:
    set_phase(world, unit, Phase.RESTING)
    if order_kind_of(world, unit) != OrderKind.MOVE:  # it has only walked off a site
        report(world, unit, State.IDLE, Why.NO_ORDER, NONE)
        return
    unit.has_arrived, unit.goal_x, unit.goal_y = True, unit.x, unit.y
    report(world, unit, State.IDLE, why, other)


@inner
def go_back_if_displaced(world: World, unit: Unit) -> None:
    """Sends a displaced unit back to its place, once nobody has pushed it for a second."""
    now = world.now[0]
    if unit.nudged_at == now.tick - 1:
        unit.goal_x, unit.goal_y = unit.x, unit.y
    is_displaced = not within(unit.goal_x - unit.x, unit.goal_y - unit.y, DISPLACED)
    if unit.vx != 0 or unit.vy != 0:
        unit.progressed_at = now.tick
    elif now.tick - unit.progressed_at >= now.second and is_displaced:
        unit.choices += 1
        start_journey(world, unit, unit.goal_x, unit.goal_y)
    elif now.tick - unit.progressed_at >= SETTLED_SECONDS * now.second:
        unit.choices = 0


@inner
def wants_to_stay(world: World, other: Unit, unit: Unit) -> bool:
    """True if a resting friend refuses to make way, because `unit` would only take its place."""
    if order_kind_of(world, unit) != OrderKind.MOVE or unit.clears_site:
        return False
    on_its_goal = within(other.goal_x - unit.goal_x, other.goal_y - unit.goal_y, other.radius + unit.radius)
    if unit.has_arrived:  # in one crowd any place will do, but a unit with a goal of its own pushes its way back
        is_same_crowd = world.orders[other.order].rally == world.orders[unit.order].rally
        gives_up = is_same_crowd or on_its_goal or unit.choices > PUSHING_RETURNS
        return other.has_arrived != 0 and unit.remaining < NEARLY_BACK and gives_up
    has_its_place = other.has_arrived != 0 and on_its_goal and unit.remaining < NEARLY_BACK
    return has_its_place or rests_at_goal_of(world, other, unit)
