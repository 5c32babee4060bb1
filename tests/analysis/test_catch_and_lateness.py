"""The expectations `catch` and `late_at_most`, and the units that any expectation names."""

import sys
from dataclasses import replace

import pytest
from playing import play, scenario_of
from recorded import record
from tracing import jsonl
from tracks import lines_of

from pathviz.formats.files import read_file
from pathviz.formats.rules import Rules
from pathviz.testing.engines.grading import CheckedTrace, grade
from pathviz.testing.engines.job import job_of
from pathviz.testing.engines.program import TRACE, EngineRun
from pathviz.testing.shrinking.original_run import OriginalRun, choose_target
from pathviz.testing.shrinking.scenario_parts import parts_of_job

pytestmark = pytest.mark.usefixtures("kernels")
ATTACK = {"group": "a", "attack": "b"}
LANES = "a.........\n..a.......\n......a...\n.........b"


def outcome(verdict):
    return "holds" if verdict.holds else "fails" if verdict.is_tested else "untested"


@pytest.fixture
def graded(tmp_path):
    """Judges an engine that logs only these tracks, and spawns its units in reverse."""

    def graded(picture, *tracks, rate=10, **keys):
        (tmp_path / TRACE).write_text(jsonl(*lines_of(dict(reversed([*enumerate(tracks)])), rate, 20)))
        return grade(job_of(scenario_of(picture, duration=20, **keys)), EngineRun(tmp_path, 0), Rules())

    return graded


@pytest.mark.parametrize(
    ("rule", "units", "ending"),
    [
        ({"reach": [7, 0, 3, 3], "by": 4}, (0, 1), "1 of 3 never did, and 1 more missed the deadline (units #0, #1)"),
        ({"settle": [0, 0, 10, 3], "by": 2.5}, (1, 0), "the last did at 6.00 s (units #1, #0)"),
        ({"avoid": [7, 0, 3, 3]}, (2, 1), "2 of 3 entered it (units #2, #1)"),
        ({"travel_at_most": 2.5}, (1, 0), "the furthest went 6.00 (units #1, #0)"),
        ({"catch": "b", "by": 9}, (0, 1, 2), "3 of 3 never did (units #0, #1, #2)"),
        ({"no_finding": "stuck"}, (0,), "(unit #0)"),
        ({"travel_at_most": 6}, (), "the furthest went 6.00"),
    ],
)
def test_an_expectation_names_the_units_that_failed_it_by_the_engines_ids(graded, rule, units, ending):
    tracks = [(0, 0.5, 0.5), (3, 3.5, 0.5)], [(0, 2.5, 1.5), (6, 8.5, 1.5)], [(0, 6.5, 2.5), (2, 8.5, 2.5)]
    script = [{"group": "a", "members": [0], "move": [9.5, 0.5]}]
    [verdict] = graded(LANES, *tracks, [(0, 9.5, 3.5)], script=script, expect=[{"group": "a", **rule}]).verdicts
    assert (verdict.units, verdict.holds, verdict.text.endswith(ending)) == (units, not units, True), verdict.text


def test_searches_and_trips_name_only_the_units_at_fault():
    script = [{"group": "a", "members": [1], "move": [2.5, 1.5]}]
    run = play("a..\na#.\n...", script=script, expect=[{"group": "a", "searches_at_most": 0}], duration=1)
    assert run.verdicts[0].units == (1,)
    keys = {"buildings": {"mine": [0, 0, 1, 1], "mill": [4, 0, 1, 1]}, "duration": 10}
    keys["script"] = [{"group": "a", "members": [0], "gather": ["mine", "mill"]}]
    rules = [{"group": "a", "trips_at_least": loads} for loads in (2, 3)]
    assert [verdict.units for verdict in play("..a..\n.....\n..a..", expect=rules, **keys).verdicts] == [(), (1,)]


@pytest.mark.parametrize(("by", "duration", "expected"), [(4.3, 6, "holds"), (4.25, 6, "fails"), (9, 3, "untested")])
def test_a_catch_is_when_the_gap_closes_to_a_quarter_of_a_tile(by, duration, expected):
    rules = [{"group": "a", "catch": "b", "by": by}]  # 6 - 0.6 - 0.25 tiles at 1.2 take 4.29 s
    [verdict] = play("a.....b", enemies="b", script=[ATTACK], expect=rules, duration=duration).verdicts
    assert (outcome(verdict), verdict.figure) == (expected, None if expected == "untested" else pytest.approx(4.3))


def test_a_unit_catches_neither_itself_nor_one_that_is_absent():
    groups = {"late": {"type": "villager", "at": [[1.2, 0.5]], "time": 1}}
    groups["never"] = {"type": "villager", "at": [[2.5, 0.5]], "time": 9}
    rules = [{"group": "a", "catch": target, "by": 30} for target in ("a", "late", "never", "b")]
    script = [{"group": "b", "remove": True, "time": 1}]
    verdicts = play("a.....b", groups=groups, script=script, expect=rules, duration=2).verdicts
    assert [*map(outcome, verdicts)] == ["untested", "holds", "fails", "fails"]
    assert (verdicts[1].figure, verdicts[2].found) == (1, "never never appeared")


def test_a_catch_between_two_frames_counts(graded):
    def result(y):
        tracks = [(0, 0.5, 0.5), (8, 8.5, 0.5)], [(0, 6.5, 1.5), (2, 6.5, y), (8, 0.5, y)]
        return graded("a........\n......b..", *tracks, rate=0.5, expect=[{"group": "a", "catch": "b", "by": 9}])

    assert (result(1.3).verdicts[0].figure, result(1.4).passed) == (pytest.approx(3.9), False)
    assert result(1.3).outcome.text == "resolved in 3.9 s"


def late(limit, picture="a......A", **keys):
    return play(picture, expect=[{"group": "a", "late_at_most": limit}], **{"duration": 10} | keys).verdicts[0]


def test_a_planted_delay_is_judged_to_its_size(graded):
    def verdict(limit):
        track = [(0, 0.5, 0.5), (2, 2.9, 0.5), (6, 2.9, 0.5), (11, 8.9, 0.5), (11.5, 9.5, 0.5)]
        return graded("a........A", track, expect=[{"group": "a", "late_at_most": limit}]).verdicts[0]

    assert (verdict(4.2).holds, verdict(3).holds, verdict(3).figure) == (True, False, pytest.approx(4, abs=0.1))
    assert verdict(3).time == pytest.approx(5, abs=0.3)
    assert verdict(3).found.startswith("1 of 1 did not arrive in time (unit #0). #0 was 4.0 s late: 4.0 s standing")


@pytest.mark.parametrize(("short", "expected"), [(1.5, "holds"), (3, "fails")])
def test_a_unit_that_stops_just_behind_the_others_at_its_goal_has_arrived(tmp_path, short, expected):
    scenario = scenario_of("aaa......A", duration=10, expect=[{"group": "a", "late_at_most": 1000}])
    ends = (9.5 - short, 8.75, 9.5)
    lines = lines_of({unit: [(0, unit + 0.5, 0.5), (7, x, 0.5)] for unit, x in enumerate(ends)}, 10, 10)
    for place, state in ((80, "idle"), (3, "moving")):
        lines[place:place] = ({"e": "state", "id": unit, "state": state} for unit in range(3))
    (tmp_path / TRACE).write_text(jsonl(*lines))
    [verdict] = grade(job_of(scenario), EngineRun(tmp_path, 0), Rules()).verdicts
    assert outcome(verdict) == expected, verdict.text


STOP, BACK = {"group": "a", "stop": True, "time": 2}, {"group": "a", "move": [0.5, 0.5], "time": 2}
GATHER = {"buildings": {"m": [0, 0, 1, 1], "d": [4, 0, 1, 1]}, "script": [{"group": "a", "gather": ["m", "d"]}]}
LEAVING = {"a": {"type": "swordsman", "at": [[0.5, 0.5]], "leave": [4, 0, 1, 1]}}


@pytest.mark.parametrize(
    ("picture", "keys", "expected"),
    [
        ("a......A", {}, "holds"),
        ("a......A", {"duration": 3}, "untested"),
        ("a..#...A", {}, "fails"),
        ("a#.....A", {}, "fails"),
        ("a..b...A", {"script": [{"group": "b", "hold": True}], "preset": "age1"}, "fails"),
        ("a..b...A", {"script": [{"group": "b", "hold": True}], "enemies": "b"}, "untested"),
        ("a......A", {"script": [STOP]}, "untested"),
        ("a......A", {"script": [{"group": "a", "remove": True, "time": 2}]}, "untested"),
        ("a......A", {"script": [BACK]}, "holds"),
        ("a......A", {"script": [STOP, BACK | {"time": 3}]}, "holds"),
        ("a......A", {"script": [BACK | {"time": 9}]}, "untested"),
        (".......A", {"groups": LEAVING}, "holds"),
        ("a.......", {}, "untested"),
        ("a.......", {"script": [{"group": "a", "patrol": [[3.5, 0.5], [0.5, 0.5]]}], "duration": 9}, "holds"),
        ("..a.....", GATHER, "holds"),
        ("a......b", {"script": [ATTACK]}, "holds"),
        ("a..#...b", {"script": [ATTACK]}, "fails"),
        ("a......b", {"script": [ATTACK, {"group": "b", "remove": True, "time": 2}]}, "untested"),
    ],
)
def test_an_order_that_never_arrives_does_not_pass_however_much_time_is_allowed(picture, keys, expected):
    verdict = late(1000, picture, **keys)
    assert outcome(verdict) == expected, verdict.text


def test_on_another_engine_a_chase_is_taken_from_the_job_and_a_patrol_must_be_logged(graded):
    def verdict(order, *track):
        keys = {"script": [order], "expect": [{"group": "a", "late_at_most": 2}]}
        return graded("a......b", [(0, 0.5, 0.5), *track], [(0, 7.5, 0.5)], **keys).verdicts[0]

    assert verdict(ATTACK, (5.25, 6.8, 0.5)).holds
    assert verdict(ATTACK, (3, 0.5, 0.5), (8.25, 6.8, 0.5)).figure == pytest.approx(3, abs=0.1)
    assert outcome(verdict(ATTACK, (3, 4, 0.5))) == "fails"
    assert 'no "order" event' in verdict({"group": "a", "patrol": [[3.5, 0.5], [0.5, 0.5]]}, (3, 3.5, 0.5)).text


def test_a_chaser_that_appears_after_its_order_is_judged_too(tmp_path):
    keys = {"groups": {"a": {"type": "swordsman", "at": [[0.5, 0.5]], "time": 1}}, "script": [ATTACK], "duration": 8}
    scenario = scenario_of("....b", expect=[{"group": "a", "late_at_most": 2}], **keys)
    lines = lines_of({0: [(0, 4.5, 0.5)]}, 20, 8)
    lines.insert(22, {"e": "spawn", "t": 1.05, "id": 1, "at": [0.5, 0.5]})  # a tick late, and it never moves
    (tmp_path / TRACE).write_text(jsonl(*lines))
    [verdict] = grade(job_of(scenario), EngineRun(tmp_path, 0), Rules()).verdicts
    assert (outcome(verdict), verdict.units) == ("fails", (1,))


def test_a_chaser_that_changes_its_target_is_late_by_the_sum(graded):
    swaying = [(0, 3.5, 0.5), *((time, 4 - time % 4 / 2, 0.5) for time in range(2, 21, 2))]
    keys = {"script": [ATTACK], "expect": [{"group": "a", "late_at_most": 6}]}
    [verdict] = graded("b..a..b", [(0, 0.5, 0.5)], [(0, 6.5, 0.5)], swaying, **keys).verdicts
    assert (outcome(verdict), "tries" in verdict.text) == ("fails", True), verdict.text


HUNT = """
map: ['......#.......', '......#.......', '..............', '......#.......', '......#.......']
groups:
  hunters: {type: swordsman, count: 5, area: [0, 0, 4, 5]}
  deer: {type: villager, at: [[12.5, 2.5]], player: 2}
  idlers: {type: villager, at: [[13.5, 0.5], [13.5, 4.5]]}
script: [{group: hunters, attack: deer}]
duration: 16
expect:
  - {group: hunters, catch: deer, by: 8}
  - {group: hunters, late_at_most: 0.5}
"""


@pytest.mark.slow
def test_results_list_every_unit_and_a_recording_keeps_the_expectations(pathviz, write, tmp_path):
    hunt = write("hunt.yaml", HUNT.replace("by: 8", "by: 1"))
    catch, lateness = pathviz("run", hunt, "--json")[1]["expectations"]
    assert (sorted(catch["units"]), catch["text"].endswith(" and 2 more)")) == ([3, 4, 5, 6, 7], True)
    [failure] = pathviz("torture", hunt, "--seeds", 1, "--jobs", 1, "--json")[1]["scenarios"][0]["failures"]
    assert (failure["expectations"], lateness["units"] != []) == ([catch, lateness], True)
    scenario = read_file(hunt)
    assert record(tmp_path / "r.mcap", scenario).scenario.expectations == scenario.expectations


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["catch", "late_at_most"])
def test_a_shrunk_scenario_keeps_the_chase_and_fails_in_the_same_way(pathviz, write, tmp_path, kind):
    other = "late_at_most" if kind == "catch" else "catch"
    hunt = write("hunt.yaml", "\n".join(line for line in HUNT.splitlines() if other not in line))
    assert pathviz("shrink", hunt, "-o", tmp_path / "small.yaml")[0] == 0
    small = read_file(tmp_path / "small.yaml")
    assert ({spawn.group for spawn in small.spawns}, sum(spawn.count for spawn in small.spawns) < 5) == (
        {"hunters", "deer"},
        True,
    )
    [verdict] = pathviz("run", tmp_path / "small.yaml", "--json")[1]["expectations"]
    assert (verdict["kind"], verdict["tested"], verdict["holds"], verdict["units"] != []) == (kind, True, False, True)


def test_shrinking_drops_the_entries_that_name_what_it_cut_away():
    script = [ATTACK, {"group": "c", "gather": ["m", "d"]}, {"demolish": "m", "time": 1}, BACK]
    parts = parts_of_job(
        job_of(scenario_of(".a.b.c..", buildings={"m": [0, 0, 1, 1], "d": [7, 0, 1, 1]}, script=script))
    )
    units = tuple(unit for unit in parts.units if unit.spawn.group != "b")
    cut = replace(parts, units=units, base=replace(parts.base, ground=parts.base.ground.without_building("m")))
    assert [len(one.scenario.commands) - len(one.scenario.spawns) for one in (parts, cut)] == [4, 1]


def test_shrinking_keeps_a_failed_lateness_before_a_finding_that_is_no_jam(tmp_path):
    scenario = scenario_of("a........A", duration=20, expect=[{"group": "a", "late_at_most": 1}])
    jumps = [(0, 0.5, 0.5), (3, 0.5, 0.5), (3.1, 4.5, 0.5), (8, 9.5, 0.5)]
    (tmp_path / TRACE).write_text(jsonl(*lines_of({0: jumps}, 10, 20)))
    trace = CheckedTrace(job_of(scenario), EngineRun(tmp_path, 0), Rules(), drops_old_frames=False)
    list(trace.frames())
    run = OriginalRun(scenario, trace.timeline, None)
    assert [choose_target(run, Rules(), kind, None).kind for kind in (None, "teleport")] == ["late_at_most", "teleport"]


@pytest.mark.slow
@pytest.mark.parametrize("order", ["attack: b", "patrol: [[5.5, 0.5], [1.5, 0.5]]", "gather: [mine, mill]"])
def test_the_orca_adapter_logs_enough_to_judge_any_order(pathviz, write, order):
    pytest.importorskip("pyrvo")
    groups = "{a: {type: villager, at: [[1.5, 0.5]]}, b: {type: villager, at: [[8.5, 0.5]]}}"
    text = (
        f"map: {['.' * 9] * 3}\nbuildings: {{mine: [0, 2, 1, 1], mill: [6, 2, 1, 1]}}\ngroups: {groups}\nduration: 20\n"
    )
    text += f"script: [{{group: a, {order}}}]\nexpect: [{{group: a, late_at_most: 1}}]"
    status, output = pathviz("run", write("a.yaml", text), "--engine", f"{sys.executable} -m pathviz.adapters.orca")
    assert status == 0, output
