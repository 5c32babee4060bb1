"""What the add-on logged in real Godot. The scenes are in scenes/features.gd."""

import gzip
import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from jsonschema import Draft202012Validator
from stage_traces import rewritten

from pathviz.analysis.score.meter import score_of
from pathviz.formats.trace.reader import read_trace
from pathviz.timeline.frames import State
from pathviz.timeline.settings import Role, area_rules_of, settings_of
from pathviz.timeline.velocities import Velocity
from pathviz.world.mesh.areas import BARRED
from pathviz.world.mesh.polygons import link_ends

TRACES = Path(__file__).with_name("traces")
STEP_SECONDS = 0.4  # a scene waits for a little longer than this after each of its steps
NEIGHBOURS_LAG = 0.4  # seconds: positions are taken every 12 frames, and a unit waits up to 12 more for its turn


@cache
def timeline_of(scene):
    return read_trace(TRACES / f"{scene}.jsonl.gz").timeline


@cache
def lines_of(scene):
    """Returns a trace's lines, each with its time."""
    lines, time = [], 0
    for line in map(json.loads, gzip.decompress((TRACES / f"{scene}.jsonl.gz").read_bytes()).splitlines()):
        lines.append(line | {"t": (time := line.get("t", time))})
    return lines


def events(scene, kind):
    return [line for line in lines_of(scene) if line.get("e") == kind]


def time_of(scene, step):
    [time] = (line["t"] for line in events(scene, "x_step") if line["title"] == step)
    return time


def after(scene, step):
    return timeline_of(scene).at(time_of(scene, step) + STEP_SECONDS)


def names_in(timeline, ids):
    return [int(timeline.roster[int(unit)].name) for unit in ids]


def test_every_kind_of_line_follows_the_schema(pathviz):
    said = pathviz("schema", "trace")[1]
    validator = Draft202012Validator(json.loads(said) if isinstance(said, str) else said)
    scenes = [path.name.removesuffix(".jsonl.gz") for path in TRACES.iterdir()]
    kinds = {(line.get("e"), *line): line for scene in scenes for line in lines_of(scene)}
    assert {"order", "search", "path", "navmesh", "settings", "neighbours", "draw"} <= {kind[0] for kind in kinds}
    for line in kinds.values():
        validator.validate(line)


@pytest.mark.parametrize(
    "scene",
    [
        *("comings-and-goings", "tiles", "two-maps", "whom-it-avoids", "crowd-2d", "crowd-3d"),
        *("stops-to-attack", "moved-in-process", "layers"),
    ],
)
def test_a_healthy_game_has_no_findings(pathviz, scene):
    assert pathviz("analyze", TRACES / f"{scene}.jsonl.gz", "--json")[1]["findings"] == []


@pytest.mark.parametrize(
    ("step", "units"),
    [("freed", [1, 3]), ("pooled", [1]), ("back", [1, 4]), ("reparented", [1, 4]), ("empty", []), ("new level", [5])],
)
def test_units_come_and_go(step, units):
    scene = "comings-and-goings"
    assert names_in(timeline_of(scene), after(scene, step).units["id"]) == units


def test_later_units_get_their_orders_and_paths():
    scene = "comings-and-goings"
    assert [(line["id"], line["t"]) for line in events(scene, "spawn")][:3] == [(1, 0), (2, 0.1), (3, 0.2)]
    for step, goals in {"back": [[18, 2], [18, 6]], "new level": [[108, 8]]}.items():
        units = after(scene, step).units
        assert np.column_stack([units["goal_x"], units["goal_y"]]).tolist() == goals
        assert [timeline_of(scene).paths[int(path)].waypoints[-1].tolist() for path in units["path"]] == goals
        assert set(units["state"]) == {State.MOVING}


def test_a_new_level_replaces_the_ground():
    scene = "comings-and-goings"
    assert len(after(scene, "empty").mesh.polygons) == 0
    assert after(scene, "new level").mesh.polygons.corners[:, 0].min() == 100.5


def test_time_is_the_games_own_through_a_pause_and_a_change_of_speed():
    scene = "comings-and-goings"
    frames = list(timeline_of(scene).between(time_of(scene, "resumed"), time_of(scene, "tuned")))
    steps, moves = np.diff([frame.time for frame in frames]), np.diff([frame.units["x"][0] for frame in frames])
    assert set(np.round(steps * 60, 2)) == {1, 2}
    assert moves / steps == pytest.approx(1, abs=0.01)
    assert time_of(scene, "resumed") - time_of(scene, "paused") == pytest.approx(1 / 60, abs=1e-5)


def test_a_unit_that_its_game_stops_is_holding_until_it_walks_on():
    timeline, walking_on = timeline_of("stops-to-attack"), [State.MOVING] * 8 + [State.HOLDING]
    frames = map(timeline.at, (2, 2.4, 17, 17.2))
    states = [frame.units["state"][frame.units["id"] % 2 == 0].tolist() for frame in frames]
    assert states == [[State.MOVING] * 9, [State.HOLDING] * 9, [State.HOLDING] * 9, walking_on]


def test_the_physics_frames_that_follow_a_slow_frame_are_logged_as_one():
    frames = list(timeline_of("moved-in-process").between(2, 9))
    seconds, steps = np.diff([frame.time for frame in frames]), np.diff([frame.units["x"][0] for frame in frames])
    assert seconds.max() > 0.09
    assert (steps > 0).all()


def test_each_agent_says_which_regions_and_links_its_layers_bar():
    timeline = timeline_of("layers")
    frame, polygons = timeline.last, timeline.last.mesh.polygons
    [ford], [link] = polygons.areas[polygons.areas != 0].tolist(), polygons.links["area"].tolist()
    rules = [area_rules_of(timeline, settings) for settings in frame.units["settings"].tolist()]
    assert rules == [(), ((ford, BARRED), (link, BARRED))]


@pytest.mark.parametrize(
    ("scene", "most"),
    [("stops-to-attack", 0.3), ("moved-in-process", 0.1), ("layers", 0.1), ("pushed-off-healthy", 0.6)],
)
def test_a_unit_is_not_late_for_doing_what_its_game_asks(scene, most):
    """In the last scene, one unit is asked for a third of its max_speed."""
    late = score_of(timeline_of(scene)).account.by_unit.lost.sum(axis=1)
    assert 0 <= late.max() < most


def test_a_max_speed_that_is_never_asked_for_does_not_change_the_score(tmp_path):
    def with_high_cap(header, events):
        return [event | {"max_speed": 20} if "max_speed" in event else event for event in events]

    as_run = score_of(timeline_of("crowd-3d")).figures
    capped = score_of(read_trace(rewritten(TRACES / "crowd-3d.jsonl.gz", tmp_path, with_high_cap)).timeline).figures
    assert capped == pytest.approx(as_run, abs=0.01)


def test_a_changed_setting_and_a_cancelled_order_are_logged():
    scene = "comings-and-goings"
    units = [after(scene, step).units[0] for step in ("reparented", "tuned", "cancelled")]
    assert [settings_of(timeline_of(scene), unit.settings).number(Role.WAYPOINT_RANGE) for unit in units[:2]] == [
        1,
        0.25,
    ]
    assert (units[2].state, np.isnan(units[2].goal_x)) == (State.IDLE, True)
    assert after(scene, "stopped").units["state"].tolist() == [State.IDLE] * 2


@pytest.mark.parametrize(("scene", "count"), [("ground-changes", 12), ("tiles", 2), ("grid", 2)])
def test_the_mesh_covers_just_the_points_that_godot_can_start_a_path_from(scene, count):
    probes = events(scene, "x_probe")
    assert len(probes) == count
    assert len({tuple(probe["on"]) for probe in probes}) > 1
    for probe in probes:
        mesh = timeline_of(scene).before(probe["t"]).mesh
        points = np.round(probe["area"][:2] + np.outer(range(300), [0.7549, 0.5698]) % 1 * probe["area"][2:], 3)
        is_on = mesh.locate(points)["outside"] < probe["area"][2] * 1e-4
        assert (is_on[probe["on"]].all(), is_on[probe["off"]].any()) == (True, False), probe["t"]


def test_links_costs_and_the_baked_radius_are_logged():
    linked, costly, unlinked = (after("ground-changes", step).mesh for step in ("moved", "costly", "unlinked"))
    assert link_ends(linked.polygons.links).tolist() == [[[7, 6, 0.5], [11, 6, 0.5]]]
    assert (len(unlinked.polygons.links), linked.agent_radius) == (0, 0.5)
    assert sorted({costly.area_costs.get(area, 1) for area in costly.polygons.areas.tolist()}) == [1, 4]


def test_no_mesh_is_shown_while_a_region_cannot_be_read():
    scene = "ground-changes"
    assert [len(after(scene, step).mesh.polygons) for step in ("freed", "unreadable", "readable")] == [2, 0, 2]
    assert "does not give out their polygons" in events(scene, "note")[-1]["text"]


def test_a_changed_tile_sends_only_its_block_again():
    parts = [line["part"].rpartition(" ")[2] for line in events("tiles", "navmesh")]
    assert (sorted(parts[:2]), parts[2:]) == (["0,0", "1,0"], ["1,0"])


def test_a_unit_on_another_map_is_shown_but_not_its_ground():
    timeline = timeline_of("two-maps")
    domains = [timeline.roster[int(unit)].domain for unit in timeline.last.units["id"]]
    assert sorted(domains) == ["another map", "land", "land"]
    assert timeline.last.mesh.locate([[10, 6]])["outside"][0] > 1


def test_avoidance_acts_only_while_a_unit_has_neighbours():
    """The add-on works the neighbours out. Godot's own answer shows whom it really avoided."""
    timeline, met, when_turned = timeline_of("whom-it-avoids"), set(), set()
    for frame in timeline.between(0.1, 11):
        met.update(names_in(timeline, frame.neighbours_of(0)))
        wanted, avoided = (velocity.of(frame, timeline.space)[0] for velocity in (Velocity.WANTED, Velocity.AVOIDED))
        if np.hypot(*(wanted - avoided)) > 0.01:
            when_turned.add(tuple(names_in(timeline, timeline.at(frame.time + NEIGHBOURS_LAG).neighbours_of(0))))
    assert (met, when_turned) == ({6, 7}, {(6,), (7,)})
    assert timeline.roster[6].type == "obstacle"


@pytest.mark.parametrize(("scene", "safe_margin"), [("crowd-2d", 0.08), ("crowd-3d", 0.001)])
def test_each_unit_of_a_crowd_moves_by_its_avoided_velocity_and_arrives(scene, safe_margin):
    """The actual velocity includes the push by which Godot keeps a body its safe margin from what it touches."""
    timeline = timeline_of(scene)
    frames = list(timeline.between(0.5, 4))
    wanted, avoided, actual = (np.array([each.of(frame, timeline.space) for frame in frames]) for each in Velocity)
    moved = np.diff([np.column_stack([frame.units["x"], frame.units["y"]]) for frame in frames], axis=0) * 60
    speed = timeline.last.units["speed"].max()
    assert np.abs(wanted - avoided).max() > 0.1 * speed
    assert np.abs(actual - avoided).max() < safe_margin * 60
    assert np.median(np.abs(moved - actual[1:])) < 0.001 * speed  # they differ while a body slides along something
    assert timeline.last.units["state"].tolist() == [State.IDLE] * 6


def test_a_target_that_godot_drops_is_explained():
    timeline = timeline_of("next-target")
    dropped, deferred = timeline.last.units
    assert (dropped.state, deferred.state, round(deferred.x, -1)) == (State.WAITING, State.IDLE, 70)
    assert "set in target_reached" in timeline.text(dropped.why)


def test_the_crash_file_of_a_killed_game_has_the_last_seconds():
    """It is of crowd-2d with a crash_seconds of 2, and was never closed."""
    crash, whole = timeline_of("crash"), timeline_of("crowd-2d")
    assert crash.end == whole.end
    assert 2 <= crash.end - crash.start <= 4
    assert len(crash.first.mesh.polygons) == len(whole.last.mesh.polygons)
    for frame in crash:
        same = whole.at(frame.time)
        for field in ("x", "y", "state", "goal_x", "waypoint", "speed"):
            np.testing.assert_array_equal(frame.units[field], same.units[field])
        assert [list(frame.neighbours_of(unit)) for unit in range(6)] == [
            list(same.neighbours_of(unit)) for unit in range(6)
        ]
