"""Telling a unit that is getting on from one that is not, and the watchdog that shakes the latter loose."""

from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.sim.behaviours.arrival import has_stalled
from pathviz.sim.reasons import Why
from pathviz.sim.state import Phase, Unit, World
from pathviz.sim.units import is_under_way, log, random_below, report, restart_progress
from pathviz.timeline.frames import Kind, State
from pathviz.world.fixed import TURN, heading, scaled, within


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
        elif _waits_at_bar(world, unit):
            report(world, unit, State.WAITING, Why.BARRED, unit.avoiding)
        else:
            _report_pace(world, unit)
            _run_watchdog(world, unit)


@inner
def _waits_at_bar(world: World, unit: Unit) -> bool:
    return (
        unit.is_barred != 0
        and (unit.slow_ticks > 0 or has_stalled(world, unit))
        and world.now[0].tick > unit.progressed_at + world.now[0].second // 2
    )


@inner
def _report_pace(world: World, unit: Unit) -> None:
    """The count rises on slow ticks and falls on quick ones, so that a unit in a queue does not flicker."""
    half_second = max(world.now[0].second // 2, 1)
    is_slow = within(unit.vx, unit.vy, unit.speed // 4) and not within(unit.wish_x, unit.wish_y, unit.speed // 2)
    unit.slow_ticks = min(unit.slow_ticks + 1, half_second) if is_slow else max(unit.slow_ticks - 1, 0)
    if unit.slow_ticks == half_second or (unit.slow_ticks > 0 and unit.why == Why.BLOCKED):
        report(world, unit, State.WAITING, Why.BLOCKED, unit.bumped)
    else:
        report(world, unit, State.MOVING, Why.GOING_BACK if unit.has_arrived else Why.ON_PATH, NONE)


@inner
def _run_watchdog(world: World, unit: Unit) -> None:
    now, limit = world.now[0], world.params[0].watchdog
    if limit == 0 or now.tick - unit.progressed_at < limit or _is_queueing(world, unit):
        return
    unit.wanders_until, unit.wander_angle = now.tick + now.second // 2, random_below(world, TURN)
    restart_progress(world, unit)
    log(world, unit, Kind.NOTE, Why.WATCHDOG, unit.bumped)


@inner
def _is_queueing(world: World, unit: Unit) -> bool:
    """Behind someone with more right to go, who is the one to do something about it."""
    return unit.bumped != NONE and is_under_way(world.units[unit.bumped]) and world.units[unit.bumped].rank < unit.rank


@kernel
def wait_or_wander(world: World) -> None:
    """Overrides the wishes of units that wait for a way to open, or that the watchdog has sent wandering."""
    for i in range(len(world.units)):
        unit = world.units[i]
        if not is_under_way(unit):
            continue
        if _waits_at_bar(world, unit):
            unit.wish_x = unit.wish_y = 0
        elif world.now[0].tick <= unit.wanders_until:
            ux, uy = heading(unit.wander_angle)
            unit.wish_x, unit.wish_y = scaled(ux, uy, unit.speed)
