"""Finding the next passage on a unit's path, and the mouths (openings) by which the unit will enter and leave."""

from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.sim.constants import CLEARING_RANGE, PASSAGE_LOOKAHEAD, PASSAGE_SCAN_STEP
from pathviz.sim.state import Claim, Unit, World
from pathviz.world.fixed import ONE, TILE, direction, length, scaled
from pathviz.world.passability import is_blocked

INSIDE = NONE  # as an entrance or an exit: the path begins or ends in the passage


@inner
def label_at(world: World, unit: Unit, tile: int) -> int:
    width = world.passages.labels.shape[2]
    return int(world.passages.labels[unit.layer, tile // width, tile % width])


@inner
def tile_under(world: World, x: int, y: int) -> int:
    _, height, width = world.passages.labels.shape
    return int(min(y // TILE, height - 1) * width + min(x // TILE, width - 1))


@inner
def has_right_of_way(unit: Unit) -> bool:
    """True if the unit is admitted to a passage that is narrow for its own width, not only for wider units."""
    return unit.claim == Claim.ADMITTED and unit.layer == unit.own_layer


@inner
def goes_first(unit: Unit) -> bool:
    """True if the unit moves before others: it has right of way, or is inside a passage and must get out."""
    return has_right_of_way(unit) or (unit.claim == Claim.ADMITTED and unit.entrance == INSIDE)


@inner
def review_claim(world: World, unit: Unit) -> None:
    """Updates the unit's claim to the next passage on its path."""
    claimed = 0 if unit.claim == Claim.NO else label_at(world, unit, unit.passage_tile)
    was_inside = goes_first(unit) and unit.to_passage < TILE
    tile, entrance, way_out, distance, past = NONE, INSIDE, INSIDE, 0, 0
    for layer in (unit.own_layer, unit.wide_layer):
        if tile == NONE and layer != NONE:
            unit.layer = layer
            tile, entrance, way_out, distance, past = _next_passage(world, unit)
    is_same = tile != NONE and label_at(world, unit, tile) == claimed
    if was_inside and not is_same:
        unit.clear_at = unit.remaining - CLEARING_RANGE
    if tile == NONE:
        unit.claim = Claim.NO
        return
    if is_same and entrance == INSIDE and way_out == unit.exit:
        entrance = unit.entrance  # it has gone in since it last looked
    elif not is_same or entrance != unit.entrance or way_out != unit.exit:
        if not (is_same and unit.claim == Claim.ADMITTED):  # turning round in a dead end starts no new turn
            unit.turn_began = world.now[0].tick
        unit.claim, unit.asked_at = Claim.ADMITTED if entrance == INSIDE else Claim.NEARING, NONE
    unit.passage_tile, unit.entrance, unit.exit = tile, entrance, way_out
    unit.to_passage, unit.past_passage = distance, past


@inner
def _next_passage(world: World, unit: Unit) -> tuple[int, int, int, int, int]:
    """Returns the next passage's first tile (or NONE), entrance and exit, and the path's length before and after it."""
    x, y, walked = unit.x, unit.y, 0
    before = tile_under(world, x, y)
    first, entrance, distance = before if label_at(world, unit, before) else NONE, INSIDE, 0
    for point in range(unit.waypoint - 1, unit.path_last + 1):
        to_x, to_y = (
            (unit.aim_x, unit.aim_y) if point < unit.waypoint else (world.waypoints[point].x, world.waypoints[point].y)
        )
        leg, (ux, uy) = length(to_x - x, to_y - y), direction(to_x - x, to_y - y)
        for along in range(PASSAGE_SCAN_STEP, leg + PASSAGE_SCAN_STEP, PASSAGE_SCAN_STEP):
            if first == NONE and walked + along > PASSAGE_LOOKAHEAD:
                return NONE, INSIDE, INSIDE, 0, 0
            dx, dy = scaled(ux, uy, min(along, leg))
            tile = tile_under(world, x + dx, y + dy)
            if first == NONE and label_at(world, unit, tile):
                first, entrance, distance = tile, _mouth(world, unit, tile, before), walked + along
            elif first != NONE and not label_at(world, unit, tile):
                past = unit.remaining - walked - min(along, leg) + _overshoot(x + dx, y + dy, ux, uy)
                return first, entrance, _mouth(world, unit, before, tile), distance, past
            before = tile
        x, y, walked = to_x, to_y, walked + leg
    return first, entrance, INSIDE, distance, 0


@inner
def _mouth(world: World, unit: Unit, inside: int, outside: int) -> int:
    """Returns the id of a mouth, made from its side and its first tile, so it is the same wherever it is crossed."""
    width = world.passages.labels.shape[2]
    column, row = inside % width, inside // width
    dx, dy = outside % width - column, outside // width - row
    if dx and dy:
        dx, dy = (dx, 0) if _is_roomy(world, unit, column + dx, row) else (0, dy)
    along_x, along_y = abs(dy), abs(dx)
    while (
        min(column - along_x, row - along_y) >= 0
        and world.passages.labels[unit.layer, row - along_y, column - along_x]
        and _is_roomy(world, unit, column - along_x + dx, row - along_y + dy)
    ):
        column, row = column - along_x, row - along_y
    return int((row * width + column) * 9 + (dy + 1) * 3 + dx + 1)


@inner
def _is_roomy(world: World, unit: Unit, column: int, row: int) -> bool:
    is_open = not is_blocked(world.obstructions.blocked, unit.domain, column, row)
    return is_open and not world.passages.labels[unit.layer, row, column]


@inner
def _overshoot(x: int, y: int, ux: int, uy: int) -> int:
    """Returns how far a line in this direction has come since it entered the tile that this point is in."""
    across, down = x % TILE if ux > 0 else -x % TILE, y % TILE if uy > 0 else -y % TILE
    return min(across * ONE // max(abs(ux), 1) if ux else TILE, down * ONE // max(abs(uy), 1) if uy else TILE)
