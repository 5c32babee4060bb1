"""`played` checks the invariants on every run: no overlap, nobody in a wall, nobody too fast."""

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from playing import broken_invariant, play, played, scenario_of

from pathviz import limits
from pathviz.errors import InputError
from pathviz.scenario.parameters import PRESETS


@st.composite
def melees(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    largest = draw(st.sampled_from([0.5, 0.5, 1.2, limits.RADIUS]))
    side = int(12 + 8 * largest)
    tiles = rng.choice(list(".,~#"), (side, side), p=np.array([100 * largest**2, 2, 1, 2]) / (5 + 100 * largest**2))
    names = list("abcd")

    def point():
        return rng.uniform(0, side, 2).round(2).tolist()

    def order():
        choices = [
            {"move": point()},
            {"move": point()},
            {"patrol": [point(), point()]},
            {"attack": str(rng.choice(names))},
        ]
        return [*choices, {"gather": ["mine", "mill"]}, {"hold": True}, {"stop": True}][rng.integers(7)]

    speeds = [0.3, 1, 2, 9, limits.SPEED]
    wall = {"build": {"wall": [int(rng.integers(side - 3)), side // 2, 3, 1]}, "time": 1, "when_clear": True}
    return scenario_of(
        "\n".join(map("".join, tiles)),
        unit_types={
            n: {"radius": float(rng.choice([0.01, 0.3, 0.45, largest])), "speed": float(rng.choice(speeds))}
            for n in names
        },
        buildings={"mine": [0, 0, 2, 2], "mill": [side - 1, side - 2, 1, 1]},
        groups={
            n: {
                "type": n,
                "count": int(rng.integers(1, 2 + 5 / largest)),
                "area": [0, 0, side, side],
                "player": int(rng.integers(2)),
            }
            for n in names
        },
        script=[{"group": n, "time": time, **order()} for time in (0, 3) for n in names]
        + [wall, {"demolish": "wall", "time": 4}],
        preset=draw(st.sampled_from(PRESETS)),
        tick_rate=draw(st.sampled_from([20, 20, 1, 7, 40])),
        duration=7,
    )


@settings(max_examples=80)
@given(melees())
def test_the_invariants_hold_for_any_sizes_speeds_and_orders(scenario):
    try:
        run = played(scenario)
    except InputError:
        reject()
    assert run.failures == []


def test_the_widest_and_fastest_units_meet_at_the_far_corner_of_the_largest_map():
    far = limits.MAP_SIDE - 10
    run = play(
        "\n".join(["." * limits.MAP_SIDE] * 30),
        unit_types={"giant": {"radius": limits.RADIUS, "speed": limits.SPEED}},
        groups={"a": {"type": "giant", "at": [[10, 15]]}, "b": {"type": "giant", "at": [[far, 15]]}},
        script=[{"group": "a", "move": [far, 15]}, {"group": "b", "move": [10, 15]}],
        duration=106,
        tick_rate=5,
    )
    assert (run.place("a"), run.place("b")) == ((far, 15), (10, 15))


@pytest.mark.parametrize(("x", "fault"), [(2.1, "overlap"), (0.2, "in a wall"), (0.7, "too fast")])
def test_the_check_itself_notices_faults(x, fault):
    timeline = play("a.b", duration=1).run.timeline
    timeline.at(0.5).units[0].x = x
    assert broken_invariant(timeline) == f"{fault} at 0.5"


@pytest.mark.parametrize("between", [".", "#", "b"])
def test_the_check_itself_notices_a_leap(between):
    run = play(f"a{between}..", types={"a": "flea"}, unit_types={"flea": {"radius": 0.2, "speed": 40}}, duration=1)
    run.run.timeline.last.units[0].x = 2.4
    assert broken_invariant(run.run.timeline) == (None if between == "." else "passed through something before 1.0")


def test_the_check_itself_notices_a_unit_in_a_building():
    timeline = play("a...", buildings={"hut": [2, 0, 1, 1]}, duration=1).run.timeline
    timeline.last.units[0].x = 2.5
    assert broken_invariant(timeline) == "in a wall at 1.0"
