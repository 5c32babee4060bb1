"""Gives an export the results of each run's analysis, once they reach as far as its pictures."""

import math

from pathviz.analysis.units.figures import LATENESS_KEYS
from pathviz.app.features.findings.feature import findings_job
from pathviz.app.features.score.scoring import score_job
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.workspace import Workspace
from pathviz.render.shot import Shot
from pathviz.sources.jobs import FrameFollower, Value

_NOTICED_WITHIN = 30  # seconds after its start by which a finding is usually known


def results_needed(work: Workspace, end: float) -> dict[Branch, float]:
    """Returns the time up to which each branch must be analysed for pictures that end at this time."""
    branches = work.branches.pair if work.can_analyse else []
    ahead = math.inf if work.viewer.unit_coloring.by in LATENESS_KEYS else _NOTICED_WITHIN
    return {branch: min(end + ahead, branch.source.timeline.end) for branch in branches}


def are_results_ready(work: Workspace, needed: dict[Branch, float]) -> bool:
    """False while a picture would mislead: a pane with no findings yet would pass for a run that has none."""
    viewer, second = work.viewer, work.branches.second if work.branches.is_side_by_side else None
    for branch, time in needed.items():
        if second and "findings" in viewer.overlays and _is_behind(findings_job(work, branch), time):
            return False
        if viewer.unit_coloring.by in LATENESS_KEYS and _is_behind(score_job(work, branch), time):
            return False
    return not (second and "heat" in viewer.overlays and (viewer.heat is None) != (second.viewer.heat is None))


def _is_behind(follower: FrameFollower[Value], time: float) -> bool:
    return follower.time < time and follower.job.is_running


def copy_results(work: Workspace, shot: Shot) -> None:
    shot.viewer.copy_results_of(work.viewer)
    shot.viewer.unit_coloring = work.viewer.unit_coloring.copy()
    if shot.second is not None and (second := work.branches.second) is not None:
        shot.second.viewer.copy_results_of(second.viewer)
        shot.second.picked_finding = second.picked_finding
