"""Which way a unit looks. It follows movement and never limits it."""

from pathviz.jit import inner, kernel
from pathviz.sim.reasons import Why
from pathviz.sim.state import Phase, Unit, World
from pathviz.sim.units import FAR
from pathviz.world.fixed import TURN, clamp, heading, within

FACINGS = 32
_NOTCH = TURN // FACINGS
_NOTCHES_A_SECOND = 40


@kernel
def turn_units(world: World) -> None:
    most = max(_NOTCHES_A_SECOND // world.now[0].second, 1)
    for i in range(len(world.units)):
        unit = world.units[i]
        if unit.phase == Phase.WORKING and unit.why == Why.FIGHTING:
            _turn(unit, world.units[unit.target].x - unit.x, world.units[unit.target].y - unit.y, FACINGS)
        elif unit.phase == Phase.WORKING:
            _turn(unit, unit.goal_x - unit.x, unit.goal_y - unit.y, most)
        elif not within(unit.vx, unit.vy, unit.speed // 3 + 1):
            _turn(unit, unit.vx, unit.vy, most)


@inner
def _turn(unit: Unit, x: int, y: int, most: int) -> None:
    wanted, best = unit.facing, -FAR
    for notch in range(FACINGS):
        ux, uy = heading(notch * _NOTCH)
        if x * ux + y * uy > best:
            wanted, best = notch, x * ux + y * uy
    shortest_way = (wanted - unit.facing + FACINGS // 2) % FACINGS - FACINGS // 2
    unit.facing = (unit.facing + clamp(shortest_way, -most, most)) % FACINGS
