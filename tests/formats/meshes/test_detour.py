"""Detour files in every layout, compared with what the real library makes of them."""

import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from mesh_files import detour_level, detour_set, detour_tile, island_count, mesh_in, neighbours

from pathviz.errors import InputError
from pathviz.formats.files import read_file
from pathviz.formats.meshes.detour.tiles import DetourFile

HEADERS = Path("/usr/include/recastnavigation")
LAYOUTS = {  # of the set, and of its tiles if that differs
    "32-bit": ({}, {}),
    "64-bit": ({"wide": True}, {}),
    "big-endian": ({"order": ">"}, {}),
    "8 corners": ({"room": 8}, {}),
    "old recast4j": ({"wide": True, "order": ">", "version": 0x8801}, {"version": 0x8807}),
    "recast4j": ({"wide": True, "order": ">", "version": 0x8802}, {"version": 0x8808}),
    "DotRecast": ({"wide": True, "version": 0x8802, "room": 4}, {"version": 0x8809}),
}
LEVEL = detour_set(detour_level())
FIRST_TILE, FIRST_POLYGON = 48, 48 + 100 + 11 * 12


@pytest.fixture(scope="module")
def real_detour(tmp_path_factory):
    """Gives each ground polygon's area, the pairs that are joined, and the ways over links, all by reference."""
    if not HEADERS.exists():
        pytest.skip("needs librecast-dev")
    program = tmp_path_factory.mktemp("detour") / "connections"
    source = Path(__file__).with_name("connections.cpp")
    subprocess.run(["g++", f"-I{HEADERS}", source, "-lDetour", "-o", program], check=True)

    def real_detour(path):
        rows = [[*map(int, line.split())] for line in subprocess.check_output([program, path]).splitlines()]
        areas = {own: area for own, is_link, area, *_ in rows if not is_link}
        leads = {own: others for own, _, _, *others in rows}
        steps = [(own, other) for own in areas for other in leads[own]]
        ways = {(own, end) for own, link in steps if link not in areas for end in leads[link] if end != own}
        return areas, {frozenset(step) for step in steps if step[1] in areas}, ways

    return real_detour


def by_reference(mesh):
    ids = mesh.polygons.ids
    ways = ids[mesh.cells.cells["polygon"][mesh.link_steps()["cell"]]]
    joined = {frozenset(ids[[*pair]].tolist()) for pair in neighbours(mesh)}
    return dict(zip(ids.tolist(), mesh.polygons.areas.tolist(), strict=True)), joined, {*map(tuple, ways.tolist())}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_mesh(write, name):
    of_set, of_tiles = LAYOUTS[name]
    mesh = mesh_in(write("level.dat", detour_set(detour_level(**of_set | of_tiles), **of_set)))
    first, second = (1 << 48, 1 << 48 | 1 << 20) if of_set.get("wide") else (1 << 12, 1 << 12 | 1 << 8)
    assert mesh.polygons.ids.tolist() == [first, first + 1, first + 2, second]
    assert mesh.polygons.areas.tolist() == [0, 5, 0, 63]
    assert mesh.polygons.outline(2).tolist() == [[1, 1, 3], [1, 3, 3], [3, 1, 3]]
    assert neighbours(mesh) == {(0, 1), (0, 3), (1, 3)}
    assert mesh.polygons.links.tolist() == [pytest.approx((1.2, 1.5, 3, 5, 2, 0, 0, 0))]
    assert (mesh.agent_radius, mesh.link_reach, island_count(mesh)) == (0.6, 0.5, 1)


@pytest.mark.parametrize(("layout", "first_id"), [({}, 4), ({"wide": True}, 1 << 48), ({"order": ">"}, 4)])
def test_a_tile_alone_is_a_mesh(write, layout, first_id):
    mesh = mesh_in(write("tile.bin", detour_level(**layout)[0]))
    assert (mesh.polygons.ids - first_id).tolist() == [0, 1, 2]
    assert neighbours(mesh) == {(0, 1)}


@pytest.mark.parametrize(("step", "pairs"), [(0, 3), (0.7, 3), (0.9, 1)])
def test_tiles_and_links_are_joined_as_detour_joins_them(write, real_detour, step, pairs):
    path = write("level.bin", detour_set(detour_level(step)))
    _, joined, ways = real = real_detour(path)
    assert (len(joined), len(ways)) == (pairs, 1)
    assert by_reference(mesh_in(path)) == real


@pytest.mark.parametrize(("end", "ways"), [(10.4, 2), (10.8, 0)])
def test_a_link_lands_only_within_its_radius(write, real_detour, end, ways):
    vertices = [(0, 0, 0), (0, 0, 4), (4, 0, 0), (6, 0, 0), (6, 0, 4), (9, 0, 4), (9, 0, 0)]
    polygons = [([0, 1, 2], [0] * 3, 0), ([3, 4, 5, 6], [0] * 4, 0)]
    path = write("a.bin", detour_set([detour_tile(0, vertices, polygons, [((end - 1, 0, 2), (1, 0, 1), True)])]))
    assert by_reference(mesh_in(path)) == real_detour(path)
    assert len(real_detour(path)[2]) == ways


def test_the_32_bit_sample_is_joined_as_detour_joins_it(data, real_detour):
    path = data / "navmesh/dungeon_all_tiles_navmesh_32bit.bin"
    assert by_reference(mesh_in(path)) == real_detour(path)


def test_the_64_bit_sample_is_joined_as_detour_joins_it(data, real_detour, write):
    path = data / "navmesh/all_tiles_navmesh.bin"
    wide, start = path.read_bytes(), 40
    narrow = wide[:start]
    while start < len(wide):  # Debian's Detour has 32-bit references, with 15 bits for a polygon in this file
        reference, size = struct.unpack_from("<Qi", wide, start)
        tile, start = wide[start + 16 : start + 16 + size], start + 16 + size
        polygons, vertices, links = struct.unpack_from("<3i", tile, 24)
        cut = 100 + 12 * vertices + 32 * polygons
        narrow += struct.pack("<Ii", 1 << 22 | (reference >> 20 & 127) << 15, size - 4 * links)
        narrow += tile[:cut] + tile[cut + 4 * links :]
    mesh, narrow_path = mesh_in(path), write("narrow.bin", narrow)
    assert by_reference(mesh_in(narrow_path)) == real_detour(narrow_path)
    assert neighbours(mesh) == neighbours(mesh_in(narrow_path))
    header = next(tile.header for tile in DetourFile(path).tiles if (tile.header.x, tile.header.y) == (4, 7))
    assert (header.polygons, header.vertices) == (7, 22)  # as DotRecast's own test says


def changed(offset, layout, value):
    new = struct.pack(layout, value)
    return LEVEL[:offset] + new + LEVEL[offset + len(new) :]


def test_polygons_that_no_filter_passes_are_mentioned(write):
    assert "1 polygon with no flags" in read_file(write("a.bin", changed(FIRST_POLYGON + 28, "<H", 0))).notice


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LEVEL[:20], "damaged at byte 0: the header should have 40 bytes"),
        (LEVEL[:-9], r"damaged at byte [\d,]+: a table of tile \(1, 0\) should have"),
        (changed(4, "<i", 2), "has version 2"),
        (changed(8, "<i", 0), "is empty: it has 0 tiles"),
        (changed(8, "<i", 1), "more tiles than the 1 that the header states"),
        (changed(8, "<i", 2**31 - 1), "the start of tile 3 of 2,147,483,647"),
        (changed(FIRST_TILE + 24, "<i", 2**31 - 1), "byte 48, the mesh is over the limit of 1,000,000 polygons"),
        (changed(FIRST_TILE + 28, "<i", 12), r"byte 48: tile \(0, 0\) has [\d,]+ bytes, which does not fit"),
        (changed(FIRST_TILE + 64, "<f", np.nan), "byte 48: the agents' radius is nan"),
        (changed(FIRST_TILE + 100, "<f", np.nan), r"byte 48: in tile \(0, 0\), a coordinate is nan"),
        (changed(FIRST_TILE + 100, "<f", 2.0**40), r"a coordinate is 1.09951162778e\+12"),
        (changed(FIRST_POLYGON + 4, "<H", 11), "there is no vertex 11"),
        (changed(FIRST_POLYGON + 16, "<H", 9), "an edge leads to polygon 8, which is missing"),
        (changed(FIRST_POLYGON + 30, "<B", 7), "a polygon has 7 corners"),
        (b"TEST\1\0\0\0" + LEVEL[8:], "this is a Recast/Detour tile cache"),
        (bytes(range(200)), "this is not a Detour navmesh"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_refused_with_the_place(write, content, message):
    with pytest.raises(InputError, match=f"a.bin: .*{message}"):
        read_file(write("a.bin", content))
