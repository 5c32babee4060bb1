import numpy as np
import pytest
from playing import play

from pathviz.timeline.frames import State


def test_a_unit_walks_round_a_wall_and_stops_on_its_goal():
    run = play("""
        .......
        .a.#.A.
        ...#...
    """)
    assert run.arrived("a", within=5)
    assert run.place("a") == (5.5, 1.5)


def test_a_goal_against_a_wall_is_got_as_near_as_the_radius_allows():
    run = play("a...#", script=[{"group": "a", "move": [4, 0.5]}])
    assert run.place("a") == pytest.approx((3.7, 0.5), abs=0.002)
    assert run.state("a") == State.IDLE


def test_a_wagon_walks_through_a_gap_between_two_corners():
    run = play(
        """
        ####......
        ####...A..
        ####......
        ..........
        .....#####
        .....#####
        ..a..#####
        .....#####
        """,
        types={"a": "wagon"},
        unit_types={"wagon": {"radius": 0.7, "speed": 1}},
    )
    assert run.arrived("a", within=12)


def test_idle_friend_steps_out_of_the_door():
    run = play("""
        #########
        #...#...#
        #a..f..A#
        #...#...#
        #########
    """)
    assert run.arrived("a", within=8)


@pytest.mark.parametrize(
    "keys", [{"enemies": "f"}, {"script": [{"group": "f", "hold": True}]}], ids=["enemy", "holding"]
)
def test_one_who_will_not_make_way_is_waited_for(keys):
    run = play(
        """
        #########
        #...#...#
        #a..f..A#
        #...#...#
        #########
        """,
        **keys,
    )
    assert run.steps("f").sum() == 0
    assert (run.state("a"), run.why("a")) == (State.WAITING, "has every way barred by standing units")
    assert run.units("a")[0].blocked_by == run.units("f")[0].id
    assert len(run.run.timeline.searches) <= 2


def test_a_unit_displaced_after_arriving_goes_back():
    run = play(
        """
        ....######....
        .b..aA........
        ....######....
        """,
        script=[{"group": "b", "move": [12.5, 0.5], "time": 3}],
    )
    assert run.steps("a")[60:].sum() > 4
    assert run.place("a") == (5.5, 1.5)
    assert run.place("b") == (12.5, 0.5)


def test_two_groups_sent_to_one_point_come_to_rest_together():
    run = play("""
        aaa......bbb
        aaa..A...bbb
        aaa......bbb
    """, script=[{"group": "b", "move": [5.5, 1.5]}])  # fmt: skip
    assert np.array_equal(run.run.timeline.at(20).positions, run.run.timeline.last.positions)
    assert np.hypot(*(run.run.timeline.last.positions - (5.5, 1.5)).T).max() < 3.5


def test_a_patrol_visits_its_points_in_turn_for_ever():
    points = [[4.5, 0.5], [4.5, 2.5], [0.5, 0.5]]
    track = play("a....\n.....\n.....", script=[{"group": "a", "patrol": points}]).track("a").tolist()
    assert [place for place in track[1:] if place in points][:7] == (points * 3)[:7]


def test_a_gatherer_works_a_second_and_unloads_at_once():
    run = play(
        "...a....",
        buildings={"mine": [0, 0, 1, 1], "mill": [7, 0, 1, 1]},
        script=[{"group": "a", "gather": ["mine", "mill"]}],
        expect=[{"group": "a", "trips_at_least": 3}],
    )
    states = [run.state("a", tick / 20) for tick in range(1, 200)]
    assert states.count(State.WORKING) == 20
    assert (run.steps("a")[:199] == 0).sum() == 20
    assert run.failures == []


def test_gatherers_stop_when_their_building_goes():
    script = [{"group": "a", "gather": ["mine", "mill"]}, {"demolish": "mill", "time": 4}]
    run = play("...a....", buildings={"mine": [0, 0, 1, 1], "mill": [7, 0, 1, 1]}, script=script)
    assert (run.state("a"), run.steps("a")[81:].sum()) == (State.FAILED, 0)


def test_an_attacker_chases_the_nearest_and_stands_facing_it():
    run = play(
        """
        ............
        a...#.e.....
        ....#......e
        """,
        enemies="e",
        types={"a": "cavalry"},
        script=[{"group": "a", "attack": "e"}],
    )
    attacker, target = run.units("a")[0], run.units("e")[0]
    assert (attacker.state, attacker.target) == (State.WORKING, target.id)
    assert np.hypot(target.x - attacker.x, target.y - attacker.y) < 0.7 + 0.25
    assert np.cos(attacker.facing - np.arctan2(target.y - attacker.y, target.x - attacker.x)) > 0.99


def test_an_attacker_follows_a_target_that_runs():
    run = play(
        "a..e..........E\n...............", enemies="e", types={"e": "cavalry"}, script=[{"group": "a", "attack": "e"}]
    )
    assert run.arrived("e", within=8)
    assert run.place("a")[0] > 13.4


def test_stop_drops_the_order():
    run = play("a........A", script=[{"group": "a", "stop": True, "time": 2}])
    assert run.place("a") == pytest.approx((0.5 + 2 * 1.2, 0.5))


def test_a_boat_slows_before_it_stops_and_keeps_off_the_land():
    steps = play("b~~~~~~~B..", types={"b": "boat"}).steps("b")
    last = steps[steps > 0][-12:]
    assert (np.diff(last) < 0).all()
    assert last[-1] < steps.max() / 5
