import numpy as np
import pytest
from playing import play

from pathviz.analysis.expectations.rect_crossings import length_round

GOAL = [5, 0, 1, 1]


@pytest.mark.parametrize(
    ("rule", "holds", "figure"),
    [
        ({"reach": GOAL, "by": 3.75}, True, 3.75),
        ({"reach": GOAL, "by": 3.7}, False, 3.75),
        ({"reach": [7, 0, 1, 1], "by": 30}, False, None),
        ({"settle": GOAL, "by": 4.2}, True, 4.2),
        ({"settle": GOAL, "by": 4}, False, 4.2),
        ({"settle": [2, 0, 1, 1], "by": 30}, False, None),
        ({"avoid": [7, 0, 1, 1]}, True, 0),
        ({"avoid": [2, 0, 1, 1]}, False, 1),
        ({"travel_at_most": 5}, True, 5),
        ({"travel_at_most": 4.9}, False, 5),
        ({"no_finding": "stuck"}, True, 0),
    ],
)
def test_each_expectation_holds_up_to_its_figure_and_no_further(rule, holds, figure):
    (verdict,) = play("a....A..", expect=[{"group": "a", **rule}], duration=8).verdicts
    assert (verdict.holds, verdict.figure) == (holds, pytest.approx(figure))


PATROL = [{"group": "a", "patrol": [[7.5, 0.5], [0.5, 0.5]]}]
GATHER = {
    "buildings": {"mine": [0, 0, 1, 1], "mill": [7, 0, 1, 1]},
    "script": [{"group": "a", "gather": ["mine", "mill"]}],
}


def outcome(verdict):
    return "holds" if verdict.holds else "fails" if verdict.is_tested else "untested"


@pytest.mark.parametrize(
    ("rule", "duration", "expected"),
    [
        ({"reach": GOAL, "by": 30}, 2, "untested"),
        ({"reach": GOAL, "by": 2}, 2, "fails"),
        ({"reach": GOAL, "by": 30}, 4, "holds"),
        ({"settle": GOAL, "by": 30}, 2, "untested"),
        ({"settle": GOAL, "by": 2}, 2, "fails"),
        ({"settle": GOAL, "by": 4}, 4, "untested"),
        ({"settle": GOAL, "by": 4.5}, 4.5, "holds"),
        ({"settle": GOAL, "by": 30}, 8, "holds"),
        ({"trips_at_least": 1, "from": 9}, 8, "untested"),
    ],
)
def test_a_deadline_that_the_run_does_not_reach_is_not_judged(rule, duration, expected):
    (verdict,) = play("a....A..", expect=[{"group": "a", **rule}], duration=duration).verdicts
    assert outcome(verdict) == expected
    assert ("cannot be tested" in verdict.text) == (expected == "untested")


@pytest.mark.parametrize("keys", [{"script": PATROL}, GATHER])
def test_a_unit_that_never_stops_does_not_settle_whenever_the_run_ends(keys):
    for duration in (2, 2.5, 3, 4.8, 5.85, 5.9, 7.5):
        rules = [{"group": "a", "settle": [0, 0, 8, 1], "by": by} for by in (duration, 99)]
        assert not any(one.holds for one in play("...a....", expect=rules, duration=duration, **keys).verdicts)


def test_a_group_with_an_order_between_the_end_and_the_deadline_is_not_known_to_settle():
    script, rules = [{"group": "a", "move": [0.5, 0.5], "time": 9}], [{"group": "a", "settle": GOAL, "by": 30}]
    assert outcome(play(".....a..", script=script, expect=rules, duration=8).verdicts[0]) == "untested"


def test_a_rectangle_that_is_crossed_between_two_ticks_counts():
    jet = {"unit_types": {"jet": {"radius": 0.3, "speed": 40}}, "groups": {"b": {"type": "jet", "at": [[0.5, 0.5]]}}}
    rules = [{"group": "b", "avoid": [5, 0, 1, 2]}, {"group": "b", "reach": [5, 0, 1, 2], "by": 1}]
    rules += [{"group": "b", "avoid": [5, 1, 1, 1]}]
    run = play("............\n............", script=[{"group": "b", "move": [11.5, 0.5]}], expect=rules, **jet)
    assert not any(5 <= x <= 6 for x in run.track("b")[:, 0])
    assert [verdict.holds for verdict in run.verdicts] == [False, True, True]


@pytest.mark.parametrize(
    ("low", "high", "length"),
    [
        ((4, 4), (6, 7), 2 + 2 * 2**0.5),
        ((4, 0), (6, 6), 2 + 2 * 2**0.5),
        ((4, 0), (6, 7), 2 + 2 * 5**0.5),
        ((4, 0), (6, 10), np.inf),
    ],
)
def test_the_way_round_a_rectangle_stays_on_the_map(low, high, length):
    assert length_round(*map(np.array, ((3, 5), (7, 5), low, high)), (10, 10)) == pytest.approx(length)


def test_searches_are_counted():
    rules = [{"group": "a", "searches_at_most": most} for most in (0, 1)]
    assert [verdict.holds for verdict in play("a#A\n...", expect=rules).verdicts] == [False, True]


def test_trips_count_from_a_time():
    rules = [{"group": "a", "trips_at_least": 3, "from": time} for time in (0, 20)]
    buildings, script = {"mine": [0, 0, 1, 1], "mill": [7, 0, 1, 1]}, [{"group": "a", "gather": ["mine", "mill"]}]
    verdicts = play("...a....", buildings=buildings, script=script, expect=rules).verdicts
    assert [(verdict.holds, verdict.figure) for verdict in verdicts] == [(True, 3), (False, 1)]


def test_a_group_that_never_appears_meets_nothing():
    late = {"late": {"type": "villager", "at": [[2.5, 0.5]], "time": 99}}
    assert (
        play("a..", groups=late, expect=[{"group": "late", "avoid": [0, 0, 1, 1]}], duration=1).verdicts[0].holds
        is False
    )
