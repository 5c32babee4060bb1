"""The ready `--engine` program, as `pathviz logger detour` writes it, on the real Recast and DetourCrowd."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from pathviz.cli.main import main

pytestmark = [pytest.mark.usefixtures("kernels"), pytest.mark.slow]
RECAST = Path("/usr/include/recastnavigation")
EVERYTHING = """
map: |
  ..........#.........
  ..........#.........
  ....................
  ..........#.........
  ..........#.........
  ..........#.........
  ....................
  ..........#.........
costs: [{cost: 9, tiles: [13, 1, 3, 3]}]
buildings:
  gate: {rect: [10, 2, 1, 1], passable_by: [1]}
  mine: [0, 7, 1, 1]
  mill: [4, 7, 1, 1]
groups:
  owner: {type: swordsman, at: [[8.5, 2.5]]}
  'it''s "100%"': {type: swordsman, player: 2, at: [[7.5, 1.5]], leave: [12, 6, 1, 1]}
  worker: {type: swordsman, at: [[2.5, 7.5]]}
  guard: {type: swordsman, at: [[2.5, 3.5]]}
  late: {type: swordsman, at: [[6.5, 3.5]], time: 2}
  watch: {type: swordsman, at: [[0.5, 0.5]]}
script:
  - {group: owner, move: [18.5, 2.5]}
  - {group: 'it''s "100%"', move: [12.5, 6.5]}
  - {group: worker, gather: [mine, mill]}
  - {group: guard, hold: true}
  - {group: late, attack: guard, time: 2}
  - {group: watch, patrol: [[6.5, 0.5], [0.5, 0.5]]}
  - {build: {wall: [3, 0, 1, 1]}, time: 2.5, when_clear: true}
  - {paint: rock, tiles: [17, 2, 1, 1], time: 1}
  - {demolish: wall, time: 14}
  - {group: watch, stop: true, time: 18}
  - {group: guard, remove: true, time: 19}
duration: 20
expect:
  - {group: owner, settle: [18, 2, 1, 1], by: 16}
  - {group: owner, avoid: [13.5, 1.5, 2, 2]}
  - {group: owner, avoid: [10, 6, 1, 1]}
  - {group: 'it''s "100%"', reach: [12, 6, 1, 1], by: 10}
  - {group: worker, trips_at_least: 3}
  - {group: late, settle: [2.5, 3, 1, 1], by: 8}
  - {group: watch, reach: [6, 0, 1, 1], by: 7}
  - {group: watch, reach: [3, 1, 1, 1], by: 12}
"""


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    if not (RECAST.is_dir() and Path("/usr/include/nlohmann").is_dir() and shutil.which("g++")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("librecast-dev, nlohmann-json3-dev or g++ is missing")
    folder = tmp_path_factory.mktemp("engine")
    assert main(["logger", "detour", "-o", str(folder)]) == 0
    flags = ["-std=c++17", "-O1", "-Wall", "-Wextra", "-Werror", "-isystem", RECAST]
    libraries = ["-pthread", "-lRecast", "-lDetour", "-lDetourCrowd"]
    subprocess.run(["g++", *flags, "pathviz_detour_engine.cpp", "-o", "engine", *libraries], cwd=folder, check=True)
    return shlex.quote(str(folder / "engine"))


@pytest.fixture(autouse=True)
def _own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


def test_it_follows_every_kind_of_entry_that_it_declares(pathviz, engine, write):
    status, text = pathviz("run", write("all.yaml", EVERYTHING), "--engine", f"{engine} {{job}}")
    assert status == 0, text
    assert "soft collision (its units may push and overlap) on narrowed ground" in text


def test_the_suite_says_what_resolves_what_jams_and_what_is_skipped(pathviz, engine):
    names = ["head-on", "too-wide-for-the-gap", "diagonal-wall", "boat-sent-ashore", "enemy-in-the-gap", "downhill-run"]
    status, facts = pathviz("torture", *names, "--engine", engine, "--stay-up", "--seeds", 1, "--jobs", 1, "--json")
    assert [case["seeds_passed"] for case in facts["scenarios"]] == [1, 1, 1, 1, 0]
    jam = facts["scenarios"][-1]["outcome"]  # Detour's paths ignore agents, so nobody goes round the guard
    assert (status, jam["text"], jam["breaches"]) == (1, "jammed: 6 of 6 never arrived", [])
    assert [(case["name"], case["lacks"]) for case in facts["skipped"]] == [("downhill-run", ["heights"])]


def test_a_crowd_stacks_until_its_query_range_is_short_enough_to_find_the_nearest(pathviz, engine):
    def breaches(*words):
        facts = pathviz("run", "round-the-corner", "--engine", engine, "--json", *words)[1]
        assert facts["outcome"]["state"] == "resolved"
        return {breach["kind"] for breach in facts["breaches"]}

    assert "overlap" in breaches()
    assert breaches("--set", "collisionQueryRange=0.9") == set()


def test_a_run_is_the_same_each_time_and_a_setting_changes_it(pathviz, engine):
    def hash_with(*words):
        return pathviz("run", "head-on", "--engine", engine, "--json", *words)[1]["hash"]

    assert hash_with() == hash_with() != hash_with("--set", "DT_CROWD_OBSTACLE_AVOIDANCE=off")


@pytest.mark.parametrize(
    ("setting", "words"),
    [("horizonTime=2", "no setting horizonTime"), ("velBias=2", "from 0 to 1, not 2"), ("adaptiveDivs=on", "whole")],
)
def test_a_bad_setting_is_named(pathviz, engine, setting, words):
    [breach, *_] = pathviz("run", "head-on", "--engine", engine, "--set", setting, "--json")[1]["breaches"]
    assert (breach["kind"], words in breach["text"]) == ("crash", True)


@pytest.mark.parametrize("job", ["{", "[]", json.dumps({"pathviz_job": 2})])
def test_a_bad_job_is_an_error_and_no_crash(engine, job):
    ended = subprocess.run(shlex.split(engine), input=job, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stdout, bool(ended.stderr)) == (2, "", True)
