"""Shows the findings of the shown branch, goes to them, and pauses at breakpoints."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from pathviz.analysis.breakpoints import ANY, AREA, Breakpoint, Hit
from pathviz.analysis.findings.analyzer import Analyzer
from pathviz.app.features.findings.mesh_faults import (
    MeshFaultsState,
    draw_chosen_fault,
    go_to_mesh_fault,
    mesh_job,
    mesh_verdict,
    shows_only_a_mesh,
)
from pathviz.app.features.findings.shrinking import ask_to_extract, stop_shrinking
from pathviz.app.features.inspector.feature import UNIT
from pathviz.app.features.search.probing import SearchTab, SearchToolState, show_search
from pathviz.app.shell.actions import UiAction, panel_action
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.feature import Feature
from pathviz.app.shell.overlay_choices import switch_overlay
from pathviz.app.shell.parts import SELECT_TOOL, Banner, Dock, Gesture, Panel, Tool
from pathviz.app.shell.request import OpenRequest
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import RED, rgba
from pathviz.draw.primitives import Draw
from pathviz.overlays.findings import close_up, color_of
from pathviz.records import NONE
from pathviz.sources.jobs import FrameFollower
from pathviz.timeline.findings import JAMS, Finding
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Rect

FINDINGS = Panel("Findings", Dock.UPPER_RIGHT, is_on_demand=False)
BREAKPOINTS = Panel("Breakpoints", Dock.LOWER_RIGHT)
_AREA_TOOL = Tool("tools.area", "Drag out the area. Playing will pause when a unit enters it.")
_LATEST = 30  # seconds after its moment within which a finding is still announced


@dataclass
class FindingsState:
    """The user's choices about findings. They outlast a restart, and are reset when another file opens."""

    picked: Finding | None = None
    breakpoints: list[Breakpoint] = field(default_factory=list)
    breaks_for_selection: bool = False


def findings_job(work: Workspace, branch: Branch | None = None) -> FrameFollower[tuple[list[Finding], list[str]]]:
    """Returns the job that runs the detectors on a branch, by default the shown one.

    Its result is the findings, and notes on what it could not check.
    """
    branch = branch or work.branch
    source = branch.source
    return work.branches.analysis_of(branch).follow("findings", lambda: Analyzer(source.timeline, source.rules))


def findings_of(work: Workspace, branch: Branch | None = None) -> list[Finding]:
    result = findings_job(work, branch).result
    return result[0] if result else []


def all_findings(work: Workspace, branch: Branch | None = None) -> list[Finding]:
    """Returns the findings of a branch's run, and then those of its navmesh."""
    verdict = mesh_verdict(work, branch)
    return findings_of(work, branch) + (verdict.findings if verdict else [])


def go_to_finding(work: Workspace, finding: Finding) -> None:
    work.state(FindingsState).picked = work.viewer.picked_finding = finding
    if finding.spots:
        go_to_mesh_fault(work, finding)
        return
    work.state(MeshFaultsState).finding = None
    work.playhead.seek(finding.clearest_time)
    work.select(np.array(finding.culprits[:1], np.int64))
    work.look_at(close_up(work.timeline, finding), finding.height)
    work.clear_notice()
    if finding.kind in JAMS:
        work.viewer.overlays = work.viewer.overlays | {"waits"}
    if finding.search != NONE:
        show_search(work, finding.search)
        work.state(SearchToolState).tab_to_show = SearchTab.AUDIT


def _banners(work: Workspace) -> Iterator[Banner]:
    """Yields the account of the finding that the user went to."""
    finding, time = work.viewer.picked_finding, work.scene.frame.time
    if finding is not None and not finding.spots:
        span = f"{round(finding.time, 1):g} to {round(finding.end, 1):g} s"
        yield Banner(f"{finding.kind}, {span}. {finding.text_at(time)}.", color_of(finding))


def _to_finding(work: Workspace, direction: int) -> None:
    findings, here = work.viewer.findings, work.state(FindingsState).picked
    places = [i for i, one in enumerate(findings) if one.is_same_as(here)]
    if findings:
        finding = findings[(places[0] + direction) % len(findings) if places else min(direction, 0)]
        work.show_panel(FINDINGS if finding.spots else UNIT)
        go_to_finding(work, finding)


def add_breakpoint(work: Workspace, on: str, choice: str = "", area: Rect | None = None) -> None:
    """Adds a breakpoint. For one on an area, it first picks the tool with which the user drags that area."""
    if on == AREA and area is None:
        work.tool = _AREA_TOOL
        return
    chosen = work.viewer.selected.tolist() if work.state(FindingsState).breaks_for_selection else []
    work.state(FindingsState).breakpoints.append(
        Breakpoint(on, choice, area, frozenset(work.timeline.roster[u].name for u in chosen))
    )
    work.tool = SELECT_TOOL


class FindingsController:
    """Gives the findings to the viewer, announces new ones, and pauses at breakpoints."""

    def __init__(self) -> None:
        self._timeline: Timeline | None = None
        self._checked_to = self._found_to = self._playing_since = 0.0
        self._numbers: set[int] = set()  # of the findings at the last update
        self._was_playing, self._announced = False, dict[int, str]()  # each finding's kind, by its number

    def update(self, work: Workspace) -> None:
        viewer = work.viewer
        viewer.findings = all_findings(work)
        if (picked := viewer.picked_finding) is not None:  # it changes as more of the run is analysed
            viewer.picked_finding = next((one for one in viewer.findings if one.is_same_as(picked)), None)
        # Findings come late, so those of a stretch that was played are still checked once it has paused.
        playhead, timeline = work.playhead, work.timeline
        is_playing, now = playhead.is_playing and not playhead.is_backwards, timeline.at(playhead.time).time
        has_jumped = now < self._checked_to or (now > self._checked_to and not (is_playing or self._was_playing))
        if timeline is not self._timeline or has_jumped:
            self._announced = self._announced if timeline is self._timeline else {}
            start = (
                timeline.start - 1
                if is_playing and timeline is not self._timeline and now < timeline.start + 1
                else now
            )
            self._timeline, self._checked_to, self._found_to = timeline, max(start, timeline.start), start
            self._playing_since = start
        found_to = min(now, findings_job(work).time)
        fresh = sorted(
            (f for f in findings_of(work) if self._found_to < f.noticed <= found_to), key=lambda f: f.noticed
        )
        changed = [replace(f, noticed=found_to) for f in findings_of(work) if is_playing and self._has_changed_kind(f)]
        fresh += self._late_findings(work, found_to) if is_playing else []
        self._numbers = {one.number for one in findings_of(work)}
        for finding in (one for one in fresh + changed if self._announced.get(one.number) != one.kind):
            self._announced[finding.number] = finding.kind
            work.notify(f"Found: {finding.kind}. {finding.text[0].upper()}{finding.text[1:]}. See the Findings panel.")
        hit = self._first_hit(work, fresh, changed, now)
        self._checked_to, self._found_to, self._was_playing = now, max(found_to, self._found_to), is_playing
        if hit is not None:
            playhead.seek(hit.time)
            self._checked_to, self._found_to, self._was_playing = playhead.time, playhead.time, False
            work.select(np.array([] if hit.unit == NONE else [hit.unit], np.int64))
            if hit.search != NONE:
                work.viewer.pin_search(timeline, hit.search)
            work.notify(f"Paused at a breakpoint: {hit.text}")

    def _late_findings(self, work: Workspace, time: float) -> list[Finding]:
        """Returns the findings that have only now appeared for a moment just played, as a detector held them back."""
        since, new = (
            max(self._playing_since, time - _LATEST),
            (f for f in findings_of(work) if f.number not in self._numbers),
        )
        return [replace(one, noticed=time) for one in new if since < one.noticed <= self._found_to]

    def _has_changed_kind(self, finding: Finding) -> bool:
        """True if a finding was announced as another kind. For example, a stuck unit may prove to be in a deadlock."""
        return self._announced.get(finding.number, finding.kind) != finding.kind

    def _first_hit(self, work: Workspace, fresh: list[Finding], changed: list[Finding], now: float) -> Hit | None:
        timeline, active = work.timeline, [one for one in work.state(FindingsState).breakpoints if one.is_on]
        hits = [one.in_findings(timeline, fresh if one.choice == ANY else fresh + changed) for one in active]
        before = timeline.at(self._checked_to)
        for frame in timeline.between(self._checked_to, now) if active else ():
            if any(found := [one.in_frame(timeline, before, frame) for one in active]):
                hits += found
                break
            before = frame
        return min(filter(None, hits), default=None)


def _drag_area(work: Workspace, draw: Draw, gesture: Gesture) -> None:
    if gesture.origin is not None:
        draw.rectangle(gesture.area, RED, width=2)
        if gesture.is_released:
            add_breakpoint(work, AREA, area=gesture.area)
            if (mesh := work.scene.mesh) is not None:
                heights = gesture.origin_height, gesture.height
                work.state(FindingsState).breakpoints[-1].put_on_mesh(mesh, work.timeline.space, heights)


def _draw(work: Workspace, draw: Draw) -> None:
    draw_chosen_fault(work, draw)
    _draw_breakpoints(work, draw)


def _draw_breakpoints(work: Workspace, draw: Draw) -> None:
    rects = [one.area for one in work.state(FindingsState).breakpoints if one.is_on and one.area]
    if work.scene.player is not None:
        rects += [Rect(x, y, 1, 1) for x, y in work.state(SearchToolState).break_tiles]
    if rects:
        draw.rectangle(rects, rgba(RED, 0.25), fill=True)
        draw.rectangle(rects, RED, width=1)


def _on_open(work: Workspace, request: OpenRequest, is_new_file: bool) -> None:
    work.viewer.picked_finding = None
    if is_new_file:
        work.reset_state(FindingsState)
        work.reset_state(MeshFaultsState)
        if shows_only_a_mesh(work):
            work.show_panel(FINDINGS)


def _toggle_waits(work: Workspace) -> None:
    switch_overlay(work, "waits", "waits" not in work.viewer.overlays)


def _has_findings(work: Workspace) -> bool:
    return bool(work.viewer.findings)


FEATURE = Feature(
    actions=(
        UiAction("findings.next", "Next finding", partial(_to_finding, direction=+1), _has_findings),
        UiAction("findings.previous", "Previous finding", partial(_to_finding, direction=-1), _has_findings),
        UiAction(
            "findings.waits", "Who waits on whom", _toggle_waits, is_on=lambda work: "waits" in work.viewer.overlays
        ),
        UiAction(
            "findings.extract",
            "Extract the view as a scenario...",
            ask_to_extract,
            lambda work: bool(work.timeline.roster),
        ),
        panel_action("breakpoints.panel", BREAKPOINTS),
    ),
    tools={_AREA_TOOL: _drag_area},
    update=lambda work: work.state(FindingsController).update(work),
    draw_on_map=_draw,
    banners=_banners,
    is_busy=lambda work: mesh_job(work).is_busy,
    on_open=_on_open,
    on_close=stop_shrinking,
)
