"""Whatever is done to a mesh file, it opens as a mesh that can be used, or is refused by name."""

import os
import re
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mapping import layer, tileset, tmx, with_properties
from mesh_files import (
    OBJ,
    POLYANYA_2,
    POLYANYA_3,
    detour_level,
    detour_set,
    godot_mesh,
    godot_node,
    godot_res,
    godot_scene,
)

from pathviz.errors import InputError
from pathviz.formats.files import read_file
from pathviz.formats.meshes.mesh_file import MeshFile

EXAMPLES = int(os.environ.get("PATHVIZ_FUZZ_EXAMPLES", "50"))
SQUARE = [(0, 0, 0), (4, 0, 0), (4, 0, 4), (0, 0, 4)]
SHIFT = "Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 4.1, 0, 1)"
SCENE_3D = godot_scene(
    '[ext_resource type="NavigationMesh" path="res://m.res" id="1"]\n[ext_resource path="res://m.tscn" id="2"]',
    godot_mesh(SQUARE, more="agent_radius = 0.3"),
    godot_node("a", "NavigationRegion3D", "", navigation_mesh='SubResource("mesh")', travel_cost=2),
    godot_node("b", "NavigationRegion3D", navigation_mesh='ExtResource("1")', transform=SHIFT, enabled="true"),
    godot_node("c", parent="b", header='instance=ExtResource("2")', transform=SHIFT),
    godot_node("d", "NavigationLink3D", "b/c", end_position="Vector3(1, 0, 2)", bidirectional="false"),
)
SCENE_2D = godot_scene(
    godot_mesh([(0, 0), (40, 0), (0, 40)], more="outlines = [PackedVector2Array(0, 0, 9, 9)]"),
    godot_node("a", "NavigationRegion2D", "", navpoly='SubResource("mesh")', rotation=1, scale="Vector2(1, 2)", skew=0),
)
HEXAGONS = tmx(
    tileset(with_properties(0, cost=2))
    + layer("Ground", [[1, 2, 1], [1, 1, 0]])
    + '<objectgroup name="Walls"><object x="1" y="2" width="9" height="9"/></objectgroup>',
    more='orientation="hexagonal" tilewidth="16" tileheight="16" hexsidelength="8" staggeraxis="x"',
)
TEXTS = {"2.mesh": POLYANYA_2, "3.mesh": POLYANYA_3, "a.obj": OBJ, "3d.tscn": SCENE_3D, "2d.tscn": SCENE_2D}
SAMPLES = {name: text.encode() for name, text in (TEXTS | {"hex.tmx": HEXAGONS}).items()} | {
    "set.bin": detour_set(detour_level()),
    "java.bin": detour_set(detour_level(order=">", version=0x8809), order=">", wide=True, version=0x8802),
    "tile.bin": detour_level(wide=True)[0],
    "a.res": godot_res(SQUARE, [[0, 1, 2], [0, 2, 3]]),
    "packed.res": godot_res(SQUARE, [[0, 1, 2], [0, 2, 3]], mode=1),
}
WORDS = [
    *(b"", b"0", b"-1", b"2", b"0.5", b"1e999", b"1e308", b"-1e9", b"1e-320", b"nan", b"99999999", b"9" * 5000),
    *(b"x", "²".encode(), b"[]", b"()", b"null", b"true", b'""', b'"', b"\n", b",", b"\\", b"/", b"\0", b"{}", b"\x1b"),
]
NUMBERS = [
    *(struct.pack("<I", number) for number in (0, 1, 2, 22, 24, 26, 30, 34, 255, 0x8000, 2**31 - 1, 2**31, 2**32 - 1)),
    *(struct.pack("<f", number) for number in (1e-40, -1, 1e9, 3e38, float("inf"))),
    struct.pack("<I", 0x7F800001),  # a NaN that signals
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    (folder / "m.res").write_bytes(SAMPLES["a.res"])
    (folder / "m.tscn").write_text(godot_scene(godot_node("a", "Node3D", "")))
    return folder


def outcome(path, content):
    path.write_bytes(content)
    try:
        opened = read_file(path)
    except InputError as error:
        return str(error)
    return not isinstance(opened, MeshFile) or len(opened.mesh.floors) == len(opened.mesh.islands)


def with_damaged_text(content, random):
    pattern = random.choice([rb"[\w.-]+", rb"[0-9.]+", rb'"[^"]*"|\[[^][]*\]|\([^()]*\)', rb".+\n", rb"(?s)."])
    start, end = random.choice([found.span() for found in re.finditer(pattern, content)] or [(0, 0)])
    return content[:start] + random.choice([*WORDS, content[start:end] * 2, random.randbytes(1)]) + content[end:]


def with_damaged_bytes(content, random):
    start, new = random.randrange(len(content) + 1), random.choice([*NUMBERS, *[random.randbytes(1)] * 9])
    start -= start % len(new) * random.randrange(2)
    return content[:start] + new + content[start + len(new) :]


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_are_sound(folder, name):
    assert outcome(folder / name, SAMPLES[name]) is True


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning:pathviz")
@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=EXAMPLES, deadline=None)
@given(st.randoms(use_true_random=True))
def test_damage_gives_a_mesh_or_a_message(folder, name, random):
    content, damage = SAMPLES[name], with_damaged_bytes if name.endswith((".bin", ".res")) else with_damaged_text
    for _ in range(random.choice([1, 1, 2, 3])):
        content = damage(content, random)
    content = content[: random.randrange(len(content) + 1)] if random.random() < 0.05 else content
    result = outcome(folder / name, content)
    assert result is True or (name in result and result.isprintable() and len(result) < 2000), content
