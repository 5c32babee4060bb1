"""Arriving: one unit stops on the goal, the rest pack round it, and any that is displaced goes back."""

from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.sim.behaviours.following import is_at_path_end, on_the_spot
from pathviz.sim.reasons import Why
from pathviz.sim.state import OrderKind, Phase, Unit, World
from pathviz.sim.units import enter, is_standing, report, set_out, verb_of
from pathviz.timeline.frames import State
from pathviz.world.fixed import HALF_TILE, TILE, isqrt, within
from pathviz.world.obstructions import circles_near

TOUCHING = TILE // 10
NEARLY_BACK = 2 * TILE  # this near its spot, a displaced unit pushes nobody to get there
_DISPLACED = TILE // 5


@inner
def crowd_radius(area: int) -> int:
    """How far a loosely packed crowd spreads, given the sum of its units' radius²."""
    return isqrt(area) * 6 // 5


@inner
def count_arrivals(world: World) -> None:
    for i in range(len(world.orders)):
        world.orders[i].arrived_area = 0
    for i in range(len(world.units)):
        unit = world.units[i]
        if unit.has_arrived and unit.phase != Phase.GONE:
            world.orders[world.orders[unit.order].rally].arrived_area += unit.radius * unit.radius


@inner
def is_settled_mate(world: World, other: Unit, unit: Unit) -> bool:
    """Whether the other has come to rest where this unit is going."""
    same_rally = world.orders[other.order].rally == world.orders[unit.order].rally
    return other.has_arrived != 0 and other.phase == Phase.RESTING and same_rally and not unit.has_arrived


@inner
def has_stalled(world: World, unit: Unit) -> bool:
    return world.now[0].tick - unit.progressed_at >= world.params[0].arrival_patience


@inner
def arrive_if_there(world: World, unit: Unit) -> None:
    if is_at_path_end(world, unit, on_the_spot(world)):
        _rest(world, unit, Why.ARRIVED_NEAREST if unit.falls_short else Why.ARRIVED, NONE)
        return
    stalled = has_stalled(world, unit)
    crowd = unit.radius + crowd_radius(world.orders[world.orders[unit.order].rally].arrived_area)
    if not stalled and unit.remaining > crowd + 2 * unit.radius:
        return
    for i in range(
        circles_near(world.obstructions, unit.x, unit.y, unit.radius + (HALF_TILE if stalled else TOUCHING))
    ):
        other = world.units[world.obstructions.found[i]]
        if is_settled_mate(world, other, unit):
            is_within = unit.remaining < max(crowd, unit.radius + other.radius + TOUCHING)
            there = is_within or (stalled and not _tries_harder(world, unit, crowd))
        else:
            there = stalled and is_standing(other) and _takes_the_spot(world, other, unit)
        if there:
            _rest(world, unit, Why.ARRIVED_IN_CROWD, other.id)
            return
    if stalled and is_at_path_end(world, unit, 2 * unit.radius):
        _rest(world, unit, Why.ARRIVED_NEAREST, NONE)


@inner
def _tries_harder(world: World, unit: Unit, crowd: int) -> bool:
    """Far outside the crowd. Or each that is briefly held up stops beside the last, in a line out of the gate."""
    params, stalled_for = world.params[0], world.now[0].tick - unit.progressed_at
    is_far = unit.remaining > crowd * 3 // 2 + 4 * unit.radius
    return params.centre_crowds != 0 and is_far and stalled_for < 3 * params.arrival_patience


@inner
def _takes_the_spot(world: World, other: Unit, unit: Unit) -> bool:
    end = world.waypoints[unit.path_last]
    is_on_it = within(other.x - end.x, other.y - end.y, other.radius + unit.radius)
    return is_on_it or ((unit.has_arrived != 0 or unit.falls_short != 0) and unit.remaining < NEARLY_BACK)


@inner
def _rest(world: World, unit: Unit, why: int, other: int) -> None:
    enter(world, unit, Phase.RESTING)
    unit.has_arrived, unit.goal_x, unit.goal_y = True, unit.x, unit.y
    report(world, unit, State.IDLE, why, other)


@inner
def go_back_if_displaced(world: World, unit: Unit) -> None:
    """Once it has been left in peace for a second."""
    now = world.now[0]
    if unit.nudged_at == now.tick - 1:
        unit.goal_x, unit.goal_y = unit.x, unit.y
    if unit.vx != 0 or unit.vy != 0:
        unit.progressed_at = now.tick
    elif now.tick - unit.progressed_at >= now.second and not within(
        unit.goal_x - unit.x, unit.goal_y - unit.y, _DISPLACED
    ):
        set_out(world, unit, unit.goal_x, unit.goal_y)


@inner
def wants_to_stay(world: World, other: Unit, unit: Unit) -> bool:
    """Whether a resting friend declines to make way for this unit, which would only take its place."""
    if verb_of(world, unit) != OrderKind.MOVE:
        return False
    if unit.has_arrived:
        return other.has_arrived != 0 and unit.remaining < NEARLY_BACK
    on_its_goal = within(other.goal_x - unit.goal_x, other.goal_y - unit.goal_y, other.radius + unit.radius)
    return is_settled_mate(world, other, unit) or (
        other.has_arrived != 0 and on_its_goal and unit.remaining < NEARLY_BACK
    )


@inner
def nudges_along(world: World, other: Unit, unit: Unit) -> bool:
    """A crowd arrives from one side and would pile up there. So those still outside it shift it onto its goal."""
    if not world.params[0].centre_crowds or not is_settled_mate(world, other, unit):
        return False
    crowd = crowd_radius(world.orders[world.orders[unit.order].rally].arrived_area)
    return unit.remaining > 4 * unit.radius + crowd * 4 // 3
