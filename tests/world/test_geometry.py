import math
from fractions import Fraction

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from playing import ground_of

from pathviz import limits
from pathviz.jit import kernel
from pathviz.world.blocked_tiles import BlockedTiles
from pathviz.world.clearance import squared_clearance
from pathviz.world.fixed import ONE, TILE, TURN, direction, isqrt, scaled
from pathviz.world.geometry import clears_point
from pathviz.world.ground import Domain, Ground, Terrain
from pathviz.world.obstructions import add_circle, circles_near, count_circle, make_obstructions, make_room
from pathviz.world.passability import can_move, free_run

WIDEST = limits.MAP_SIDE * TILE
anywhere = st.integers(-WIDEST, WIDEST)
compiled_clears_point = kernel(clears_point)
GROUND = ground_of("........\n..#.....\n...#....\n......~.\n........\n........")


def exact_squared_distance(x, y, dx, dy):
    share = min(max(Fraction(x * dx + y * dy, dx * dx + dy * dy or 1), 0), 1)
    return (x - share * dx) ** 2 + (y - share * dy) ** 2


@given(st.integers(0, 2 * WIDEST**2))
def test_square_roots_are_exact(value):
    assert isqrt(value) == math.isqrt(value)


@given(anywhere, anywhere)
def test_a_direction_is_never_long_and_hardly_short(x, y):
    size = math.hypot(*direction(x, y))
    assert size == 0 if x == y == 0 else ONE - 3 <= size <= ONE


def test_no_sine_is_so_near_a_half_that_another_machine_could_round_it_otherwise():
    assert min(abs(math.sin(math.tau * angle / TURN) * ONE % 1 - 0.5) for angle in range(TURN)) > 1e-5


@settings(max_examples=400)
@given(anywhere, anywhere, st.floats(0, 1), st.integers(-8 * TILE, 8 * TILE), st.integers(-8 * TILE, 8 * TILE))
def test_clearing_a_point_is_exact_in_64_bits_right_at_contact(dx, dy, share, off_x, off_y):
    x, y = int(dx * share) + off_x, int(dy * share) + off_y
    touching = math.isqrt(math.floor(exact_squared_distance(x, y, dx, dy)))
    assert touching == 0 or compiled_clears_point(x, y, dx, dy, touching)
    assert not compiled_clears_point(x, y, dx, dy, touching + 1)


def clearance_at(points):
    walls = np.argwhere(np.pad(~GROUND.open_to(Domain.LAND), 1, constant_values=True))[:, ::-1] - 1
    return np.hypot(*(points[:, None] - np.clip(points[:, None], walls, walls + 1)).transpose(2, 0, 1)).min(axis=1)


places = st.tuples(st.integers(0, 8 * TILE), st.integers(0, 6 * TILE))


@settings(max_examples=300)
@given(places, places, st.integers(TILE // 100, TILE))
def test_a_sweep_is_allowed_when_every_point_of_it_is_clear(start, end, radius):
    least = clearance_at(np.linspace(start, end, 3000) / TILE).min()
    allowed = can_move(GROUND.blocked, Domain.LAND, radius, *start, end[0] - start[0], end[1] - start[1])
    assert allowed == (least >= radius / TILE) or abs(least - radius / TILE) < 0.004


@settings(max_examples=300)
@given(places, places, st.integers(TILE // 100, TILE // 2))
def test_a_free_run_is_allowed_and_ends_at_a_wall(start, towards, radius):
    way = direction(towards[0] - start[0], towards[1] - start[1])
    if way != (0, 0) and can_move(GROUND.blocked, Domain.LAND, radius + 10, *start, 0, 0):
        step = scaled(*way, free_run(GROUND.blocked, Domain.LAND, radius, *start, *way, 12 * TILE))
        assert can_move(GROUND.blocked, Domain.LAND, radius, *start, *step)
        assert clearance_at(np.add([start], step) / TILE)[0] < radius / TILE + 0.001


def test_clearance_is_exact_at_every_half_tile():
    y, x = np.mgrid[:13, :17] / 2
    expected = clearance_at(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    assert np.allclose(np.sqrt(squared_clearance(GROUND, Domain.LAND).astype(float)) / 2, expected)


def test_clearance_reaches_past_the_largest_radius():
    field = Ground(Terrain(np.zeros((20, 20), np.uint8)))
    assert math.sqrt(squared_clearance(field, Domain.LAND).max()) / 2 > limits.RADIUS


def test_neighbours_are_found_in_one_order_whatever_the_size_of_the_table():
    rng = np.random.default_rng(1)
    circles = np.column_stack([rng.integers(0, 100 * TILE, (60, 2)), rng.integers(1000, 4 * TILE, 60)])
    answers = []
    for capacity in (60, 5000):
        obstructions = make_obstructions(BlockedTiles(Ground(Terrain(np.zeros((100, 100), np.uint8)))), capacity)
        for x, y, _ in circles:
            count_circle(obstructions, x, y)
        make_room(obstructions)
        for index, circle in enumerate(circles):
            add_circle(obstructions, index, *circle)
        answers.append(obstructions.found[: circles_near(obstructions, 50 * TILE, 50 * TILE, 40 * TILE)].tolist())
    assert answers[0] == answers[1]
    assert (
        sorted(answers[0])
        == np.flatnonzero(np.hypot(*(circles[:, :2] - 50 * TILE).T) < 40 * TILE + circles[:, 2]).tolist()
    )
