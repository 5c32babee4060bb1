"""Roads: a unit keeps to the cheap ground that its search chose, although the crowd moves it off its path.

A unit that has been moved aside would walk straight at its next waypoint, beside the road all the way. So it aims at
a nearer point of its path, if the way through that point is cheaper.

    9 9 o 9 9 9 9 9 9 9
    1 1 1`x - - - - - - > waypoint
    9 9 9 9 9 9 9 9 9 9
"""

from pathviz.jit import inner
from pathviz.search.costs import line_cost
from pathviz.sim.constants import (
    MOST_DEPTH_START,
    ROAD_HEAD_START,
    ROAD_LEADS,
    ROAD_MARGIN,
    ROAD_SCAN_STEP,
    ROAD_SPAN,
    WORTH_REJOINING,
)
from pathviz.sim.state import Unit, World
from pathviz.sim.units import can_walk_to
from pathviz.world.fixed import TILE, ahead, aside, clamp, direction, length, scaled, times
from pathviz.world.ground import USUAL_COST


@inner
def minds_roads(world: World) -> bool:
    return len(world.tile_costs) > 0 and world.params[0].keep_to_roads != 0


@inner
def cost_at(world: World, x: int, y: int) -> int:
    """Returns the cost of the tile at a point. The map must have costs."""
    height, width = world.tile_costs.shape
    return int(world.tile_costs[clamp(y // TILE, 0, height - 1), clamp(x // TILE, 0, width - 1)])


@inner
def ground_cost(world: World, unit: Unit, ux: int, uy: int, distance: int) -> int:
    """Returns what it costs the unit to walk this far in a direction, or 0 if it does not mind the ground."""
    if not minds_roads(world):
        return 0
    dx, dy = scaled(ux, uy, distance)
    return line_cost(world.tile_costs, unit.x, unit.y, dx, dy)


@inner
def room_on_road(world: World, unit: Unit, ux: int, uy: int, limit: int) -> int:
    """Returns how far the unit can go in a direction, up to the limit, before the ground is dearer than under it."""
    if minds_roads(world):
        here = cost_at(world, unit.x, unit.y)
        for run in range(ROAD_SCAN_STEP, limit, ROAD_SCAN_STEP):
            dx, dy = scaled(ux, uy, run)
            if cost_at(world, unit.x + dx, unit.y + dy) > here:
                return run
    return limit


@inner
def cost_along_leg(world: World, unit: Unit) -> int:
    """Returns the cost of going to the nearest point of the current leg, and along the leg to its end."""
    start, end = world.waypoints[unit.waypoint - 1], world.waypoints[unit.waypoint]
    ux, uy = direction(end.x - start.x, end.y - start.y)
    dx, dy = scaled(ux, uy, clamp(ahead(end.x - unit.x, end.y - unit.y, ux, uy), 0, start.remaining - end.remaining))
    x, y = end.x - dx, end.y - dy
    return line_cost(world.tile_costs, unit.x, unit.y, x - unit.x, y - unit.y) + line_cost(
        world.tile_costs, x, y, dx, dy
    )


@inner
def aim_back_at_road(world: World, unit: Unit) -> None:
    """Moves the aim to a nearer point of the current leg, if that makes the next `ROAD_SPAN` cheaper.

    From ordinary ground a unit comes back at a shallow angle, so that an army that overfills a road is not held up.
    From dearer ground it may come straight back, and gets a head start in rank so that those on the road let it in.
    """
    costs, start, end = world.tile_costs, world.waypoints[unit.waypoint - 1], world.waypoints[unit.waypoint]
    ux, uy = direction(end.x - start.x, end.y - start.y)
    margin = times(unit.full_radius, ROAD_MARGIN)
    out_x, out_y = scaled(-uy, ux, clamp(aside(unit.x - end.x, unit.y - end.y, ux, uy), -margin, margin))
    x, y = unit.x + out_x, unit.y + out_y  # its outer side, so that it turns back before its centre is off the road
    to_go = ahead(end.x - x, end.y - y, ux, uy)
    if to_go <= 0:
        return
    span, is_dear = min(to_go, ROAD_SPAN), cost_at(world, x, y) > USUAL_COST
    least = line_cost(costs, x, y, (end.x - x) * span // to_go, (end.y - y) * span // to_go) - WORTH_REJOINING
    for lead in ROAD_LEADS:
        # The unit must not reach its aim before it next looks.
        back = min(to_go - lead - unit.speed * (world.params[0].sight_interval + 1), start.remaining - end.remaining)
        if back <= to_go - span or not (is_dear or lead == ROAD_LEADS[-1]):
            continue
        (back_x, back_y), (on_x, on_y) = scaled(ux, uy, back), scaled(ux, uy, back - (to_go - span))
        aim_x, aim_y = end.x - back_x, end.y - back_y
        cost = line_cost(costs, x, y, aim_x - x, aim_y - y) + line_cost(costs, aim_x, aim_y, on_x, on_y)
        if cost < least and can_walk_to(world, unit, aim_x, aim_y):
            unit.aim_x, unit.aim_y, unit.is_off_road, least = aim_x, aim_y, True, cost
    if unit.is_off_road and is_dear:
        # Its way back must not count against it, or the units behind would push it along beside the road.
        by_aim = length(unit.aim_x - unit.x, unit.aim_y - unit.y) + length(end.x - unit.aim_x, end.y - unit.aim_y)
        off_path = min(abs(aside(unit.x - end.x, unit.y - end.y, ux, uy)), MOST_DEPTH_START)
        unit.head_start = by_aim - to_go + off_path + times(unit.radius, ROAD_HEAD_START)
