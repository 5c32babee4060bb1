"""The watchdog: a unit that makes no progress tries one thing after another.

First it searches round all units that stand still. Then it takes a few random steps, again and again. When it has been
in one place for `stuck_limit`, it outranks everyone for a while and pushes its way free.
"""

from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.sim.constants import BLOCKED_TIME, FIRST_AVOID_RANGE, WANDER_TIME
from pathviz.sim.reasons import Why
from pathviz.sim.state import Phase, Unit, World
from pathviz.sim.units import log, random_below, search_again
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import TURN, times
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
        log(world, unit, EventKind.WATCHDOG, Why.BREAKS_FREE, unit.bumped)
    elif _should_detour(world, unit) and search_again(world, unit, Why.DETOURS, unit.bumped):
        unit.shuns_crowd, unit.avoid_range = True, max(unit.avoid_range, FIRST_AVOID_RANGE)
    else:
        unit.wanders_until, unit.wander_angle = now.tick + times(now.second, WANDER_TIME), random_below(world, TURN)
        log(world, unit, EventKind.WATCHDOG, Why.WATCHDOG, unit.bumped)


@inner
def _should_detour(world: World, unit: Unit) -> bool:
    """True if the unit should search round the crowd. With `patient_queues` it does not go round a queue."""
    if not world.params[0].patient_queues:
        return unit.alarms == 1
    is_at_a_standstill = unit.bumped != NONE and world.units[unit.bumped].phase != Phase.TRAVELLING
    return _meets_other_domain(world, unit) or (unit.alarms == 1 and is_at_a_standstill)


@inner
def _is_cornered(world: World, unit: Unit) -> bool:
    """True if a unit of the other domain pins this one against a shore that does not stop the pusher."""
    now = world.now[0]
    is_pinned = unit.pushed_at == now.tick and unit.still_ticks >= times(now.second, BLOCKED_TIME)
    return world.params[0].patient_queues != 0 and is_pinned and _meets_other_domain(world, unit)


@inner
def _meets_other_domain(world: World, unit: Unit) -> bool:
    """True if a boat and a land unit are close. They form no queue, because different ground stops each."""
    for i in range(circles_near(world.obstructions, unit.x, unit.y, 2 * unit.radius)):
        if world.units[world.obstructions.found[i]].domain != unit.domain:
            return True
    return False
