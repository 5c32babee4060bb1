"""Switches on the overlays that a run asks for, and works out what the slow overlays need."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from pathviz.analysis.statistics.heat import LOST, Heat, heat_of
from pathviz.app.features.score.scoring import score_job
from pathviz.app.features.units.figures import figures_in
from pathviz.app.shell.actions import UiAction
from pathviz.app.shell.analysis import BackgroundAnalysis
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.overlay_choices import switch_overlay
from pathviz.app.shell.parts import Dock, Panel
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.render.viewer import Viewer
from pathviz.sources.jobs import BackgroundJob, JobRunner, LatestAnswer
from pathviz.sources.rewinding import OtherEngineError, replayed_tries
from pathviz.sources.source import Source
from pathviz.timeline.tried_headings import TriedHeadings

OVERLAYS_PANEL = Panel("Overlays", Dock.LEFT, is_on_demand=False)


@dataclass
class OverlaysState:
    heat: str = "traffic"  # what the heat map shows
    borrowed: set[str] = field(default_factory=set)  # overlays that are on only because the open run asks for them


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    state, viewer, timeline = work.state(OverlaysState), work.viewer, work.timeline
    wanted = {*work.source.overlays}
    if len(timeline) and timeline.last.ground is None and timeline.last.mesh is None:
        wanted.add("grid")  # with no map, nothing else gives the scale
    viewer.overlays -= state.borrowed
    state.borrowed = (OVERLAYS.keys() & wanted) - viewer.overlays
    viewer.overlays |= state.borrowed


def _update(work: Workspace) -> None:
    show_results(work, work.branch, work.viewer)


def show_results(work: Workspace, branch: Branch, viewer: Viewer, is_in_own_pane: bool = True) -> None:
    """Gives a view of a branch what the slow overlays need. Ghosts need only the figure that colours them."""
    coloring = work.viewer.unit_coloring
    viewer.figures = figures_in(work, [coloring.by], branch) if coloring.is_figure else None
    viewer.tries_of = partial(_tried_headings, work.jobs, work.branches.analysis_of(branch), branch.source)
    if "heat" in work.viewer.overlays and work.can_analyse:
        viewer.heat = _heat_map(work, branch) if is_in_own_pane else None


def is_showing_heat(work: Workspace, kind: str) -> bool:
    return "heat" in work.viewer.overlays and work.state(OverlaysState).heat == kind


def toggle_heat(work: Workspace, kind: str) -> None:
    """Shows the heat map of this kind, or hides it if it is shown."""
    if is_showing_heat(work, kind):
        work.viewer.overlays.remove("heat")
    else:
        work.viewer.overlays.add("heat")
        work.state(OverlaysState).heat = kind


def _heat_map(work: Workspace, branch: Branch) -> Heat | None:
    """Returns a branch's heat map of the range, or of the whole run. The last one is shown until the next is ready."""
    timeline, bounds, kind = branch.source.timeline, branch.source.bounds, work.state(OverlaysState).heat
    start, end = work.range or (timeline.start, timeline.end)
    account = None
    if kind == LOST:
        if (scored := score_job(work, branch).result) is None:
            return None
        account, end = scored.score.account, max(min(end, scored.end), start)
    worker: LatestAnswer[Heat] = work.branches.analysis_of(branch).latest_answer("heat")
    last = worker.answered[1] if worker.answered and worker.answered[1].kind == kind else None
    has_only_grown = last is not None and last.start == start and last.end <= end
    if not (has_only_grown and worker.is_busy):
        worker.ask(
            work.jobs,
            (kind, start, end, account),
            lambda job: heat_of(timeline, kind, start, end, bounds, job.is_cancelled, account),
        )
    return last


def _tried_headings(
    jobs: JobRunner, analysis: BackgroundAnalysis, source: Source, time: float, unit: int
) -> TriedHeadings | None:
    def replay(_: BackgroundJob) -> TriedHeadings | None:
        source.flush()
        with suppress(OtherEngineError):
            return replayed_tries(source.recording, time, unit) if source.recording else None
        return None

    worker: LatestAnswer[TriedHeadings | None] = analysis.latest_answer("headings")
    return worker.ask(jobs, (time, unit), replay)


def _shows_ids(work: Workspace) -> bool:
    return "ids" in work.viewer.overlays


def _switch_ids(work: Workspace) -> None:
    switch_overlay(work, "ids", not _shows_ids(work))


FEATURE = Feature(
    actions=(UiAction("overlays.ids", "Ids on the map", _switch_ids, is_on=_shows_ids),),
    update=_update,
    on_open=_on_open,
)
