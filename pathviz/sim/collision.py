"""One unit's step: the allowed one that does most of what it wants.

The candidates are the wanted direction and the tangents of all that is near. Each is cut short at first contact.

              ,-> tangent
       o ----/--> ( ) wanted, cut short
              `-> tangent
"""

from typing import NamedTuple

from pathviz.jit import inner
from pathviz.records import NONE
from pathviz.sim.state import Unit, World
from pathviz.sim.units import can_walk_to, room_to_walk
from pathviz.world.fixed import DIRECTION_BITS, ONE, TILE, TURN, direction, heading, length, scaled
from pathviz.world.geometry import TANGENT_MARGIN, clears_point, is_near, run_to_circle, tangents
from pathviz.world.passability import is_blocked, tile_box

_PASSING_SLACK = TILE // 500  # two units in motion may cut this much off each other between ticks


class Vicinity(NamedTuple):
    """What a step has to get past."""

    neighbours: int  # how many of `scratch.neighbours`
    heeds_everyone: bool  # or only those who do not yield
    has_walls: bool


class Wish(NamedTuple):
    ux: int
    uy: int
    speed: int
    hurries: bool  # otherwise, the further off that a step points, the slower it is


Choice = tuple[int, tuple[int, int]]  # a score, and the step that has it


@inner
def is_free(world: World, unit: Unit, want_x: int, want_y: int, near: Vicinity) -> bool:
    """Whether that is its best step. Notes in `unit.bumped` who is in the way."""
    if near.neighbours == 0 and not near.has_walls and unit.id != world.scratch.watch[0]:
        unit.bumped = NONE
        return True
    speed, (ux, uy) = length(want_x, want_y), direction(want_x, want_y)
    run, unit.bumped = _run(world, unit, ux, uy, speed, near)
    return run == speed


@inner
def best_step(world: World, unit: Unit, want_x: int, want_y: int, near: Vicinity, hurries: bool) -> tuple[int, int]:
    """Notes in `unit.bumped` who is in the way."""
    speed, want = length(want_x, want_y), direction(want_x, want_y)
    run, unit.bumped = _run(world, unit, want[0], want[1], speed, near)
    if run == speed:
        return want_x, want_y
    best, wish = (run * ONE, scaled(want[0], want[1], run)), Wish(want[0], want[1], speed, hurries)
    if not world.params[0].exact_obstructions:
        for angle in range(0, TURN, TURN // 8):
            best = _better(world, unit, best, heading(angle), wish, near)
        return best[1]
    for i in range(near.neighbours):
        other = world.scratch.neighbours[i]
        if other.yields and not near.heeds_everyone:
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
def _better_past_walls(world: World, unit: Unit, best: Choice, wish: Wish, near: Vicinity) -> Choice:
    reach = unit.full_radius + min(wish.speed, TILE) + TANGENT_MARGIN
    for row in range((unit.y - reach) // TILE, (unit.y + reach) // TILE + 1):
        for column in range((unit.x - reach) // TILE, (unit.x + reach) // TILE + 1):
            box = tile_box(column, row)
            if is_blocked(world.obstructions.blocked, unit.walls, column, row) and is_near(box, unit.x, unit.y, reach):
                for way in _ways_past_tile(unit, column, row):
                    best = _better(world, unit, best, way, wish, near)
    return best


@inner
def _ways_past_tile(unit: Unit, column: int, row: int) -> tuple[tuple[int, int], ...]:
    """Along its nearer face, either way, and round its nearest corner, either way."""
    x = (column + (unit.x > column * TILE + TILE // 2)) * TILE - unit.x
    y = (row + (unit.y > row * TILE + TILE // 2)) * TILE - unit.y
    is_beside = abs(2 * unit.x - (2 * column + 1) * TILE) > abs(2 * unit.y - (2 * row + 1) * TILE)
    along_x, along_y = ONE * (not is_beside), ONE * is_beside
    right, left = tangents(x, y, unit.full_radius)
    return (-along_x, -along_y), (along_x, along_y), left, right


@inner
def _better(world: World, unit: Unit, best: Choice, way: tuple[int, int], wish: Wish, near: Vicinity) -> Choice:
    """A step scores how far it gains in the wanted direction."""
    cosine = max((way[0] * wish.ux + way[1] * wish.uy) >> DIRECTION_BITS, 0)
    pace = wish.speed if wish.hurries else wish.speed * min(2 * cosine, ONE) >> DIRECTION_BITS
    if pace * cosine <= best[0]:
        return best
    run, _ = _run(world, unit, way[0], way[1], pace, near)
    return (run * cosine, scaled(way[0], way[1], run)) if run * cosine > best[0] else best


@inner
def _run(world: World, unit: Unit, ux: int, uy: int, run: int, near: Vicinity) -> tuple[int, int]:
    stopped_by, wanted = NONE, run
    for i in range(near.neighbours):
        other = world.scratch.neighbours[i]
        if near.heeds_everyone or not other.yields:
            gap = run_to_circle(other.x, other.y, other.reach, ux, uy, run)
            if gap < run:
                run, stopped_by = gap, other.unit
    room, watch = room_to_walk(world, unit, ux, uy, run) if near.has_walls else run, world.scratch.watch
    if unit.id == watch[0] and watch[1] < len(world.scratch.tries):
        noted = world.scratch.tries[watch[1]]
        noted.ux, noted.uy, noted.wanted, noted.run = ux, uy, wanted, room
        noted.stopped_by = stopped_by if room == run else NONE
        watch[1] += 1
    return room, stopped_by


@inner
def is_allowed(world: World, unit: Unit, dx: int, dy: int, near: Vicinity) -> bool:
    """The exact check that makes overlap impossible. The neighbours must be everyone within reach."""
    for i in range(near.neighbours):
        other = world.scratch.neighbours[i]
        if not clears_point(other.x, other.y, dx, dy, other.reach):
            return False
        # Units move in turn but are seen to move at once, so two fast ones must not pass through each other either.
        start_x, start_y, has_moved = other.x - other.vx, other.y - other.vy, other.vx | other.vy != 0
        if has_moved and not clears_point(start_x, start_y, dx - other.vx, dy - other.vy, other.reach - _PASSING_SLACK):
            return False
    return not near.has_walls or can_walk_to(world, unit, unit.x + dx, unit.y + dy)
