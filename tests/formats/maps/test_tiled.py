import json
import os
import re
import tracemalloc

import numpy as np
import pytest
from mapping import PACKERS, layer, packed, scenario, tiles, tileset, tmx, with_properties, with_shapes

from pathviz.errors import InputError
from pathviz.formats.files import read_file, read_with_choices
from pathviz.formats.maps import links
from pathviz.formats.maps.links import Links
from pathviz.formats.maps.options import MapOptions
from pathviz.formats.maps.tiled.document import TiledMap
from pathviz.formats.text import read_text

ACROSS, DOWN, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
GIDS = [1, 0, 2 | ACROSS, 0, DOWN, 3]
WALLS = tmx(layer("Walls", [GIDS[:3], GIDS[3:]]))


def with_data(data, attributes="", size='width="3" height="2"'):
    return tmx(f'<layer name="Walls" {size}><data {attributes}>{data}</data></layer>')


def tmj(*layers, **more):
    listed = [{"type": "tilelayer", "name": "Walls", "width": 3, "height": 2} | one for one in layers]
    return json.dumps({"width": 3, "height": 2, "tilewidth": 16, "tileheight": 16, "layers": listed} | more, indent=1)


def objects(body, width=4, height=4, more="", before=""):
    return tmx(f'{before}<objectgroup name="Collision" {more}>{body}</objectgroup>', width, height)


@pytest.mark.parametrize(
    "saved",
    [
        WALLS,
        with_data("".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in GIDS)),
        *(with_data(f"\n {packed(GIDS, kind)}\n", f'encoding="base64" compression="{kind}"') for kind in PACKERS),
        tmj({"data": GIDS}),
        *(tmj({"data": packed(GIDS, kind), "encoding": "base64", "compression": kind}) for kind in PACKERS),
        WALLS.encode("utf-16"),
        WALLS.replace("\n", " \t\r\n\r\n").encode("utf-8-sig"),
        WALLS.replace(",", ";"),
        WALLS.upper().replace("XML VERSION", "xml version"),
        f"Level 1\n\n{WALLS}",
        WALLS.replace("<map", '<!DOCTYPE map SYSTEM "map.dtd">\n<map'),
        tmj({"data": GIDS}).upper().encode("utf-8-sig"),
    ],
)
def test_every_encoding_and_dialect_gives_the_same_map(write, saved):
    assert tiles(write("level", saved)) == "#.# ..#"


LEVEL = tmx(
    tileset(with_properties(0, kind="grass") + with_properties(1, kind="Water", depth="2.0", deep="true"))
    + tileset(with_properties(0, deep="false") + '<tile id="1" type="Tree"/>', first=10)
    + layer("Ground", [[1, 2, 2 | DOWN], [1, 10, 1]])
    + f'<group name="Above">{layer("Props", [[11, 0, 0], [0, 0, 0]])}'
    + '<group name="Roofs"><properties><property name="high" value=""/></properties>'
    + f"{layer('Props', [[0, 0, 0], [0, 0, 2]])}</group></group>"
)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "... ..."),
        ({"layer": ("ground",)}, "### ###"),
        ({"layer": ("Above",)}, "#.. ..#"),
        ({"layer": ("Above/Props",)}, "#.. ..."),
        ({"layer": ("Props",), "ignore_layer": ("Roofs",)}, "#.. ..."),
        ({"layer": ("Roofs",), "invert": True}, "### ##."),
        ({"property": ("DEEP",)}, ".## ..#"),
        ({"property": ("deep=false",)}, "... .#."),
        ({"property": ("kind=water",), "ignore_layer": ("Above",)}, ".## ..."),
        ({"property": ("depth=2", "class=tree")}, "### ..#"),
        ({"property": ("high",)}, "... ..#"),
        ({"blocked": (10.0, 11.0)}, "#.. .#."),
        ({"blocked": ((2.0, 10.0),)}, ".## .##"),
    ],
)
def test_the_user_picks_what_blocks(write, options, expected):
    assert tiles(write("a.tmx", LEVEL), **options) == expected


def test_what_there_is_to_pick_is_offered_and_a_slip_is_caught(write):
    choices = read_with_choices(path := write("a.tmx", LEVEL), accept_guesses=True).choices
    assert choices.layers == ("Ground", "Above/Props", "Above/Roofs/Props")
    assert {"deep", "kind=water", "class=tree"} < set(choices.properties)
    with pytest.raises(InputError, match=r'no layer "Gruond"\. Did you mean "Ground"'):
        tiles(path, layer=("Gruond",))
    with pytest.raises(InputError, match=r'nothing has the property "dep"\. Did you mean "deep"'):
        tiles(path, property=("dep",))
    with pytest.raises(InputError, match='"threshold" does not apply to a Tiled map'):
        tiles(path, threshold=3)


FLOOR = layer("Floor", [[1, 2, 3]])


@pytest.mark.parametrize(
    ("body", "expected", "said"),
    [
        (FLOOR + layer("Collision Layer 2", [[0, 1, 0]], 'visible="0"'), ".#.", 'layer "Collision Layer 2"'),
        (FLOOR + layer("Wall shadows", [[0, 1, 0]]), "...", "Nothing blocks"),
        (FLOOR + layer("walkable", [[0, 1, 0]]), "#.#", 'Open: layer "walkable"'),
        (
            tileset(with_properties(0, collides="true") + with_properties(1, collides="false")) + FLOOR,
            "#..",
            "collides",
        ),
        (tileset(with_properties(0, isWalkable="true") + with_properties(2, isWalkable=0)) + FLOOR, "..#", "able=0"),
        (tileset(with_shapes(1, '<object width="16" height="16"/>')) + FLOOR, ".#.", "collision shapes"),
        ('<objectgroup><object type="wall" x="32" width="16" height="16"/></objectgroup>', "..#", "class=wall"),
    ],
)
def test_with_no_choice_the_maps_own_names_decide_and_it_says_so(write, body, expected, said):
    path = write("a.tmx", tmx(body, 3, 1))
    assert (tiles(path), said in scenario(path).about) == (expected, True)


def test_json_from_before_tiled_1_2(write):
    old = {"firstgid": 1, "tileproperties": {"1": {"solid": True}}, "tiles": {"2": {"type": "wall"}}}
    assert tiles(write("a.json", tmj({"name": "Floor", "data": GIDS}, tilesets=[old]))) == "..# ..#"


def test_a_member_of_a_class_is_a_property(write):
    tile = {"id": 0, "properties": [{"name": "body", "type": "class", "value": {"solid": True}}]}
    assert tiles(write("a.tmj", tmj({"name": "Floor", "data": GIDS}, tilesets=[{"tiles": [tile]}]))) == "#.. ..."


def test_an_infinite_map_is_as_large_as_what_is_drawn(write):
    chunks = [
        {"x": -2, "y": -2, "width": 2, "height": 2, "data": [0, 0, 0, 5]},
        {"x": 2, "y": 0, "width": 2, "height": 2, "data": [5, 0, 0, 0]},
    ]
    box = {"type": "objectgroup", "objects": [{"x": 0, "y": 0, "width": 16, "height": 16}]}
    path = write("a.tmj", tmj({"chunks": chunks}, box, infinite=True, width=99999))
    assert (tiles(path), "its cell (-1, -1)" in scenario(path).about) == ("#... .#.#", True)


@pytest.mark.parametrize(
    ("flips", "expected"),
    [
        (0, "##. ... ..."),
        (ACROSS, ".## ... ..."),
        (DOWN, "... ... ##."),
        (DIAGONAL, "#.. #.. ..."),
        (DIAGONAL | ACROSS, "..# ..# ..."),
        (DIAGONAL | DOWN, "... #.. #.."),
        (DIAGONAL | ACROSS | DOWN | 1 << 28, "... ..# ..#"),
    ],
)
def test_a_flipped_tiles_shapes_flip_with_it(write, flips, expected):
    body = tileset(with_shapes(0, '<object width="10.67" height="5.33"/>')) + layer("Floor", [[1 | flips]])
    assert tiles(write("a.tmx", tmx(body, 1, 1)), subdivide=3) == expected


def test_a_tall_tile_stands_on_its_cell(write):
    tall = tileset(with_shapes(0, '<object x="16" width="16" height="16"/>'), more='tilewidth="32" tileheight="32"')
    assert tiles(write("a.tmx", tmx(tall + layer("Floor", [[0, 0, 1], [1, 0, 0]])))) == ".#. ..."


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<object x="15" y="17" width="34" height="16"/>', ".... .##. .... ...."),
        ('<object x="16" y="30" width="32" height="2"/>', ".... .##. .... ...."),
        ('<object x="32" y="16" width="32" height="16" rotation="90"/>', ".... .#.. .#.. ...."),
        ('<object x="-80" y="48" width="999" height="99"/>', ".... .... .... ####"),
        ('<object x="9" y="9" width="46" height="46"><ellipse/></object>', ".##. #### #### .##."),
        ('<object x="9" y="9" width="46" height="46"/>', "#### #### #### ####"),
        ('<object x="0" y="16" width="64" height="16"><capsule/></object>', ".... #### .... ...."),
        ('<object><polygon points="0,0 64,0 0,64"/></object>', "#### ###. ##.. #..."),
        ('<object x="8" y="8"><polyline points="0,0 48,0 48,32"/></object>', "#### ...# ...# ...."),
        ('<object x="8" y="8"><point/></object><object width="64" height="64"><text>a</text></object>', ".... " * 4),
    ],
)
def test_objects_block_the_tiles_that_they_reach_into(write, body, expected):
    assert tiles(write("a.tmx", objects(body))) == expected.strip()


def test_offsets_add_up_through_groups(write):
    inner = '<objectgroup offsety="16"><object width="16" height="16"/></objectgroup>' + layer("A", [[0, 1, 1]])
    assert tiles(write("a.tmx", tmx(f'<group name="Walls" offsetx="16">{inner}</group>'))) == "..# .#."


def test_tile_objects_and_templates(write, tmp_path):
    (tmp_path / "art").mkdir()
    write("art/trunk.tj", '{"type": "template", "object": {"width": 16, "height": 16}}')
    write(
        "art/trees.tsx",
        tileset(with_shapes(0, '<object template="trunk.tj" y="16"/>'), more='tilewidth="32" tileheight="32"'),
    )
    write("art/tree.tx", '<template><tileset firstgid="7" source="trees.tsx"/><object gid="7"/></template>')
    body = f'<object template="art\\Tree.tx" y="32"/><object gid="{1 | ACROSS}" x="32" y="64" width="32" height="32"/>'
    path = write("a.tmx", objects(body, before='<tileset firstgid="1" source="art/trees.tsx"/>'))
    assert tiles(path, shapes=True) == ".... #... .... ...#"
    assert tiles(path, layer=("Collision",)) == "##.. ##.. ..## ..##"
    read_with_choices(path, touched=(touched := []))
    assert sorted(file.name for file in set(touched)) == ["a.tmx", "tree.tx", "trees.tsx", "trunk.tj"]


def test_an_isometric_map_is_laid_flat(write):
    diamond = '<object><polygon points="16,16 32,24 16,32 0,24"/></object>'
    body = tileset(with_shapes(0, diamond), more='tilewidth="32" tileheight="32"') + layer(
        "Floor", [[0, 0, 0], [1, 0, 0]]
    )
    body += '<objectgroup name="Walls"><object x="16" width="32" height="16"/></objectgroup>'
    assert tiles(write("a.tmx", tmx(body, more='orientation="isometric" tilewidth="32" tileheight="16"'))) == ".## #.."


def test_an_oblique_map_is_laid_flat(write):
    """Objects are stored unskewed. A tile's picture is drawn unskewed too, so a shape that fits its cell is slanted."""
    slanted = '<object><polygon points="-16,0 0,0 16,16 0,16"/></object>'
    body = tileset(with_shapes(0, slanted)) + layer("Floor", [[0, 0, 0], [0, 1, 0]])
    body += '<objectgroup name="Walls"><object x="32" width="16" height="16"/></objectgroup>'
    skewed = 'orientation="oblique" tilewidth="16" tileheight="16" skewx="16"'
    assert tiles(write("a.tmx", tmx(body, more=skewed))) == "..# .#."
    assert tiles(write("a.tmj", tmj({"data": GIDS}, orientation="oblique", skewx=5, skewy=-3))) == "#.# ..#"
    with pytest.raises(InputError, match="cells have no area"):
        tiles(write("a.tmx", tmx(body, more=f'{skewed} skewy="16"')))


ENTITIES = '<!DOCTYPE map [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>\n<map>&b;</map>'
FAR_APART = [{"x": x, "y": 0, "width": 1, "height": 1, "data": [1]} for x in (0, 10**6)]
BAD = {
    'a:3: layer "Walls" is 3×2 cells, but has data for 5': with_data("1,2,3,4,5", 'encoding="csv"'),
    'a:3: the layer\'s data has "-2", which is no gid': with_data("1,-2,3,4,5,6", 'encoding="csv"'),
    "a gid over 4,294,967,295": with_data("1,2,3,4,5," + "9" * 30, 'encoding="csv"'),
    "not valid Base64": with_data("!!", 'encoding="base64"'),
    "zlib data is damaged: it is cut off": with_data(packed(GIDS, "zlib")[:-4], 'encoding="base64" compression="zlib"'),
    'the compression is "lzma"': with_data(packed(GIDS), 'encoding="base64" compression="lzma"'),
    "a:2: the map is 5000×2 tiles, over the limit": tmx("", 5000),
    "a:3: the map is 99999×2 tiles, over the limit": with_data("1", "", 'width="99999" height="2"'),
    "the map is 1000001×1 tiles": tmj({"chunks": FAR_APART}, infinite=True),
    "a:4: this is not valid XML: mismatched tag": tmx("<layer>"),
    "a:1: this XML declares entities": ENTITIES,
    "a:3: this is nested more than 64 deep": tmx("<group>" * 100_000),
    "this JSON is nested too deep": '{"tilewidth": ' + "[" * 100_000,
    "more than 500,000 objects and lists": '{"tilewidth": [' + "[]," * 500_000,
    "more than 1,000 layers": tmx("<objectgroup/>" * 1001),
    'a: in layers[0], "width" should be a number': tmj({"data": GIDS, "width": "wide"}),
    'a:3: the tileset "gone.tsx" is missing': tmx('<tileset source="gone.tsx"/>'),
    'a:3: the tileset "." is not a regular file': tmx('<tileset source="."/>'),
    'should be a Tiled tileset, but it is a "map"': tmx('<tileset source="a"/>'),
    "too many or too large": objects('<object x="-9e7" width="1e8" height="1e8"/>'),
    'the points of a polygon should be like "0,0 8,4"': objects('<object><polygon points="0,0 nan,1 2,2"/></object>'),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_maps(write, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_file(write("a", BAD[message]))


@pytest.mark.parametrize("compression", ["zlib", "gzip", "zstd"])
def test_a_compression_bomb_is_not_unpacked(write, compression):
    path = write(
        "a.tmx", with_data(packed(np.zeros(2**21), compression), f'encoding="base64" compression="{compression}"')
    )
    text = read_text(path)
    tracemalloc.start()
    with pytest.raises(InputError, match="is 3×2 cells, but has data for more"):
        TiledMap(path, text, Links([]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20


def test_a_tileset_that_is_huge_or_a_pipe_is_not_opened(write, tmp_path):
    path = write("a.tmx", tmx('<tileset source="t.tsx"/>'))
    os.truncate(write("t.tsx", ""), links.MOST_BYTES + 1)
    with pytest.raises(InputError, match="over the limit of 128 MB"):
        read_file(path)
    if hasattr(os, "mkfifo"):
        (tmp_path / "t.tsx").unlink()
        os.mkfifo(tmp_path / "t.tsx")
        with pytest.raises(InputError, match="not a regular file"):
            read_file(path)


def real_maps(data):
    return [path for path in sorted((data / "tiled").rglob("*")) if path.suffix == ".tmx" or path.name == "map.json"]


def test_real_maps_have_the_cells_that_their_sources_list(data):
    table = re.findall(r"\| `(.*?)` \| (\d+) x (\d+) \| (.*?) \|", (data / "tiled" / "SOURCES.md").read_text("utf-8"))
    assert len(table) == len(real_maps(data))
    for name, width, height, counts in table:
        path, squares = data / "tiled" / name, MapOptions(as_squares=True)
        content, choices = read_with_choices(path, options=squares, accept_guesses=True)
        if "infinite" not in name:
            assert (content.ground.width, content.ground.height) == (int(width), int(height))
        found = [tiles(path, layer=(one,), as_squares=True).count("#") for one in choices.layers]
        assert found[: len(listed := [*map(int, re.findall(r"\d+", counts))])] == listed, name


def test_real_maps_have_the_gids_that_another_reader_finds(data):
    oracle, compared = pytest.importorskip("pytiled_parser"), 0

    def flattened(layers):
        for one in layers:
            yield from flattened(one.layers) if isinstance(one, oracle.LayerGroup) else [one]

    def filled(x, y, gids):
        return {(x + column, y + row): gid for row, line in enumerate(gids) for column, gid in enumerate(line) if gid}

    for path in (path for path in real_maps(data) if path.name != "tiled_xml.tmx"):
        ours = {one.names[-1]: one.cells for one in TiledMap(path, read_text(path), Links([])).layers if one.cells}
        for one in flattened(oracle.parse_map(path).layers):
            if isinstance(one, oracle.TileLayer) and one.name in ours:
                x, y = (round(offset / 32) for offset in one.offset)
                parts = [(*chunk.coordinates, chunk.data) for chunk in one.chunks or ()] or [(0, 0, one.data)]
                theirs = {at: gid for a, b, gids in parts for at, gid in filled(x + a, y + b, gids).items()}
                assert filled(*ours[one.name][:2], ours[one.name].gids.tolist()) == theirs, path
                compared += 1
    assert compared == 25


def test_real_collision_shapes_agree_with_the_tilesets_own_account_of_its_corners(data):
    path = data / "tiled" / "rs-tiled" / "templates" / "example.tmx"
    corners = np.zeros((19, 2, 2), bool)
    for number, colors in re.findall(r'tileid="(\d+)" wangid="(.*?)"', path.with_name("grass_walls.tsx").read_text()):
        corners[int(number) + 1] = (np.array(colors.split(",")) == "1")[[[7, 1], [5, 3]]]
    gids = TiledMap(path, read_text(path), Links([])).layers[0].cells.gids
    blocked = scenario(path, subdivide=2).ground.terrain.tiles > 0
    assert (blocked == corners[gids].transpose(0, 2, 1, 3).reshape(200, 200)).all()
