"""The actions that ask what would fix a finding."""

from pathviz.app.features.cures.searching import CURES, CuresState, ask_for_cures, stop_search
from pathviz.app.features.findings.feature import findings_of
from pathviz.app.shell.actions import UiAction, panel_action
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.timeline.findings import KINDS, Finding, ranked


def finding_to_cure(work: Workspace) -> Finding | None:
    """Returns the finding that the user went to, or else the most harmful one."""
    findings = [one for one in findings_of(work) if one.units and one.kind in KINDS]
    picked = [one for one in findings if one.is_same_as(work.viewer.picked_finding)]
    return next(iter(picked or ranked(findings)), None)


def _ask(work: Workspace) -> None:
    if (finding := finding_to_cure(work)) is not None:
        ask_for_cures(work, finding)


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    if is_new_file:
        stop_search(work)
        work.reset_state(CuresState)


FEATURE = Feature(
    actions=(
        UiAction("cures.search", "What would fix this?", _ask, lambda work: finding_to_cure(work) is not None),
        panel_action("cures.panel", CURES),
    ),
    on_open=_on_open,
    on_close=stop_search,
)
