"""The same choices by flags and in a scenario file."""

import re
import shlex

import pytest
from mapping import ROS, layer, levels, npy, picture, tiles, tmx

from pathviz.errors import InputError
from pathviz.formats.files import read_with_choices
from pathviz.formats.maps.options import OPTIONS, MapOptions

LEVEL = tmx(layer("Rocks", [[0, 1, 0], [0, 0, 0]]) + layer("Tall trees", [[0, 0, 0], [1, 0, 1]]))


@pytest.fixture
def maps(write):
    write("m.pgm", picture([[255, 0, 255], [255] * 3], "PPM"))
    return [
        write("a.tmx", LEVEL.replace("Rocks", "Walls")),
        write("a.png", picture([[255, 0, 255], [255] * 3])),
        write("a.yaml", ROS),
        write("a.csv", "0,1,0\n0,0,0"),
        write("a.npy", npy([[0, 1, 0], [0, 0, 0]])),
        write("a.grid", "type octile\nheight 2\nwidth 3\nmap\n.@.\n..."),
    ]


def test_every_kind_of_map_works_in_commands_and_in_a_scenario(maps, write, pathviz, kernels):
    for path in maps:
        facts = pathviz("info", path, "--json")[1]
        assert [facts[key] for key in ("kind", "width", "height", "passable")] == ["map", 3, 2, 5]
        assert pathviz("path", path, "--from", "0,0", "--to", "2,0", "--json")[1]["lengths"] == [4]
        assert pathviz("chokepoints", path)[0] == 0
        assert tiles(write("s.yaml", f"map: {path.name}")) == ".#. ..."


def test_an_output_never_replaces_a_map(maps, write, pathviz):
    path = write("s.yaml", "map: a.csv\nheights: a.png")
    for words in (
        ("render", maps[1], "-o", maps[1]),
        ("render", path, "-o", maps[1]),
        ("chokepoints", path, "--csv", maps[3]),
    ):
        status, text = pathviz(*words)
        assert (status, "is reading this file" in text) == (2, True)


def test_flags_choose_and_the_choice_is_told(write, pathviz, kernels):
    path = write("a.tmx", LEVEL)
    assert pathviz("info", path, "--json")[1]["layers"] == ["Rocks", "Tall trees"]
    assert pathviz("info", path, "--layer", "rocks", "--layer", "tall trees", "--json")[1]["passable"] == 3
    text = pathviz("path", path, "--layer", "rocks", "--from", "0,0", "--to", "2,0")[1]
    assert ("length 4.0" in text, 'Blocked: layer "Rocks"' in text) == (True, True)
    status, text = pathviz("info", "maze", "--invert")
    assert (status, '"invert" does not apply to a scenario with rows' in text) == (2, True)


def test_options_written_as_flags_read_back(write, pathviz):
    path = write("a.tmx", LEVEL)
    options = MapOptions(layer=("Tall trees",), shapes=False, blocked=(7.0, (9.0, 83.0)), invert=True, subdivide=2)
    told = pathviz("info", path, *shlex.split(options.as_flags()), "--json")[1]["read_as"]
    assert told == read_with_choices(path, options=options).choices.summary
    assert list(vars(options)) == list(OPTIONS)


def test_a_scenario_chooses_and_the_command_line_wins(write):
    write("a.tmx", LEVEL)
    path = write("s.yaml", "map: {file: a.tmx, layer: [Tall trees], invert: yes}")
    assert (tiles(path), tiles(path, layer=("Rocks",)), tiles(path, invert=False)) == ("### .#.", "#.# ###", "... #.#")
    assert read_with_choices(path).choices.taken.layer == ("Tall trees",)


def test_a_scenarios_heights_may_be_a_file_of_the_same_shape(write):
    write("hills.png", picture([[0, 85, 255], [0, 0, 0]]))
    write("fine.png", picture([[0] * 4 + [255] * 2] * 4))
    write("digits.txt", "012\n345")
    assert levels(write("s.yaml", "map: [..., ...]\nheights: hills.png")) == "039 000"
    assert levels(write("s.yaml", "map: [..., ...]\nheights: {file: hills.png, invert: true}")) == "960 999"
    assert levels(write("s.yaml", "map: [..., ...]\nheights: fine.png")) == "018 018"
    assert levels(write("s.yaml", "map: [..., ...]\nheights: digits.txt")) == "012 345"
    with pytest.raises(InputError, match=":2: the heights are 6×4, but the map is 7×1, which is another shape"):
        levels(write("s.yaml", "map: .......\nheights: fine.png"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("map:\n  file: a.tmx\n  layers: Rocks", ':3: the map has the unknown key "layers". Did you mean "layer"?'),
        ("map:\n  file: a.tmx\n  subdivide: 99", ':3: subdivide should be a whole number from 1 to 16, not "99"'),
        ("map: {layer: Rocks}", ':1: the map needs "file"'),
        ("map: {file: a.tmx, layer: Rock}", ":1: in its map: "),
        ("map: a.tmx\nheights: gone.png", ':2: there is no heights file "gone.png"'),
        ("map: ../", ':1: in its map: the map file "../" is not a regular file'),
        (
            "My level\nmap: a.tmx",
            ":2: this is not valid YAML: mapping values are not allowed in this context. If line 1",
        ),
    ],
)
def test_bad_choices_in_a_scenario(write, text, message):
    write("a.tmx", LEVEL)
    with pytest.raises(InputError, match=re.escape(f"s.yaml{message}")):
        tiles(write("s.yaml", text))
