import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playing import played

from pathviz import limits, resources
from pathviz.errors import InputError
from pathviz.formats.files import read_file

STORED = Path(__file__).with_name("stored") / "scenario-1.yaml"
TEXT = STORED.read_text()


def essence(scenario):
    terrain = scenario.ground.terrain
    actions = [(command.time, command.action) for command in scenario.commands]
    return (
        terrain.tiles.tolist(),
        terrain.heights.tolist(),
        actions,
        scenario.params,
        scenario.about,
        len(scenario.expectations),
    )


def test_format_1_opens_whole():
    scenario = read_file(STORED)
    assert (scenario.preset, scenario.seed, scenario.tick_rate, scenario.duration) == ("de", 7, 10, 60)
    assert (scenario.params, len(scenario.commands), len(scenario.expectations)) == (
        {"look_ahead": 2, "pushing": 1},
        11,
        7,
    )
    assert (scenario.ground.terrain.heights[2, 5], scenario.unit_types["villager"].small_radius) == (0.5, 0.2)
    assert [verdict.holds for verdict in played(scenario).verdicts[:6]] == [True] * 6


@pytest.mark.parametrize(
    "path",
    [path for folder in ("maps", "torture_tests") for path in resources.shipped(folder).glob("*.yaml")],
    ids=lambda path: path.stem,
)
def test_every_shipped_file_opens_and_says_what_it_is_about(path):
    assert read_file(path).about


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-16-le"),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", " \t\n"),
        TEXT.replace("\n  ", "\n\t"),
        f"---\n# caf\xe9\n{TEXT}\n\n...\n".encode("cp1252"),
    ],
    ids=["bom", "utf-16", "utf-16-bare", "crlf", "cr", "trailing", "tabs", "latin"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(write, saved):
    assert essence(read_file(write("saved.yaml", saved))) == essence(read_file(STORED))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "type: cavalry",
            "type: cavalery",
            ':29: the type of group "scout" is "cavalery", which is unknown. Did you mean "cavalry"?',
        ),
        ("duration:", "durration:", ':40: the scenario has the unknown key "durration". Did you mean "duration"?'),
        ("format: 1", "format: 2", ":1: this is format 2, from a newer pathviz"),
        (",~T#", ",~X#", ':7: "X" at column 10, row 3 is not one of the tiles'),
        (",~T#", ",~#", ":7: this row has 11 tiles, but the first has 12"),
        ("  000012210000\n", "", ":10: the heights are 12×4, but the map is 12×5"),
        ("speed: 0.9", "speed: 41", ':21: the speed of unit type "cart" should be a number from 0.01 to 40, not "41"'),
        ("radius: 0.7", "radius: .nan", ':21: the radius of unit type "cart" should be a number from 0.01 to 4'),
        ("count: 3", "count: 50001", ':28: the count of group "workers" should be a whole number from 1 to 50,000'),
        ("count: 3", "count: 50000", ":29: this makes 50,001 units, over the limit"),
        ("move: [7.5, 3.5]", "move: [70, 3.5]", ":34: the goal, [70, 3.5], is off the 12×5 map"),
        ("[mine, mill]", "[mine, mil]", ':32: the building is "mil", which is unknown. Did you mean "mill"?'),
        ("hold: true", "hold: true, stop: true", ':33: a script entry has both "hold" and "stop"'),
        ("1, 1], by: 15", "1, 1]", ':42: "reach" needs "by"'),
        ("look_ahead: 2", "lookahead: 2", ':19: there is no parameter "lookahead". Did you mean "look_ahead"?'),
        ("  raft: {type", "  scout: {type", ':30: "scout" is given twice; the first is on line 29'),
        ("mine: [1, 1, 1, 1]", "mine: [1, 1, 1.5, 1]", ':25: building "mine" should cover whole tiles'),
        ("map: |", "map:", ":3: the map is empty"),
        ("move: [7.5, 3.5]", "move: (7.5, 3.5)", ":34: a script entry has round brackets"),
        ("seed: 7", "seed: [7", ":19: this is not valid YAML"),
        ("seed: 7", "seed: !!python/object/apply:os.getpid []", ":18: the tag"),
        ("seed: 7", "seed: " + "[" * 50 + "]" * 50, ":18: this is nested more than 20 deep"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_names_the_file_the_line_and_the_cause(write, old, new, message):
    assert old in TEXT
    with pytest.raises(InputError, match=re.escape(f"bad.yaml{message}")):
        read_file(write("bad.yaml", TEXT.replace(old, new)))


def test_aliases_work_but_cannot_multiply_without_limit(write):
    shared = "map: ....\ngroups:\n  no: &a {type: villager, at: [[0.5, 0.5]]}\n  1: {<<: *a, at: [[2.5, 0.5]]}"
    assert [(spawn.group, spawn.type.name) for spawn in read_file(write("a.yaml", shared)).spawns] == [
        ("no", "villager"),
        ("1", "villager"),
    ]
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}, *a{i}]\n" for i in range(40))
    with pytest.raises(InputError, match="more than 1,000,000 values"):
        read_file(write("bomb.yaml", bomb))


def test_a_map_may_be_another_file_of_any_kind(write):
    write("a.map", "type octile\nheight 1\nwidth 3\nmap\n.@.")
    write("b.txt", ".#.\n")
    write("c.yaml", "map: a.map")
    for name in ("a.map", "b.txt", "c.yaml"):
        assert read_file(write("s.yaml", f"map: {name}")).ground.terrain.tiles.tolist() == [[0, 3, 0]]
    with pytest.raises(InputError, match="name each other"):
        read_file(write("s.yaml", "map: s.yaml"))
    with pytest.raises(InputError, match=r's\.yaml:1: there is no map file "gone\.map"'):
        read_file(write("s.yaml", "map: gone.map"))


def test_a_map_over_the_limit_is_refused(write):
    with pytest.raises(InputError, match="4097×1 tiles, over the limit"):
        read_file(write("wide.yaml", "map: |\n  " + "." * (limits.MAP_SIDE + 1)))


@settings(max_examples=400)
@given(
    st.sampled_from(list(re.finditer(r"[\w.]+|\[.*?\]|\{.*\}", TEXT))),
    st.sampled_from(["", "[]", "{}", "-1", "1e999", "x", "[[]]", "~", "*a", "²", "\x07", "{a: b}"]),
)
def test_no_slip_of_the_pen_gives_a_traceback(tmp_path_factory, word, slip):
    path = tmp_path_factory.getbasetemp() / "slip.yaml"
    path.write_text(TEXT[: word.start()] + slip + TEXT[word.end() :], "utf-8")
    try:
        result = read_file(path).name
    except InputError as error:
        result = str(error)
    assert "slip" in result
