"""A run's outcome says whether its units arrived, whatever its deadlines and its small breaches."""

import json

import pytest
from playing import scenario_of
from tracks import lines_of

from pathviz.formats.rules import Rules
from pathviz.testing.engines.grading import grade
from pathviz.testing.engines.job import job_of
from pathviz.testing.engines.program import TRACE, EngineRun

pytestmark = pytest.mark.usefixtures("kernels")
FIELD = "a.........\na.........\n.........."
ARRIVES, STOPS = [(0, 0.5, 0.5), (8, 9.5, 0.5)], [(0, 0.5, 1.5), (3, 3.5, 1.5)]


@pytest.fixture
def graded(tmp_path):
    def graded(*tracks, end=20, **keys):
        lines = [{"pathviz_trace": 1}, *lines_of(dict(enumerate(tracks)), 10, end)]
        (tmp_path / TRACE).write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        return grade(job_of(scenario_of(FIELD, duration=20, **keys)), EngineRun(tmp_path, 0), Rules())

    return graded


@pytest.mark.parametrize("kind", ["reach", "settle"])
@pytest.mark.parametrize(
    ("second", "text"),
    [
        ([(0, 0.5, 1.5), (12, 8.5, 1.5), (19, 9.5, 1.5)], "resolved in 12 s"),
        (STOPS, "jammed: 1 of 2 never arrived"),
        ([(0, 0.5, 1.5), (14, 0.5, 1.5), (20, 6.5, 1.5)], "unfinished: 1 of 2 still on their way"),
        ([*STOPS, *((time, 3.5 + time % 2 / 2, 1.5) for time in range(4, 21))], "jammed: 1 of 2 never arrived"),
    ],
)
def test_a_missed_deadline_is_no_jam(graded, kind, second, text):
    result = graded(ARRIVES, second, expect=[{"group": "a", kind: [8.5, 0, 1.5, 3], "by": 5}])
    assert (result.passed, result.outcome.text) == (False, text)


def test_a_unit_that_is_pushed_just_out_of_its_area_has_arrived_and_one_that_walks_off_has_not(graded):
    def state(x):
        second = [(0, 0.5, 1.5), (8, 9, 1.5), (12, x, 1.5)]
        return graded(ARRIVES, second, expect=[{"group": "a", "settle": [8.5, 0, 1.5, 3], "by": 15}]).outcome.state

    assert (state(8), state(5)) == ("resolved", "jammed")


def test_gatherers_who_are_slow_have_not_jammed(graded):
    def text(trips):
        keys = {
            "buildings": {"mine": [0, 2, 1, 1], "mill": [5, 2, 1, 1]},
            "expect": [{"group": "b", "trips_at_least": 9}],
        }
        keys |= {
            "groups": {"b": {"type": "cavalry", "at": [[1.5, 2.5]]}},
            "script": [{"group": "b", "gather": ["mine", "mill"]}],
        }
        carrier = [(2 * leg, 4.5 if leg % 2 else 1.5, 2.5) for leg in range(2 * trips + 1)]
        return graded(ARRIVES[:1], STOPS[:1], carrier, **keys).outcome.text

    assert [text(5), text(2), text(0)] == [
        "resolved: 5 loads",
        "jammed: 1 of 1 stopped carrying loads",
        "jammed: no load was delivered",
    ]


def test_a_trace_that_is_cut_short_has_no_outcome_and_nor_has_a_scenario_with_no_goal(graded):
    assert graded(ARRIVES, STOPS, end=10).outcome.text == "broken: cut_short"
    assert graded(ARRIVES, STOPS, expect=[{"group": "a", "travel_at_most": 50}]).outcome.state == ""


def test_the_report_leads_with_the_jam(pathviz):
    words = "friend-in-the-door", "--preset", "age1"
    assert pathviz("run", *words)[1].startswith("jammed: 1 of 1 never arrived\n")
    lines = pathviz("torture", *words, "--seeds", 1)[1].splitlines()
    assert lines[1].split()[3:9] == ["jammed:", "1", "of", "1", "never", "arrived"]
    assert lines[3].startswith("friend-in-the-door, seed 1: jammed: 1 of 1 never arrived; ")
