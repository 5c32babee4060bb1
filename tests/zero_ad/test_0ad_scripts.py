"""The 0 A.D. mod's scripts, run by node on stand-ins for the game."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from pathviz import resources

NODE = shutil.which("node")
pytestmark = pytest.mark.skipif(not NODE, reason="node is not installed")


def printed(script):
    """Loads every script of the mod, which checks their syntax, and then runs this one."""
    command = [NODE, "--require", Path(__file__).with_name("stand_in_engine.js"), "--eval", script]
    environment = {"MOD": str(resources.shipped("loggers") / "0ad" / "pathviz")}
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout


def events_of(script):
    return json.loads(printed(f"const events = []; {script}; print(JSON.stringify(events))"))


def path_events(*turns):
    """Each turn is what is left of the unit's route, from where it stands, and how far along that is blocked."""
    return events_of(f"""
        const unitPath = new PathvizPath(7);
        for (const [route, blockedAt] of {json.dumps(turns)})
            unitPath.report(events, walker(route, blockedAt), new Vector2D(...route[0]), true)
    """)


ROUTE = [[0, 0], [30, 0], [31, 1], [31, 200], [-40, 260], [-40, 259]]


def test_the_corners_of_a_path_are_found():
    path, waypoint = path_events([ROUTE])
    assert np.array(path["waypoints"]) == pytest.approx(np.array(ROUTE), abs=0.08)
    assert waypoint == {"e": "waypoint", "id": 7, "index": 1}


@pytest.mark.parametrize(("blocked_at", "expected"), [(5, [1.8, 0]), (20, [20, 0]), (50, [31, 19.6])])
def test_a_blocked_path_ends_before_what_blocks_it_and_does_not_go_back(blocked_at, expected):
    *corners, end = path_events([ROUTE, blocked_at])[0]["waypoints"]
    assert np.array(corners) == pytest.approx(np.array(ROUTE[: 1 if blocked_at < 30 else 3]), abs=0.08)
    assert end == pytest.approx(expected, abs=0.1)


def test_a_path_is_reported_again_only_when_it_changes():
    pushed, further, turned, straight = [[10, 2], *ROUTE[1:]], [[31, 50], *ROUTE[3:]], [[31, 60], [90, 60]], [[35, 60]]
    events = path_events([ROUTE], [pushed], [further], [turned], [straight])
    said = [event["index"] if event["e"] == "waypoint" else event["waypoints"] for event in events]
    assert said[1:] == [1, 3, turned, 1, []]


def test_terrain_is_widened_and_follows_the_water():
    first, *changes = events_of("""
        let water = 0;
        const height = x => x <= 20 ? x / 2 - 10 : x >= 44 ? 4 : 0; // a beach, a plain, and a cliff from 40 to 44
        components.Terrain = { GetMapSize: () => 64, GetGroundLevel: height };
        components.RangeManager = { GetLosCircular: () => false };
        components.WaterManager = { GetWaterLevel: () => water };
        const terrain = new PathvizTerrain();
        for (water of [0, 0, 1])
            terrain.report(events)
    """)
    assert first["rows"][30] == "#" * 13 + "~" * 4 + "." * 22 + "#" * 6 + "." * 7 + "#" * 12
    assert first["rows"][12] == "#" * 64
    assert len(changes) == 39
    assert changes[0] == {"e": "tiles", "at": [17, 13], "rows": ["~~" + "," * 20 + "~~~~"]}


def test_a_long_message_is_printed_in_pieces_that_the_game_does_not_drop():
    lines = printed("Pathviz.print({ text: 'é\\n'.repeat(5000) })").splitlines()
    assert all(line.isascii() and len(line) < 16_000 for line in lines)
    assert [line[:10] for line in lines] == ["@pathviz+ "] * (len(lines) - 1) + ["@pathviz. "]
    assert json.loads("".join(line[10:] for line in lines)) == {"text": "é\n" * 5000}


def test_an_error_stops_the_mod_and_never_reaches_the_game():
    (line,) = printed("const timer = new Timer(); timer.OnUpdate_Final(); timer.OnUpdate_Final()").splitlines()
    assert json.loads(line[10:])["error"].startswith("TypeError")


def test_a_request_is_noted_and_passed_on_unchanged():
    assert events_of("""
        const unitAI = Object.assign(new UnitAI(), { entity: 7 }), flying = new UnitMotionFlying();
        const motion = Object.create(Object.freeze({ MoveToPointRange(...args) { return events.push(args); } }));
        const answers = [unitAI.AbleToMove(motion), motion.MoveToPointRange(1, 2, 3, 4), unitAI.AbleToMove(flying)];
        events.push(answers, Pathviz.match.units.requests.get(7), Object.getOwnPropertyNames(flying), unitAI)
    """) == [[1, 2, 3, 4], ["able", 1, "able"], {"x": 1, "z": 2, "max": 4}, [], {"entity": 7}]


WALKS = {"aiState": "WALKING", "isMoving": True, "hasGoal": True}
STOPS = {"aiState": "IDLE", "endedRequest": {"x": 1, "z": 1}}


@pytest.mark.parametrize(
    ("turns", "said"),
    [
        ([STOPS | {"motionUpdate": "likelySuccess"}], ["idle: IDLE"]),
        ([STOPS, {"aiState": "IDLE"}], ["idle: IDLE, cancelled"]),
        ([STOPS | {"aiState": "GATHERING"}], ["working: GATHERING"]),
        ([STOPS | {"aiState": "FLEEING", "isMoving": True}], ["moving: FLEEING, cancelled"]),
        (
            [STOPS | {"motionUpdate": "likelyFailure"}, {"aiState": "IDLE"}, WALKS],
            ["failed: IDLE, likelyFailure", "moving: WALKING"],
        ),
        ([STOPS | {"motionUpdate": "likelyFailure", "endedRequest": {"target": 9}}], ["idle: IDLE, cancelled"]),
        (
            [WALKS | {"motionUpdate": "obstructed"}, WALKS, WALKS | {"hasMoved": True}],
            ["moving: WALKING, obstructed", "moving: WALKING"],
        ),
    ],
    ids=["arrives", "is stopped", "starts work", "flees", "fails", "its target is gone", "is obstructed"],
)
def test_a_state_says_how_a_move_went(turns, said):
    script = f"const state = new PathvizState(7); for (const turn of {json.dumps(turns)}) state.report(events, turn)"
    assert [f"{event['state']}: {event['why']}" for event in events_of(script)] == said
