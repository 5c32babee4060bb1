import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from meshes import BRIDGE, mesh_of, rectangle, squares

from pathviz.search.mesh.field import MeshField
from pathviz.search.mesh.shortest import shortest_lengths
from pathviz.world.mesh.carving import Footprint, carved
from pathviz.world.mesh.changes import changed_areas
from pathviz.world.mesh.polygons import signed_areas
from pathviz.world.rect import Rect


def distances(mesh, goal, starts, **options):
    return MeshField(mesh, mesh.locate(goal), **options).routes_from(mesh.locate(starts))["distance"]


def check_against_exact(mesh, goal, starts):
    exact = shortest_lengths(mesh, mesh.locate(starts), mesh.locate([goal] * len(starts))).lengths
    found = distances(mesh, goal, starts)
    assert (np.isinf(found) == np.isinf(exact)).all()
    ratios = found[np.isfinite(exact)] / exact[np.isfinite(exact)]
    assert ((ratios > 1 - 1e-6) & (ratios < 1.05)).all()


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_distances_are_nearly_the_shortest_among_squares(seed):
    random = np.random.default_rng(seed)
    mesh = mesh_of(*squares(random.random((20, 20)) > 0.25))
    points = mesh.cells.centres[random.choice(len(mesh.cells.cells), 41, replace=False)]
    check_against_exact(mesh, points[0], points[1:])


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_distances_are_nearly_the_shortest_among_carved_obstacles(seed):
    random = np.random.default_rng(seed)
    holes = [Footprint.round(Rect(*random.uniform(0, 18, 2), *random.uniform(0, 3, 2)), 0.4, 0) for _ in range(12)]
    mesh = carved(mesh_of(*BRIDGE), holes)
    points = mesh.cells.centres[random.choice(len(mesh.cells.cells), 21, replace=False)]
    check_against_exact(mesh, points[0], points[1:])


def test_a_one_way_link_counts_with_its_length():
    mesh = mesh_of(rectangle(0, 0, 2, 2, 4), rectangle(4, 0, 9, 2), links=[(2, 1, 4, 5, 1, 0, False)])
    assert distances(mesh, [8, 1], [0, 1]).tolist() == [2 + 5 + 3]
    assert distances(mesh, [0, 1], [8, 1]).tolist() == [np.inf]


def test_costly_ground_is_gone_round_only_if_costs_count():
    outlines = rectangle(0, 0, 3, 8), rectangle(3, 0, 7, 4), rectangle(3, 4, 7, 8), rectangle(7, 0, 10, 8)
    mesh = mesh_of(*outlines, areas=[0, 1, 0, 0], area_costs={1: 10})
    assert [distances(mesh, [10, 0], [0, 0], counts_costs=counts)[0] for counts in (False, True)] == [10, 14]


def test_an_obstacle_is_cut_out_of_its_own_floor_only():
    mesh = mesh_of(*BRIDGE)
    cut = carved(mesh, [Footprint.round(Rect(4, 6, 2, 8), 0, 0)])
    areas = [signed_areas(one.cells.corners, one.cells.cells["sides"]).sum() for one in (mesh, cut)]
    assert areas[0] - areas[1] == pytest.approx(16)
    assert distances(cut, [8, 10, 3], [2, 10, 3]).tolist() == [6]
    assert distances(cut, [8, 10, 0], [2, 10, 0])[0] == pytest.approx(2 + 2 * np.hypot(2, 4))


def test_only_the_polygons_that_differ_are_changed_areas():
    before, after = mesh_of(*BRIDGE), mesh_of(*BRIDGE[:0:-1], rectangle(0, 0, 20, 15))
    assert changed_areas(before, after) == [Rect(0, 0, 20, 20), Rect(0, 0, 20, 15)]
    assert changed_areas(before, mesh_of(*BRIDGE[::-1])) == []
