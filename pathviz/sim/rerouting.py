"""Routing round congestion: searching for the way that is soonest, with each wait counted as `congestion.py` prices it.

The search is repeated with the worst queue of the last way closed, and the unit takes the way that costs least in all.
So this works with every algorithm, and a recorded search can be stepped like any other.
"""

from dataclasses import replace

from pathviz.jit import kernel
from pathviz.records import NONE, Ints, Table
from pathviz.search.costs import line_cost
from pathviz.sim.behaviours.congestion import Narrows, keep_route, worst_wait
from pathviz.sim.constants import (
    KEEP_ROUTE_SECONDS,
    MOST_OTHER_WAYS,
    OTHER_WAY_EXPANSIONS,
    REROUTE_MARGIN,
    REVIEW_SECONDS,
)
from pathviz.sim.path_assignment import FoundRoute, assign_route
from pathviz.sim.path_requests import query_for
from pathviz.sim.simulation import Simulation
from pathviz.sim.state import Unit, Waypoint, World
from pathviz.timeline.paths import Query, SearchOutcome
from pathviz.world.fixed import TILE, length, times
from pathviz.world.ground import USUAL_COST


def route_round_congestion(sim: Simulation) -> None:
    """Gives the unit that has noticed congestion another path, if one is sooner by enough."""
    now, world = sim.world.now[0], sim.world
    if (index := int(now.congested)) == NONE:
        return
    unit, uses_plugin = world.units[index], sim.plugin_hooks is not None and sim.plugin_hooks.searches
    if uses_plugin or (found := _sooner_route(sim, unit)) is None:
        keep_route(world, index, int(REVIEW_SECONDS * now.second))
        return
    unit.reviews_at, unit.reroutes = now.tick + KEEP_ROUTE_SECONDS * now.second, unit.reroutes + 1
    assign_route(sim, unit, found)


def _sooner_route(sim: Simulation, unit: Unit) -> FoundRoute | None:
    world, index = sim.world, int(unit.id)
    path = world.waypoints[unit.waypoint : unit.path_last + 1]
    wait, place = worst_wait(world, index, path)
    margin = (times(wait, REROUTE_MARGIN) + world.params[0].avoid_congestion) * (1 + unit.reroutes)
    to_beat = _walking_ticks(world, index, path) + wait - margin
    query, best = query_for(sim, unit), None
    query = replace(query, options=replace(query.options, limit=OTHER_WAY_EXPANSIONS))
    for _ in range(MOST_OTHER_WAYS):
        route = sim.pather.route(query := _with_closed(query, place))
        if route.outcome is not SearchOutcome.FOUND:
            break
        walk = _walking_ticks(world, index, path := _as_waypoints(route.waypoints))
        if walk >= to_beat:
            break  # closing more only makes the walk longer
        wait, place = worst_wait(world, index, path)
        if walk + wait < to_beat:
            to_beat, best = walk + wait, FoundRoute(route, query, avoids_congestion=True)
        if not wait:
            break
    return best


def _with_closed(query: Query, place: Narrows) -> Query:
    return replace(query, avoid=(*query.avoid, (place.x / TILE, place.y / TILE, place.width / 2 / TILE)))


def _as_waypoints(points: Ints) -> Table[Waypoint]:
    path = Waypoint.table(len(points))
    path["x"], path["y"] = points.T
    return path


@kernel
def _walking_ticks(world: World, index: int, path: Table[Waypoint]) -> int:
    """Returns how long a unit takes to walk through these waypoints. Costly ground counts as that much longer."""
    unit, costs, total = world.units[index], world.tile_costs, 0
    x, y = unit.x, unit.y
    for i in range(len(path)):
        dx, dy = path[i].x - x, path[i].y - y
        total += line_cost(costs, x, y, dx, dy) // USUAL_COST if len(costs) else length(dx, dy)
        x, y = path[i].x, path[i].y
    return total // unit.level_speed
