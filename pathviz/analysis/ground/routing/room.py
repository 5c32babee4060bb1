"""Kernels that say whether a unit has room: along a line, round a corner and where it stands."""

import math

from pathviz.analysis.ground.routing.walls import (
    RouteWalls,
    WallSide,
    columns_of,
    is_corner,
    is_in_wall,
    rows_of,
    sides_in,
)
from pathviz.jit import inlined, inner
from pathviz.records import Floats

FITS = 1 - 1e-4  # of its margin. A unit may touch a wall, so it fits a gap that is exactly as wide as it is
_MOST_PUSHES = 16


@inlined
def offset_from(side: WallSide, x: float, y: float) -> tuple[float, float]:
    """Returns the way to a point from the nearest point of a side."""
    ahead = min(max((x - side.x) * side.along_x + (y - side.y) * side.along_y, 0.0), side.length)
    return x - side.x - ahead * side.along_x, y - side.y - ahead * side.along_y


@inner
def is_clear(walls: RouteWalls, x: float, y: float, to_x: float, to_y: float, margin: float) -> bool:
    """True if a straight line keeps a margin from every side. So it is wholly in a wall, or wholly outside."""
    layout, length = walls.layout[0], math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)
    along_x, along_y = ((to_x - x) / length, (to_y - y) / length) if length else (1.0, 0.0)
    columns = columns_of(layout, min(x, to_x) - margin, max(x, to_x) + margin)
    for i in range(len(columns)):
        column = columns.start + i if along_x > 0 else columns.stop - 1 - i  # walls near the start are met first
        left, enters, leaves = layout.left + column * layout.side - margin, 0.0, length
        if along_x:
            enters = min(max((left - x) / along_x, 0.0), length)
            leaves = min(max((left + layout.side + 2 * margin - x) / along_x, 0.0), length)
        one_y, other_y = y + enters * along_y, y + leaves * along_y
        for row in rows_of(layout, min(one_y, other_y) - margin, max(one_y, other_y) + margin):
            for number in sides_in(walls, column, row):
                if _is_near_line(walls.sides[number], x, y, along_x, along_y, length, FITS * margin):
                    return False
    return True


@inlined
def _is_near_line(
    side: WallSide, x: float, y: float, along_x: float, along_y: float, length: float, near: float
) -> bool:
    start_aside = along_x * (side.y - y) - along_y * (side.x - x)
    end_aside = start_aside + side.length * (along_x * side.along_y - along_y * side.along_x)
    if min(start_aside, end_aside) >= near or max(start_aside, end_aside) <= -near:
        return False
    start_ahead = along_x * (side.x - x) + along_y * (side.y - y)
    end_ahead = start_ahead + side.length * (along_x * side.along_x + along_y * side.along_y)
    if (abs(start_aside) < near and 0 <= start_ahead <= length) or (abs(end_aside) < near and 0 <= end_ahead <= length):
        return True
    if start_aside * end_aside < 0:
        crossing = start_ahead + (end_ahead - start_ahead) * start_aside / (start_aside - end_aside)
        if 0 <= crossing <= length:
            return True
    first_x, first_y = offset_from(side, x, y)
    last_x, last_y = offset_from(side, x + length * along_x, y + length * along_y)
    return min(first_x**2 + first_y**2, last_x**2 + last_y**2) < near**2


@inner
def is_arc_clear(walls: RouteWalls, corner: WallSide, from_x: float, from_y: float, to_x: float, to_y: float) -> bool:
    """True if a unit gets round a corner between two places where it fits, which are given as offsets from it."""
    layout, turn = walls.layout[0], from_x * to_y - from_y * to_x
    reach = 2 * FITS * layout.margin
    for row in rows_of(layout, corner.y - reach, corner.y + reach):
        for column in columns_of(layout, corner.x - reach, corner.x + reach):
            for number in sides_in(walls, column, row):
                x, y = offset_from(walls.sides[number], corner.x, corner.y)
                is_near = (1e-4 * reach) ** 2 < x * x + y * y < reach**2
                if is_near and turn * (from_y * x - from_x * y) > 0 and turn * (y * to_x - x * to_y) > 0:
                    return False
    return True


@inner
def has_room(walls: RouteWalls, x: float, y: float) -> bool:
    return not is_in_wall(walls, x, y) and is_clear(walls, x, y, x, y, walls.layout[0].margin)


@inner
def pushed_out(walls: RouteWalls, x: float, y: float) -> tuple[float, float, bool]:
    """Moves a unit off the sides that it overlaps. Returns where it then is, and whether it has room there."""
    layout = walls.layout[0]
    for _ in range(_MOST_PUSHES):
        least, out_x, out_y = FITS * layout.margin, 0.0, 0.0
        for row in rows_of(layout, y - layout.margin, y + layout.margin):
            for column in columns_of(layout, x - layout.margin, x + layout.margin):
                for number in sides_in(walls, column, row):
                    side = walls.sides[number]
                    away_x, away_y = offset_from(side, x, y)
                    if away_x**2 + away_y**2 < least**2:
                        least = math.sqrt(away_x**2 + away_y**2)
                        is_on_it = least < 1e-6 * layout.margin
                        out_x, out_y = (side.along_y, -side.along_x) if is_on_it else (away_x / least, away_y / least)
        if out_x == 0 and out_y == 0:
            return x, y, not is_in_wall(walls, x, y)
        x, y = x + (layout.margin - least) * out_x, y + (layout.margin - least) * out_y
    return x, y, False


@inner
def find_standing_places(walls: RouteWalls, x: float, y: float, furthest: float, slack: float, places: Floats) -> int:
    """Writes the nearest place to a point where a unit fits, and then those on other sides that are within `slack` of
    being as near. Returns how many there are."""
    layout, nearest, count = walls.layout[0], math.inf, 0
    reach = 2 * layout.margin + slack
    while True:
        for row in rows_of(layout, y - reach, y + reach):
            for column in columns_of(layout, x - reach, x + reach):
                for number in sides_in(walls, column, row):
                    side = walls.sides[number]
                    away_x, away_y = offset_from(side, x, y)
                    if math.sqrt(away_x**2 + away_y**2) - layout.margin > min(reach, nearest + slack):
                        continue
                    beside_x, beside_y = layout.margin * side.along_y - away_x, -layout.margin * side.along_x - away_y
                    place_x, place_y, fits = pushed_out(walls, x + beside_x, y + beside_y)
                    distance = math.hypot(place_x - x, place_y - y)
                    if fits and distance <= min(furthest, nearest + slack):
                        count = _add_place(places, count, place_x, place_y, distance < nearest)
                        nearest = min(nearest, distance)
        if nearest + slack <= reach or reach > furthest + slack or layout.is_full:
            return _keep_near(places, count, x, y, nearest + slack)
        reach, nearest, count = min(2 * reach, nearest + slack) if count == 0 else nearest + slack, math.inf, 0


@inner
def _add_place(places: Floats, count: int, x: float, y: float, is_first: bool) -> int:
    if count < len(places):
        places[count, 0], places[count, 1] = (places[0, 0], places[0, 1]) if is_first else (x, y)
    if is_first:
        places[0, 0], places[0, 1] = x, y
    return min(count + 1, len(places))


@inner
def _keep_near(places: Floats, count: int, x: float, y: float, reach: float) -> int:
    kept = 0
    for i in range(count):
        if math.hypot(places[i, 0] - x, places[i, 1] - y) <= reach:
            kept = _add_place(places, kept, places[i, 0], places[i, 1], False)
    return kept


@inner
def find_rim_places(walls: RouteWalls, x: float, y: float, radius: float, places: Floats) -> int:
    """Writes the places on a circle at which a unit fits and touches a wall. Returns how many there are."""
    layout, count = walls.layout[0], 0
    margin, reach = layout.margin, radius + layout.margin
    for row in rows_of(layout, y - reach, y + reach):
        for column in columns_of(layout, x - reach, x + reach):
            for number in sides_in(walls, column, row):
                for sign in (-1.0, 1.0):
                    side = walls.sides[number]
                    for place_x, place_y in (
                        _crossing_beside(side, margin, x, y, radius, sign),
                        _crossing_round(side, margin, x, y, radius, sign),
                    ):
                        if not math.isnan(place_x) and has_room(walls, place_x, place_y):
                            count = _add_place(places, count, place_x, place_y, False)
    return count


@inner
def _crossing_beside(
    side: WallSide, margin: float, x: float, y: float, radius: float, sign: float
) -> tuple[float, float]:
    """Returns one of the two points of a circle that are a margin outside a side, or NaNs."""
    start_x, start_y = side.x + margin * side.along_y, side.y - margin * side.along_x
    aside = side.along_x * (y - start_y) - side.along_y * (x - start_x)
    if abs(aside) <= radius:
        ahead = side.along_x * (x - start_x) + side.along_y * (y - start_y) + sign * math.sqrt(radius**2 - aside**2)
        if 0 <= ahead <= side.length:
            return start_x + ahead * side.along_x, start_y + ahead * side.along_y
    return math.nan, math.nan


@inner
def _crossing_round(
    side: WallSide, margin: float, x: float, y: float, radius: float, sign: float
) -> tuple[float, float]:
    """Returns one of the two points of a circle that are a margin from the corner at a side's start, or NaNs."""
    to_x, to_y = x - side.x, y - side.y
    apart = math.sqrt(to_x**2 + to_y**2)
    if not (is_corner(side) and abs(radius - margin) < apart < radius + margin):
        return math.nan, math.nan
    ahead = (apart**2 + margin**2 - radius**2) / (2 * apart)
    aside = sign * math.sqrt(max(margin**2 - ahead**2, 0.0))
    return side.x + (ahead * to_x - aside * to_y) / apart, side.y + (ahead * to_y + aside * to_x) / apart
