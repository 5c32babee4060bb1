"""Godot's scenes and resources. The files in godot3/ were saved by the real Godot, with where it put their corners."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from mesh_files import godot_mesh, godot_node, godot_res, godot_scene, island_count, mesh_in, neighbours

from pathviz.errors import InputError
from pathviz.formats.files import read_file, read_with_choices

SAVED = Path(__file__).with_name("godot3")
SQUARE = [(0, 0, 0), (4, 0, 0), (4, 0, 4), (0, 0, 4)]
ROOT = godot_node("Level", "Node3D", parent="")


def moved(x, y=0, z=0):
    return f"Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, {x}, {y}, {z})"


def region(name, *place, parent=".", mesh='SubResource("mesh")', **more):
    return godot_node(name, "NavigationRegion3D", parent, transform=moved(*place or [0]), navigation_mesh=mesh, **more)


def level(*nodes):
    return godot_scene(godot_mesh(SQUARE), ROOT, *nodes)


def external(key, path):
    return f'[ext_resource type="Resource" uid="uid://c" path="res://{path}" id="{key}"]'


def lefts(mesh):
    return mesh.polygons.corners[mesh.polygons.firsts, 0].tolist()


@pytest.mark.parametrize("name", ["2d", "3d"])
def test_polygons_are_where_the_real_godot_puts_them(name):
    corners = json.loads((SAVED / f"{name}.json").read_text())
    assert mesh_in(SAVED / f"{name}.tscn").polygons.corners == pytest.approx(np.array(corners), abs=1e-3)


@pytest.mark.parametrize("layout", [{}, {"doubles": True}, {"order": ">"}, {"mode": 1}, {"mode": 2}], ids=str)
def test_a_binary_resource_is_read(write, layout):
    vertices = [(0, 1, 0), (4, 1, 0), (4, 1, 4), (0, 2, 4)]
    mesh = mesh_in(write("a.res", godot_res(vertices, [[0, 1, 2], [0, 2, 3]], **layout)))
    assert (mesh.polygons.outline(1).tolist(), neighbours(mesh)) == ([[0, 0, 1], [4, 4, 1], [0, 4, 2]], {(0, 1)})


def test_a_text_resource_is_read(write):
    text = """[gd_resource type="NavigationPolygon" format=3]

[resource]
vertices = PackedVector2Array(10, 10, 90, 10, 90, 1e+02)  ; a note
polygons = Array[PackedInt32Array]([PackedInt32Array(0, 1, 2)])
outlines = Array[PackedVector2Array]([PackedVector2Array(0, 0, 100, 0, 100, 120)])
"""
    mesh = mesh_in(write("a.tres", text))
    assert (mesh.polygons.corners[2].tolist(), mesh.agent_radius) == ([90, 100, 0], 10)
    assert mesh_in(write("a.tres", text.replace("(0, 0, ", "(10, 10, "))).agent_radius is None
    assert mesh_in(write("a.tres", f"{text}agent_radius = 3.0")).agent_radius == 3


@pytest.mark.parametrize(
    ("place", "more", "islands"),
    [
        ((4,), {}, 1),
        ((4, 0, 1.5), {}, 1),
        ((4.2, 0, 1.5), {}, 1),
        ((3.9, 0.1, -1.5), {}, 1),
        ((4.3, 0, 1.5), {}, 2),
        ((4, 0.3, 1.5), {}, 2),
        ((4, 0, 1.5), {"use_edge_connections": "false"}, 2),
        ((4.1, 0.1, 0.1), {"use_edge_connections": "false"}, 1),
    ],
)
def test_regions_are_joined_within_godots_margin(write, place, more, islands):
    assert island_count(mesh_in(write("a.tscn", level(region("a"), region("b", *place, **more))))) == islands


@pytest.mark.parametrize(("shift", "islands"), [((4.1, 0, 0), 1), ((4.3, 0, 0), 2), ((4, 0, 1.5), 2)])
@pytest.mark.parametrize("turn", [1, -1])
def test_within_a_region_only_edges_with_ends_in_the_same_cells_are_joined(write, shift, islands, turn):
    mesh = godot_mesh(SQUARE, np.add(SQUARE, shift).tolist()[::turn])
    assert island_count(mesh_in(write("a.tscn", godot_scene(mesh, ROOT, region("a"))))) == islands


def test_a_ramp_is_not_joined_along_its_side(write):
    ramp = godot_mesh([(4, 0, 0), (8, 0, 0), (8, 2, 4), (4, 2, 4)], key="ramp")
    scene = godot_scene(godot_mesh(SQUARE), ramp, ROOT, region("a"), region("b", mesh='SubResource("ramp")'))
    assert island_count(mesh_in(write("a.tscn", scene))) == 2


def test_the_projects_settings_apply(write):
    path = write("a.tscn", level(region("a"), region("b", 4.6, 0, 1)))
    write("project.godot", "[navigation]\n\n3d/default_edge_connection_margin=0.7\n\n[physics]\n3d/default_cell_size=x")
    assert island_count(mesh_in(path)) == 1


def test_costs_links_and_disabled_nodes(write):
    link = {"start_position": "Vector3(0, 0, 2)", "end_position": "Vector3(8, 3, 2)", "transform": moved(3)}
    nodes = [
        *(region("a"), region("b", 10, 3, travel_cost=2.5), region("c", 4, enabled="false")),
        godot_node("Jump", "NavigationLink3D", bidirectional="false", **link),
        godot_node("Off", "NavigationLink3D", enabled="false", **link),
    ]
    opened = read_file(write("a.tscn", level(*nodes)))
    assert opened.mesh.polygons.links.tolist() == [(3, 2, 0, 11, 2, 3, False, 0)]
    assert (opened.mesh.cells.cells["cost"].tolist(), island_count(opened.mesh)) == ([1, 2.5], 1)
    assert "2 disabled" in opened.notice


@pytest.mark.parametrize(("reach", "ways"), [(3, 2), (5, 0)])
def test_a_2d_scene_is_in_pixels(write, reach, ways):
    turned = {"position": "Vector2(100, 0)", "rotation": math.pi / 2, "navigation_polygon": 'SubResource("mesh")'}
    nodes = [
        godot_node("Level", "NavigationRegion2D", parent="", **turned),
        godot_node("Link", "NavigationLink2D", start_position="Vector2(9, 1)", end_position=f"Vector2(9, {-reach})"),
    ]
    mesh = mesh_in(write("a.tscn", godot_scene(godot_mesh([(0, 0), (50, 0), (0, 20)]), *nodes)))
    assert mesh.polygons.corners == pytest.approx(np.array([[100, 0, 0], [100, 50, 0], [80, 0, 0]]))
    assert len(mesh.link_steps()) == ways


def test_a_node_moves_with_its_parents_unless_it_is_free_of_them(write):
    nodes = [godot_node("Arm", "Node3D", transform=moved(100)), godot_node("Plain", "Node", "Arm")]
    nodes += [region("a", 1, parent="Arm/Plain"), region("b", 10, parent="Arm")]
    nodes += [region("c", 20, parent="Arm", top_level="true")]
    assert lefts(mesh_in(write("a.tscn", level(*nodes)))) == [1, 110, 20]


def test_a_script_in_a_scene_is_not_taken_for_nodes(write):
    script = region("fake", 50).replace('"', '\\"')
    text = level(region("a", source=f'"extends Node\n{script}\n"', groups='{\n"a": [1]\n}'))
    assert lefts(mesh_in(write("a.tscn", text))) == [0]


@pytest.mark.parametrize("has_project", [True, False])
def test_instances_and_external_resources_are_followed(write, tmp_path, has_project):
    (tmp_path / "levels").mkdir()
    if has_project:
        write("project.godot", "")
    baked = write("floor.res", godot_res(SQUARE, [[0, 1, 2, 3]], mode=2))
    room = godot_scene(external(1, "floor.res"), ROOT, region("Floor", 1, mesh='ExtResource("1")'))
    write("levels/room.tscn", room)
    nodes = [godot_node(name, header='instance=ExtResource("r")', transform=moved(x)) for name, x in ("A5", "B9")]
    nodes += [godot_node("Floor", parent="A", header='index="0"', transform=moved(20))]
    nodes += [godot_node("Hero", header='groups=["a]"] instance=ExtResource("h")')]
    scene = godot_scene(external("r", "levels/room.tscn"), external("h", "hero.tscn"), ROOT, *nodes)
    opened = read_with_choices(write("levels/a.tscn", scene), touched=(touched := [])).content
    assert (lefts(opened.mesh), touched.count(baked)) == ([25, 10], 1)
    assert '"res://hero.tscn"' in opened.notice


def test_scenes_that_multiply_without_end_are_refused(write, monkeypatch):
    monkeypatch.setattr("pathviz.formats.meshes.godot.scene.MOST_NODES", 1000)
    for number in range(12):
        copies = [godot_node(name, header='instance=ExtResource("1")') for name in "abcdefgh"]
        write(f"{number}.tscn", godot_scene(external(1, f"{number + 1}.tscn"), ROOT, *copies))
    with pytest.raises(InputError, match="over the limit of 1,000 nodes"):
        read_file(write("12.tscn", level(region("a"))).with_name("0.tscn"))
    with pytest.raises(InputError, match="instance each other more than 16 deep"):
        read_file(write("12.tscn", godot_scene(external(1, "12.tscn"), ROOT, *copies)))


SOUND, RES = level(region("a")), godot_res(SQUARE, [[0, 1, 2, 3]])
PACKED = godot_res(SQUARE, [[0, 1, 2, 3]], mode=2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (level(), " this Godot scene has no navmesh"),
        (SOUND.replace("polygons =", "outlines ="), " .*no navmesh. It has 1 navigation region with nothing baked"),
        (SOUND.replace("1, 2, 3)", "1, 2, 4)"), '5: "polygons" is wrong: polygon 0 has vertex 4, and there are 4'),
        (SOUND.replace("1, 2, 3)", "1)"), '5: "polygons" is wrong: polygon 0 has 2 corners'),
        (SOUND.replace("1, 2, 3)]", "1, 2"), '5: "polygons" should be a list of lists'),
        (SOUND.replace("Array(0, 0, 0,", "Array(0, 0,"), '4: "vertices" should be a list of points with 3 axes'),
        (
            SOUND.replace("Array(0, 0, 0,", "Array(0, nan, 0,"),
            '4: "vertices" is wrong at vertex 0: a coordinate is nan',
        ),
        (level(region("a", 1e300)), '4: "vertices" is out of range once its node is in place'),
        (level(region("a", "inf")), '11: "transform" should be 12 numbers'),
        (level(region("a", travel_cost=-1)), '13: "travel_cost" should be a number of at least 0'),
        (level(region("a", mesh='SubResource("x")')), '12: "navigation_mesh" refers to the resource "x", which is'),
        (level(external(1, "x.res"), region("a", mesh='ExtResource("1")')), '13: the file "x.res" is missing'),
        (SOUND + 'name = "cut', "13: a string starts here and never ends"),
        (
            '[gd_resource type="Theme" format=3]\n[resource]',
            ' this Godot resource is not a navmesh: its type is "Theme"',
        ),
        (godot_res([], [], kind="PackedScene"), " this is a binary Godot scene"),
        (godot_res([], []), " this Godot NavigationMesh has no polygons"),
        (RES[:-12], r" this Godot resource is damaged at byte \d+: an array should have 16 bytes"),
        (RES.replace(b"\x1e\0\0\0\1\0\0\0", b"\x1e\0\0\0\1\0\0\1"), " .*said to have 16,777,217 items"),
        (PACKED[:12] + b"\xff" * 4 + PACKED[16:], " unpacked, the file is over the limit of 512 MB"),
        (PACKED[:24] + b"\0" + PACKED[25:], " .*byte 24: a compressed block cannot be unpacked"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 80 else "",
)
def test_a_file_that_is_damaged_or_has_no_navmesh_is_refused(write, content, message):
    with pytest.raises(InputError, match=f"a.tscn:{message}"):
        read_file(write("a.tscn", content))
