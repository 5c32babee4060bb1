"""Choosing one unit's step: of the free steps, the one that gains most in the wanted direction.

The candidates are the wanted direction and the tangents of nearby units and corners. Each is cut short at contact.

              ,-> tangent
       o ----/--> ( ) wanted, cut short
              `-> tangent
"""

from typing import NamedTuple

from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.sim.constants import PASSING_SLACK
from pathviz.sim.state import Unit, World
from pathviz.sim.units import can_walk_to, room_to_walk
from pathviz.world.fixed import DIRECTION_BITS, ONE, TILE, TURN, direction, heading, length, scaled
from pathviz.world.geometry import TANGENT_MARGIN, clears_point, is_near, run_to_circle, tangents
from pathviz.world.passability import is_blocked, tile_box


class Surroundings(NamedTuple):
    """The neighbours and walls that a step has to get past."""

    neighbours: int  # how many rows of `scratch.neighbours` are filled
    counts_everyone: bool  # if false, neighbours that yield are ignored
    has_walls: bool


class WantedStep(NamedTuple):
    ux: int
    uy: int
    speed: int
    is_full_speed: bool  # if false, a step is slower the further it points from the wanted direction


ScoredStep = tuple[int, tuple[int, int]]  # a score, and the step that has it


@inner
def is_free(world: World, unit: Unit, want_x: int, want_y: int, near: Surroundings) -> bool:
    """True if the whole wanted step is free. Sets `unit.bumped` to the unit in the way."""
    if near.neighbours == 0 and not near.has_walls and unit.id != world.scratch.watch[0]:
        unit.bumped = NONE
        return True
    speed, (ux, uy) = length(want_x, want_y), direction(want_x, want_y)
    run, unit.bumped = _free_distance(world, unit, ux, uy, speed, near)
    return run == speed


@inner
def best_step(
    world: World, unit: Unit, want_x: int, want_y: int, near: Surroundings, is_full_speed: bool
) -> tuple[int, int]:
    """Returns the free step that gains most in the wanted direction. Sets `unit.bumped` to the unit in the way."""
    speed, want = length(want_x, want_y), direction(want_x, want_y)
    run, unit.bumped = _free_distance(world, unit, want[0], want[1], speed, near)
    if run == speed:
        return want_x, want_y
    best, wish = (run * ONE, scaled(want[0], want[1], run)), WantedStep(want[0], want[1], speed, is_full_speed)
    if not world.params[0].exact_obstructions:
        for angle in range(0, TURN, TURN // 8):
            best = _better(world, unit, best, heading(angle), wish, near)
        return best[1]
    for i in range(near.neighbours):
        other = world.scratch.neighbours[i]
        if other.yields and not near.counts_everyone:
            continue
        if not other.has_tangents:
            (other.right_x, other.right_y), (other.left_x, other.left_y) = tangents(other.x, other.y, other.reach)
            other.has_tangents = True
        best = _better(world, unit, best, (other.right_x, other.right_y), wish, near)
        best = _better(world, unit, best, (other.left_x, other.left_y), wish, near)
    if near.has_walls:
        best = _better_past_walls(world, unit, best, wish, near)
    return best[1]


@inner
def _better_past_walls(world: World, unit: Unit, best: ScoredStep, wish: WantedStep, near: Surroundings) -> ScoredStep:
    reach = unit.full_radius + min(wish.speed, TILE) + TANGENT_MARGIN
    for row in range((unit.y - reach) // TILE, (unit.y + reach) // TILE + 1):
        for column in range((unit.x - reach) // TILE, (unit.x + reach) // TILE + 1):
            box = tile_box(column, row)
            if is_blocked(world.obstructions.blocked, unit.walls, column, row) and is_near(box, unit.x, unit.y, reach):
                for way in _directions_past_tile(unit, column, row):
                    best = _better(world, unit, best, way, wish, near)
    return best


@inner
def _directions_past_tile(unit: Unit, column: int, row: int) -> tuple[tuple[int, int], ...]:
    """Returns four directions: both ways along the tile's nearer face, and both ways round its nearest corner."""
    x = (column + (unit.x > column * TILE + TILE // 2)) * TILE - unit.x
    y = (row + (unit.y > row * TILE + TILE // 2)) * TILE - unit.y
    is_beside = abs(2 * unit.x - (2 * column + 1) * TILE) > abs(2 * unit.y - (2 * row + 1) * TILE)
    along_x, along_y = (0, ONE) if is_beside else (ONE, 0)
    right, left = tangents(x, y, unit.full_radius)
    return (-along_x, -along_y), (along_x, along_y), left, right


@inner
def _better(
    world: World, unit: Unit, best: ScoredStep, way: tuple[int, int], wish: WantedStep, near: Surroundings
) -> ScoredStep:
    """Returns the better of `best` and a step in this direction. The score is the gain in the wanted direction."""
    cosine = max((way[0] * wish.ux + way[1] * wish.uy) >> DIRECTION_BITS, 0)
    pace = wish.speed if wish.is_full_speed else wish.speed * min(2 * cosine, ONE) >> DIRECTION_BITS
    if pace * cosine <= best[0]:
        return best
    run, _ = _free_distance(world, unit, way[0], way[1], pace, near)
    return (run * cosine, scaled(way[0], way[1], run)) if run * cosine > best[0] else best


@inner
def _free_distance(world: World, unit: Unit, ux: int, uy: int, run: int, near: Surroundings) -> tuple[int, int]:
    """Returns how far the unit can go in a direction, up to `run`, and the unit that stops it."""
    stopped_by, wanted = NONE, run
    for i in range(near.neighbours):
        other = world.scratch.neighbours[i]
        if near.counts_everyone or not other.yields:
            gap = run_to_circle(other.x, other.y, other.reach, ux, uy, run)
            if gap < run:
                run, stopped_by = gap, other.unit
    room, watch = room_to_walk(world, unit, ux, uy, run) if near.has_walls else run, world.scratch.watch
    if unit.id == watch[0] and watch[1] < len(world.scratch.tries):
        tried = world.scratch.tries[watch[1]]
        tried.ux, tried.uy, tried.wanted, tried.run = ux, uy, wanted, room
        tried.stopped_by = stopped_by if room == run else NONE
        watch[1] += 1
    return room, stopped_by


@inner
def is_allowed(world: World, unit: Unit, dx: int, dy: int, near: Surroundings) -> bool:
    """True if the step overlaps nothing. This test is exact, and needs every neighbour within reach."""
    for i in range(near.neighbours):
        other = world.scratch.neighbours[i]
        if not clears_point(other.x, other.y, dx, dy, other.reach):
            return False
        # Units move one by one but are drawn moving together, so their two sweeps must not cross either.
        start_x, start_y, has_moved = other.x - other.vx, other.y - other.vy, other.vx | other.vy != 0
        if has_moved and not clears_point(start_x, start_y, dx - other.vx, dy - other.vy, other.reach - PASSING_SLACK):
            return False
    return not near.has_walls or can_walk_to(world, unit, unit.x + dx, unit.y + dy)
