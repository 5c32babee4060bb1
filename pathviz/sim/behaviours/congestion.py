"""Congestion: how long a unit would wait at the narrow places of a path, judged from the paths of the other units.

At each narrow place, a line is drawn from wall to wall. The units whose paths cross that line before this unit gets
there are its queue, and each takes a time that follows from its size, its speed and the width. So a queue is a price in
seconds, and never a wall. `sim/rerouting.py` compares that price with the other ways.

      o o o |               o  ahead: they pass first
    u  o o  | < e e e       e  oncoming: they cost more if there is no room to pass them
      o o o |
"""

from typing import NamedTuple

from pathviz.jit import inner, kernel
from pathviz.records import NONE, Table
from pathviz.sim.behaviours.passage_claims import goes_first
from pathviz.sim.constants import (
    CONGESTION_LOOKAHEAD,
    MEETING_SECONDS,
    MOST_REROUTES,
    NARROWS_STRETCH,
    ONCOMING_SECONDS,
    REVIEW_SECONDS,
    TOO_LATE_TO_TURN,
    WIDEST_NARROWS,
)
from pathviz.sim.state import OrderKind, Unit, Waypoint, World
from pathviz.sim.units import FAR, is_on_path, order_kind_of
from pathviz.world.fixed import HALF_TILE, TILE, ahead, aside, direction, length, scaled
from pathviz.world.obstructions import circles_near
from pathviz.world.passability import free_run


class Narrows(NamedTuple):
    """A line from wall to wall, across a path."""

    x: int  # its middle
    y: int
    ux: int  # the direction of the path
    uy: int
    width: int
    distance: int  # along the path


_NO_NARROWS = Narrows(0, 0, 0, 0, WIDEST_NARROWS, 0)


@kernel
def notice_congestion(world: World) -> None:
    """Prices the path of one unit a tick. Of a crowd it takes the last, which has most to gain from another way."""
    now, chosen, first = world.now[0], NONE, (FAR, 0)
    now.congested = NONE
    for i in range(len(world.units) if world.params[0].avoid_congestion else 0):
        unit = world.units[i]
        if unit.reviews_at <= now.tick and (unit.reviews_at, -unit.remaining) < first and _may_reroute(world, unit):
            chosen, first = i, (unit.reviews_at, -unit.remaining)
    if chosen != NONE:
        unit = world.units[chosen]
        if (
            _worst_wait(world, unit, world.waypoints, unit.waypoint, unit.path_last)[0]
            > world.params[0].avoid_congestion
        ):
            now.congested = chosen
        else:
            _put_off_reviews(world, unit, REVIEW_SECONDS * now.second)


@inner
def _may_reroute(world: World, unit: Unit) -> bool:
    is_busy = (
        unit.avoid_range or unit.backs_out_until or unit.ends_early or unit.falls_short or unit.requested_at != NONE
    )
    is_inside = goes_first(unit) and unit.to_passage < TOO_LATE_TO_TURN
    has_fixed_goal = order_kind_of(world, unit) in (OrderKind.MOVE, OrderKind.PATROL)
    return is_on_path(unit) and has_fixed_goal and not (is_busy or is_inside) and unit.reroutes < MOST_REROUTES


@kernel
def keep_route(world: World, index: int, ticks: int) -> None:
    _put_off_reviews(world, world.units[index], ticks)


@inner
def _put_off_reviews(world: World, unit: Unit, ticks: int) -> None:
    """Puts off the next look of a unit that gains nothing by another way, and of those that share its path."""
    for i in range(len(world.units)):
        if world.units[i].path == unit.path:
            world.units[i].reviews_at = world.now[0].tick + ticks


@kernel
def worst_wait(world: World, index: int, path: Table[Waypoint]) -> tuple[int, Narrows]:
    """Returns the longest wait in ticks, and its place, for a unit that went through these waypoints."""
    return _worst_wait(world, world.units[index], path, 0, len(path) - 1)


@inner
def _worst_wait(world: World, unit: Unit, path: Table[Waypoint], first: int, last: int) -> tuple[int, Narrows]:
    """Waits are not added up, since a column that has passed one narrow place does not queue again at the next."""
    worst, narrowest, stretch_ends = (0, _NO_NARROWS), _NO_NARROWS, NARROWS_STRETCH
    x, y, walked = unit.x, unit.y, 0
    for point in range(first, last + 1):
        leg, (ux, uy) = length(path[point].x - x, path[point].y - y), direction(path[point].x - x, path[point].y - y)
        for along in range(0, min(leg, CONGESTION_LOOKAHEAD - walked), HALF_TILE):
            if walked + along >= stretch_ends:
                worst = _worse(world, unit, worst, narrowest)
                narrowest, stretch_ends = _NO_NARROWS, stretch_ends + NARROWS_STRETCH
            if walked + along >= TOO_LATE_TO_TURN:
                dx, dy = scaled(ux, uy, along)
                narrowest = _narrower(world, unit, narrowest, Narrows(x + dx, y + dy, ux, uy, 0, walked + along))
        x, y, walked = path[point].x, path[point].y, walked + leg
        if walked >= CONGESTION_LOOKAHEAD:
            break
    return _worse(world, unit, worst, narrowest)


@inner
def _narrower(world: World, unit: Unit, narrowest: Narrows, at: Narrows) -> Narrows:
    """Measures the width across a point of the path, and returns that place if it is the narrowest so far."""
    blocked, radius = world.obstructions.blocked, unit.full_radius // 2  # thin, since a path grazes corners
    right = free_run(blocked, unit.walls, radius, at.x, at.y, -at.uy, at.ux, narrowest.width)
    left = free_run(blocked, unit.walls, radius, at.x, at.y, at.uy, -at.ux, narrowest.width - right)
    width = left + right + 2 * radius
    if width >= narrowest.width:
        return narrowest
    dx, dy = scaled(-at.uy, at.ux, (right - left) // 2)
    return Narrows(at.x + dx, at.y + dy, at.ux, at.uy, width, at.distance)


@inner
def _worse(world: World, unit: Unit, worst: tuple[int, Narrows], place: Narrows) -> tuple[int, Narrows]:
    wait = _wait_at(world, unit, place) if place.width < WIDEST_NARROWS else 0
    return (wait, place) if wait > worst[0] else worst


@inner
def _wait_at(world: World, unit: Unit, place: Narrows) -> int:
    """Returns the ticks for which the place is still busy with others when the unit gets there."""
    second, arrival = world.now[0].second, place.distance // unit.level_speed
    begins, busy, meetings = arrival, 0, 0
    reach = min(2 * place.distance + ONCOMING_SECONDS * TILE, CONGESTION_LOOKAHEAD)
    for i in range(circles_near(world.obstructions, place.x, place.y, reach)):
        other = world.units[world.obstructions.found[i]]
        if other.id == unit.id or not is_on_path(other) or other.domain != unit.domain:
            continue
        distance, is_oncoming = _distance_to(world, other, place)
        if distance == NONE or distance // other.level_speed > arrival + is_oncoming * ONCOMING_SECONDS * second:
            continue
        body = 2 * (other.small_radius if world.params[0].shrink_villagers else other.radius)
        begins = min(begins, distance // other.level_speed)
        busy += body * TILE // max(place.width // body, 1) // other.level_speed
        meetings += is_oncoming and place.width < 2 * (unit.full_radius + other.full_radius)
    return max(begins + busy // TILE + min(meetings, MEETING_SECONDS) * second - arrival, 0)


@inner
def _distance_to(world: World, unit: Unit, place: Narrows) -> tuple[int, bool]:
    """Returns how far along its path a unit crosses the line, or NONE, and whether it does so the other way."""
    x, y, walked = unit.x - place.x, unit.y - place.y, 0
    for point in range(unit.waypoint, unit.path_last + 1):
        waypoint = world.waypoints[point]
        to_x, to_y = waypoint.x - place.x, waypoint.y - place.y
        before, after = ahead(x, y, place.ux, place.uy), ahead(to_x, to_y, place.ux, place.uy)
        leg = unit.remaining - waypoint.remaining - walked
        if (before < 0) != (after < 0):
            start, end = aside(x, y, place.ux, place.uy), aside(to_x, to_y, place.ux, place.uy)
            if 2 * abs(start + (end - start) * before // (before - after)) <= place.width:
                return max(walked + leg * before // (before - after), 0), after < 0
        x, y, walked = to_x, to_y, walked + leg
        if walked > CONGESTION_LOOKAHEAD:
            break
    return NONE, False
