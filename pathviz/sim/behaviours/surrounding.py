"""Surrounding: an attacker that finds others in its way goes round them to a free place beside a target.

`places.py` finds the way. The attacker's goal is then the next point of that way, and no longer its target. It keeps to
one side for as long as that side has a place, so that it does not dither between two.
"""

from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.sim.behaviours.arrival import has_stalled
from pathviz.sim.behaviours.places import (
    Approach,
    EdgeWalk,
    WayRound,
    approach,
    can_walk_straight,
    has_rival,
    way_round,
)
from pathviz.sim.constants import NO_PLACE_SECONDS, PLACE_LOOKAHEAD, SHARPEST_EDGE_TURN
from pathviz.sim.reasons import Why
from pathviz.sim.state import Phase, Unit, World
from pathviz.sim.units import is_on_path, log, restart_progress, start_journey
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import angle_of, length, within


@inner
def is_at_turning_point(unit: Unit) -> bool:
    """True if a unit that is going round is about to reach its goal, and so needs the next."""
    return unit.round_side != 0 and within(unit.goal_x - unit.x, unit.goal_y - unit.y, unit.speed + 1)


@inner
def goes_round(world: World, unit: Unit, target: Unit) -> bool:
    """Keeps an attacker on its way to a free place. Returns False if it has no need of one, or there is none."""
    now, params = world.now[0], world.params[0]
    if params.surround_range == 0 or target.phase == Phase.TRAVELLING:
        return _stop_going_round(world, unit)
    is_held_up = unit.round_side != 0 and has_stalled(world, unit)
    if not is_held_up:
        if now.tick < unit.looks_at and not is_at_turning_point(unit):
            return unit.round_side != 0
        unit.looks_at = now.tick + params.sight_interval
        start = approach(world, unit, target, unit.x, unit.y)
        if _heads_for_place(world, unit, target, start):
            return True
        if start.stopped_by == NONE and unit.phase != Phase.STALLED:
            return _stop_going_round(world, unit)
    unit.looks_at = now.tick + NO_PLACE_SECONDS * now.second + unit.id % now.second
    return _stop_going_round(world, unit)


@inner
def _heads_for_place(world: World, unit: Unit, target: Unit, start: Approach) -> bool:
    """Sends the unit on towards a place, and returns True, unless nothing is in its way or there is no place."""
    limit, side = world.params[0].surround_range, unit.round_side if unit.round_side else 1
    if start.is_in_range and unit.round_side == 0 and unit.phase != Phase.STALLED:
        return False
    if start.is_in_range and not has_rival(world, unit, start.x, start.y):
        _head_for(world, unit, start.x, start.y, side)
        return True
    way = WayRound(NONE, 0, 0)
    if unit.round_side != 0 and can_walk_straight(world, unit, target, unit.goal_x, unit.goal_y):
        # Going on from its goal, it never turns back for a tight place that an earlier walk missed.
        angle = angle_of(unit.goal_x - unit.x, unit.goal_y - unit.y)
        way = way_round(world, unit, target, EdgeWalk(unit.goal_x, unit.goal_y, angle, side, SHARPEST_EDGE_TURN), limit)
    if way.length == NONE and (start.stopped_by != NONE or start.is_in_range):
        side, way = _choose_side(world, unit, target, start, side)
    if way.length == NONE:
        return False
    if unit.round_side == 0:
        log(world, unit, EventKind.REPATH, Why.GOES_ROUND, start.stopped_by)
    _head_for(world, unit, way.x, way.y, side)
    return True


@inner
def _choose_side(world: World, unit: Unit, target: Unit, start: Approach, side: int) -> tuple[int, WayRound]:
    """Returns the side that the unit has taken if that still has a place, or else the side with the nearer one."""
    angle, limit = angle_of(target.x - start.x, target.y - start.y), world.params[0].surround_range
    way = way_round(world, unit, target, EdgeWalk(start.x, start.y, angle, side, 0), limit)
    if way.length != NONE and unit.round_side != 0:
        return side, way
    limit = limit if way.length == NONE else way.length
    other_way = way_round(world, unit, target, EdgeWalk(start.x, start.y, angle, -side, 0), limit)
    return (side, way) if other_way.length == NONE else (-side, other_way)


@inner
def _head_for(world: World, unit: Unit, x: int, y: int, side: int) -> None:
    """Makes a point in plain sight the unit's goal. Its path is renewed only when that ends far from the point."""
    if is_on_path(unit) and unit.waypoint == unit.path_last and not (unit.avoid_range or unit.falls_short):
        if unit.slow_ticks == 0 and length(x - unit.goal_x, y - unit.goal_y) >= unit.speed:
            restart_progress(world, unit)  # the distance to a goal that moves on says nothing of progress
        unit.goal_x, unit.goal_y = unit.aim_x, unit.aim_y = x, y
        end = world.waypoints[unit.path_last]
        if unit.requested_at == NONE and not within(end.x - x, end.y - y, 2 * PLACE_LOOKAHEAD):
            unit.requested_at = world.now[0].tick
    elif unit.phase != Phase.TRAVELLING or unit.requested_at == NONE or unit.round_side == 0:
        start_journey(world, unit, x, y)
    unit.round_side = side


@inner
def _stop_going_round(world: World, unit: Unit) -> bool:
    if unit.round_side != 0 and not has_stalled(world, unit):
        restart_progress(world, unit)
    unit.round_side = 0
    return False
