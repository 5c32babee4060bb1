"""Villagers take a small radius at once on bumping a friendly one, and grow back only where there is room."""

from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.sim.constants import BUMP_RANGE
from pathviz.sim.reasons import Why
from pathviz.sim.state import Phase, Unit, World
from pathviz.sim.units import has_wish, log
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import within
from pathviz.world.geometry import TANGENT_MARGIN
from pathviz.world.obstructions import circle_of, circles_near


@kernel
def resize_villagers(world: World) -> None:
    """Resizes villagers, and logs only the changes that last until the end of the stage."""
    params, tick = world.params[0], world.now[0].tick
    for i in range(len(world.units)):
        if _can_shrink(world.units[i]):
            circle_of(world.obstructions, i).marks = world.units[i].radius  # as the last frame showed it
    for i in range(len(world.units)):
        unit = world.units[i]
        if not _can_shrink(unit):
            continue
        if params.shrink_villagers and has_wish(unit):
            _bump(world, unit)
        is_left_alone = tick - unit.jostled_at >= params.regrow_delay
        if unit.radius < unit.full_radius and is_left_alone and has_room_to_grow(world, unit, unit.full_radius):
            _set_radius(world, unit, unit.full_radius)
    for i in range(len(world.units)):
        if _can_shrink(world.units[i]) and world.units[i].radius > circle_of(world.obstructions, i).marks:
            log(world, world.units[i], EventKind.RADIUS, Why.REGREW, NONE)


@inner
def _can_shrink(unit: Unit) -> bool:
    return unit.small_radius != unit.full_radius and unit.phase != Phase.GONE


@inner
def _bump(world: World, unit: Unit) -> None:
    """Shrinks the unit and each friendly villager that it is walking into. Walking beside one does not count."""
    for i in range(circles_near(world.obstructions, unit.x, unit.y, unit.radius + max(BUMP_RANGE, unit.speed))):
        other = world.units[world.obstructions.found[i]]
        is_closing = (other.x - unit.x) * (unit.wish_x - other.vx) + (other.y - unit.y) * (unit.wish_y - other.vy) > 0
        if other.small_radius < other.full_radius and other.team == unit.team and is_closing:
            for one, another in ((unit, other), (other, unit)):
                one.jostled_at = world.now[0].tick
                if one.radius > one.small_radius:
                    _set_radius(world, one, one.small_radius)
                    if circle_of(world.obstructions, one.id).marks > one.small_radius:
                        log(world, one, EventKind.RADIUS, Why.SHRANK, another.id)


@inner
def has_room_to_grow(world: World, unit: Unit, radius: int) -> bool:
    reach = radius + TANGENT_MARGIN
    for i in range(circles_near(world.obstructions, unit.x, unit.y, reach)):
        other = world.units[world.obstructions.found[i]]
        if other.id != unit.id and within(other.x - unit.x, other.y - unit.y, reach + other.radius):
            return False
    return True


@inner
def resize(world: World, unit: Unit, radius: int, why: int, other: int) -> None:
    _set_radius(world, unit, radius)
    log(world, unit, EventKind.RADIUS, why, other)


@inner
def _set_radius(world: World, unit: Unit, radius: int) -> None:
    extent = world.obstructions.extent[0]
    unit.radius = circle_of(world.obstructions, unit.id).radius = radius
    extent.widest = max(extent.widest, radius)
