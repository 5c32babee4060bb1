"""The stages and the mistakes in traces of real Godot. scenes/mistakes.gd has the scenes. Unit 1 suffers in each."""

import os
from pathlib import Path

import pytest
from stage_traces import NO_VELOCITIES, Run, every, rewritten, scaled, without, without_columns, without_key

TRACES = Path(__file__).with_name("traces")
# The kind, stage, mistake and setting of each scene's one finding, and words of both its text and the why sentence.
SCENES = {
    "overshoot": (
        *("oscillation", "steering", "overshoot", "path_desired_distance"),
        "Its step of 10.0 px is longer than path_desired_distance (1 px), so it overshoots each waypoint",
    ),
    "overshoot-goal": (
        *("oscillation", "steering", "overshoot", "target_desired_distance"),
        "overshoots its goal. Raise that to at least 10.0 px",
    ),
    "height-offset": (
        *("stuck", "steering", "height offset", "path_height_offset"),
        "Change path_height_offset (0 m) to -1.20 m",
    ),
    "too-wide": ("stuck", "collision", "too wide", "agent_radius", "Bake with agent_radius of at least 0.90 m"),
    "target-every-frame": ("repath_storm", "steering", "new target", "target_position", "path 60 times a second"),
    "pushed-off": ("in_wall", "avoidance", "pushed off", "avoidance_enabled", "Avoidance pushed it over the navmesh's"),
    "stale-path": ("stuck", "collision", "old path", "", "Its path, made at 0.1 s, is older than the ground"),
    "no-path": ("stuck", "no path", "", "", "it has no path"),
    "partial-path": ("unreachable", "partial path", "", "", "its engine gave it a partial path"),
    "avoidance-cancelled": ("stuck", "avoidance", "", "", "100 px/s, but avoidance cancels that because of #2 and #3"),
    "collision-with-unit": ("stuck", "collision", "", "", "wants to go at 100 px/s, but collides with #2"),
    "collision": ("stuck", "collision", "", "", 'is not in the trace; its engine says: its body collides with "Crate"'),
    "never-applied": ("stuck", "not applied", "", "", "the game never applies that velocity"),
}
# Each way to log less or otherwise, and the scenes whose mistakes then cannot be told.
CHANGES = {
    "no settings": ([without("settings")], ()),
    "only wanted": ([without_columns("avoided", "actual")], ()),
    "no settings or velocities": ([without("settings", "neighbours"), NO_VELOCITIES], ("height-offset",)),
    "every 6th frame": ([every(6)], ()),
    "two frames a second": ([every(30, 60)], ()),
    "100 times as large": ([scaled(100, "cm")], ()),
}


@pytest.mark.parametrize("scene", SCENES)
def test_the_fault_is_one_finding_with_its_diagnosis(scene):
    run, (*expected, words) = Run(TRACES / f"{scene}.jsonl.gz"), SCENES[scene]
    [finding] = run.findings
    assert [finding.kind, finding.stage, finding.mistake, finding.setting] == expected
    assert words in finding.text
    assert words in run.why(1, (finding.time + finding.end) / 2 + 0.1).sentence


@pytest.mark.parametrize("scene", SCENES)
def test_the_healthy_twin_has_no_finding_and_no_mistake(scene):
    run = Run(TRACES / f"{scene}-healthy.jsonl.gz")
    assert not run.findings
    assert not any(run.why(1, time / 2).diagnosis.mistake for time in range(1, 12))


@pytest.mark.slow
@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("scene", SCENES)
def test_no_other_mistake_is_named_however_the_run_is_logged(tmp_path, scene, change):
    (changes, untold), mistake = CHANGES[change], SCENES[scene][2]
    run = Run(rewritten(TRACES / f"{scene}.jsonl.gz", tmp_path, *changes))
    assert run.findings
    assert run.mistakes == ([mistake] if mistake and scene not in untold else [])


@pytest.mark.parametrize("scene", ["too-wide", "collision", "stale-path"])
def test_a_navmesh_that_does_not_say_what_it_was_baked_for(tmp_path, scene):
    [finding] = Run(
        rewritten(TRACES / f"{scene}.jsonl.gz", tmp_path, without_key("agent_radius"), without("settings"))
    ).findings
    assert finding.mistake == SCENES[scene][2]


@pytest.mark.skipif("PATHVIZ_TEST_DATA" not in os.environ, reason="needs the third-party data")
def test_units_caught_on_corners_of_tiles_in_a_trace_with_only_paths():
    run = Run(Path(os.environ["PATHVIZ_TEST_DATA"]) / "verdicts" / "games" / "godot-corners.jsonl.gz")
    [finding] = [one for one in run.findings if one.mistake]
    assert (finding.mistake, sorted(run.names(finding.units))) == ("too wide", ["20", "24"])
