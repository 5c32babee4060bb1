"""Attacking: chase the nearest unit of a group, and stand facing it once it is in range."""

from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.sim.behaviours.arrival import has_stalled
from pathviz.sim.behaviours.following import is_at_path_end
from pathviz.sim.behaviours.pace import follows_target
from pathviz.sim.behaviours.places import fighting_gap
from pathviz.sim.behaviours.surrounding import goes_round, is_at_turning_point
from pathviz.sim.constants import (
    ATTACK_RANGE,
    ATTACK_RETRY_SECONDS,
    CHASE_RANGE,
    RETARGET_TIME,
    STALE_PATH,
    STALLED_TOUCHING,
)
from pathviz.sim.reasons import Why
from pathviz.sim.state import Phase, Unit, World
from pathviz.sim.units import FAR, give_up_order, is_beside, is_due, report, restart_progress, set_phase, start_journey
from pathviz.timeline.frames import State
from pathviz.world.fixed import HALF_TILE, TILE, times, within
from pathviz.world.obstructions import circles_near


@inner
def attack(world: World, unit: Unit) -> None:
    interval = times(world.now[0].second, RETARGET_TIME)
    has_no_target = unit.target == NONE or world.units[unit.target].phase == Phase.GONE
    if has_no_target or unit.phase != Phase.TRAVELLING:
        unit.round_side, unit.keeps_pace = 0, False
    if has_no_target or is_due(world, unit, interval) or is_at_turning_point(unit):
        _choose_target(world, unit)
    if unit.target == NONE:
        return
    target = world.units[unit.target]
    gap = fighting_gap(unit) + (CHASE_RANGE - ATTACK_RANGE if unit.phase == Phase.WORKING else 0)
    if is_beside(unit, target, gap) and not follows_target(world, unit, target):
        set_phase(world, unit, Phase.WORKING)
        report(world, unit, State.WORKING, Why.IN_RANGE if unit.attack_range else Why.FIGHTING, NONE)
    elif goes_round(world, unit, target):
        return
    elif unit.phase == Phase.TRAVELLING:
        _chase(world, unit, target)
    elif unit.phase != Phase.STALLED or _is_worth_retrying(world, unit, target):
        start_journey(world, unit, target.x, target.y)


@inner
def _choose_target(world: World, unit: Unit) -> None:
    group = world.groups[world.orders[unit.order].target_group]
    unit.target, least = NONE, FAR
    for i in range(group.first_unit, group.first_unit + group.units):
        other = world.units[i]
        distance = (other.x - unit.x) ** 2 + (other.y - unit.y) ** 2
        if distance < least and other.phase != Phase.GONE and i != unit.id:
            unit.target, least = i, distance
    if unit.target == NONE and group.units > 0:  # a group with no units is yet to appear
        give_up_order(world, unit, Why.TARGETS_GONE, NONE)


@inner
def _chase(world: World, unit: Unit, target: Unit) -> None:
    now = world.now[0]
    is_moving = (unit.goal_x, unit.goal_y) != (target.x, target.y) and (target.vx != 0 or target.vy != 0)
    if is_moving and unit.slow_ticks == 0:
        restart_progress(world, unit)  # the distance to a moving target says nothing of progress
    unit.goal_x, unit.goal_y = target.x, target.y
    if unit.path == NONE or unit.requested_at != NONE:
        return
    end = world.waypoints[unit.path_last]
    sees_target = within(unit.aim_x - target.x, unit.aim_y - target.y, TILE)
    tolerance = TILE + times(unit.remaining, STALE_PATH)
    path_is_stale = not unit.falls_short and not within(end.x - target.x, end.y - target.y, tolerance)
    if path_is_stale and not sees_target and now.tick >= unit.searched_at + now.second:
        unit.requested_at = now.tick
    elif unit.falls_short and not sees_target and is_at_path_end(world, unit, unit.radius):
        _stall(world, unit, Why.OUT_OF_REACH, NONE)
    elif has_stalled(world, unit):
        for i in range(circles_near(world.obstructions, unit.x, unit.y, unit.radius + STALLED_TOUCHING)):
            other = world.units[world.obstructions.found[i]]
            if other.order == unit.order and (other.phase == Phase.WORKING or other.phase == Phase.STALLED):
                _stall(world, unit, Why.NO_ROOM_AT_TARGET, other.id)
                return


@inner
def _stall(world: World, unit: Unit, why: int, other: int) -> None:
    set_phase(world, unit, Phase.STALLED)
    report(world, unit, State.WAITING, why, other)


@inner
def _is_worth_retrying(world: World, unit: Unit, target: Unit) -> bool:
    now = world.now[0]
    has_moved = not within(target.x - unit.goal_x, target.y - unit.goal_y, HALF_TILE)
    wait = now.second * (ATTACK_RETRY_SECONDS if unit.why == Why.OUT_OF_REACH else 1)
    return has_moved and now.tick >= unit.searched_at + wait
