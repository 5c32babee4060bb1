"""Serving the queue of units that want a path."""

import numpy as np

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Ints
from pathviz.search.pather import Route
from pathviz.sim.behaviours.following import choose_aim
from pathviz.sim.reasons import Why
from pathviz.sim.simulation import Simulation
from pathviz.sim.state import Phase, Unit, Verb, World
from pathviz.sim.units import can_walk_to, enter, goal_of, log, report, restart_progress, stands_against, verb_of
from pathviz.timeline.frames import Kind, State
from pathviz.timeline.paths import Outcome, Query, SearchRecord
from pathviz.world.fixed import TILE
from pathviz.world.ground import Domain, Rect
from pathviz.world.obstructions import circles_near

_PATIENCE = 2000  # expansions spent looking for a way into a goal that standing units cover
_STRAIGHT_PATHS_A_TICK = 256


def serve_path_requests(sim: Simulation) -> None:
    """Longest waiting first. The loop is bounded by the tick's budgets, not by the number of units."""
    requested = sim.world.units["requested_at"]
    queue = np.flatnonzero(requested != NONE)
    queue = queue[np.argsort(requested[queue], kind="stable")]
    searches, straights = sim.world.params[0].searches_per_tick, _STRAIGHT_PATHS_A_TICK
    while len(queue) and searches and straights:
        unit = sim.world.units[queue[0]]
        if _can_go_straight(sim.world, int(unit.id)):
            line = np.array([[unit.x, unit.y], [unit.goal_x, unit.goal_y]])
            _hand_out(sim, unit, Route(Outcome.FOUND, line, line[:0], 0), None)
            straights -= 1
        else:
            query = _query(sim, unit)
            _hand_out(sim, unit, sim.pather.route(query), query)
            searches -= 1
        queue = queue[requested[queue] != NONE]


@kernel
def _can_go_straight(world: World, index: int) -> bool:
    unit = world.units[index]
    if not world.params[0].straight_paths or unit.avoid_range or verb_of(world, unit) == Verb.GATHER:
        return False
    return can_walk_to(world, unit, unit.radius, unit.goal_x, unit.goal_y)


def _query(sim: Simulation, unit: Unit) -> Query:
    left, top, right, bottom = (int(edge) for edge in goal_of(sim.world, unit))
    return Query(
        sim.ground,
        start=(int(unit.x) / TILE, int(unit.y) / TILE),
        goal=Rect(left / TILE, top / TILE, (right - left) / TILE, (bottom - top) / TILE),
        radius=int(unit.radius) / TILE,
        domain=Domain(unit.domain),
        avoid=_standing_units(sim.world, unit) if unit.avoid_range else (),
        early_exploration=bool(sim.world.params[0].early_exploration),
        patience=_PATIENCE if unit.avoid_range else 0,
    )


def _standing_units(world: World, unit: Unit) -> tuple[tuple[float, float, float], ...]:
    found = world.units[world.obstructions.found[: _find_standing(world, int(unit.id))]]
    return tuple(zip(*((found[field] / TILE).tolist() for field in ("x", "y", "radius")), strict=True))


@kernel
def _find_standing(world: World, index: int) -> int:
    unit, found, count = world.units[index], world.obstructions.found, 0
    for i in range(circles_near(world.obstructions, unit.x, unit.y, unit.avoid_range)):
        if stands_against(world.units[found[i]], unit):
            found[count] = found[i]
            count += 1
    return count


def _hand_out(sim: Simulation, unit: Unit, route: Route, query: Query | None) -> None:
    """Gives the route to the unit and to those who can share it, and puts it on the timeline."""
    timeline, index = sim.timeline, int(unit.id)
    is_new_path = route.outcome in (Outcome.FOUND, Outcome.NEAREST) or (
        route.outcome is Outcome.BARRED and unit.path == NONE
    )
    first, last = sim.store_path(route.waypoints) if is_new_path else (NONE, NONE)
    takers = np.empty(len(sim.world.units), np.int64)
    why = NONE if query is None else timeline.intern(_SEARCH_TEXTS[route.outcome])
    count = _take_route(sim.world, index, first, last, _OUTCOMES.index(route.outcome), why, takers)
    if query is not None:
        others = tuple(takers[:count].tolist())
        timeline.searches.append(
            SearchRecord(
                sim.time, index, query.start, query.goal.centre, others, route.outcome, route.expansions, query
            )
        )
    if is_new_path:
        timeline.paths.add(
            route.waypoints / TILE, route.raw / TILE, NONE if query is None else len(timeline.searches) - 1
        )


_OUTCOMES = (Outcome.FOUND, Outcome.NEAREST, Outcome.BARRED, Outcome.NO_START)
_FOUND, _NEAREST, _BARRED, _NO_START = range(4)
_SEARCH_TEXTS = {
    Outcome.FOUND: "got a path from a search",
    Outcome.NEAREST: "got a path to the nearest point that it can reach",
    Outcome.BARRED: "searched, and found every way barred",
    Outcome.NO_START: "searched, and found no node that it fits",
}


@kernel
def _take_route(world: World, index: int, first: int, last: int, outcome: int, why: int, takers: Ints) -> int:
    """Fills `takers` with the other units that the route serves, and counts them. `why` is the text to log."""
    unit, now, count = world.units[index], world.now[0], 0
    if outcome == _NO_START:
        enter(world, unit, Phase.STALLED)
        report(world, unit, State.FAILED, Why.NO_START, NONE)
        return 0
    near = circles_near(world.obstructions, unit.x, unit.y, world.params[0].path_sharing_range)
    for i in range(near if world.params[0].path_sharing_range else 0):
        if _wants_same_path(world, world.units[world.obstructions.found[i]], unit):
            takers[count] = world.obstructions.found[i]
            count += 1
    _accept(world, unit, unit, first, last, outcome, why)
    served = 0
    for i in range(count):
        other = world.units[takers[i]]
        if can_walk_to(world, other, other.radius, unit.x, unit.y) and (first != NONE or other.path != NONE):
            _accept(world, other, unit, first, last, outcome, why)
            takers[served] = other.id
            served += 1
    now.paths_made += first != NONE
    return served


@inner
def _wants_same_path(world: World, other: Unit, unit: Unit) -> bool:
    """Those not in the queue are served too if the search went round standing units, which they would meet next."""
    same_goal = other.order == unit.order and other.goal_x == unit.goal_x and other.goal_y == unit.goal_y
    same_kind = other.radius == unit.radius and other.domain == unit.domain and other.team == unit.team
    if other.id == unit.id or other.phase != Phase.TRAVELLING or not same_goal or not same_kind:
        return False
    return (
        other.remaining >= unit.remaining if unit.avoid_range else other.requested_at != NONE and not other.avoid_range
    )


@inner
def _accept(world: World, unit: Unit, searcher: Unit, first: int, last: int, outcome: int, why: int) -> None:
    unit.requested_at, unit.searched_at = NONE, world.now[0].tick
    unit.avoid_range, unit.avoiding, unit.is_barred = searcher.avoid_range, searcher.avoiding, outcome == _BARRED
    if why != NONE:
        log(world, unit, Kind.SEARCH, why, NONE if unit.id == searcher.id else searcher.id)
    if first != NONE:
        unit.path, unit.path_first, unit.path_last, unit.waypoint = world.now[0].paths_made, first, last, first + 1
        unit.falls_short = outcome == _NEAREST
        unit.aim_x, unit.aim_y = searcher.x, searcher.y
        choose_aim(world, unit)
        restart_progress(world, unit)
