"""Surrounding: an attacker that finds others in its way goes round them to a free place beside a target.

A gatherer does the same at a building where others work.
`places.py` finds the way. The attacker's goal is then the next point of that way, and no longer its target. It keeps to
one side for as long as that side has a place, so that it does not dither between two.
"""

from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.sim.behaviours.arrival import has_stalled
from pathviz.sim.behaviours.places import (
    Approach,
    EdgeWalk,
    Objective,
    WayRound,
    approach,
    can_walk_straight,
    fighting_gap,
    has_rival,
    way_round,
)
from pathviz.sim.constants import (
    AT_BUILDING,
    ATTACK_RANGE,
    NO_PLACE_SECONDS,
    PLACE_LOOKAHEAD,
    SHARPEST_EDGE_TURN,
    WALK_BETWEEN_LOOKS,
)
from pathviz.sim.reasons import Why
from pathviz.sim.state import OrderKind, Phase, Unit, World
from pathviz.sim.units import goal_of, is_on_path, log, order_kind_of, restart_progress, start_journey
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import angle_of, length, times, within
from pathviz.world.geometry import TANGENT_MARGIN, Box, is_near, nearest_in


@inner
def is_at_turning_point(unit: Unit) -> bool:
    """True if a unit that is going round is about to reach its goal, and so needs the next."""
    return unit.round_side != 0 and within(unit.goal_x - unit.x, unit.goal_y - unit.y, unit.speed + 1)


@inner
def goes_round(world: World, unit: Unit, target: Unit) -> bool:
    """Keeps an attacker on its way to a free place. Returns False if it has no need of one, or there is none."""
    if target.phase == Phase.TRAVELLING:
        _stop_going_round(world, unit)
        return False
    reach, box = unit.radius + target.radius + fighting_gap(unit), Box(target.x, target.y, target.x, target.y)
    was_going_round = unit.round_side != 0
    way = _look_for_place(world, unit, Objective(box, reach, reach - ATTACK_RANGE // 2, target.group))
    if way.length != NONE:
        _head_for(world, unit, way, was_going_round)
    return unit.round_side != 0


@kernel
def go_round_workers(world: World) -> None:
    """Turns the aim of each gatherer that finds others at work in its way to a free place at the same building."""
    for i in range(len(world.units)):
        unit = world.units[i]
        if not is_on_path(unit) or order_kind_of(world, unit) != OrderKind.GATHER:
            continue
        box, was_going_round = goal_of(world, unit), unit.round_side != 0
        pause = unit.work_ticks if unit.stop == world.orders[unit.order].first_stop else unit.unload_ticks
        if pause == 0 or not (was_going_round or is_near(box, unit.x, unit.y, unit.radius + PLACE_LOOKAHEAD)):
            continue
        stand_off = unit.full_radius + 2 * TANGENT_MARGIN
        way = _look_for_place(world, unit, Objective(box, unit.radius + AT_BUILDING, stand_off, NONE))
        if way.length != NONE:
            _move_goal(world, unit, way)
        if unit.round_side != 0:
            unit.aim_x, unit.aim_y, unit.is_in_lane = unit.goal_x, unit.goal_y, False
        elif was_going_round:
            unit.goal_x, unit.goal_y = (box.left + box.right) // 2, (box.top + box.bottom) // 2


@inner
def _look_for_place(world: World, unit: Unit, target: Objective) -> WayRound:
    """Sets `unit.round_side`, and returns the way on, if it is time to look and the unit has a place to go round to."""
    now, params, way = world.now[0], world.params[0], WayRound(NONE, 0, 0)
    is_held_up = unit.round_side != 0 and has_stalled(world, unit)
    if params.surround_range and not is_held_up:
        if now.tick < unit.looks_at and not is_at_turning_point(unit):
            return way
        unit.looks_at = now.tick + params.sight_interval
        start = approach(world, unit, target, unit.x, unit.y)
        side, way = _way_on(world, unit, target, start)
        if way.length != NONE:
            if unit.round_side == 0 and not start.is_in_range:
                log(world, unit, EventKind.REPATH, Why.GOES_ROUND, start.stopped_by)
            unit.round_side = side
            unit.looks_at = max(unit.looks_at, now.tick + times(way.length // unit.speed, WALK_BETWEEN_LOOKS))
            return way
        is_held_up = start.stopped_by != NONE or unit.phase == Phase.STALLED
    if is_held_up:
        unit.looks_at = now.tick + NO_PLACE_SECONDS * now.second + unit.id % now.second
    _stop_going_round(world, unit)
    return way


@inner
def _way_on(world: World, unit: Unit, target: Objective, start: Approach) -> tuple[int, WayRound]:
    """Returns a side and the way to a place. There is no way if nothing is in the unit's way, or no place is free."""
    side, way = unit.round_side if unit.round_side else 1, WayRound(NONE, 0, 0)
    if start.is_in_range and unit.round_side == 0 and unit.phase != Phase.STALLED:
        return side, way
    if start.is_in_range and not has_rival(world, unit, start.x, start.y):
        return side, WayRound(0, start.x, start.y)
    if unit.round_side != 0 and can_walk_straight(world, unit, target, unit.goal_x, unit.goal_y):
        # Going on from its goal, it never turns back for a tight place that an earlier walk missed.
        angle = angle_of(unit.goal_x - unit.x, unit.goal_y - unit.y)
        goal = EdgeWalk(unit.goal_x, unit.goal_y, angle, side, SHARPEST_EDGE_TURN)
        way = way_round(world, unit, target, goal, world.params[0].surround_range)
    if way.length == NONE and (start.stopped_by != NONE or start.is_in_range):
        return _choose_side(world, unit, target, start, side)
    return side, way


@inner
def _choose_side(world: World, unit: Unit, target: Objective, start: Approach, side: int) -> tuple[int, WayRound]:
    """Returns the side that the unit has taken if that still has a place, or else the side with the nearer one."""
    x, y = nearest_in(target.box, start.x, start.y)
    angle, limit = angle_of(x - start.x, y - start.y), world.params[0].surround_range
    way = way_round(world, unit, target, EdgeWalk(start.x, start.y, angle, side, 0), limit)
    if way.length != NONE and unit.round_side != 0:
        return side, way
    limit = limit if way.length == NONE else way.length
    other_way = way_round(world, unit, target, EdgeWalk(start.x, start.y, angle, -side, 0), limit)
    return (side, way) if other_way.length == NONE else (-side, other_way)


@inner
def _head_for(world: World, unit: Unit, way: WayRound, was_going_round: bool) -> None:
    """Makes a point in plain sight an attacker's goal. Its path is renewed only when that ends far from the point."""
    if is_on_path(unit) and unit.waypoint == unit.path_last and not (unit.avoid_range or unit.falls_short):
        _move_goal(world, unit, way)
        end = world.waypoints[unit.path_last]
        if unit.requested_at == NONE and not within(end.x - way.x, end.y - way.y, 2 * PLACE_LOOKAHEAD):
            unit.requested_at = world.now[0].tick
    elif unit.phase != Phase.TRAVELLING or unit.requested_at == NONE or not was_going_round:
        start_journey(world, unit, way.x, way.y)


@inner
def _move_goal(world: World, unit: Unit, way: WayRound) -> None:
    if unit.slow_ticks == 0 and length(way.x - unit.goal_x, way.y - unit.goal_y) >= unit.speed:
        restart_progress(world, unit)  # the distance to a goal that moves on says nothing of progress
    unit.goal_x, unit.goal_y = unit.aim_x, unit.aim_y = way.x, way.y


@inner
def _stop_going_round(world: World, unit: Unit) -> None:
    if unit.round_side != 0 and not has_stalled(world, unit):
        restart_progress(world, unit)
    unit.round_side = 0
