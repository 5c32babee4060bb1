"""Giving a route to the unit that asked for it, and to those of its order who can share it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Ints
from pathviz.search.pather import Route
from pathviz.sim.behaviours.arrival import crowd_radius
from pathviz.sim.behaviours.following import choose_aim
from pathviz.sim.reasons import Why
from pathviz.sim.simulation import Simulation
from pathviz.sim.state import Phase, Unit, World
from pathviz.sim.units import can_walk_to, enter, give_up_path, log, report, restart_progress, stands_against
from pathviz.timeline.frames import EventKind, State
from pathviz.timeline.paths import PathRecord, Query, SearchOutcome, SearchRecord
from pathviz.world.fixed import TILE, length
from pathviz.world.geometry import clears_point
from pathviz.world.obstructions import circles_near

_TEXTS = {
    SearchOutcome.FOUND: "got a path from a search",
    SearchOutcome.NEAREST: "got a path to the nearest point that it can reach",
    SearchOutcome.BARRED: "searched, and found every way barred",
    SearchOutcome.GAVE_UP: "got part of a path from a search that met its limit",
    SearchOutcome.NO_START: "searched, and found no node to start from",
}
_LEAST_CROWD = 8 * TILE  # however few were given the order
_NEAR_ON_UNEVEN_GROUND = 3 * TILE  # from further off, another way may be cheaper


@dataclass(frozen=True)
class FoundRoute:
    """A route, and where it came from: a search now, the cache, or with neither, a straight line."""

    route: Route
    query: Query | None = None
    cached_from: int = NONE  # the search that found it
    is_ours: bool = True  # and so can be repeated from its query
    is_off_a_field: bool = False  # which that search made


class PathOffer(NamedTuple):
    first: int  # its rows of `waypoints`; NONE if units keep the path that they have
    last: int
    why: int  # the text to log
    falls_short: bool
    ends_early: bool
    is_barred: bool
    is_cached: bool
    reach: int  # how far off others may be, and take it too


def hand_out(sim: Simulation, unit: Unit, supply: FoundRoute) -> None:
    timeline, index, route, query = sim.timeline, int(unit.id), supply.route, supply.query
    outcome, is_cached = route.outcome, supply.cached_from != NONE
    why = timeline.intern(_text_for(supply))
    takers, count = np.empty(len(sim.world.units), np.int64), 0
    got_nowhere = outcome is SearchOutcome.NO_START or (outcome is SearchOutcome.GAVE_UP and len(route.raw) == 1)
    if got_nowhere or (unit.shuns_crowd and outcome is not SearchOutcome.FOUND):
        _fail(sim.world, index, why, outcome is SearchOutcome.NO_START)
    else:
        is_new = outcome is not SearchOutcome.BARRED or unit.path == NONE
        rows = sim.store_path(route.waypoints) if is_new else (NONE, NONE)
        flags = (outcome is kind for kind in (SearchOutcome.NEAREST, SearchOutcome.GAVE_UP, SearchOutcome.BARRED))
        reach = int(sim.world.params[0].path_sharing_range)
        reach = reach if sim.ground.terrain.costs is None else min(reach, _NEAR_ON_UNEVEN_GROUND)
        count = _share(sim.world, index, PathOffer._make((*rows, why, *flags, is_cached, reach)), takers)
        if is_new:
            search = len(timeline.searches) if query else supply.cached_from
            timeline.paths.append(PathRecord(sim.time, route.waypoints / TILE, route.raw / TILE, search))
    if query is not None:
        ends, others = (query.start, query.goal.centre), tuple(takers[:count].tolist())
        details = (route.expansions, query) if supply.is_ours else (None, None)
        timeline.searches.append(SearchRecord(sim.time, index, *ends, others, outcome, *details))


def _text_for(supply: FoundRoute) -> str:
    if supply.query is not None:
        return _TEXTS[supply.route.outcome]
    if supply.is_off_a_field:
        return "read its path off a shared flow field"
    return "set off in a straight line" if supply.cached_from == NONE else "got a path from the cache"


@kernel
def _fail(world: World, index: int, why: int, has_no_start: bool) -> None:
    unit = world.units[index]
    unit.requested_at, unit.searched_at = NONE, world.now[0].tick
    log(world, unit, EventKind.SEARCH, why, NONE)
    if unit.shuns_crowd and unit.path != NONE:
        unit.shuns_crowd = False  # it was only the watchdog's idea, and the old path stands
    elif has_no_start and world.params[0].other_starts:
        enter(world, unit, Phase.STALLED)  # until the ground changes
        report(world, unit, State.FAILED, Why.NO_START, NONE)
    else:
        give_up_path(world, unit, Why.NO_START if has_no_start else Why.SEARCH_GAVE_UP, NONE)


@kernel
def _share(world: World, index: int, offer: PathOffer, takers: Ints) -> int:
    """Fills `takers` with the other units that the route serves, and counts them."""
    unit, count = world.units[index], 0
    crowd = max(4 * crowd_radius(world.orders[unit.order].members_area), _LEAST_CROWD)
    reach = 0 if unit.shuns_crowd else min(crowd, offer.reach)
    nearby = circles_near(world.obstructions, unit.x, unit.y, reach) if reach else 0
    for i in range(nearby):
        takers[i] = world.obstructions.found[i]  # which the looks below write over
    for i in range(nearby):
        other = world.units[takers[i]]
        has_a_path = offer.first != NONE or other.path != NONE
        if has_a_path and _wants_same_path(other, unit) and _can_join(world, other, unit):
            takers[count] = other.id
            count += 1
    for i in range(count):
        _accept(world, world.units[takers[i]], unit, offer)
    _accept(world, unit, unit, offer)
    world.now[0].paths_made += offer.first != NONE
    return count


@inner
def _wants_same_path(other: Unit, unit: Unit) -> bool:
    """Those not in the queue are served too if the search went round standing units, which they would meet next."""
    same_goal = other.order == unit.order and other.goal_x == unit.goal_x and other.goal_y == unit.goal_y
    same_kind = other.full_radius == unit.full_radius and other.walls == unit.walls and other.team == unit.team
    if other.id == unit.id or other.phase != Phase.TRAVELLING or not same_goal or not same_kind:
        return False
    if unit.avoid_range:
        return other.remaining >= unit.remaining or (other.is_barred != 0 and unit.is_barred != 0)
    return other.requested_at != NONE and not other.avoid_range


@inner
def _can_join(world: World, other: Unit, unit: Unit) -> bool:
    """What a search found among standing units holds only on the searcher's side of them."""
    dx, dy = unit.x - other.x, unit.y - other.y
    return can_walk_to(world, other, unit.x, unit.y) and not (unit.avoid_range and _is_cut_off(world, other, dx, dy))


@inner
def _is_cut_off(world: World, unit: Unit, dx: int, dy: int) -> bool:
    for i in range(
        circles_near(world.obstructions, unit.x + dx // 2, unit.y + dy // 2, length(dx, dy) // 2 + unit.radius)
    ):
        other = world.units[world.obstructions.found[i]]
        reach = other.radius + unit.radius // 2
        if stands_against(other, unit) and not clears_point(other.x - unit.x, other.y - unit.y, dx, dy, reach):
            return True
    return False


@inner
def _accept(world: World, unit: Unit, searcher: Unit, offer: PathOffer) -> None:
    unit.requested_at, unit.searched_at = NONE, world.now[0].tick
    unit.avoid_range, unit.avoiding = searcher.avoid_range, searcher.avoiding
    unit.is_barred = offer.is_barred
    log(world, unit, EventKind.SEARCH, offer.why, NONE if unit.id == searcher.id else searcher.id)
    if offer.first != NONE:
        unit.path, unit.path_first, unit.path_last = world.now[0].paths_made, offer.first, offer.last
        unit.falls_short, unit.ends_early, unit.is_cached = offer.falls_short, offer.ends_early, offer.is_cached
        start = world.waypoints[offer.first]
        unit.waypoint, unit.aim_x, unit.aim_y = offer.first + 1, start.x, start.y
        choose_aim(world, unit)
        restart_progress(world, unit)
