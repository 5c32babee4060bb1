import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playing import ground_of

from pathviz.search.pather import Pather
from pathviz.timeline.paths import Query, SearchOutcome
from pathviz.world.fixed import TILE, to_fixed
from pathviz.world.ground import Domain, Ground, Rect, Terrain
from pathviz.world.passability import can_move


def route(ground, start, goal, radius=0.3, **options):
    return Pather().route(Query(ground, start, Rect(*goal), radius, **options))


def test_an_unreachable_goal_gives_the_nearest_point_without_flooding_the_map():
    ground = ground_of("\n".join(["." * 30 + "~~~.."] * 31))
    found = route(ground, (1.5, 15.5), (34.5, 15.5))
    assert found.outcome is SearchOutcome.NEAREST
    assert found.waypoints[-1] / TILE == pytest.approx([29.7, 15.5], abs=0.001)
    assert found.expansions == 29


@pytest.mark.parametrize("gap", range(1, 10))
def test_a_unit_passes_a_gap_just_wider_than_itself_and_none_narrower(gap):
    tiles = np.zeros((24, 30), np.uint8)
    tiles[:, 15] = 3
    tiles[7 : 7 + gap, 15] = 0
    ground = Ground(Terrain(tiles))
    assert route(ground, (6, 18), (24, 18), min(gap / 2 - 0.001, 4)).outcome is SearchOutcome.FOUND
    assert gap > 7 or route(ground, (6, 18), (24, 18), gap / 2 + 0.001).outcome is SearchOutcome.NEAREST


@pytest.mark.parametrize(
    ("across", "down"), [pair for pair in itertools.product(range(1, 8), repeat=2) if math.hypot(*pair) < 8]
)
def test_a_gap_between_two_corners_passes_what_fits_it(across, down):
    tiles = np.zeros((40, 40), np.uint8)
    tiles[:16, :16] = tiles[16 + down :, 16 + across :] = 3
    ground, fits = Ground(Terrain(tiles)), math.hypot(across, down) / 2
    spare = 0.001 if fits < 1.5 else 0.06 * fits  # the lattice's limit, which docs/engine.md states
    assert route(ground, (8, 32), (32, 8), fits - spare).outcome is SearchOutcome.FOUND
    assert route(ground, (8, 32), (32, 8), fits + 0.001).outcome is SearchOutcome.NEAREST


@given(st.integers(0, 2**32), st.sampled_from([0.05, 0.3, 0.48]))
def test_every_leg_of_a_smoothed_path_is_clear_for_the_whole_width(seed, radius):
    tiles = np.where(np.random.default_rng(seed).random((24, 24)) < 0.2, 3, 0).astype(np.uint8)
    tiles[0, 0] = 0
    ground = Ground(Terrain(tiles))
    found = route(ground, (0.5, 0.5), (22.5, 21.5), radius)
    for start, end in itertools.pairwise(found.waypoints.tolist()):
        assert can_move(ground.blocked, Domain.LAND, to_fixed(radius), *start, end[0] - start[0], end[1] - start[1])
    smoothed, raw = (np.hypot(*np.diff(points, axis=0).T).sum() for points in (found.waypoints, found.raw))
    assert smoothed <= raw + TILE


def test_standing_units_close_a_gap():
    ground = ground_of("..#..\n.....\n..#..")
    assert route(ground, (0.5, 1.5), (4.5, 1.5), avoid=((2.5, 1.5, 0.3),)).outcome is SearchOutcome.BARRED
    assert route(ground, (0.5, 1.5), (4.5, 1.5), avoid=((3.5, 0.3, 0.3),)).outcome is SearchOutcome.FOUND


def test_one_that_stands_too_near_those_it_avoids_starts_from_a_node_clear_of_them():
    ground, avoid = ground_of("......\n" * 5), ((2.7, 2.3, 0.4), (3.5, 2.2, 0.4))
    first = route(ground, (3.12, 2.68), (0.5, 0.5), avoid=avoid).raw[0] / TILE
    assert min(math.dist(first, circle[:2]) for circle in avoid) >= 0.7


def test_a_unit_that_fits_nowhere_has_no_start():
    assert route(ground_of("...\n..."), (1.5, 1), (2, 1), radius=1.5).outcome is SearchOutcome.NO_START
