"""The stage that lost a unit's motion, and the mistakes, in small traces. Real engines are in detour/ and godot/."""

import json
import math

import pytest
from stage_traces import NO_VELOCITIES, Run, every, rewritten, scaled, without, without_columns, without_key

RATE, SPEED = 10, 2
EAST, WEST, STILL = (SPEED, 0), (-SPEED, 0), (0, 0)
COLUMNS = ["id", "x", "y", *(f"{name}_{axis}" for name in ("wanted", "avoided", "actual") for axis in "xy")]
OPEN = ["." * 20] * 10
WALLED = [*["." * 10 + "#" + "." * 9] * 8, *OPEN[:2]]
NAMES = {"waypoint_range": "reach", "target": "SetTarget", "agent_radius": "bake_radius"}


def still(x, y, wanted=EAST, avoided=None, actual=None):
    avoided = wanted if avoided is None else avoided
    return lambda time: (x, y, *wanted, *avoided, *(avoided if actual is None else actual))


def idle(x, y):
    return still(x, y, STILL)


def walking(x, y, until=math.inf, then=None):
    return lambda time: (x + SPEED * time, y, *EAST * 3) if time < until else then(time)


def event(time, kind, unit=None, **keys):
    return {"t": time, "e": kind, **({} if unit is None else {"id": unit}), **keys}


def sent(unit, *waypoints, goal=None, time=0, **keys):
    order = event(time, "order", unit, goal=goal or waypoints[-1])
    return [order, event(time, "path", unit, waypoints=waypoints, **keys), event(time, "waypoint", unit, index=1)]


@pytest.fixture
def trace(write):
    """Writes a trace. Each unit is a function that gives its position and its three velocities at a time."""

    def trace(units, events, rows=OPEN, seconds=12, radius=0.3, baked=None, **header):
        lines = [event(0, "map", rows=rows, **({"agent_radius": baked} if baked else {}))]
        lines += [event(0, "spawn", id, at=unit(0)[:2], radius=radius, speed=SPEED) for id, unit in enumerate(units)]
        for time in (tick / RATE for tick in range(seconds * RATE + 1)):
            events = [*events, event(time, "frame", units=[[id, *unit(time)] for id, unit in enumerate(units)])]
        header = {"pathviz_trace": 1, "columns": COLUMNS, "length_unit": "m", "tick_rate": RATE, **header}
        lines = [header, *lines, *sorted(events, key=lambda one: one["t"])]
        return write("stages.jsonl", "\n".join(map(json.dumps, lines)))

    return trace


ACROSS = sent(0, (5, 5), (18, 5))
WISH = "wants to go at 2.0 m/s"
LOSSES = {
    "no path": (
        [still(5, 5, STILL), walking(1, 1, 4, idle(9, 1))],
        [event(0, "order", 0, goal=(18, 5)), *sent(1, (1, 1), (9, 1))],
        ("no path", "has no path", []),
    ),
    "queued": (
        [still(5, 5, STILL)],
        [event(0, "order", 0, goal=(18, 5)), event(0, "marks", 0, marks=["queued"])],
        ("no path", "is still waiting for a path", []),
    ),
    "short path": (
        [still(5, 5, STILL)],
        sent(0, (4, 5), (5, 5), goal=(18, 5)),
        ("partial path", "is at the end of a path that stops short of its goal", []),
    ),
    "steering": ([still(5, 5, STILL)], ACROSS, ("steering", "gets no velocity from its steering", [])),
    "no speed": (
        [still(5, 5, STILL)],
        [*ACROSS, event(0, "settings", 0, speed=0)],
        ("steering", "gets no velocity from its steering, because speed is 0", []),
    ),
    "separation": (
        [still(5, 5, STILL), idle(7, 7)],
        [*ACROSS, event(0, "neighbours", 0, ids=[1])],
        ("steering", "gets no velocity from its steering, which may be keeping it apart from #1", []),
    ),
    "only the neighbour in the way": (
        [still(5, 5, EAST, STILL), idle(4.3, 5), idle(5, 5.7), idle(6, 5.1), idle(8, 5), idle(5.55, 4.55)],
        [*ACROSS, event(0, "neighbours", 0, ids=[1, 2, 3, 4])],
        ("avoidance", f"{WISH}, but avoidance cancels that because of #3", ["3"]),
    ),
    "avoidance with no neighbours logged": (
        [still(5, 5, EAST, STILL), idle(4.3, 5), idle(5.7, 5.3), idle(5.7, 4.6)],
        ACROSS,
        ("avoidance", f"{WISH}, but avoidance cancels that because of #2 and #3", ["2", "3"]),
    ),
    "avoidance that only dodges": (
        [lambda time: still(5, 5 + time * RATE % 2 / 100, EAST, (0, (-1) ** round(time * RATE)))(time), idle(5.7, 5)],
        ACROSS,
        ("avoidance", f"{WISH}, but avoidance cancels that because of #1", ["1"]),
    ),
    "collision with a unit": (
        [still(5, 5), idle(5.6, 5), idle(4.4, 5)],
        ACROSS,
        ("collision", f"{WISH}, but collides with #1", ["1"]),
    ),
    "collision that clears the velocity": (
        [still(5, 5, actual=STILL), idle(5.6, 5)],
        ACROSS,
        ("collision", f"{WISH}, but collides with #1", ["1"]),
    ),
    "never applied, with a unit further on": (
        [still(5, 5, actual=STILL), idle(6.3, 5)],
        ACROSS,
        ("not applied", f"{WISH} and nothing is in its way, but the game never applies that velocity", []),
    ),
}


@pytest.mark.parametrize(("units", "events", "expected"), LOSSES.values(), ids=LOSSES)
def test_the_finding_and_the_why_sentence_give_one_account(trace, units, events, expected):
    stage, phrase, blamed = expected
    run = Run(trace(units, events))
    [finding], why = run.findings, run.why(0)
    assert (finding.kind, finding.stage, finding.mistake) == ("stuck", stage, "")
    assert finding.text.endswith(f"; {'#0' if blamed else 'it'} {phrase}")
    assert why.sentence == f"Held up; it {phrase}{f'; #{blamed[0]} stands still' if blamed else ''}."
    assert run.names(why.units) == blamed


@pytest.mark.parametrize(
    ("x", "avoided", "words", "path"),
    [
        (9.7, EAST, "collides with", ", and its path leads through that"),
        (9.2, STILL, "avoidance cancels that because of", ", and its path leads through that"),
    ],
)
def test_a_wall_is_blamed(trace, x, avoided, words, path):
    run = Run(trace([still(x, 5.5, EAST, avoided)], sent(0, (5, 5.5), (18, 5.5)), WALLED))
    assert run.why(0).sentence == f"Held up; it {WISH}, but {words} the rock at 10, 5{path}."
    assert run.why(0).obstacle.name == "the rock at 10, 5"
    assert not run.mistakes


def test_a_wall_beside_the_way_is_not_blamed(trace):
    run = Run(trace([still(9.7, 2, (0, SPEED), actual=STILL)], sent(0, (9.7, 2), (9.7, 9)), WALLED))
    assert [one.stage for one in run.findings] == ["not applied"]


def test_a_stage_that_the_trace_cannot_tell_is_not_named(trace, tmp_path):
    path = trace([still(5, 5, EAST, STILL), idle(5.6, 5)], ACROSS)
    run = Run(rewritten(path, tmp_path, without_columns("avoided", "actual")))
    assert run.findings[0].stage == ""
    assert run.why(0).sentence == f"Held up; it {WISH}, but avoidance or collision stops it at #1; #1 stands still."
    run = Run(rewritten(path, tmp_path, NO_VELOCITIES))
    assert run.findings[0].stage == ""
    assert run.why(0).sentence == "Held up, behind #1; #1 stands still."


def test_one_bad_frame_or_a_slow_walk_or_a_slow_start_is_no_loss(trace):
    def stumbles(time):
        return (1 + SPEED * time, 1, *EAST, *(STILL if time == 3 else EAST) * 2)

    def strolls(time):
        return (1 + 0.095 * time, 4, *(0.095, 0) * 3)

    def sets_off(time):
        return (1 + 0.1 * time**2, 7, *EAST * 2, 0.2 * time, 0)

    events = [one for id, y in enumerate((1, 4, 7)) for one in sent(id, (1, y), (18, y))]
    run = Run(trace([stumbles, strolls, sets_off], events, seconds=4))
    assert not [(id, time) for id in range(3) for time in (0.2, 0.6, 1.5, 3) if run.why(id, time).diagnosis.loss]


def test_a_moment_between_two_paths_is_not_the_loss(trace):
    run = Run(trace([still(5, 5, STILL)], [*ACROSS, event(3, "path", 0)], seconds=5))
    assert [run.why(0, time).diagnosis.stage for time in (3.1, 4)] == ["steering", "no path"]


@pytest.mark.parametrize(("lost_at", "count"), [(1, 1), (12, 2)])
def test_units_far_apart_that_lose_their_paths_together_are_one_finding(trace, lost_at, count):
    events = [*sent(0, (1, 1), (1, 9)), event(0, "path", 0), event(lost_at, "order", 1, goal=(18, 1))]
    run = Run(trace([idle(1, 1), idle(18, 9)], events, seconds=24))
    assert [one.stage for one in run.findings] == ["no path"] * count


def test_a_unit_whose_engine_drops_its_path_as_it_is_blocked_is_not_said_to_lack_one(trace, tmp_path):
    events = [*ACROSS, event(1, "path", 0), event(1, "state", 0, state="moving", why="veryObstructed")]
    [finding] = Run(rewritten(trace([idle(5, 5), idle(5.6, 5)], events), tmp_path, NO_VELOCITIES)).findings
    assert (finding.stage, finding.cause) == ("", "standing unit")


def test_blamed_units_make_the_queue(trace):
    units = [still(5, 5, EAST, STILL), still(7, 5, EAST, STILL), still(9, 5, actual=STILL)]
    events = [one for id in range(3) for one in sent(id, (5, 5), (18, 5))]
    run = Run(trace(units, [*events, event(0, "neighbours", 0, ids=[1]), event(0, "neighbours", 1, ids=[0, 2])]))
    [finding], why = run.findings, run.why(0)
    assert (run.names(finding.units)[0], len(finding.units), finding.stage) == ("2", 3, "not applied")
    assert f"because of #1; its queue of 3 ends at #2, which {WISH} and nothing is in its way" in why.sentence
    assert run.names(why.units) == ["1", "2"]


def test_a_unit_that_gave_up_is_judged_as_it_last_tried(trace):
    def gives_up(time):
        return (still(5, 5, EAST, STILL) if time < 4 else idle(5, 5))(time)

    run = Run(trace([gives_up, idle(5.7, 5)], [*ACROSS, event(4, "state", 0, state="failed")]))
    [finding], account = run.findings, f"Just before that: it {WISH}, but avoidance cancels that because of #1"
    assert (finding.kind, finding.stage) == ("gave_up", "avoidance")
    assert account in finding.text
    assert account in run.why(0).sentence


def test_the_json_has_the_stage_the_mistake_and_the_setting(trace, pathviz):
    path = trace([hopping(5, 5)], [*CORNER, event(0, "settings", 0, reach=0.05)], setting_names=NAMES)
    [finding] = pathviz("analyze", path, "--json")[1]["findings"]
    assert [finding[key] for key in ("stage", "mistake", "setting")] == ["steering", "overshoot", "reach"]


def hopping(x, y):
    return lambda time: (x - 0.1, y, *EAST * 3) if round(time * RATE) % 2 else (x + 0.1, y, *WEST * 3)


CORNER = sent(0, (1, 5), (5, 5), (5, 9))


@pytest.mark.parametrize(
    ("changes", "step", "reach"),
    [
        ((), "0.20 m", "0.05 m"),
        ((scaled(100, "cm"), lambda header, events: header.update(tile_size=100) or events), "20.0 cm", "5 cm"),
        ((every(3),), "0.20 m", "0.05 m"),
        ((every(4, RATE),), "0.20 m", "0.05 m"),  # in which it seems to stand still
        ((NO_VELOCITIES, without("waypoint")), "0.20 m", "0.05 m"),
        ((NO_VELOCITIES, every(3, RATE), without_key("speed")), "0.20 m", "0.05 m"),
    ],
)
def test_an_overshoot_has_the_games_own_step(trace, tmp_path, changes, step, reach):
    path = trace([hopping(5, 5)], [*CORNER, event(0, "settings", 0, reach=0.05)], setting_names=NAMES)
    run = Run(rewritten(path, tmp_path, *changes))
    words = f"Its step of {step} is longer than reach ({reach}), so it overshoots each waypoint. Raise that to at least"
    [finding] = run.findings
    assert finding.text.endswith(f"{words} {step}")
    assert run.why(0).sentence.endswith(f"{words} {step}.")


def test_an_odd_setting_with_no_symptom_is_no_finding(trace):
    settings = event(0, "settings", 0, reach=0.001, height_offset=3)
    run = Run(trace([walking(1, 5, 8, idle(17, 5))], [*sent(0, (1, 5), (17, 5)), settings], setting_names=NAMES))
    assert not run.findings
    assert not run.why(0, 4).diagnosis.mistake


def test_an_odd_setting_is_not_blamed_for_another_symptom(trace):
    events = [*ACROSS, event(0, "settings", 0, reach=0.001)]
    run = Run(trace([still(5, 5), idle(5.6, 5)], events, baked=0.1, setting_names=NAMES))
    assert [(one.stage, one.mistake) for one in run.findings] == [("collision", "")]


def test_one_wrong_setting_is_one_finding_and_another_fault_is_another(trace):
    places = [(2 + 3 * column, 1 + 3 * row) for column in range(6) for row in range(3)]
    events = [one for id, (x, y) in enumerate(places) for one in sent(id, (0.5, y), (x, y), (19, 9))]
    events += [*(event(0, "settings", id, reach=0.05) for id in range(18)), *sent(18, (3.5, 2.5), (18, 2.5))]
    run = Run(trace([*(hopping(*at) for at in places), still(3.5, 2.5, actual=STILL)], events, setting_names=NAMES))
    found = sorted((one.stage, one.mistake, len(one.units)) for one in run.findings)
    assert found == [("not applied", "", 1), ("steering", "overshoot", 18)]


@pytest.mark.parametrize(("reach", "period"), [(0.5, 1.6), (1.2, 4), (0.3, 1)])
def test_an_orbit_is_found(trace, reach, period):
    def orbits(time):
        x, y, speed = math.cos(time * math.tau / period), math.sin(time * math.tau / period), math.tau * reach / period
        return 5 + reach * x, 5 + reach * y, *(-SPEED * x, -SPEED * y) * 2, -speed * y, speed * x

    run = Run(trace([orbits], [*CORNER, event(0, "settings", 0, reach=0.25, acceleration=4)], setting_names=NAMES))
    [finding] = run.findings
    assert (finding.kind, finding.mistake, finding.setting) == ("oscillation", "overshoot", "acceleration")
    assert f"orbits a waypoint, up to {reach:.2f} m away. Raise acceleration (4 m/s²) or reach (0.25 m)" in finding.text


DOOR = [row if number != 5 else "." * 20 for number, row in enumerate(WALLED)]


@pytest.mark.parametrize(
    ("x", "baked", "words"),
    [
        (9.5, None, "Its radius of 0.70 m is more than the room that its path leaves at the rock at 10, "),
        (9.7, 0.1, "Its radius of 0.70 m is more than the 0.10 m that the map was baked for"),
    ],
)
@pytest.mark.parametrize("changes", [(), (NO_VELOCITIES,)])
def test_a_unit_is_too_wide_for_a_door_of_tiles(trace, tmp_path, x, baked, words, changes):
    path = trace([still(x, 5.5)], sent(0, (5, 5.5), (18, 5.5)), DOOR, 14, 0.7, baked)
    [finding] = Run(rewritten(path, tmp_path, *changes)).findings
    assert finding.mistake == "too wide"
    assert words in finding.text


@pytest.mark.parametrize("changes", [(), (NO_VELOCITIES,), (NO_VELOCITIES, without("waypoint"))])
def test_a_few_seconds_on_an_old_path_at_a_new_wall_are_found(trace, tmp_path, changes):
    events = [*sent(0, (5, 5), (18, 5)), event(1, "build", "hut", rect=[10, 4, 2, 2])]
    path = trace([walking(5, 5, 2.35, still(9.7, 5))], [*events, event(0, "state", 0, state="moving")], seconds=7)
    [finding] = Run(rewritten(path, tmp_path, *changes)).findings
    assert (finding.kind, finding.mistake) == ("stuck", "old path")
    assert 'Its path, made at 0.0 s, is older than the ground, and leads through the building "hut"' in finding.text


@pytest.mark.parametrize("state", [[], [event(2.3, "state", 0, state="waiting", why="the door is shut")]])
def test_a_short_wait_at_a_door_that_has_shut_is_no_mistake(trace, tmp_path, state):
    events = [*sent(0, (5, 5), (18, 5)), event(1, "build", "door", rect=[10, 4, 1, 2]), *state]
    path = trace([walking(5, 5, 2.3, idle(9.6, 5))], events, seconds=7)
    assert not Run(rewritten(path, tmp_path, *([] if state else [NO_VELOCITIES]))).findings


def test_a_building_on_top_of_a_unit_is_no_mistake_of_the_unit(trace):
    events = [*sent(0, (5, 5), (17, 5)), event(3, "build", "hut", rect=[10, 4, 2, 2])]
    run = Run(trace([walking(5, 5, 6, idle(17, 5))], events))
    assert [(one.kind, one.mistake) for one in run.findings] == [("in_wall", "")]


def test_an_old_path_takes_a_unit_through_a_new_wall(trace):
    events = [*sent(0, (5, 5), (17, 5)), event(1, "build", "hut", rect=[10, 4, 2, 2])]
    [finding] = Run(trace([walking(5, 5, 6, idle(17, 5))], events)).findings
    assert (finding.kind, finding.mistake) == ("in_wall", "old path")


@pytest.mark.parametrize(("built_at", "rect"), [(0, [10, 4, 2, 2]), (1, [14, 1, 2, 2])])
def test_a_path_is_not_old_if_its_wall_was_there_or_the_change_is_elsewhere(trace, built_at, rect):
    events = [event(0, "build", "hut", rect=[10, 4, 2, 2]), event(built_at, "build", "shed", rect=rect)]
    run = Run(trace([walking(5, 5, 2.35, still(9.7, 5))], [*events, *sent(0, (5, 5), (18, 5))], seconds=14))
    assert [(one.stage, one.mistake) for one in run.findings] == [("collision", "")]


@pytest.mark.parametrize(("wanted", "mistakes"), [((0, SPEED), ["pushed off"]), ((0.5, 1), [])])
def test_avoidance_is_blamed_for_a_unit_in_a_wall_only_if_it_steered_there(trace, wanted, mistakes):
    def drifts(time):
        return 9 + min(time, 2) / 2, 1 + time, *wanted, *(0.5 * (time <= 2), 1) * 2

    run = Run(trace([drifts], sent(0, (9, 1), (9, 9)), WALLED, seconds=5))
    assert [one.kind for one in run.findings] == ["in_wall"]
    assert run.mistakes == mistakes
    assert ("Avoidance pushed it into a wall at 1.5 s." in run.why(0).sentence) == bool(mistakes)


def retargeted(kinds):
    times = [tick / RATE for tick in range(12 * RATE + 1)]
    return [event(time, kind, 0, goal=(18, 5 + time / 100)) for time in times for kind in kinds]


@pytest.mark.parametrize("kinds", [("order",), ("order", "search")])
def test_a_new_target_on_every_frame_is_named_if_the_unit_gets_nowhere(trace, kinds):
    [finding] = Run(trace([still(5, 5, STILL)], retargeted(kinds), setting_names=NAMES)).findings
    assert (finding.mistake, finding.setting) == ("new target", "SetTarget")
    assert "restarts its path 10 times a second" in finding.text


def test_a_new_target_on_every_frame_is_not_blamed_for_a_unit_in_the_way(trace):
    events = retargeted(("order", "search"))
    assert not Run(trace([walking(1, 5, 8.4, idle(17.8, 5))], events)).findings
    run = Run(trace([still(5, 5), idle(5.6, 5)], events))
    assert [(one.stage, one.mistake) for one in run.findings] == [("collision", "")]
