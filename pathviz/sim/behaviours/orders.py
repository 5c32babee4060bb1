"""Orders: giving one to units, and advancing each unit through its order."""

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Ints
from pathviz.sim.behaviours.arrival import arrive_if_there, count_arrivals, go_back_if_displaced, has_stalled
from pathviz.sim.behaviours.attack import attack
from pathviz.sim.behaviours.following import is_at_path_end
from pathviz.sim.behaviours.patrol_and_gather import gather, head_for_stop, patrol
from pathviz.sim.reasons import Why
from pathviz.sim.state import OrderKind, Phase, Place, Unit, World
from pathviz.sim.units import (
    give_up_order,
    is_on_path,
    log,
    order_kind_of,
    report,
    search_again,
    set_phase,
    start_journey,
)
from pathviz.timeline.frames import EventKind, State
from pathviz.world.fixed import TILE


@kernel
def take_order(world: World, ids: Ints, order: int, why: int) -> None:
    """Gives an order to these units. `why` is the number of the text to log."""
    verb = world.orders[order].verb
    for i in ids:
        unit = world.units[i]
        if why == Why.BUILDING_GONE:
            give_up_order(world, unit, why, NONE)
            continue
        unit.order, unit.target, unit.has_arrived, unit.work_ends = order, NONE, False, 0
        unit.place = Place.NO
        log(world, unit, EventKind.ORDER, why, NONE)
        if verb == OrderKind.HOLD:
            set_phase(world, unit, Phase.HOLDING)
            report(world, unit, State.HOLDING, Why.TOLD_TO_HOLD, NONE)
        elif verb == OrderKind.STOP or verb == OrderKind.ATTACK:
            set_phase(world, unit, Phase.RESTING)
            report(world, unit, State.IDLE, Why.NO_ORDER, NONE)
        else:
            head_for_stop(world, unit, world.orders[order].first_stop)


@kernel
def renew_order(world: World, ids: Ints, order: int, why: int) -> None:
    """Gives a move order to units that keep the places that they have."""
    for i in ids:
        unit = world.units[i]
        unit.order, unit.stop = order, world.orders[order].first_stop
        log(world, unit, EventKind.ORDER, why, NONE)
        log(world, unit, EventKind.WAYPOINT, Why.KEEPS_PLACE, NONE)


@kernel
def pursue_orders(world: World) -> None:
    count_arrivals(world)
    for i in range(len(world.units)):
        unit = world.units[i]
        verb = order_kind_of(world, unit)
        if unit.phase == Phase.GONE or unit.backs_out_until:
            continue
        if unit.retries_at:
            _retry_when_due(world, unit)
        elif is_on_path(unit) and unit.ends_early:
            _search_on(world, unit)
        elif verb == OrderKind.ATTACK:
            attack(world, unit)
        elif verb == OrderKind.GATHER:
            gather(world, unit)
        elif verb == OrderKind.PATROL and is_on_path(unit):
            patrol(world, unit)
        elif verb <= OrderKind.MOVE and is_on_path(unit):
            arrive_if_there(world, unit)
        elif unit.has_arrived and unit.phase == Phase.RESTING:
            go_back_if_displaced(world, unit)


@inner
def _retry_when_due(world: World, unit: Unit) -> None:
    if world.now[0].tick >= unit.retries_at:
        log(world, unit, EventKind.REPATH, Why.RETRIES, NONE)
        start_journey(world, unit, unit.goal_x, unit.goal_y)


@inner
def _search_on(world: World, unit: Unit) -> None:
    if is_at_path_end(world, unit, TILE) or has_stalled(world, unit):
        search_again(world, unit, Why.SEARCHES_ON, NONE)


@kernel
def leave_map(world: World) -> None:
    for i in range(len(world.units)):
        unit = world.units[i]
        group = world.groups[unit.group]
        is_inside = group.left <= unit.x <= group.right and group.top <= unit.y <= group.bottom
        if group.leaves and is_inside and unit.phase != Phase.GONE:
            set_phase(world, unit, Phase.GONE)
            unit.moved_at = world.now[0].tick
            log(world, unit, EventKind.REMOVAL, Why.LEFT, NONE)
