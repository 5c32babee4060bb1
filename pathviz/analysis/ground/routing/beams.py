"""Beams, which find the corners that can be seen from a corner.

A beam is a range of directions. It advances by one column or row of buckets, its *slab*, offers a leg to each corner
that it meets there, and is split by the shadows of the walls. It waits in the heap like a leg, so it advances only for
as long as it could lead to a shorter route.

            |       |     . '  the upper part goes on
            |   . ##|. '
        . ' | . ' ##|          in shadow
    o  '  . | . . . |. . . .   the lower part goes on

Beams run between the corners themselves, and not between their arcs. So they offer some legs that are blocked.
"""

import math

from pathviz.analysis.ground.routing.corner_state import (
    BEAM,
    CornerArrival,
    CornerSearch,
    OpenStep,
    list_step,
    offer_leg,
)
from pathviz.analysis.ground.routing.heap import INCOMING, POPPED
from pathviz.analysis.ground.routing.walls import WallSide, columns_of, is_corner, rows_of, sides_in
from pathviz.jit import inlined, inner
from pathviz.records import NONE, Floats
from pathviz.search.grid import STEP_X, STEP_Y

_NEAR = 10  # margins. A leg to a nearer corner may point far from that corner, so those are offered without a beam
_SPREAD = math.asin(2 / _NEAR)  # the most that a leg to any other corner points beside it
_EDGE, _THINNEST = 1e-7, 1e-9  # slopes: a corner this near to a beam is in it, and a beam this thin is dropped
_QUARTER = math.pi / 2


@inner
def look_round(search: CornerSearch, number: int) -> None:
    """Offers the corners near an arrival, and lists beams in all the directions in which it can go on."""
    arrival, layout = search.arrivals[number], search.walls.layout[0]
    near = _NEAR * layout.margin
    for row in rows_of(layout, arrival.y - near, arrival.y + near):
        for column in columns_of(layout, arrival.x - near, arrival.x + near):
            for side_number in sides_in(search.walls, column, row):
                side = search.walls.sides[side_number]
                if is_corner(side) and max(abs(side.x - arrival.x), abs(side.y - arrival.y)) <= near:
                    offer_leg(search, number, 2 * side_number)
                    offer_leg(search, number, 2 * side_number + 1)
    first, last = -_QUARTER / 2, 3.5 * _QUARTER
    if arrival.bend != NONE:
        corner, heading = search.walls.sides[arrival.bend >> 1], math.atan2(arrival.heading_y, arrival.heading_x)
        wall_x, wall_y = (
            (corner.along_x, corner.along_y) if arrival.offset > 0 else (-corner.before_x, -corner.before_y)
        )
        sine = arrival.heading_x * wall_y - arrival.heading_y * wall_x
        turn = math.atan2(abs(sine), arrival.heading_x * wall_x + arrival.heading_y * wall_y)
        first, last = (heading - _SPREAD, heading + turn) if arrival.offset > 0 else (heading - turn, heading + _SPREAD)
    for quarter in range(math.floor(first / _QUARTER + 0.5), math.ceil(last / _QUARTER + 0.5)):
        low, high = max(first - quarter * _QUARTER, -_QUARTER / 2), min(last - quarter * _QUARTER, _QUARTER / 2)
        quadrant = quarter % 4
        if STEP_X[quadrant]:
            slab = min(max((arrival.x - layout.left) // layout.side, 0), layout.across - 1)
        else:
            slab = min(max((arrival.y - layout.top) // layout.side, 0), layout.down - 1)
        _list_beam(search, number, quadrant, int(slab), math.tan(low), math.tan(high))


@inner
def _list_beam(search: CornerSearch, number: int, quadrant: int, slab: int, low: float, high: float) -> None:
    layout, beam = search.walls.layout[0], search.heap[INCOMING]
    if high - low > _THINNEST and 0 <= slab < (layout.across if STEP_X[quadrant] else layout.down):
        beam.arrival, beam.target, beam.quadrant, beam.slab, beam.x, beam.y = number, BEAM, quadrant, slab, low, high
        beam.key = least_through(search, beam)
        list_step(search)


@inlined
def _turned(quadrant: int, x: float, y: float) -> tuple[float, float]:
    """Returns an offset as how far it is ahead in a quadrant's direction, and how far aside."""
    return x * STEP_X[quadrant] + y * STEP_Y[quadrant], y * STEP_X[quadrant] - x * STEP_Y[quadrant]


@inlined
def _depths(search: CornerSearch, arrival: CornerArrival, beam: OpenStep) -> tuple[float, float]:
    """Returns how far ahead of its arrival a beam's slab begins and ends."""
    layout = search.walls.layout[0]
    x, y = layout.left + beam.slab * layout.side - arrival.x, layout.top + beam.slab * layout.side - arrival.y
    one, other = _turned(beam.quadrant, x, y)[0], _turned(beam.quadrant, x + layout.side, y + layout.side)[0]
    return max(min(one, other), 0.0), max(one, other, 0.0)


@inlined
def least_through(search: CornerSearch, beam: OpenStep) -> float:
    """Returns a length that no route to the start by a corner in this beam is under."""
    arrival, tree = search.arrivals[beam.arrival], search.tree[0]
    depth = _depths(search, arrival, beam)[0]
    ahead, aside = _turned(beam.quadrant, tree.start_x - arrival.x, tree.start_y - arrival.y)
    beyond = abs(ahead - depth)  # a start on this side of the slab is as far as its mirror image
    slope = min(max(aside / max(depth + beyond, 1e-300), beam.x), beam.y)
    length = depth * math.sqrt(1 + slope * slope) + math.sqrt(beyond**2 + (aside - slope * depth) ** 2)
    return arrival.g + length - 3 * search.walls.layout[0].margin


@inner
def advance_beam(search: CornerSearch) -> None:
    """Takes the beam that was just popped through its slab."""
    beam, layout, gaps = search.heap[POPPED], search.walls.layout[0], search.gaps
    arrival, quadrant = search.arrivals[beam.arrival], beam.quadrant
    near, far = _depths(search, arrival, beam)
    low, high = beam.x - _EDGE, beam.y + _EDGE
    least, most, sign = min(low * near, low * far), max(high * near, high * far), STEP_X[quadrant] - STEP_Y[quadrant]
    least, most = (least, most) if sign > 0 else (-most, -least)
    if STEP_X[quadrant]:
        buckets = rows_of(layout, arrival.y + least, arrival.y + most)
    else:
        buckets = columns_of(layout, arrival.x + least, arrival.x + most)
    gaps[0, 0], gaps[0, 1], count = beam.x, beam.y, 1
    first_shadow = max(near, arrival.reach + layout.margin)  # walls within a goal's reach hide nothing
    for bucket in buckets:
        column, row = (int(beam.slab), bucket) if STEP_X[quadrant] else (bucket, int(beam.slab))
        for number in sides_in(search.walls, column, row):
            side = search.walls.sides[number]
            ahead, aside = _turned(quadrant, side.x - arrival.x, side.y - arrival.y)
            if low * ahead <= aside <= high * ahead and ahead > _NEAR * layout.margin and is_corner(side):
                offer_leg(search, beam.arrival, 2 * number)
                offer_leg(search, beam.arrival, 2 * number + 1)
            dark_from, dark_to = _shadow(side, quadrant, ahead, aside, first_shadow, far)
            if dark_from < dark_to and dark_from < high and dark_to > low:
                count = _darken(gaps, count, dark_from, dark_to)
    slab = beam.slab + STEP_X[quadrant] + STEP_Y[quadrant]
    for gap in range(count):
        _list_beam(search, beam.arrival, quadrant, slab, gaps[gap, 0], gaps[gap, 1])


@inlined
def _shadow(side: WallSide, quadrant: int, ahead: float, aside: float, near: float, far: float) -> tuple[float, float]:
    """Returns the slopes between which the part of a side in a slab hides what is behind it."""
    along, across = _turned(quadrant, side.along_x, side.along_y)
    if ahead * across - aside * along >= 0 or near > far:  # it faces away
        return 0.0, 0.0
    first, last = 0.0, side.length
    if abs(along) > 1e-12:
        one, other = (near - ahead) / along, (far - ahead) / along
        first, last = max(first, min(one, other)), min(last, max(one, other))
    elif not near <= ahead <= far:
        return 0.0, 0.0
    if first >= last:
        return 0.0, 0.0
    return (aside + last * across) / (ahead + last * along), (aside + first * across) / (ahead + first * along)


@inner
def _darken(gaps: Floats, count: int, low: float, high: float) -> int:
    """Takes a shadow out of the gaps, and returns how many there then are. Some may be empty."""
    for gap in range(count):
        if low <= gaps[gap, 0]:
            gaps[gap, 0] = max(gaps[gap, 0], high)
        elif high >= gaps[gap, 1]:
            gaps[gap, 1] = min(gaps[gap, 1], low)
        elif count < len(gaps):
            gaps[count, 0], gaps[count, 1], gaps[gap, 1] = high, gaps[gap, 1], low
            return count + 1
    return count
