"""Speed: a unit goes faster down a slope, a boat slows before it stops, and a chaser matches its target's pace."""

from pathviz import limits
from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.sim.behaviours.places import fighting_gap
from pathviz.sim.constants import ATTACK_RANGE, CLOSING_GAIN, LEAST_BRAKED_SPEED
from pathviz.sim.reasons import Why
from pathviz.sim.state import OrderKind, Unit, World
from pathviz.sim.units import is_on_path, log, order_kind_of
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import HALF_TILE, TILE, ahead, clamp, direction, isqrt, length, scaled, times, within
from pathviz.world.geometry import TANGENT_MARGIN
from pathviz.world.ground import Domain

_TOP_SPEED = int(limits.SPEED * TILE)


@kernel
def set_paces(world: World) -> None:
    """Sets each unit's speed, and its wish as a step straight at its aim."""
    now = world.now[0]
    now.fastest = 0
    for i in range(len(world.units)):
        unit = world.units[i]
        unit.wish_x, unit.wish_y, unit.speed = 0, 0, unit.level_speed
        if is_on_path(unit):
            dx, dy = unit.aim_x - unit.x, unit.aim_y - unit.y
            ux, uy = direction(dx, dy)
            _run_downhill(world, unit, ux, uy)
            pace = _matched(world, unit, _braked(world, unit))
            is_last_step = world.params[0].stop_on_waypoints and within(dx, dy, pace + 1)
            unit.wish_x, unit.wish_y = (dx, dy) if is_last_step else scaled(ux, uy, pace)
        else:
            unit.descent, unit.keeps_pace = 0, False
        now.fastest = max(now.fastest, unit.speed)


@inner
def _run_downhill(world: World, unit: Unit, ux: int, uy: int) -> None:
    """Raises the unit's speed with the height that it has lost. The gain ends where the way ahead is level."""
    params = world.params[0]
    if world.slopes.level_height == 0 or params.downhill_gain == 0:
        unit.descent = 0
        return
    dx, dy = scaled(ux, uy, unit.level_speed)
    here = _height(world, unit.x, unit.y)
    fallen = _height(world, unit.x - unit.vx, unit.y - unit.vy) - here
    if fallen > 0 and _height(world, unit.x + dx, unit.y + dy) < here:
        if unit.descent < HALF_TILE <= unit.descent + fallen:
            log(world, unit, EventKind.SPEED, Why.RUNS_DOWNHILL, NONE)
        unit.descent += fallen
    else:
        unit.descent = 0
    gain = unit.descent * params.downhill_gain // 100
    if params.downhill_cap:
        gain = min(gain, params.downhill_cap * TILE // 100)
    unit.speed = max(min(unit.level_speed * (TILE + gain) // TILE, _TOP_SPEED // world.now[0].second), unit.level_speed)


@inner
def _height(world: World, x: int, y: int) -> int:
    """Returns the height at a point, blended between the centres of tiles as it is drawn."""
    levels = world.slopes.levels
    x, y = clamp(x - HALF_TILE, 0, (levels.shape[1] - 1) * TILE), clamp(y - HALF_TILE, 0, (levels.shape[0] - 1) * TILE)
    total = 0
    for row, down in ((y // TILE, TILE - y % TILE), (-(-y // TILE), y % TILE)):
        for column, across in ((x // TILE, TILE - x % TILE), (-(-x // TILE), x % TILE)):
            total += int(levels[row, column]) * down * across
    return total * world.slopes.level_height // (TILE * TILE)


@inner
def _braked(world: World, unit: Unit) -> int:
    """Returns the unit's speed, or for a boat near its goal the speed from which it can still stop."""
    braking, was_braking = world.params[0].boat_braking, unit.is_braking
    pace = unit.speed
    if unit.domain == Domain.WATER and braking and order_kind_of(world, unit) != OrderKind.PATROL:
        least = times(unit.speed, LEAST_BRAKED_SPEED) + 1
        pace = clamp(isqrt(2 * unit.speed * unit.remaining // braking), least, unit.speed)
    unit.is_braking = pace < unit.speed
    if unit.is_braking and not was_braking:
        log(world, unit, EventKind.SPEED, Why.BRAKES, NONE)
    return pace


@inner
def follows_target(world: World, unit: Unit, target: Unit) -> bool:
    """True if a chaser should walk on even when it is in range, because its target is walking away."""
    is_leaving = target.vx * (target.x - unit.x) + target.vy * (target.y - unit.y) > 0
    return world.params[0].match_pace != 0 and is_on_path(unit) and is_on_path(target) and is_leaving


@inner
def _matched(world: World, unit: Unit, pace: int) -> int:
    """Returns the pace, or for a chaser that is catching up the pace that keeps it just in range."""
    was_keeping_pace, unit.keeps_pace = unit.keeps_pace, False
    if unit.target == NONE or not follows_target(world, unit, world.units[unit.target]):
        return pace
    target = world.units[unit.target]
    x, y = target.x - unit.x, target.y - unit.y
    ux, uy = direction(x, y)
    away = ahead(target.vx, target.vy, ux, uy)
    # The chaser may move first, so it needs a gap as long as its step.
    kept = max(fighting_gap(unit) - ATTACK_RANGE // 4, away + TANGENT_MARGIN)
    matched = max(away + times(length(x, y) - unit.radius - target.radius - kept, CLOSING_GAIN), 0)
    unit.keeps_pace = matched < pace
    if unit.keeps_pace and not was_keeping_pace:
        log(world, unit, EventKind.SPEED, Why.MATCHES_PACE, target.id)
    return min(matched, pace)
