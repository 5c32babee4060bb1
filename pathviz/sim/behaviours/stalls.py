"""Stalls: noticing that a unit is blocked, and deciding how long it waits."""

from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.sim.behaviours.arrival import has_stalled
from pathviz.sim.behaviours.backing_out import lets_others_pass
from pathviz.sim.behaviours.right_of_way import awaits_passage
from pathviz.sim.behaviours.watchdog import run_watchdog
from pathviz.sim.constants import BLOCKED_TIME, SLOW_STEP, UNSTUCK_DISTANCE, UNSTUCK_TIMES, WANTS_TO_GO
from pathviz.sim.reasons import Why
from pathviz.sim.state import Phase, Unit, World
from pathviz.sim.units import give_up_path, is_on_path, report, reset_stuck_timer, restart_progress, search_again
from pathviz.timeline.frames import State
from pathviz.world.fixed import heading, scaled, times, within


@kernel
def watch_for_stalls(world: World) -> None:
    now = world.now[0]
    for i in range(len(world.units)):
        unit = world.units[i]
        if unit.phase != Phase.TRAVELLING:
            continue
        if unit.path == NONE:
            if unit.requested_at < now.tick:
                report(world, unit, State.WAITING, Why.QUEUED_FOR_SEARCH, NONE)
        elif awaits_passage(unit):
            report(world, unit, State.WAITING, Why.AWAITS_PASSAGE, unit.awaited)
        elif lets_others_pass(unit):
            restart_progress(world, unit)
            reset_stuck_timer(world, unit)
        elif _waits_while_barred(world, unit):
            _wait(world, unit, Why.BARRED, unit.avoiding)
        elif unit.turn_x != 0 or unit.turn_y != 0:
            unit.progressed_at += 1
            report(world, unit, State.MOVING, Why.TURNING, NONE)
        else:
            _watch(world, unit)


@inner
def _watch(world: World, unit: Unit) -> None:
    """Reports the unit as moving or blocked. `slow_ticks` counts up and down, so that the state does not flicker."""
    blocked_ticks = max(times(world.now[0].second, BLOCKED_TIME), 1)
    if unit.follows != NONE:
        unit.bumped = unit.follows
    would_go = unit.follows != NONE or not within(unit.wish_x, unit.wish_y, times(unit.speed, WANTS_TO_GO))
    is_slow = would_go and within(unit.vx, unit.vy, times(unit.speed, SLOW_STEP))
    unit.slow_ticks = min(unit.slow_ticks + 1, blocked_ticks) if is_slow else max(unit.slow_ticks - 1, 0)
    unstuck = min(UNSTUCK_DISTANCE, UNSTUCK_TIMES * unit.speed * blocked_ticks)
    if world.params[0].patient_queues and _is_queueing(world, unit):
        unit.stuck_since = unit.alarmed_at = world.now[0].tick
    elif not within(unit.x - unit.anchor_x, unit.y - unit.anchor_y, unstuck):
        reset_stuck_timer(world, unit)
    run_watchdog(world, unit)
    if unit.slow_ticks == blocked_ticks or (unit.slow_ticks > 0 and unit.why == Why.BLOCKED):
        _wait(world, unit, Why.BLOCKED, unit.bumped)
    elif unit.backs_out_until:
        report(world, unit, State.MOVING, Why.BACKS_OUT, NONE)
    else:
        why = Why.CLEARS_SITE if unit.clears_site else Why.GOING_BACK if unit.has_arrived else Why.ON_PATH
        report(world, unit, State.MOVING, why, NONE)


@inner
def _wait(world: World, unit: Unit, why: int, other: int) -> None:
    if world.now[0].tick - unit.stuck_since >= world.params[0].wait_limit:
        if unit.last_searches < world.params[0].last_searches:
            unit.last_searches += search_again(world, unit, Why.SEARCHES_AGAIN, other)
        elif unit.requested_at == NONE:
            give_up_path(world, unit, Why.GAVE_UP, other)
            return
    report(world, unit, State.WAITING, why, other)


@inner
def _waits_while_barred(world: World, unit: Unit) -> bool:
    now = world.now[0]
    is_held_up = unit.slow_ticks > 0 or has_stalled(world, unit)
    return unit.is_barred != 0 and is_held_up and now.tick > unit.progressed_at + times(now.second, BLOCKED_TIME)


@inner
def _is_queueing(world: World, unit: Unit) -> bool:
    """True if the unit is behind one of better rank, or behind one that waits for a passage."""
    if unit.bumped == NONE:
        return False
    other = world.units[unit.bumped]
    return is_on_path(other) and (other.rank <= unit.rank or awaits_passage(other))


@kernel
def wait_or_wander(world: World) -> None:
    """Overrides the wishes of units that wait for a way to open, or that the watchdog has sent wandering."""
    for i in range(len(world.units)):
        unit = world.units[i]
        if not is_on_path(unit):
            continue
        if _waits_while_barred(world, unit) or lets_others_pass(unit):
            unit.wish_x = unit.wish_y = 0
        elif world.now[0].tick <= unit.wanders_until:
            ux, uy = heading(unit.wander_angle)
            unit.wish_x, unit.wish_y = scaled(ux, uy, unit.speed)
