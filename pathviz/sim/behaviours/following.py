"""Following a path: choosing the aim, which is the point that a unit walks at.

A unit aims at the farthest waypoint that it can see. If the crowd shoves it out of sight of that one, it aims at a
nearer point of the same path. Only when it can see none does it search again.
"""

from pathviz.jit import inner, kernel
from pathviz.records import NONE
from pathviz.search.costs import line_cost
from pathviz.sim.behaviours.lanes import aim_along_lane
from pathviz.sim.behaviours.roads import aim_back_at_road, cost_along_leg, minds_roads
from pathviz.sim.constants import (
    AIM_SLACK,
    CORNER_CUT,
    CORNER_SLACK,
    FIXED_STEP_TOLERANCE,
    MOST_AIM_SLACK,
    PROGRESS,
    PROGRESS_TIME,
    REJOIN_RANGE,
    WAYPOINT_REACH,
)
from pathviz.sim.reasons import Why
from pathviz.sim.state import OrderKind, Unit, World
from pathviz.sim.units import can_sweep, goal_of, is_due, is_obstacle, is_on_path, log, order_kind_of, search_again
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import HALF_TILE, TILE, ahead, clamp, direction, length, scaled, times, within
from pathviz.world.geometry import TANGENT_MARGIN, clears_point, nearest_in
from pathviz.world.ground import USUAL_COST
from pathviz.world.obstructions import circles_near


@kernel
def follow_paths(world: World) -> None:
    """Sets each unit's aim, and measures its progress."""
    for i in range(len(world.units)):
        unit = world.units[i]
        if not is_on_path(unit):
            continue
        is_at_aim = within(unit.aim_x - unit.x, unit.aim_y - unit.y, 2 * unit.speed + point_tolerance(world))
        if is_at_aim or is_due(world, unit, world.params[0].sight_interval):
            before = unit.waypoint
            if not choose_aim(world, unit):
                unit.shuns_crowd = False  # the crowd that it was going round has moved
                search_again(world, unit, Why.LOST_PATH, NONE)
            if unit.waypoint > before:
                log(world, unit, EventKind.WAYPOINT, Why.PASSED_WAYPOINT, NONE)
            aim_along_lane(world, unit)
            _keep_to_road(world, unit)
        _measure_progress(world, unit)


@inner
def _keep_to_road(world: World, unit: Unit) -> None:
    unit.is_off_road, unit.head_start = False, 0
    if not minds_roads(world) or unit.is_in_lane or unit.avoid_range:
        return
    point = world.waypoints[unit.waypoint]
    if (unit.aim_x, unit.aim_y) == (point.x, point.y) or (_is_on_last_approach(world, unit) and unit.target == NONE):
        aim_back_at_road(world, unit)


@inner
def point_tolerance(world: World) -> int:
    """Returns how near a unit must be to count as on a point. A point against a wall cannot be hit exactly."""
    return 4 * TANGENT_MARGIN if world.params[0].stop_on_waypoints else FIXED_STEP_TOLERANCE


@inner
def choose_aim(world: World, unit: Unit) -> bool:
    """Sets the unit's aim. Returns False if none of its path is in sight."""
    while unit.waypoint < unit.path_last and _can_pass_waypoint(world, unit):
        unit.waypoint += 1
        unit.aim_x, unit.aim_y = world.waypoints[unit.waypoint].x, world.waypoints[unit.waypoint].y
    if _is_on_last_approach(world, unit) and _aim_at_goal(world, unit):
        return True
    point = world.waypoints[unit.waypoint]
    # An aim is kept while it is only just hidden: the step slides round the corner, where a new aim would wobble.
    is_current_aim = (unit.aim_x, unit.aim_y) == (point.x, point.y)
    slack = min(times(unit.full_radius, AIM_SLACK), MOST_AIM_SLACK) if is_current_aim else 0
    if _sees(world, unit, slack, point.x, point.y):
        unit.aim_x, unit.aim_y = point.x, point.y
        return True
    return _rejoin(world, unit)


@inner
def _can_pass_waypoint(world: World, unit: Unit) -> bool:
    point, following = world.waypoints[unit.waypoint], world.waypoints[unit.waypoint + 1]
    if within(point.x - unit.x, point.y - unit.y, max(times(unit.radius, WAYPOINT_REACH), point_tolerance(world))):
        return True
    if not world.params[0].skip_waypoints or (len(world.tile_costs) and _is_costly_to_skip(world, unit)):
        return False
    return _sees(world, unit, 0, following.x, following.y)


@inner
def _is_costly_to_skip(world: World, unit: Unit) -> bool:
    costs, point, following = world.tile_costs, world.waypoints[unit.waypoint], world.waypoints[unit.waypoint + 1]
    by_path = line_cost(costs, unit.x, unit.y, point.x - unit.x, point.y - unit.y)
    if minds_roads(world):
        by_path = min(by_path, cost_along_leg(world, unit))
    by_path += line_cost(costs, point.x, point.y, following.x - point.x, following.y - point.y)
    direct = line_cost(costs, unit.x, unit.y, following.x - unit.x, following.y - unit.y)
    return direct > by_path + USUAL_COST * CORNER_CUT


@inner
def _is_on_last_approach(world: World, unit: Unit) -> bool:
    """True on the last leg to a building or a target, where the unit aims at that and not at the path's end."""
    leads_there = not (unit.ends_early or unit.backs_out_until)
    return unit.waypoint == unit.path_last and order_kind_of(world, unit) >= OrderKind.GATHER and leads_there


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
    abreast = end.remaining + clamp(ahead(unit.x - end.x, unit.y - end.y, ux, uy), 0, start.remaining - end.remaining)
    for remaining in range(max(abreast - REJOIN_RANGE, end.remaining), abreast + REJOIN_RANGE, HALF_TILE):
        while leg > unit.path_first + 1 and remaining > world.waypoints[leg - 1].remaining:
            leg -= 1
        start, end = world.waypoints[leg - 1], world.waypoints[leg]
        ux, uy = direction(start.x - end.x, start.y - end.y)
        back_x, back_y = scaled(ux, uy, min(remaining, start.remaining) - end.remaining)
        x, y = end.x + back_x, end.y + back_y
        if within(x - unit.x, y - unit.y, times(unit.radius, WAYPOINT_REACH)):
            break  # it stands on the path, so going back along it will show nothing new
        if _sees(world, unit, 0, x, y):
            unit.waypoint, unit.aim_x, unit.aim_y = leg, x, y
            return True
    point = world.waypoints[unit.waypoint]
    if not within(point.x - unit.x, point.y - unit.y, TILE):
        return False
    unit.aim_x, unit.aim_y = point.x, point.y  # a wide unit's path may graze a corner, which it slides round
    return _sees(world, unit, times(unit.full_radius, CORNER_SLACK), point.x, point.y)


@inner
def _sees(world: World, unit: Unit, slack: int, x: int, y: int) -> bool:
    dx, dy, radius = x - unit.x, y - unit.y, unit.full_radius - slack
    if not can_sweep(world, unit, radius, dx, dy):
        return False
    if unit.avoid_range == 0 or unit.is_barred:
        return True
    for i in range(circles_near(world.obstructions, unit.x, unit.y, min(length(dx, dy) + radius, unit.avoid_range))):
        other = world.units[world.obstructions.found[i]]
        other_x, other_y, reach = other.x - unit.x, other.y - unit.y, min(radius, unit.radius) + other.radius
        if is_obstacle(other, unit, unit.shuns_crowd) and not clears_point(other_x, other_y, dx, dy, reach):
            return False
    return True


@inner
def _measure_progress(world: World, unit: Unit) -> None:
    point = world.waypoints[unit.waypoint]
    unit.remaining = length(unit.aim_x - unit.x, unit.aim_y - unit.y)
    if unit.is_in_lane or unit.is_off_road or not _is_on_last_approach(world, unit):
        unit.remaining += length(point.x - unit.aim_x, point.y - unit.aim_y) + point.remaining
    if unit.remaining <= unit.least_remaining - min(PROGRESS, times(unit.speed * world.now[0].second, PROGRESS_TIME)):
        unit.least_remaining, unit.progressed_at = unit.remaining, world.now[0].tick


@inner
def is_at_path_end(world: World, unit: Unit, distance: int) -> bool:
    end = world.waypoints[unit.path_last]
    is_last = unit.waypoint == unit.path_last or unit.remaining < distance
    return is_on_path(unit) and is_last and within(end.x - unit.x, end.y - unit.y, distance)
