"""A run with all that a report says about it: its findings, its score and the verdicts on its expectations."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pathviz.analysis.expectations.judge import Judge, Verdict
from pathviz.analysis.score.meter import ScoreMeter
from pathviz.analysis.score.score import Score
from pathviz.formats.maps.options import NO_OPTIONS, MapOptions
from pathviz.formats.progress import report
from pathviz.reports.findings import analyze_timeline
from pathviz.scenario.commands import Intervention
from pathviz.sources.source import Source
from pathviz.timeline.findings import Finding, ranked
from pathviz.timeline.timeline import Timeline


class RunFaults(NamedTuple):
    findings: Sequence[Finding]  # the most harmful first
    notes: Sequence[str]  # on what could not be looked for


@dataclass(frozen=True, eq=False)
class Subject:
    """A run as it was when the report was asked for. Its source may go on growing."""

    source: Source
    title: str  # tells it from the other future
    file: Path | None  # that it was read from; None if it came over a connection
    timeline: Timeline  # a copy, so that it shares no caches with the window's thread
    interventions: Sequence[Intervention]
    map_options: MapOptions
    analysis_words: Sequence[str]  # the options that say what to look for, such as --mesh-faults

    @staticmethod
    def of(
        source: Source,
        title: str,
        file: Path | None,
        map_options: MapOptions = NO_OPTIONS,
        analysis_words: Sequence[str] = (),
    ) -> "Subject":
        whole = source.timeline
        timeline = whole.part(whole.start, whole.end) or whole
        given = source.recording.interventions[:] if source.recording else []
        last_tick = timeline.tick_at(timeline.end)
        given = [one for one in given if one.tick <= last_tick]
        return Subject(source, title, file, timeline, given, map_options, analysis_words)


@dataclass(frozen=True, eq=False)
class ExaminedRun:
    subject: Subject
    findings: Sequence[Finding]
    notes: Sequence[str]
    score: Score | None  # None if it has no units
    verdicts: Sequence[Verdict]  # empty unless it has expectations, and ran to its end
    shift: float = 0  # seconds by which its clock is ahead of the first run's, if the two share no time

    @property
    def timeline(self) -> Timeline:
        return self.subject.timeline


def examine(subject: Subject, faults: RunFaults) -> ExaminedRun:
    """Adds up a run's lost time, and judges its expectations."""
    findings, notes = faults
    score, verdicts = _score_and_verdicts(subject)
    notes = [*notes, subject.source.notice, *(score.notes if score else ())]
    return ExaminedRun(subject, findings, [*dict.fromkeys(filter(None, notes))], score, verdicts)


def faults_of(subject: Subject) -> RunFaults:
    timeline, rules = subject.timeline, subject.source.rules
    analyzer = analyze_timeline(timeline, rules, lambda time: _report_progress("analysing", timeline, time))
    findings, notes = analyzer.result()
    return RunFaults(ranked(findings), notes)


def _score_and_verdicts(subject: Subject) -> tuple[Score | None, list[Verdict]]:
    timeline, recording = subject.timeline, subject.source.recording
    if not timeline.roster:
        return None, []
    meter, judge = ScoreMeter(timeline), None
    if recording and recording.scenario.expectations and has_reached_its_end(subject):
        judge = Judge(recording.scenario, timeline, subject.source.rules)
    for frame in timeline:
        meter.observe(frame)
        if recording and judge and frame.time <= recording.scenario.duration + 1 / recording.scenario.tick_rate / 2:
            judge.observe(frame)
        _report_progress("adding up lost time", timeline, frame.time)
    return meter.result(), judge.verdicts() if judge else []


def has_reached_its_end(subject: Subject) -> bool:
    """True for a run of our engine that lasted as long as its scenario does, or until no unit was left."""
    assert subject.source.recording is not None
    timeline, scenario = subject.timeline, subject.source.recording.scenario
    spawns = sum(spawn.count for spawn in scenario.spawns)
    is_empty = len(timeline.roster) >= spawns and bool(timeline.last.units["is_leaving"].all())
    return is_empty or timeline.tick_at(timeline.end) >= timeline.tick_at(scenario.duration)


def _report_progress(work: str, timeline: Timeline, time: float) -> None:
    report(
        f"{work}: {time:.0f} of {timeline.end:.0f} s", (time - timeline.start) / (timeline.end - timeline.start or 1)
    )
