"""Soft collision: how near two units may come, and how those that overlap ease apart.

With `soft_collision`, friends count as smaller to each other. The mover is otherwise the same: it never takes a step
that goes too deep, so nothing has to be pushed apart. Two units that are already too deep, because the parameter was
lowered, may take any step that goes no deeper.
"""

from pathviz.jit import inner, kernel
from pathviz.sim.constants import EASING_GAIN, EASING_GAP, EASING_SPEED, LEAST_EASING_STEP
from pathviz.sim.state import Phase, Unit, World
from pathviz.sim.units import has_wish
from pathviz.world.fixed import direction, length, scaled, times, within
from pathviz.world.obstructions import circles_near


@inner
def least_distance(world: World, unit: Unit, other: Unit, x: int, y: int) -> int:
    """Returns how near the centres of two units may come, given the vector between them at the start of the tick."""
    distance = unit.radius + other.radius
    if world.now[0].overlap_limit == 0:
        return distance
    if other.team == unit.team:
        distance -= distance * world.params[0].soft_collision // 100
    return max(length(x, y), 1) if within(x, y, distance) else distance


@kernel
def ease_apart(world: World) -> None:
    """Gives each resting unit that overlaps others a wish to get clear, and renews `now.overlap_limit`."""
    now, limit = world.now[0], world.params[0].soft_collision
    if limit == 0 and now.overlap_limit == 0:
        return
    was_lowered = now.overlap_limit > limit
    for i in range(len(world.units)):
        unit = world.units[i]
        is_resting = unit.phase == Phase.RESTING and not has_wish(unit)
        if is_resting or (unit.phase != Phase.GONE and was_lowered):
            deepest, x, y = _overlaps(world, unit)
            limit = max(limit, min(deepest, now.overlap_limit))
            if is_resting and (deepest > 0 or was_lowered):  # those round an overlap must then make room for it
                _ease(world, unit, x, y)
    now.overlap_limit = limit


@inner
def _overlaps(world: World, unit: Unit) -> tuple[int, int, int]:
    """Returns the unit's deepest overlap in percent, rounded up, and the sum of the moves that would clear each."""
    deepest, sum_x, sum_y = 0, 0, 0
    for i in range(circles_near(world.obstructions, unit.x, unit.y, unit.radius + EASING_GAP)):
        other = world.units[world.obstructions.found[i]]
        if other.id != unit.id and other.team == unit.team:
            width, (ux, uy) = unit.radius + other.radius, direction(unit.x - other.x, unit.y - other.y)
            depth = width - length(unit.x - other.x, unit.y - other.y)
            x, y = scaled(ux, uy, depth + EASING_GAP)
            deepest, sum_x, sum_y = max(deepest, -(-100 * depth // width)), sum_x + x, sum_y + y
    return deepest, sum_x, sum_y


@inner
def _ease(world: World, unit: Unit, x: int, y: int) -> None:
    pace = times(length(x, y), EASING_GAIN)
    if pace >= LEAST_EASING_STEP:
        ux, uy = direction(x, y)
        unit.wish_x, unit.wish_y = scaled(ux, uy, min(pace, times(unit.speed, EASING_SPEED) + 1))
        unit.nudged_at = world.now[0].tick  # so that it does not walk back to where it overlapped
