"""Arriving: one unit stops on the goal, the rest pack round it, and any that is displaced goes back."""

from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.sim.behaviours.following import is_at_path_end, point_tolerance
from pathviz.sim.constants import (
    CROWD_MARGIN,
    CROWD_SPREAD,
    DISPLACED,
    FAR_FROM_CROWD,
    FAR_PATIENCE_TIMES,
    NEARLY_BACK,
    NUDGING_RANGE,
    STALLED_TOUCHING,
    TOUCHING,
)
from pathviz.sim.reasons import Why
from pathviz.sim.state import OrderKind, Phase, Unit, World
from pathviz.sim.units import is_standing, order_kind_of, report, set_phase, start_journey
from pathviz.timeline.frames import State
from pathviz.world.fixed import isqrt, times, within
from pathviz.world.obstructions import circles_near


@inner
def crowd_radius(area: int) -> int:
    """Returns the radius of a loosely packed crowd, given the sum of its units' radius²."""
    return times(isqrt(area), CROWD_SPREAD)


@inner
def count_arrivals(world: World) -> None:
    for i in range(len(world.orders)):
        world.orders[i].arrived_area = 0
    for i in range(len(world.units)):
        unit = world.units[i]
        if unit.has_arrived and unit.phase != Phase.GONE:
            world.orders[world.orders[unit.order].rally].arrived_area += unit.radius * unit.radius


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
        _rest(world, unit, Why.ARRIVED_NEAREST if unit.falls_short else Why.ARRIVED, NONE)
        return
    stalled = has_stalled(world, unit)
    crowd = unit.radius + crowd_radius(world.orders[world.orders[unit.order].rally].arrived_area)
    if not stalled and unit.remaining > crowd + 2 * unit.radius:
        return
    gap = STALLED_TOUCHING if stalled else TOUCHING
    for i in range(circles_near(world.obstructions, unit.x, unit.y, unit.radius + gap)):
        other = world.units[world.obstructions.found[i]]
        if rests_at_goal_of(world, other, unit):
            is_within = unit.remaining < max(crowd, unit.radius + other.radius + TOUCHING)
            there = is_within or (stalled and not _keeps_trying(world, unit, crowd))
        else:
            there = stalled and is_standing(other) and _occupies_goal(world, other, unit)
        if there:
            _rest(world, unit, Why.ARRIVED_IN_CROWD, other.id)
            return
    if stalled and is_at_path_end(world, unit, 2 * unit.radius):
        _rest(world, unit, Why.ARRIVED_NEAREST, NONE)


@inner
def _keeps_trying(world: World, unit: Unit, crowd: int) -> bool:
    """True if a stalled unit is too far from the crowd to stop yet. Otherwise units would stop in a long line."""
    params, stalled_for = world.params[0], world.now[0].tick - unit.progressed_at
    is_far = unit.remaining > times(crowd, FAR_FROM_CROWD) + CROWD_MARGIN * unit.radius
    return params.centre_crowds != 0 and is_far and stalled_for < FAR_PATIENCE_TIMES * params.arrival_patience


@inner
def _occupies_goal(world: World, other: Unit, unit: Unit) -> bool:
    end = world.waypoints[unit.path_last]
    is_on_it = within(other.x - end.x, other.y - end.y, other.radius + unit.radius)
    return is_on_it or ((unit.has_arrived != 0 or unit.falls_short != 0) and unit.remaining < NEARLY_BACK)


@inner
def _rest(world: World, unit: Unit, why: int, other: int) -> None:
    set_phase(world, unit, Phase.RESTING)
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
        start_journey(world, unit, unit.goal_x, unit.goal_y)


@inner
def wants_to_stay(world: World, other: Unit, unit: Unit) -> bool:
    """True if a resting friend refuses to make way, because `unit` would only take its place."""
    if order_kind_of(world, unit) != OrderKind.MOVE:
        return False
    if unit.has_arrived:
        return other.has_arrived != 0 and unit.remaining < NEARLY_BACK
    on_its_goal = within(other.goal_x - unit.goal_x, other.goal_y - unit.goal_y, other.radius + unit.radius)
    has_its_place = other.has_arrived != 0 and on_its_goal and unit.remaining < NEARLY_BACK
    return has_its_place or rests_at_goal_of(world, other, unit)


@inner
def can_nudge(world: World, other: Unit, unit: Unit) -> bool:
    """True if a latecomer may push an arrived unit on. Otherwise a crowd piles up on the side that it came from."""
    if not world.params[0].centre_crowds or not rests_at_goal_of(world, other, unit):
        return False
    crowd = crowd_radius(world.orders[world.orders[unit.order].rally].arrived_area)
    return unit.remaining > times(crowd, NUDGING_RANGE) + CROWD_MARGIN * unit.radius
