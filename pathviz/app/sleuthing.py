"""Looking into faults from the window: findings, breakpoints, lines and shrinking."""

from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from pathviz.analysis.breakpoints import ANY, AREA, Breakpoint, Hit
from pathviz.analysis.chokepoints.finder import CrossingLine
from pathviz.app.inquiry import Shrinking
from pathviz.app.toolbox import Tool
from pathviz.app.travel import show_search
from pathviz.app.workspace import Workspace
from pathviz.errors import InputError
from pathviz.formats.output import Output
from pathviz.formats.scenario.writer import write_scenario
from pathviz.overlays.findings import close_up
from pathviz.records import NONE
from pathviz.reports.search_export import export_search
from pathviz.scenario.scenario import Scenario
from pathviz.testing.extraction.extractor import around, extract
from pathviz.testing.extraction.unit_histories import Excerpt
from pathviz.testing.shrinking.shrinker import StopShrinkingError, shrink
from pathviz.timeline.findings import JAMS, Finding
from pathviz.timeline.frames import State
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Point, Rect

_MOST_LINES = 20
_LOOK_BACK = 8  # seconds


def findings_of(work: Workspace) -> list[Finding]:
    result = work.future.study.inquest(work.loader.kernels).result
    return result[0] if result else []


def go_to_finding(work: Workspace, finding: Finding) -> None:
    work.playhead.seek(_plainest(work.timeline, finding))
    work.select(np.array(finding.units[:1], np.int64))
    work.look_at(close_up(work.timeline, finding))
    arrows = " Arrows show who waits on whom (W)." * (finding.kind in JAMS)
    work.tell(f"{finding.kind}, since {finding.time:g} s: {finding.text}.{arrows}")
    if finding.search == NONE:  # its unit's search would cover it
        work.viewer.overlays = work.viewer.overlays - {"search"} | ({"waits"} if finding.kind in JAMS else set())
    else:
        show_search(work, finding.search)
        work.inquiry.search_tab = "Audit"


def _plainest(timeline: Timeline, finding: Finding) -> float:
    """When it was plain to see. A unit in a jam shoves about, so that is a moment at which it stood and waited."""
    if finding.kind not in JAMS:
        return finding.time if finding.kind == "gave_up" else finding.noticed
    frames = [*timeline.between(max(finding.time, finding.noticed - _LOOK_BACK), finding.noticed)][::-1]
    rows = ((frame.time, frame.unit(finding.units[0])) for frame in frames)
    return next((time for time, row in rows if row is not None and row.state == State.WAITING), finding.noticed)


def to_finding(work: Workspace, direction: int) -> None:
    findings, here = findings_of(work), work.inquiry.finding
    places = [i for i, one in enumerate(findings) if here is not None and one.number == here.number]
    if findings:
        work.inquiry.finding = findings[(places[0] + direction) % len(findings) if places else min(direction, 0)]
        work.panel_to_show = "Unit"
        go_to_finding(work, work.inquiry.finding)


def add_line(work: Workspace, start: Point, end: Point) -> None:
    lines = work.inquiry.lines
    if len(lines) >= _MOST_LINES:
        raise InputError(f"{_MOST_LINES} lines are drawn, which is the limit. Remove one in the Chokepoints panel.")
    name = next(name for n in count(1) if (name := f"L{n}") not in {line.name for line in lines})
    lines.append(CrossingLine(name, start, end))
    work.inquiry.line, work.tool = name, Tool.SELECT
    work.show_panel("Chokepoints")


def add_breakpoint(work: Workspace, on: str, choice: str = "", area: Rect | None = None) -> None:
    """An area is asked for first."""
    if on == AREA and area is None:
        work.tool = Tool.AREA
        return
    chosen = work.viewer.selected.tolist() if work.inquiry.breaks_for_selection else []
    work.inquiry.breakpoints.append(
        Breakpoint(on, choice, area, frozenset(work.timeline.roster[u].name for u in chosen))
    )
    work.tool = Tool.SELECT


def start_shrinking(work: Workspace, path: Output) -> None:
    source, finding, state = work.source, work.inquiry.finding, Shrinking(path)

    def report(text: str, share: float) -> None:
        state.text, state.share = text, share
        if state.is_stopped:
            raise StopShrinkingError

    def run() -> Scenario:
        assert source.recording is not None
        assert finding is not None
        source.flush()
        small, is_finished = shrink(source.recording, finding, source.rules, report=report)
        write_scenario(path, small)
        state.was_cut_short = not is_finished
        return small

    def fail(error: InputError) -> None:
        work.inquiry.shrinking = None
        work.complain(error)

    work.playhead.pause()
    work.inquiry.shrinking = state
    work.loader.do("", run, lambda small: setattr(state, "result", small), fail)


def start_extracting(work: Workspace, path: Output) -> None:
    """Round the finding that was picked; with none, the loop or the whole run, and what is in view."""
    source, finding, timeline = work.source, work.inquiry.finding_to_extract, work.timeline
    in_view = Excerpt(*(work.playhead.loop or (timeline.start, timeline.end)), work.scene.visible)
    work.inquiry.finding_to_extract = None

    def run() -> tuple[Scenario, list[str]]:
        work.loader.wait_for_kernels()
        scenario, notes = extract(source, around(timeline, finding) if finding else in_view, finding)
        write_scenario(path, scenario)
        return scenario, notes

    def deliver(result: tuple[Scenario, list[str]]) -> None:
        work.inquiry.shrinking = Shrinking(path, " ".join(result[1]), result=result[0], title="The scenario is saved")

    work.loader.do("Extracting", run, deliver, work.complain)


def start_exporting_search(work: Workspace, path: Output, grid_path: Output) -> None:
    if (search := work.scene.search) is not None:
        work.loader.do(
            "Exporting", partial(export_search, path, grid_path, work.timeline, search), work.tell, work.complain
        )


class FindingsController:
    """Each picture, it gives the viewer what its overlays need, and checks the breakpoints."""

    def __init__(self) -> None:
        self._timeline: Timeline | None = None
        self._checked_to = self._found_to = 0.0
        self._was_playing, self._announced = False, dict[int, str]()  # each finding's kind, by its number

    def update(self, work: Workspace) -> None:
        viewer, study, kernels, timeline = work.viewer, work.future.study, work.loader.kernels, work.timeline
        viewer.findings, viewer.tries_of = findings_of(work), study.tries
        wants_lines = "chokepoints" in viewer.overlays and work.loader.has_kernels
        viewer.lines = (
            [one.line for one in study.census(work.inquiry.lines, kernels).result or ()] if wants_lines else ()
        )
        if "heat" in viewer.overlays and work.loader.has_kernels:
            viewer.heat = study.heat(work.inquiry.heat, *work.playhead.loop or (timeline.start, timeline.end))
        self._watch(work)

    def _watch(self, work: Workspace) -> None:
        """Findings come late, so those of a stretch that was played are still checked once it has paused."""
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
        found_to = min(now, work.future.study.inquest(work.loader.kernels).time)
        news = sorted((f for f in findings_of(work) if self._found_to < f.noticed <= found_to), key=lambda f: f.noticed)
        turned = [replace(f, noticed=found_to) for f in findings_of(work) if is_playing and self._has_turned(f)]
        for finding in (one for one in news + turned if self._announced.get(one.number) != one.kind):
            self._announced[finding.number] = finding.kind
            work.tell(f"Found: {finding.kind}. {finding.text[0].upper()}{finding.text[1:]}. See the Findings panel.")
        hit = self._first_hit(work, news, turned, now)
        self._checked_to, self._found_to, self._was_playing = now, max(found_to, self._found_to), is_playing
        if hit is not None:
            playhead.seek(hit.time)
            self._checked_to, self._found_to, self._was_playing = playhead.time, playhead.time, False
            work.select(np.array([] if hit.unit == NONE else [hit.unit], np.int64))
            if hit.search != NONE:
                work.viewer.pin_search(timeline, hit.search)
            work.tell(f"Paused at a breakpoint: {hit.text}")

    def _has_turned(self, finding: Finding) -> bool:
        """A jam that was told of as stuck may prove to be a deadlock."""
        return self._announced.get(finding.number, finding.kind) != finding.kind

    def _first_hit(self, work: Workspace, news: list[Finding], turned: list[Finding], now: float) -> Hit | None:
        timeline, active = work.timeline, [one for one in work.inquiry.breakpoints if one.is_on]
        hits = [one.in_findings(timeline, news if one.choice == ANY else news + turned) for one in active]
        before = timeline.at(self._checked_to)
        for frame in timeline.between(self._checked_to, now) if active else ():
            if any(found := [one.in_frame(timeline, before, frame) for one in active]):
                hits += found
                break
            before = frame
        return min(filter(None, hits), default=None)
