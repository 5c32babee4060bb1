"""The Findings panel."""

from imgui_bundle import imgui

from pathviz.app.features.cures.searching import ask_for_cures
from pathviz.app.features.findings.feature import BREAKPOINTS, FINDINGS, FindingsState, findings_job, go_to_finding
from pathviz.app.features.findings.mesh_faults import shows_only_a_mesh
from pathviz.app.features.findings.shrinking import ask_to_extract, ask_to_shrink
from pathviz.app.features.findings.ui_breakpoints import BreakpointsPanel
from pathviz.app.features.findings.ui_mesh_faults import mesh_faults_list
from pathviz.app.features.findings.ui_shrinking import SHRINKING_DIALOGS
from pathviz.app.shell.colors import DIM, GOOD
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.widgets import show_text, text_color, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import counted
from pathviz.overlays.findings import color_of
from pathviz.records import NONE
from pathviz.timeline.findings import Finding, harm_text, ranked
from pathviz.timeline.place_text import point_text

_MOST_LISTED = 200


def _findings_panel(work: Workspace) -> None:
    if not shows_only_a_mesh(work):
        _run_findings_list(work)
    if work.scene.frame.mesh is not None:
        mesh_faults_list(work)


def _run_findings_list(work: Workspace) -> None:
    analyzer = findings_job(work)
    findings, notes = analyzer.result or ([], [])
    if analyzer.time < work.timeline.end - 2:
        show_text(f"Looking: {max(analyzer.time, 0):.0f} of {work.timeline.end:.0f} s", DIM)
    elif not findings:
        show_text(f"No faults, up to {max(analyzer.time, 0):.0f} s.", GOOD)
    else:  # there is always one line here, so that the list does not jump when the analysis catches up
        show_text(counted(len(findings), "finding") + (", the most harmful first" if len(findings) > 1 else ""), DIM)
    for finding in ranked(findings)[:_MOST_LISTED]:
        _entry(work, finding)
    if len(findings) > _MOST_LISTED:
        show_text(
            f"And {len(findings) - _MOST_LISTED:,} more, which {key_of(work, 'findings.next')} goes through.", DIM
        )
    for note in notes if work.timeline.roster else ():
        show_text(note, DIM)


def _entry(work: Workspace, finding: Finding) -> None:
    crowd = f", {len(finding.units):,} units" if len(finding.units) > 1 else ""
    is_picked = finding.is_same_as(work.state(FindingsState).picked)
    with text_color(color_of(finding)):
        if imgui.selectable(
            f"{round(finding.time, 2):g} s  {finding.kind}{crowd}###finding {finding.number}", is_picked
        )[0]:
            go_to_finding(work, finding)
    tooltip(f"Go there. It was last seen at {round(finding.end, 2):g} s.")
    if finding.units and finding.search == NONE:  # above the text, whose length changes as a jam grows
        _shrink_button(work, finding)
        imgui.same_line()
        _extract_button(work, finding)
        imgui.same_line()
        show_text(harm_text(finding.harm), DIM, wrap=False)
        _cures_button(work, finding)
    text = finding.text_at(work.scene.frame.time) if is_picked else finding.full_text
    show_text(text + (" (inferred)" if finding.is_inferred else ""))
    if is_picked and work.scene.frame.mesh is not None:
        show_text(f"at {point_text(work.timeline.space, *finding.at, finding.height)}", DIM)
    imgui.spacing()


def _shrink_button(work: Workspace, finding: Finding) -> None:
    if imgui.small_button(f"Shrink###shrink {finding.number}"):
        work.state(FindingsState).picked = finding
        ask_to_shrink(work, finding)
    tooltip("Save the smallest scenario that has this fault, as a test")


def _extract_button(work: Workspace, finding: Finding) -> None:
    if imgui.small_button(f"Extract###extract {finding.number}"):
        ask_to_extract(work, finding)
    tooltip("Save the ground, units and orders round this fault as a scenario")


def _cures_button(work: Workspace, finding: Finding) -> None:
    if imgui.small_button(f"What would fix this?###cures {finding.number}"):
        ask_for_cures(work, finding)
    tooltip("Go back to before this began, try each behaviour and nearby value, and list those that remove it")


def ui() -> FeatureUi:
    return FeatureUi(
        {FINDINGS: _findings_panel, BREAKPOINTS: BreakpointsPanel()},
        SHRINKING_DIALOGS,
    )
