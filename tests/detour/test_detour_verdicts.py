"""The detectors on real runs of DetourCrowd. truth.json says what happens in each scene."""

import json
import math
import subprocess
from pathlib import Path

import numpy as np
import pytest

from pathviz.formats.files import read_file

TRUTHS = json.loads(Path(__file__).with_name("truth.json").read_text())
LARGE = ("march", "door-jam", "gather")
UNITS_OF_LENGTH = ("--millimetres", "--centimetres", "--tile-size 0.1", "--tile-size 7")
SCENES = [pytest.param(scene, marks=[pytest.mark.slow] * (scene in LARGE)) for scene in TRUTHS]


def assert_true_verdict(findings, truth):
    """One of the truth's `kinds` must be found, and nothing but those and the kinds under `also`."""
    found, kinds = {finding["kind"] for finding in findings}, {*truth.get("kinds", ())}
    assert found <= kinds | {*truth.get("also", ())}, truth["about"]
    assert bool(found & kinds) == bool(kinds), truth["about"]
    assert len(findings) <= truth.get("at_most", math.inf), truth["about"]
    if "named" in truth:
        assert {str(unit) for finding in findings for unit in finding["units"]} == {*map(str, truth["named"])}


def summary(findings):
    return sorted((one["kind"], one["cause"], round(one["time"], 1), sorted(one["units"])) for one in findings)


@pytest.mark.parametrize("scene", [scene for scene in TRUTHS if scene not in LARGE])
def test_the_truth_is_what_detour_itself_says(detour, scene):
    """Another version of Recast may play a scene differently. Then this fails, and pathviz is not to blame."""
    events = [json.loads(line) for line in detour(scene).read_text().splitlines()[1:]]
    states = {event["id"]: event["state"] for event in events if event["e"] == "state"}
    cut_off = TRUTHS[scene]["named"] if TRUTHS[scene].get("kinds") == ["unreachable"] else []
    assert [unit for unit, state in states.items() if state != "idle"] == cut_off
    assert sorted({event["id"] for event in events if event.get("partial")}) == cut_off


def test_detour_really_stacks_agents_in_the_jam(detour):
    events = map(json.loads, detour("door-jam").read_text().splitlines())
    places, ticks, longest = np.zeros((64, 3)), np.zeros((64, 64)), 0
    for event in (event for event in events if event.get("e") == "frame"):
        for unit, *place in event["units"]:
            places[unit] = place[:3]
        ticks = (ticks + 1) * np.triu(np.linalg.norm(places[:, None] - places, axis=2) < 0.2, 1)
        longest = max(longest, ticks.max())
    assert longest > 50


def test_the_tutorials_files_are_what_the_program_writes(build, tmp_path):
    """To write them again: scenes lookout lookout.jsonl --mesh lookout.bin"""
    shipped, mesh = Path(__file__).parents[2] / "examples" / "navmesh", tmp_path / "lookout.bin"
    subprocess.run([build("scenes.cpp"), "lookout", tmp_path / "lookout.jsonl", "--mesh", mesh], check=True)
    assert (tmp_path / "lookout.jsonl").read_text() == (shipped / "lookout.jsonl").read_text()
    made, kept = (read_file(path).mesh.polygons.corners for path in (mesh, shipped / "lookout.bin"))
    assert made == pytest.approx(kept)


@pytest.mark.parametrize("scene", SCENES)
def test_the_verdict_is_true(detour, pathviz, scene):
    assert_true_verdict(pathviz("analyze", detour(scene), "--json")[1]["findings"], TRUTHS[scene])


@pytest.mark.slow
@pytest.mark.parametrize("options", ["--lift 0.9", "--bare", "--keep-targets"])
@pytest.mark.parametrize("scene", [scene for scene in TRUTHS if scene != "march"])
def test_the_verdict_is_true_of_an_engine_that_logs_differently(detour, pathviz, scene, options):
    assert_true_verdict(pathviz("analyze", detour(scene, *options.split()), "--json")[1]["findings"], TRUTHS[scene])


@pytest.mark.slow
@pytest.mark.parametrize("scene", [scene for scene in TRUTHS if scene != "march"])
def test_no_finding_depends_on_the_unit_of_length(detour, pathviz, scene):
    traces = [detour(scene, *options.split()) for options in UNITS_OF_LENGTH]
    usual, *others = (summary(pathviz("analyze", trace, "--json")[1]["findings"]) for trace in traces)
    assert others == [usual] * len(others)


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "--centimetres --bare", "--tile-size 0.1"])
@pytest.mark.parametrize("scene", [scene for scene, truth in TRUTHS.items() if "chokepoint" in truth])
def test_the_agents_are_counted_through_the_door(detour, pathviz, scene, options):
    chokepoints = pathviz("chokepoints", detour(scene, *options.split()), "--json")[1]["chokepoints"]
    least, most = TRUTHS[scene]["chokepoint"]
    assert least <= max(one["forwards"] + one["back"] for one in chokepoints) <= most
