"""The stages and the mistakes on real runs of DetourCrowd. program/mistakes.cpp has the scenes."""

import json
import subprocess
from functools import cache
from pathlib import Path

import pytest
from stage_traces import NO_VELOCITIES, Run, every, rewritten, scaled, without

pytestmark = pytest.mark.slow

# The kind, stage, mistake and setting of each scene's one finding, and words of both its text and the why sentence.
SCENES = {
    "long-step": ("oscillation", "steering", "overshoot", "", "Its step of 2.00 m is longer than the distance"),
    "orbit": ("oscillation", "steering", "overshoot", "maxAcceleration", "Raise maxAcceleration (1.5 m/s²)"),
    "new-target": ("repath_storm", "no path", "new target", "requestMoveTarget", "path 10 times a second"),
    "creeping-target": ("stuck", "no path", "new target", "requestMoveTarget", "a new target on every frame"),
    "avoidance": ("stuck", "avoidance", "", "", "wants to go at 3.5 m/s, but avoidance cancels that because of #1"),
    "collision": ("deadlock", "collision", "", "", "wants to go at 1.5 m/s, but collides with #1"),
    "not-applied": ("stuck", "not applied", "", "", "never applies that velocity, because maxAcceleration is 0"),
    "partial-path": ("unreachable", "partial path", "", "", "its engine gave it a partial path"),
}
CHANGES = {
    "no settings or velocities": [without("settings", "neighbours"), NO_VELOCITIES],
    "every 5th frame": [every(5)],
    "centimetres": [scaled(100, "cm")],
}


@pytest.fixture(scope="module")
def play(build, tmp_path_factory):
    @cache
    def play(scene, *options):
        trace = tmp_path_factory.mktemp(scene) / f"{scene}.jsonl"
        subprocess.run([build("mistakes.cpp"), scene, trace, *options], check=True)
        return trace

    return play


@pytest.mark.parametrize("scene", SCENES)
def test_the_fault_is_one_finding_with_its_diagnosis(play, scene):
    run, (*expected, words) = Run(play(scene)), SCENES[scene]
    [finding] = run.findings
    assert [finding.kind, finding.stage, finding.mistake, finding.setting] == expected
    assert words in finding.text
    assert words in run.why(0).sentence


@pytest.mark.parametrize("scene", [*SCENES, "wide-agent", "new-wall"])
def test_the_healthy_twin_has_no_finding_and_no_mistake(play, scene):
    run = Run(play(scene, "--healthy"))
    assert not run.findings
    assert not any(run.why(0, time).diagnosis.mistake for time in range(1, 25, 2))


def test_fifty_agents_with_one_wrong_setting_are_one_finding(play):
    [finding] = Run(play("many-orbits")).findings
    assert (finding.setting, len(finding.units)) == ("maxAcceleration", 50)


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("scene", SCENES)
def test_the_mistake_is_the_same_however_the_run_is_logged(play, tmp_path, scene, change):
    [finding] = Run(rewritten(play(scene), tmp_path, *CHANGES[change])).findings
    assert finding.mistake == SCENES[scene][2]


@pytest.mark.parametrize("options", [(), ("--keep-targets",)])
@pytest.mark.parametrize("scene", json.loads(Path(__file__).with_name("truth.json").read_text()))
def test_the_other_scenes_have_none_of_the_mistakes(detour, scene, options):
    assert not Run(detour(scene, *options)).mistakes
