"""Facing: a unit turns to face the way that it moves. Only a type with a turn rate must turn before it moves."""

from pathviz.jit import inner, kernel
from pathviz.sim.constants import LEAST_TURNING_STEP, USUAL_TURN_RATE
from pathviz.sim.reasons import Why
from pathviz.sim.state import Phase, Unit, World
from pathviz.world.fixed import TURN, ahead, angle_of, aside, clamp, has_angle, heading, times, within


@kernel
def turn_units(world: World) -> None:
    usual = USUAL_TURN_RATE // world.now[0].second if world.params[0].smooth_facing else TURN
    for i in range(len(world.units)):
        unit = world.units[i]
        if unit.phase == Phase.WORKING and unit.why in (Why.FIGHTING, Why.IN_RANGE):
            _turn(unit, world.units[unit.target].x - unit.x, world.units[unit.target].y - unit.y, TURN)
        elif unit.phase == Phase.WORKING:
            _turn(unit, unit.goal_x - unit.x, unit.goal_y - unit.y, usual)
        elif unit.turn_x != 0 or unit.turn_y != 0:
            _turn(unit, unit.turn_x, unit.turn_y, usual)
        elif not within(
            unit.vx, unit.vy, 1 if unit.turn_rate or unit.keeps_pace else times(unit.speed, LEAST_TURNING_STEP) + 1
        ):
            _turn(unit, unit.vx, unit.vy, usual)


@inner
def _turn(unit: Unit, x: int, y: int, usual: int) -> None:
    if has_angle(x, y, unit.facing):
        return
    most = unit.turn_rate if unit.turn_rate else usual
    shortest_way = (angle_of(x, y) - unit.facing + TURN // 2) % TURN - TURN // 2
    unit.facing = (unit.facing + clamp(shortest_way, -most, most)) % TURN


@inner
def must_turn_first(unit: Unit, dx: int, dy: int) -> bool:
    """True if the unit has a turn rate, and the step is more than 45° from its facing."""
    ux, uy = heading(unit.facing)
    return unit.turn_rate != 0 and ahead(dx, dy, ux, uy) < abs(aside(dx, dy, ux, uy))


@inner
def shown_facing(world: World, unit: Unit) -> int:
    """Returns the nearest of the `facings` that can be drawn, counted from east."""
    facings = world.params[0].facings
    return (2 * unit.facing * facings + TURN) // (2 * TURN) % facings
