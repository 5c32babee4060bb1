"""Findings on engines that are not like ours: they overlap by design, widen their maps, and say what units do."""

import math

import pytest
from scripted_traces import along, at, findings, then, unit, write_trace

from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.analysis.units.explanation import explain
from pathviz.analysis.units.wait_graph import waits_in
from pathviz.formats.files import read_file
from pathviz.formats.rules import Rules, Suppression
from pathviz.timeline.findings import ranked

pytestmark = pytest.mark.usefixtures("kernels")
WALKER, GOAL = along((2, 5), (12, 5)), (35, 5)
SEALED = ["." * 20 + "#" + "." * 19] * 20
SHORE = ["#" * 40] * 2 + ["." * 40] * 18  # a wall along the top
SHORE_AND_WALL = SHORE[:8] + ["." * 20 + "#" + "." * 19] * 12


@pytest.fixture
def trace(write):
    def trace(*units, header="", on_map="", **more):
        path = write_trace(write, *units, **{"seconds": 20, "rate": 5} | more)
        text = path.read_text().replace('"pathviz_trace": 1', f'"pathviz_trace": 1{header and ", "}{header}')
        path.write_text(text.replace('"e": "map"', f'"e": "map"{on_map and ", "}{on_map}'))
        return path

    return trace


def summary(found):
    return [(one.kind, "widespread" if one.is_widespread else sorted(one.units)) for one in ranked(found)]


def state(time, name, number=0, **more):
    return at(time, "state", id=number, state=name, **more)


def pairs_that_overlap(apart=0.4):
    """Four pairs walk across the field side by side."""
    return [unit(along((2, y + side), (38, y + side))) for y in (3, 6, 9, 12) for side in (0, apart)]


STACK = [unit(along((30, 18))), unit(along((30.05, 18)))]


def test_overlap_all_the_time_is_one_finding_that_names_the_key(trace):
    [found] = findings(trace(*pairs_that_overlap()))
    assert (found.kind, found.is_widespread, found.harm, found.time) == ("overlap", True, 0, 0)
    assert "8 of 8 units" in found.text
    assert "by up to 0.20 tiles" in found.text
    assert '"collision": "soft"' in found.text


def test_the_rest_is_judged_as_if_the_key_were_set(trace):
    units = *pairs_that_overlap(), *STACK, unit(along((2, 15), (4, 15)), (35, 15))
    real = [("stuck", [10]), ("overlap", [8, 9])]
    assert summary(findings(trace(*units, header='"collision": "soft"'))) == real
    assert summary(findings(trace(*units))) == [*real, ("overlap", "widespread")]


def test_as_a_run_plays_the_one_finding_replaces_the_first_reports(trace):
    runner, seen = DetectorRunner(timeline := read_file(trace(*pairs_that_overlap())).timeline), []
    for frame in timeline:
        runner.observe(frame)
        seen.append([one.is_widespread for one in runner.findings])
    assert set(seen[5]) == {False}
    assert seen[50:] == [[True]] * (len(seen) - 50)


def passers():
    """Twelve units, one after another, walk through a unit that stands."""
    return [unit(along((12.5, 5))), *(unit(along((11 - 1.5 * n, 5.4), (60, 5.4))) for n in range(12))]


@pytest.mark.parametrize(
    ("units", "more"),
    [
        (pairs_that_overlap(), {"header": '"collision": "hard"'}),
        (pairs_that_overlap(), {"header": '"engine": "pathviz"'}),
        (pairs_that_overlap()[:2], {}),
        (passers(), {"rows": None}),
    ],
    ids=["hard", "the reference engine", "one pair", "one place"],
)
def test_a_real_overlap_is_not_taken_for_the_design(trace, units, more):
    found = findings(trace(*units, **more))
    assert {(one.kind, one.is_widespread) for one in found} == {("overlap", False)}


def test_overlaps_that_the_rules_suppress_say_nothing_of_the_design(trace):
    ghosts = [one | {"type": "ghost"} for one in pairs_that_overlap()]
    path = trace(*ghosts, unit(along((30, 18))), unit(along((30.4, 18))))
    rules = Rules(suppressions=(Suppression(types=frozenset(["ghost"])),))
    assert summary(findings(path, rules)) == [("overlap", [8, 9])]


def test_units_that_stay_stacked_everywhere_do_not_collide(trace):
    [found] = findings(trace(*pairs_that_overlap(apart=0.01), seconds=36))
    assert '"collision": "none"' in found.text


def test_pushes_all_the_time_are_one_finding_and_a_leap_is_another(trace):
    def jolted(y):
        return lambda time: (2 + time + 0.6 * (time // 2), y)

    pushed = [unit(jolted(y + side)) for y in (3, 6, 9, 12) for side in (0, 0.7)]
    found = findings(trace(*pushed, unit(then(along((2, 18)), 15, along((9, 18))))))
    assert summary(found) == [("teleport", [8]), ("teleport", "widespread")]
    assert '"collision": "soft"' in ranked(found)[1].text


def test_a_push_may_throw_a_unit_clear_of_the_one_that_pushed_it(trace):
    thrown = unit(then(along((5, 5)), 3, along((6, 5))))
    assert findings(trace(thrown, unit(along((4.5, 5))), header='"collision": "soft"')) == []
    assert summary(findings(trace(thrown, header='"collision": "soft"'))) == [("teleport", [0])]


def brushers(y=2.0):
    return [unit(along((1 + 3 * n, y), (39 - 0.7 * (6 - n), y))) for n in range(6)]


@pytest.mark.parametrize(("y", "radius"), [(2.0, 0.3), (1.9, 0.3), (2.15, 0.15)])
def test_brushing_all_the_time_is_one_finding_with_the_radius_that_ends_it(trace, y, radius):
    [found] = findings(trace(*brushers(y), rows=SHORE))
    assert (found.kind, found.is_widespread) == ("in_wall", True)
    assert f'"agent_radius": {radius}.' in found.text
    assert findings(trace(*brushers(y), rows=SHORE, on_map=f'"agent_radius": {radius}')) == []


@pytest.mark.parametrize("start", [19, 8], ids=["before that is known", "after"])
@pytest.mark.parametrize(("radius", "speed"), [(0.3, 1), (0.8, 1), (0.3, 12)])
def test_a_unit_that_goes_through_a_widened_wall_is_its_own_finding(trace, start, radius, speed):
    walker = unit(along((start, 15), (25, 15), speed=speed, start=12 * (start == 8 and speed > 1)), speed=speed)
    rows = [row + row[0] * 60 for row in SHORE_AND_WALL]
    units = [*(unit(along((1 + 14 * n, 2), (99, 2)), radius=radius) for n in range(6)), walker | {"radius": radius}]
    assert summary(findings(trace(*units, rows=rows))) == [("in_wall", [6]), ("in_wall", "widespread")]
    assert summary(findings(trace(*units, rows=rows, on_map=f'"agent_radius": {radius}'))) == [("in_wall", [6])]


@pytest.mark.parametrize(
    ("radius", "y", "is_fault"),
    [(0.4, 1.6, False), (0.4, 1.3, True), (0.1, 1.3, False), (0.1, 1, True), (0.9, 2.5, False), (0.9, 2.05, True)],
)
def test_a_widened_map_leaves_smaller_units_more_room_and_larger_ones_less(trace, radius, y, is_fault):
    others = [unit(along((x, 5), (x, 1.7)), radius=0.4) for x in (15, 25, 35)]
    path = trace(unit(along((5, 5), (5, y)), radius=radius), *others, rows=SHORE, on_map='"agent_radius": 0.4')
    assert summary(findings(path)) == [("in_wall", [0])] * is_fault


@pytest.mark.parametrize("y", [1.7, 0.5])
def test_an_engine_whose_units_keep_out_of_a_widened_maps_walls_is_held_to_that(trace, y):
    path = trace(unit(along((5, 5), (5, y)), radius=0.4), rows=SHORE, on_map='"agent_radius": 0.4')
    assert summary(findings(path)) == [("in_wall", [0])]


@pytest.mark.parametrize(("waypoint_range", "outside", "is_fault"), [(1, 0.4, False), (1, 0.6, True), (0.2, 0.4, True)])
def test_a_unit_may_cut_a_navmeshs_corner_by_its_waypoint_range(trace, waypoint_range, outside, is_fault):
    mesh = at(0, "navmesh", polygons=[[[0, 0], [10, 0], [10, 10], [0, 10]]], agent_radius=0.5)
    events = [mesh, at(0, "settings", id=0, waypoint_range=waypoint_range)]
    path = trace(
        unit(along((8, 5), (10 + outside, 5), (8, 6)), radius=0.5), rows=None, events=events, seconds=6, rate=20
    )
    assert summary(findings(path)) == [("in_wall", [0])] * is_fault


@pytest.mark.parametrize(("gone_at", "is_fault"), [(8, False), (18, True)])
def test_a_widened_map_may_show_a_felled_tree_for_some_seconds(trace, gone_at, is_fault):
    events = [at(gone_at, "tiles", at=[20, 0], rows=["."] * 20)]
    path = trace(unit(along((18, 5), (30, 5))), rows=SEALED, events=events, on_map='"agent_radius": 0.3')
    assert summary(findings(path)) == [("in_wall", [0])] * is_fault


@pytest.mark.parametrize("has_bystander", [False, True])
def test_a_gap_in_a_widened_map_is_open_to_a_unit_of_that_radius(trace, has_bystander):
    rows, events = [*SEALED[:5], "." * 40, *SEALED[6:]], [at(11, "order", id=0, goal=None), state(0, "holding", 1)]
    units = [unit(WALKER, GOAL, radius=0.8), unit(along((5, 15)), layer="" if has_bystander else "air")]
    path = trace(*units, rows=rows, events=events, on_map='"agent_radius": 0.8')
    assert summary(findings(path)) == [("gave_up", [0])]


IN_RANGE = at(0, "order", id=0, goal=[17, 5], range=5.5)


@pytest.mark.parametrize("others", [[], [unit(along((12.6, 5)))]], ids=["alone", "behind a worker"])
def test_a_unit_that_stands_within_its_range_and_is_called_moving_is_stuck(trace, others):
    events = [IN_RANGE, state(0, "moving"), *[state(0, "working", 1)] * len(others), state(30, "idle")]
    [found] = findings(trace(unit(WALKER), *others, events=events, seconds=35))
    assert (found.kind, found.cause, found.units) == ("stuck", "not arrived", (0,))
    assert (found.time, found.harm) == (pytest.approx(10, abs=1), pytest.approx(20, abs=1.5))


@pytest.mark.parametrize(
    ("time", "sentence"),
    [
        (5, "Held up, though its state is moving (walking), behind #1; #1 is working."),
        (1.2, "Moving for 0.2 s: walking."),
    ],
)
def test_a_unit_that_stands_and_is_called_moving_says_who_is_in_its_way(write, time, sentence):
    units = unit(along((4, 3.5)), (12, 3.5)), unit(along((4.62, 3.5)))
    events = [state(0, "working", 1), state(1, "moving", why="walking")]
    timeline = read_file(write_trace(write, *units, events=events)).timeline
    assert explain(timeline, waits_in(timeline, timeline.at(time)), 0).sentence == sentence


def test_units_far_outside_the_map_point_to_the_header(trace):
    [found] = findings(trace(unit(along((300, 300))), unit(along((310, 300)))))
    assert found.text.startswith('#0 is far outside the map. Check "tile_size"')


def shuffle(time):
    return 12 + round(time * 5) % 2 * 0.1, 5


QUIET = {
    "idle within its range": ([unit(WALKER)], [IN_RANGE, state(0, "moving"), state(10, "idle")], ""),
    "moving, right on its goal": ([unit(WALKER, (12.1, 5))], [state(0, "moving")], ""),
    "moving, in the crowd at its goal": (
        [unit(along((10 + n % 3 * 0.65, 5 + n // 3 * 0.65)), (10, 5)) for n in range(9)],
        [state(0, "moving", n) for n in range(9)],
        "",
    ),
    "shuffling at work": ([unit(shuffle)], [state(0, "working")], ""),
    "pushed about at rest": ([unit(shuffle)], [state(0, "idle")], '"collision": "soft"'),
    "a fast unit that runs off for a moment": (
        [unit(along((20, 5), (20, 19), speed=15), (20, 2), speed=15)],
        [at(1.2, "order", id=0, goal=[20, 19])],
        "",
    ),
}


@pytest.mark.parametrize("name", QUIET)
def test_these_are_no_faults(trace, name):
    units, events, header = QUIET[name]
    assert findings(trace(*units, events=events, header=header, seconds=30)) == []


def test_a_unit_that_passes_ahead_does_not_make_a_stall_begin_later(trace):
    passer = unit(along((12.7, 23), (12.7, -30)), (12.7, -30))
    [found] = findings(trace(unit(WALKER, GOAL), passer, rows=None, seconds=40))
    assert (found.kind, found.time) == ("stuck", pytest.approx(10, abs=1))


@pytest.mark.parametrize("goal", [GOAL, (21.5, 5)], ids=["far", "just beyond the wall"])
@pytest.mark.parametrize("ending", [state(10, "idle"), at(10, "order", id=0, goal=None)], ids=["idle", "no order"])
def test_a_unit_that_stops_as_near_as_it_can_get_has_an_unreachable_goal(trace, goal, ending):
    walker, events = unit(along((10, 5), (19.7, 5)), goal), [*[state(0, "moving")] * ("state" in ending), ending]
    [found] = findings(trace(walker, rows=SEALED, events=events))
    assert (found.kind, found.cause, math.dist(found.at, (19.7, 5)) < 0.1) == ("unreachable", "no route", True)
    assert findings(trace(walker, rows=SEALED, events=events, header='"engine": "pathviz"')) == []


def test_idle_with_no_order_is_a_cancelled_order_if_the_engine_can_say_otherwise(trace):
    def accused(*events):
        units = unit(WALKER, GOAL), unit(along((2, 15), (20, 15)), (20, 15))
        return [one.units[0] for one in findings(trace(*units, events=[state(0, "moving"), *events]))]

    ends, idle, another_fails = at(11, "order", id=0, goal=None), state(11, "idle"), state(16, "failed", 1)
    assert accused(ends, idle) == [0]
    assert accused(ends, state(11, "idle", why="Cancelled by the player")) == []
    assert accused(ends, idle, another_fails) == [1]
    assert accused(idle, another_fails) == [0, 1]  # its order still stands


@pytest.mark.slow
def test_a_real_match_leads_with_its_stall(pathviz, data):
    found = pathviz("analyze", data / "verdicts" / "games" / "0ad-match.jsonl.gz", "--json")[1]["findings"]
    assert (found[0]["kind"], found[0]["units"]) == ("stuck", [1862])
    assert len(found) <= 10
    assert sorted(one["kind"] for one in found if one["widespread"]) == ["in_wall", "overlap"]
