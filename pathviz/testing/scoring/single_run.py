"""Scores one run and keeps its timeline, which the card needs in order to name units and places."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pathviz.analysis.score.meter import ScoreMeter
from pathviz.analysis.score.score import Score
from pathviz.errors import error_at
from pathviz.formats.recording.recorder import scratch_recorder
from pathviz.formats.recording.recording import Recording
from pathviz.formats.rules import rules_for
from pathviz.formats.trace.trace import Trace
from pathviz.scenario.scenario import Scenario
from pathviz.sources.plugins.versions import agenda_with_plugin
from pathviz.sources.starting import begin_run
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.grading import CheckedTrace
from pathviz.testing.engines.job import job_of
from pathviz.testing.result import breaches_of
from pathviz.testing.scoring.file_names import named_by_path
from pathviz.testing.scoring.files import check_has_units, run_of
from pathviz.testing.scoring.runs import RunSet, fatal_text, label_of, scored_run
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline

Progress = Callable[[float, float], None]  # gets the seconds of the run that are done, and the total


class SingleRun(NamedTuple):
    title: str
    timeline: Timeline
    score: Score
    runs: RunSet  # with this one run


def score_recorded(path: Path, content: Trace | Recording, report: Progress) -> SingleRun:
    check_has_units(path, content)
    timeline = content.timeline
    score = _score(timeline, timeline, lambda time: report(time - timeline.start, timeline.end - timeline.start))
    runs = RunSet(str(path), runs=named_by_path([(Path(path.name), run_of(path, content, score))]))
    if not content.is_whole:
        runs.failures.append(f"{path}: {content.notice}")
    return SingleRun(content.name, timeline, score, runs)


def score_scenario(path: Path, scenario: Scenario, under_test: EngineUnderTest, report: Progress) -> SingleRun:
    """Runs a scenario and scores it. A run that cannot be finished is an error."""
    if scenario.is_only_a_map:
        raise error_at(path, None, "this is only a map, with no run")

    def report_time(time: float) -> None:
        report(time, scenario.duration)

    if (engine := under_test.engine) is None:
        run = begin_run(scenario, scratch_recorder(scenario), agenda_with_plugin(under_test.plugin))
        timeline, score = run.timeline, _score(run.timeline, run.frames(), report_time)
        breaches = breaches_of(run)
    else:
        job = job_of(scenario)
        engine_run = engine.play(job)
        checked = CheckedTrace(job, engine_run, rules_for(path), drops_old_frames=False)
        if checked.skipped:
            engine.discard(engine_run.folder)
            raise error_at(path, None, f"this cannot be scored: {checked.skipped}")
        timeline, score = checked.timeline, _score(checked.timeline, checked.frames(), report_time)
        if not (breaches := checked.breaches):
            engine.discard(engine_run.folder)
    if fatal := fatal_text(breaches):
        raise error_at(path, None, f"the run cannot be scored: {fatal}")
    label = label_of(scenario, under_test)
    runs = RunSet(str(path), runs=[scored_run(label, score, scenario.ground, timeline.end)])
    score = replace(score, notes=(*score.notes, *(f"The engine breaks a basic rule: {one.text}" for one in breaches)))
    return SingleRun(f"{scenario.name} ({label.settings}, seed {scenario.seed})", timeline, score, runs)


def _score(timeline: Timeline, frames: Iterable[Frame], report: Callable[[float], None]) -> Score:
    meter = ScoreMeter(timeline)
    for frame in frames:
        meter.observe(frame)
        report(frame.time)
    return meter.result()
