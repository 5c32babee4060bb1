"""Tests of which units search again when the ground changes."""

import pytest
from playing import play

from pathviz.sim.reasons import Why

pytestmark = pytest.mark.usefixtures("kernels")
TWO_STREETS = """
    a..................A
    ....................
    ....................
    ....................
    ####################
    ....................
    ....................
    ..........#.........
    b.........#........B
"""
WALL = [10, 0, 1, 3]


def told(run):
    timeline = run.run.timeline
    events = [event for frame in timeline for event in frame.events if event.why == Why.GROUND_CHANGED]
    return [timeline.roster[event.unit].group for event in events]


def test_a_new_wall_turns_only_those_whose_path_it_cuts():
    run = play(TWO_STREETS, script=[{"build": {"wall": WALL}, "time": 1}])
    assert (told(run), run.arrived("a", within=25), run.arrived("b", within=25)) == (["a"], True, True)


def test_an_opening_turns_only_those_who_may_gain_by_it():
    kept, fallen = (
        play(TWO_STREETS, buildings={"wall": WALL}, script=script) for script in ([], [{"demolish": "wall", "time": 1}])
    )
    assert told(fallen) == ["a"]
    assert fallen.steps("a").sum() < kept.steps("a").sum() - 0.5
    assert fallen.track("b").tolist() == kept.track("b").tolist()


def test_a_wall_that_falls_behind_a_unit_does_not_stop_it():
    assert told(play(TWO_STREETS, buildings={"wall": WALL}, script=[{"demolish": "wall", "time": 17}])) == []


def test_a_first_gate_stops_the_enemy_and_lets_its_owner_by():
    gate = {"gate": {"rect": [5, 0, 1, 2], "passable_by": [1]}}
    run = play("a........A\nb........B", enemies="b", script=[{"build": gate, "time": 1}])
    assert (told(run), run.arrived("a", within=12), run.place("b")[0] < 5) == (["b"], True, True)
