"""Giving a route to the unit that asked for it, and to the units of the same order that can share it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Ints
from pathviz.search.pather import Route
from pathviz.sim.behaviours.arrival import crowd_radius
from pathviz.sim.behaviours.following import choose_aim
from pathviz.sim.constants import JOINING_BODY, LEAST_SHARING_RANGE, SHARING_CROWD_RADII, SHARING_RANGE_WITH_COSTS
from pathviz.sim.reasons import PHRASES, Why
from pathviz.sim.simulation import Simulation
from pathviz.sim.state import Phase, Unit, World
from pathviz.sim.units import can_walk_to, give_up_path, log, report, restart_progress, set_phase, stays_in_way
from pathviz.timeline.frames import EventKind, State
from pathviz.timeline.paths import PathRecord, Query, SearchOutcome, SearchRecord
from pathviz.world.fixed import TILE, length, times
from pathviz.world.geometry import clears_point
from pathviz.world.obstructions import circles_near

_TEXTS = {
    SearchOutcome.FOUND: "got a path from a search",
    SearchOutcome.NEAREST: "got a path to the nearest point that it can reach",
    SearchOutcome.BARRED: "searched, and found every way barred",
    SearchOutcome.GAVE_UP: "got part of a path from a search that met its limit",
    SearchOutcome.NO_START: "searched, and found no node to start from",
}


@dataclass(frozen=True)
class FoundRoute:
    """A route and its origin: a new search (`query`), an earlier one (`cached_from`), or else a straight line."""

    route: Route
    query: Query | None = None
    cached_from: int = NONE  # the search that found it
    is_ours: bool = True  # false for a plug-in's search, which cannot be repeated from its query
    is_from_field: bool = False  # read from the flow field that the earlier search made
    avoids_congestion: bool = False


class PathOffer(NamedTuple):
    first: int  # its rows of `waypoints`; NONE if units keep the path that they have
    last: int
    why: int  # the text to log
    falls_short: bool
    ends_early: bool
    is_barred: bool
    is_cached: bool
    reach: int  # how far away other units may be to share the path


def assign_route(sim: Simulation, unit: Unit, found: FoundRoute) -> None:
    timeline, index, route, query = sim.timeline, int(unit.id), found.route, found.query
    outcome, is_cached = route.outcome, found.cached_from != NONE
    why = timeline.intern(_text_for(found))
    sharers, count = np.empty(len(sim.world.units), np.int64), 0
    got_nowhere = outcome is SearchOutcome.NO_START or (outcome is SearchOutcome.GAVE_UP and len(route.raw) == 1)
    if got_nowhere or (unit.shuns_crowd and outcome is not SearchOutcome.FOUND):
        _fail(sim.world, index, why, outcome is SearchOutcome.NO_START)
    else:
        is_new = outcome is not SearchOutcome.BARRED or unit.path == NONE
        rows = sim.store_path(route.waypoints) if is_new else (NONE, NONE)
        flags = (outcome is kind for kind in (SearchOutcome.NEAREST, SearchOutcome.GAVE_UP, SearchOutcome.BARRED))
        reach = int(sim.world.params[0].path_sharing_range)
        reach = reach if sim.ground.terrain.costs is None else min(reach, SHARING_RANGE_WITH_COSTS)
        count = _share(sim.world, index, PathOffer._make((*rows, why, *flags, is_cached, reach)), sharers)
        if is_new:
            search = len(timeline.searches) if query else found.cached_from
            timeline.paths.append(PathRecord(sim.time, route.waypoints / TILE, route.raw / TILE, search))
    if query is not None:
        ends, others = (query.start, query.goal.centre), tuple(sharers[:count].tolist())
        details = (route.expansions, query) if found.is_ours else (None, None)
        timeline.searches.append(SearchRecord(sim.time, index, *ends, others, outcome, *details))


def _text_for(found: FoundRoute) -> str:
    if found.avoids_congestion:
        return PHRASES[Why.AVOIDS_CONGESTION]
    if found.query is not None:
        return _TEXTS[found.route.outcome]
    if found.is_from_field:
        return "read its path off a shared flow field"
    return "set off in a straight line" if found.cached_from == NONE else "got a path from the cache"


@kernel
def _fail(world: World, index: int, why: int, has_no_start: bool) -> None:
    unit = world.units[index]
    unit.requested_at, unit.searched_at = NONE, world.now[0].tick
    log(world, unit, EventKind.SEARCH, why, NONE)
    if unit.shuns_crowd and unit.path != NONE:
        unit.shuns_crowd = False  # the search was the watchdog's detour, so the old path is still good
    elif has_no_start and world.params[0].other_starts:
        set_phase(world, unit, Phase.STALLED)  # until the ground changes
        report(world, unit, State.FAILED, Why.NO_START, NONE)
    else:
        give_up_path(world, unit, Why.NO_START if has_no_start else Why.SEARCH_GAVE_UP, NONE)


@kernel
def _share(world: World, index: int, offer: PathOffer, sharers: Ints) -> int:
    """Gives the path to the searcher and to those that can share it. Fills `sharers` with those, and counts them."""
    unit, count = world.units[index], 0
    crowd = max(SHARING_CROWD_RADII * crowd_radius(world.orders[unit.order].members_area), LEAST_SHARING_RANGE)
    reach = 0 if unit.shuns_crowd else min(crowd, offer.reach)
    nearby = circles_near(world.obstructions, unit.x, unit.y, reach) if reach else 0
    for i in range(nearby):
        sharers[i] = world.obstructions.found[i]  # copied, because the queries below overwrite `found`
    for i in range(nearby):
        other = world.units[sharers[i]]
        has_a_path = offer.first != NONE or other.path != NONE
        if has_a_path and _wants_same_path(other, unit) and _can_join(world, other, unit):
            sharers[count] = other.id
            count += 1
    for i in range(count):
        _accept(world, world.units[sharers[i]], unit, offer)
    _accept(world, unit, unit, offer)
    world.now[0].paths_made += offer.first != NONE
    return count


@inner
def _wants_same_path(other: Unit, unit: Unit) -> bool:
    """True if `other` can use the path of `unit`.

    A path round standing units also serves those that have not asked for one, because they would meet the same units
    next.
    """
    same_goal = other.order == unit.order and other.goal_x == unit.goal_x and other.goal_y == unit.goal_y
    same_kind = other.full_radius == unit.full_radius and other.walls == unit.walls and other.team == unit.team
    if other.id == unit.id or other.phase != Phase.TRAVELLING or not same_goal or not same_kind:
        return False
    if unit.avoid_range:
        return other.remaining >= unit.remaining or (other.is_barred != 0 and unit.is_barred != 0)
    return other.requested_at != NONE and not other.avoid_range


@inner
def _can_join(world: World, other: Unit, unit: Unit) -> bool:
    """True if `other` can walk straight to the searcher, with no avoided unit between them."""
    dx, dy = unit.x - other.x, unit.y - other.y
    return can_walk_to(world, other, unit.x, unit.y) and not (unit.avoid_range and _is_cut_off(world, other, dx, dy))


@inner
def _is_cut_off(world: World, unit: Unit, dx: int, dy: int) -> bool:
    middle_x, middle_y = unit.x + dx // 2, unit.y + dy // 2
    for i in range(circles_near(world.obstructions, middle_x, middle_y, length(dx, dy) // 2 + unit.radius)):
        other = world.units[world.obstructions.found[i]]
        reach = other.radius + times(unit.radius, JOINING_BODY)
        if stays_in_way(other, unit) and not clears_point(other.x - unit.x, other.y - unit.y, dx, dy, reach):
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
