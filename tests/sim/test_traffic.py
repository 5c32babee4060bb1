"""Overtaking, crossing, and keeping to a road."""

import numpy as np
import pytest
from playing import play


def field(width, height):
    return "\n".join(["." * width] * height)


def places(run, group):
    """Returns the group's positions, indexed by frame and unit."""
    rows = run.units(group, 0)["id"]
    return np.array([frame.positions[rows] for frame in run.run.timeline])


def chase(speeds, slow_goal=38.5, **keys):
    """A fast unit starts touching the back of a slow one, and walks for as long as 20 tiles would take it alone."""
    slow, fast = speeds
    return play(
        field(40, 7),
        unit_types={"slow": {"radius": 0.45, "speed": slow}, "fast": {"radius": 0.4, "speed": fast}},
        groups={"slow": {"type": "slow", "at": [[2.36, 3.5]]}, "fast": {"type": "fast", "at": [[1.5, 3.5]]}},
        script=[{"group": "slow", "move": [slow_goal, 3.5]}, {"group": "fast", "move": [35.5, 3.5]}],
        duration=round(20 / fast),
        **keys,
    )


@pytest.mark.parametrize("speeds", [(0.8, 2), (1.6, 2), (0.5, 1), (4, 10)])
def test_a_fast_unit_overtakes_from_right_behind(speeds):
    assert chase(speeds).place("fast")[0] > 20.5


@pytest.mark.parametrize("slow_goal", [20.5, 38.5], ids=["the slow one ranks first", "the fast one ranks first"])
def test_overtaking_does_not_disturb_the_slow_unit(slow_goal):
    run = chase((0.8, 2), slow_goal)
    assert run.place("fast")[0] > 20.5
    assert run.place("slow") == pytest.approx((2.36 + 8, 3.5), abs=0.2)


def test_slow_units_that_walk_abreast_pull_over_for_a_fast_one():
    run = play(
        field(40, 3),
        groups={
            "slow": {"type": "catapult", "at": [[4, 1], [4, 2]]},
            "fast": {"type": "cavalry", "at": [[2, 1.5]]},
        },
        script=[{"group": "slow", "move": [38, 1.5]}, {"group": "fast", "move": [38, 1.5]}],
        duration=12,
    )
    assert run.place("fast")[0] > 20
    assert run.units("slow")["x"].min() > 11.5


def test_without_overtaking_the_fast_unit_stays_behind():
    run = chase((0.8, 2), 20.5, params={"overtake": False})
    assert run.place("fast")[0] < run.place("slow")[0]


def test_a_rider_leaves_a_narrow_road_to_overtake_and_comes_back():
    run = chase((0.8, 2), costs=[{"cost": 1, "tiles": [0, 3, 40, 1]}])
    x, y = run.place("fast")
    assert x > 20
    assert 3 < y < 4


@pytest.mark.slow
def test_a_crowd_with_one_pace_and_one_way_moves_as_it_does_without_these_rules():
    def march(**params):
        army = {"army": {"type": "swordsman", "count": 40, "area": [1, 1, 7, 7]}}
        script = [{"group": "army", "move": [48, 4]}]
        return places(play(field(50, 9), groups=army, script=script, duration=10, params=params), "army")

    assert (march() == march(overtake=False, cross_streams=False)).all()


@pytest.mark.parametrize(("kind", "area"), [("swordsman", [1, 13, 7, 6]), ("cavalry", [0, 12, 7, 8])])
@pytest.mark.slow
def test_a_crossing_stream_carries_nobody_off(kind, area):
    def furthest_aside(**params):
        run = play(
            field(44, 44),
            groups={
                "east": {"type": kind, "count": 40, "area": area},
                "south": {"type": "swordsman", "count": 50, "area": [13, 3, 6, 8]},
            },
            script=[{"group": "east", "move": [40, 16]}, {"group": "south", "move": [16, 40]}],
            duration=24,
            params=params,
        )
        return max(abs(places(run, "east")[..., 1] - 16).max(), abs(places(run, "south")[..., 0] - 16).max())

    assert furthest_aside() < 7 < furthest_aside(cross_streams=False)


@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.slow
def test_two_way_traffic_keeps_to_a_causeway_that_runs_south(width):
    def share_in_marsh(**params):
        run = play(
            field(13, 34),
            costs=[{"cost": 7, "tiles": [0, 7, 13, 20]}, {"cost": 1, "tiles": [5, 7, width, 20]}],
            groups={
                "a": {"type": "swordsman", "count": 8 * width, "area": [2, 0, 8, 5]},
                "b": {"type": "swordsman", "count": 8 * width, "area": [2, 29, 8, 5]},
            },
            script=[{"group": "a", "move": [6, 31]}, {"group": "b", "move": [6, 3]}],
            duration=36,
            params=params,
        )
        assert run.units("a")["y"].min() > 27
        assert run.units("b")["y"].max() < 7
        x, y = np.concatenate([places(run, "a"), places(run, "b")], axis=1).T
        return ((x < 5) | (x > 5 + width))[(y > 7) & (y < 27)].mean()

    assert share_in_marsh() < 0.08 < share_in_marsh(keep_to_roads=False)


def test_a_unit_beside_a_road_does_not_skip_a_leg_of_it_through_the_marsh():
    road = [{"cost": 1, "tiles": tiles} for tiles in ([6, 4, 11, 2], [15, 4, 2, 10])]
    run = play(
        field(18, 14),
        costs=[{"cost": 9, "tiles": [6, 0, 12, 14]}, *road],
        groups={"a": {"type": "cavalry", "at": [[3.5, 3.5], [3.5, 1.5], [4.5, 2.2]]}},
        script=[{"group": "a", "move": [16, 12]}],
        duration=6,
    )
    x, y = places(run, "a").T
    assert x[:, -1].min() > 12
    assert y[x > 7.5].min() > 3.9


@pytest.mark.slow
def test_gatherers_take_no_lane_in_the_marsh():
    def widest(**params):
        run = play(
            field(24, 9),
            costs=[{"cost": 9, "tiles": [5, 0, 14, 9]}, {"cost": 1, "tiles": [5, 4, 14, 1]}],
            buildings={"mine": [0, 3, 3, 3], "mill": [21, 3, 3, 3]},
            groups={"a": {"type": "villager", "at": [[3.5, 4.1], [3.5, 4.9]]}},
            script=[{"group": "a", "gather": ["mine", "mill"]}],
            duration=16,
            params=params,
        )
        x, y = places(run, "a").T
        return abs(y - 4.5)[(x > 7) & (x < 16)].max()

    assert widest() < 0.5 < widest(keep_to_roads=False)
