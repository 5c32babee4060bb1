import json
from dataclasses import replace

import numpy as np
import pytest
from playing import broken_invariant, play, scenario_of

from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.formats.rules import Rules
from pathviz.formats.trace.writer import trace_writer
from pathviz.scenario.commands import Command, SetParameters
from pathviz.sources.opening import open_file
from pathviz.sources.run import Run
from pathviz.sources.source import source_of
from pathviz.testing.engines.grading import CheckedTrace
from pathviz.testing.engines.job import job_of
from pathviz.testing.engines.program import TRACE, EngineRun
from pathviz.testing.extraction.extractor import extract, whole_run
from pathviz.timeline.allowed_overlap import allowed_overlap
from pathviz.timeline.timeline import SOFT

pytestmark = pytest.mark.usefixtures("kernels")
# The corridor is 1 wide, so two swordsmen can pass only by overlapping a third of their 0.6.
CORRIDOR = """
    ##########
    B........A
    ##########
"""
PAIR = {"a": {"type": "swordsman", "at": [[1.5, 1.4]]}, "b": {"type": "swordsman", "at": [[8.5, 1.6]]}}
SOFTLY = {"groups": PAIR, "preset": "de", "params": {"soft_collision": 50}, "duration": 12}
CROWD = {
    "groups": {"c": {"type": "swordsman", "count": 20, "area": [0.5, 0.5, 4, 7]}},
    "script": [{"group": "c", "move": [10, 4]}],
    "params": {"soft_collision": 40},
    "duration": 16,
}
FIELD = "\n".join(["." * 15] * 8)


def deepest(frame):
    """Returns the deepest overlap of two swordsmen, as a share of the sum of their radii."""
    distances = np.hypot(*(frame.positions[:, None] - frame.positions).T)
    return 1 - distances[np.triu_indices(len(distances), 1)].min() / 0.6


def overlaps_found(timeline, frames=None):
    detector = DetectorRunner(timeline)
    for frame in frames or timeline:
        detector.observe(frame)
    return [finding for finding in detector.finish() if finding.kind == "overlap"]


def written(timeline, path):
    with trace_writer(path, timeline) as writer:
        for frame in timeline:
            writer.write(frame)
    return path


def test_friends_overlap_by_the_share_and_so_pass_in_a_corridor():
    run = play(CORRIDOR, **SOFTLY)
    assert run.arrived("a", within=12)
    assert run.arrived("b", within=12)
    assert 0.33 < max(map(deepest, run.run.timeline)) <= 0.5
    assert (run.run.timeline.collision, overlaps_found(run.run.timeline)) == (SOFT, [])


def test_enemies_stay_hard():
    run = play(CORRIDOR, **SOFTLY | {"groups": PAIR | {"b": PAIR["b"] | {"player": 2}}})
    assert max(map(deepest, run.run.timeline)) <= 0
    assert run.place("a")[0] < run.place("b")[0]


def test_a_run_with_hard_collision_says_nothing_of_it():
    timeline = play(CORRIDOR, groups=PAIR, duration=1).run.timeline
    assert (timeline.collision, timeline.last.readings) == ("", ())


def test_the_checks_allow_the_stated_overlap_and_no_more():
    timeline = play(CORRIDOR, **SOFTLY).run.timeline
    stricter = [replace(frame, readings=(frame.readings[0]._replace(value=25),)) for frame in timeline]
    assert len(overlaps_found(timeline, stricter)) == 1
    timeline.roster[1] = replace(timeline.roster[1], team="2")
    assert len(overlaps_found(timeline)) == 1
    assert broken_invariant(timeline) is not None


def test_a_crowd_that_has_arrived_eases_apart_and_rests():
    timeline = play(FIELD, **CROWD).run.timeline
    assert max(map(deepest, timeline)) > 0.2
    assert deepest(timeline.last) < 0.01
    assert np.array_equal(timeline.at(14).positions, timeline.last.positions)


def test_switching_it_off_freezes_nobody():
    scenario = scenario_of(CORRIDOR, **SOFTLY)
    time = max(play(CORRIDOR, **SOFTLY).run.timeline, key=deepest).time
    switch = Command(SetParameters((("soft_collision", 0),)), time)
    run = Run(replace(scenario, commands=(*scenario.commands, switch)))
    frames = list(run.frames())
    assert deepest(run.timeline.at(time)) > 0.1
    assert np.hypot(*(frames[-1].positions - run.timeline.at(time).positions).T).min() > 0.1
    assert (broken_invariant(run.timeline), overlaps_found(run.timeline)) == (None, [])


def test_the_allowed_overlap_falls_to_nothing_after_it_is_switched_off():
    scenario = scenario_of(FIELD, **CROWD)
    time = max(play(FIELD, **CROWD).run.timeline, key=deepest).time
    switch = Command(SetParameters((("soft_collision", 0),)), time)
    run = Run(replace(scenario, commands=(*scenario.commands, switch), duration=25))
    allowed = [allowed_overlap(run.timeline, frame) for frame in run.frames()]
    assert allowed == sorted(allowed, reverse=True)
    assert (allowed[0], allowed[-1], broken_invariant(run.timeline)) == (0.4, 0, None)
    assert np.hypot(*(run.timeline.last.positions - (10, 4)).T).max() < 3.5


def test_the_trace_says_so_and_an_extracted_case_gets_the_overlap_that_was_seen(tmp_path):
    timeline = play(CORRIDOR, **SOFTLY).run.timeline
    path = written(timeline, tmp_path / "soft.jsonl")
    assert json.loads(path.read_text().partition("\n")[0])["collision"] == "soft"
    trace = open_file(path)
    assert (allowed_overlap(trace.timeline, trace.timeline.last), overlaps_found(trace.timeline)) == (0.5, [])
    scenario, _ = extract(source := source_of(trace), whole_run(source))
    assert 33 < scenario.params["soft_collision"] <= 50


@pytest.mark.parametrize(("stated", "breaches"), [(50, []), (25, ["overlap"])])
def test_an_engine_is_held_to_the_overlap_that_it_states(tmp_path, stated, breaches):
    path = written(play(CORRIDOR, **SOFTLY).run.timeline, tmp_path / TRACE)
    path.write_text(path.read_text().replace('"value":50', f'"value":{stated}'))
    trace = CheckedTrace(job_of(scenario_of(CORRIDOR, **SOFTLY)), EngineRun(tmp_path, 0), Rules())
    list(trace.frames())
    assert [breach.kind for breach in trace.breaches] == breaches
