"""The part of the Findings panel that lists the faults of a navmesh."""

import math

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from pathviz.analysis.mesh_faults.finder import LARGEST_RADIUS
from pathviz.app.features.findings.feature import go_to_finding
from pathviz.app.features.findings.mesh_faults import (
    MeshFaultsState,
    go_to_mesh_fault,
    is_checking_mesh,
    mesh_job,
    mesh_verdict,
    shows_only_a_mesh,
)
from pathviz.app.shell.colors import DIM, GOOD
from pathviz.app.shell.keys import key_of
from pathviz.app.shell.widgets import field_label, show_text, text_color, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.overlays.findings import COLOR
from pathviz.timeline.findings import Finding
from pathviz.timeline.place_text import point_text

_MOST_LISTED = 200


def mesh_faults_list(work: Workspace) -> None:
    state = work.state(MeshFaultsState)
    if not shows_only_a_mesh(work):
        imgui.separator()
        state.is_asked_for = imgui.checkbox("Check the navmesh", state.is_asked_for)[1]
        tooltip("Also list the faults of the navmesh itself, such as cracks and islands")
    if not is_checking_mesh(work):
        return
    _radius_field(work, state)
    verdict = mesh_verdict(work)
    if verdict is None or mesh_job(work).is_busy:
        show_text("Checking the navmesh...", DIM)
    elif not verdict.findings:
        show_text("The navmesh has no faults.", GOOD)
    findings, notes = (verdict.findings, verdict.notes) if verdict else ([], [])
    for finding in findings[:_MOST_LISTED]:
        _entry(work, finding)
    if len(findings) > _MOST_LISTED:
        show_text(
            f"And {len(findings) - _MOST_LISTED:,} more, which {key_of(work, 'findings.next')} goes through.", DIM
        )
    for note in notes:
        show_text(note, DIM)


def _radius_field(work: Workspace, state: MeshFaultsState) -> None:
    field_label("Unit radius", 90)
    radius = imgui.input_double("##unit radius", state.radius, 0, 0, "%g")[1]
    state.radius = min(max(radius, 0), LARGEST_RADIUS) if math.isfinite(radius) else 0
    tooltip(f"Find the gaps that are too narrow for a unit of this radius, in {work.timeline.space.unit}")


def _entry(work: Workspace, finding: Finding) -> None:
    state, count = work.state(MeshFaultsState), f", {finding.count:,} places" if finding.count > 1 else ""
    is_chosen = state.finding is finding
    with text_color(COLOR):
        if imgui.selectable(f"{finding.kind}{count}###mesh fault {finding.number}", is_chosen)[0]:
            go_to_finding(work, finding)
    tooltip("Go there, and mark its polygons")
    spot = finding.spots[state.spot_number if is_chosen else 0]
    if is_chosen and finding.count > 1:
        _place_buttons(work, finding, state.spot_number)
    show_text(spot.text)
    if is_chosen:
        show_text(f"at {point_text(work.timeline.space, *spot.at, spot.height)}", DIM)


def _place_buttons(work: Workspace, finding: Finding, number: int) -> None:
    for icon, name, step in ((icons.ICON_FA_ANGLE_LEFT, "previous", -1), (icons.ICON_FA_ANGLE_RIGHT, "next", 1)):
        if imgui.small_button(f"{icon}###{name} place"):
            go_to_mesh_fault(work, finding, number + step)
        tooltip(f"Go to the {name} place")
        imgui.same_line()
    worst = " worst" if len(finding.spots) < finding.count else ""
    show_text(f"{number + 1:,} of the {len(finding.spots):,}{worst}", DIM)
