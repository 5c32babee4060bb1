"""The kernels that find the unit in another's way."""

import math

from pathviz.analysis.delay.state import Meter, UnitDelay, length
from pathviz.analysis.findings.kernels import NO_LAYER
from pathviz.jit import inner
from pathviz.records import NONE, Table
from pathviz.timeline.frames import UnitRow

# What to look for.
HINDERING = 0  # a unit that is no faster in that direction
DODGED = 1  # a unit that moves differently
TRAFFIC = 2  # a unit with an order, which is held up or not going the same way
PUSHING = 3  # a unit that touches it, and moves towards it

TOUCHING = 1.35  # the distance between two centres, divided by the sum of their radii
_LANE, _LANE_SPREAD = 1.1, 0.1  # a lane's half width is this times the sum of the radii, plus this share of the way
_AHEAD = 0.2  # the least cosine at which a touching unit is in the way
_DIFFERENT = 0.2  # of a unit's top speed, by which two velocities must differ to count as different
_CELL_RADII = 5  # of the largest unit
_ENOUGH_SEEN, _MOST_SEEN = 500, 5000  # units that one search looks at, if thousands are stacked on one spot


@inner
def fill_hash(meter: Meter, rows: Table[UnitRow]) -> None:
    cell = 1e-9
    for i in range(len(rows)):
        cell = max(cell, _CELL_RADII * meter.units[rows[i].id].radius)
    meter.tally[0].cell = cell
    for slot in range(len(meter.heads)):
        meter.heads[slot] = NONE
    for i in range(len(rows)):
        row = rows[i]
        if meter.bodies[row.id].layer != NO_LAYER:
            slot = _slot(meter, math.floor(row.x / cell), math.floor(row.y / cell))
            meter.links[row.id], meter.heads[slot] = meter.heads[slot], row.id


@inner
def _slot(meter: Meter, column: int, row: int) -> int:
    return (column + row * 1_000_003 * 37) & (len(meter.heads) - 1)


@inner
def first_in_way(meter: Meter, index: int, way_x: float, way_y: float, reach: float, kind: int) -> int:
    """Returns the nearest unit of a kind in a lane ahead of a unit, with at most `reach` between the two, or NONE."""
    unit, cell, found, nearest = meter.units[index], meter.tally[0].cell, NONE, reach
    along, seen = 0.0, 0
    while along < nearest + cell:
        column, row = math.floor((unit.x + way_x * along) / cell), math.floor((unit.y + way_y * along) / cell)
        for number in range(9):
            other = meter.heads[_slot(meter, column + number % 3 - 1, row + number // 3 - 1)]
            while other != NONE and seen < (_MOST_SEEN if found == NONE else _ENOUGH_SEEN):
                gap = _gap_to(unit, meter.units[other], way_x, way_y, kind)
                if gap < nearest and other != index and _counts(meter, index, other, way_x, way_y, kind):
                    found, nearest = other, gap
                other, seen = meter.links[other], seen + 1
        along += 1.5 * cell
    return found


@inner
def _gap_to(unit: UnitDelay, other: UnitDelay, way_x: float, way_y: float, kind: int) -> float:
    """Returns the free distance between two units, a little more for one that is to the side. Out of the lane, inf."""
    x, y, both = other.x - unit.x, other.y - unit.y, unit.radius + other.radius
    ahead, aside = x * way_x + y * way_y, abs(x * way_y - y * way_x)
    if ahead <= 0 and kind != PUSHING:
        return math.inf
    apart = length(x, y)
    is_touching = apart < TOUCHING * both and (kind == PUSHING or ahead > _AHEAD * apart)
    is_in_lane = kind != PUSHING and aside < _LANE * both + _LANE_SPREAD * ahead and ahead > _AHEAD * apart
    return apart - both + aside / 4 if is_touching or is_in_lane else math.inf


@inner
def _counts(meter: Meter, index: int, number: int, way_x: float, way_y: float, kind: int) -> bool:
    unit, other = meter.units[index], meter.units[number]
    if number == unit.target or not can_collide(meter, index, number):
        return False
    along = other.velocity_x * way_x + other.velocity_y * way_y
    if kind == HINDERING:
        return along < (unit.pace + _DIFFERENT) * unit.top_speed or are_touching(unit, other)
    if kind == DODGED:
        difference = length(other.velocity_x - unit.velocity_x, other.velocity_y - unit.velocity_y)
        return difference > _DIFFERENT * unit.top_speed
    if kind == TRAFFIC:
        return bool(other.is_open) and along < 0.5 * other.top_speed and (other.other != NONE or other.pace > 0.3)
    towards = other.velocity_x * (unit.x - other.x) + other.velocity_y * (unit.y - other.y)
    away = unit.velocity_x * (unit.x - other.x) + unit.velocity_y * (unit.y - other.y)
    return towards > 0 and away > 0


@inner
def can_collide(meter: Meter, index: int, number: int) -> bool:
    """True if two units are of one layer, and neither is above the other's head."""
    unit, other = meter.units[index], meter.units[number]
    rise = other.z - unit.z if unit.z == unit.z else other.floor - unit.floor
    is_apart = rise > meter.bodies[index].height or -rise > meter.bodies[number].height
    return meter.bodies[index].layer == meter.bodies[number].layer and not is_apart


@inner
def are_touching(unit: UnitDelay, other: UnitDelay) -> bool:
    return length(other.x - unit.x, other.y - unit.y) < TOUCHING * (unit.radius + other.radius)
