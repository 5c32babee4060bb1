"""The watchdog: a unit that makes no progress tries one thing after another.

First it searches round all who are not moving. Then it takes a few random steps, again and again. When it has been in
one place for so long that it must be stuck for good, it outranks everyone for a while and shoves its way free.
"""

from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.sim.behaviours.standing import FIRST_RANGE
from pathviz.sim.reasons import Why
from pathviz.sim.state import Phase, Unit, World
from pathviz.sim.units import log, random_below, search_again
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import TURN
from pathviz.world.obstructions import circles_near


@inner
def run_watchdog(world: World, unit: Unit) -> None:
    now, params = world.now[0], world.params[0]
    if params.watchdog == 0 or now.tick - max(unit.progressed_at, unit.alarmed_at) < params.watchdog:
        return
    unit.alarmed_at = now.tick
    unit.alarms += 1
    is_stuck_for_good = now.tick - unit.stuck_since >= params.stuck_limit and unit.alarms % 2 == 0
    if params.stuck_limit and (is_stuck_for_good or _is_cornered(world, unit)):
        unit.breaks_free_until = now.tick + params.watchdog
        log(world, unit, EventKind.NOTE, Why.BREAKS_FREE, unit.bumped)
    elif _should_detour(world, unit) and search_again(world, unit, Why.DETOURS, unit.bumped):
        unit.shuns_crowd, unit.avoid_range = True, max(unit.avoid_range, FIRST_RANGE)
    else:
        unit.wanders_until, unit.wander_angle = now.tick + now.second // 2, random_below(world, TURN)
        log(world, unit, EventKind.NOTE, Why.WATCHDOG, unit.bumped)


@inner
def _should_detour(world: World, unit: Unit) -> bool:
    """A queue is no wall, to one with the patience for it."""
    if not world.params[0].patient_queues:
        return unit.alarms == 1
    is_at_a_standstill = unit.bumped != NONE and world.units[unit.bumped].phase != Phase.TRAVELLING
    return _meets_other_domain(world, unit) or (unit.alarms == 1 and is_at_a_standstill)


@inner
def _is_cornered(world: World, unit: Unit) -> bool:
    """Pushed against an edge that is none to its pusher, who will not learn to back off."""
    now = world.now[0]
    is_pinned = unit.pushed_at == now.tick and unit.still_ticks >= now.second // 2
    return world.params[0].patient_queues != 0 and is_pinned and _meets_other_domain(world, unit)


@inner
def _meets_other_domain(world: World, unit: Unit) -> bool:
    """Boats and land units form no queue together: in shallows each has ways round that the other has not, and corners
    that the other cannot see."""
    for i in range(circles_near(world.obstructions, unit.x, unit.y, 2 * unit.radius)):
        if world.units[world.obstructions.found[i]].domain != unit.domain:
            return True
    return False
