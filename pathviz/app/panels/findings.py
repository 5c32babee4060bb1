"""The findings of the future that is shown, and the dialog that shows one being shrunk."""

from imgui_bundle import ImVec2, imgui

from pathviz.app import opening, sleuthing
from pathviz.app.inquiry import Shrinking
from pathviz.app.widgets import DIM, GOOD, say, text_color, tooltip
from pathviz.app.workspace import Workspace
from pathviz.overlays.findings import COLOR
from pathviz.records import NONE
from pathviz.testing.suite.runner import command_line
from pathviz.timeline.findings import Finding

_MOST_LISTED = 200


def findings_panel(work: Workspace) -> None:
    inquest = work.future.study.inquest(work.loader.kernels)
    findings, notes = inquest.result or ([], [])
    if inquest.time < work.timeline.end - 2:
        say(f"Looking: {max(inquest.time, 0):.0f} of {work.timeline.end:.0f} s", DIM)
    elif not findings:
        say(f"No faults, up to {max(inquest.time, 0):.0f} s.", GOOD)
    for finding in findings[:_MOST_LISTED]:
        _entry(work, finding)
    if len(findings) > _MOST_LISTED:
        say(f"And {len(findings) - _MOST_LISTED:,} more, which F3 goes through.", DIM)
    for note in notes if work.timeline.roster else ():
        say(note, DIM)


def _entry(work: Workspace, finding: Finding) -> None:
    picked, can_shrink = work.inquiry.finding, work.source.recording is not None and finding.search == NONE
    crowd = f", {len(finding.units):,} units" * (len(finding.units) > 1)
    is_picked, width = picked is not None and picked.number == finding.number, imgui.get_content_region_avail().x - 62
    with text_color(COLOR):
        if imgui.selectable(
            f"{finding.time:g} s  {finding.kind}{crowd}###finding {finding.number}", is_picked, 0, ImVec2(width, 0)
        )[0]:
            work.inquiry.finding = finding
            sleuthing.go_to_finding(work, finding)
    tooltip(f"Go there. It was last seen at {finding.end:g} s.")
    if can_shrink:
        imgui.same_line()
        if imgui.small_button(f"Shrink###shrink {finding.number}"):
            work.inquiry.finding, work.dialog = finding, "shrink"
        tooltip("Save the smallest scenario that has this fault, as a test")
    elif finding.search == NONE:
        imgui.same_line()
        _extract_button(work, finding)
    say(finding.text + " (inferred)" * bool(finding.is_inferred))
    if can_shrink and is_picked:
        _extract_button(work, finding)


def _extract_button(work: Workspace, finding: Finding) -> None:
    if imgui.small_button(f"Extract###extract {finding.number}"):
        work.inquiry.finding_to_extract, work.dialog = finding, "extract"
    tooltip("Save the ground, units and orders round this fault as a scenario")


def shrinking_dialog(work: Workspace, state: Shrinking) -> bool:
    if (small := state.result) is None:
        say(f"Trying smaller runs. The smallest so far: {state.text}" if state.share else state.text)
        imgui.progress_bar(state.share or -imgui.get_time(), ImVec2(-1, 0), "")
        state.is_stopped |= imgui.button("Stop, and keep that")
        return False
    units = sum(spawn.count for spawn in small.spawns)
    say(small.about)
    say(f"Units: {units}. Map: {small.ground.width}×{small.ground.height}. Time: {small.duration:g} s.", GOOD)
    if not state.share and state.text:
        say(state.text, DIM)
    if state.was_cut_short:
        command = command_line(["pathviz", "shrink", state.path.name, "--limit", "300"])
        say(f"It was cut short. To shrink it further: {command}", DIM)
    say(f"It is saved in {state.path}", DIM)
    if is_opened := imgui.button("Open it"):
        opening.open_path(work, state.path)
    imgui.same_line()
    if is_closed := imgui.button("Close") or is_opened:
        work.inquiry.shrinking = None
    return is_closed
