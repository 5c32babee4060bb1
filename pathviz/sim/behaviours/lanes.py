"""Lanes: gatherers walk to the right of their path, so those going and those returning do not meet.

         <-- <-- <-- <--
         <-- <-- <-- <--
source   - - - - - - - -   depot
         --> --> --> -->
         --> --> --> -->
"""

from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.sim.behaviours.roads import cost_at, minds_roads
from pathviz.sim.constants import LANE_GAP, LANE_LOOKAHEAD
from pathviz.sim.reasons import Why
from pathviz.sim.state import OrderKind, Unit, World
from pathviz.sim.units import can_walk_to, goal_of, log, order_kind_of
from pathviz.timeline.frames import EventKind
from pathviz.world.fixed import TILE, ahead, direction, scaled
from pathviz.world.geometry import is_near
from pathviz.world.passability import can_move


@inner
def aim_along_lane(world: World, unit: Unit) -> None:
    """Moves a gatherer's aim into its lane, unless a wall is in the way or the lane is off the road."""
    lanes, was_in_lane = world.params[0].lanes, unit.is_in_lane
    unit.is_in_lane = False
    if lanes == 0 or order_kind_of(world, unit) != OrderKind.GATHER or unit.avoid_range or unit.falls_short:
        return
    if is_near(goal_of(world, unit), unit.x, unit.y, LANE_LOOKAHEAD):
        return
    start_x, start_y, end_x, end_y = _centre_line(world, unit)
    ux, uy = direction(end_x - start_x, end_y - start_y)
    to_go = ahead(end_x - unit.x, end_y - unit.y, ux, uy)
    back_x, back_y = scaled(ux, uy, to_go - LANE_LOOKAHEAD)
    side_x, side_y = scaled(-uy, ux, (2 * (unit.id % lanes) + 1) * (unit.full_radius + LANE_GAP // 2))
    x, y = end_x - back_x + side_x, end_y - back_y + side_y
    if to_go < LANE_LOOKAHEAD or not can_walk_to(world, unit, x, y):
        return
    if minds_roads(world) and cost_at(world, x, y) > cost_at(world, x - side_x, y - side_y):
        return
    if can_move(world.obstructions.blocked, unit.walls, unit.full_radius, x, y, unit.aim_x - x, unit.aim_y - y):
        unit.aim_x, unit.aim_y, unit.is_in_lane = x, y, True
        if not was_in_lane:
            log(world, unit, EventKind.LANE, Why.TOOK_LANE, NONE)


@inner
def _centre_line(world: World, unit: Unit) -> tuple[int, int, int, int]:
    """Returns the ends of the current leg. A path's ends are the buildings' centres, so both ways share one line."""
    start, end = world.waypoints[unit.waypoint - 1], world.waypoints[unit.waypoint]
    first_stop = world.orders[unit.order].first_stop
    origin = world.stops[2 * first_stop + 1 - unit.stop]
    start_x, start_y = start.x, start.y
    if (
        unit.waypoint - 1 == unit.path_first
        and origin.left - TILE <= start_x <= origin.right + TILE
        and origin.top - TILE <= start_y <= origin.bottom + TILE
    ):
        start_x, start_y = (origin.left + origin.right) // 2, (origin.top + origin.bottom) // 2
    if unit.waypoint == unit.path_last:
        return start_x, start_y, unit.goal_x, unit.goal_y
    return start_x, start_y, end.x, end.y
