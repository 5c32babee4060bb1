"""An engine is graded on what it declares, and cannot cheat by declaring."""

import json
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playing import scenario_of
from sweeping import rows_of

from pathviz.cli.main import main
from pathviz.errors import InputError
from pathviz.formats.recording.scenarios import read_scenario, write_scenario
from pathviz.formats.scenario.round_trip import ScenarioSource
from pathviz.formats.scenario.writer import scenario_text
from pathviz.sources.opening import open_file
from pathviz.testing.engines.features import FEATURE_NAMES, needs_of
from pathviz.testing.suite.runner import scenario_files

pytestmark = pytest.mark.usefixtures("kernels")
WALK = """
map: [........, ........]
groups: {a: {type: cavalry, at: [[0.5, 0.5]]}}
script: [{group: a, move: [4.5, 0.5]}]
duration: 3
expect: [{group: a, reach: [4, 0, 1, 1], by: 3}]
tags: [quick, flat]
"""
HILL = WALK.replace("quick, flat", "quick") + "heights: ['00000000', '00000011']"
NO_HEIGHTS = "the engine does not support heights"


def walker(habit="declare", **header):
    return shlex.join([sys.executable, "-S", str(Path(__file__).with_name("walker.py")), habit, json.dumps(header)])


@pytest.fixture
def suite(write, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return write("walk.yaml", WALK), write("hill.yaml", HILL)


@pytest.mark.parametrize(
    ("keys", "needs"),
    [
        ({}, ""),
        ({"script": [{"group": "a", "hold": True, "time": 2}, {"group": "a", "stop": True, "time": 99}]}, "hold"),
        ({"script": [{"build": {"door": {"rect": [2, 1, 1, 1], "passable_by": [1]}}}]}, "build gates"),
        ({"buildings": {"hut": [2, 1, 1, 1]}}, "buildings"),
        ({"heights": ["0000", "0010"], "costs": ["2222", "2292"]}, "heights costs"),
        ({"heights": ["0000", "0000"], "costs": ["5555", "5555"]}, ""),
        ({"types": {"a": "boat", "b": "boat"}}, "water"),
        ({"types": {"a": "cavalry"}}, "mixed_sizes"),
        ({"types": {"a": "villager", "b": "villager"}}, ""),
        ({"unit_types": {"swordsman": {"turn_rate": 90}, "cavalry": {"radius": 1}}}, "turn_rate"),
        ({"unit_types": {"swordsman": {"attack_range": 3}}}, "attack_range"),
        (
            {"groups": {"c": {"type": "swordsman", "at": [[2, 1]], "time": 1, "leave": [0, 0, 1, 1]}}},
            "late_units leave",
        ),
        ({"expect": [{"group": "a", "searches_at_most": 1}]}, "search_events"),
    ],
)
def test_what_a_scenario_needs_comes_from_what_is_in_it(keys, needs):
    assert needs_of(scenario_of("a..A\nb...", **keys)) == ("move", *needs.split())


def test_the_manual_and_orca_name_only_real_features():
    manual = (Path(__file__).parents[2] / "docs" / "engines.md").read_text(encoding="utf-8")
    assert [name for name in FEATURE_NAMES if f"`{name}`" not in manual] == []
    assert {"small_radius", "mixed_domains"} < set(needs_of(open_file("everything-at-once")))
    pytest.importorskip("pyrvo")
    from pathviz.adapters.orca import SUPPORTS

    assert set(SUPPORTS) < set(FEATURE_NAMES)


def test_a_skipped_scenario_is_shown_so_in_every_report(pathviz, suite, tmp_path):
    reports = "--save", tmp_path / "r.json", "--junit", tmp_path / "r.xml", "--html", tmp_path / "r.html"
    engine = walker(supports=["move", "a later feature"], collision="soft")
    status, text = pathviz("torture", *suite, "--engine", engine, "--seeds", 2, "--jobs", 1, *reports)
    rows = [" ".join(line.split()) for line in text.splitlines()]
    assert (status, rows[2]) == (0, f"skip hill improved {NO_HEIGHTS}")
    assert rows[1].startswith("ok walk improved resolved in 1.8 s 2 of 2 seeds passed")
    assert (rows[4].startswith("The engine has soft collision"), rows[5]) == (True, "1 resolved, 1 skipped")
    saved = json.loads((tmp_path / "r.json").read_text())
    assert (saved["passed"], saved["collision"], len(saved["scenarios"])) == (True, ["soft"], 1)
    assert saved["skipped"] == [{"name": "hill", "preset": "improved", "lacks": ["heights"], "reason": NO_HEIGHTS}]
    junit = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert (junit.get("failures"), junit.find("*[@name='hill']/skipped").get("message")) == ("0", NO_HEIGHTS)
    assert NO_HEIGHTS in (tmp_path / "r.html").read_text()
    assert not list(tmp_path.glob("pathviz-engine-*"))


def test_nothing_passes_when_everything_is_skipped(pathviz, suite, tmp_path):
    words = suite[1], "--engine", walker(supports=["move"])
    assert pathviz("run", *words) == (1, f"hill was skipped: {NO_HEIGHTS}\n")
    status, facts = pathviz("run", *words, "--json")
    assert (status, facts["passed"], facts["skipped"]["lacks"], facts["breaches"]) == (1, False, ["heights"], [])
    words += "--seeds", 1
    assert pathviz("torture", *words, "--save", tmp_path / "b.json", "--junit", tmp_path / "r.xml")[0] == 1
    assert ElementTree.parse(tmp_path / "r.xml").getroot().get("failures") == "1"
    assert pathviz("torture", *words, "--baseline", tmp_path / "b.json")[0] == 1


def test_to_skip_what_passed_is_a_regression(pathviz, suite, tmp_path):
    words = "torture", *suite, "--seeds", 1, "--jobs", 1, "--engine"
    assert pathviz(*words, walker(), "--save", tmp_path / "all.json")[0] == 0
    status, text = pathviz(*words, walker(supports=["move"]), "--baseline", tmp_path / "all.json")
    assert (status, "Regression in hill (improved): it is skipped" in text) == (1, True)


@pytest.mark.parametrize("supports", ["heights", {"heights": False}, ["my own word"], [[1]], None])
def test_a_key_that_is_no_list_of_features_declares_nothing(pathviz, suite, supports):
    assert pathviz("run", suite[1], "--engine", walker(supports=supports))[0] == 0


def test_an_engine_with_no_collision_is_graded_only_on_lone_units(pathviz, suite):
    assert pathviz("run", suite[0], "--engine", walker(collision="none"))[0] == 0
    assert "does not support collision" in pathviz("run", "head-on", "--engine", walker(collision="none"))[1]


def test_to_declare_soft_collision_does_not_excuse_having_none(pathviz, suite):
    status, facts = pathviz("run", "head-on", "--engine", walker(collision="soft"), "--json")
    assert (status, facts["collision"], [one["kind"] for one in facts["breaches"]]) == (1, "soft", ["through_unit"])


def test_an_engine_cannot_skip_only_the_seeds_that_it_dislikes(pathviz, suite):
    status, facts = pathviz("torture", suite[1], "--engine", walker("dodge"), "--seeds", 2, "--jobs", 1, "--json")
    [case] = facts["scenarios"]
    assert (status, case["seeds_passed"], case["outcome"]["breaches"], facts["skipped"]) == (1, 1, ["declaration"], [])


def test_a_sweep_leaves_out_what_is_skipped_and_says_so(pathviz, suite, tmp_path, capsys):
    words = "--engine", walker(supports=["move"]), "--vary", "x=1,2", "--seeds", "2", "--jobs", "1"
    for _ in ("run", "resumed"):
        status, facts = pathviz("sweep", *suite, *words, "-o", tmp_path / "some", "--json")
        assert (status, facts["skipped"]) == (0, [{"name": "hill", "reason": NO_HEIGHTS}])
        assert ([point["runs"] for point in facts["points"]], facts["runs"]) == ([2, 2, 2], 7)
    assert f"hill was skipped: {NO_HEIGHTS}" in (tmp_path / "some" / "report.html").read_text()
    assert sum(NO_HEIGHTS in row["failure"] for row in rows_of(tmp_path / "some" / "runs.csv")) == 1
    assert main(["tune", str(suite[1]), *words, "-o", str(tmp_path / "none")]) == 2
    assert f"hill: {NO_HEIGHTS}" in capsys.readouterr().err


def test_a_sweep_fails_a_run_that_is_skipped_after_the_first(pathviz, suite, tmp_path):
    words = "--engine", walker("dodge"), "--vary", "x=1,2", "--seeds", 2, "--jobs", 1, "-o", tmp_path / "s", "--json"
    status, facts = pathviz("sweep", suite[1], *words)
    assert (status, [point["failed"] for point in facts["points"]]) == (1, [1, 1, 1])


def test_tags_pick_scenarios(pathviz, suite, capsys):
    def names(*tags):
        words = [word for tag in tags for word in ("--tag", tag)]
        facts = pathviz("torture", *suite, "--seeds", 1, "--jobs", 1, "--json", *words)[1]
        return [case["name"] for case in facts["scenarios"]]

    assert (names("flat"), names("flat", "quick")) == (["walk"], ["walk", "hill"])
    assert main(["torture", *map(str, suite), "--tag", "quik"]) == 2
    assert 'Did you mean "quick"?' in capsys.readouterr().err


def test_tags_survive_the_writer_the_editor_and_a_recording(suite):
    scenario = open_file(suite[0])
    source = ScenarioSource(suite[0], WALK, scenario.ground)
    texts = scenario_text(scenario), source.text_for(replace(scenario, duration=4), suite[0]).text
    assert ["tags: [quick, flat]\n" in text for text in texts] == [True, True]
    assert read_scenario(write_scenario(scenario), scenario.ground.terrain).tags == ("quick", "flat")
    with pytest.raises(InputError, match=r"walk.yaml:7: a tag is one word"):
        ScenarioSource(suite[0], WALK.replace("flat", "very flat"), scenario.ground)


def test_every_shipped_scenario_has_a_tag_and_the_core_set_needs_little():
    scenarios = [open_file(path) for path in scenario_files([])]
    assert all(scenario.tags for scenario in scenarios)
    assert {need for one in scenarios if "core" in one.tags for need in needs_of(one)} == {"move", "leave"}
