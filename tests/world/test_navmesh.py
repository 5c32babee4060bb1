import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from meshes import BRIDGE, mesh_of, rectangle, squares

from pathviz.records import NONE
from pathviz.world.mesh.navmesh import guess_metre
from pathviz.world.mesh.polygons import SHARED, WALL, cross, signed_areas


def islands(mesh):
    return len(set(mesh.islands.tolist()))


def check_cells(mesh, area):
    """Checks what kernels rely on: convex cells that cover the mesh, and twins that are the same segment."""
    cells = mesh.cells
    starts, ends = cells.segments(np.arange(len(cells.edges)))
    sides, twins = ends - starts, cells.edges["twin"]
    portals = np.flatnonzero(twins != NONE)
    assert (twins[twins[portals]] == portals).all()
    assert (starts[portals, :2] == ends[twins[portals], :2]).all()
    lengths, following = np.hypot(*sides[:, :2].T), cells.edges["following"]
    assert (cross(sides, sides[following]) >= -1e-8 * lengths * lengths[following]).all()
    assert signed_areas(starts, cells.cells["sides"]).sum() == pytest.approx(area, rel=1e-3)


def test_edges_that_lie_along_each_other_are_joined_only_as_seams():
    outlines = rectangle(0, 0, 4.7, 20), rectangle(5.3, 0, 10, 20)[::-1], rectangle(4.7, 18, 5.3, 20)
    check_cells(mesh_of(*outlines), 189.2)
    assert [islands(mesh_of(*outlines, joins=joins)) for joins in (-3, SHARED, WALL)] == [1, 3, 3]


def test_a_seam_is_joined_up_a_step_but_not_up_a_cliff():
    assert [islands(mesh_of(rectangle(0, 0, 1, 1), rectangle(1, 0, 2, 1, rise))) for rise in (0.3, 1.5)] == [1, 2]


def test_a_named_neighbour_is_joined_only_if_it_names_the_polygon_too():
    outlines = rectangle(0, 0, 1, 1), rectangle(1, 0, 2, 1)
    assert [islands(mesh_of(*outlines, joins=[-1, 1, -1, -1, -1, -1, -1, back])) for back in (0, WALL)] == [1, 2]


def test_concave_polygons_become_convex_cells():
    letter_u = [[0, 0], [9, 0], [9, 9], [6, 9], [6, 1], [3, 1], [3, 9], [0, 9]]
    dented = [[9, 0], [12, 0], [11.5, 4], [12, 9], [9, 9]]
    check_cells(mesh := mesh_of(letter_u, dented, joins=SHARED), 57 + 24.75)
    assert islands(mesh) == 1
    assert mesh.locate([[4.5, 5], [1, 5]])["outside"].tolist() == [1.5, 0]


def test_a_polygon_with_no_area_still_joins_its_neighbours():
    sliver = [[2, 0], [2, 1], [2, 2]]
    mesh = mesh_of(rectangle(0, 0, 2, 2), sliver, rectangle(2, 0, 3, 1), rectangle(2, 1, 3, 2), joins=SHARED)
    assert (islands(mesh), len(mesh.cells.cells)) == (1, 3)


def test_a_mesh_with_no_cells_answers_queries():
    for mesh in (mesh_of(), mesh_of([[0, 0], [1, 1], [2, 2]])):
        assert (mesh.locate([0, 0])["cell"].tolist(), islands(mesh), len(mesh.floors)) == ([NONE], 0, 0)


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.sampled_from([1, 100]))
def test_bricks_that_are_turned_and_rounded_make_one_floor(seed, metre):
    random = np.random.default_rng(seed)
    cuts = [[0, *np.sort(random.choice(np.arange(1, 40), 6, replace=False)) / 2, 20] for _ in range(6)]
    bricks = np.array([rectangle(row[i], 2 * y, row[i + 1], 2 * y + 2) for y, row in enumerate(cuts) for i in range(7)])
    turn = np.exp(1j * random.uniform(0, 6.28))

    def turned(points):
        return np.stack([(moved := (points[..., 0] + 1j * points[..., 1]) * turn).real, moved.imag], axis=-1)

    mesh = mesh_of(*(turned(bricks).round(3) * metre).tolist(), metre=metre)
    check_cells(mesh, 240 * metre**2)
    starts, ends = turned(random.uniform((0.1, 0.1), (19.9, 11.9), (2, 50, 2))) * metre
    assert mesh.walk(mesh.locate(starts), ends)["has_arrived"].all()


def test_a_line_walks_through_corners_and_along_edges_and_stops_at_a_wall():
    is_open = np.ones((5, 5), bool)
    is_open[0, 4] = False
    mesh = mesh_of(*squares(is_open))
    starts = mesh.locate([[0, 0], [0, 2], [0.5, 0.5]])
    ends = mesh.walk(starts, [[5, 5], [5, 2], [4.5, 0.5]])
    assert (ends["has_arrived"].tolist(), ends["share"].tolist()) == ([1, 1, 0], [1, 1, 0.875])


def test_a_point_is_put_on_its_own_floor():
    mesh = mesh_of(*BRIDGE)
    points = [[5, 10, 0.9], [5, 10, 3.9], [5, 10, np.nan], [5, 12.2, 3], [-5, 2, 9]]
    places = mesh.locate(points)
    assert places["z"].tolist() == [0, 3, 0, 3, 1.5]
    assert places["outside"].round(6).tolist() == [0, 0, 0, 0.2, 0]
    assert mesh.locate([[6, 10]], places[1:2])["z"].tolist() == [3]
    assert (mesh.floors.tolist(), islands(mesh)) == ([0, 0, 0, 1], 1)


def test_a_one_way_link_joins_two_islands_in_one_direction():
    links = [(1, 1, 3, 5, 1, 0, False), (1, 1, 3, 50, 1, 0, True)]
    mesh = mesh_of(rectangle(0, 0, 2, 2, 3), rectangle(4, 0, 6, 2), links=links)
    assert mesh.link_places["cell"].tolist() == [[0, 1], [0, NONE]]
    assert [mesh.cells_that_reach([cell]).tolist() for cell in (0, 1)] == [[True, False], [True, True]]
    assert islands(mesh) == 1


def test_the_unit_of_length_is_guessed_from_the_polygons():
    assert [guess_metre(mesh_of(*np.multiply(BRIDGE, scale)).polygons) for scale in (1, 30, 100)] == [1, 30, 100]
