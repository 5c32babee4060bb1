"""Writing small meshes in other tools' formats, and reading back what came of them."""

import itertools
import struct
import zlib

import numpy as np
import zstandard

from pathviz.formats.files import read_file

OUT_OF_TILE = 0x8000
EAST, WEST = OUT_OF_TILE, OUT_OF_TILE | 4


def mesh_in(path):
    return read_file(path).mesh


def island_count(mesh):
    return mesh.islands.max() + 1


def neighbours(mesh):
    """Returns the pairs of polygons that a portal joins."""
    edges, polygons = mesh.cells.edges, mesh.cells.cells["polygon"]
    portals = edges[edges["twin"] >= 0]
    pairs = zip(polygons[portals["cell"]].tolist(), polygons[edges["cell"][portals["twin"]]].tolist(), strict=True)
    return {(one, other) for one, other in pairs if one < other}


def detour_tile(x, vertices, polygons, connections=(), *, order="<", wide=False, version=7, room=6):
    """A polygon is its vertices, neighbours and area. A connection is its two ends, and whether it is two-way."""
    vertices, base = [*vertices], len(polygons)
    rows = [*polygons]
    for start, end, _ in connections:
        rows.append(([len(vertices), len(vertices) + 1], [0, 0], 1 << 6))
        vertices += [start, end]
    links, is_c = 8 * len(rows), version == 7
    fans = [[bytes([0, i, i + 1, 0x15]) for i in range(1, len(corners) - 1)] for corners, _, _ in polygons]
    firsts = [0, *itertools.accumulate(map(len, fans))]
    counts = len(rows), len(vertices), links, base, 0, firsts[-1], base, len(connections), base
    bounds = 10 * x, -10, 0, 10 * x + 10, 10, 10
    data = struct.pack(f"{order}Ii4i9i10f", 0x444E4156, version, x, 0, 0, 0, *counts, 2, 0.6, 0.4, *bounds, 0)
    data += np.array(vertices, f"{order}f4").tobytes()
    for corners, across, area in rows:
        lists = [*(corners + [0] * room)[:room], *(across + [0] * room)[:room]]
        data += bytes(4 * (version < 0x8808)) + struct.pack(f"{order}{2 * room}HHBB", *lists, 1, len(corners), area)
    data += bytes(links * (16 if wide else 12) * is_c)
    data += b"".join(struct.pack(f"{order}IIBB{2 * is_c}x", 0, firsts[i], 0, len(fans[i])) for i in range(base))
    data += b"".join(itertools.chain(*fans))
    data += b"".join(struct.pack(f"{order}{24 if version == 0x8809 else 12}xi", i) for i in range(base))
    for number, (start, end, is_two_way) in enumerate(connections):
        data += struct.pack(f"{order}7fHBBI", *start, *end, 0.5, base + number, is_two_way, 0xFF, 0)
    return data


def detour_set(tiles, *, order="<", wide=False, version=1, room=6):
    """The tiles are 10 wide, in a row. Their references have 8 bits for the polygon, and then 4 for the tile."""
    data = struct.pack(f"{order}Iii5fii", 0x4D534554, version, len(tiles), 0, 0, 0, 10, 10, 16, 256)
    data += struct.pack(f"{order}i", room) if version == 0x8802 else b""
    entry = "Qi" if version != 1 else "Qi4x" if wide else "Ii"
    references = [1 << 48 | number << 20 if wide else 1 << 12 | number << 8 for number in range(len(tiles))]
    return data + b"".join(
        struct.pack(order + entry, reference, len(tile)) + tile
        for reference, tile in zip(references, tiles, strict=True)
    )


def detour_level(step=0.0, **layout):
    """Two tiles. The first has two polygons side by side, which meet the second's one, and a ledge with a drop."""
    ground = [(0, 0, 0), (0, 0, 4), (10, 0, 4), (10, 0, 0), (0, 0, 8), (10, 0, 8)]
    ledge = [(1, 3, 1), (1, 3, 3), (3, 3, 1)]
    polygons = [([0, 1, 2, 3], [0, 2, EAST, 0], 0), ([1, 4, 5, 2], [0, 0, EAST, 1], 5), ([6, 7, 8], [0, 0, 0], 0)]
    first = detour_tile(0, ground + ledge, polygons, [((1.2, 3, 1.5), (5, 0, 2), False)], **layout)
    east = [(10, step, 0), (10, step, 8), (20, step, 8), (20, step, 0)]
    return [first, detour_tile(1, east, [([0, 1, 2, 3], [WEST, 0, 0, 0], 63)], **layout)]


def godot_mesh(*outlines, key="mesh", more=""):
    """Returns a sub-resource of Godot 4, with polygons whose points have 2 or 3 axes."""
    axes, numbers = len(outlines[0][0]), itertools.count()
    vertices = ", ".join(str(value) for outline in outlines for point in outline for value in point)
    lists = (f"PackedInt32Array({', '.join(str(next(numbers)) for _ in outline)})" for outline in outlines)
    return (
        f'[sub_resource type="Navigation{"Mesh" if axes == 3 else "Polygon"}" id="{key}"]\n'
        f"vertices = PackedVector{axes}Array({vertices})\npolygons = [{', '.join(lists)}]\n{more}\n"
    )


def godot_node(name, kind="", parent=".", header="", **properties):
    header += (f' type="{kind}"' if kind else "") + (f' parent="{parent}"' if parent else "")
    return f'[node name="{name}" {header}]\n' + "".join(f"{key} = {value}\n" for key, value in properties.items())


def godot_scene(*sections):
    return '[gd_scene load_steps=2 format=3 uid="uid://b"]\n\n' + "\n".join(sections)


def godot_binary(vertices, polygons, *, doubles=False, order="<", kind="NavigationMesh"):
    """Returns a binary resource of Godot 4, without its magic number."""

    def whole(*numbers):
        return struct.pack(f"{order}{len(numbers)}I", *numbers)

    def text(word):
        return whole(len(word) + 1) + word.encode() + b"\0"

    data = struct.pack("<II", order == ">", 0) + whole(4, 3, 5) + text(kind) + bytes(8) + whole(3 | 4 * doubles)
    data += bytes(52) + whole(3) + text("metadata/notes") + text("vertices") + text("polygons")
    data += whole(1) + text("Script") + text("res://a.gd") + bytes(8) + whole(1) + text("res://a.res")
    body = text(kind) + whole(3, 0, 26, 1, 5) + text("odd") + whole(31, 1, 0)
    body += whole(1, 35, len(vertices)) + np.array(vertices, f"{order}f{8 if doubles else 4}").tobytes()
    body += whole(2, 30, len(polygons)) + b"".join(whole(32, len(one), *one) for one in polygons)
    return lambda skipped: data + struct.pack(f"{order}Q", skipped + len(data) + 8) + body


def godot_res(*content, mode=None, **layout):
    """With a `mode` of compression, it is in blocks of 256 bytes."""
    data_after = godot_binary(*content, **layout)
    if mode is None:
        return b"RSRC" + data_after(4) + b"RSRC"
    data, pack = data_after(0), zstandard.compress if mode == 2 else zlib.compress
    blocks = [pack(data[start : start + 256]) for start in range(0, len(data) + 1, 256)]
    return b"RSCC" + struct.pack(f"<{3 + len(blocks)}I", mode, 256, len(data), *map(len, blocks)) + b"".join(blocks)


# Three squares in an L. In version 3 a fourth face is not walkable, and a fence parts the first two.
POLYANYA_2 = """mesh
2
8 3
0 0 2 0 -1
1 0 3 0 1 -1
2 0 2 1 -1
0 1 3 0 2 -1
1 1 4 0 1 2 -1
2 1 2 1 -1
0 2 2 2 -1
1 2 2 2 -1
4 0 1 4 3 -1 -1 1 2
4 1 2 5 4 0 -1 -1 -1
4 3 4 7 6 -1 0 -1 -1
"""
POLYANYA_3 = """mesh
3
9 4
0 0
1 0
2 0
0 1
1 1
2 1
0 2
1 2
2 2
0 4 5 6 9 8 -4 -3 0 0
1 4 1 2 5 4 0 0 -3 4
1 4 2 3 6 5 -2 0 0 -1
1 4 4 5 8 7 0 2 -1 0
"""
OBJ = """# A floor and a ramp
mtllib a.mtl
o Floor
v 0 0 0
v 4 0 0
v 4 0 3
v 0 0 3
vt 0 0
vn 0 1 0
usemtl grass
f 1/1/1 4/1/1 3/1/1 2/1/1
v 8 1.5 0
v 8 1.5 3
usemtl mud
s off
f 2//1 3//1 -1//1 -2//1
"""
