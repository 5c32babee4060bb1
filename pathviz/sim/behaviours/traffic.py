"""NearbyTraffic: overtaking slower units, and passing through a stream that crosses.

A unit tries a fan of headings. For each it predicts, from its neighbours' velocities, how deeply it would cut into
one of them and how soon. It takes the heading for which that, the detour and the ground together cost least.

           .-> a detour, and no contact: taken
        o -----> (o)-->    straight on, into a slower unit

Units that go the same way at the same pace are not traffic, so a crowd that marches as one examines nobody.
"""

from typing import NamedTuple

from pathviz.jit import inner
from pathviz.search.grid import FIRST_DIAGONAL, STEP_X, STEP_Y
from pathviz.sim.behaviours.roads import ground_cost
from pathviz.sim.constants import (
    CHANGE_COST,
    CONTACT_COST,
    CROSSING,
    DRIFT_COST,
    FAN_STEP,
    FAN_STEPS,
    GROUND_COST,
    INTENT,
    LEAVES_TRAFFIC,
    MERGE_RANGE,
    OTHER_SIDE_COST,
    SLOWER,
    SWERVE_COST,
    WALKING,
    WALL_COST,
)
from pathviz.sim.state import Claim, Neighbour, Unit, World
from pathviz.sim.units import FAR, has_open_ground, has_wish, is_on_path, room_to_walk
from pathviz.world.fixed import (
    ONE,
    Ratio,
    ahead,
    aside,
    clamp,
    direction,
    heading,
    length,
    scaled,
    times,
    turned,
    within,
)
from pathviz.world.ground import USUAL_COST

# The bits of a mark in the spatial grid: 8 for steering's own use, 8 for compass directions, and 47 for paces.
_FIRST_WAY, _FIRST_PACE, _LAST_PACE = 8, 16, 62
_SLOWEST_OCTAVE = 12  # paces from a third of a tile a second up to 18 tiles have bits of their own
_DIAGONAL = Ratio(99, 70)  # the length of a diagonal step
_WHOLE = 1000  # the cost of a heading that gains no ground
_PARTS = 16  # of a tick, in which the time to contact is counted


class NearbyTraffic(NamedTuple):
    """What a unit sees ahead."""

    neighbours: int  # how many rows of `scratch.neighbours` are filled
    has_oncoming: bool
    has_slower: bool
    has_crossing: bool
    drift: int  # how fast the crossing units go to its right, in sum


class Course(NamedTuple):
    """Where a unit would go if it were alone, and how far ahead it looks."""

    ux: int
    uy: int
    pace: int
    veer: int  # from that direction, to keep right
    look: int


@inner
def is_in_traffic(world: World, unit: Unit) -> bool:
    """True if the unit is under way. Near a passage or its goal, other rules decide who goes first."""
    params = world.params[0]
    is_merging = unit.claim != Claim.NO and unit.to_passage < MERGE_RANGE
    is_under_way = is_on_path(unit) and has_wish(unit) and unit.remaining > LEAVES_TRAFFIC
    return (params.overtake | params.cross_streams) != 0 and is_under_way and not is_merging


@inner
def traffic_marks(world: World, unit: Unit) -> int:
    """Returns a bit for the unit's pace, and one for each compass direction that it crosses."""
    if not is_in_traffic(world, unit):
        return 0
    pace = length(unit.wish_x, unit.wish_y)
    marks, straight = 1 << _pace_bit(world, pace), times(pace, CROSSING)
    for way in range(8):
        limit = straight if way < FIRST_DIAGONAL else times(straight, _DIAGONAL)
        marks |= (unit.wish_x * STEP_X[way] + unit.wish_y * STEP_Y[way] < limit) << (_FIRST_WAY + way)
    return marks


@inner
def marks_to_mind(world: World, ways: int, pace: int) -> int:
    """Returns the marks of all units that may be slower than this pace, or may cross these compass directions."""
    slower = (1 << _pace_bit(world, times(pace, SLOWER))) - (1 << _FIRST_PACE)
    return ways << _FIRST_WAY | slower << 1 | 1 << _FIRST_PACE


@inner
def _pace_bit(world: World, pace: int) -> int:
    """Returns the bit for a pace. There are 8 to each doubling, so a pace that is `SLOWER` has an earlier one."""
    speed, octave = pace * world.now[0].second, 0
    while speed >= 16:
        speed, octave = speed >> 1, octave + 1
    return clamp(_FIRST_PACE + 8 * (octave - _SLOWEST_OCTAVE) + speed - 8, _FIRST_PACE, _LAST_PACE)


@inner
def classify(world: World, unit: Unit, other: Unit, course: Course, neighbour: Neighbour) -> tuple[bool, bool]:
    """Returns whether `other` is slower, and whether it crosses. If either, sets the velocity to expect of it."""
    params, (way_x, way_y) = world.params[0], direction(other.aim_x - other.x, other.aim_y - other.y)
    is_slower = is_crossing = False
    if ahead(way_x, way_y, course.ux, course.uy) < times(ONE, CROSSING):
        is_crossing = params.cross_streams != 0 and other.order != unit.order and not _are_opposed(unit, other)
    elif params.overtake and ahead(neighbour.x, neighbour.y, course.ux, course.uy) > -neighbour.reach:
        pace = length(other.wish_x, other.wish_y)
        is_slower = pace < times(course.pace, SLOWER) and not within(other.vx, other.vy, times(pace, WALKING))
    if is_slower or is_crossing:
        meant_x, meant_y = scaled(way_x, way_y, length(other.wish_x, other.wish_y))
        neighbour.vx += times(meant_x - other.vx, INTENT)
        neighbour.vy += times(meant_y - other.vy, INTENT)
    return is_slower, is_crossing


@inner
def _are_opposed(unit: Unit, other: Unit) -> bool:
    """True if the two have goals in opposite directions. They cross only at a street's mouth, and keep right there."""
    ux, uy = direction(unit.goal_x - unit.x, unit.goal_y - unit.y)
    x, y = other.goal_x - other.x, other.goal_y - other.y
    return -ahead(x, y, ux, uy) > abs(aside(x, y, ux, uy))


@inner
def cheapest_heading(world: World, unit: Unit, course: Course, traffic: NearbyTraffic) -> int:
    """Returns the angle, of a fan round the course's veer, that costs least."""
    best, least = course.veer, FAR
    first_side = 1 if unit.veer >= course.veer else -1
    minds_walls = traffic.neighbours > 0 and not has_open_ground(world, unit, course.look)
    # A unit may leave a road for ordinary ground in order to overtake.
    usual = USUAL_COST * course.look
    free_ground = max(ground_cost(world, unit, course.ux, course.uy, course.look), usual * traffic.has_slower)
    for spread in range(0, FAN_STEPS * FAN_STEP + 1, FAN_STEP):
        for side in range(2 if spread else 1):
            turn = spread * (-first_side if side else first_side)
            cost = _detour_cost(turn, traffic.drift) + side * times(_WHOLE, OTHER_SIDE_COST)
            if cost >= least:
                continue
            hx, hy = turned(course.ux, course.uy, course.veer + turn)
            vx, vy = scaled(hx, hy, course.pace)
            cost += times(_WHOLE * length(vx - unit.vx, vy - unit.vy) // course.pace, CHANGE_COST)
            cost += _contact_cost(world, unit, course, traffic.neighbours, (vx, vy), least - cost)
            if cost < least:
                extra = max(ground_cost(world, unit, hx, hy, course.look) - free_ground, 0)
                cost += times(_WHOLE * extra // usual, GROUND_COST)
            if cost < least and minds_walls:
                lacking = course.look - room_to_walk(world, unit, hx, hy, course.look)
                cost += times(_WHOLE * lacking // course.look, WALL_COST)
            if cost < least:
                best, least = course.veer + turn, cost
    return best


@inner
def _detour_cost(turn: int, drift: int) -> int:
    """Returns the cost of a turn. One with a crossing stream costs more, or the two would go on side by side."""
    cosine, sine = heading(abs(turn))
    forwards, sideways = _WHOLE * cosine // ONE, _WHOLE * sine // ONE
    cost = _WHOLE - forwards + times(sideways * sideways // _WHOLE, SWERVE_COST)
    return cost + times(sideways, DRIFT_COST) if turn * drift > 0 else cost


@inner
def _contact_cost(world: World, unit: Unit, course: Course, count: int, velocity: tuple[int, int], limit: int) -> int:
    """Returns the cost of the worst contact at this velocity, or any cost that reaches the limit.

    A contact costs more the deeper it is at the closest approach, so a heading that only grazes is nearly free.
    """
    params, worst = world.params[0], 0
    horizon = _PARTS * max(params.traffic_horizon, params.look_ahead // course.pace, 1)
    latest = min(horizon, _PARTS * (unit.remaining // course.pace + 1))
    for i in range(count):
        other = world.scratch.neighbours[i]
        closing_x, closing_y = velocity[0] - other.vx, velocity[1] - other.vy
        along = other.x * closing_x + other.y * closing_y
        across, x_part, y_part = other.x * closing_y - other.y * closing_x, abs(closing_x), abs(closing_y)
        most = max(x_part, y_part) + (min(x_part, y_part) >> 1) + 1  # at least the closing speed
        if (along <= 0) | (abs(across) >= other.reach * most):
            continue  # they part or pass wide, which takes no division to tell
        when = min(_PARTS * along // (closing_x * closing_x + closing_y * closing_y), latest)
        x, y = other.x - closing_x * when // _PARTS, other.y - closing_y * when // _PARTS
        if within(x, y, other.reach):
            depth = _WHOLE - _WHOLE * (x * x + y * y) // (other.reach * other.reach)
            worst = max(worst, times(depth, CONTACT_COST) * horizon // (horizon + 2 * when))
            if worst >= limit:
                break
    return worst
