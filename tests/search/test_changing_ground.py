"""What is kept up through edits must equal what plain, slow methods make of the edited map."""

import numpy as np
import pytest

from pathviz.search.grid import STEP_X, STEP_Y, open_nodes, regions_of
from pathviz.search.grids import Fit, LiveGrid, label_regions
from pathviz.search.passages import MOST_MOUTHS, LivePassages
from pathviz.world.blocked_tiles import BlockedTiles
from pathviz.world.clearance import squared_clearance
from pathviz.world.fixed import HALF_TILE, TILE
from pathviz.world.geometry import Box
from pathviz.world.ground import Domain, Ground, Rect, Terrain, Tile
from pathviz.world.passability import blocks_of

LAND = Domain.LAND.value


def chart_and_edits(seed, rocks):
    """Huts and long walls go up and come down, over each other and over the map's edges."""
    rng = np.random.default_rng(seed)
    height, width = rng.integers(30, 75, 2).tolist()
    chart = BlockedTiles(Ground(Terrain((rng.random((height, width)) < rocks) * np.uint8(Tile.ROCK))))

    def edits():
        for name in rng.integers(0, 8, 25).astype(str):
            ground = chart.ground
            if rect := ground.buildings.get(name):
                ground = ground.without_building(name)
            else:
                x, y = rng.integers(0, (width, height)).tolist()
                rect = [Rect(x, y, 3, 2), Rect(x + 0.5, y, 1, 1), Rect(x, -2, 1, 99), Rect(0, y, 99, 2)][
                    rng.integers(4)
                ]
                ground = ground.with_building(name, rect)
            chart.follow(ground, tiles := ground.tiles_under(rect))
            yield tiles

    return chart, edits()


def assert_same_partition(one, other):
    assert np.array_equal(one == 0, other == 0)
    assert len(np.unique(one.astype(int) << 32 | other)) == len(np.unique(one)) == len(np.unique(other))


def test_a_chart_and_a_digest_keep_up():
    chart, edits = chart_and_edits(1, 0.02)
    digests = {}
    for _ in edits:
        fresh = Ground(chart.ground.terrain, dict(reversed(chart.ground.buildings.items())))
        assert np.array_equal(chart.blocked, fresh.blocked)
        assert np.array_equal(chart.blocks, blocks_of(fresh.blocked))
        assert chart.ground.digest == fresh.digest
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
        chart, edits = chart_and_edits(seed, rocks)
        live = LiveGrid(chart.blocked, Fit(LAND, needed, spacing))
        for tiles in edits:
            live.follow(tiles)
            is_open = squared_clearance(chart.ground, LAND) >= needed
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


def plain_passages(is_open, width):
    is_roomy = np.zeros_like(is_open)
    for y, x in np.argwhere(np.lib.stride_tricks.sliding_window_view(is_open, (width, width)).all(axis=(2, 3))):
        is_roomy[y : y + width, x : x + width] = True
    labels = label_regions(is_open & ~is_roomy)
    mouths = np.zeros(labels.max() + 1, int)
    for turns in range(4):
        facing = np.pad(np.rot90(labels, turns)[:, :-1] * np.rot90(is_roomy, turns)[:, 1:], ((1, 0), (0, 0)))
        mouths += np.bincount(facing[1:][facing[1:] != facing[:-1]], minlength=len(mouths))
    return labels * ((mouths > 0) & (mouths <= MOST_MOUTHS))[labels]


@pytest.mark.parametrize(("width", "rocks"), [(2, 0.3), (3, 0.15), (6, 0.03)])
def test_passages_keep_up(width, rocks):
    for seed in range(3):
        chart, edits = chart_and_edits(seed, rocks)
        live = LivePassages(chart.blocked, LAND, width, np.zeros(chart.blocked.shape, np.int32))
        label = live.follow(Box(0, 0, chart.ground.width - 1, chart.ground.height - 1), 1)
        for tiles in edits:
            label = live.follow(tiles, label)
            assert_same_partition(live.labels, plain_passages(chart.ground.open_to(LAND), width))
            assert live.count == len(np.unique(live.labels)) - 1 > 0
