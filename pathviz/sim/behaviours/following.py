"""Following a path: which point of it to walk at.

A unit aims at the farthest waypoint that it can see. If the crowd shoves it out of sight of that one, it aims at a
nearer point of the same path. Only when it can see none does it search again.
"""

from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.search.costs import line_cost
from pathviz.sim.behaviours.lanes import aim_along_lane
from pathviz.sim.reasons import Why
from pathviz.sim.state import OrderKind, Unit, World
from pathviz.sim.units import can_sweep, goal_of, is_due, is_obstacle, is_under_way, log, search_again, verb_of
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import HALF_TILE, TILE, ahead, clamp, direction, length, scaled, within
from pathviz.world.geometry import TANGENT_MARGIN, clears_point, nearest_in
from pathviz.world.ground import USUAL_COST
from pathviz.world.obstructions import circles_near

PROGRESS = TILE // 10  # getting this much nearer counts as progress
_REJOIN = 6 * TILE  # how much of its path, each way, a unit looks at to get back on it
_CORNER_CUT = USUAL_COST * TILE  # what skipping a waypoint may cost, or a crowd would file over each one


@kernel
def follow_paths(world: World) -> None:
    """Sets each unit's aim, and measures its progress."""
    for i in range(len(world.units)):
        unit = world.units[i]
        if not is_under_way(unit):
            continue
        is_at_aim = within(unit.aim_x - unit.x, unit.aim_y - unit.y, 2 * unit.speed + on_the_spot(world))
        if is_at_aim or is_due(world, unit, world.params[0].sight_interval):
            before = unit.waypoint
            if not choose_aim(world, unit):
                unit.shuns_crowd = False  # the crowd that the watchdog had it go round has moved
                search_again(world, unit, Why.LOST_PATH, NONE)
            if unit.waypoint > before:
                log(world, unit, EventKind.WAYPOINT, Why.PASSED_WAYPOINT, NONE)
            aim_along_lane(world, unit)
        _measure_progress(world, unit)


@inner
def on_the_spot(world: World) -> int:
    """How near a point counts as on it. One against a wall cannot be hit exactly, nor any with a step of one length."""
    return 4 * TANGENT_MARGIN if world.params[0].stop_on_waypoints else TILE // 10


@inner
def choose_aim(world: World, unit: Unit) -> bool:
    """Returns whether any of the path is in sight."""
    while unit.waypoint < unit.path_last and _can_pass_waypoint(world, unit):
        unit.waypoint += 1
        unit.aim_x, unit.aim_y = world.waypoints[unit.waypoint].x, world.waypoints[unit.waypoint].y
    if _is_on_last_approach(world, unit) and _aim_at_goal(world, unit):
        return True
    point = world.waypoints[unit.waypoint]
    # An aim is kept while it is only just hidden: the step slides round the corner, where a new aim would wobble.
    slack = min(unit.full_radius // 4, TILE // 10) if (unit.aim_x, unit.aim_y) == (point.x, point.y) else 0
    if _sees(world, unit, slack, point.x, point.y):
        unit.aim_x, unit.aim_y = point.x, point.y
        return True
    return _rejoin(world, unit)


@inner
def _can_pass_waypoint(world: World, unit: Unit) -> bool:
    point, following = world.waypoints[unit.waypoint], world.waypoints[unit.waypoint + 1]
    if within(point.x - unit.x, point.y - unit.y, max(unit.radius // 4, on_the_spot(world))):
        return True
    if not world.params[0].skip_waypoints or (len(world.tile_costs) and _is_dear_to_skip(world, unit)):
        return False
    return _sees(world, unit, 0, following.x, following.y)


@inner
def _is_dear_to_skip(world: World, unit: Unit) -> bool:
    costs, point, following = world.tile_costs, world.waypoints[unit.waypoint], world.waypoints[unit.waypoint + 1]
    by_path = line_cost(costs, unit.x, unit.y, point.x - unit.x, point.y - unit.y)
    by_path += line_cost(costs, point.x, point.y, following.x - point.x, following.y - point.y)
    return line_cost(costs, unit.x, unit.y, following.x - unit.x, following.y - unit.y) > by_path + _CORNER_CUT


@inner
def _is_on_last_approach(world: World, unit: Unit) -> bool:
    """A building has room all round it, and a target moves, so the path's end is only a guide to either."""
    return unit.waypoint == unit.path_last and verb_of(world, unit) >= OrderKind.GATHER and not unit.ends_early


@inner
def _aim_at_goal(world: World, unit: Unit) -> bool:
    x, y = nearest_in(goal_of(world, unit), unit.x, unit.y)
    ux, uy = direction(unit.x - x, unit.y - y)
    back_x, back_y = scaled(ux, uy, unit.full_radius + 2 * TANGENT_MARGIN if unit.target == NONE else 0)
    if not _sees(world, unit, 0, x + back_x, y + back_y):
        return False
    unit.aim_x, unit.aim_y = x + back_x, y + back_y
    return True


@inner
def _rejoin(world: World, unit: Unit) -> bool:
    """Aims at the farthest point in sight on the stretch of path beside the unit."""
    leg = unit.waypoint
    start, end = world.waypoints[leg - 1], world.waypoints[leg]
    ux, uy = direction(start.x - end.x, start.y - end.y)
    level = end.remaining + clamp(ahead(unit.x - end.x, unit.y - end.y, ux, uy), 0, start.remaining - end.remaining)
    for remaining in range(max(level - _REJOIN, end.remaining), level + _REJOIN, HALF_TILE):
        while leg > unit.path_first + 1 and remaining > world.waypoints[leg - 1].remaining:
            leg -= 1
        start, end = world.waypoints[leg - 1], world.waypoints[leg]
        ux, uy = direction(start.x - end.x, start.y - end.y)
        back_x, back_y = scaled(ux, uy, min(remaining, start.remaining) - end.remaining)
        x, y = end.x + back_x, end.y + back_y
        if within(x - unit.x, y - unit.y, unit.radius // 4):
            break  # it stands on the path, so going back along it will show nothing new
        if _sees(world, unit, 0, x, y):
            unit.waypoint, unit.aim_x, unit.aim_y = leg, x, y
            return True
    point = world.waypoints[unit.waypoint]
    if not within(point.x - unit.x, point.y - unit.y, TILE):
        return False
    unit.aim_x, unit.aim_y = point.x, point.y  # a wide unit's path may graze a corner, which it slides round
    return _sees(world, unit, unit.full_radius // 2, point.x, point.y)


@inner
def _sees(world: World, unit: Unit, slack: int, x: int, y: int) -> bool:
    dx, dy, radius = x - unit.x, y - unit.y, unit.full_radius - slack
    if not can_sweep(world, unit, radius, dx, dy):
        return False
    if unit.avoid_range == 0 or unit.is_barred:
        return True
    for i in range(circles_near(world.obstructions, unit.x, unit.y, min(length(dx, dy) + radius, unit.avoid_range))):
        other = world.units[world.obstructions.found[i]]
        reach = min(radius, unit.radius) + other.radius
        if is_obstacle(other, unit, unit.shuns_crowd) and not clears_point(
            other.x - unit.x, other.y - unit.y, dx, dy, reach
        ):
            return False
    return True


@inner
def _measure_progress(world: World, unit: Unit) -> None:
    point = world.waypoints[unit.waypoint]
    unit.remaining = length(unit.aim_x - unit.x, unit.aim_y - unit.y)
    if unit.is_in_lane or not _is_on_last_approach(world, unit):
        unit.remaining += length(point.x - unit.aim_x, point.y - unit.aim_y) + point.remaining
    if unit.remaining <= unit.least_remaining - min(PROGRESS, unit.speed * world.now[0].second // 4):
        unit.least_remaining, unit.progressed_at = unit.remaining, world.now[0].tick


@inner
def is_at_path_end(world: World, unit: Unit, distance: int) -> bool:
    end = world.waypoints[unit.path_last]
    is_last = unit.waypoint == unit.path_last or unit.remaining < distance
    return is_under_way(unit) and is_last and within(end.x - unit.x, end.y - unit.y, distance)
