import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from pathviz.formats.files import read_ground
from pathviz.formats.movingai import read_queries
from pathviz.world.ground import Domain

pytestmark = pytest.mark.usefixtures("kernels")
WALLED = "type octile\nheight 3\nwidth 5\nmap\n.@.@.\n.@.@.\n...@.\n"


def test_run_reports_and_writes_a_trace_that_info_reads(pathviz, tmp_path):
    status, result = pathviz("run", "head-on", "--json", "--trace", tmp_path / "t.jsonl")
    assert (status, result["passed"], result["ticks"]) == (0, True, 600)
    assert result["sim_seconds"] > 0
    assert result["hash"] == pathviz("run", "head-on", "--json")[1]["hash"]
    facts = pathviz("info", tmp_path / "t.jsonl", "--json")[1]
    assert (facts["kind"], facts["width"], facts["height"], facts["passable"], facts["frames"]) == (
        "trace",
        23,
        9,
        147,
        601,
    )


def test_a_failed_expectation_exits_with_1_and_names_its_line(pathviz):
    status, text = pathviz(
        "run", "friend-in-the-door", "--set", "pushing=off", "--set", "step_aside=off", "--set", "watchdog=0"
    )
    assert status == 1
    assert "friend-in-the-door.yaml:20: rider should settle" in text


def test_the_command_line_wins_over_the_file(pathviz, write):
    path = write(
        "s.yaml",
        "map: ...\npreset: de\nseed: 4\ngroups: {a: {type: villager, count: 1, area: [0, 0, 3, 1]}}\nduration: 1",
    )
    own, given = pathviz("run", path, "--json")[1], pathviz("run", path, "--json", "--preset", "age1", "--seed", 0)[1]
    assert [(result["preset"], result["seed"]) for result in (own, given)] == [("de", 4), ("age1", 0)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run gap-two-wy", 'Did you mean "gap-two-way"?'),
        ("run nowhere.yaml", "nowhere.yaml: no such file or directory"),
        ("run head-on --set pushng=1", 'Did you mean "pushing"?'),
        ("run head-on --set look_ahead=99", "from 0 to 4 tiles"),
        ("run head-on --trace no/such/folder/t.jsonl", "t.jsonl: its folder does not exist"),
        ("path maze --from 1,1", "either --scen, or both"),
        ("path maze --from 1,1 --to 99,1", "off the 49×49 map"),
        ("render maze -o a.jpg", "should end in .png"),
        ("render maze -o a.png --show regoins", 'Did you mean "regions"?'),
        ("run maze", "only a map"),
        ("rum head-on", 'Did you mean "run"?'),
        ("nowhere.map", "nowhere.map: no such file or directory"),
    ],
)
def test_bad_input_exits_with_2_and_no_traceback(pathviz, words, message):
    status, text = pathviz(*words.split())
    assert (status, message in text, "Traceback" in text) == (2, True, False), text


def test_a_fault_of_ours_exits_with_3(pathviz, monkeypatch):
    monkeypatch.setattr("pathviz.cli.commands.info.open_with_choices", lambda *_: 1 / 0)
    assert pathviz("info", "maze")[0] == 3


def test_a_users_text_cannot_drive_the_terminal(pathviz, write):
    assert "\x1b" not in pathviz("info", write("s.yaml", 'map: ..\nabout: "\\e[2J"'))[1]


def test_path_gives_a_length_or_the_nearest_tile(pathviz, write):
    path = write("a.map", WALLED)
    assert pathviz("path", path, "--from", "0,0", "--to", "2,0", "--json")[1]["lengths"] == [6]
    result = pathviz("path", path, "--from", "0,0", "--to", "4,1", "--json")[1]
    assert (result["lengths"], result["nearest"]) == ([None], [2, 1])


def test_path_takes_each_algorithm_and_gives_costs(pathviz, write):
    ends = "--from", "0,0", "--to", "4,0", "--jobs", "all", "--json"
    results = {
        word: pathviz("path", write("a.txt", "..#..\n.....\n....."), *ends, "--algorithm", word)[1]
        for word in ("astar", "dijkstra", "weighted", "jps", "flow", "theta")
    }
    assert [one["lengths"][0] for one in results.values()] == pytest.approx([2 + 8**0.5] * 5 + [2 * 5**0.5])
    assert results["astar"]["expansions"] < results["dijkstra"]["expansions"] < results["flow"]["expansions"]
    muddy = pathviz("path", write("a.yaml", "map: [....., .....]\ncosts: [19991, 11111]"), *ends)[1]
    assert muddy["lengths"] == muddy["costs"] == [pytest.approx(2 + 8**0.5)]
    assert pathviz("path", "maze", *ends[:4], "--weight", 2) == (2, "--weight is for --algorithm weighted\n")


@pytest.mark.parametrize("one_in", [40, pytest.param(1, marks=pytest.mark.slow)])
def test_path_gives_the_published_lengths(pathviz, data, write, one_in):
    maps = sorted((data / "movingai").rglob("*.map"))
    assert maps
    for path in maps:
        heading, *queries = path.with_suffix(".map.scen").read_bytes().splitlines(keepends=True)
        ground, scen = read_ground(path), write("some.scen", heading + b"".join(queries[::one_in]))
        is_open, words = ground.open_to(Domain.LAND), ("path", path, "--scen", scen, "--jobs", 2, "--json")
        lengths = pathviz(*words)[1]["lengths"]
        assert pathviz(*words, "--algorithm", "jps")[1]["lengths"] == pytest.approx(lengths)
        for query, length in zip(read_queries(scen, ground), lengths, strict=True):
            has_open_ends = is_open[query.start[::-1]] and is_open[query.goal[::-1]]
            assert length == (pytest.approx(query.length, abs=0.0051 + 1e-5 * query.length) if has_open_ends else None)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")
def test_with_no_display_the_demo_is_rendered_to_a_file(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    output = subprocess.check_output([sys.executable, "-m", "pathviz"], cwd=tmp_path, env=environment, text=True)
    assert "no display" in output
    assert np.asarray(Image.open(tmp_path / "pathviz-demo.png")).std() > 20


@pytest.mark.parametrize("words", ["info {}", "run head-on --record {}/a.mcap", "render head-on --compare {} -o a.png"])
def test_a_name_that_is_too_long_is_bad_input(pathviz, words):
    status, said = pathviz(*words.format("x" * 300).split())
    assert (status, "Traceback" in said) == (2, False)
