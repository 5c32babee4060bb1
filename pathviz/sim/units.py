"""Questions about one unit, and changes to it, that many behaviours share."""

from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.sim.reasons import Why
from pathviz.sim.state import OrderKind, Phase, Place, Unit, World
from pathviz.timeline.frames import EventKind, State
from pathviz.world.fixed import TILE, within
from pathviz.world.geometry import TANGENT_MARGIN, Box
from pathviz.world.passability import can_move_far, free_run, is_clear_round

FAR = 2**60
_LEHMER_MODULUS, _LEHMER_MULTIPLIER = 2**31 - 1, 48271


def random_state(seed: int) -> int:
    return pow(_LEHMER_MULTIPLIER, 1_000_003 * (seed + 1), _LEHMER_MODULUS)


@inner
def random_below(world: World, bound: int) -> int:
    now = world.now[0]
    now.random = now.random * _LEHMER_MULTIPLIER % _LEHMER_MODULUS
    return now.random * bound // _LEHMER_MODULUS


@inner
def log(world: World, unit: Unit, kind: int, why: int, other: int) -> None:
    scratch = world.scratch
    if scratch.event_count[0] < len(scratch.events):
        event = scratch.events[scratch.event_count[0]]
        event.unit, event.kind, event.state, event.why, event.other = unit.id, kind, unit.state, why, other
        event.x, event.y = unit.x / TILE, unit.y / TILE
        scratch.event_count[0] += 1


@inner
def report(world: World, unit: Unit, state: int, why: int, other: int) -> None:
    """Sets the state and reason that the unit shows, and logs them if they changed."""
    is_news = state != unit.state or why != unit.why
    unit.state, unit.why, unit.blocked_by = state, why, other
    if is_news:
        unit.reported_at = world.now[0].tick
        log(world, unit, EventKind.STATE, why, other)


@inner
def set_phase(world: World, unit: Unit, phase: int) -> None:
    if is_standing(unit) and phase != unit.phase:
        world.now[0].way_opened_at = world.now[0].tick
    if unit.backs_out_until:
        unit.goal_x, unit.goal_y, unit.backs_out_until = unit.resume_x, unit.resume_y, 0
    unit.phase, unit.retries_at, unit.clears_site = phase, 0, False
    if phase != Phase.TRAVELLING:
        unit.path, unit.requested_at, unit.remaining, unit.is_in_lane = NONE, NONE, 0, False


@inner
def start_journey(world: World, unit: Unit, goal_x: int, goal_y: int) -> None:
    """Starts a journey to a new goal, and requests a path."""
    set_phase(world, unit, Phase.TRAVELLING)
    unit.goal_x, unit.goal_y, unit.path, unit.veer = goal_x, goal_y, NONE, 0
    unit.avoid_range, unit.avoiding, unit.is_barred, unit.falls_short = 0, NONE, False, False
    unit.requested_at, unit.ends_early, unit.is_in_lane = world.now[0].tick, False, False
    unit.reviews_at, unit.reroutes = world.now[0].tick, 0
    restart_progress(world, unit)
    reset_stuck_timer(world, unit)


@inner
def restart_progress(world: World, unit: Unit) -> None:
    unit.least_remaining, unit.progressed_at, unit.slow_ticks = FAR, world.now[0].tick, 0


@inner
def search_again(world: World, unit: Unit, why: int, other: int) -> bool:
    """Requests a new path and returns True, unless the unit has a request or searched within the last second."""
    now = world.now[0]
    if unit.requested_at != NONE or now.tick < unit.searched_at + now.second:
        return False
    unit.requested_at = now.tick
    log(world, unit, EventKind.WATCHDOG if why == Why.DETOURS else EventKind.REPATH, why, other)
    return True


@inner
def give_up_order(world: World, unit: Unit, why: int, other: int) -> None:
    set_phase(world, unit, Phase.RESTING)
    unit.order, unit.target, unit.has_arrived, unit.place = 0, NONE, False, Place.NO
    report(world, unit, State.IDLE if why == Why.TARGETS_GONE else State.FAILED, why, other)


@inner
def give_up_path(world: World, unit: Unit, why: int, other: int) -> None:
    """Gives up the path. That ends a move order, while an endless task is retried after `retry_delay`."""
    delay = world.params[0].retry_delay
    if delay == 0 or order_kind_of(world, unit) < OrderKind.PATROL:
        give_up_order(world, unit, why, other)
        return
    set_phase(world, unit, Phase.RESTING)
    unit.retries_at = world.now[0].tick + delay + random_below(world, delay)
    report(world, unit, State.FAILED, why, other)


@inner
def order_kind_of(world: World, unit: Unit) -> int:
    return world.orders[unit.order].verb


@inner
def goal_of(world: World, unit: Unit) -> Box:
    if order_kind_of(world, unit) == OrderKind.GATHER and not unit.backs_out_until:
        stop = world.stops[unit.stop]
        return Box(stop.left, stop.top, stop.right, stop.bottom)
    return Box(unit.goal_x, unit.goal_y, unit.goal_x, unit.goal_y)


@inner
def is_on_path(unit: Unit) -> bool:
    return unit.phase == Phase.TRAVELLING and unit.path != NONE


@inner
def is_standing(unit: Unit) -> bool:
    return unit.phase == Phase.RESTING or unit.phase == Phase.HOLDING


@inner
def stays_in_way(other: Unit, unit: Unit) -> bool:
    """True if `other` will stay in the way of `unit` however long it waits: it holds, or is an idle enemy."""
    refuses = other.phase == Phase.HOLDING or (other.phase == Phase.RESTING and other.team != unit.team)
    return refuses and other.id != unit.target and other.id != unit.id


@inner
def is_due(world: World, unit: Unit, interval: int) -> bool:
    """True once an interval, on different ticks for different units."""
    return (world.now[0].tick + unit.id) % max(interval, 1) == 0


@inner
def is_beside(unit: Unit, other: Unit, gap: int) -> bool:
    return within(other.x - unit.x, other.y - unit.y, unit.radius + other.radius + gap)


@inner
def can_walk_to(world: World, unit: Unit, x: int, y: int) -> bool:
    return can_sweep(world, unit, unit.full_radius, x - unit.x, y - unit.y)


@inner
def can_sweep(world: World, unit: Unit, radius: int, dx: int, dy: int) -> bool:
    blocked, blocks = world.obstructions.blocked, world.obstructions.blocks
    return can_move_far(blocked, blocks, unit.walls, radius, unit.x, unit.y, dx, dy)


@inner
def has_open_ground(world: World, unit: Unit, distance: int) -> bool:
    """True if no wall is within this distance of the unit's body. It is a quick test, which may miss a True."""
    reach = unit.full_radius + distance + 2 * TANGENT_MARGIN
    return is_clear_round(world.obstructions.blocked, unit.walls, unit.x, unit.y, reach)


@inner
def room_to_walk(world: World, unit: Unit, ux: int, uy: int, limit: int) -> int:
    return free_run(world.obstructions.blocked, unit.walls, unit.full_radius, unit.x, unit.y, ux, uy, limit)


@inner
def reset_stuck_timer(world: World, unit: Unit) -> None:
    """Restarts the timer that tells how long the unit has been stuck in one place."""
    unit.anchor_x, unit.anchor_y, unit.stuck_since = unit.x, unit.y, world.now[0].tick
    unit.alarms, unit.last_searches, unit.shuns_crowd = 0, 0, False


@inner
def is_obstacle(other: Unit, unit: Unit, shuns_crowd: int) -> bool:
    """True if a search for `unit` must go round `other`."""
    is_still = other.phase != Phase.TRAVELLING or other.slow_ticks > 1
    return stays_in_way(other, unit) or (shuns_crowd != 0 and is_still and other.id not in (unit.id, unit.target))


@inner
def has_wish(unit: Unit) -> bool:
    """True if the unit wants to take a step on this tick."""
    return unit.wish_x | unit.wish_y != 0
