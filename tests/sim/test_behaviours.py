"""Switching a behaviour off must change the result of its scenario."""

from dataclasses import replace

import numpy as np
import pytest
from playing import play, played
from trying import BEHAVIOURS, last_deadline, story_of, tried

from pathviz.scenario.parameters import PARAMETERS
from pathviz.sources.opening import Settings, open_file
from pathviz.timeline.frames import Mark, State

AGE1 = {name: parameter.presets["age1"] for name, parameter in PARAMETERS.items()}


def torture(name, preset=None, **params):
    """A jam is not played beyond the last deadline."""
    scenario = open_file(name, Settings(preset, None, params))
    return played(replace(scenario, duration=last_deadline(scenario)))


@pytest.mark.parametrize(("name", "switched_off", "reason"), BEHAVIOURS)
@pytest.mark.slow
def test_a_scenario_passes_with_its_behaviour_and_fails_without(name, switched_off, reason, kernels):
    assert (tried(name).result.failures, reason in tried(name).story) == ([], True)
    assert torture(name, **{parameter: AGE1[parameter] for parameter in switched_off.split()}).failures


def test_patience_ends_a_search_that_gets_no_nearer():
    run = torture("long-way-round", "de", search_patience=300)
    assert run.why("rider") == "gave up when a search met its limit and got no nearer"
    assert max(search.expansions for search in run.run.timeline.searches) < 310


def test_searches_keep_to_their_budgets():
    times = [search.time for search in torture("errand-behind-an-army").run.timeline.searches]
    assert (times.count(0.05), times.count(0.1)) == (4 + 1, 4)


def test_one_search_sets_a_thousand_moving():
    rows = ["." * 50 + "#" + "." * 9] * 39 + ["." * 60]
    army = {"army": {"type": "swordsman", "count": 1000, "area": [1, 1, 32, 32]}}
    run = play("\n".join(rows), groups=army, script=[{"group": "army", "move": [55, 2]}], duration=0.05)
    assert (run.units("army")["state"] == State.MOVING).all()
    assert len(run.run.timeline.searches) == 1


def test_a_blocked_unit_waits_45_seconds():
    waiting = open_file("demo-waiting")
    run = played(replace(waiting, commands=waiting.commands[:-1]))  # the lower guard stays
    assert [run.state("lower", time) for time in (48, 60)] == [State.WAITING, State.FAILED]


def test_the_cache_is_dropped_when_the_ground_changes():
    script = [{"group": "a", "gather": ["mine", "mill"]}, {"build": {"hut": [4, 2, 1, 1]}, "time": 40}]
    buildings = {"mine": [0, 0, 1, 1], "mill": [7, 0, 1, 1]}
    run = play(".a......\n........\n........", buildings=buildings, script=script, duration=70)
    times = [search.time for search in run.run.timeline.searches]
    assert (sum(time < 40 for time in times), sum(time > 40 for time in times)) == (3, 2)


def test_villagers_grow_back_when_left_in_peace():
    run = play("#########\nB.a...b.A\n#########", types={"a": "villager", "b": "villager"})
    radii = [run.units("a", frame.time)[0].radius for frame in run.run.timeline]
    assert (min(radii), radii[-1]) == pytest.approx((0.15, 0.3))
    assert run.arrived("a", within=10)


def test_facing_turns_through_32_angles_or_snaps_among_8():
    def angles(preset):
        run = torture("about-face", preset)
        return np.array([run.units("rider", frame.time)[0].facing for frame in run.run.timeline]) / np.pi

    smooth, snapped = angles("de"), angles("age1")
    assert np.abs(np.diff(smooth)).max() <= 3 / 16 < 1 / 2 <= np.abs(np.diff(snapped)).max() + 1e-6
    assert (smooth * 16, snapped * 4) == (pytest.approx((smooth * 16).round()), pytest.approx((snapped * 4).round()))


def test_a_turn_rate_holds_a_unit_until_it_has_come_about():
    assert np.flatnonzero(torture("about-face").steps("chariot"))[0] / 20 == pytest.approx(135 / 60, abs=0.1)


def test_boats_stop_dead_without_braking():
    assert (
        torture("boat-sent-ashore", boat_braking=0).verdicts[0].figure
        < torture("boat-sent-ashore").verdicts[0].figure - 0.5
    )


@pytest.mark.parametrize(("params", "top"), [({"downhill_gain": 0}, 2), ({}, 2.6), ({"downhill_cap": 0}, 6.4)])
def test_speed_grows_downhill_and_is_gone_on_the_level(params, top):
    run = torture("downhill-run", **params)
    speeds, x = run.steps("rider") * 20, run.track("rider")[:-1, 0]
    assert speeds.max() == pytest.approx(top, abs=0.15)
    assert speeds[(x < 4.5) | (x >= 13.5)].max() <= 2.0001


def test_a_gate_passes_only_its_teams():
    run = torture("owners-gate")
    assert run.failures == []
    assert run.steps("raiders").sum() > run.steps("owners").sum() + 3


def test_work_and_unloading_take_the_types_times():
    run = play(
        "...a....",
        unit_types={"swordsman": {"work_time": 2.5, "unload_time": 0.5}},
        buildings={"mine": [0, 0, 1, 1], "mill": [7, 0, 1, 1]},
        script=[{"group": "a", "gather": ["mine", "mill"]}],
    )
    reasons = [run.why("a", tick / 20) for tick in range(220)]
    assert (reasons.count("is gathering"), reasons.count("is unloading")) == (50, 10)


def test_a_passage_is_never_used_both_ways_at_once():
    run = torture("corridor-two-way")
    for frame in run.run.timeline:
        inside = frame.units[(frame.units["x"] > 22) & (frame.units["x"] < 28)]
        assert len(set(inside["goal_x"])) <= 1
    assert any((frame.units["marks"] & Mark.REFUSED).any() for frame in run.run.timeline)


def test_a_steady_stream_does_not_starve_the_other_side():
    rows = ["." * 20 + "####" + "." * 8] * 15
    rows[7] = "." * 30 + "a."
    run = play(
        "\n".join(rows),
        groups={"stream": {"type": "swordsman", "count": 150, "area": [1, 1, 18, 13], "leave": [27, 0, 5, 5]}},
        script=[{"group": "stream", "move": [30, 2]}, {"group": "a", "move": [17.5, 7.5]}],
        expect=[{"group": "a", "reach": [18, 0, 2, 15], "by": 60}],
        duration=60,
    )
    assert run.failures == []
    assert len(run.units("stream")) > 20


@pytest.mark.parametrize("kind", ["villager", "swordsman", "cavalry", "elephant", "catapult"])
def test_under_de_every_type_passes_a_one_tile_opening(kind):
    assert play("a..#...\n.......\n...#..A", types={"a": kind}, preset="de").arrived("a", within=12)


def test_under_age1_a_crowd_fails_at_a_one_tile_opening_for_stated_reasons():
    run = torture("gap-one-way", "age1")
    assert run.failures
    assert "gave up after being blocked" in story_of(run.run.timeline)


def test_under_age1_a_blocked_unit_searches_again_before_it_gives_up():
    assert torture("head-on", "age1").failures == []
    assert torture("head-on", "age1", last_searches=0).why("a") == "gave up after being blocked"


@pytest.mark.slow
def test_a_gatherer_that_gave_up_takes_up_its_task_again():
    def loads(**params):
        return torture("demo-lanes", "age1", **params).verdicts[0].figure

    assert loads() >= 25 > loads(retry_delay=0)
