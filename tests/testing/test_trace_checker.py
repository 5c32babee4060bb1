"""The trace checker catches an engine that cheats, and does not blame one that plays fair."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from playing import scenario_of
from tracks import lines_of

from pathviz.errors import InputError
from pathviz.formats.rules import Rules
from pathviz.sources.opening import open_file
from pathviz.sources.run import Run
from pathviz.testing.engines.grading import grade
from pathviz.testing.engines.job import job_of
from pathviz.testing.engines.program import TRACE, EngineRun
from pathviz.testing.result import run_and_judge

pytestmark = pytest.mark.usefixtures("kernels")
ROOMS = """
    a..#..A
    ...#...
    ...#...
    b......
"""
ROUND = [(0, 0.5, 0.5), (4, 2.5, 3.5), (6, 4.5, 3.5), (10, 6.5, 0.5)]
STILL = [(0, 0.5, 3.5)]


def with_event(lines, event):
    """A unit that it removes is in no later frame."""
    later = [line for line in lines if line["t"] > event["t"]]
    for line in later if event["e"] == "remove" else ():
        line["units"] = [row for row in line["units"] if row[0] != event["id"]]
    return [*lines[: len(lines) - len(later)], event, *later]


@pytest.fixture
def judged(tmp_path):
    def judged(lines, scenario=None, rules=None, **keys):
        keys = {"duration": 12, "expect": [{"group": "a", "reach": [6, 0, 1, 1], "by": 12}]} | keys
        (tmp_path / TRACE).write_text("".join(f"{json.dumps(line)}\n" for line in [{"pathviz_trace": 1}, *lines]))
        return grade(job_of(scenario or scenario_of(ROOMS, **keys)), EngineRun(tmp_path, 0), rules or Rules())

    return judged


def kinds(result):
    return [breach.kind for breach in result.breaches]


@pytest.mark.parametrize("rate", [60, 7, 1, 0.5])
def test_an_honest_trace_passes_at_any_rate_with_events_between_its_frames(judged, rate):
    lines = lines_of({0: ROUND, 1: STILL}, rate)
    result = judged(with_event(lines, {"e": "state", "t": 4.1, "id": 0, "state": "moving"}))
    assert result.failures == []


def test_frames_may_be_uneven_but_a_stand_buys_no_leap(judged):
    lines = [line for line in lines_of({0: ROUND, 1: STILL}) if not 1 < line["t"] < 2.99]
    assert judged(with_event(lines, {"e": "state", "t": 1.9, "id": 0, "state": "moving"})).failures == []
    assert kinds(judged(lines_of({0: [(0, 0.5, 0.5), (4, 0.5, 0.5), (5, 2.5, 0.5)], 1: STILL}, 1))) == ["teleport"]


@pytest.mark.parametrize("rate", [20, 1, 0.5, 1 / 12])
def test_no_rate_hides_a_walk_through_a_wall(judged, rate):
    result = judged(
        lines_of({0: [(0, 0.5, 0.5), (3, 2.5, 0.5), (4, 2.6, 0.5), (6, 4.4, 0.5), (9, 6.5, 0.5)], 1: STILL}, rate)
    )
    assert (kinds(result), "the rock at 3, 0" in result.failures[0]) == (["in_wall"], True)


def test_nor_a_squeeze_between_two_corners(judged):
    scenario = scenario_of("a#\n#A", duration=2)
    assert kinds(judged(lines_of({0: [(0, 0.5, 0.5), (2, 1.5, 1.5)]}, 0.5, 2), scenario)) == ["in_wall"]


@pytest.mark.parametrize("rate", [20, 1, 1 / 12])
def test_no_rate_hides_a_walk_through_a_unit(judged, rate):
    tracks = {0: [(0, 0.5, 0.5), (2.5, 3.5, 0.5)], 1: [(0, 2.3, 0.5)]}
    groups = {"b": {"type": "swordsman", "at": [[2.3, 0.5]]}}
    assert kinds(judged(lines_of(tracks, rate), scenario_of("a..A", groups=groups, duration=12))) == ["overlap"]


@pytest.mark.parametrize(
    ("track", "words"),
    [
        ([(0, 0.5, 0.5), (2, 0.5, 0.5), (2.05, 1.5, 0.5)], "at 2.05 s, #0 moved 1 tiles in 0.05 s"),
        ([(time / 1.45, x, y) for time, x, y in ROUND], "where its speed is 1.2"),  # at most 1.45 tiles a second
        ([(0, 1.5, 0.5)], "at 0 s, #0 appeared 1 tiles from its place"),
    ],
)
def test_a_unit_keeps_to_its_speed_and_starts_at_its_place(judged, track, words):
    result = judged(lines_of({0: track, 1: STILL}))
    assert (kinds(result), words in result.failures[0]) == (["teleport"], True)


def test_what_a_trace_says_of_the_map_and_of_bodies_is_not_believed(judged):
    lines = lines_of({0: [(0, 0.5, 0.5), (1, 0.5, 3.4), (2, 6.5, 0.5)], 1: STILL})
    for spawn in lines[:2]:
        spawn |= {"radius": 0.01, "speed": 40, "layer": None, "domain": "air"}
    result = judged([{"e": "map", "t": 0, "rows": ["." * 7] * 4}, *lines])
    assert sorted(kinds(result)) == ["in_wall", "overlap", "teleport"]


def test_only_a_type_that_can_shrink_may_and_the_rules_file_sets_the_tolerance(judged):
    lines = lines_of({0: [(0, 0.5, 0.5), (3, 0.5, 3.1)], 1: STILL})
    for spawn in lines[:2]:
        spawn["radius"] = 0.15
    assert kinds(judged(lines)) == ["overlap"]
    assert kinds(judged(lines, types={"a": "villager", "b": "villager"})) == []
    assert kinds(judged(lines, rules=Rules({"overlap": 0.4}))) == []


@pytest.mark.parametrize(
    ("lines", "kind", "words"),
    [
        (lines_of({0: ROUND}), "cast", "#1 is missing"),
        (lines_of({0: ROUND, 1: STILL, "ghost": [(0, 6.5, 3.5)]}), "cast", '"ghost" is not in the job'),
        (with_event(lines_of({0: ROUND, 1: STILL}), {"e": "remove", "t": 1, "id": 1}), "cast", "#1 was removed"),
        (lines_of({0: ROUND, 1: STILL}, end=11), "cut_short", "at 11 s, the trace ends"),
        ([line | {"t": line["t"] + 1} for line in lines_of({0: ROUND, 1: STILL})], "cut_short", "starts at 1 s"),
        ([], "cut_short", "the trace ends"),
        (lines_of({0: ROUND, 1: [(0, 0.5, 3.5), (5, -4, 3.5)]}), "in_wall", "the map's edge"),
    ],
)
def test_everyone_is_there_from_start_to_end(judged, lines, kind, words):
    result = judged(lines)
    assert (kinds(result), words in result.failures[0]) == ([kind], True)


def test_a_unit_may_leave_between_two_frames_if_it_could_have_got_there(judged):
    groups = {"a": {"type": "swordsman", "at": [[0.5, 0.5]], "leave": [6, 0, 1, 1]}}
    for time, failures in ((9.4, 0), (5.4, 2)):
        lines = with_event(lines_of({0: ROUND, 1: STILL}, 1), {"e": "remove", "t": time, "id": 0})
        assert len(judged(lines, groups=groups).failures) == failures


def test_a_later_unit_comes_on_time_unless_its_place_is_taken(judged):
    def late(time, place):
        groups = {"c": {"type": "swordsman", "at": [place], "time": 2}}
        lines = lines_of({0: ROUND, 1: [(0, 0.5, 3.5), (4, 0.5, 3.5), (5, 0.5, 2.5)]})
        return kinds(judged(with_event(lines, {"e": "spawn", "t": time, "id": 2, "at": place}), groups=groups))

    assert (late(2, [6.5, 3.5]), late(1, [6.5, 3.5]), late(4.7, [6.5, 3.5])) == ([], ["cast"], ["cast"])
    assert (late(4.65, [0.5, 3.5]), late(6, [0.5, 3.5])) == ([], ["cast"])


def test_a_later_unit_may_have_walked_since_it_was_due(judged):
    lines = lines_of({0: [(0, 0.5, 0.5)], 1: STILL}, 1 / 6)
    lines = with_event(lines, {"e": "spawn", "t": 7, "id": 2, "at": [6.5, 3.5]})
    lines[-1]["units"].append([2, 6.5, 0.5])
    assert kinds(judged(lines, groups={"c": {"type": "swordsman", "at": [[6.5, 3.5]], "time": 7}})) == []


def test_the_script_is_carried_out_whatever_the_engine_makes_of_it(judged):
    lines = lines_of({0: ROUND, 1: [(0, 0.5, 3.5), (2, 0.5, 3.5), (3, 0.5, 2.5)]})
    assert kinds(judged(lines, script=[{"group": "b", "hold": True}])) == ["hold"]
    assert kinds(judged(lines, script=[{"group": "b", "remove": True, "time": 1}])) == ["cast"]
    assert kinds(judged(lines, script=[{"paint": "water", "tiles": [3, 3, 1, 1], "time": 2}])) == ["in_wall"]
    door = {"build": {"door": [3, 3, 1, 1]}, "time": 5}
    assert (kinds(judged(lines, script=[door])), kinds(judged(lines, script=[door | {"when_clear": True}]))) == (
        ["in_wall"],
        [],
    )


@pytest.mark.parametrize(("area", "holds"), [([3, 0, 0.1, 4], False), ([3, 0.4, 0.1, 0.2], True)])
def test_a_slow_unit_with_few_frames_is_blamed_only_for_an_area_that_it_could_not_go_round(judged, area, holds):
    scenario = scenario_of("a......\n" + ".......\n" * 3, duration=12, expect=[{"group": "a", "avoid": area}])
    assert judged(lines_of({0: [(0, 0.5, 0.5), (12, 6, 0.5)]}, rate=0.5), scenario).passed == holds


def test_an_engine_that_went_round_a_wall_and_logged_no_search_does_not_pass_a_limit_on_searches(judged):
    lines, rules = lines_of({0: ROUND, 1: STILL}), [{"group": group, "searches_at_most": 5} for group in "ab"]
    assert [(one.holds, one.is_tested) for one in judged(lines, expect=rules).verdicts] == [
        (False, False),
        (True, True),
    ]
    assert judged(with_event(lines, {"e": "search", "t": 0, "id": 0}), expect=rules).passed


def test_an_entry_that_waits_for_ever_fails_the_run(judged):
    script = [{"build": {"hut": [0, 3, 1, 1]}, "time": 1, "when_clear": True}]
    assert kinds(judged(lines_of({0: ROUND, 1: STILL}), script=script)) == ["never_clear"]


def test_an_area_to_avoid_cannot_be_crossed_between_frames_and_a_jam_needs_no_goals_from_the_engine(judged):
    lines = lines_of({0: [(0, 0.5, 0.5), (2, 0.5, 2.9)], 1: STILL}, 0.5, 20)
    expect = [{"group": "a", "avoid": [0, 1.2, 1, 1]}, {"no_finding": "stuck"}]
    result = judged(lines, expect=expect, duration=20)
    assert (kinds(result), [verdict.holds for verdict in result.verdicts]) == ([], [False, False])


@pytest.mark.parametrize(
    "name", ["every-type-one-tile", "downhill-run", "faster-than-its-waypoints", "demo-radius-switching"]
)
def test_our_own_engine_is_in_breach_of_nothing_at_any_rate(judged, name):
    scenario, frames = replace(open_file(name), duration=6), []
    ours = run_and_judge(Run(scenario), frames.append)
    for every in (1, 10):
        lines = [{"e": "spawn", "id": int(u.id), "at": [u.x, u.y], "radius": 0} for u in frames[0].units]
        for tick, frame in enumerate(frames):
            rows = frame.units[["id", "x", "y"]].tolist()
            if tick % every == 0:
                lines.append({"e": "frame", "t": frame.time, "units": rows})
            lines += [{"e": "remove", "t": frame.time, "id": int(u.id)} for u in frame.units if u.is_leaving]
        result = judged(lines, scenario)
        assert result.breaches == []
        assert every > 1 or [one.figure for one in result.verdicts] == [one.figure for one in ours.verdicts]


def test_a_job_places_units_as_our_engine_does_and_refuses_what_cannot_be_done():
    scenario = open_file(Path(__file__).with_name("job-1.yaml"))
    first = Run(scenario).timeline.last.positions.tolist()
    assert [list(recruit.at) for recruit in job_of(scenario).units if not recruit.time] == first
    twins = {"c": {"type": "swordsman", "at": [[5.5, 3.5], [5.5, 3.5]], "time": 1}}
    with pytest.raises(InputError, match=r"test\.yaml:\d+: .*on top of"):
        job_of(scenario_of(ROOMS, groups=twins))
    with pytest.raises(InputError, match="numbered from 0 to 0"):
        job_of(scenario_of(ROOMS, script=[{"group": "a", "members": [4], "stop": True, "time": 3}]))
