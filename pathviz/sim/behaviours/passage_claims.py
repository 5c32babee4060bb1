"""Finding the next passage on a unit's path, and the mouths (openings) by which the unit will enter and leave."""

from typing import NamedTuple

from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.sim.constants import CHAIN_CROWD, CLEARING_RANGE, LONGEST_MOUTH, PASSAGE_LOOKAHEAD, PASSAGE_SCAN_STEP
from pathviz.sim.state import Claim, Unit, World
from pathviz.sim.units import is_on_path
from pathviz.world.fixed import ONE, TILE, direction, length, scaled
from pathviz.world.passability import is_blocked

INSIDE = NONE  # as an entrance or an exit: the path begins or ends in the passage


class Crossing(NamedTuple):
    """The part of a unit's path that is in one passage."""

    tile: int  # its first tile, or NONE if there is no such part
    entrance: int
    exit: int
    distance: int  # the length of the path before it
    past: int  # and after it


NO_CROSSING = Crossing(NONE, INSIDE, INSIDE, 0, 0)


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
    was_inside, layer_before = goes_first(unit) and unit.to_passage < TILE, unit.layer
    was_last_of_chain = INSIDE in (unit.entrance, unit.exit) or unit.searched_at == world.now[0].tick
    past_before, crossing = unit.past_passage, NO_CROSSING
    for layer in (unit.own_layer, unit.wide_layer):
        if crossing.tile == NONE and layer != NONE:
            unit.layer = layer
            crossing = next_crossing(world, unit, 0, PASSAGE_LOOKAHEAD)
    tile, entrance, way_out, distance, past = crossing
    is_same = tile != NONE and label_at(world, unit, tile) == claimed
    if was_inside and not is_same:
        unit.clear_at = unit.remaining - CLEARING_RANGE
    if tile == NONE:
        unit.claim = Claim.NO
        return
    is_next_of_chain = unit.claim == Claim.ADMITTED and not is_same and not was_last_of_chain
    is_next_of_chain &= unit.layer == layer_before and unit.remaining < past_before + TILE
    if is_next_of_chain and distance < chain_reach(world, unit):
        pass  # it was granted with the last one
    elif is_same and entrance == INSIDE and way_out == unit.exit:
        entrance = unit.entrance  # it has gone in since it last looked
    elif not is_same or entrance != unit.entrance or way_out != unit.exit:
        if not (is_same and unit.claim == Claim.ADMITTED):  # turning round in a dead end starts no new turn
            unit.turn_began = world.now[0].tick
        unit.claim, unit.asked_at = Claim.ADMITTED if entrance == INSIDE else Claim.NEARING, NONE
    unit.passage_tile, unit.entrance, unit.exit = tile, entrance, way_out
    unit.to_passage, unit.past_passage = distance, past


@inner
def claimed_crossing(unit: Unit) -> Crossing:
    return Crossing(unit.passage_tile, unit.entrance, unit.exit, unit.to_passage, unit.past_passage)


@inner
def chain_reach(world: World, unit: Unit) -> int:
    """Returns how far apart the passages of a unit's chain may be. Only a crowd can fill the room between two."""
    is_in_crowd = world.orders[unit.order].members_area >= CHAIN_CROWD * unit.radius * unit.radius
    return world.params[0].passage_chain if is_in_crowd and unit.layer == unit.own_layer else 0


@inner
def next_of_chain(world: World, unit: Unit, crossing: Crossing) -> Crossing:
    """Returns the crossing that follows so soon after this one that the two are granted together.

    A unit that started in a passage, or was shoved into one, was granted nothing. So it has no chain.
    """
    reach = chain_reach(world, unit)
    if INSIDE in (crossing.entrance, crossing.exit) or not reach or not is_on_path(unit):
        return NO_CROSSING
    following = next_crossing(world, unit, max(unit.remaining - crossing.past, 0) + PASSAGE_SCAN_STEP, reach)
    return NO_CROSSING if following.entrance == INSIDE else following


@inner
def next_crossing(world: World, unit: Unit, start: int, reach: int) -> Crossing:
    """Returns the first crossing that begins within `reach` of a point, which is `start` along the unit's path."""
    x, y, walked = unit.x, unit.y, 0
    before = tile_under(world, x, y)
    first, entrance, distance = before if not start and label_at(world, unit, before) else NONE, INSIDE, 0
    for point in range(unit.waypoint - 1, unit.path_last + 1):
        to_x, to_y = (
            (unit.aim_x, unit.aim_y) if point < unit.waypoint else (world.waypoints[point].x, world.waypoints[point].y)
        )
        leg, (ux, uy) = length(to_x - x, to_y - y), direction(to_x - x, to_y - y)
        skipped = max(start - walked, 0) // PASSAGE_SCAN_STEP * PASSAGE_SCAN_STEP
        for along in range(max(skipped, PASSAGE_SCAN_STEP), leg + PASSAGE_SCAN_STEP, PASSAGE_SCAN_STEP):
            if first == NONE and walked + along > start + reach:
                return NO_CROSSING
            dx, dy = scaled(ux, uy, min(along, leg))
            tile = tile_under(world, x + dx, y + dy)
            is_entering = label_at(world, unit, tile) and not label_at(world, unit, before)
            if first == NONE and is_entering and walked + along > start:
                first, entrance, distance = tile, _mouth(world, unit, tile, before), walked + along
            elif first != NONE and not label_at(world, unit, tile):
                past = unit.remaining - walked - min(along, leg) + _overshoot(x + dx, y + dy, ux, uy)
                return Crossing(first, entrance, _mouth(world, unit, before, tile), distance, past)
            before = tile
        x, y, walked = to_x, to_y, walked + leg
    return Crossing(first, entrance, INSIDE, distance, 0)


@inner
def _mouth(world: World, unit: Unit, inside: int, outside: int) -> int:
    """Returns the id of a mouth, which is the same wherever it is crossed.

    It follows the passage's edge to the right, round any corners, up to a wall. The id is that tile and side.
    """
    width = world.passages.labels.shape[2]
    column, row = inside % width, inside // width
    dx, dy = outside % width - column, outside // width - row
    if dx and dy:
        dx, dy = (dx, 0) if _is_roomy(world, unit, column + dx, row) else (0, dy)
    for _ in range(LONGEST_MOUTH):
        next_column, next_row = column - dy, row + dx
        if not (
            _is_open(world, unit, next_column, next_row) and _is_open(world, unit, next_column + dx, next_row + dy)
        ):
            break
        if _is_roomy(world, unit, next_column, next_row):
            dx, dy = -dy, dx
        elif _is_roomy(world, unit, next_column + dx, next_row + dy):
            column, row = next_column, next_row
        else:
            column, row, dx, dy = next_column + dx, next_row + dy, dy, -dx
    return int((row * width + column) * 9 + (dy + 1) * 3 + dx + 1)


@inner
def _is_open(world: World, unit: Unit, column: int, row: int) -> bool:
    return not is_blocked(world.obstructions.blocked, unit.domain, column, row)


@inner
def _is_roomy(world: World, unit: Unit, column: int, row: int) -> bool:
    return _is_open(world, unit, column, row) and not world.passages.labels[unit.layer, row, column]


@inner
def _overshoot(x: int, y: int, ux: int, uy: int) -> int:
    """Returns how far a line in this direction has come since it entered the tile that this point is in."""
    across, down = x % TILE if ux > 0 else -x % TILE, y % TILE if uy > 0 else -y % TILE
    return min(across * ONE // max(abs(ux), 1) if ux else TILE, down * ONE // max(abs(uy), 1) if uy else TILE)
