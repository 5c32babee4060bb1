"""The kernels that follow a unit along its best route, to tell how far it has left to go.

The route is pulled tight round the walls. So wherever the unit is, its best route leads straight to the next corner,
until the corner after that comes into sight:

      unit . . . . . . . . . end         the unit is past the line from the corner to the end,
                 corner ----'            so it no longer needs the corner
       start ---'  ####

That holds only near the route. A unit that has strayed from it gets a new one.
"""

import math

from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.delay.state import Meter, UnitDelay, length
from pathviz.analysis.delay.stretches import charge, take_back
from pathviz.jit import inner, kernel
from pathviz.records import NONE, Floats, Ints

_STRAYED_RADII, _STRAYED_SHARE = 4, 0.1  # a route is found again after straying this far, and this share of its length


@inner
def follow_route(meter: Meter, unit: UnitDelay) -> None:
    """Drops the corners that a unit has passed, and sets its `left` and its heading."""
    while unit.corner < unit.corners_end and _has_passed_corner(meter, unit):
        unit.from_x, unit.from_y = meter.corners[unit.corner].x, meter.corners[unit.corner].y
        unit.corner += 1
    x, y, rest = unit.end_x, unit.end_y, 0.0
    if unit.corner < unit.corners_end:
        corner, last = meter.corners[unit.corner], meter.corners[unit.corners_end - 1]
        x, y, rest = corner.x, corner.y, corner.rest + length(unit.end_x - last.x, unit.end_y - last.y)
    distance = length(x - unit.x, y - unit.y)
    unit.left = distance + rest - unit.end_reach
    if distance > 0:
        unit.heading_x, unit.heading_y = (x - unit.x) / distance, (y - unit.y) / distance


@inner
def _has_passed_corner(meter: Meter, unit: UnitDelay) -> bool:
    corner, next_x, next_y = meter.corners[unit.corner], unit.end_x, unit.end_y
    if unit.corner + 1 < unit.corners_end:
        next_x, next_y = meter.corners[unit.corner + 1].x, meter.corners[unit.corner + 1].y
    in_x, in_y = _direction(corner.x - unit.from_x, corner.y - unit.from_y)
    out_x, out_y = _direction(next_x - corner.x, next_y - corner.y)
    x, y = unit.x - corner.x, unit.y - corner.y
    is_outside_turn = (in_x * out_y - in_y * out_x) * (out_x * y - out_y * x) < 0
    is_past_middle = x * (in_x + out_x) + y * (in_y + out_y) >= 0  # as a unit that cuts the corner is
    return is_outside_turn or is_past_middle


@inner
def _direction(x: float, y: float) -> tuple[float, float]:
    size = max(length(x, y), 1e-12)
    return x / size, y / size


@inner
def is_route_stale(unit: UnitDelay) -> bool:
    furthest = max(_STRAYED_RADII * unit.radius, _STRAYED_SHARE * unit.left)
    return bool(unit.has_route and unit.strayed > furthest) or unit.goal_drift > 2 * furthest


@inner
def net_route_loss(meter: Meter, index: int, seconds: float) -> float:
    """Returns what remains of a loss by direction once gains are set against it. A gain is a negative loss."""
    unit = meter.units[index]
    seconds -= unit.route_credit
    unit.route_credit = 0.0
    if seconds < 0:
        unit.route_credit = take_back(meter, index, Cause.LONGER_ROUTE.value, -seconds)
    return max(seconds, 0.0)


@kernel
def adopt_route(meter: Meter, index: int, points: Floats, cost: float, first_corner: int) -> None:
    """Gives a unit a new route. Its length corrects the time that the unit has lost by its route so far."""
    unit = meter.units[index]
    order, expected = meter.orders[unit.order], unit.left
    _store_route(meter, unit, points, first_corner)
    unit.has_route = cost < math.inf
    follow_route(meter, unit)
    if math.isnan(expected):  # the order has just begun
        order.best, order.best_cost = max(unit.left, 0.0) if unit.has_route else math.inf, cost
        unit.is_open_chase = unit.target != NONE and unit.has_route and unit.corner == unit.corners_end
    elif unit.has_route and not unit.is_route_outdated:
        loss = net_route_loss(meter, index, (unit.left - expected) / unit.top_speed)
        charge(meter, index, Cause.LONGER_ROUTE.value, NONE, loss)
        unit.route_credit = take_back(meter, index, Cause.DODGING.value, unit.route_credit)
    else:
        has_first_route = unit.has_route and order.best == math.inf
        order.best = order.walked + unit.left if has_first_route else order.best + unit.left - expected
        if has_first_route or abs(unit.left - expected) > unit.radius:
            order.best_cost = math.nan
    order.left = max(unit.left, 0.0)
    unit.needs_route, unit.is_route_outdated, unit.strayed, unit.goal_drift = False, False, 0.0, 0.0


@inner
def _store_route(meter: Meter, unit: UnitDelay, points: Floats, first_corner: int) -> None:
    last = len(points) - 1
    unit.from_x, unit.from_y = points[0, 0], points[0, 1]
    unit.end_x, unit.end_y, unit.end_z = points[last, 0], points[last, 1], points[last, 2]
    unit.end_reach = max(unit.reach - length(unit.end_x - unit.goal_x, unit.end_y - unit.goal_y), 0.0)
    unit.corner, unit.corners_end, rest = first_corner, first_corner + max(last - 1, 0), 0.0
    for point in range(last - 1, 0, -1):
        corner = meter.corners[first_corner + point - 1]
        corner.x, corner.y, corner.rest = points[point, 0], points[point, 1], rest
        rest += length(corner.x - points[point - 1, 0], corner.y - points[point - 1, 1])


@kernel
def outdate_routes(meter: Meter, ids: Ints, left: float, top: float, right: float, bottom: float) -> None:
    """Asks for new routes for those of some units that have none, or whose routes pass an area that has changed."""
    for index in ids:
        unit = meter.units[index]
        x, y, is_touched = unit.x, unit.y, not unit.has_route
        for corner in range(unit.corner, unit.corners_end + 1):
            is_last = corner == unit.corners_end
            to_x = unit.end_x if is_last else meter.corners[corner].x
            to_y = unit.end_y if is_last else meter.corners[corner].y
            is_touched |= _meets_box(x, y, to_x, to_y, left, top, right, bottom, 2 * unit.radius)
            x, y = to_x, to_y
        if is_touched:
            unit.needs_route, unit.is_route_outdated = True, True


@inner
def _meets_box(
    x: float, y: float, to_x: float, to_y: float, left: float, top: float, right: float, bottom: float, margin: float
) -> bool:
    if min(x, to_x) > right + margin or max(x, to_x) < left - margin:
        return False
    if min(y, to_y) > bottom + margin or max(y, to_y) < top - margin:
        return False
    aside = ((left + right) / 2 - x) * (to_y - y) - ((top + bottom) / 2 - y) * (to_x - x)
    return abs(aside) <= ((right - left) / 2 + margin) * abs(to_y - y) + ((bottom - top) / 2 + margin) * abs(to_x - x)
