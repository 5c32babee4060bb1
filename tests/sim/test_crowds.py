from itertools import pairwise

import numpy as np
import pytest
from playing import play
from trying import story_of

from pathviz.timeline.frames import EventKind, State

FIELD = "\n".join(["." * 30] * 16)
GOAL = [20, 8]


def group(count, area, kind="swordsman"):
    return {"type": kind, "count": count, "area": area}


def gathered(groups, times=None, picture=FIELD, script=(), duration=25, **keys):
    moves = [{"group": name, "move": GOAL, "time": (times or {}).get(name, 0)} for name in groups]
    return play(picture, groups=groups, script=[*moves, *script], duration=duration, **keys)


def offsets(run):
    return run.run.timeline.last.positions - GOAL


def off_centre(run):
    return np.hypot(*np.average(offsets(run), axis=0, weights=run.run.timeline.last.units["radius"] ** 2))


def farthest(run):
    return np.hypot(*offsets(run).T).max()


def moved_after(run, time):
    start = run.run.timeline.at(time).positions
    return any((frame.positions != start).any() for frame in run.run.timeline if frame.time > time)


@pytest.mark.slow
def test_a_crowd_centres_on_its_goal_only_with_centre_crowds():
    army = {"army": group(60, [2, 4, 8, 8])}
    run = gathered(army)
    assert (off_centre(run) < 0.4, farthest(run) < 3.3, moved_after(run, 20)) == (True, True, False)
    assert off_centre(gathered(army, params={"centre_crowds": False})) > 1.5


@pytest.mark.slow
def test_mixed_sizes_from_two_sides_make_one_crowd():
    groups = {
        "foot": group(25, [6, 4, 6, 8]),
        "beasts": group(4, [6, 4, 6, 8], "elephant"),
        "riders": group(12, [25, 1, 4, 5], "cavalry"),
    }
    run = gathered(groups)
    assert off_centre(run) < 0.8
    assert farthest(run) < 4


@pytest.mark.slow
def test_a_crowd_moves_over_for_a_later_one():
    run = gathered({"first": group(15, [12, 6, 4, 4]), "second": group(40, [4, 4, 7, 8])}, {"second": 8}, duration=30)
    assert off_centre(run) < 0.5
    assert "moves over, because its crowd has changed in size" in story_of(run.run.timeline)


@pytest.mark.slow
def test_a_crowd_fills_a_room_from_the_back_and_stays_inside():
    rows = np.full((16, 30), ".")
    rows[4:12, 16:24] = "#"
    rows[5:11, 17:23] = rows[8, 16] = "."
    run = gathered({"army": group(50, [6, 4, 8, 8])}, picture="\n".join(map("".join, rows)), duration=45)
    assert np.abs(offsets(run)).max() < 3


def test_villagers_have_room_to_grow_back_in_their_places():
    run = gathered({"folk": group(12, [14, 6, 3, 4], "villager")}, duration=12)
    assert np.count_nonzero(run.run.timeline.last.units["radius"] < 0.2) <= 2


def test_a_crowd_that_stopped_at_a_wall_goes_on_when_it_falls():
    keys = {"buildings": {"wall": [17, 0, 6, 16]}, "script": [{"demolish": "wall", "time": 8}], "duration": 16}
    run = gathered({"army": group(8, [12, 6, 3, 4])}, **keys)
    assert {run.run.timeline.text(why) for why in run.units("army", 7.5)["why"]} == {
        "is as near its goal as it can get"
    }
    assert farthest(run) < 1.5


@pytest.mark.parametrize(("point", "moves"), [(GOAL, False), ([20.1, 7.9], False), ([21, 8], True)])
def test_the_same_click_again_moves_nobody(point, moves):
    again = [{"group": "army", "move": point, "time": 10}]
    run = gathered({"army": group(12, [14, 6, 3, 4])}, script=again, duration=12)
    assert moved_after(run, 9) == moves
    assert ("keeps its place, being sent to the same goal again" in story_of(run.run.timeline)) != moves


def test_small_steps_add_up_to_a_new_goal():
    clicks = [{"group": "army", "move": [20 + 0.3 * step, 8], "time": 9 + step} for step in range(1, 7)]
    run = gathered({"army": group(12, [14, 6, 3, 4])}, script=clicks, duration=19)
    assert offsets(run).mean(axis=0)[0] == pytest.approx(1.8, abs=0.5)


def test_a_single_unit_obeys_the_smallest_move():
    run = play("a..A..", script=[{"group": "a", "move": [3.55, 0.5], "time": 4}], duration=5)
    assert run.place("a") == pytest.approx((3.55, 0.5))


def test_the_last_of_a_crowd_walks_onto_the_goal_when_sent_again():
    script = [{"group": "others", "remove": True, "time": 10}, {"group": "one", "move": GOAL, "time": 11}]
    run = gathered({"one": group(1, [17, 7, 1, 1]), "others": group(11, [13, 6, 3, 4])}, script=script, duration=14)
    assert run.place("one", 10) != (20, 8)
    assert run.place("one") == (20, 8)


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["de", "improved"])
def test_a_villager_changes_size_at_most_once_in_a_tick_and_each_change_shows(preset):
    groups = {"east": group(20, [2, 5, 5, 6], "villager"), "west": group(20, [22, 5, 5, 6], "villager")}
    frames = list(gathered(groups, preset=preset).run.timeline)
    changes = 0
    for before, frame in pairwise(frames):
        logged = sorted(frame.events["unit"][frame.events["kind"] == EventKind.RADIUS].tolist())
        assert logged == np.flatnonzero(frame.units["radius"] != before.units["radius"]).tolist()
        changes += len(logged)
    assert changes > 40


SITE = """
    .......
    .......
    ...a...
    .......
    .......
"""
HUT = {"build": {"hut": [3, 1, 2, 3]}, "time": 1, "when_clear": True}


def test_an_idle_unit_walks_off_a_building_site_by_the_shortest_way():
    run = play(SITE, script=[HUT], duration=4)
    assert "hut" in run.run.sim.ground.buildings
    assert run.place("a") == pytest.approx((2.55, 2.5), abs=0.15)
    assert run.why("a", 1.3) == "walks off ground that is needed for a building or new units"
    assert (run.state("a"), run.why("a")) == (State.IDLE, "has no order")


@pytest.mark.parametrize(
    "keys", [{"script": [{"group": "a", "hold": True}, HUT]}, {"script": [HUT], "preset": "de"}], ids=["holding", "de"]
)
def test_a_holding_unit_stays_on_a_site_and_so_does_any_under_de(keys):
    run = play(SITE, duration=4, **keys)
    assert (run.steps("a").sum(), "hut" in run.run.sim.ground.buildings) == (0, False)


@pytest.mark.parametrize(("enemies", "units"), [("", 2), ("a", 1)])
def test_only_a_friend_steps_away_from_a_factorys_door(enemies, units):
    recruit = {"type": "cavalry", "at": [[3.5, 2.5]], "time": 1}
    assert len(play(SITE, enemies=enemies, groups={"new": recruit}, duration=4).run.timeline.last.units) == units


@pytest.mark.slow
def test_a_site_in_the_middle_of_a_crowd_is_cleared_and_the_crowd_rests_again():
    hall = {"build": {"hall": [19, 7, 2, 2]}, "time": 15, "when_clear": True}
    run = gathered({"army": group(50, [8, 4, 7, 8])}, script=[hall], duration=40)
    assert "hall" in run.run.timeline.at(25).buildings
    assert not moved_after(run, 35)
