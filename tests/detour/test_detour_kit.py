"""What the kit logs of a real DetourCrowd. program/cases.cpp does the things that it has to notice."""

import json
import math
import signal
import subprocess
from functools import cache

import jsonschema
import pytest

from pathviz.formats.trace.reader import read_trace
from pathviz.timeline.settings import Role, settings_of


@pytest.fixture(scope="module")
def case(build, tmp_path_factory):
    @cache
    def case(name):
        trace = tmp_path_factory.mktemp(name) / "run.jsonl"
        subprocess.run([build("cases.cpp"), name, trace], check=True, capture_output=True)
        return trace

    return case


def events(trace, kind, unit=None):
    """Returns the events of one kind, each with its time."""
    found, time = [], 0
    for event in map(json.loads, trace.read_text().splitlines()[1:]):
        time = event.get("t", event.get("tick", time))
        if event["e"] == kind and unit in (None, event.get("id")):
            found.append(event | {"t": time})
    return found


def values(trace, kind, key, unit=None):
    return [event.get(key) for event in events(trace, kind, unit)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, []) for name in ("come-and-go", "own-ids", "settings", "stop-and-steer", "unlocked", "key")),
        *((name, []) for name in ("two-filters", "own-costs", "barred-link", "obstacle", "another-level")),
        pytest.param("queued-searches", [], marks=pytest.mark.slow),
        ("locked", [("unreachable", "no route", [0])]),
        ("two-filters-shut", [("unreachable", "no route", [1])]),
        ("lost-target", [("unreachable", "off the mesh", [0])]),
    ],
)
def test_the_verdict_is_true(case, pathviz, name, expected):
    findings = pathviz("analyze", case(name), "--json")[1]["findings"]
    assert [(one["kind"], one["cause"], list(map(int, one["units"]))) for one in findings] == expected


def test_each_kind_of_line_fits_the_schema(case, pathviz):
    validator = jsonschema.Draft202012Validator(json.loads(pathviz("schema", "trace")[1]))
    lines = (line for name in ("own-ids", "costs", "lost-target") for line in case(name).read_text().splitlines())
    for event in {tuple(event): event for event in map(json.loads, lines)}.values():
        validator.validate(event)


def test_later_agents_and_reused_slots_are_new_units(case):
    trace = case("come-and-go")
    assert [(one["id"], one["t"]) for one in events(trace, "remove")] == [(0, 2.1), (2, 3.1)]
    spawns = [(one["id"], one["t"], one["at"][2]) for one in events(trace, "spawn")]
    assert spawns == [(0, 1.1, 0), (1, 1.1, 2), (2, 1.1, 4), (0, 3.1, -8), (2, 3.1, 8)]


def test_neighbours_are_named_by_slot_although_an_earlier_slot_is_empty(case):
    assert values(case("come-and-go"), "neighbours", "ids", 2)[:2] == [[1, 0], [1]]
    assert [sorted(ids) for ids in values(case("come-and-go"), "neighbours", "ids", 1)][-2:] == [[2], []]


def test_the_game_may_give_its_own_ids_keys_range_and_ticks(case):
    trace = case("own-ids")
    assert values(trace, "spawn", "id") == [100, 101, 102, 100, 102]
    assert set(values(trace, "spawn", "type")) == {"100%s archer"}
    assert values(trace, "neighbours", "ids", 102)[0] == [101, 100]
    assert values(trace, "order", "range")[0] == 0.5
    assert values(trace, "frame", "t") == list(range(111))


def test_settings_are_logged_when_they_change(case):
    assert values(case("settings"), "settings", "t") == [0, 1.1]
    timeline = read_trace(case("settings")).timeline
    before, after = (settings_of(timeline, timeline.at(time).units[0].settings) for time in (1, 2))
    roles = (Role.RADIUS, Role.SPEED, Role.ACCELERATION, Role.AVOIDANCE)
    assert [[one.number(role) for role in roles] for one in (before, after)] == [[0.4, 3.5, 8, 1], [0.4, 7, 8, 0]]


def test_the_three_velocities_are_kept_apart(case):
    """From rest the agent wants its top speed, and gains a tick's acceleration. It swerves for a neighbour."""
    _, _, _, _, *velocities = next(rows for rows in values(case("come-and-go"), "frame", "units") if rows)[0]
    wanted, avoided, actual = velocities[:2], velocities[2:4], velocities[4:]
    assert wanted == [3.5, 0]
    assert math.hypot(*actual) == pytest.approx(0.8, abs=0.002)
    assert actual == pytest.approx([part * 0.8 / math.hypot(*avoided) for part in avoided], abs=0.002)
    rows = [row for rows in values(case("come-and-go"), "frame", "units") for row in rows]
    assert any(row[4:6] != row[6:8] for row in rows)


def test_a_stop_is_the_games_choice(case):
    states = [values(case("stop-and-steer"), "state", "state", unit)[2:] for unit in range(3)]
    assert states == [["idle"], ["idle"], ["working", "idle"]]
    assert values(case("stop-and-steer"), "state", "why", 0)[-1] == "the game cancelled its target"
    assert values(case("stop-and-steer"), "order", "goal", 2)[1:] == [None]


def test_an_agent_whose_target_is_kept_comes_to_rest_there(detour):
    trace = detour("jump", "--keep-targets")
    assert len(events(trace, "order", 0)) == 1
    assert values(trace, "state", "why", 0)[1:] == [
        "it follows its path",
        "it is crossing an off-mesh link",
        "it follows its path",
        "it is at its target",
    ]


def test_the_same_target_again_is_a_search_and_no_order(case):
    counts = [[len(events(case("repeated-order"), kind, unit)) for kind in ("order", "search")] for unit in (0, 1)]
    assert counts == [[1, 20], [1, 1]]


def test_a_search_that_waits_in_the_queue_is_one_search_and_is_not_partial(case):
    trace = case("queued-searches")
    assert sorted(values(trace, "search", "id")) == list(range(20))
    assert not any(values(trace, "path", "partial"))
    assert values(trace, "marks", "marks", 19) == [["queued"], []]


def test_a_partial_path_keeps_the_games_goal(case):
    [order], path = events(case("locked"), "order"), events(case("locked"), "path")[-1]
    assert (order["goal"][0], path["partial"], path["waypoints"][-1][0] < 0) == (10, True, True)
    assert values(case("locked"), "state", "why")[-1] == "it is at the end of a partial path"


def test_a_target_that_detour_drops_is_a_failure(case):
    assert values(case("lost-target"), "state", "state", 0)[-1] == "failed"


def test_each_waypoint_is_the_corner_that_the_agent_heads_for(detour):
    timeline, checked = read_trace(detour("thin-wall-open")).timeline, 0
    waypoints = values(detour("thin-wall-open"), "path", "waypoints", 0)[0]
    for event in events(detour("thin-wall-open"), "waypoint", 0)[1:]:
        unit, (x, _, z) = timeline.at(event["t"]).units[0], waypoints[event["index"] - 1]
        assert math.dist((timeline.space.across(x), timeline.space.down(z)), (unit.x, unit.y)) < 1
        checked += 1
    assert checked == len(waypoints) - 2 > 0


@pytest.mark.parametrize(("name", "times"), [("locked", {0, 1.1}), ("unlocked", {0, 1.1, 4.1}), ("key", {0, 1.1, 4.1})])
def test_flags_change_only_the_doors_tiles_and_at_once(case, name, times):
    parts = events(case(name), "navmesh")
    assert {part["t"] for part in parts} == times
    assert {part["part"] for part in parts if part["t"]} == {"2,1,0", "2,2,0"}


@pytest.mark.parametrize(
    ("name", "rules"),
    [("two-filters", [None, "129:barred"]), ("own-costs", ["1:1.250", None]), ("barred-link", [None, "128:barred"])],
)
def test_each_agent_says_how_its_filter_differs_from_the_mesh(case, name, rules):
    assert [values(case(name), "settings", "area_rules", unit)[-1] for unit in (0, 1)] == rules


def test_costs_and_areas_are_followed(case):
    later = [part for part in events(case("costs"), "navmesh") if part["t"]]
    assert [(part["t"], part["area_costs"]) for part in later] == [(1.1, {"1": 8}), (2.1, {"1": 1}), (3.1, {"1": 1})]
    assert 7 in later[-1]["areas"]


def test_a_tile_caches_obstacle_is_cut_out_and_filled_in(case):
    timeline = read_trace(case("obstacle")).timeline
    before, during, after = (len(timeline.at(time).mesh.polygons) for time in (0, 5, 15))
    assert before == after == 16 < during


def test_another_mesh_replaces_the_first(case):
    assert read_trace(case("another-level")).timeline.last.mesh.polygons.corners[:, 2].size == 4


@pytest.mark.slow
def test_a_large_mesh_is_compared_under_the_agents_first(case):
    later = {part["part"]: part["t"] for part in events(case("large-mesh"), "navmesh") if part["t"]}
    assert later == {"0,0,0": 0.2, "127,79,0": 0.3}


def test_a_killed_game_leaves_its_last_seconds(build, tmp_path):
    crash = tmp_path / "crash.jsonl"
    assert subprocess.run([build("cases.cpp"), "killed", crash], check=False).returncode == -signal.SIGKILL
    timeline = read_trace(crash).timeline
    first = timeline.first
    assert (timeline.start, timeline.end, len(first.mesh.polygons) > 20) == (4, 7.5, True)
    assert first.neighbours_of(0).tolist() == [1]
    assert settings_of(timeline, first.units[0].settings).number(Role.SPEED) == 3.5
