"""Gives the window's features the figures of a branch's units, and starts the jobs that those need."""

from collections.abc import Iterable

from pathviz.analysis.delay.account import Account, OrderRow, Stretch
from pathviz.analysis.units.figures import LATENESS_KEYS, UnitFigures
from pathviz.analysis.units.history import HistoryMeter, UnitHistories
from pathviz.app.features.score.scoring import LAG, progress_text, score_job
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.workspace import Workspace

_NO_ORDERS, _NO_HISTORY = Account(OrderRow.table(0), Stretch.table(0)), UnitHistories()


def history_in(work: Workspace, branch: Branch | None = None) -> UnitHistories:
    """Returns a branch's history as far as it has been read. The first call starts the job that reads it."""
    branch = branch or work.branch
    timeline, analysis = branch.source.timeline, work.branches.analysis_of(branch)
    return analysis.follow("unit history", lambda: HistoryMeter(timeline), needs_kernels=False).result or _NO_HISTORY


def figures_in(work: Workspace, keys: Iterable[str] = (), branch: Branch | None = None) -> UnitFigures:
    """Returns the figures of a branch, by default the shown one. Call it in each frame, on the window's thread.

    `keys` are the figures whose values are wanted. Lateness is always offered, but scoring a run is slow, so it is NaN
    unless it is among them. The result's `account` and `history` are new objects whenever they have grown.
    """
    branch = branch or work.branch
    scored = None if LATENESS_KEYS.isdisjoint(keys) else score_job(work, branch).result
    account = _NO_ORDERS if scored is None else scored.score.account
    return UnitFigures(branch.source.timeline, account, history_in(work, branch))


def unfinished_text(work: Workspace, keys: Iterable[str]) -> str:
    """Returns a line that says what these figures of the shown branch still wait for, or ""."""
    keys, timeline = set(keys), work.timeline
    if keys & LATENESS_KEYS and ((scored := score_job(work).result) is None or scored.end < timeline.end - LAG):
        return progress_text(work)
    if "searches" in keys and (end := history_in(work).end) < work.playhead.time - LAG:
        return f"Counting searches: {max(end, timeline.start):,.0f} of {timeline.end:,.0f} s"
    return ""
