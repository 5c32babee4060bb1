"""The exact shortest route for a disc among walls.

Such a route is made of arcs round the walls' corners, and of straight legs that touch those arcs. This is A* over the
legs. Nothing is prepared for it: `beams.py` finds a corner's legs as they are needed, and a leg is tested against the
walls only when it leaves the heap. So open ground costs next to nothing, and neither does a change to the ground.

It searches from the goal to the start. The next unit with the same goal goes on with the same search.
"""

import math

from pathviz.analysis.ground.routing.beams import advance_beam, least_through, look_round
from pathviz.analysis.ground.routing.corner_state import (
    BEAM,
    TO_START,
    CornerArrival,
    CornerSearch,
    RouteStatus,
    list_step,
    offer_leg,
    offset_of,
    tangent,
    turn_to,
)
from pathviz.analysis.ground.routing.heap import INCOMING, POPPED, pop
from pathviz.analysis.ground.routing.room import (
    find_rim_places,
    find_standing_places,
    has_room,
    is_arc_clear,
    is_clear,
    pushed_out,
)
from pathviz.analysis.ground.routing.walls import is_in_wall
from pathviz.jit import inner, kernel
from pathviz.records import NONE

LEAST_MARGIN = 1e-3  # even a point does not pass between two walls that touch
NEAR_START = 2  # margins; a route has no point for getting out of a wall if the way out is shorter
_WIDEST_TURN = math.pi / 6 + 1e-6  # at one point of an arc; the points are then at most 2.3% longer than the arc
_LEAST_TURN = 1e-5
_ROWS_TO_A_STEP = 4  # a search that has more rows than this takes longer to turn to a new start than to do afresh
_AS_SHORT = 1e-6  # margins


@kernel
def find_route(search: CornerSearch) -> None:
    """Answers the query. The route's x and y are then in `points`."""
    answer, points = search.answer[0], search.points
    answer.count, answer.length = 0, 0.0
    answer.standing_x, answer.standing_y = search.query[0].x, search.query[0].y
    answer.status = _route_without_search(search)
    if answer.status == RouteStatus.SEARCHING:
        if not _head_for(search, answer.standing_x, answer.standing_y):
            _add_ends(search)
        answer.status = _search(search)
    if search.walls.layout[0].is_full:
        answer.status = RouteStatus.FULL.value
    for i in range(1, answer.count):
        answer.length += math.sqrt((points[i, 0] - points[i - 1, 0]) ** 2 + (points[i, 1] - points[i - 1, 1]) ** 2)


@inner
def _route_without_search(search: CornerSearch) -> int:
    """Finds where the unit has room, and its route if that is straight. Returns a RouteStatus."""
    query, walls, margin = search.query[0], search.walls, search.walls.layout[0].margin
    _add_point(search, query.x, query.y)
    is_buried = is_in_wall(walls, query.x, query.y)
    x, y, fits = (query.x, query.y, False) if is_buried else pushed_out(walls, query.x, query.y)
    if not fits:
        furthest = query.deepest if is_buried else 2 * margin
        if not find_standing_places(walls, query.x, query.y, furthest, 0.0, search.places):
            return RouteStatus.NO_ROUTE.value if is_buried else RouteStatus.NO_ROOM.value
        x, y = search.places[0, 0], search.places[0, 1]
        if not (is_buried or is_clear(walls, query.x, query.y, x, y, _AS_SHORT * margin)):
            return RouteStatus.NO_ROOM.value
        if math.hypot(x - query.x, y - query.y) > NEAR_START * margin:
            _add_point(search, x, y)
    search.answer[0].standing_x, search.answer[0].standing_y = x, y
    if is_clear(walls, x, y, query.goal_x, query.goal_y, margin):
        _add_point(search, query.goal_x, query.goal_y)
    elif math.hypot(query.goal_x - x, query.goal_y - y) <= query.reach:
        _add_point(search, x, y)
    else:
        return RouteStatus.SEARCHING.value
    return RouteStatus.FOUND.value


@inner
def _head_for(search: CornerSearch, x: float, y: float) -> bool:
    """Makes the search head for a start. Returns True if it keeps what it has found, since its goal is the same."""
    query, tree, heap = search.query[0], search.tree[0], search.heap
    if (x, y) != (tree.start_x, tree.start_y):
        tree.start_x, tree.start_y, tree.steps = x, y, 0
    is_worth_keeping = 0 < tree.arrivals + tree.listed < _ROWS_TO_A_STEP * tree.most_steps
    asked = query.goal_x, query.goal_y, query.reach, query.slack
    if not is_worth_keeping or asked != (tree.goal_x, tree.goal_y, tree.reach, tree.slack):
        tree.goal_x, tree.goal_y, tree.reach, tree.slack = asked
        tree.arrivals = tree.expanded = tree.listed = tree.steps = tree.most_steps = 0
        return False
    listed, tree.listed = tree.listed, 0
    for place in range(1, listed + 1):
        heap[INCOMING] = heap[place]
        step = heap[INCOMING]
        if step.target == BEAM:
            step.key = least_through(search, step)
        else:
            step.key = step.g + math.sqrt((step.x - x) ** 2 + (step.y - y) ** 2)
        if step.target != TO_START:
            list_step(search)
    for number in range(tree.expanded):
        offer_leg(search, number, TO_START)
    return True


@inner
def _add_ends(search: CornerSearch) -> None:
    """Adds the places where a route may end: anywhere at the goal's reach, or else as near as a unit can stand."""
    query, walls, places = search.query[0], search.walls, search.places
    x, y = query.goal_x, query.goal_y
    count = 0
    if not has_room(walls, x, y):
        count = find_standing_places(walls, x, y, query.reach + query.deepest, query.slack, places)
        if count == 0:
            return
    if count == 0 or math.hypot(places[0, 0] - x, places[0, 1] - y) < query.reach:
        for i in range(count):  # a side that is only just out of reach counts too
            if math.hypot(places[i, 0] - x, places[i, 1] - y) >= query.reach:
                _add_end(search, places[i, 0], places[i, 1], 0.0)
        _add_end(search, x, y, query.reach)
        count = find_rim_places(walls, x, y, query.reach, places) if query.reach else 0
    for i in range(count):
        _add_end(search, places[i, 0], places[i, 1], 0.0)


@inner
def _add_end(search: CornerSearch, x: float, y: float, reach: float) -> None:
    end = search.arrivals[search.tree[0].arrivals]
    end.x, end.y, end.offset, end.reach, end.g, end.bend, end.parent = x, y, 0.0, reach, -reach, NONE, NONE
    end.heading_x = end.heading_y = 0.0
    _keep_newest(search)


@inner
def _keep_newest(search: CornerSearch) -> None:
    """Keeps the arrival that has just been written."""
    tree = search.tree[0]
    if tree.arrivals + 1 == len(search.arrivals):
        search.walls.layout[0].is_full = True
    else:
        tree.arrivals += 1


@inner
def _search(search: CornerSearch) -> int:
    tree = search.tree[0]
    for _ in range(int(search.query[0].budget)):
        for number in range(tree.expanded, tree.arrivals):
            offer_leg(search, number, TO_START)
            look_round(search, number)
        tree.expanded = tree.arrivals
        if tree.listed == 0 or search.walls.layout[0].is_full:
            return RouteStatus.NO_ROUTE.value
        tree.listed = pop(search.heap, tree.listed)
        step, tree.steps = search.heap[POPPED], tree.steps + 1
        tree.most_steps = max(tree.most_steps, tree.steps)
        arrival = search.arrivals[step.arrival]
        if step.target == BEAM:
            advance_beam(search)
        elif step.target != TO_START:
            _try_leg(search, step.arrival, step.target, step.g)
        else:
            heading_x, heading_y, length = tangent(arrival, tree.start_x, tree.start_y, 0.0)
            if _is_leg_clear(search, arrival, heading_x, heading_y, length):
                _trace(search, arrival, heading_x, heading_y)
                return RouteStatus.FOUND.value
    return RouteStatus.OVER_BUDGET.value


@inner
def _try_leg(search: CornerSearch, parent: int, bend: int, g: float) -> None:
    """Adds the arrival at the end of a leg, unless the leg is blocked or an earlier arrival is as good."""
    arrivals, count, corner = search.arrivals, search.tree[0].arrivals, search.walls.sides[bend >> 1]
    offset = offset_of(bend, search.walls.layout[0].margin)
    heading_x, heading_y, length = tangent(arrivals[parent], corner.x, corner.y, offset)
    newest = int(search.newest[bend])
    rival = newest = newest if 0 <= newest < count and arrivals[newest].bend == bend else NONE
    while rival != NONE:
        other = arrivals[rival]
        round_corner = (abs(turn_to(other, heading_x, heading_y)) - _AS_SHORT) * abs(offset)
        if other.g + round_corner <= g and _can_turn(search, other, heading_x, heading_y):
            return
        rival = int(other.rival)
    if _is_leg_clear(search, arrivals[parent], heading_x, heading_y, length):
        new, search.newest[bend] = arrivals[count], count
        new.x, new.y, new.offset, new.reach, new.g = corner.x, corner.y, offset, 0.0, g
        new.heading_x, new.heading_y, new.bend, new.parent, new.rival = heading_x, heading_y, bend, parent, newest
        _keep_newest(search)


@inner
def _can_turn(search: CornerSearch, arrival: CornerArrival, heading_x: float, heading_y: float) -> bool:
    """True if no other wall is in the way of going round an arrival's corner until the route has a heading."""
    if arrival.bend == NONE:
        return True
    corner, offset = search.walls.sides[arrival.bend >> 1], arrival.offset
    from_x, from_y = offset * arrival.heading_y, -offset * arrival.heading_x
    return is_arc_clear(search.walls, corner, from_x, from_y, offset * heading_y, -offset * heading_x)


@inner
def _is_leg_clear(
    search: CornerSearch, arrival: CornerArrival, heading_x: float, heading_y: float, length: float
) -> bool:
    x, y = arrival.x + arrival.offset * heading_y, arrival.y - arrival.offset * heading_x
    from_x, from_y = x + arrival.reach * heading_x, y + arrival.reach * heading_y
    to_x, to_y, margin = x + length * heading_x, y + length * heading_y, search.walls.layout[0].margin
    return is_clear(search.walls, from_x, from_y, to_x, to_y, margin) and _can_turn(
        search, arrival, heading_x, heading_y
    )


@inner
def _trace(search: CornerSearch, arrival: CornerArrival, heading_x: float, heading_y: float) -> None:
    """Writes the points of the route that leaves an arrival with a heading, from there to the goal."""
    margin = search.walls.layout[0].margin
    widest = _WIDEST_TURN if margin > LEAST_MARGIN else 4 * _WIDEST_TURN
    while arrival.bend != NONE:
        turn = turn_to(arrival, heading_x, heading_y)
        parts = math.ceil(turn / widest) if turn > _LEAST_TURN else 0
        for part in range(parts):
            angle = math.atan2(heading_y, heading_x) - math.copysign((part + 0.5) * turn / parts, arrival.offset)
            offset = arrival.offset / math.cos(turn / parts / 2)
            _add_point(search, arrival.x + offset * math.sin(angle), arrival.y - offset * math.cos(angle))
        heading_x, heading_y, arrival = arrival.heading_x, arrival.heading_y, search.arrivals[arrival.parent]
    x, y = arrival.x + arrival.reach * heading_x, arrival.y + arrival.reach * heading_y
    if is_clear(search.walls, x, y, arrival.x, arrival.y, margin):
        x, y = arrival.x, arrival.y
    _add_point(search, x, y)


@inner
def _add_point(search: CornerSearch, x: float, y: float) -> None:
    answer = search.answer[0]
    if answer.count == len(search.points):
        search.walls.layout[0].is_full = True
    else:
        search.points[answer.count, 0], search.points[answer.count, 1] = x, y
        answer.count += 1
