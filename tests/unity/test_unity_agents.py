"""What the Unity package logs of agents. Games.cs has the games."""

import json
import math

import pytest
from jsonschema import Draft202012Validator

from pathviz import resources
from pathviz.timeline.settings import Role, settings_of

GAMES = ["RoundAWall", "ComingAndGoing", "Carving", "Rebaking", "Stranded", "Links", "TwoTypes", "Troubles", "Blocked"]
GAMES += ["EveryFrame"]
VALIDATOR = Draft202012Validator(json.loads((resources.shipped("schemas") / "trace.json").read_bytes()))


def findings(pathviz, game):
    return pathviz("analyze", game.trace, "--json")[1]["findings"]


@pytest.mark.parametrize("name", GAMES)
def test_a_trace_fits_the_schema_and_unity_logs_no_error(play, name):
    game = play(name)
    lines = [line for number, line in enumerate(game.lines) if line.get("e") != "frame" or number % 50 == 0]
    assert [error.message for line in lines for error in VALIDATOR.iter_errors(line)] == []
    assert game.report["log"] == []


@pytest.mark.parametrize("name", [*GAMES[:3], *(pytest.param(name, marks=pytest.mark.slow) for name in GAMES[3:])])
def test_watching_changes_nothing(play, name):
    watched, alone = play(name).report, play(name, "off").report
    assert (watched["positions"], watched["searches"]) == (alone["positions"], alone["searches"])
    assert watched["changes"] == []


@pytest.mark.parametrize("name", ["RoundAWall", "ComingAndGoing", "Carving", "Rebaking", "Links", "TwoTypes"])
def test_a_healthy_game_has_no_findings(play, pathviz, name):
    assert findings(pathviz, play(name)) == []


def test_a_walk_has_one_order_one_search_and_each_waypoint(play):
    game = play("RoundAWall")
    events = game.events("order", "search", "path", "waypoint", "state")
    assert [event.get("state", event.get("index", event["e"])) for event in events] == [
        *["idle", "order", "search", "waiting", "path", 1, "moving", 2, 3, "order", "path", "idle"]
    ]
    assert [order["goal"] for order in game.events("order")] == [[15, 2, 2], None]
    assert game.report["path_copies"] == 1


def test_an_agent_stands_on_the_floor_whatever_its_offset_and_scale(play):
    game = play("RoundAWall")
    [spawn] = game.events("spawn")
    assert [spawn[key] for key in ("at", "radius", "height", "type")] == [[2, 2, 2], 0.4, 3, "Scout"]
    assert {row[2] for frame in game.events("frame") for row in frame["units"]} == {2}


def test_settings_go_by_unitys_names_and_are_sent_when_they_change(play):
    game = play("RoundAWall")
    assert [(event["t"], event["speed"]) for event in game.events("settings")] == [(0, 3.5), (2.5, 5)]
    settings = settings_of(game.timeline, game.timeline.last.units[0].settings)
    roles = Role.RADIUS, Role.SPEED, Role.ACCELERATION, Role.GOAL_RANGE, Role.AVOIDANCE, Role.AGENT_RADIUS
    assert [settings.number(role) for role in roles] == [0.4, 5, 8, 0, 4, 0.5]


def test_with_nothing_to_avoid_the_wanted_velocity_is_the_engines_also_while_it_brakes(play):
    rows = [row for frame in play("RoundAWall").events("frame") for row in frame["units"]]
    apart = [math.dist(row[5:7], row[7:9]) for row in rows]
    assert sum(0 < math.hypot(*row[5:7]) < 3 for row in rows) > 5
    assert sum(gap > 0.3 for gap in apart) <= 3  # in the frame in which it passes a corner, it already wants the next
    assert all(math.atan2(row[10], row[9]) == pytest.approx(row[4], abs=0.01) for row in rows if any(row[9:]))


def test_every_agent_is_found_and_removed(play):
    game = play("ComingAndGoing")

    def life(name):
        return [(event["t"], event["e"]) for event in game.events("spawn", "remove", of=name)]

    assert life("pooled") == [(2, "spawn"), (3, "remove"), (4, "spawn"), (5, "remove")]
    assert life("doomed") == [(1, "spawn"), (3, "remove")]
    assert life("late") == [(2.1, "spawn"), (5, "remove")]
    assert life("warped") == [(1, "spawn"), (3, "remove"), (3, "spawn"), (5, "remove")]
    assert life("next") == [(6, "spawn")]
    assert [note["text"] for note in game.events("note")] == ["jumped 12.4 m to here, as by Warp"]


def test_an_agent_that_is_found_on_its_way_has_its_order_but_no_search(play):
    events = play("ComingAndGoing").events("order", "search", of="late")
    assert [event.get("goal", "search") for event in events] == [[8, 2, 8], None]


def test_a_partial_path_keeps_the_goal_that_was_asked_for(play, pathviz):
    game = play("Stranded")
    assert [order["goal"] for order in game.events("order")] == [[15, 2, 2]]
    assert [path["partial"] for path in game.events("path")] == [True]
    assert [finding["kind"] for finding in findings(pathviz, game)] == ["unreachable"]


@pytest.mark.parametrize(
    ("name", "time", "state", "why", "has_order"),
    [
        ("stopped", 4, "holding", "isStopped", True),
        ("reset", 4, "holding", "ResetPath", False),
        ("slow search", 0.9, "waiting", "pathPending", True),
        ("archer", 4, "idle", "", True),
        ("invalid", 4, "failed", "PathInvalid", True),
        ("stale", 2, "moving", "isPathStale", True),
        ("guided", 2, "moving", "", True),
        ("guided", 4, "idle", "", False),
        ("lost", 4, "failed", "isOnNavMesh", True),
        ("in the air", 4, "idle", "isOnNavMesh", False),
    ],
)
def test_a_state_says_why(play, name, time, state, why, has_order):
    events = [event for event in play("Troubles").events("state", "order", of=name) if event["t"] <= time]
    latest = {event["e"]: event for event in events}
    assert (latest["state"]["state"], why in latest["state"].get("why", "")) == (state, True)
    assert bool(latest.get("order", {}).get("goal")) == has_order


@pytest.mark.parametrize("name", ["Troubles", "EveryFrame", "Carving"])
def test_each_of_the_engines_searches_is_logged_once(play, name):
    game = play(name)
    logged = [len(game.events("search", of=spawn["name"])) for spawn in game.events("spawn")]
    assert logged == game.report["searches"]


def test_a_destination_on_every_frame_is_an_order_only_if_it_moves(play):
    game = play("EveryFrame")
    assert [len(game.events("order", of=name)) for name in ("eager", "chaser", "stranded")] == [2, 120, 1]
    assert [event["state"] for event in game.events("state", of="eager")] == ["waiting", "moving", "idle"]


def test_the_velocities_show_where_the_motion_was_lost(play, pathviz):
    game = play("Blocked")

    def velocities(name, time):
        return [round(game.row(name, time)[f"{stage}_x"], 1) for stage in ("wanted", "avoided", "actual")]

    assert velocities("blocked", 10) == [3.5, 0, 0]
    assert velocities("animated", 1) == velocities("animated", 10) == [3.5, 3.5, 0]
    assert velocities("synced", 1) == [3.5, 3.5, 3.5]
    assert sorted((finding["units"][0], finding.get("stage")) for finding in findings(pathviz, game)) == [
        *[(1, "avoidance"), (3, "not applied")]
    ]


@pytest.mark.parametrize(("rate", "frames"), [(0, 451), (10, 76)])
def test_the_frame_rate_is_limited(play, rate, frames):
    assert len(play("RoundAWall", f"framesPerSecond={rate}").events("frame")) == frames


def test_a_march_makes_little_garbage(play):
    """100 agents walk for 600 frames. The figure includes the arrays that Unity returns."""
    report = play("March").report
    assert report["garbage"] / (100 * 600) < 4
    assert (report["path_copies"], report["triangulations"]) == (0, 5)
    assert 30 < report["scene_searches"] <= 40
