"""Orders that go round a list of stops for ever: patrolling and gathering."""

from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.sim.behaviours.arrival import crowd_radius, has_stalled
from pathviz.sim.behaviours.following import is_at_path_end, point_tolerance
from pathviz.sim.constants import AT_BUILDING, CROWD_MARGIN, WIDEST_PATROL_TURN
from pathviz.sim.reasons import Why
from pathviz.sim.state import Phase, Place, Unit, World
from pathviz.sim.units import goal_of, log, report, set_phase, start_journey
from pathviz.timeline.frames import EventKind, State
from pathviz.world.geometry import is_near


@inner
def head_for_stop(world: World, unit: Unit, stop: int) -> None:
    place = world.stops[stop]
    unit.stop, unit.place, unit.choices, unit.round_side = stop, Place.NO, 0, 0
    start_journey(world, unit, (place.left + place.right) // 2, (place.top + place.bottom) // 2)


@inner
def _head_for_next_stop(world: World, unit: Unit) -> None:
    order = world.orders[unit.order]
    head_for_stop(world, unit, order.first_stop + (unit.stop - order.first_stop + 1) % order.stops)


@inner
def patrol(world: World, unit: Unit) -> None:
    """Sends the unit on when it reaches a patrol point. A crowd turns early, or it would meet itself head on."""
    others = crowd_radius(max(world.orders[unit.order].members_area - unit.radius * unit.radius, 0))
    near = others + CROWD_MARGIN * unit.radius if has_stalled(world, unit) else min(others, WIDEST_PATROL_TURN)
    now = world.now[0]
    is_rested = now.tick >= unit.work_ends  # so that two points in one place cost a search a second, not a tick
    if is_rested and is_at_path_end(world, unit, near + point_tolerance(world)):
        unit.work_ends = now.tick + (now.second if unit.falls_short else 1)
        _head_for_next_stop(world, unit)


@inner
def gather(world: World, unit: Unit) -> None:
    now = world.now[0]
    if unit.phase == Phase.WORKING:
        if now.tick >= unit.work_ends:
            _head_for_next_stop(world, unit)
    elif is_near(goal_of(world, unit), unit.x, unit.y, unit.radius + AT_BUILDING):
        is_source = unit.stop == world.orders[unit.order].first_stop
        if not is_source:
            log(world, unit, EventKind.DELIVERY, Why.DELIVERED, NONE)
        unit.work_ends = now.tick + (unit.work_ticks if is_source else unit.unload_ticks)
        if unit.work_ends == now.tick:
            _head_for_next_stop(world, unit)
        else:
            set_phase(world, unit, Phase.WORKING)
            report(world, unit, State.WORKING, Why.GATHERING if is_source else Why.UNLOADING, NONE)
    elif unit.path != NONE and unit.falls_short and _can_get_no_nearer(world, unit):
        set_phase(world, unit, Phase.STALLED)
        report(world, unit, State.WAITING, Why.OUT_OF_REACH, NONE)


@inner
def _can_get_no_nearer(world: World, unit: Unit) -> bool:
    return is_at_path_end(world, unit, unit.radius) or has_stalled(world, unit)
