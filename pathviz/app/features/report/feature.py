"""Saves a report of the shown run as a page, or copies it as Markdown."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pathviz.analysis.mesh_faults.finder import find_mesh_faults, has_only_a_mesh
from pathviz.app.features.findings.mesh_faults import MeshFaultsState, is_checking_mesh
from pathviz.app.shell.actions import UiAction
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.files import ask_where_to_save
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import printable
from pathviz.formats.meshes.mesh_file import MeshFile
from pathviz.formats.output import Output, write_bytes
from pathviz.sharing.files import SUFFIXES, report_bytes, report_target
from pathviz.sharing.markdown import as_markdown
from pathviz.sharing.repeating import Choice
from pathviz.sharing.report import Report, make_report
from pathviz.sharing.runs import ExaminedRun, RunFaults, Subject, examine, faults_of
from pathviz.sharing.views import Span, overlaps
from pathviz.timeline.findings import Finding


class _MeshCheck(NamedTuple):
    time: float  # of the version of the navmesh
    radius: float  # in the game's own units; 0 for none


@dataclass
class ReportState:
    to_copy: str = ""  # Markdown that is ready for the clipboard, which only `ui.py` can reach


def _report_maker(work: Workspace) -> Callable[[], Report]:
    """Notes what the window shows now, and returns the function that a job calls to make a report of that."""
    pair, kernels, needs_engine = work.branches.pair, work.kernels, work.needs_engine
    picked, span, shown = work.viewer.picked_finding, work.range, pair.index(work.branch)
    checks = [
        _MeshCheck(work.playhead.time, work.state(MeshFaultsState).radius) if is_checking_mesh(work, branch) else None
        for branch in pair
    ]
    subjects = [*map(_subject_of, pair, checks)]
    kernels.start_loading_meshes()

    def make() -> Report:
        if needs_engine:
            kernels.wait_for_searches()
        kernels.wait_for_meshes()
        runs = [examine(one, _faults(one, check)) for one, check in zip(subjects, checks, strict=True)]
        return make_report(runs, _choice(runs, shown, picked, span))

    return make


def _subject_of(branch: Branch, check: _MeshCheck | None) -> Subject:
    file = None if branch.stream or not branch.path.is_file() else branch.path
    words = [f"--mesh-time={check.time!r}"] if check and not isinstance(branch.source.trace, MeshFile) else []
    words += [f"--radius={check.radius!r}"] if check and check.radius else []
    return Subject.of(branch.source, branch.name, file, branch.settings.map_options, words)


def _faults(subject: Subject, check: _MeshCheck | None) -> RunFaults:
    """Returns what the Findings panel lists: the faults of the run, and of its navmesh if the user asked for those."""
    timeline = subject.timeline
    findings, notes = RunFaults([], []) if has_only_a_mesh(timeline) else faults_of(subject)
    if check is None:
        return RunFaults(findings, notes)
    verdict = find_mesh_faults(timeline, check.time, subject.source.rules, check.radius)
    return RunFaults([*findings, *verdict.findings], [*notes, *verdict.notes])


def _choice(runs: list[ExaminedRun], shown: int, picked: Finding | None, span: Span | None) -> Choice:
    """Returns the picked finding's number in the report, and the range unless that is somewhere else."""
    if picked is None:
        return Choice(None, span)
    # The report analyses the run as if it had ended, so a finding that was still going on may have grown or merged.
    findings = runs[shown].findings
    same = [i for i, one in enumerate(findings) if one.is_same_as(picked)]
    lasted = picked.time, max(picked.end, picked.noticed)
    same += [i for i, one in enumerate(findings) if overlaps(one, lasted) and {*picked.units[:1]} & {*one.units}]
    if not same:
        return Choice(None, span or lasted)
    number = 1 + same[0] + sum(len(run.findings) for run in runs[:shown])
    return Choice(number, span if span and overlaps(picked, span) else None)


def _ask_where(work: Workspace) -> None:
    work.playhead.pause()
    ask_where_to_save(
        work, "Save a report", "-report.html", lambda path: [report_target(path)], _save, suffixes=[*SUFFIXES]
    )


def _save(work: Workspace, output: Output) -> None:
    make = _report_maker(work)

    def write() -> int:
        write_bytes(output, data := report_bytes(make(), output))
        return math.ceil(len(data) / 1000)

    work.jobs.start(
        f"Writing {printable(output.name)}",
        write,
        lambda size: work.notify(f"Wrote {output.name} ({size:,} kB), in {output.absolute().parent}."),
        discard=lambda _: None,
    )


def _copy_markdown(work: Workspace) -> None:
    make = _report_maker(work)

    def deliver(text: str) -> None:
        work.state(ReportState).to_copy = text
        work.notify("Copied the report as Markdown.")

    work.jobs.start("Writing the report", lambda: as_markdown(make()), deliver, discard=lambda _: None)


def _has_something_to_report(work: Workspace) -> bool:
    timeline = work.timeline
    return bool(timeline.roster) or bool(len(timeline.searches)) or timeline.last.mesh is not None


FEATURE = Feature(
    actions=(
        UiAction("report.save", "Save a report...", _ask_where, _has_something_to_report),
        UiAction("report.copy_markdown", "Copy as Markdown", _copy_markdown, _has_something_to_report),
    )
)
