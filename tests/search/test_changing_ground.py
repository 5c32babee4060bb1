"""Data that is updated through edits must equal what plain, slow methods compute from the edited map."""

import numpy as np
import pytest

from pathviz.search.grid import STEP_X, STEP_Y, open_nodes, regions_of
from pathviz.search.grids import GridKey, LiveGrid, label_regions
from pathviz.search.passages import MOST_MOUTHS, LivePassages
from pathviz.world.blocked_tiles import BlockedTiles
from pathviz.world.clearance import squared_clearance
from pathviz.world.fixed import HALF_TILE, TILE
from pathviz.world.geometry import Box
from pathviz.world.ground import Domain, Ground, Rect, Terrain, Tile
from pathviz.world.passability import blocks_of

LAND = Domain.LAND.value


def tiles_and_edits(seed, rocks):
    """Huts and long walls go up and come down, over each other and over the map's edges."""
    rng = np.random.default_rng(seed)
    height, width = rng.integers(30, 75, 2).tolist()
    blocked_tiles = BlockedTiles(Ground(Terrain((rng.random((height, width)) < rocks) * np.uint8(Tile.ROCK))))

    def edits():
        for name in rng.integers(0, 8, 25).astype(str):
            ground = blocked_tiles.ground
            if rect := ground.buildings.get(name):
                ground = ground.without_building(name)
            else:
                x, y = rng.integers(0, (width, height)).tolist()
                rect = [Rect(x, y, 3, 2), Rect(x + 0.5, y, 1, 1), Rect(x, -2, 1, 99), Rect(0, y, 99, 2)][
                    rng.integers(4)
                ]
                ground = ground.with_building(name, rect)
            blocked_tiles.update(ground, tiles := ground.tiles_under(rect))
            yield tiles

    return blocked_tiles, edits()


def assert_same_partition(one, other):
    assert np.array_equal(one == 0, other == 0)
    assert len(np.unique(one.astype(int) << 32 | other)) == len(np.unique(one)) == len(np.unique(other))


def test_blocked_tiles_and_the_digest_follow_edits():
    blocked_tiles, edits = tiles_and_edits(1, 0.02)
    digests = {}
    for _ in edits:
        fresh = Ground(blocked_tiles.ground.terrain, dict(reversed(blocked_tiles.ground.buildings.items())))
        assert np.array_equal(blocked_tiles.blocked, fresh.blocked)
        assert np.array_equal(blocked_tiles.blocks, blocks_of(fresh.blocked))
        assert blocked_tiles.ground.digest == fresh.digest
        assert digests.setdefault(fresh.digest, fresh.buildings) == fresh.buildings


@pytest.mark.parametrize(
    ("needed", "spacing", "rocks"),
    [
        (1, TILE, 0.3),
        (3, TILE, 0.03),
        (1, HALF_TILE, 0.3),
        (2, HALF_TILE, 0.1),
        (5, HALF_TILE, 0.04),
        (65, HALF_TILE, 0),
    ],
)
def test_a_grid_and_its_regions_keep_up(needed, spacing, rocks):
    cuts_corners, counts = spacing < TILE and needed > 1, set()
    for seed in range(3):
        blocked_tiles, edits = tiles_and_edits(seed, rocks)
        live = LiveGrid(blocked_tiles.blocked, GridKey(LAND, needed, spacing))
        for tiles in edits:
            live.update(tiles)
            is_open = squared_clearance(blocked_tiles.ground, LAND) >= needed
            is_open = is_open[1::2, 1::2] if spacing == TILE else is_open
            assert np.array_equal(open_nodes(live.grid), is_open)
            padded = np.pad(is_open, 1)
            for step, (dx, dy) in enumerate(zip(STEP_X, STEP_Y, strict=True)):
                ways = [(dx, dy)] if cuts_corners else [(dx, dy), (dx, 0), (0, dy)]
                allowed = is_open & np.all([np.roll(padded, (-y, -x), (0, 1))[1:-1, 1:-1] for x, y in ways], axis=0)
                assert np.array_equal(live.grid.moves >> step & 1, allowed.ravel())
            assert_same_partition(regions_of(live.grid), flooded := label_regions(is_open, cuts_corners))
            counts.add(flooded.max())
    assert len(counts) > 2  # so regions were split and joined


def without_pinches(is_open, width):
    """It tries every pair of corners."""
    is_wide, corners = is_open.copy(), []
    for y, x in np.argwhere(np.lib.stride_tricks.sliding_window_view(is_open, (2, 2)).sum(axis=(2, 3)) == 3) + 1:
        [wall] = np.argwhere(~is_open[y - 1 : y + 1, x - 1 : x + 1])
        corners.append((y, x, *(1 - 2 * wall)))
    places, ways = np.hsplit(np.array(corners), 2)
    gaps = places[None] - places[:, None]
    do_face = ((ways[None] == -ways[:, None]) & (gaps * ways[:, None] >= 0)).all(axis=2)
    for pair in np.argwhere(do_face & ((gaps**2).sum(axis=2) <= (width - 1) ** 2)):
        (top, left), (bottom, right) = np.sort(places[pair], axis=0)
        is_wide[top - (top == bottom) : bottom + (top == bottom), left - (left == right) : right + (left == right)] = 0
    return is_wide


def plain_passages(is_open, width):
    is_roomy, is_wide = np.zeros_like(is_open), without_pinches(is_open, width)
    for y, x in np.argwhere(np.lib.stride_tricks.sliding_window_view(is_wide, (width, width)).all(axis=(2, 3))):
        is_roomy[y : y + width, x : x + width] = True
    labels = label_regions(is_open & ~is_roomy)
    mouths = np.zeros(labels.max() + 1, int)
    for turns in range(4):
        is_wall = np.pad(np.rot90(~is_open, turns), ((1, 0), (0, 0)), constant_values=True)[:-1]
        facing = np.rot90(labels, turns)[:, :-1] * np.rot90(is_roomy, turns)[:, 1:]
        mouths += np.bincount(facing[is_wall[:, :-1] | is_wall[:, 1:]], minlength=len(mouths))
    return labels * ((mouths > 0) & (mouths <= MOST_MOUTHS))[labels]


@pytest.mark.parametrize(("width", "rocks"), [(2, 0.3), (3, 0.15), (6, 0.03)])
def test_passages_keep_up(width, rocks):
    for seed in range(3):
        blocked_tiles, edits = tiles_and_edits(seed, rocks)
        live = LivePassages(blocked_tiles.blocked, LAND, width, np.zeros(blocked_tiles.blocked.shape, np.int32))
        label = live.update(Box(0, 0, blocked_tiles.ground.width - 1, blocked_tiles.ground.height - 1), 1)
        for tiles in edits:
            label = live.update(tiles, label)
            assert_same_partition(live.labels, plain_passages(blocked_tiles.ground.open_to(LAND), width))
            assert live.count == len(np.unique(live.labels)) - 1 > 0
