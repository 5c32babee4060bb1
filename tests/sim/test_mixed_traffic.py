"""Units that cannot simply queue or push: standing enemies, and boats among land units."""

import numpy as np
import pytest
from playing import play

import pathviz

FIELD = "\n".join(["." * 20] * 9)
FORD = """
    ......,~~~~~~,.........
    ......,~~~~~~,.........
    ......,~~~~~,..........
    ......,~~~~~,..........
    ......,~~~~~,,.........
    ......,~~~~~~,.........
    ......,~~~~~~,.........
    ......,,,,,,,,,........
    ......,,,,,,,,,........
    ......,,,,,,,,,........
    ......,~~~~~~~,........
    .......,~~~~~~~,.......
    .......,~~~~~~~,.......
    .......,~~~~~~~,.......
"""


def test_one_that_is_ringed_by_enemies_does_not_tell_its_group_that_every_way_is_barred():
    ring = [[10 + 0.9 * np.cos(turn).item(), 4.5 + 0.9 * np.sin(turn).item()] for turn in np.arange(8) * np.pi / 4]
    run = play(
        FIELD,
        groups={
            "ring": {"type": "swordsman", "player": 2, "at": ring},
            "a": {"type": "swordsman", "at": [[10, 4.5], [6.5, 4.5]]},
        },
        script=[{"group": "a", "move": [18.5, 4.5]}],
        duration=15,
    )
    assert run.units("a")["x"].round().tolist() == [10, 18]


@pytest.mark.parametrize("params", [{}, {"look_ahead": 0}])
def test_a_rider_whom_boats_have_cornered_in_the_shallows_soon_gets_out(params):
    run = play(
        FORD,
        groups={
            "boats": {"type": "boat", "at": [[12.54, 3.25], [11.7, 3.62], [12.48, 4.16]]},
            "rider": {"type": "cavalry", "at": [[12.401, 2.401]]},
        },
        script=[{"group": "boats", "move": [9.5, 0.5]}, {"group": "rider", "move": [2.5, 10.5]}],
        params=params,
    )
    assert run.place("rider", 8)[1] > 4


def test_a_boat_does_not_keep_right_for_one_who_comes_along_the_bank():
    run = play(
        "\n".join(["." * 20] + ["~" * 20] * 6),
        groups={"boat": {"type": "boat", "at": [[1.5, 1.7]]}, "a": {"type": "swordsman", "at": [[18.5, 0.5]]}},
        script=[{"group": "boat", "move": [18.5, 1.7]}, {"group": "a", "move": [1.5, 0.5]}],
    )
    assert run.track("boat")[:, 1].max() == pytest.approx(1.7, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [3, 12])
def test_no_part_of_an_army_stops_outside_the_gate_or_is_left_in_the_river(seed):
    assert pathviz.check("everything-at-once", seed=seed).failures == []
