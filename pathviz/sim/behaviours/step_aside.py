"""Idle and waiting units step out of the way before they are reached."""

from pathviz.jit import inner, kernel
from pathviz.sim.behaviours.priority import makes_way, note_giving_way
from pathviz.sim.behaviours.right_of_way import awaits_passage
from pathviz.sim.constants import STEP_ASIDE_GAP, STEP_ASIDE_RANGE
from pathviz.sim.state import Claim, Phase, Unit, World
from pathviz.sim.units import has_wish, is_on_path, room_to_walk
from pathviz.world.fixed import ahead, aside, direction, length, scaled
from pathviz.world.obstructions import circle_of, marked_circles_near


@kernel
def step_aside(world: World) -> None:
    if not (world.params[0].step_aside and _mark_bystanders(world)):
        return
    for i in range(len(world.units)):
        unit = world.units[i]
        if is_on_path(unit) and has_wish(unit):
            _clear_the_way(world, unit)


@inner
def _mark_bystanders(world: World) -> bool:
    """Marks the idle and waiting units in the spatial grid. Returns True if there are any."""
    are_any = False
    for i in range(len(world.units)):
        unit = world.units[i]
        if unit.phase != Phase.GONE:
            is_bystander = unit.phase == Phase.RESTING or awaits_passage(unit)
            circle_of(world.obstructions, i).marks = is_bystander
            are_any |= is_bystander
    return are_any


@inner
def _clear_the_way(world: World, unit: Unit) -> None:
    ux, uy = direction(unit.aim_x - unit.x, unit.aim_y - unit.y)
    distance = min(length(unit.aim_x - unit.x, unit.aim_y - unit.y), STEP_ASIDE_RANGE)
    middle_x, middle_y = scaled(ux, uy, distance // 2)
    reach = distance // 2 + unit.radius
    for i in range(marked_circles_near(world.obstructions, unit.x + middle_x, unit.y + middle_y, reach, 1)):
        other = world.units[world.obstructions.found[i]]
        is_bystander = other.phase == Phase.RESTING or not _joins_queue(unit, other)
        if not is_bystander or has_wish(other) or not makes_way(world, other, unit):
            continue
        x, y = other.x - unit.x, other.y - unit.y
        offset, clear = aside(x, y, ux, uy), unit.radius + other.radius + STEP_ASIDE_GAP
        if ahead(x, y, ux, uy) > 0 and abs(offset) < clear - STEP_ASIDE_GAP // 2:
            nearer_side = 1 if offset >= 0 else -1
            for side in (nearer_side, -nearer_side):
                needed, sx, sy = clear - side * offset, -uy * side, ux * side
                if room_to_walk(world, other, sx, sy, needed) == needed:
                    other.wish_x, other.wish_y = scaled(sx, sy, min(needed, other.speed))
                    note_giving_way(world, other, unit)
                    break


@inner
def _joins_queue(unit: Unit, waiter: Unit) -> bool:
    return unit.claim == Claim.NEARING and unit.entrance == waiter.entrance
