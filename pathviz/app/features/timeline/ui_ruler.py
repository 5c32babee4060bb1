"""The ruler, with the features' marks above it, and the strip that shows where in the run a zoomed view is."""

from functools import partial

from imgui_bundle import ImVec2, imgui

from pathviz.app.features.timeline.finding_tracks import FindingsTrack
from pathviz.app.features.timeline.ranges import reachable_time
from pathviz.app.features.timeline.ruler import RulerMark, length_text, ruler_marks, span_text, tick_word, time_text
from pathviz.app.features.timeline.shapes import REACH, TrackHit
from pathviz.app.features.timeline.state import TimelineState
from pathviz.app.features.timeline.ui_lanes import RANGE_COLOR, LaneMouse, Lanes, use_wheel
from pathviz.app.features.timeline.ui_shapes import TrackPainter, small_text, small_text_width
from pathviz.app.features.timeline.view import TimeAxis
from pathviz.app.shell.colors import ACCENT, DIM
from pathviz.app.shell.parts import TimelineMark
from pathviz.app.shell.widgets import packed_color, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import INK, WHITE

RULER_HEIGHT, OVERVIEW_HEIGHT = 34, 9  # points
_MARKS, _BAND = 10, 20  # where the row of marks and the band under it end
_FINDINGS_TOP, _FINDINGS_HEIGHT = 4, 5
_LEAST_THUMB = 10
_MOST_TOLD = 5
_EMPTY = "#2c333e"


class TimelineRuler:
    def __init__(self) -> None:
        self._mouse, self._painter = LaneMouse("##time", marks_range=False), TrackPainter()
        self._steps: tuple[object, list[RulerMark]] = None, []

    def steps(self, work: Workspace, axis: TimeAxis) -> list[RulerMark]:
        key = axis, work.timeline, min(work.timeline.end, axis.end)
        if self._steps[0] != key:
            self._steps = key, ruler_marks(work.timeline, axis)
        return self._steps[1]

    def draw(self, work: Workspace, lanes: Lanes, top: float) -> None:
        axis, canvas = lanes.axis, imgui.get_window_draw_list()
        marks = [mark for feature in work.features for mark in feature.timeline_marks(work) if axis.shows(mark.time)]
        marks.sort(key=lambda mark: (mark.is_on_top, mark.size))  # the last is drawn on top, and takes the click
        findings = None if work.state(TimelineState).is_unfolded else FindingsTrack(work, _FINDINGS_HEIGHT)
        self._mouse.use(work, lanes, top, RULER_HEIGHT, partial(_hit, work, axis, marks, findings))
        lanes.fill(axis.start, axis.end, top + _MARKS, top + _BAND, _EMPTY)
        lanes.fill(axis.start, work.timeline.end, top + _MARKS, top + _BAND, ACCENT)
        if (other := work.branches.other) is not None:
            lanes.fill(other.source.timeline.start, other.source.timeline.end, top + _BAND - 3, top + _BAND, DIM)
        self._painter.start_frame()
        if findings is not None:
            self._painter.draw(findings, axis, ImVec2(lanes.left, top + _FINDINGS_TOP))
        for time, label in self.steps(work, axis):
            lanes.upright(time, top + _BAND - (4 if label else 2), top + _BAND + (2 if label else 0), DIM)
            if label:
                half = small_text_width(label) / 2
                middle = min(max(lanes.x_of(time), lanes.left + half - 10), lanes.right - half + 10)
                small_text(ImVec2(middle - half, top + _BAND + 1), label, DIM)
        _draw_range_length(work, lanes, top)
        lanes.draw_range_and_playhead(work, top + _MARKS - 3, top + RULER_HEIGHT)
        for mark in marks:
            tip, size = ImVec2(lanes.x_of(mark.time), top + _MARKS), mark.size
            corners = tip + ImVec2(-size, -2 * size), tip + ImVec2(size, -2 * size), tip
            canvas.add_triangle_filled(*corners, packed_color(mark.color))
        lanes.upright(work.playhead.time, top + _MARKS - 4, top + _BAND + 2, WHITE, width=3)


def _hit(
    work: Workspace, axis: TimeAxis, marks: list[TimelineMark], findings: FindingsTrack | None, x: float, y: float
) -> TrackHit:
    timeline = work.timeline
    if y < _MARKS and (near := [mark for mark in marks if abs(axis.x_of(mark.time) - x) <= REACH + 1]):
        return TrackHit([f"{mark.time:g} s: {mark.text}" for mark in near[::-1][:_MOST_TOLD]], near[-1].go)
    if y < _MARKS and findings is not None and (hit := findings.hit(axis, x, 0)):
        return hit
    time = reachable_time(work, axis.time_at(x))
    lines = [f"{time_text(timeline, time)}, {tick_word(timeline)} {timeline.tick_at(time)}"]
    lines.append("Drag to scrub, or with Shift to mark a range. The wheel zooms, and a right-drag pans.")
    if work.live is not None and time > timeline.end:
        lines.append("Beyond the blue, it simulates that far.")
    return TrackHit(lines)


def _draw_range_length(work: Workspace, lanes: Lanes, top: float) -> None:
    """Draws the range as a bar with its length on it. If there is no room on it, the length is beside it."""
    if work.range is None or work.range[1] < lanes.axis.start or work.range[0] > lanes.axis.end:
        return
    canvas, text = imgui.get_window_draw_list(), length_text(work.timeline, *work.range)
    (left, right), width = map(lanes.x_of, work.range), small_text_width(text) + 8
    lanes.fill(*work.range, top + _MARKS - 1, top + _BAND + 1, RANGE_COLOR)
    if right - left >= width:
        small_text(ImVec2((left + right - width) / 2 + 4, top + _MARKS - 1), text, INK)
        return
    left = right + 2 if right + width < lanes.right else left - width - 1
    canvas.add_rect_filled(ImVec2(left, top + _MARKS - 1), ImVec2(left + width, top + _BAND + 1), packed_color(INK))
    small_text(ImVec2(left + 4, top + _MARKS - 1), text, RANGE_COLOR)


def overview(work: Workspace, lanes: Lanes, top: float) -> None:
    """Draws the whole run as a scroll bar, while the view is zoomed."""
    state, io = work.state(TimelineState), imgui.get_io()
    if (view := state.view).zoomed is None:
        return
    whole = Lanes(lanes.left, TimeAxis(*view.whole, lanes.axis.width))
    left, right = map(whole.x_of, view.span)
    left, right = min(left, (left + right - _LEAST_THUMB) / 2), max(right, (left + right + _LEAST_THUMB) / 2)
    imgui.set_cursor_screen_pos(ImVec2(lanes.left, top))
    imgui.invisible_button("##overview", ImVec2(lanes.axis.width, OVERVIEW_HEIGHT))
    if imgui.is_item_activated():
        if not left <= io.mouse_pos.x <= right:
            view.centre_on(whole.axis.time_at(io.mouse_pos.x - lanes.left))
    elif imgui.is_item_active():
        view.pan(io.mouse_delta.x * whole.axis.seconds_a_point)
    elif imgui.is_item_hovered():
        use_wheel(work, None)
        shown, run = (span_text(work.timeline, *span) for span in (view.span, view.whole))
        tooltip(f"The timeline shows {shown}, out of {run}.", "Drag to pan. The white line is the playhead.")
    state.is_dragged |= imgui.is_item_active()
    whole.fill(*view.whole, top + 3, top + OVERVIEW_HEIGHT - 2, _EMPTY)
    whole.fill(view.whole[0], work.timeline.end, top + 3, top + OVERVIEW_HEIGHT - 2, f"{ACCENT}90")
    color = packed_color("#c4cad3" if imgui.is_item_hovered() or imgui.is_item_active() else "#8a93a0")
    imgui.get_window_draw_list().add_rect_filled(
        ImVec2(left, top + 2), ImVec2(right, top + OVERVIEW_HEIGHT - 1), color, 3
    )
    if work.range is not None:
        whole.fill(*work.range, top + 4, top + OVERVIEW_HEIGHT - 3, RANGE_COLOR)
    whole.upright(work.playhead.time, top + 1, top + OVERVIEW_HEIGHT, WHITE, width=2)
