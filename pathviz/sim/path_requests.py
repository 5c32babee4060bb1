"""Serving the queue of path requests: with a straight line, the cache, a flow field or a search."""

from dataclasses import replace

import numpy as np

from pathviz.errors import InputError, printable
from pathviz.jit import kernel
from pathviz.records import NONE
from pathviz.scenario.parameters import Params, objection_to
from pathviz.search.pather import Route
from pathviz.sim.constants import CACHE_REACH, FIRST_AVOID_RANGE, FREE_PATHS_A_TICK, SHORT_SEARCH
from pathviz.sim.path_assignment import FoundRoute, assign_route
from pathviz.sim.simulation import Simulation
from pathviz.sim.state import OrderKind, Unit, World
from pathviz.sim.units import can_walk_to, goal_of, is_obstacle, order_kind_of
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.paths import Query, SearchOptions, SearchOutcome
from pathviz.world.fixed import TILE
from pathviz.world.ground import Domain, Rect
from pathviz.world.obstructions import circles_near


def serve_path_requests(sim: Simulation) -> None:
    """Serves requests, oldest first, until the tick's budgets are spent."""
    units, params = sim.world.units, sim.world.params[0]
    if objection := objection_to(sim.values, sim.ground.terrain):
        raise InputError(f"{printable(sim.scenario.name)}: {objection}")
    queue = np.flatnonzero(units["requested_at"] != NONE)
    if not len(queue):
        return
    queue = queue[np.argsort(units["requested_at"][queue], kind="stable")]
    distance = (units["goal_x"][queue] - units["x"][queue]) ** 2 + (units["goal_y"][queue] - units["y"][queue]) ** 2
    is_short = (distance <= SHORT_SEARCH**2) & (params.short_searches > 0)
    for waiting, searches in ((queue[is_short], params.short_searches), (queue[~is_short], params.long_searches)):
        free = FREE_PATHS_A_TICK
        while searches and free and len(waiting := waiting[units["requested_at"][waiting] != NONE]):
            took_a_search = _serve(sim, units[waiting[0]])
            searches, free = searches - took_a_search, free - (not took_a_search)


def _serve(sim: Simulation, unit: Unit) -> bool:
    """Serves one unit's request. Returns True if that took a search."""
    params, index = sim.world.params[0], int(unit.id)
    is_gatherer = order_kind_of(sim.world, unit) == OrderKind.GATHER and not unit.backs_out_until
    if (
        params.straight_paths
        and sim.ground.terrain.costs is None  # with costs, the straight line may be the expensive way
        and not unit.avoid_range
        and not is_gatherer
        and _sees(sim.world, index, int(unit.goal_x), int(unit.goal_y))
    ):
        line = np.array([[unit.x, unit.y], [unit.goal_x, unit.goal_y]])
        assign_route(sim, unit, FoundRoute(Route(SearchOutcome.FOUND, line, line[:0], 0)))
        return False
    uses_cache = params.path_cache and not unit.avoid_range and (is_gatherer or unit.domain == Domain.WATER)
    key = (int(unit.walls), int(unit.full_radius), *map(int, goal_of(sim.world, unit)))
    key += (int(params.algorithm), int(params.heuristic_weight))
    for route, search in sim.path_cache.candidates(key) if uses_cache else ():
        x, y = route.waypoints[0].tolist()
        if max(abs(x - unit.x), abs(y - unit.y)) <= CACHE_REACH and _sees(sim.world, index, x, y):
            assign_route(sim, unit, FoundRoute(route, cached_from=search))
            return False
    if (found := _search(sim, query_for(sim, unit))) is None:
        return True
    took_a_search = found.cached_from == NONE
    if uses_cache and found.route.outcome is SearchOutcome.FOUND:
        sim.path_cache.add(key, found.route, len(sim.timeline.searches) if took_a_search else found.cached_from)
    assign_route(sim, unit, found)
    return took_a_search


def _search(sim: Simulation, query: Query) -> FoundRoute | None:
    if sim.plugin_hooks is not None and sim.plugin_hooks.searches:
        return sim.plugin_hooks.search(sim, query)
    return _by_field(sim, query) if query.algorithm is Algorithm.FLOW else FoundRoute(sim.pather.route(query), query)


def _by_field(sim: Simulation, query: Query) -> FoundRoute:
    """Reads a route from the goal's flow field. Only the first unit is charged a search, as the cache records."""
    attempt = sim.pather.begin(query)
    route = attempt.finish()
    if attempt.has_start:
        key = (*attempt.grid_key, *map(int, attempt.target))
        for _, search in sim.path_cache.candidates(key):
            return FoundRoute(route, cached_from=search, is_from_field=True)
        sim.path_cache.add(key, route, len(sim.timeline.searches))
    return FoundRoute(route, query)


@kernel
def _sees(world: World, index: int, x: int, y: int) -> bool:
    return can_walk_to(world, world.units[index], x, y)


def search_options(params: Params) -> SearchOptions:
    options = SearchOptions(
        early_exploration=bool(params.early_exploration),
        sorted_open_list=bool(params.sorted_open_list),
        other_starts=bool(params.other_starts),
        smooth=bool(params.smooth_paths),
        bitmap=not params.exact_obstructions,
        algorithm=Algorithm(params.algorithm),
        weight=int(params.heuristic_weight),
    )
    if params.finish_searches:
        return options
    return replace(options, limit=int(params.search_limit), patience=int(params.search_patience))


def query_for(sim: Simulation, unit: Unit) -> Query:
    world = sim.world
    left, top, right, bottom = (int(edge) for edge in goal_of(world, unit))
    avoids_units = unit.avoid_range or world.params[0].algorithm != Algorithm.FLOW  # a flow field ignores units
    found = world.units[world.obstructions.found[: _find_obstacles(world, int(unit.id)) if avoids_units else 0]]
    return Query(
        sim.ground,
        start=(int(unit.x) / TILE, int(unit.y) / TILE),
        goal=Rect(left / TILE, top / TILE, (right - left) / TILE, (bottom - top) / TILE),
        radius=int(unit.full_radius) / TILE,
        domain=Domain(unit.domain),
        team=str(unit.team),
        avoid=tuple(zip(*((found[field] / TILE).tolist() for field in ("x", "y", "radius")), strict=True)),
        options=search_options(world.params[0]),
    )


@kernel
def _find_obstacles(world: World, index: int) -> int:
    """Fills `obstructions.found` with the units that a search must avoid, and returns how many.

    With a bitmap of obstructions, those are all the units that are not moving, even if they would make way.
    """
    unit, found, count = world.units[index], world.obstructions.found, 0
    is_bitmap = not world.params[0].exact_obstructions
    reach = max(unit.avoid_range, FIRST_AVOID_RANGE if is_bitmap else 0)
    for i in range(circles_near(world.obstructions, unit.x, unit.y, reach) if reach else 0):
        if is_obstacle(world.units[found[i]], unit, unit.shuns_crowd | is_bitmap):
            found[count] = found[i]
            count += 1
    return count
