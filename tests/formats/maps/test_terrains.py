"""Choosing the walls of a Tiled map by its terrains."""

import json
import re

import numpy as np
import pytest
from mapping import layer, scenario, tiles, tileset, tmx

from pathviz.errors import InputError
from pathviz.formats.files import read_file

# Tile 0 is all grass, tile 1 all water, and tile 2 has water in its top right corner.
WANG_IDS = [[0, 1, 0, 1, 0, 1, 0, 1], [0, 2, 0, 2, 0, 2, 0, 2], [0, 2, 0, 1, 0, 1, 0, 1]]
CORNERS = [[0, 0, 0, 0], [1, 1, 1, 1], [0, 1, -1, 0]]
NAMES = [{"name": "Grass"}, {"name": "Water"}]
ACROSS, DOWN, DIAGONAL = 1 << 31, 1 << 30, 1 << 29


def wang_set(ids, tag="wangcolor", name="Water", more=""):
    colors = f'<{tag} name="Grass"/><{tag} name="{name}">{more}</{tag}>'
    listed = "".join(f'<wangtile tileid="{number}" wangid="{one}"/>' for number, one in enumerate(ids))
    return f'<wangsets><wangset name="Water">{colors}{listed}</wangset></wangsets>'


def as_xml(body, gids=(5, 6, 7)):
    return tmx(tileset(body, first=5) + layer("Ground", [gids]), len(gids), 1)


def as_json(**fields):
    ground = {"type": "tilelayer", "name": "Ground", "width": 3, "height": 1, "data": [5, 6, 7]}
    size = {"width": 3, "height": 1, "tilewidth": 16, "tileheight": 16}
    return json.dumps(size | {"layers": [ground], "tilesets": [{"firstgid": 5, **fields}]})


IDS = [",".join(map(str, one)) for one in WANG_IDS]
WANG_TILES = [{"tileid": number, "wangid": one} for number, one in enumerate(WANG_IDS)]
SAVED = {
    "XML": as_xml(wang_set(IDS)),
    "XML of Tiled 1.4": as_xml(wang_set(["0x10101010", "0x20202020", "0x10101020"], "wangcornercolor")),
    "XML with terrain types": as_xml(
        '<terraintypes><terrain name="Grass"/><terrain name="Water"/></terraintypes>'
        '<tile id="0" terrain="0,0,0,0"/><tile id="1" terrain="1,1,1,1"/><tile id="2" terrain="0,1,,0"/>'
    ),
    "JSON": as_json(wangsets=[{"name": "Water", "colors": NAMES, "wangtiles": WANG_TILES}]),
    "JSON of Tiled 1.4": as_json(wangsets=[{"name": "Water", "cornercolors": NAMES, "wangtiles": WANG_TILES}]),
    "JSON with terrain types": as_json(
        terrains=NAMES, tiles=[{"id": number, "terrain": one} for number, one in enumerate(CORNERS)]
    ),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_terrain_blocks_the_part_of_a_cell_that_it_covers(write, how):
    path = write("level", SAVED[how])
    assert tiles(path, terrain=("water",)) == ".##"
    assert tiles(path, terrain=("water",), subdivide=2) == "..##.# ..##.."
    assert tiles(write("s.yaml", "map: {file: level, terrain: Water}")) == ".##"
    with pytest.raises(InputError, match=r"--terrain \S*Water if that terrain blocks"):
        read_file(path)


def test_a_flipped_tiles_terrain_flips_with_it(write):
    path = write("a.tmx", as_xml(wang_set(IDS), (7 | ACROSS, 7 | DOWN, 7 | DIAGONAL)))
    assert tiles(path, terrain=("Water",), subdivide=2) == "#..... ...##."


def test_a_terrain_on_edges_is_a_line_through_the_middle(write):
    path = write("a.tmx", as_xml(wang_set(["2,0,2,0,0,0,0,0"]), (5,)))
    assert tiles(path, terrain=("Water",), subdivide=3) == ".#. .## ..."


def test_a_terrain_that_is_named_or_marked_as_a_wall_needs_no_option(write):
    solid = '<properties><property name="solid" value="true"/></properties>'
    for body in (wang_set(IDS, name="Wall"), wang_set(IDS, more=solid)):
        assert (read_file(write("a.tmx", as_xml(body))).ground.terrain.tiles > 0).tolist() == [[False, True, True]]


def test_a_terrain_named_wall_blocks_beside_a_layer_of_obstacles(write):
    layers = layer("Ground", [(5, 5, 6)]) + layer("Obstacles", [(5, 0, 0)])
    assert tiles(write("a.tmx", tmx(tileset(wang_set(IDS, name="Wall"), first=5) + layers, 3, 1))) == "#.#"


@pytest.mark.parametrize(
    ("ids", "name", "message"),
    [
        (IDS, "Lava", 'there is no terrain "Lava"'),
        (["1,2"], "Water", 'a.tmx:3: "wangid" should be 8 whole numbers, not "1,2"'),
        (["0,3,0,1,0,1,0,1"], "Water", "a.tmx:3: this tile has terrain number 3, but its set has only 2"),
    ],
)
def test_bad_terrains(write, ids, name, message):
    with pytest.raises(InputError, match=re.escape(message)):
        tiles(write("a.tmx", as_xml(wang_set(ids))), terrain=(name,))


def test_a_real_terrain_set_agrees_with_its_tiles_collision_shapes(data):
    path = data / "tiled" / "rs-tiled" / "templates" / "example.tmx"
    name = re.search(r'<wangcolor name="(.*?)"', path.with_name("grass_walls.tsx").read_text())[1]
    by_terrain, by_shapes = scenario(path, terrain=(name,), subdivide=2), scenario(path, shapes=True, subdivide=2)
    assert np.array_equal(by_terrain.ground.terrain.tiles, by_shapes.ground.terrain.tiles)
