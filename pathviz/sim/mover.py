"""Moving every unit once a tick, in order of rank, with no overlap.

A unit chooses its step counting only those who will not make way. Whoever is in that step then takes its own turn
first, bent to get clear and within its own speed, and so on down the line. Last, the unit chooses again counting
everyone, and goes as far as is free. Nothing is pushed apart afterwards.

    A -> B -> C        A plans, B plans, C plans; C steps, B steps, A steps
"""

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Ints
from pathviz.sim.behaviours.arrival import is_settled_mate, nudges_along
from pathviz.sim.behaviours.facing import must_turn_first
from pathviz.sim.behaviours.priority import brief_rank, is_breaking_free, makes_way, note_giving_way
from pathviz.sim.collision import Vicinity, best_step, is_allowed, is_free
from pathviz.sim.reasons import Why
from pathviz.sim.state import PendingMove, Phase, Unit, World
from pathviz.sim.units import has_open_ground, has_wish, log
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import ahead, aside, clamp, direction, divide, isqrt, length, scaled, within
from pathviz.world.geometry import TANGENT_MARGIN, clears_point
from pathviz.world.obstructions import add_circle, circles_near, clear_circles, count_circle, make_room

_SHORTER_TRIES = 3
_ID_BITS = 22


@kernel
def index_units(world: World) -> None:
    clear_circles(world.obstructions)
    for i in range(len(world.units)):
        if world.units[i].phase != Phase.GONE:
            count_circle(world.obstructions, world.units[i].x, world.units[i].y)
    make_room(world.obstructions)
    for i in range(len(world.units)):
        unit = world.units[i]
        if unit.phase != Phase.GONE:
            add_circle(world.obstructions, i, unit.x, unit.y, unit.radius)


def move_units(world: World) -> None:
    queue = np.empty(len(world.units), np.int64)
    queue = queue[: _line_up(world, queue)]
    queue.sort()
    _move_in_turn(world, queue)


@kernel
def _line_up(world: World, queue: Ints) -> int:
    """Fills the queue with those who take a turn of their own, each as its rank and its id in one number."""
    count = 0
    for i in range(len(world.units)):
        unit = world.units[i]
        unit.still_ticks = unit.still_ticks + 1 if unit.vx == unit.vy == 0 else 0
        unit.vx = unit.vy = unit.turn_x = unit.turn_y = 0
        if has_wish(unit) or unit.follows != NONE:
            queue[count] = brief_rank(unit) << _ID_BITS | i
            count += 1
    return count


@kernel
def _move_in_turn(world: World, queue: Ints) -> None:
    for place in queue:
        leader = world.units[place & (1 << _ID_BITS) - 1]
        if leader.moved_at != world.now[0].tick:
            _take_turns(world, leader)


@inner
def _take_turns(world: World, leader: Unit) -> None:
    turns, depth = world.scratch.turns, 0
    turn = turns[0]
    turn.want_x, turn.want_y = turn.step_x, turn.step_y = leader.wish_x, leader.wish_y
    turn.needed, near = 0, _look_round(world, turn, leader, leader)
    if is_free(world, leader, turn.want_x, turn.want_y, near) and _first_to_make_way(world, turn, near) == NONE:
        _step(world, leader, turn.want_x, turn.want_y, near)
        return
    is_settled = _plan(world, turn, near)
    while True:
        unit, blocker = world.units[turn.unit], _first_to_make_way(world, turn, near)
        if blocker != NONE:
            other = world.units[blocker]
            note_giving_way(world, other, unit)
            if is_settled_mate(world, other, leader):
                other.nudged_at = world.now[0].tick
            depth += 1
            _find_way_out(turns[depth], other, unit, turn)
            turn = turns[depth]
            near = _look_round(world, turn, other, leader)
            is_settled = _plan(world, turn, near)
            continue
        dx, dy = (turn.step_x, turn.step_y) if is_settled else _choose(world, turn, near)
        _step(world, unit, dx, dy, near)
        if depth == 0:
            return
        depth -= 1
        turn, is_settled = turns[depth], False
        near = _look_round(world, turn, world.units[turn.unit], leader)


@inner
def _plan(world: World, turn: PendingMove, near: Vicinity) -> bool:
    """Returns whether choosing again, counting everyone, would come to the same."""
    want = turn.want_x, turn.want_y
    turn.step_x, turn.step_y = _choose(world, turn, Vicinity(near.neighbours, False, near.has_walls))
    for i in range(near.neighbours):
        if world.scratch.neighbours[i].yields:
            return False
    return want == (turn.want_x, turn.want_y)


@inner
def _choose(world: World, turn: PendingMove, near: Vicinity) -> tuple[int, int]:
    """A pushed unit that cannot both get clear and have its wish gives up the wish.

    Wedged against a wall, it may have to slide a long way to give a little, so at last it tries its full speed.
    """
    unit = world.units[turn.unit]
    dx, dy = best_step(world, unit, turn.want_x, turn.want_y, near, False)
    for pace in (min(2 * turn.needed, unit.speed), unit.speed):
        cleared = ahead(dx, dy, turn.out_x, turn.out_y)
        if turn.needed <= 0 or cleared >= turn.needed - TANGENT_MARGIN:
            break
        want_x, want_y = scaled(turn.out_x, turn.out_y, pace)
        out_x, out_y = best_step(world, unit, want_x, want_y, near, True)
        if ahead(out_x, out_y, turn.out_x, turn.out_y) > cleared:
            turn.want_x, turn.want_y, dx, dy = want_x, want_y, out_x, out_y
    return dx, dy


@inner
def _look_round(world: World, turn: PendingMove, unit: Unit, leader: Unit) -> Vicinity:
    """Makes it the unit's turn, and lists those that a step could touch."""
    unit.moved_at, turn.unit = world.now[0].tick, unit.id
    count, reach = 0, unit.radius + unit.speed + TANGENT_MARGIN
    for i in range(circles_near(world.obstructions, unit.x, unit.y, reach + world.now[0].fastest)):
        other, neighbour = world.units[world.obstructions.found[i]], world.scratch.neighbours[count]
        x, y = other.x - unit.x, other.y - unit.y
        neighbour.unit, neighbour.x, neighbour.y, neighbour.reach = other.id, x, y, unit.radius + other.radius
        neighbour.vx, neighbour.vy, neighbour.has_tangents = other.vx, other.vy, False
        count += (other.id != unit.id) & within(x, y, reach + other.radius + abs(other.vx) + abs(other.vy))
    for i in range(count):
        neighbour = world.scratch.neighbours[i]
        neighbour.yields = _can_push(world, world.units[neighbour.unit], unit, leader)
    farthest = max(unit.speed, abs(turn.want_x) + abs(turn.want_y))
    return Vicinity(count, True, not has_open_ground(world, unit, farthest))


@inner
def _can_push(world: World, other: Unit, unit: Unit, leader: Unit) -> bool:
    shoves = is_breaking_free(world, leader) and other.team == leader.team
    if not (world.params[0].pushing or shoves) or other.moved_at == world.now[0].tick:
        return False
    yields = makes_way(world, other, leader) or nudges_along(world, other, leader)
    return yields and (other.phase != Phase.RESTING or other.team == unit.team)


@inner
def _first_to_make_way(world: World, turn: PendingMove, near: Vicinity) -> int:
    for i in range(near.neighbours):
        other = world.scratch.neighbours[i]
        if other.yields and not clears_point(other.x, other.y, turn.step_x, turn.step_y, other.reach):
            return other.unit
    return NONE


@inner
def _find_way_out(turn: PendingMove, unit: Unit, pusher: Unit, push: PendingMove) -> None:
    """The unit wants its own wish, altered just enough to be clear of the pusher's whole step."""
    x, y = unit.x - pusher.x, unit.y - pusher.y
    way_x, way_y = direction(push.step_x, push.step_y)
    near_x, near_y = scaled(way_x, way_y, clamp(ahead(x, y, way_x, way_y), 0, length(push.step_x, push.step_y)))
    depth = pusher.radius + unit.radius + TANGENT_MARGIN - length(x - near_x, y - near_y)
    is_run_through = within(x - near_x, y - near_y, TANGENT_MARGIN)
    ux, uy = (-way_y, way_x) if is_run_through else direction(x - near_x, y - near_y)
    # One that is stepping aside keeps some speed for that, or it would be herded along for ever.
    most = unit.speed * 3 // 4 if unit.phase == Phase.RESTING and has_wish(unit) else unit.speed
    turn.out_x, turn.out_y, turn.needed = ux, uy, min(depth, most)
    away = clamp(ahead(unit.wish_x, unit.wish_y, ux, uy), turn.needed, unit.speed)
    spare = isqrt(max(unit.speed * unit.speed - away * away, 0))
    away_x, away_y = scaled(ux, uy, away)
    side_x, side_y = scaled(-uy, ux, clamp(aside(unit.wish_x, unit.wish_y, ux, uy), -spare, spare))
    turn.want_x, turn.want_y = away_x + side_x, away_y + side_y


@inner
def _step(world: World, unit: Unit, dx: int, dy: int, near: Vicinity) -> None:
    if unit.bumped != NONE:
        now = world.now[0]
        if now.tick > unit.free_after:
            log(world, unit, EventKind.BUMP, Why.BUMPED, unit.bumped)
        unit.free_after = now.tick + now.second
    if (dx == 0 and dy == 0) or _pauses(world, unit, dx, dy):
        return
    if must_turn_first(unit, dx, dy):
        unit.turn_x, unit.turn_y = dx, dy
        return
    for _ in range(_SHORTER_TRIES):
        if dx * dx + dy * dy <= (unit.speed + 2) ** 2 and is_allowed(world, unit, dx, dy, near):
            unit.x, unit.y, unit.vx, unit.vy = unit.x + dx, unit.y + dy, dx, dy
            unit.last_vx, unit.last_vy = dx, dy
            return
        dx, dy = divide(dx, 2), divide(dy, 2)


@inner
def _pauses(world: World, unit: Unit, dx: int, dy: int) -> bool:
    """In a crowd, a unit stands a moment before it goes back the way that it came.

    If it is being pushed that is one tick. Having been pushed, it leaves the room that it made for a while.
    """
    pause, tick = world.params[0].turn_back_pause, world.now[0].tick
    if pause == 0 or dx * unit.last_vx + dy * unit.last_vy >= 0:
        return False
    if unit.pushed_at == tick:
        unit.last_vx, unit.last_vy = dx, dy
        return unit.still_ticks == 0
    return tick - unit.pushed_at <= pause or (unit.bumped != NONE and unit.still_ticks < pause // 2)
