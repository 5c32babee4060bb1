"""Units that will not make way: holding ones, and idle enemies.

Searches ignore units, because most will have moved by the time that they are reached. A standing unit will not, so a
unit that meets one searches again round all of them. If they bar every way, it walks up to them and waits.
"""

from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.sim.constants import FIRST_AVOID_RANGE, GRAZE, STANDING_LOOKAHEAD
from pathviz.sim.reasons import Why
from pathviz.sim.state import Phase, Unit, World
from pathviz.sim.units import is_due, is_on_path, is_standing, search_again, stays_in_way
from pathviz.world.fixed import TILE, direction, length, scaled, times
from pathviz.world.geometry import clears_point
from pathviz.world.obstructions import circle_of, marked_circles_near

_WHOLE_MAP = 8192 * TILE


@kernel
def notice_standing_units(world: World) -> None:
    now, params, is_anyone_standing = world.now[0], world.params[0], False
    for i in range(len(world.units)):
        if world.units[i].phase != Phase.GONE:
            circle_of(world.obstructions, i).marks = is_standing(world.units[i])
            is_anyone_standing |= is_standing(world.units[i])
    for i in range(len(world.units)):
        unit = world.units[i]
        if not (params.search_round_standing and is_on_path(unit) and is_due(world, unit, params.sight_interval)):
            continue
        if unit.is_barred:
            if now.way_opened_at >= unit.searched_at:
                search_again(world, unit, Why.STANDING_IN_THE_WAY, unit.avoiding)
            continue
        other = _standing_in_the_way(world, unit) if is_anyone_standing else NONE
        if other != NONE and other != unit.avoiding and search_again(world, unit, Why.STANDING_IN_THE_WAY, other):
            unit.avoiding, unit.avoid_range = other, min(max(2 * unit.avoid_range, FIRST_AVOID_RANGE), _WHOLE_MAP)


@inner
def _standing_in_the_way(world: World, unit: Unit) -> int:
    distance = min(length(unit.aim_x - unit.x, unit.aim_y - unit.y), STANDING_LOOKAHEAD)
    ux, uy = direction(unit.aim_x - unit.x, unit.aim_y - unit.y)
    dx, dy = scaled(ux, uy, distance)
    graze = times(unit.radius, GRAZE)
    for i in range(marked_circles_near(world.obstructions, unit.x, unit.y, distance + unit.radius, 1)):
        other: Unit = world.units[world.obstructions.found[i]]
        reach = unit.radius + other.radius - graze
        if stays_in_way(other, unit) and not clears_point(other.x - unit.x, other.y - unit.y, dx, dy, reach):
            return other.id
    return NONE
