"""Steering: bending a unit's wish before it meets anyone, so that it steps round others and not into them.

Round units that stand or come the other way, a unit takes the heading with the best free run. Among slower or crossing
units no run is free for long, so there, and on ground with costs, `traffic.py` weighs the headings.
"""

from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.search.grid import FIRST_DIAGONAL, STEP_X, STEP_Y
from pathviz.sim.behaviours.passage_claims import has_right_of_way
from pathviz.sim.behaviours.priority import makes_way
from pathviz.sim.behaviours.roads import minds_roads, room_on_road
from pathviz.sim.behaviours.traffic import (
    Course,
    NearbyTraffic,
    cheapest_heading,
    classify,
    is_in_traffic,
    marks_to_mind,
    traffic_marks,
)
from pathviz.sim.constants import (
    COMING_BACK,
    FAN_STEP,
    FAN_STEPS,
    HELD_UP,
    ONCOMING_AHEAD,
    ONCOMING_ASIDE,
    OVERTAKING_HEAD_START,
    OVERTAKING_TIME,
    SIDE_CHANGE_PENALTY,
    STREET,
    VEER_RATE,
)
from pathviz.sim.state import Neighbour, Phase, Unit, World
from pathviz.sim.units import has_open_ground, has_wish, is_due, is_on_path, room_to_walk
from pathviz.world.fixed import (
    ONE,
    TILE,
    ahead,
    aside,
    clamp,
    direction,
    divide,
    heading,
    length,
    scaled,
    times,
    turned,
    within,
)
from pathviz.world.geometry import run_to_circle
from pathviz.world.obstructions import circle_of, marked_circles_near

_ROUNDING, _FAR = 100, 1000 * TILE  # more than any rounding of a run, and further than any neighbour


@kernel
def steer_units(world: World) -> None:
    for i in range(len(world.units)):
        unit = world.units[i]
        if unit.phase != Phase.GONE:
            circle_of(world.obstructions, i).marks = _ways_opposed(world, unit) | traffic_marks(world, unit)
    for i in range(len(world.units)):
        unit = world.units[i]
        if is_on_path(unit) and has_wish(unit):
            _steer(world, unit)


@inner
def _ways_opposed(world: World, unit: Unit) -> int:
    """Returns a bit for each of the eight compass directions in which this unit may obstruct another.

    Neighbour queries filter by these bits, so a unit in a crowd that all goes one way examines nobody.
    """
    if unit.phase != Phase.TRAVELLING or not world.params[0].pushing:
        return 0xFF
    ways, aim_x, aim_y = 0, (unit.aim_x - unit.x) * has_wish(unit), (unit.aim_y - unit.y) * has_wish(unit)
    for way in range(8):
        x, y = STEP_X[way], STEP_Y[way]
        ways |= ((aim_x * x + aim_y * y < 0) | (unit.vx * x + unit.vy * y < times(-unit.speed, COMING_BACK))) << way
    return ways


@inner
def _ways_beside(ux: int, uy: int) -> int:
    """Returns the bits of the two compass directions that a direction lies between."""
    straight = 2 * (ux < 0) if abs(ux) > abs(uy) else 1 + 2 * (uy < 0)
    diagonal = FIRST_DIAGONAL + (3 - (ux < 0) if uy < 0 else int(ux < 0))
    return 1 << straight | 1 << diagonal


@inner
def _steer(world: World, unit: Unit) -> None:
    pace, (ux, uy) = length(unit.wish_x, unit.wish_y), direction(unit.wish_x, unit.wish_y)
    to_aim = length(unit.aim_x - unit.x, unit.aim_y - unit.y)
    look = min(world.params[0].look_ahead, to_aim)
    traffic = _find_neighbours(world, unit, Course(ux, uy, pace, 0, look))
    keeps_right = traffic.has_oncoming and not (
        has_right_of_way(unit) or unit.is_in_lane or (unit.is_off_road and unit.head_start)
    )
    veer = _keep_right(world, unit, ux, uy) if keeps_right else 0
    if traffic.has_slower and not traffic.has_oncoming and within(unit.vx, unit.vy, times(pace, HELD_UP)):
        unit.head_start = max(unit.head_start, times(unit.radius, OVERTAKING_HEAD_START))  # so that they pull over
    may_leave_road = minds_roads(world) and (veer != 0 or traffic.neighbours > 0)
    if traffic.has_slower and not is_due(world, unit, times(world.now[0].second, OVERTAKING_TIME)):
        veer = unit.veer
    elif look and (traffic.has_slower or traffic.has_crossing or may_leave_road):
        veer = cheapest_heading(world, unit, Course(ux, uy, pace, veer, look), traffic)
    elif look and traffic.neighbours:
        veer = _best_heading(world, unit, ux, uy, veer, look, traffic.neighbours)
    if to_aim <= 2 * pace:
        unit.veer = 0
    else:
        most = VEER_RATE // world.now[0].second
        unit.veer += clamp(veer - unit.veer, -most, most)
    if unit.veer:
        ux, uy = turned(ux, uy, unit.veer)
        unit.wish_x, unit.wish_y = scaled(ux, uy, pace)


@inner
def _find_neighbours(world: World, unit: Unit, course: Course) -> NearbyTraffic:
    """Lists the neighbours worth steering round, and says what kinds there are."""
    count, drift, oncoming, has_slower, has_crossing = 0, 0, False, False, False
    ux, uy, watch = course.ux, course.uy, min(unit.remaining, ONCOMING_AHEAD)
    centre_x, centre_y = scaled(ux, uy, ONCOMING_ASIDE)
    reach = unit.radius + max(ONCOMING_AHEAD - ONCOMING_ASIDE, course.look + course.look // 2)
    marks, minds_traffic = _ways_beside(ux, uy), is_in_traffic(world, unit)
    if minds_traffic:
        marks |= marks_to_mind(world, marks, course.pace)
    for i in range(marked_circles_near(world.obstructions, unit.x + centre_x, unit.y + centre_y, reach, marks)):
        other = world.units[world.obstructions.found[i]]
        x, y = other.x - unit.x, other.y - unit.y
        # These tests are unpredictable, so `&` and `|` are quicker here than the branches of `and` and `or`.
        is_another, is_travelling = (other.id != unit.id) & (other.id != unit.target), other.phase == Phase.TRAVELLING
        is_opposed = has_wish(other) & is_travelling & (other.path != NONE) & _is_opposed(other, ux, uy)
        forwards, sideways = ahead(x, y, ux, uy), abs(aside(x, y, ux, uy))
        is_in_front = (forwards > 0) & (forwards < watch) & (sideways < ONCOMING_ASIDE)
        oncoming |= is_another & is_opposed & is_in_front & (other.domain == unit.domain)
        comes_back = is_travelling & (ahead(other.vx, other.vy, ux, uy) < times(-other.speed, COMING_BACK))
        will_not_yield = not (world.params[0].pushing and (is_travelling or makes_way(world, other, unit)))
        neighbour = world.scratch.neighbours[count]
        neighbour.x, neighbour.y, neighbour.reach = x, y, unit.radius + other.radius
        neighbour.vx, neighbour.vy = other.vx, other.vy
        is_slower = is_crossing = False
        if minds_traffic and is_another and not is_opposed and is_in_traffic(world, other):
            is_slower, is_crossing = classify(world, unit, other, course, neighbour)
            has_slower, has_crossing = has_slower | is_slower, has_crossing | is_crossing
            drift += aside(neighbour.vx, neighbour.vy, ux, uy) * is_crossing
        count += is_another & (comes_back | is_opposed | will_not_yield | is_slower | is_crossing)
    return NearbyTraffic(count, oncoming, has_slower, has_crossing, drift)


@inner
def _is_opposed(other: Unit, ux: int, uy: int) -> bool:
    """True if the unit is heading within 45° of straight against this direction."""
    x, y = other.aim_x - other.x, other.aim_y - other.y
    return -ahead(x, y, ux, uy) > abs(aside(x, y, ux, uy))


@inner
def _keep_right(world: World, unit: Unit, ux: int, uy: int) -> int:
    """Returns the angle by which to veer right of oncoming units. A road counts as a street."""
    params = world.params[0]
    right, left = room_to_walk(world, unit, -uy, ux, STREET), room_to_walk(world, unit, uy, -ux, STREET)
    right, left = room_on_road(world, unit, -uy, ux, right), room_on_road(world, unit, uy, -ux, left)
    if left < right < STREET and params.wrong_side:
        return params.wrong_side
    return params.keep_right_in_streets if min(left, right) < STREET else params.keep_right


@inner
def _best_heading(world: World, unit: Unit, ux: int, uy: int, wanted: int, look: int, count: int) -> int:
    """Returns the angle, of a fan round the wanted one, whose free run ends nearest the wanted point."""
    best, least = wanted, look * look
    first_side = 1 if unit.veer >= wanted else -1  # on a tie, keep to the side already chosen
    is_open = has_open_ground(world, unit, look)
    for spread in range(0, FAN_STEPS * FAN_STEP + 1, FAN_STEP):
        cosine, sine = heading(spread)
        if (look * sine // ONE) ** 2 >= least:
            break  # no wider heading can end nearer
        ideal = look * cosine // ONE  # the run that ends nearest
        for side in range(2 if spread else 1):
            angle = wanted + spread * (-first_side if side else first_side)
            hx, hy = turned(ux, uy, angle)
            vx, vy = scaled(hx, hy, unit.speed)
            run, ticks = look, look // unit.speed + 1
            for i in range(count):
                if _may_meet(world.scratch.neighbours[i], vx, vy, ticks):
                    run = _run_past(world.scratch.neighbours[i], vx, vy, unit.speed, run)
                    ticks = run // unit.speed + 1
                    if run <= ideal and _miss(look, ideal, run, side) >= least:
                        break  # this heading is already worse than the best
            else:
                miss = _miss(look, ideal, run if is_open else room_to_walk(world, unit, hx, hy, run), side)
                if miss < least:
                    best, least = angle, miss
    return best


@inner
def _miss(look: int, ideal: int, run: int, side: int) -> int:
    """Returns the squared distance from a run's end to the wanted point, plus a penalty for changing sides."""
    miss = look * look + run * run - 2 * run * ideal
    return miss + times(miss, SIDE_CHANGE_PENALTY) * side


@inner
def _may_meet(neighbour: Neighbour, vx: int, vy: int, ticks: int) -> bool:
    """False if the two cannot meet within these ticks. It takes no square root, and errs towards True."""
    closing_x, closing_y = vx - neighbour.vx, vy - neighbour.vy
    most = max(abs(closing_x), abs(closing_y)) + (min(abs(closing_x), abs(closing_y)) >> 1) + 1  # >= length
    along, across = neighbour.x * closing_x + neighbour.y * closing_y, neighbour.x * closing_y - neighbour.y * closing_x
    reach = neighbour.reach + _ROUNDING
    return (along > 0) & (abs(across) < reach * most) & (along < (reach + min(ticks * most, _FAR)) * most)


@inner
def _run_past(neighbour: Neighbour, vx: int, vy: int, speed: int, run: int) -> int:
    """Returns how far a unit with this velocity gets, up to `run`, if the neighbour keeps its own velocity."""
    closing_x, closing_y = vx - neighbour.vx, vy - neighbour.vy
    closing, (cx, cy) = length(closing_x, closing_y), direction(closing_x, closing_y)
    limit = divide(run * closing, speed)
    gap = run_to_circle(neighbour.x, neighbour.y, neighbour.reach, cx, cy, limit)
    return gap * speed // closing if gap < limit else run
