"""Moving every unit once a tick, in order of rank, with no overlap.

A unit chooses its step counting only those who will not make way. Whoever is in that step then takes its own turn
first, bent to get clear and within its own speed, and so on down the line. Last, the unit chooses again counting
everyone, and goes as far as is free. Nothing is pushed apart afterwards.

    A -> B -> C        A plans, B plans, C plans; C steps, B steps, A steps
"""

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Ints
from pathviz.sim.behaviours.priority import makes_way
from pathviz.sim.footwork import best_step, is_allowed
from pathviz.sim.state import Phase, Turn, Unit, World
from pathviz.world.fixed import ahead, aside, clamp, direction, divide, isqrt, length, scaled, within
from pathviz.world.geometry import TANGENT_MARGIN, clears_point
from pathviz.world.obstructions import add_circle, circles_near, clear_circles

_SHORTER_TRIES = 3


@kernel
def index_units(world: World) -> None:
    clear_circles(world.obstructions)
    for i in range(len(world.units)):
        unit = world.units[i]
        if unit.phase != Phase.GONE:
            add_circle(world.obstructions, i, unit.x, unit.y, unit.radius)


def move_units(world: World) -> None:
    _move_in_turn(world, np.argsort(world.units["rank"], kind="stable"))


@kernel
def _move_in_turn(world: World, by_rank: Ints) -> None:
    for i in range(len(world.units)):
        world.units[i].vx = world.units[i].vy = 0
    for i in by_rank:
        leader = world.units[i]
        if leader.moved_at != world.now[0].tick and (leader.wish_x != 0 or leader.wish_y != 0):
            _take_turns(world, leader)


@inner
def _take_turns(world: World, leader: Unit) -> None:
    turns, depth = world.scratch.turns, 0
    _plan(world, turns[0], leader, leader, leader.wish_x, leader.wish_y)
    while depth >= 0:
        turn = turns[depth]
        unit = world.units[turn.unit]
        count = _gather(world, unit, leader, True)
        blocker = _first_to_make_way(world, turn, leader, count)
        if blocker == NONE:
            _step(world, turn, count)
            depth -= 1
        else:
            other = world.units[blocker]
            want_x, want_y = _way_out(other, unit, turn)
            depth += 1
            _plan(world, turns[depth], other, leader, want_x, want_y)


@inner
def _plan(world: World, turn: Turn, unit: Unit, leader: Unit, want_x: int, want_y: int) -> None:
    unit.moved_at = world.now[0].tick
    turn.unit, turn.want_x, turn.want_y = unit.id, want_x, want_y
    turn.step_x, turn.step_y = best_step(world, unit, want_x, want_y, _gather(world, unit, leader, False))


@inner
def _gather(world: World, unit: Unit, leader: Unit, everyone: bool) -> int:
    """Lists the units that a step could touch: everyone, or only those who will not make way."""
    count, reach = 0, unit.radius + unit.speed + TANGENT_MARGIN
    for i in range(circles_near(world.obstructions, unit.x, unit.y, reach + world.now[0].fastest)):
        other = world.units[world.obstructions.found[i]]
        x, y = other.x - unit.x, other.y - unit.y
        if other.id == unit.id or not within(x, y, reach + other.radius + abs(other.vx) + abs(other.vy)):
            continue
        if everyone or not _can_push(world, other, unit, leader):
            neighbour = world.scratch.neighbours[count]
            neighbour.unit, neighbour.x, neighbour.y, neighbour.reach = other.id, x, y, unit.radius + other.radius
            count += 1
    return count


@inner
def _can_push(world: World, other: Unit, unit: Unit, leader: Unit) -> bool:
    if not world.params[0].pushing or other.moved_at == world.now[0].tick:
        return False
    return makes_way(world, other, leader) and (other.phase != Phase.RESTING or other.team == unit.team)


@inner
def _first_to_make_way(world: World, turn: Turn, leader: Unit, count: int) -> int:
    for i in range(count):
        neighbour = world.scratch.neighbours[i]
        in_the_way = not clears_point(neighbour.x, neighbour.y, turn.step_x, turn.step_y, neighbour.reach)
        if in_the_way and _can_push(world, world.units[neighbour.unit], world.units[turn.unit], leader):
            return neighbour.unit
    return NONE


@inner
def _way_out(other: Unit, unit: Unit, turn: Turn) -> tuple[int, int]:
    """The other's own wish, altered just enough to be clear of where the unit means to be."""
    x, y = other.x - unit.x - turn.step_x, other.y - unit.y - turn.step_y
    if x * (other.x - unit.x) + y * (other.y - unit.y) <= 0:  # a fast unit's step goes right past it
        x, y = other.x - unit.x, other.y - unit.y
    ux, uy = direction(x, y)
    needed = unit.radius + other.radius + TANGENT_MARGIN - length(x, y)
    away = clamp(ahead(other.wish_x, other.wish_y, ux, uy), min(needed, other.speed), other.speed)
    spare = isqrt(max(other.speed * other.speed - away * away, 0))
    away_x, away_y = scaled(ux, uy, away)
    side_x, side_y = scaled(-uy, ux, clamp(aside(other.wish_x, other.wish_y, ux, uy), -spare, spare))
    return away_x + side_x, away_y + side_y


@inner
def _step(world: World, turn: Turn, count: int) -> None:
    unit = world.units[turn.unit]
    dx, dy = best_step(world, unit, turn.want_x, turn.want_y, count)
    for _ in range(_SHORTER_TRIES):
        if dx * dx + dy * dy <= (unit.speed + 2) ** 2 and is_allowed(world, unit, dx, dy, count):
            unit.x, unit.y, unit.vx, unit.vy = unit.x + dx, unit.y + dy, dx, dy
            return
        dx, dy = divide(dx, 2), divide(dy, 2)
