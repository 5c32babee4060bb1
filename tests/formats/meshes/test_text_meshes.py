"""Polyanya and OBJ files."""

import itertools

import numpy as np
import pytest
from mesh_files import OBJ, POLYANYA_2, POLYANYA_3, island_count, mesh_in, neighbours

from pathviz.errors import InputError
from pathviz.formats.files import read_file


def test_version_2_joins_the_polygons_that_it_names(write):
    mesh = mesh_in(write("a.mesh", POLYANYA_2))
    assert (neighbours(mesh), mesh.polygons.ids.tolist()) == ({(0, 1), (0, 2)}, [0, 1, 2])
    assert mesh.polygons.outline(1).tolist() == [[1, 0, 0], [2, 0, 0], [2, 1, 0], [1, 1, 0]]


@pytest.mark.parametrize(
    "text", [POLYANYA_3, POLYANYA_3.replace("\n", " "), POLYANYA_3.replace("\n", " // 1 note\r\n")], ids=range(3)
)
def test_version_3_keeps_walkable_faces_and_the_fences_between_them(write, text):
    mesh = mesh_in(write("a.txt", text))
    assert (neighbours(mesh), mesh.polygons.ids.tolist()) == ({(0, 2)}, [2, 3, 4])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mesh\n3", "mesh\n4", "2: this Polyanya mesh has version 4"),
        ("mesh", "mash", "1: this is not a Polyanya mesh"),
        ("9 4\n", "9 4000000\n", "3: the mesh is over the limit of 1,000,000 polygons"),
        ("9 4\n", "900 4\n", "16: the file ends before the last of its 900 vertices"),
        ("9 4\n", "9 5\n", "16: the file ends within polygon 5 of 5"),
        ("9 4\n", "9 3\n", "16: the file goes on after the last of its 3 polygons"),
        ("\n2 1\n", "\n2 nan\n", "9: a coordinate is nan"),
        ("\n2 1\n", "\n2 1e10\n", "9: a coordinate is 10000000000"),
        ("\n2 1\n", "\n2 1,5\n", '9: "1,5" should be a number'),
        ("1 4 1 2 5 4", "1 2 1 2 5 4", "14: the count of a polygon is 2"),
        ("1 4 1 2 5 4", "1 4 0 2 5 4", "14: a vertex is 0, and should be a whole number from 1 to 9"),
        ("0 0 -3 4", "0 0 -3 5", "14: a neighbour is 5"),
        ("\n1 4 ", "\n0 4 ", " this Polyanya mesh has no walkable polygons"),
    ],
)
def test_a_damaged_polyanya_mesh_is_refused_with_its_line(write, old, new, message):
    with pytest.raises(InputError, match=f"a.mesh:{message}"):
        read_file(write("a.mesh", POLYANYA_3.replace(old, new)))


def obj_of(*faces):
    lines = [
        [*(f"v {x} {y} {z}" for x, y, z in face), f"f {' '.join(map(str, range(-len(face), 0)))}"] for face in faces
    ]
    return "\n".join(itertools.chain(*lines))


def floor(side):
    """Returns squares of 1 by 1, with y up."""
    return [[(x, 0, z), (x, 0, z + 1), (x + 1, 0, z + 1), (x + 1, 0, z)] for x in range(side) for z in range(side)]


def box(width, height):
    square = [(0, 0), (0, 1), (1, 1), (1, 0)]
    faces = [
        np.roll([(side, *point) for point in square[:: 1 - 2 * side]], axis, 1) for axis in range(3) for side in (0, 1)
    ]
    return [face * (width, height, width) for face in faces]


def test_an_obj_has_y_up_and_its_materials_are_areas(write):
    opened = read_file(write("level", OBJ))
    assert opened.mesh.polygons.outline(1).tolist() == [[4, 0, 0], [4, 3, 0], [8, 3, 1.5], [8, 0, 1.5]]
    assert (neighbours(opened.mesh), opened.mesh.polygons.areas.tolist()) == ({(0, 1)}, [0, 1])
    assert (opened.timeline.space.plane, '"grass", "mud"' in opened.about) == ("xz", True)


@pytest.mark.parametrize("rise", [0, 2])
def test_an_obj_with_z_up_is_recognised(write, rise):
    opened = read_file(write("a.obj", obj_of(corners := [[0, 0, 0], [4, 0, 0], [4, 3, rise], [0, 3, rise]])))
    assert (opened.timeline.space.plane, opened.mesh.polygons.corners.tolist()) == ("xy", corners)


def test_the_user_can_say_which_way_is_up(write, pathviz):
    path = write("a.obj", obj_of([[0, 0, 0], [4, 0, 0], [4, 3, 2], [0, 3, 2]]))
    assert [pathviz("info", path, *flags, "--json")[1]["up"] for flags in ([], ["--plane", "xz"])] == ["z", "y"]


def test_obj_faces_are_joined_only_where_they_share_both_ends(write):
    beside_two = [(2, 0, 0), (2, 0, 2), (3, 0, 2), (3, 0, 0)]
    assert island_count(mesh_in(write("a.obj", obj_of(*floor(2), beside_two)))) == 2


def test_long_lines_colours_and_decimal_commas_are_read(write):
    text = "v 0 0 0 1 0 0\nv 1,5 0 0 # red\nv 0 0 1 1\nf 1 \\\n 2 3\nl 1 2\n"
    assert mesh_in(write("a.obj", text)).polygons.corners.tolist() == [[0, 0, 0], [1.5, 0, 0], [0, 1, 0]]


MODELS = {
    "cube": box(1, 1),
    "slab": box(100, 0.1),
    "room": [*floor(1), *box(1, 1)[:2], *box(1, 1)[4:]],
    "field with a crate": [*floor(12), *box(1, 1)],
    "pyramid": [[(0, 0, 0), (4, 0, 0), (0, 0, 4)]]
    + [[a, (1, 1, 1), b] for a, b in itertools.pairwise([(0, 0, 0), (4, 0, 0), (0, 0, 4), (0, 0, 0)])],
}


@pytest.mark.parametrize("name", MODELS)
def test_a_model_is_not_a_navmesh(write, name):
    with pytest.raises(InputError, match=r"a.obj:\d+: this OBJ file is a 3D model, not a navmesh"):
        read_file(write("a.obj", obj_of(*MODELS[name])))


FAULTS = {
    "flipped": [floor(3)[8][::-1]],
    "doubled": floor(2)[:1],
    "two-sided": [face[::-1] for face in floor(2)],
    "a line": [[(0, 0, 0), (1, 0, 0), (2, 0, 0)]],
    "a point": [[(0, 0, 0)] * 3],
    "upright": [[(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]],
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_navmesh_with_faults_opens(write, name):
    assert len(mesh_in(write("a.obj", obj_of(*floor(2), *FAULTS[name]))).polygons) == 4 + len(FAULTS[name])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("v 4 0 3", "v 4 0", '6: a vertex should be 3 numbers, not "4 0"'),
        ("v 4 0 3", "v 4 inf 3", "6: a coordinate is inf"),
        ("4/1/1", "7/1/1", "11: there is no vertex 7: the file has 6"),
        ("4/1/1", "0/1/1", "11: there is no vertex 0"),
        ("4/1/1", "-5/1/1", "11: there is no vertex -5"),
        ("4/1/1", "x", "11: a face should be numbers of vertices"),
        (" -1//1 -2//1", "", "16: a face should have at least 3 corners"),
        ("s off", "4 0 3", '15: no line of an OBJ file starts with "4"'),
        ("\nf ", "\nl ", " this OBJ file has no faces"),
    ],
)
def test_a_damaged_obj_is_refused_with_its_line(write, old, new, message):
    with pytest.raises(InputError, match=f"a.obj:{message}"):
        read_file(write("a.obj", OBJ.replace(old, new)))
