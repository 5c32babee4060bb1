"""Whatever is done to a file, it opens or is refused by name. Shapes are checked against plain geometry."""

import json
import os
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mapping import ROS, layer, npy, packed, picture, scenario, tileset, tmx, with_properties, with_shapes

from pathviz.errors import InputError
from pathviz.formats.maps.tiled.coverage import MARGIN, ShapeRasteriser
from pathviz.formats.maps.tiled.outlines import Outline

EXAMPLES = int(os.environ.get("PATHVIZ_FUZZ_EXAMPLES", "100"))
SHAPES = '<object x="1" y="2" width="9" height="9" rotation="30"><ellipse/></object><object template="t.tx"/>'
TERRAINS = (
    '<terraintypes><terrain name="a"/></terraintypes><tile id="2" terrain="0,,0,"/><wangsets><wangset name="b">'
    '<wangcolor name="c" class="wall"/><wangtile tileid="0" wangid="0,1,0,1,0,0,0,0"/></wangset></wangsets>'
)
TMX = tmx(
    tileset(
        '<grid orientation="isometric" width="8" height="4"/>'
        + with_properties(0, solid=1)
        + with_shapes(1, SHAPES)
        + TERRAINS
    )
    + '<tileset firstgid="9" source="t.tsx"/>'
    + layer("Floor", [[1, 2, 9], [0, 2147483650, 0]], 'offsetx="3"')
    + '<group name="Walls"><layer name="a"><data encoding="base64" compression="zlib">'
    + f'<chunk x="-1" y="0" width="2" height="1">{packed([1, 2], "zlib")}</chunk></data></layer>'
    + '<objectgroup><object gid="2" x="4" y="20" width="8" height="8"/><object template="t.tx" x="2"/>'
    + '<object><polygon points="0,0 9,1 4,30"/></object></objectgroup></group>',
    more='orientation="orthogonal" infinite="1" tilewidth="16" tileheight="16"',
)
TILE = {
    "id": 1,
    "properties": [{"name": "solid", "value": True}],
    "objectgroup": {"objects": [{"width": 4, "height": 9}]},
}
THINGS = [{"gid": 2, "x": 3}, {"polyline": [{"x": 0, "y": 0}, {"x": 9, "y": 30}]}, {"template": "t.tx"}]
LAYERS = [
    {"type": "tilelayer", "name": "Floor", "width": 2, "height": 1, "data": [1, 2]},
    {
        "type": "tilelayer",
        "width": 1,
        "height": 1,
        "data": packed([2], "zstd"),
        "encoding": "base64",
        "compression": "zstd",
    },
    {"type": "group", "name": "Walls", "layers": [{"type": "objectgroup", "objects": THINGS}]},
]
TMJ = {"width": 2, "height": 2, "tilewidth": 8, "tileheight": 8, "orientation": "isometric", "layers": LAYERS}
TMJ["tilesets"] = [{"firstgid": 1, "tiles": [TILE]}, {"firstgid": 5, "tileproperties": {"0": {"wall": ""}}}]
SAMPLES = {
    "a.tmx": TMX.encode(),
    "a.tmj": json.dumps(TMJ).encode(),
    "a.csv": b'Title\n,0,1,2\n0,0,"1",0.5\n1,0,0,1\n',
    "dem.csv": b"1.5;20\n-3;nan\n",
    "a.yaml": f"{ROS}mode: scale\n".encode(),
    "a.scen": b"version 1\n0\tm.map\t2\t1\t0\t0\t1\t0\t1\n0 m.map 2 1 1 0 0 0 1.0\n",
    "s.yaml": b"map: {file: m.pgm, threshold: 9, coarsen: 1}\nheights: {file: m.pgm, invert: true}\n",
    "a.npy": npy(np.eye(3, dtype=np.float32)),
    "a.png": picture(np.eye(3) * 255, mode="P"),
    "a.pgm": b"P2\n2 2\n255\n0 255\n9 9\n",
}
SLIPS = [
    *(
        "",
        "0",
        "-1",
        "1e999",
        "1e308",
        "-1e308",
        "1e-320",
        "nan",
        "99999999",
        "4294967296",
        "9" * 5000,
        "0.5",
        "x",
        "²",
    ),
    *("[]", "{}", "[[]]", "[{}]", "null", "true", '""', '"\\ud800"', '"\\u0000"', "&#0;", "\n", ",", '"', "<a/>"),
    *("data", "tile", "properties", "layers", "chunks", "object", "tileset", "polygon", "hexagonal", "t.tx", "t.tsx"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    (folder / "m.pgm").write_bytes(picture([[0, 255]], "PPM"))
    (folder / "m.map").write_text("type octile\nheight 1\nwidth 2\nmap\n..")
    (folder / "t.tx").write_text('<template><tileset source="t.tsx"/><object gid="1" width="4" height="4"/></template>')
    (folder / "t.tsx").write_text(tileset(with_shapes(0, SHAPES)))
    return folder


def outcome(path, content):
    path.write_bytes(content)
    try:
        return scenario(path).ground.width > 0
    except InputError as error:
        return str(error)


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_are_sound(folder, name):
    assert outcome(folder / name, SAMPLES[name]) is True


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning:pathviz")
@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=EXAMPLES)
@given(st.randoms(use_true_random=True))
def test_damage_gives_a_map_or_a_message(folder, name, random):
    content = SAMPLES[name]
    for _ in range(random.choice([1, 1, 2, 3])):
        pattern = random.choice([rb"[\w.-]+", rb"[0-9.]+", rb'"[^"]*"|\[[^][]*\]|\{[^{}]*\}|<[^<>]*/>', rb"(?s)."])
        start, end = random.choice([found.span() for found in re.finditer(pattern, content)] or [(0, 0)])
        slip = random.choice([*(slip.encode() for slip in SLIPS), content[start:end] * 2, *[random.randbytes(1)] * 4])
        content = content[:start] + slip + content[end:] * (random.random() < 0.97)
    result = outcome(folder / name, content)
    assert result is True or (name in result and result.isprintable() and len(result) < 2000), content


@settings(max_examples=EXAMPLES)
@given(st.tuples(*[st.floats(-2, 8)] * 2), st.tuples(*[st.floats(0.6, 6)] * 2), st.floats(0, 6.3))
def test_a_turned_box_blocks_the_tiles_that_it_reaches_into(folder, centre, size, angle):
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    corners = (np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * size / 2) @ turn.T + centre
    patch, blocked = ShapeRasteriser(folder).of(Outline(corners), (0, 0, 6, 6)), np.zeros((6, 6), bool)
    blocked[patch.y : patch.y + patch.mask.shape[0], patch.x : patch.x + patch.mask.shape[1]] = patch.mask

    def reached(margin):
        steps = (np.arange(6)[:, None] + np.linspace(margin, 1 - margin, 16)).ravel()
        points = (np.dstack(np.meshgrid(steps, steps)) - centre) @ turn
        return (np.abs(points) <= np.array(size) / 2).all(axis=2).reshape(6, 16, 6, 16).any(axis=(1, 3))

    assert (reached(MARGIN + 0.06) <= blocked).all()
    assert (blocked <= reached(MARGIN - 0.06)).all()
