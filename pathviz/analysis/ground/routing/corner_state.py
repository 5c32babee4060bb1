"""The records that the search among corners works on, and the geometry of a line that touches two corners.

A *bend* is a corner and one of the two ways round it: twice the number of the side that starts there, plus 1 if the
route turns from y towards x. A route keeps its unit's margin from the corner, so it follows an arc.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pathviz.analysis.ground.routing.heap import INCOMING, is_heap_full, push
from pathviz.analysis.ground.routing.walls import RouteWalls, WallSide
from pathviz.jit import inlined, inner
from pathviz.records import NONE, Floats, Int32, Record, Table

TO_START, BEAM = -1, -2  # in `OpenStep.target`
_PARALLEL = 1e-6  # the sine of an angle that is only rounding


class RouteStatus(IntEnum):
    FOUND = 0
    NO_ROUTE = 1
    NO_ROOM = 2  # the start is in a gap that is narrower than the unit
    OVER_BUDGET = 3
    FULL = 4  # some table needs more rows
    SEARCHING = 5


class RouteQuery(Record):
    """What is asked. Every field is a float, so that Python can write them all at once."""

    x: float
    y: float
    goal_x: float
    goal_y: float
    reach: float
    slack: float  # if the goal is in a wall, how much further than the nearest place to stand the route may end
    deepest: float  # how far in a wall the start or the goal may be
    budget: float  # steps


class RouteAnswer(Record):
    status: int  # a RouteStatus
    count: int  # of points
    length: float
    standing_x: float  # the nearest place to the start where the unit fits
    standing_y: float


class CornerTree(Record):
    """The goal whose routes are in the tables, and the start that the search is heading for."""

    goal_x: float
    goal_y: float
    reach: float
    slack: float
    start_x: float
    start_y: float
    arrivals: int
    expanded: int  # arrivals whose steps have been listed
    listed: int  # the size of the heap
    steps: int  # that it has taken for this start
    most_steps: int  # for any one start


class CornerArrival(Record):
    """The end of a route from the goal to a bend. One with no bend is a place where routes may end."""

    x: float  # of the corner, or of the place
    y: float
    offset: float  # the margin, with the sign of the turn; or 0
    reach: float  # routes begin this far from the place
    g: float
    heading_x: float
    heading_y: float
    bend: Int32
    parent: Int32
    rival: Int32  # an earlier arrival at the same bend, or NONE


class OpenStep(Record):
    """An entry of the heap: a straight leg from an arrival that has not been tested yet, or a beam from one."""

    key: float
    arrival: Int32
    target: Int32  # a bend, TO_START or BEAM
    g: float  # where a leg ends
    x: float  # of that end; for a beam, its lowest slope
    y: float  # and its highest
    quadrant: Int32  # the step of `search.grid` that a beam is nearest to
    slab: Int32  # the column or row of buckets that it has come to


class CornerSearch(NamedTuple):
    walls: RouteWalls
    query: Table[RouteQuery]
    answer: Table[RouteAnswer]
    tree: Table[CornerTree]
    arrivals: Table[CornerArrival]
    newest: NDArray[np.int32]  # the last arrival at each bend. It is never cleared, but checked before use
    heap: Table[OpenStep]
    gaps: Floats  # the slopes between which a beam is not yet in shadow
    places: Floats
    points: Floats  # of the route that was found


@inlined
def tangent(arrival: CornerArrival, x: float, y: float, offset: float) -> tuple[float, float, float]:
    """Returns the heading and length of the line from an arrival's arc to one round a point; -1 long if none."""
    to_x, to_y, shift = x - arrival.x, y - arrival.y, arrival.offset - offset
    squared = to_x * to_x + to_y * to_y
    if squared < 0.999 * shift * shift:
        return 0.0, 0.0, -1.0
    if squared == 0:
        return 1.0, 0.0, -1.0 if offset else 0.0
    length = math.sqrt(max(squared - shift * shift, 0.0))
    scale = 1 / math.sqrt(squared * (length * length + shift * shift))
    return (length * to_x - shift * to_y) * scale, (length * to_y + shift * to_x) * scale, length


@inlined
def touches(corner: WallSide, offset: float, heading_x: float, heading_y: float) -> bool:
    """True if a line with this heading can touch the arc round a corner, without running into the corner's sides."""
    x, y = (heading_x, heading_y) if offset > 0 else (-heading_x, -heading_y)
    return min(corner.before_x * y - corner.before_y * x, x * corner.along_y - y * corner.along_x) >= -_PARALLEL


@inlined
def turn_to(arrival: CornerArrival, heading_x: float, heading_y: float) -> float:
    """Returns the angle by which a route goes on round its corner to get a heading. It is negative if that is past."""
    sine = arrival.heading_x * heading_y - arrival.heading_y * heading_x
    cosine = arrival.heading_x * heading_x + arrival.heading_y * heading_y
    return math.atan2(sine if arrival.offset > 0 else -sine, cosine)


@inlined
def offset_of(bend: int, margin: float) -> float:
    return -margin if bend & 1 else margin


@inner
def offer_leg(search: CornerSearch, number: int, target: int) -> None:
    """Lists the leg from an arrival to a bend or to the start, if the route would then be tight."""
    arrival, tree, sides = search.arrivals[number], search.tree[0], search.walls.sides
    x, y, offset = tree.start_x, tree.start_y, 0.0
    if target != TO_START:
        x, y, offset = sides[target >> 1].x, sides[target >> 1].y, offset_of(target, search.walls.layout[0].margin)
    heading_x, heading_y, length = tangent(arrival, x, y, offset)
    if length < arrival.reach or (target != TO_START and not touches(sides[target >> 1], offset, heading_x, heading_y)):
        return
    turn = 0.0
    if arrival.bend != NONE:
        sine = math.copysign(1.0, arrival.offset) * (arrival.heading_x * heading_y - arrival.heading_y * heading_x)
        if sine < -_PARALLEL or not touches(sides[arrival.bend >> 1], arrival.offset, heading_x, heading_y):
            return
        turn = turn_to(arrival, heading_x, heading_y)
    step = search.heap[INCOMING]
    step.arrival, step.target, step.g = number, target, arrival.g + turn * abs(arrival.offset) + length
    step.x, step.y = x + offset * heading_y, y - offset * heading_x
    step.key = step.g + math.sqrt((step.x - tree.start_x) ** 2 + (step.y - tree.start_y) ** 2)
    list_step(search)


@inlined
def list_step(search: CornerSearch) -> None:
    """Pushes the heap's incoming entry."""
    tree = search.tree[0]
    if is_heap_full(search.heap, tree.listed):
        search.walls.layout[0].is_full = True
    else:
        tree.listed = push(search.heap, tree.listed)
