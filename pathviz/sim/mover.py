"""The mover: it moves every unit once a tick, in order of rank, with no overlap. See docs/mover.md.

The method is priority inheritance with backtracking (PIBT), in continuous space. A unit plans its step as if the units
that would yield to it were not there. Each unit in that step inherits its priority and moves first, at its own speed,
to get clear, and may push others in the same way. Then the mover backtracks: the first unit chooses again, counting
everyone, and goes as far as is free. Nothing is pushed apart afterwards.

    A -> B -> C        A plans, B plans, C plans; C steps, B steps, A steps

A is the *leader* of this chain. The recursion is a loop over `scratch.move_stack`, since a chain may hold every unit.
"""

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Ints
from pathviz.sim.behaviours.arrival import rests_at_goal_of
from pathviz.sim.behaviours.facing import must_turn_first
from pathviz.sim.behaviours.priority import is_breaking_free, makes_way, note_giving_way, packed_rank
from pathviz.sim.collision import Surroundings, best_step, is_allowed, is_free
from pathviz.sim.constants import BUMPED_PAUSE, PUSHED_ASIDE_SPEED, STEP_TRIES
from pathviz.sim.reasons import Why
from pathviz.sim.softness import least_distance
from pathviz.sim.state import PendingMove, Phase, Unit, World
from pathviz.sim.units import has_open_ground, has_wish, log
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import ahead, aside, clamp, direction, divide, isqrt, length, scaled, times, within
from pathviz.world.geometry import TANGENT_MARGIN, clears_point
from pathviz.world.obstructions import add_circle, circles_near, clear_circles, count_circle, make_room

_ID_BITS = 22  # of an entry in the queue; the other 41 are the rank


@kernel
def index_units(world: World) -> None:
    """Sorts the units into the spatial grid."""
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
    queue = queue[: _fill_queue(world, queue)]
    queue.sort()
    _move_by_rank(world, queue)


@kernel
def _fill_queue(world: World, queue: Ints) -> int:
    """Fills the queue with the units that want to move, each as its rank and id in one number. Returns how many."""
    count = 0
    for i in range(len(world.units)):
        unit = world.units[i]
        unit.still_ticks = unit.still_ticks + 1 if unit.vx == unit.vy == 0 else 0
        unit.vx = unit.vy = unit.turn_x = unit.turn_y = 0
        if has_wish(unit) or unit.follows != NONE:
            queue[count] = packed_rank(unit) << _ID_BITS | i
            count += 1
    return count


@kernel
def _move_by_rank(world: World, queue: Ints) -> None:
    for entry in queue:
        leader = world.units[entry & ((1 << _ID_BITS) - 1)]
        if leader.moved_at != world.now[0].tick:
            _move_chain(world, leader)


@inner
def _move_chain(world: World, leader: Unit) -> None:
    """Moves the leader, after every unit that it pushes directly or through others."""
    move_stack, depth = world.scratch.move_stack, 0
    move = move_stack[0]
    move.want_x, move.want_y = move.step_x, move.step_y = leader.wish_x, leader.wish_y
    move.needed, near = 0, _begin_move(world, move, leader, leader)
    if is_free(world, leader, move.want_x, move.want_y, near) and _first_to_push(world, move, near) == NONE:
        _step(world, leader, move.want_x, move.want_y, near)
        return
    is_final = _plan(world, move, near)
    while True:
        unit, blocker = world.units[move.unit], _first_to_push(world, move, near)
        if blocker != NONE:
            other = world.units[blocker]
            note_giving_way(world, other, unit)
            if rests_at_goal_of(world, other, leader):
                other.nudged_at = world.now[0].tick
            depth += 1
            _plan_escape(world, move_stack[depth], other, unit, move)
            move = move_stack[depth]
            near = _begin_move(world, move, other, leader)
            is_final = _plan(world, move, near)
            continue
        dx, dy = (move.step_x, move.step_y) if is_final else _choose(world, move, near)
        _step(world, unit, dx, dy, near)
        if depth == 0:
            return
        depth -= 1
        move, is_final = move_stack[depth], False
        near = _begin_move(world, move, world.units[move.unit], leader)


@inner
def _plan(world: World, move: PendingMove, near: Surroundings) -> bool:
    """Plans a step that ignores the neighbours that yield. Returns True if counting them would change nothing."""
    want = move.want_x, move.want_y
    move.step_x, move.step_y = _choose(world, move, Surroundings(near.neighbours, False, near.has_walls))
    for i in range(near.neighbours):
        if world.scratch.neighbours[i].yields:
            return False
    return want == (move.want_x, move.want_y)


@inner
def _choose(world: World, move: PendingMove, near: Surroundings) -> tuple[int, int]:
    """Returns the unit's best step. A pushed unit gives up its wish if it cannot also get clear of the pusher.

    A unit wedged against a wall may have to slide far to give a little room, so the last try is at full speed.
    """
    unit = world.units[move.unit]
    dx, dy = best_step(world, unit, move.want_x, move.want_y, near, False)
    for pace in (min(2 * move.needed, unit.speed), unit.speed):
        cleared = ahead(dx, dy, move.out_x, move.out_y)
        if move.needed <= 0 or cleared >= move.needed - TANGENT_MARGIN:
            break
        want_x, want_y = scaled(move.out_x, move.out_y, pace)
        out_x, out_y = best_step(world, unit, want_x, want_y, near, True)
        if ahead(out_x, out_y, move.out_x, move.out_y) > cleared:
            move.want_x, move.want_y, dx, dy = want_x, want_y, out_x, out_y
    return dx, dy


@inner
def _begin_move(world: World, move: PendingMove, unit: Unit, leader: Unit) -> Surroundings:
    """Marks the unit as moved on this tick, and lists the neighbours that its step could touch."""
    unit.moved_at, move.unit = world.now[0].tick, unit.id
    count, reach = 0, unit.radius + unit.speed + TANGENT_MARGIN
    for i in range(circles_near(world.obstructions, unit.x, unit.y, reach + world.now[0].fastest)):
        other, neighbour = world.units[world.obstructions.found[i]], world.scratch.neighbours[count]
        x, y = other.x - unit.x, other.y - unit.y
        neighbour.unit, neighbour.x, neighbour.y = other.id, x, y
        neighbour.vx, neighbour.vy, neighbour.has_tangents = other.vx, other.vy, False
        count += (other.id != unit.id) & within(x, y, reach + other.radius + abs(other.vx) + abs(other.vy))
    for i in range(count):
        neighbour = world.scratch.neighbours[i]
        other = world.units[neighbour.unit]
        neighbour.reach = least_distance(world, unit, other, neighbour.x - other.vx, neighbour.y - other.vy)
        neighbour.yields = _can_push(world, other, unit, leader)
    farthest = max(unit.speed, abs(move.want_x) + abs(move.want_y))
    return Surroundings(count, True, not has_open_ground(world, unit, farthest))


@inner
def _can_push(world: World, other: Unit, unit: Unit, leader: Unit) -> bool:
    """True if `unit` may push `other`. The leader's right to push decides it: this is the priority inheritance."""
    shoves = is_breaking_free(world, leader) and other.team == leader.team
    if not (world.params[0].pushing or shoves) or other.moved_at == world.now[0].tick:
        return False
    return makes_way(world, other, leader) and (other.phase != Phase.RESTING or other.team == unit.team)


@inner
def _first_to_push(world: World, move: PendingMove, near: Surroundings) -> int:
    """Returns the first neighbour that yields and is in the planned step, or NONE."""
    for i in range(near.neighbours):
        other = world.scratch.neighbours[i]
        if other.yields and not clears_point(other.x, other.y, move.step_x, move.step_y, other.reach):
            return other.unit
    return NONE


@inner
def _plan_escape(world: World, move: PendingMove, unit: Unit, pusher: Unit, push: PendingMove) -> None:
    """Sets the step that a pushed unit wants: its own wish, changed just enough to clear the pusher's step."""
    x, y = unit.x - pusher.x, unit.y - pusher.y
    way_x, way_y = direction(push.step_x, push.step_y)
    near_x, near_y = scaled(way_x, way_y, clamp(ahead(x, y, way_x, way_y), 0, length(push.step_x, push.step_y)))
    depth = least_distance(world, unit, pusher, x, y) + TANGENT_MARGIN - length(x - near_x, y - near_y)
    is_dead_ahead = within(x - near_x, y - near_y, TANGENT_MARGIN)
    ux, uy = (-way_y, way_x) if is_dead_ahead else direction(x - near_x, y - near_y)
    # A unit that is stepping aside keeps some speed for that.
    most = times(unit.speed, PUSHED_ASIDE_SPEED) if unit.phase == Phase.RESTING and has_wish(unit) else unit.speed
    move.out_x, move.out_y, move.needed = ux, uy, min(depth, most)
    away = clamp(ahead(unit.wish_x, unit.wish_y, ux, uy), move.needed, unit.speed)
    spare = isqrt(max(unit.speed * unit.speed - away * away, 0))
    away_x, away_y = scaled(ux, uy, away)
    side_x, side_y = scaled(-uy, ux, clamp(aside(unit.wish_x, unit.wish_y, ux, uy), -spare, spare))
    move.want_x, move.want_y = away_x + side_x, away_y + side_y


@inner
def _step(world: World, unit: Unit, dx: int, dy: int, near: Surroundings) -> None:
    """Takes the step, or a shorter one if the exact test refuses it. A unit may have to pause or turn instead."""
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
    for _ in range(STEP_TRIES):
        if dx * dx + dy * dy <= (unit.speed + 2) ** 2 and is_allowed(world, unit, dx, dy, near):
            unit.x, unit.y, unit.vx, unit.vy = unit.x + dx, unit.y + dy, dx, dy
            unit.last_vx, unit.last_vy = dx, dy
            return
        dx, dy = divide(dx, 2), divide(dy, 2)


@inner
def _pauses(world: World, unit: Unit, dx: int, dy: int) -> bool:
    """True if a jostled unit should stand still before it reverses, which stops crowds from shivering.

    A unit that is being pushed stands for one tick. Afterwards it leaves the room that it made for `turn_back_pause`.
    """
    pause, tick = world.params[0].turn_back_pause, world.now[0].tick
    if pause == 0 or dx * unit.last_vx + dy * unit.last_vy >= 0:
        return False
    if unit.pushed_at == tick:
        unit.last_vx, unit.last_vy = dx, dy
        return unit.still_ticks == 0
    return tick - unit.pushed_at <= pause or (unit.bumped != NONE and unit.still_ticks < times(pause, BUMPED_PAUSE))
