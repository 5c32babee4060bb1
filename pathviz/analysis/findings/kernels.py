"""The compiled per-frame checks of the detectors: speed, depth in walls, and nearby pairs. Lengths are in tiles."""

import math
from typing import NamedTuple

from pathviz.analysis.findings.update_lag import UpdateLag, made_up_time, was_walking
from pathviz.jit import inner, kernel
from pathviz.records import NONE, Floats, Ints, Record, Table
from pathviz.search.way_round import enters
from pathviz.timeline.frames import Mark, UnitRow
from pathviz.world.ground import Blocked
from pathviz.world.outline_geometry import crosses_outline, way_out

NO_LAYER = NONE
_SPEED_TOLERANCE = 1.1  # a unit may always go this many times its top speed, since times and positions are rounded
_DOWNHILL_FACTOR = 4.0  # times its top speed, which a unit may reach on a slope
_REVERSAL_WEIGHT = 4.0  # how many times a step counts in `Body.motion` if it reverses the step before
_GUESSED_SPEED_TOLERANCE = 2.0  # with no top speed given: times its usual speed, for going round a wall
# With no top speed given, a step is a jump if it is this many times the speed seen so far, and this many radii long.
_JUMP_FACTOR, _JUMP_RADII = 4.0, 4.0
_DEEPEST = 8  # tiles; an intrusion is measured up to this


class Body(Record):
    """The physical facts and the latest step of one unit. A table of these is indexed by unit id."""

    layer: int  # it collides only with units of the same layer
    walls: int  # the bits of Ground.blocked that stop it
    team: int
    has_had_goal: int
    height: float
    narrowing: float  # the radius by which its engine has already narrowed the tiles
    top_speed: float  # NaN if it is not given
    seen_speed: float  # an estimate of the top speed, from the steps so far
    x: float  # in the frame before; NaN if that is not known
    y: float
    z: float
    step_x: float
    step_y: float
    step_z: float
    motion: float  # the distance walked, in which a step that reverses the one before counts several times
    excess: float  # how far ahead it is of where its speed could have taken it
    excess_since: float
    depth: float  # how far it is inside a wall; negative if it is clear
    previous_depth: float  # in the frame before
    reach: float  # how far it may have walked since the frame before; 0 if its step is not known
    has_crossed: int  # the straight line of its step goes through a wall
    # These three are of the tiles alone. Tiles that are already widened count in them, and not in the three above.
    tile_depth: float
    intrusion: float  # how far its centre is from an open tile
    has_crossed_tiles: int


class BoxArrays(NamedTuple):
    """The walls that are not aligned to tiles, in a spatial hash of linked lists."""

    boxes: Floats  # left, top, right, bottom, and the bits of `Ground.blocked` that it stops; its lowest and highest z
    outlines: Ints  # for each box, the first of its corners and the end of them; it has none if the box is the wall
    corners: Floats
    links: Ints  # a box, and the next link or NONE
    heads: Ints  # the first link of each slot
    first_large: int  # the first link of the boxes that are too large to list by cell
    cell: float  # the side of a cell


@kernel
def track_steps(
    rows: Table[UnitRow],
    bodies: Table[Body],
    lags: Table[UpdateLag],
    usual_lag: float,
    descents: Floats,
    time: float,
    seconds: float,
) -> float:
    """Updates each unit's `Body` with its step to this frame, and returns the largest `excess` in radii.

    `descents` is the height that each unit lost in the step, and is empty on a flat map. `lags` is empty for an engine
    that logs every move. `usual_lag` is the most that any unit has shown.
    """
    worst = 0.0
    for i in range(len(rows)):
        row = rows[i]
        body = bodies[row.id]
        dx, dy = row.x - body.x, row.y - body.y
        step = math.sqrt(dx * dx + dy * dy)
        body.reach = 0.0
        if not math.isnan(step):
            is_reversal = dx * body.step_x + dy * body.step_y < -0.5 * step * math.sqrt(body.step_x**2 + body.step_y**2)
            body.motion += step * (_REVERSAL_WEIGHT if is_reversal else 1)
            body.step_x, body.step_y, body.step_z = dx, dy, row.z - body.z
            if body.excess == 0:
                body.excess_since = time
            is_downhill = row.marks & Mark.DOWNHILL != 0 or (len(descents) > 0 and descents[i] > 0)
            took = seconds + (_extra_time(row, body, lags[row.id], usual_lag, time, seconds) if len(lags) else 0.0)
            body.reach = _reach(row, body, step, took, is_downhill)
            body.excess = _excess(row, body, step, took, is_downhill)
            worst = max(worst, body.excess / max(row.radius, 1e-6))
        body.x, body.y, body.z = row.x, row.y, row.z
    return worst


@inner
def _extra_time(row: UnitRow, body: Body, lag: UpdateLag, usual_lag: float, time: float, seconds: float) -> float:
    """Returns the seconds before the last frame in which a unit may have made part of its step."""
    speed = body.top_speed if math.isnan(row.speed) else row.speed
    if not math.isnan(speed):
        return made_up_time(lag, body.step_x, body.step_y, speed, time, seconds)
    still_for = lag.still_for if was_walking(lag) else min(lag.still_for, usual_lag)
    made_up_time(lag, body.step_x, body.step_y, body.seen_speed, time, seconds)
    return still_for


@inner
def _reach(row: UnitRow, body: Body, step: float, seconds: float, is_downhill: bool) -> float:
    if not math.isnan(row.speed):
        return _SPEED_TOLERANCE * max(step, row.speed * seconds)
    if not math.isnan(body.top_speed):
        return max(step, body.top_speed * seconds) * (_DOWNHILL_FACTOR if is_downhill else _SPEED_TOLERANCE)
    return _GUESSED_SPEED_TOLERANCE * max(step, body.seen_speed * seconds)


@inner
def _excess(row: UnitRow, body: Body, step: float, seconds: float, is_downhill: bool) -> float:
    if not math.isnan(row.speed):
        return max(body.excess + step - _SPEED_TOLERANCE * row.speed * seconds, 0.0)
    if not math.isnan(body.top_speed):
        is_boosted = row.marks & Mark.DOWNHILL != 0  # its engine has said that it goes faster
        factor = _DOWNHILL_FACTOR if is_downhill else _SPEED_TOLERANCE
        allowed = math.inf if is_boosted else body.top_speed * seconds * factor
        return max(body.excess + step - allowed, 0.0)
    if step > max(_JUMP_FACTOR * body.seen_speed * seconds, _JUMP_RADII * row.radius):
        return step
    if seconds > 0:
        body.seen_speed = max(body.seen_speed, min(step / seconds, 1.5 * body.seen_speed))
    return 0.0


@kernel
def measure_wall_depths(
    rows: Table[UnitRow], bodies: Table[Body], blocked: Blocked, index: BoxArrays
) -> tuple[float, int]:
    """Sets each unit's `depth` and `has_crossed`. Returns the worst depth in radii, and how many have crossed.

    With no map, `blocked` is empty.
    """
    worst, crossings = 0.0, 0
    for i in range(len(rows)):
        row = rows[i]
        body = bodies[row.id]
        body.previous_depth, body.depth, body.has_crossed = body.depth, -math.inf, False
        if body.walls and blocked.size:
            _measure_tiles(row, body, blocked)
        body.tile_depth, body.has_crossed_tiles = body.depth, body.has_crossed
        is_centre_in_wall = body.depth + body.narrowing > row.radius - 1e-6
        body.intrusion = _intrusion(row, body, blocked) if is_centre_in_wall else 0.0
        if body.narrowing > 0:
            body.depth, body.has_crossed = -math.inf, False
        if body.walls and len(index.boxes):
            _measure_boxes(row, body, index)
        worst, crossings = max(worst, body.depth / max(row.radius, 1e-6)), crossings + body.has_crossed
    return worst, crossings


@kernel
def is_any_among_tiles(rows: Table[UnitRow], bodies: Table[Body], allowed: float) -> bool:
    """True if a unit has crossed a blocked tile, or its whole body is more than `allowed` radii into one."""
    for i in range(len(rows)):
        body = bodies[rows[i].id]
        if body.has_crossed_tiles or body.tile_depth + body.narrowing > allowed * rows[i].radius + 1e-6:
            return True
    return False


@inner
def _swept_bounds(row: UnitRow, body: Body) -> tuple[float, float, float, float]:
    """Returns the left, top, right and bottom of all that the unit's body and its step touch."""
    x, y = (row.x - body.step_x, row.y - body.step_y) if body.reach else (row.x, row.y)
    radius = float(row.radius)
    return min(row.x - radius, x), min(row.y - radius, y), max(row.x + radius, x), max(row.y + radius, y)


@inner
def _measure_tiles(row: UnitRow, body: Body, blocked: Blocked) -> None:
    (height, width), (left, top, right, bottom) = blocked.shape, _swept_bounds(row, body)
    body.depth = row.radius - body.narrowing - min(row.x, row.y, width - row.x, height - row.y)
    for y in range(max(int(top), 0), min(int(bottom) + 1, height)):
        for x in range(max(int(left), 0), min(int(right) + 1, width)):
            if blocked[y, x] & body.walls:
                _measure_rect(row, body, float(x), float(y), x + 1.0, y + 1.0, body.narrowing)


@inner
def _intrusion(row: UnitRow, body: Body, blocked: Blocked) -> float:
    (height, width), nearest = blocked.shape, float(_DEEPEST)
    for y in range(max(int(row.y) - _DEEPEST, 0), min(int(row.y) + _DEEPEST + 1, height)):
        for x in range(max(int(row.x) - _DEEPEST, 0), min(int(row.x) + _DEEPEST + 1, width)):
            if not blocked[y, x] & body.walls:
                nearest = min(
                    nearest, math.hypot(max(x - row.x, row.x - x - 1, 0.0), max(y - row.y, row.y - y - 1, 0.0))
                )
    return nearest


@inner
def _measure_boxes(row: UnitRow, body: Body, index: BoxArrays) -> None:
    left, top, right, bottom = _swept_bounds(row, body)
    if ((right - left) / index.cell + 1) * ((bottom - top) / index.cell + 1) > len(index.boxes):
        for box in range(len(index.boxes)):
            _measure_box(row, body, index, box)
        return
    _measure_box_list(row, body, index, index.first_large)
    for cell_row in range(math.floor(top / index.cell), math.floor(bottom / index.cell) + 1):
        for cell_column in range(math.floor(left / index.cell), math.floor(right / index.cell) + 1):
            _measure_box_list(row, body, index, index.heads[slot_of(index.heads, cell_column, cell_row)])


@inner
def _measure_box_list(row: UnitRow, body: Body, index: BoxArrays, link: int) -> None:
    while link != NONE:
        _measure_box(row, body, index, index.links[link, 0])
        link = index.links[link, 1]


@inner
def _measure_box(row: UnitRow, body: Body, index: BoxArrays, box: int) -> None:
    boxes, first, end = index.boxes, index.outlines[box, 0], index.outlines[box, 1]
    if not int(boxes[box, 4]) & body.walls or row.z < boxes[box, 5] or row.z > boxes[box, 6]:
        return
    if first == end:
        _measure_rect(row, body, boxes[box, 0], boxes[box, 1], boxes[box, 2], boxes[box, 3], 0.0)
        return
    body.depth = max(body.depth, row.radius - way_out(index.corners, first, end, row.x, row.y)[0])
    if body.reach and crosses_outline(index.corners, first, end, row.x, row.y, -body.step_x, -body.step_y):
        body.has_crossed = True


@inner
def _measure_rect(row: UnitRow, body: Body, left: float, top: float, right: float, bottom: float, slack: float) -> None:
    body.depth = max(body.depth, row.radius - slack - _distance_to_box(row, left, top, right, bottom))
    if body.reach and enters(row.x, row.y, -body.step_x, -body.step_y, left, top, right, bottom):
        body.has_crossed = True


@inner
def _distance_to_box(row: UnitRow, left: float, top: float, right: float, bottom: float) -> float:
    """Returns the distance from a unit's centre to a box, which is negative inside the box."""
    across, down = max(left - row.x, row.x - right), max(top - row.y, row.y - bottom)
    return max(across, down) if min(across, down) <= 0 else math.hypot(across, down)


@kernel
def find_pairs(rows: Table[UnitRow], bodies: Table[Body], factor: float, heads: Ints, links: Ints, pairs: Ints) -> int:
    """Finds the units of one layer and floor whose centres are nearer than `factor` times the sum of their radii.

    It writes their rows to `pairs`, as many as fit, and returns the count. `heads` and `links` are scratch space.
    """
    cell, count, most_per_unit = 1e-6, 0, len(pairs) // max(len(rows), 1)
    for i in range(len(rows)):
        cell = max(cell, 4 * factor * rows[i].radius)
    for slot in range(len(heads)):
        heads[slot] = NONE
    for i in range(len(rows)):
        row, layer, found = rows[i], bodies[rows[i].id].layer, count
        if layer == NO_LAYER:
            continue
        left, top = math.floor(row.x / cell - 0.5), math.floor(row.y / cell - 0.5)  # of the four nearest cells
        for corner in range(4):
            j = heads[slot_of(heads, left + corner % 2, top + corner // 2)]
            while j != NONE and count - found < most_per_unit:
                other = rows[j]
                reach, dx, dy = factor * (row.radius + other.radius), row.x - other.x, row.y - other.y
                is_near = dx * dx + dy * dy < reach * reach and bodies[other.id].layer == layer
                if is_near and not _are_on_different_floors(row, other, bodies):
                    pairs[count, 0], pairs[count, 1], count = j, i, count + 1
                j = links[j]
        slot = slot_of(heads, math.floor(row.x / cell), math.floor(row.y / cell))
        links[i], heads[slot] = heads[slot], i
    return count


@inner
def _are_on_different_floors(one: UnitRow, other: UnitRow, bodies: Table[Body]) -> bool:
    """True if one unit is above the other's head."""
    lower = one if one.z < other.z else other
    return abs(one.z - other.z) > bodies[lower.id].height


@inner
def slot_of(heads: Ints, cell_column: int, cell_row: int) -> int:
    """Returns a cell's slot. There are a power of two of them, and enough that neighbouring cells never share one."""
    return (cell_column + cell_row * 1_000_003 * 37) & (len(heads) - 1)
