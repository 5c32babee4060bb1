"""All that a report says in words. The page and the Markdown are both made from it.

A text is plain, and may mention units as "#35". Each belongs to a run, whose roster says what those are.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pathviz.analysis.delay.blame import BlameRow, blame_of
from pathviz.analysis.delay.summary import seconds_text, summarize
from pathviz.analysis.diff.divergence import TimelineComparer
from pathviz.analysis.mesh_faults.finder import has_only_a_mesh
from pathviz.analysis.score.figures import SCORE_FIGURES
from pathviz.errors import counted
from pathviz.records import NONE
from pathviz.scenario.tuning import Tuning
from pathviz.sharing.privacy import without_folders
from pathviz.sharing.runs import ExaminedRun
from pathviz.sharing.sentences import Explainer
from pathviz.sharing.views import Span, View, finding_view, spot_view
from pathviz.timeline.findings import Finding, harm_text
from pathviz.timeline.place_text import point_text
from pathviz.timeline.timeline import Timeline

MOST_FINDINGS = 100  # that are listed for each run
_MOST_BOOKMARKS, _MOST_VERDICTS, _MOST_ROWS, _MOST_NAMED, _MOST_EXPLAINED = 50, 50, 8, 8, 2
_MOST_ORDERS = 5
_LEAST_LOSS = 0.5  # seconds, for a place or a unit to be listed
_MOST_LETTERS = 2000  # of a run's description


class ListedFinding(NamedTuple):
    number: int
    kind: str
    circumstances: str  # when, where, and at what cost
    text: str
    view: View


class LossRow(NamedTuple):
    text: str
    seconds: float
    share: float  # of all the time that was lost
    view: View


class Line(NamedTuple):
    text: str
    view: View | None = None


@dataclass(frozen=True)
class RunWords:
    title: str
    facts: str  # its engine, units and duration
    about: str
    headline: str  # how many findings it has
    findings: list[ListedFinding]
    total_loss: str  # empty if no unit had an order
    losses: dict[str, list[LossRow]]  # the tables of lost time, by their headings
    figures: dict[str, str]
    verdicts: list[tuple[str, str]]  # "ok", "failed" or "untested", and the expectation
    commands: list[Line]  # that were given while it ran
    bookmarks: list[Line]
    notes: list[str]


@dataclass(frozen=True)
class Headline:
    run: int
    heading: str
    circumstances: str
    lines: list[str]
    units: list[str]  # what the first units at fault are doing
    comparison: str  # of the two futures, if there are two


def time_text(seconds: float) -> str:
    return f"{round(seconds, 2) + 0.0:.12g}"


def span_text(start: float, end: float) -> str:
    return f"{time_text(start)} to {time_text(end)} s" if end > start else f"{time_text(start)} s"


def run_words(runs: Sequence[ExaminedRun], number: int) -> RunWords:
    run, first = runs[number], 1 + sum(len(one.findings) for one in runs[:number])
    subject, score = run.subject, run.score
    findings = [
        ListedFinding(i, one.kind, _circumstances(run.timeline, one), _sentence(one), finding_view(runs, number, one))
        for i, one in enumerate(run.findings[:MOST_FINDINGS], first)
    ]
    verdicts = sorted(run.verdicts, key=lambda one: one.holds)[:_MOST_VERDICTS]
    return RunWords(
        without_folders(subject.title, [subject.file]),
        _facts(run),
        without_folders(subject.source.about, [subject.file])[:_MOST_LETTERS],
        _headline(run),
        findings,
        _total_loss(run),
        _losses(runs, number),
        {SCORE_FIGURES[name].title: score.text(name) for name in score.figures} if score else {},
        [("ok" if one.holds else "failed" if one.is_tested else "untested", one.text) for one in verdicts],
        _commands(run),
        [*_bookmarks(runs, number)],
        [without_folders(note, [subject.file]) for note in run.notes],
    )


def diagnosis_of(runs: Sequence[ExaminedRun], view: View, span: Span | None) -> Headline:
    run, finding = runs[view.run], view.finding
    if finding is None:
        return Headline(0, *_without_a_finding(runs, view, span), [], _comparison(runs))
    timeline, lines = run.timeline, [_sentence(finding)]
    if others := len({*finding.units} - {*finding.culprits}):
        lines[0] += f" At fault: {_labels(timeline, finding.culprits)}. It affects {counted(others, 'other unit')}."
    time = finding_view(runs, view.run, finding).time
    sentences = Explainer(run).sentences_at(timeline.at(time), finding.culprits[:_MOST_EXPLAINED])
    units = [f"{timeline.label(unit)} at {time_text(time)} s: {said.text}" for unit, said in sentences.items()]
    heading = finding.kind.replace("_", " ").capitalize()
    circumstances = _circumstances(timeline, finding)
    if len(runs) > 1:
        circumstances = f"in {without_folders(run.subject.title, [run.subject.file])}, {circumstances}"
    return Headline(view.run, heading, circumstances, lines, units, _comparison(runs))


def _without_a_finding(runs: Sequence[ExaminedRun], view: View, span: Span | None) -> tuple[str, str, list[str]]:
    run, elsewhere = runs[0], sum(len(run.findings) for run in runs)
    lines = [f"Outside this range there {'is' if elsewhere == 1 else 'are'} {counted(elsewhere, 'finding')}."]
    lines = lines if elsewhere else []
    if failed := [one.text for one in run.verdicts if one.is_tested and not one.holds]:
        lines.append(f"It fails {counted(len(failed), 'expectation')}: {failed[0]}{'; ...' if failed[1:] else '.'}")
    if total := _total_loss(run):
        lines.append(total)
    lines += [f"The latest was {row.text}." for row in _late_orders(runs, 0, 1)]
    when = "" if span is None else span_text(view.start, view.end)
    return "No findings in this range" if elsewhere else "No findings", when, lines or ["No fault was found."]


def _comparison(runs: Sequence[ExaminedRun]) -> str:
    if len(runs) < 2:
        return ""
    parts = []
    for run in runs:
        lost = f", and {seconds_text(float(run.score.account.late.sum()))} lost" if run.score else ""
        lasted = f" in {time_text(run.timeline.end - run.timeline.start)} s" if run.score else ""
        parts.append(f"{without_folders(run.subject.title, [run.subject.file])} has {_headline(run)}{lost}{lasted}.")
    first, second = (run.timeline for run in runs)
    if runs[1].shift:
        parts.append("They share no time, so the page plays them from their starts.")
    elif first.roster and second.roster:
        parting = TimelineComparer(first, second, tolerance=0).advance(min(first.end, second.end))
        parts.append("Their units move alike." if parting is None else f"They part at {time_text(parting.time)} s.")
    return " ".join(parts)


def _headline(run: ExaminedRun) -> str:
    return counted(len(run.findings), "finding") if run.findings else "no findings"


def _facts(run: ExaminedRun) -> str:
    timeline, recording = run.timeline, run.subject.source.recording
    facts = [without_folders(timeline.engine)]
    if recording is not None:
        facts = [f"preset {Tuning.of(recording.scenario).preset}", f"seed {recording.scenario.seed}"]
    if (mesh := timeline.last.mesh) is not None:
        facts.append(f"a navmesh of {counted(len(mesh.polygons), 'polygon')}")
    elif (ground := timeline.last.ground) is not None:
        facts.append(f"{ground.width}×{ground.height} tiles")
    if timeline.roster and not has_only_a_mesh(timeline):
        facts += [counted(len(timeline.roster), "unit"), span_text(timeline.start, timeline.end)]
    return ", ".join(facts)


def _sentence(finding: Finding) -> str:
    text = f"{finding.full_text}{' (inferred)' if finding.is_inferred else ''}"
    return f"{text[:1].upper()}{text[1:].removesuffix('.')}."


def _circumstances(timeline: Timeline, finding: Finding) -> str:
    mesh = timeline.at(finding.noticed).mesh
    is_plane = mesh is None or (mesh.is_flat and timeline.space.up_of(finding.height) == 0)
    height = math.nan if is_plane else finding.height
    place = f"at {point_text(timeline.space, *finding.at, height)}"
    if finding.spots:
        return place
    if finding.search != NONE:
        return f"{time_text(finding.time)} s, {place}, search {finding.search}, event {finding.event}"
    return f"{span_text(finding.time, finding.end)}, {place}, {harm_text(finding.harm)}"


def _labels(timeline: Timeline, units: Sequence[int]) -> str:
    more = f" and {len(units) - _MOST_NAMED:,} more" if len(units) > _MOST_NAMED else ""
    return ", ".join(map(timeline.label, units[:_MOST_NAMED])) + more


def _total_loss(run: ExaminedRun) -> str:
    if run.score is None or not len((account := run.score.account).orders):
        return ""
    took, late = account.took.sum(), account.late.sum()
    orders = counted(len(account.orders), "order")
    return f"Its {orders} took {took:,.1f} s, which is {took - late:,.1f} s ideal + {late:,.1f} s lost."


def _losses(runs: Sequence[ExaminedRun], number: int) -> dict[str, list[LossRow]]:
    run = runs[number]
    if run.score is None:
        return {}

    def row_of(row: BlameRow, text: str) -> LossRow:
        return LossRow(text, row.seconds, row.share, spot_view(runs, number, row.time, row.at, row.height, row.unit))

    def blamed(rows: list[BlameRow]) -> list[LossRow]:
        rows = [row for row in rows[:_MOST_ROWS] if row.seconds >= _LEAST_LOSS]
        return [row_of(row, f"{row.name}: {counted(row.victims, 'unit')}, mostly {row.cause.phrase}") for row in rows]

    blame = blame_of(run.timeline, run.score.account)
    tables = {
        "By cause": [row_of(row, row.name) for row in blame.causes],
        "Places that cost the most": blamed(blame.places),
        "Units that cost others the most": blamed(blame.units),
        "Orders that lost the most": _late_orders(runs, number, _MOST_ORDERS),
    }
    return {heading: rows for heading, rows in tables.items() if rows}


def _late_orders(runs: Sequence[ExaminedRun], number: int, count: int) -> list[LossRow]:
    run, rows = runs[number], list[LossRow]()
    if run.score is None:
        return rows
    account = run.score.account
    for order in np.argsort(-account.late, kind="stable")[:count].tolist():
        summary, unit, late = summarize(run.timeline, account, order), account.orders[order].unit, account.late[order]
        if summary.parts and late >= _LEAST_LOSS:
            part = summary.parts[0]
            text = f"{run.timeline.label(unit)}, from {account.orders[order].start:,.1f} s: {summary.sentence}"
            view = spot_view(runs, number, part.time, part.at, part.height, int(unit))
            rows.append(LossRow(text, float(late), float(late / account.late.sum()), view))
    return rows


def _commands(run: ExaminedRun) -> list[Line]:
    recording = run.subject.source.recording
    if recording is None or (recording.scenario.network and not recording.inputs):
        return []
    given = [command for one in run.subject.interventions for command in one.commands]
    lines = [Line(f"{time_text(one.time)} s: {one.action.describe() or one.origin}") for one in given[:_MOST_BOOKMARKS]]
    return lines + ([Line(f"and {len(given) - len(lines):,} more")] if len(given) > len(lines) else [])


def _bookmarks(runs: Sequence[ExaminedRun], number: int) -> Iterator[Line]:
    subject = runs[number].subject
    timeline, stage = subject.timeline, subject.source.stage
    for mark in subject.source.bookmarks[:_MOST_BOOKMARKS]:
        text = f"{time_text(mark.time)} s: {without_folders(mark.note, [subject.file]) or 'a bookmark'}"
        if (row := timeline.at(mark.time).unit(mark.unit)) is None:
            yield Line(text, View(number, timeline.start, timeline.end, min(mark.time, timeline.end), stage))
        else:
            view = spot_view(runs, number, mark.time, (row.x, row.y), float(row.z), mark.unit)
            yield Line(f"{text} ({timeline.label(mark.unit)})", view)
