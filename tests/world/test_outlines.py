"""The outlines of buildings, against plain geometry."""

import numpy as np
import pytest
from polygons import distances, lattice, random_polygon

from pathviz.world.ground import Domain, Ground, Terrain
from pathviz.world.outline_geometry import crosses_outline, way_out
from pathviz.world.outlines.corners import area_of, fault_of, first_crossing, grown, signed_distances
from pathviz.world.outlines.outline import BuildingOutline


@pytest.fixture
def cases():
    rng = np.random.default_rng(1)
    return [(polygon := random_polygon(rng, 5, 5, 4), BuildingOutline(polygon), rng) for _ in range(40)]


def test_distances_are_exact_and_point_the_way_out(cases):
    for polygon, outline, rng in cases:
        points, corners = rng.uniform(0, 10, (20, 2)), outline.corners
        wanted, found = distances(polygon, points), np.array([way_out(corners, 0, len(corners), *p) for p in points])
        assert (signed_distances(corners, *points.T), found[:, 0]) == (pytest.approx(wanted), pytest.approx(wanted))
        assert distances(polygon, points - found[:, :1] * found[:, 1:]) == pytest.approx(0, abs=1e-9)
        assert (fault_of(corners), distances(polygon, outline.centre) < 0) == ("", True)


def test_a_step_crosses_where_it_first_changes_sides(cases):
    shares = np.linspace(0, 1, 4001)
    for polygon, outline, rng in cases:
        for start, end in rng.uniform(0, 10, (4, 2, 2)):
            is_inside = distances(polygon, start + shares[:, None] * (end - start)) < 0
            wanted = shares[is_inside != is_inside[0]].min(initial=np.inf)
            assert first_crossing(outline.corners, start, end - start) == pytest.approx(wanted, abs=3e-4)
            assert crosses_outline(outline.corners, 0, len(polygon), *start, *(end - start)) == (wanted <= 1)


def test_convex_pieces_make_up_the_polygon_and_grow_by_the_margin(cases):
    points = lattice(10, 0.37)
    for polygon, outline, _ in cases:
        wanted = distances(polygon, points)
        assert sum(map(area_of, outline.pieces)) == pytest.approx(area_of(outline.corners))
        assert (sum(distances(piece, points) < 0 for piece in outline.pieces) == (wanted < 0)).all()
        is_covered = np.any([distances(grown(piece, 0.8), points) < 0 for piece in outline.pieces], axis=0)
        assert (is_covered[wanted < 0.92 * 0.8].all(), is_covered[wanted > 0.8].any()) == (True, False)


def test_a_building_blocks_the_tiles_that_it_touches_and_no_others(cases):
    ground = Ground(Terrain(np.zeros((8, 8), np.uint8)))
    for polygon, outline, _ in cases:
        ground = ground.with_building("b", outline)  # so that each is an update of the last
        nearest = distances(polygon, lattice(8, 0.1)).reshape(8, 10, 8, 10).min(axis=(1, 3))
        is_open = ground.open_to(Domain.LAND)
        assert (is_open[nearest < 0].any(), is_open[nearest > 0.071].all()) == (False, True)
