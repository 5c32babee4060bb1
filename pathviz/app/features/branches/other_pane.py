"""Gives the other branch's pane that branch's own results: its findings, lines, heat map and figures."""

from dataclasses import dataclass

from pathviz.app.features.chokepoints.feature import lines_to_show
from pathviz.app.features.findings.feature import all_findings
from pathviz.app.features.overlays.feature import show_results
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.workspace import Workspace
from pathviz.timeline.findings import Finding


@dataclass
class PickState:
    """Keeps a picked finding with its own branch while another branch is shown."""

    shown: Branch | None = None  # at the last update
    owner: Branch | None = None
    finding: Finding | None = None


def update_other_pane(work: Workspace) -> None:
    pick, branch, second = work.state(PickState), work.branches.other, work.branches.second
    _keep_pick_with_its_branch(work, pick)
    if branch is None or second is None:
        return
    show_results(work, branch, second.viewer, is_in_own_pane=work.branches.is_side_by_side)
    if work.branches.is_side_by_side:
        viewer = second.viewer
        viewer.findings, viewer.lines = all_findings(work, branch), lines_to_show(work, branch)
        own = pick.finding if pick.owner is branch else None
        second.picked_finding = own and next((one for one in viewer.findings if one.is_same_as(own)), None)


def _keep_pick_with_its_branch(work: Workspace, pick: PickState) -> None:
    viewer = work.viewer
    if pick.shown is not work.branch:
        returned = pick.finding if pick.owner is work.branch else None
        if viewer.picked_finding is not None or returned is not None:
            pick.owner, pick.finding = pick.shown, viewer.picked_finding
        pick.shown, viewer.picked_finding = work.branch, returned
    elif viewer.picked_finding is not None or pick.owner not in work.branches.all:
        pick.owner = pick.finding = None


def on_select(work: Workspace) -> None:
    """Clearing the selection, as Esc does, also ends the look at a finding in the other pane."""
    pick = work.state(PickState)
    if not len(work.viewer.selected) and pick.shown is work.branch:
        pick.owner = pick.finding = None
