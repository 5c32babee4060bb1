"""Finding the way to a free place in range of a target, round the units that are already there.

A gatherer finds a place at a building in the same way as an attacker does at a target.
An imagined copy of the attacker walks straight at the target until something stops it. It then follows the edge of that
obstacle in short steps, as a hand follows a wall, until it is in range or can walk straight into range.

            . . . .
      A . . . F F F .        A  the attacker      F  attackers that fight
              T T T *        T  targets           *  the place that is found

Units that will not make way and walls are obstacles alike. Every step is one that the attacker could take, so the place
can be reached. It is also the first after those that are taken, so attackers pack closely. Nothing is reserved: a
place is passed over while a nearer attacker is about to take it, and whoever takes it becomes part of the edge.
"""

from typing import NamedTuple

from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.sim.constants import (
    ATTACK_RANGE,
    EDGE_STEP,
    EDGE_TURN,
    LONGEST_WALL,
    PLACE_LOOKAHEAD,
    RIVAL_RANGE,
    SHARPEST_EDGE_TURN,
)
from pathviz.sim.softness import least_distance
from pathviz.sim.state import Phase, Unit, World
from pathviz.world.fixed import TURN, direction, heading, length, scaled, times, within
from pathviz.world.geometry import SKIN, Box, clears_point, is_near, nearest_in, run_to_circle
from pathviz.world.obstructions import circles_near
from pathviz.world.passability import can_move, free_run


class Objective(NamedTuple):
    """What a unit must get near: the centre of another unit, or a building."""

    box: Box
    reach: int  # the unit is in range when its centre is nearer to the box than this
    stand_off: int  # the distance that it aims for, which is a little less
    group: int  # touching any unit of this group will do as well; NONE for a building


class WayRound(NamedTuple):
    """The way to a free place."""

    length: int  # NONE if there is no way
    x: int  # the farthest point of its first stretch to which the attacker can walk straight
    y: int


class EdgeWalk(NamedTuple):
    """A point of a walk along an edge."""

    x: int
    y: int
    angle: int  # of the step that led here
    side: int  # 1 with the edge on the right, and -1 with it on the left
    sharpest_turn: int  # the most that the next step may turn towards the edge


class Approach(NamedTuple):
    """A straight walk at a target."""

    x: int  # where it ends
    y: int
    is_in_range: bool
    stopped_by: int  # a unit; or NONE, for the ground or nothing


@inner
def fighting_gap(unit: Unit) -> int:
    """Returns the gap to its target within which an attacker fights."""
    return max(unit.attack_range, ATTACK_RANGE)


@inner
def approach(world: World, unit: Unit, target: Objective, x: int, y: int) -> Approach:
    """Walks from a point straight at the target, for at most `PLACE_LOOKAHEAD`."""
    near_x, near_y = nearest_in(target.box, x, y)
    ux, uy = direction(near_x - x, near_y - y)
    needed = max(length(near_x - x, near_y - y) - target.stand_off, 0)
    run = free_run(world.obstructions.blocked, unit.walls, unit.full_radius, x, y, ux, uy, min(needed, PLACE_LOOKAHEAD))
    stopped_by = NONE
    for i in range(_list_obstacles(world, unit, target, x, y, run)):
        other = world.scratch.neighbours[i]
        gap = run_to_circle(other.x, other.y, other.reach, ux, uy, run)
        if gap < run:
            run, stopped_by = gap, other.unit
    dx, dy = scaled(ux, uy, run)
    return Approach(x + dx, y + dy, needed - run < target.reach - target.stand_off - SKIN, stopped_by)


@inner
def way_round(world: World, unit: Unit, target: Objective, start: EdgeWalk, limit: int) -> WayRound:
    """Follows an edge to the first place that no nearer attacker is about to take, for at most `limit`."""
    distance = _walk_edge(world, unit, target, start, limit, False).length
    if distance == NONE:
        return WayRound(NONE, 0, 0)
    first = _walk_edge(world, unit, target, start, 2 * PLACE_LOOKAHEAD + unit.radius, True)
    return WayRound(distance, first.x, first.y)


@inner
def _walk_edge(world: World, unit: Unit, target: Objective, start: EdgeWalk, limit: int, looks_back: bool) -> WayRound:
    """Does the walk. Only if it `looks_back` does it test which points are in sight, since that is the dearest part."""
    step, (x, y, angle, side, sharpest) = times(unit.full_radius, EDGE_STEP), start
    walked, aim_x, aim_y, turned, by_walls = length(x - unit.x, y - unit.y), x, y, 0, 0
    while walked < limit and by_walls < LONGEST_WALL and abs(turned) < TURN + TURN // 2:  # or it has been right round
        if looks_back and can_walk_straight(world, unit, target, x, y):
            aim_x, aim_y = x, y
        if _is_place(world, unit, target, x, y) and not has_rival(world, unit, x, y):
            return WayRound(walked, aim_x, aim_y)
        turn = _turn_along_edge(world, unit, target, EdgeWalk(x, y, angle, side, sharpest))
        if turn == TURN:
            break
        angle, turned, sharpest = angle - side * turn, turned + turn, SHARPEST_EDGE_TURN
        ux, uy = heading(angle)
        dx, dy = scaled(ux, uy, step)
        x, y, walked = x + dx, y + dy, walked + step
        if not can_move(world.obstructions.blocked, unit.walls, unit.full_radius + step, x, y, 0, 0):
            by_walls += step
    return WayRound(NONE, aim_x, aim_y)


@inner
def _turn_along_edge(world: World, unit: Unit, target: Objective, at: EdgeWalk) -> int:
    """Returns the least turn away from the edge that gives a free step, or `TURN` if there is none."""
    step = times(unit.full_radius, EDGE_STEP)
    count = _list_obstacles(world, unit, target, at.x, at.y, step)
    for turn in range(-at.sharpest_turn, TURN - at.sharpest_turn, EDGE_TURN):
        ux, uy = heading(at.angle - at.side * turn)
        dx, dy = scaled(ux, uy, step)
        if _is_clear(world, unit, count, at.x, at.y, dx, dy):
            return turn
    return TURN


@inner
def _is_place(world: World, unit: Unit, target: Objective, x: int, y: int) -> bool:
    """True if the attacker would be in range at this point: of its own target, or by touching any other."""
    for i in range(circles_near(world.obstructions, x, y, unit.radius + ATTACK_RANGE - SKIN)):
        other = world.units[world.obstructions.found[i]]
        if other.group == target.group and other.id != unit.id:
            return True
    if is_near(target.box, x, y, target.reach - SKIN):
        return True
    if not is_near(target.box, x, y, target.reach + PLACE_LOOKAHEAD):
        return False
    last = approach(world, unit, target, x, y)
    return last.is_in_range and not has_rival(world, unit, last.x, last.y)


@inner
def has_rival(world: World, unit: Unit, x: int, y: int) -> bool:
    """True if another unit that wants a place is nearer to this one, and is on it or walking to it."""
    distance = length(x - unit.x, y - unit.y)
    for i in range(circles_near(world.obstructions, x, y, min(distance, PLACE_LOOKAHEAD))):
        other = world.units[world.obstructions.found[i]]
        is_bound_there = other.target != NONE or (other.order == unit.order and other.stop == unit.stop)
        if other.phase == Phase.TRAVELLING and is_bound_there and within(other.x - x, other.y - y, distance):
            to_x, to_y = (other.goal_x, other.goal_y) if other.round_side else (other.x, other.y)
            if within(to_x - x, to_y - y, times(unit.radius + other.radius, RIVAL_RANGE)):
                return True
    return False


@inner
def can_walk_straight(world: World, unit: Unit, target: Objective, x: int, y: int) -> bool:
    dx, dy = x - unit.x, y - unit.y
    count = _list_obstacles(world, unit, target, unit.x, unit.y, length(dx, dy))
    return _is_clear(world, unit, count, unit.x, unit.y, dx, dy)


@inner
def _is_clear(world: World, unit: Unit, count: int, x: int, y: int, dx: int, dy: int) -> bool:
    """True if a step from a point meets no wall, and none of the `count` obstacles that are listed for that point."""
    for i in range(count):
        other = world.scratch.neighbours[i]
        if not clears_point(other.x, other.y, dx, dy, other.reach):
            return False
    return can_move(world.obstructions.blocked, unit.walls, unit.full_radius, x, y, dx, dy)


@inner
def _list_obstacles(world: World, unit: Unit, target: Objective, x: int, y: int, distance: int) -> int:
    """Fills `scratch.neighbours` with the units that may stop a walk this long from a point, and counts them."""
    count = 0
    for i in range(circles_near(world.obstructions, x, y, unit.radius + distance)):
        other = world.units[world.obstructions.found[i]]
        is_idle_friend = other.phase == Phase.RESTING and other.team == unit.team and other.group != target.group
        if other.id != unit.id and other.phase != Phase.TRAVELLING and not is_idle_friend:
            neighbour = world.scratch.neighbours[count]
            neighbour.unit, neighbour.x, neighbour.y = other.id, other.x - x, other.y - y
            neighbour.reach = least_distance(world, unit, other, neighbour.x, neighbour.y)
            count += 1
    return count
