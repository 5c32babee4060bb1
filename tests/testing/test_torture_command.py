import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

from pathviz.cli.main import main
from pathviz.testing.suite.baseline import read_baseline, regressions
from pathviz.testing.suite.summary import CaseScore, FigureSpread

pytestmark = pytest.mark.usefixtures("kernels")
STORED = Path(__file__).parents[1] / "formats" / "stored" / "torture-1.json"
SLOW = """
map: ..........
groups: {"<b>&": {type: swordsman, at: [[0.5, 0.5]]}}
script: [{group: "<b>&", move: [9.5, 0.5]}]
duration: 10
expect: [{group: "<b>&", reach: [9, 0, 1, 1], by: 3}]
"""


def test_it_counts_seeds_for_each_preset_on_any_number_of_processes(capsys):
    def summary(jobs):
        words = f"torture head-on plain-sight --preset improved --preset age1 --seeds 2 --jobs {jobs} --json"
        assert main(words.split()) == 1
        return json.loads(capsys.readouterr().out)

    alone = summary(1)
    scores = [(case["name"], case["preset"], case["seeds"], case["seeds_passed"]) for case in alone["scenarios"]]
    assert (scores[0], scores[3]) == (("head-on", "improved", 2, 2), ("plain-sight", "age1", 2, 0))
    assert summary(2) == alone


def test_a_failure_comes_with_its_command_and_its_picture_and_users_text_stays_text(write, tmp_path, capsys):
    path = write("it's slow.yaml", SLOW)
    words = ["torture", path, "--seeds", "1", "--junit", tmp_path / "r.xml", "--html", tmp_path / "r.html"]
    assert main([str(word) for word in words]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert "0 of 1 seeds passed" in lines[1]
    assert shlex.split(lines[4]) == ["pathviz", str(path), "--preset", "improved", "--seed", "1", "--time", "3"]
    assert "<b>& should reach" in ElementTree.parse(tmp_path / "r.xml").find("*/failure").text
    page = (tmp_path / "r.html").read_text()
    assert ("<b>" in page, "&lt;b&gt;&amp;" in page, page.count("data:image/jpeg")) == (False, True, 1)


def test_a_baseline_forgives_known_failures_and_catches_a_slowdown(write, tmp_path, capsys):
    words = ["torture", str(write("s.yaml", SLOW)), "--seeds", "1"]
    main([*words, "--save", str(tmp_path / "base.json")])
    assert main([*words, "--baseline", str(tmp_path / "base.json"), "--junit", str(tmp_path / "r.xml")]) == 0
    assert "No regressions" in capsys.readouterr().out
    assert ElementTree.parse(tmp_path / "r.xml").getroot().get("failures") == "0"
    write("s.yaml", f"{SLOW}unit_types: {{swordsman: {{speed: 1.1}}}}")
    assert main([*words, "--baseline", str(tmp_path / "base.json")]) == 1
    assert "reach went from 7.1 to 7.75" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("passed", "reach", "trips", "count"),
    [(4, 43, 98, 0), (4, 45, 100, 1), (4, 30, 95, 1), (3, 40, 120, 1), (4, None, 100, 1)],
)
def test_only_a_change_beyond_the_spread_is_a_regression(passed, reach, trips, count):
    figures = {"west.reach": FigureSpread(None, reach, None), "west.trips": FigureSpread(None, trips, None)}
    now = CaseScore("gap", "improved", 4, passed, figures)
    assert len(regressions(read_baseline(STORED), [now])) == count


@pytest.mark.parametrize("text", ["", "[]", '{"pathviz_torture": 1, "scenarios": [{}]}', '{"pathviz_torture": 2}'])
def test_a_bad_baseline_is_refused_before_anything_runs(write, capsys, text):
    assert main(["torture", "head-on", "--baseline", str(write("base.json", text))]) == 2
    assert "base.json" in capsys.readouterr().err


@pytest.mark.slow
def test_armies_are_generated_on_towns_forests_and_pieces_of_a_map(pathviz):
    for more, names in (((), ["forest-1", "town-0"]), (("--pieces-of", "river-town"), ["piece-0", "piece-1"])):
        status, result = pathviz("torture", "--armies", 2, *more, "--jobs", 1, "--json")
        assert (status, sorted(one["name"] for one in result["scenarios"])) == (0, names)


def test_a_map_that_is_too_small_for_a_piece_is_named(pathviz, write):
    status, text = pathviz("torture", "--armies", 1, "--pieces-of", write("small.yaml", "map: [...., ....]"))
    assert (status, "small.yaml: this map is 4×2 tiles" in text) == (2, True)
    assert "needs --armies" in pathviz("torture", "--pieces-of", "small.yaml")[1]
