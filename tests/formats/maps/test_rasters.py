import re
import struct
import zlib

import numpy as np
import pytest
from mapping import ROS, levels, npy, picture, scenario, tiles

from pathviz.errors import InputError
from pathviz.formats.files import read_file

GREYS = np.array([[255, 0, 255], [200, 255, 60]])
GRID = "0,1,0,0\n0,0,1,1\n1,0,0,0\n0,0,0,0\n"
GRID_TILES = ".#.. ..## #... ...."


@pytest.mark.parametrize(
    "saved",
    [
        *(picture(GREYS, mode=mode) for mode in ("L", "RGB", "RGBA", "P", "LA")),
        picture(GREYS > 127, dtype=bool),
        picture(GREYS > 127),
        picture(GREYS * 257, dtype=np.uint16),
        picture(GREYS, "BMP"),
        picture(GREYS, "PPM"),
        picture(GREYS * 257, "PPM", np.uint16),
        "P2\r\n# made by hand\r\n3 2\r\n15\r\n15 0 15\r\n12 15 3\r\n".encode("utf-8-sig"),
        picture(np.dstack([GREYS * 0, 255 * (GREYS < 128)])),
        picture(np.dstack([GREYS * 0 + 255, 255 * (GREYS > 127)])),
    ],
    ids=range(14),
)
def test_dark_pixels_block_in_every_kind_of_picture(write, saved):
    assert tiles(write("mask.pgm", saved)) == ".#. ..#"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"threshold": 201}, ".#. #.#"),
        ({"threshold": 60}, ".#. ..."),
        ({"invert": True}, "#.# ##."),
        ({"blocked": (200.0,)}, "... #.."),
        ({"coarsen": 2, "threshold": 10}, "#."),
    ],
)
def test_the_user_picks_which_pixels_block(write, options, expected):
    assert tiles(write("mask.png", picture(GREYS)), **options) == expected


def test_a_heightmap_is_known_by_its_shading_or_an_option(write):
    ramp = [[40, 60, 130, 220]]
    assert levels(write("a.png", picture(ramp)), heightmap=True) == "0149"
    assert tiles(write("a.png", picture(ramp))) == tiles(write("height.png", picture(ramp))) == "##.."
    assert levels(write("a.png", picture([range(30000, 55000, 1250)], dtype=np.uint16))) == "00112233445566778899"
    assert levels(write("a.npy", npy([[-3.5, 1.5, 5.5]])), invert=True) == "940"
    assert levels(write("dem.csv", "1,2,3"), heightmap=True) == "123"
    assert tiles(write("a.png", picture(ramp)), sea_level=100) == "~~.."
    assert levels(write("a.npy", npy([[0, 20, 90]] * 2)), heightmap=True, coarsen=2) == "19"
    assert tiles(write("a.npy", npy([[np.nan, 2.5, 7]]))) == "#.."


def png_of_size(width, height):
    whole = picture([[0]])
    header = b"IHDR" + struct.pack(">II", width, height) + whole[24:29]
    return whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:]


BAD = {
    "the map is 5000×1 tiles, over the limit of 4096×4096. With --coarsen 2": ("a.png", png_of_size(5000, 1)),
    "this is 10000×10000, over the limit of 8192×8192": ("a.png", png_of_size(10_000, 10_000)),
    "the picture is over the limit": ("a.png", png_of_size(10**6, 10**6)),
    "the picture is damaged": ("a.png", picture(np.arange(2500).reshape(50, 50) ** 2 % 251)[:200]),
    "this is no PNG": ("a.png", "text"),
    "Python objects": ("a.npy", npy(np.array([[{}]]))),
    "the array holds complex128": ("a.npy", npy([[1j]])),
    "the shape (2, 2, 3)": ("a.npy", npy(np.zeros((2, 2, 3)))),
    "it is cut off": ("a.npy", npy(np.zeros((9, 9))).replace(b"(9, 9), }      ", b"(9999, 9999), }")),
    "the map is 3×0": ("a.npy", npy(np.zeros((0, 3)))),
    "a.csv:3: this row has 3 cells, but the one on line 1 has 4": ("a.csv", GRID.replace("1,0,0,0", "1,0,0")),
    'a.csv:1: cell 1 is "#REF!", and should be a number': ("a.csv", "#REF!" + GRID[1:]),
    "a.csv:2: cell 2 is empty": ("a.csv", GRID.replace("0,0,1,1", "0,,1,1")),
    "a.csv:2: cell 1 is empty": ("a.csv", "A,B,C\n,0,1\n1,0,0"),
    'a.csv:1: this is a table with the columns "x", "y"': ("a.csv", "x,y\n1,2\n3,4"),
    "a.csv:8225: the grid is over the limit": ("a.csv", "0,1\n" * 100_000),
    "a.csv:1: the grid is over the limit": ("a.csv", "0," * 10**6),
    "there is no grid of numbers here": ("a.csv", ""),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_pictures_and_grids(write, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_file(write(*BAD[message]))


def labelled(corner, first):
    rows = [f"{number},{row}" for number, row in enumerate(GRID.split(), first)]
    return "\n".join([",".join([corner, *map(str, range(first, first + 4))]), *rows])


@pytest.mark.parametrize(
    "saved",
    [
        *(GRID.replace(",", separator) for separator in (",", ";", "\t", " ", "|", ", ", " ,\t", "", "   ")),
        GRID.replace("\n", ", \r\n\r\n").encode("utf-8-sig"),
        GRID.encode("utf-16"),
        re.sub(r"\d", r'"\g<0>"', GRID),
        re.sub(r"\d", r"\g<0>,0", GRID.replace(",", ";")),
        re.sub(r"\d", r"\g<0>.000e+00", GRID),
        GRID.replace("0", "FALSE").replace("1", "True"),
        GRID.replace("0", ".").replace("1", "#"),
        f"Level 1, the keep\n,,,\n{GRID},,,\n",
        f"Height and width\n{GRID}",
        f"sep=,\n# 4,4\nA,B,C,D\n{GRID}",
        f"0,1,2,3\n{GRID}",
        labelled("", 0),
        labelled("y/x", 1),
        GRID.replace("1", "37").replace("0", "-1"),
        GRID.replace("1", "5").replace("0", "1"),
    ],
)
def test_a_csv_grid_in_every_dialect(write, saved):
    assert tiles(write("a.CSV", saved)) == GRID_TILES


def test_a_grid_in_a_text_file_needs_no_suffix(write):
    assert tiles(write("a.txt", GRID.replace(",", " "))) == GRID_TILES


def test_fractions_are_chances_of_being_blocked(write):
    assert tiles(write("a.csv", "0.2,0.9,0.5\n0.49,0,1")) == ".## ..#"


def test_a_first_row_of_tile_ids_is_not_taken_for_labels(write):
    assert tiles(write("a.csv", "0,1,2,3\n4,5,6,7\n8,9,-1,-1")) == "#### #### ##.."


@pytest.mark.parametrize("dtype", [bool, np.uint8, ">i4", np.float16, np.float64])
def test_arrays_of_every_type_and_order(write, dtype):
    values = np.array([row.split(",") for row in GRID.split()], int).astype(dtype)
    for array in (values, np.asfortranarray(values), values[..., None]):
        assert tiles(write("grid", npy(array))) == GRID_TILES


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "#..##"),
        ({"unknown": "open"}, "...##"),
        ({"threshold": 10}, "#.###"),
        ({"blocked": (0.0, 70.0)}, ".#.#."),
        ({"invert": True}, "###.."),
    ],
)
def test_the_user_picks_which_values_block(write, options, expected):
    assert tiles(write("a.npy", npy([[-1, 0, 30, 70, 100]])), **options) == expected


@pytest.fixture
def ros(write):
    write("m.pgm", picture([[254, 205, 0, 50]], "PPM"))
    return lambda text: write("m.yaml", text)


@pytest.mark.parametrize(
    "saved",
    [
        ROS,
        ROS.replace("\n", " \t\r\n\r\n").encode("utf-8-sig"),
        ROS.upper(),
        f"The second floor\n\n{ROS}mode: Trinary\nelevation: none",
        ROS.replace("m.pgm", "/home/robot/maps/m.pgm").replace("negate: 0", "negate: false"),
        "{" + ROS.strip().replace("\n", ", ") + "}",
    ],
)
def test_a_ros_map_in_every_dialect(ros, saved):
    assert (tiles(ros(saved)), tiles(ros(saved), unknown="open")) == (".###", "..##")


def test_a_ros_maps_own_settings_count(ros, write):
    assert tiles(ros(ROS.replace("0.196", "0.25"))) == "..##"
    assert tiles(ros(ROS.replace("negate: 0", "negate: 1")), unknown="open") == "##.."
    assert tiles(ros(ROS + "mode: scale")) == "..##"
    assert (tiles(ros(ROS + "mode: raw")), tiles(ros(ROS + "mode: raw"), unknown="open")) == ("##..", "....")
    assert "0.1 m a tile" in scenario(ros(ROS), coarsen=2).about
    write("m.pgm", picture([[[255, 255], [255, 0]]]))
    assert tiles(ros(ROS + "mode: scale")) == ".#"


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}, *a{i}]\n" for i in range(40))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("m.pgm", "gone.pgm", ':1: the image "gone.pgm" is missing'),
        ("m.pgm", ".", ':1: the image "." is not a regular file'),
        ("m.pgm", "m.yaml", ":1: in its image"),
        ("free_thresh", "free_tresh", ':1: a ROS map needs "free_thresh"'),
        ("0.196", "0,196", ':6: free_thresh should be a number from 0 to 1, not "0,196"'),
        ("0.196", "0.9", ":6: free_thresh, 0.9, is above occupied_thresh"),
        ("negate: 0", "negate: 2", ":4: negate should be true or false"),
        ("negate: 0\n", ALIASES, ":13: the file holds more than 1,000,000 values"),
    ],
    ids=range(8),
)
def test_bad_ros_maps(ros, old, new, message):
    with pytest.raises(InputError, match=re.escape(f"m.yaml{message}")):
        read_file(ros(ROS.replace(old, new)))


@pytest.mark.parametrize(
    ("name", "size", "free", "unknown"), [("tb3_sandbox", (384, 384), 7903, 138683), ("depot", (307, 604), 179481, 0)]
)
def test_real_ros_maps(data, name, size, free, unknown):
    path = data / "ros" / f"{name}.yaml"
    assert scenario(path).ground.terrain.tiles.shape == size
    assert (tiles(path).count("."), tiles(path, unknown="open").count(".")) == (free, free + unknown)
