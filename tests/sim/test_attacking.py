import numpy as np
import pytest
from playing import play
from trying import story_of

from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.scenario.unit_types import BUILT_IN
from pathviz.timeline.frames import State

FIELD = "\n".join(["." * 20] * 14)
LINE = [[12, 4.9 + 0.7 * i] for i in range(6)]
ATTACK = {"group": "a", "attack": "e"}
ARCHER = {"archer": {"radius": 0.3, "speed": 1.2, "attack_range": 4}}


def siege(enemy, count, picture=FIELD, **keys):
    groups = {
        "e": {"type": "swordsman", "player": 2} | enemy,
        "a": {"type": "swordsman", "count": count, "area": [4, 5, 4, 4]},
    }
    return play(picture, groups=groups, script=[{"group": "e", "hold": True}, ATTACK], duration=25, **keys)


def fighting(run):
    return int((run.units("a")["state"] == State.WORKING).sum())


def kinds_found(run):
    detector = DetectorRunner(run.run.timeline)
    for frame in run.run.timeline:
        detector.observe(frame)
    return {finding.kind for finding in detector.finish()}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("enemy", "count", "picture"),
    [
        ({"at": LINE}, 13, FIELD),
        ({"at": [[12, 7]], "type": "giant"}, 13, FIELD),
        ({"count": 9, "area": [11, 6, 2.5, 2.5]}, 14, FIELD),
        ({"at": LINE}, 11, "\n".join(["#" * 20] * 4 + ["." * 20] * 10)),
    ],
    ids=["a line", "a large target", "a blob", "a line that ends at a wall"],
)
def test_attackers_go_round_to_free_places(enemy, count, picture):
    types = {"giant": {"radius": 1.5, "speed": 1}}
    run = siege(enemy, count, picture, unit_types=types)
    assert (fighting(run), kinds_found(run)) == (count, set())
    assert fighting(siege(enemy, count, picture, unit_types=types, params={"surround_range": 0})) < count


@pytest.mark.slow
def test_attackers_with_no_place_come_to_rest():
    run = siege({"at": [[12, 7]]}, 14)
    assert fighting(run) in (5, 6)
    assert np.array_equal(run.run.timeline.at(20).positions, run.run.timeline.last.positions)


def chase(**keys):
    picture = "a...e" + "." * 34 + "E\n" + "." * 40
    return play(picture, enemies="e", types={"a": "cavalry"}, script=[ATTACK], duration=25, **keys)


def stops(run):
    is_moving = run.steps("a") > 0
    return int((is_moving[:-1] & ~is_moving[1:]).sum())


@pytest.mark.slow
def test_a_chaser_matches_the_pace_of_its_target():
    run = chase()
    assert (stops(run), kinds_found(run)) == (0, set())
    assert run.steps("a")[-200:] == pytest.approx(1.2 / 20, abs=0.001)
    assert run.place("e")[0] - run.place("a")[0] == pytest.approx(0.7 + 0.075, abs=0.01)
    assert "slowed to the pace of its target" in story_of(run.run.timeline)
    assert stops(chase(params={"match_pace": False})) > 30


@pytest.mark.parametrize("preset", ["age1", "de", "improved"])
def test_an_archer_fights_from_its_range_across_water(preset):
    keys = {"types": {"a": "archer"}, "unit_types": ARCHER, "preset": preset, "duration": 8}
    run = play("a.......~~e\n........~~.", enemies="e", script=[ATTACK], **keys)
    assert run.why("a") == "faces its target, which is within its range"
    assert 4.5 < np.hypot(*np.subtract(run.place("e"), run.place("a"))) <= 4.6
    assert run.units("a")[0].goal_range == pytest.approx(4.6)


def test_a_range_changes_the_digest_of_only_the_type_that_has_it():
    plain = BUILT_IN["swordsman"]
    assert b"attack_range" not in plain.digest
    assert plain.tuned({"attack_range": 3}).digest != plain.digest
    assert plain.tuned({"attack_range": 3}).tuned({"attack_range": 0}) == plain
