import re

import pytest

from pathviz.errors import InputError
from pathviz.formats.files import read_ground
from pathviz.formats.movingai import BenchmarkQuery, read_queries

MAP = "type octile\nheight 2\nwidth 4\nmap\n.GS.\n@OTW\n"


@pytest.mark.parametrize(
    "saved",
    [
        MAP,
        MAP.replace("\n", "\r\n").rstrip(),
        MAP.encode("utf-8-sig"),
        MAP.upper(),
        MAP.lower(),
        MAP.replace("\n", "  \n\n"),
        MAP.replace("height 2\nwidth 4", "width\t4\nheight\t2"),
        f"My map\n\n{MAP}",
    ],
)
def test_maps_in_every_dialect(write, saved):
    assert read_ground(write("a.map", saved)).terrain.tiles.tolist() == [[0, 0, 1, 0], [3, 3, 4, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MAP.replace("height 2", "height 3"), ":4: the header says height 3 and width 4, but 2 rows of 4 follow"),
        (MAP.replace("height 2", "height 99999999"), ":4: the map is 4×99999999 tiles, over the limit"),
        (MAP.replace("width 4", "width four"), ':3: the width is a whole number, not "four"'),
        (MAP.replace("@O", "@?"), ':6: "?" at column 1, row 1'),
        ("", ":1: a Moving AI map starts with"),
    ],
)
def test_bad_maps(write, text, message):
    with pytest.raises(InputError, match=re.escape(f"a.map{message}")):
        read_ground(write("a.map", text))


@pytest.mark.parametrize(
    "saved",
    [
        "version 1\n0\tmaps/a.map\t4\t2\t0\t0\t3\t0\t3\n",
        "version 1.0\r\n\r\n0 a.map 4 2 0 0 3 0 3.00",
        "Version 1\n0\tmy own.map\t4\t2\t0\t0\t3\t0\t3\t\n",
        "version 1;;;;;;;;\n0;a.map;4;2;0;0;3;0;3,0\n",
        "0 a.map 0 0 3 0 3\n",
    ],
)
def test_queries_in_every_dialect(write, saved):
    assert read_queries(write("a.scen", saved), read_ground(write("a.map", MAP))) == [BenchmarkQuery((0, 0), (3, 0), 3)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("0 a.map 4 2 0 0 4 0 3", "tile 4,0 is off the 4×2 map"),
        ("0 a.map 8 8 0 0 3 0 3", "the query is for a map of 8×8, but this one is 4×2"),
        ("0 a.map 4 2 0 0 3", "a query has 9 fields"),
        ("0 a.map 4 2 0 x 3 0 3", 'the start y is a whole number, not "x"'),
    ],
)
def test_bad_queries(write, line, message):
    with pytest.raises(InputError, match=f"a.scen:2: {message}"):
        read_queries(write("a.scen", f"version 1\n{line}"), read_ground(write("a.map", MAP)))
