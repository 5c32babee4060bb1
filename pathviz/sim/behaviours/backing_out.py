"""Backing out: when two armies have come to a standstill against each other, the one with the later order turns round.

It walks ahead of the other, along the other's own path, to a place with room beside that path. All units in the
standstill then go one way, so none waits for one that waits for it. The earliest order never backs out, so it always
gets through. docs/jams.md has the argument.

    ########......            ########..b b.
    a a a b b b ..     ->     . . a a a ..b.
    ########......            ########......
"""

from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.sim.behaviours.right_of_way import awaits_passage
from pathviz.sim.constants import (
    BACKING_GAP,
    BACKING_SECONDS,
    LEAST_BACKING,
    MOST_BACKING,
    PASSING_RANGE,
    REFUGE_ASIDE,
    REFUGE_ROOM,
    STANDSTILL_RANGE,
    STARVED_TIMES,
)
from pathviz.sim.reasons import Why
from pathviz.sim.state import Claim, Place, Unit, World
from pathviz.sim.units import FAR, is_due, is_on_path, log, report, start_journey
from pathviz.timeline.frames import EventKind, State
from pathviz.world.fixed import TILE, ahead, clamp, direction, scaled
from pathviz.world.obstructions import circles_near
from pathviz.world.passability import can_move, is_clear_round


@kernel
def back_out_of_standstills(world: World) -> None:
    now, patience = world.now[0], world.params[0].back_out
    for i in range(len(world.units)):
        unit = world.units[i]
        if unit.backs_out_until and is_due(world, unit, world.params[0].sight_interval):
            _go_on_backing(world, unit, world.units[unit.backs_out_for])
        elif patience and now.tick - unit.progressed_at >= patience and is_due(world, unit, now.second):
            senior = _senior_of_standstill(world, unit) if is_on_path(unit) and not unit.is_barred else NONE
            if senior != NONE:
                _turn_others_back(world, unit, world.units[senior], STANDSTILL_RANGE)


@inner
def lets_others_pass(unit: Unit) -> bool:
    return unit.backs_out_until != 0 and unit.why == Why.LETS_PASS and unit.path != NONE


@inner
def _go_on_backing(world: World, unit: Unit, senior: Unit) -> None:
    is_clear = lets_others_pass(unit) or _has_reached_refuge(world, unit)
    if world.now[0].tick >= unit.backs_out_until or (is_clear and _have_passed(world, unit, senior)):
        log(world, unit, EventKind.REPATH, Why.RESUMES, NONE)
        start_journey(world, unit, unit.resume_x, unit.resume_y)
    elif is_clear:
        report(world, unit, State.WAITING, Why.LETS_PASS, senior.id)
    else:
        _turn_others_back(world, unit, senior, BACKING_GAP)


@inner
def _has_reached_refuge(world: World, unit: Unit) -> bool:
    """True if the unit is at the place that it backs out to, or has met those that wait there."""
    if not is_on_path(unit) or unit.claim != Claim.NO or unit.remaining > PASSING_RANGE:
        return False
    return unit.remaining < TILE or (unit.bumped != NONE and lets_others_pass(world.units[unit.bumped]))


@inner
def _have_passed(world: World, unit: Unit, senior: Unit) -> bool:
    """True once the senior unit has gone by, and none with its order is near."""
    if is_on_path(senior) and _nearest_on_path(world, senior, unit.x, unit.y)[1] < senior.remaining - TILE:
        return False
    for i in range(circles_near(world.obstructions, unit.x, unit.y, PASSING_RANGE)):
        other = world.units[world.obstructions.found[i]]
        if is_on_path(other) and not other.backs_out_until and _seniority(world, other) == _seniority(world, unit):
            return False
    return True


@inner
def _seniority(world: World, unit: Unit) -> tuple[int, int]:
    """Returns a key that is lower for an earlier order. A unit that backs out takes its senior unit's."""
    one = world.units[unit.backs_out_for] if unit.backs_out_until else unit
    return one.order, one.stop


@inner
def _senior_of_standstill(world: World, unit: Unit) -> int:
    """Returns the unit with the earliest order near a stalled one, or NONE if any unit there is getting on.

    If the stalled unit is itself the senior one, and has waited long, only the progress of its own army counts.
    """
    found, since = world.obstructions.found, world.now[0].tick - world.params[0].back_out // 2
    count, senior = circles_near(world.obstructions, unit.x, unit.y, unit.radius + STANDSTILL_RANGE), unit
    for i in range(count):
        other = world.units[found[i]]
        if is_on_path(other) and not other.is_barred and _seniority(world, other) < _seniority(world, senior):
            senior = other
    is_starved = senior.id == unit.id and since - unit.progressed_at > STARVED_TIMES * world.params[0].back_out
    for i in range(count):
        other = world.units[found[i]]
        counts = not is_starved or _seniority(world, other) == _seniority(world, senior)
        is_waiting = awaits_passage(other) or lets_others_pass(other)
        if counts and is_on_path(other) and other.progressed_at > since and not is_waiting:
            return NONE
    return senior.backs_out_for if senior.backs_out_until else senior.id


@inner
def _turn_others_back(world: World, unit: Unit, senior: Unit, gap: int) -> None:
    """Makes the units near one back out, if they have later orders than the senior unit and go against its path."""
    if not is_on_path(senior) or senior.backs_out_until:
        return
    for i in range(circles_near(world.obstructions, unit.x, unit.y, unit.radius + gap)):
        other = world.units[world.obstructions.found[i]]
        is_junior = _seniority(world, other) > _seniority(world, senior)
        is_at_goal = other.has_arrived or other.place != Place.NO
        if is_junior and is_on_path(other) and other.domain == senior.domain and not is_at_goal:
            leg, remaining = _nearest_on_path(world, senior, other.x, other.y)
            if _goes_against(world, other, senior):
                _back_out(world, other, senior, leg, remaining)


@inner
def _nearest_on_path(world: World, unit: Unit, x: int, y: int) -> tuple[int, int]:
    """Returns the waypoint at the end of the leg that is nearest to a point, and the length of path left from there."""
    best, least = (unit.waypoint, unit.remaining), FAR
    for leg in range(max(unit.waypoint - 1, unit.path_first + 1), unit.path_last + 1):
        start, end = world.waypoints[leg - 1], world.waypoints[leg]
        ux, uy = direction(start.x - end.x, start.y - end.y)
        back = clamp(ahead(x - end.x, y - end.y, ux, uy), 0, start.remaining - end.remaining)
        dx, dy = scaled(ux, uy, back)
        distance = (end.x + dx - x) ** 2 + (end.y + dy - y) ** 2
        if distance < least:
            best, least = (leg, end.remaining + back), distance
        if unit.remaining - end.remaining > MOST_BACKING:
            break
    return best


@inner
def _goes_against(world: World, unit: Unit, senior: Unit) -> bool:
    """True unless the unit already goes the senior unit's way: where it is now, and a few tiles on."""
    there = world.waypoints[unit.waypoint]
    here_left, there_left = (
        _nearest_on_path(world, senior, unit.x, unit.y)[1],
        _nearest_on_path(world, senior, there.x, there.y)[1],
    )
    return there_left >= here_left or awaits_passage(unit)


@inner
def _back_out(world: World, unit: Unit, senior: Unit, leg: int, remaining: int) -> None:
    x, y = _refuge(world, unit, senior, leg, remaining)
    goal = (unit.resume_x, unit.resume_y) if unit.backs_out_until else (unit.goal_x, unit.goal_y)
    start_journey(world, unit, x, y)
    unit.resume_x, unit.resume_y = goal
    unit.backs_out_for, unit.backs_out_until = senior.id, world.now[0].tick + BACKING_SECONDS * world.now[0].second
    log(world, unit, EventKind.YIELD, Why.BACKS_OUT, senior.id)


@inner
def _refuge(world: World, unit: Unit, senior: Unit, leg: int, remaining: int) -> tuple[int, int]:
    """Returns the next place with room beside the senior unit's path, or else a far point of that path."""
    blocked, x, y = world.obstructions.blocked, 0, 0
    nearest = max(remaining - LEAST_BACKING, 0) // TILE * TILE  # in whole tiles, so that neighbours share a search
    for left in range(nearest, max(remaining - MOST_BACKING, 0) - 1, -TILE):
        while leg < senior.path_last and world.waypoints[leg].remaining > left:
            leg += 1
        start, end = world.waypoints[leg - 1], world.waypoints[leg]
        ux, uy = direction(start.x - end.x, start.y - end.y)
        dx, dy = scaled(ux, uy, left - end.remaining)
        x, y = end.x + dx, end.y + dy
        for side in (1, -1):
            dx, dy = scaled(-uy * side, ux * side, REFUGE_ASIDE)
            is_roomy = is_clear_round(blocked, unit.walls, x + dx, y + dy, max(REFUGE_ROOM, 2 * unit.full_radius))
            if is_roomy and can_move(blocked, unit.walls, senior.full_radius // 2, x, y, dx, dy):
                return x + dx, y + dy
    return x, y
