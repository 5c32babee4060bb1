"""The bar below the map: the time, and a ruler with marks on it."""

import math
from itertools import pairwise
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz.app.features.inspector.story import story_of
from pathviz.app.features.timeline.bookmarks import BOOKMARK_NOTE, BOOKMARKS
from pathviz.app.features.timeline.feature import set_loop
from pathviz.app.features.timeline.ui_bookmarks import NoteDialog, bookmarks_panel
from pathviz.app.shell.colors import ACCENT, DIM
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.layout import bar
from pathviz.app.shell.parts import TimelineMark
from pathviz.app.shell.widgets import action_button, packed_color, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import WHITE
from pathviz.errors import counted
from pathviz.overlays.state import COLORS as STATE_COLORS
from pathviz.timeline.frames import EventKind, State

_CLOCK, _COUNTS, _HEIGHT = 138, 128, 34  # points
_FLAGS, _TRACK = 11, 21  # where the row of marks and the track below it end
_LABEL_ROOM, _REACH = 56, 5
_STEPS = (0.1, 0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)  # seconds
_SHORTEST = 30
_MOST_DRAWN = 300  # of the selected unit's events


class _Ruler(NamedTuple):
    corner: ImVec2
    width: float
    start: float
    end: float

    def at(self, time: float, down: float) -> ImVec2:
        share = min(max((time - self.start) / (self.end - self.start), 0), 1)
        return ImVec2(round(self.corner.x + share * self.width), self.corner.y + down)

    def time_at(self, x: float) -> float:
        return self.start + min(max((x - self.corner.x) / self.width, 0), 1) * (self.end - self.start)


def _timeline_bar(work: Workspace) -> None:
    timeline, frame, playhead = work.timeline, work.scene.frame, work.playhead
    with bar("Timeline", imgui.Dir.down, _HEIGHT):
        top = imgui.get_cursor_pos_y()
        level = top + (_HEIGHT - imgui.get_frame_height()) / 2
        for name, icon, is_on in (
            ("timeline.play_backwards", icons.ICON_FA_BACKWARD, playhead.is_backwards),
            ("timeline.previous_event", icons.ICON_FA_ANGLE_LEFT, False),
            ("timeline.next_event", icons.ICON_FA_ANGLE_RIGHT, False),
            ("timeline.loop", icons.ICON_FA_REPEAT, playhead.loop is not None),
            ("bookmarks.add", icons.ICON_FA_BOOKMARK, False),
        ):
            imgui.set_cursor_pos_y(level)
            action_button(work, name, icon, is_on, width=28)
            imgui.same_line(0, 3)
        left = imgui.get_cursor_pos_x() + 7
        imgui.set_cursor_pos(ImVec2(left, level))
        tick = "" if timeline.tick_rate is None else f"   tick {timeline.tick_at(frame.time)}"
        show_text(f"{frame.time:.2f} s{tick}", wrap=False)
        imgui.set_cursor_pos(ImVec2(left + _CLOCK, top))
        _ruler(work, max(imgui.get_content_region_avail().x - _COUNTS, 40))
        imgui.set_cursor_pos(ImVec2(imgui.get_window_width() - _COUNTS + 4, level))
        imgui.align_text_to_frame_padding()
        rate = f"   {imgui.get_io().framerate:.0f} fps" if work.is_busy else ""
        show_text(counted(len(frame.units), "unit") + rate, DIM, wrap=False)


def _end_of_ruler(work: Workspace) -> float:
    """Returns the time at the ruler's right end. For a live run it doubles when reached, so that it does not creep."""
    start, live = work.timeline.start, work.live
    end = max(start + 1, *(branch.source.timeline.end for branch in (work.branches.pair if live else [work.branch])))
    if (recording := work.source.recording) is None or work.source.is_over:
        return end
    doubled, scenario = _SHORTEST * 2.0 ** max(math.floor(math.log2(end / _SHORTEST)) + 1, 0), recording.scenario
    return doubled if scenario.is_only_a_map or end > scenario.duration else min(doubled, scenario.duration)


def _ruler(work: Workspace, width: float) -> None:
    corner, memory = imgui.get_cursor_screen_pos(), imgui.get_state_storage()
    imgui.invisible_button("##time", ImVec2(width, _HEIGHT))
    end = _end_of_ruler(work)
    if imgui.is_item_active() and work.live is not None:  # it must not stretch under the mouse
        end = memory.get_float(imgui.get_item_id(), end)
    memory.set_float(imgui.get_item_id(), end)
    ruler = _Ruler(corner, width, work.timeline.start, end)
    marks = [mark for feature in work.features for mark in feature.timeline_marks(work)]
    marks.sort(key=lambda mark: (mark.is_on_top, mark.size))  # the last is drawn on top, and takes the click
    _use_mouse(work, ruler, marks)
    _draw_track(work, ruler)
    canvas = imgui.get_window_draw_list()
    for mark in marks:
        tip, size = ruler.at(mark.time, _FLAGS), mark.size
        corners = tip + ImVec2(-size, -2 * size), tip + ImVec2(size, -2 * size), tip
        canvas.add_triangle_filled(*corners, packed_color(mark.color))
    now = work.playhead.time
    canvas.add_rect_filled(
        ruler.at(now, _FLAGS - 4) - ImVec2(1, 0), ruler.at(now, _TRACK + 3) + ImVec2(2, 0), packed_color(WHITE)
    )


def _draw_track(work: Workspace, ruler: _Ruler) -> None:
    canvas = imgui.get_window_draw_list()

    def band(start: float, end: float, color: str, top: float = _FLAGS, bottom: float = _TRACK) -> None:
        canvas.add_rect_filled(ruler.at(start, top), ruler.at(end, bottom), packed_color(color))

    band(ruler.start, ruler.end, "#2c333e")
    band(ruler.start, work.timeline.end, ACCENT)
    if (other := work.branches.other) is not None:
        band(other.source.timeline.start, other.source.timeline.end, DIM, _TRACK - 3)
    if len(work.viewer.selected) == 1:
        _draw_story(work, ruler)
    if work.playhead.loop:
        band(*work.playhead.loop, "#ffffff38", 1, _TRACK + 2)
    span = ruler.end - ruler.start
    step = next((step for step in _STEPS if step / span * ruler.width >= _LABEL_ROOM), span / 4)
    imgui.push_font(None, 12)
    for number in range(math.ceil(ruler.start / step), math.floor(ruler.end / step + 1e-6) + 1):
        time = number * step
        label = f"{time // 60:.0f}:{time % 60:02.0f}" if step >= 15 and time >= 0 else f"{time:g} s"
        canvas.add_line(ruler.at(time, _TRACK - 3), ruler.at(time, _TRACK + 2), packed_color(DIM))
        canvas.add_text(
            ruler.at(time, _TRACK + 2) - ImVec2(imgui.calc_text_size(label).x / 2, 0), packed_color(DIM), label
        )
    imgui.pop_font()


def _draw_story(work: Workspace, ruler: _Ruler) -> None:
    """Draws the selected unit's states in their overlay's colours, and a tick for each of its other events."""
    (story := story_of(work.timeline, work.viewer.unit)).read_on()
    canvas, count = imgui.get_window_draw_list(), len(story.times)
    states = [(story.times[i], story.events[i].state) for i in range(count) if story.events[i].kind == EventKind.STATE]
    for (start, state), (end, _) in pairwise([*states[:: len(states) // _MOST_DRAWN + 1], (story.read_to, 0)]):
        if (color := STATE_COLORS.get(State(state))) is not None:
            canvas.add_rect_filled(ruler.at(start, _FLAGS), ruler.at(end, _TRACK - 3), packed_color(color))
    for row in range(0, count, count // _MOST_DRAWN + 1):
        if story.events[row].kind != EventKind.STATE:
            canvas.add_line(
                ruler.at(story.times[row], _FLAGS), ruler.at(story.times[row], _FLAGS + 4), packed_color(WHITE)
            )


def _use_mouse(work: Workspace, ruler: _Ruler, marks: list[TimelineMark]) -> None:
    io = imgui.get_io()
    time, pressed = ruler.time_at(io.mouse_pos.x), io.mouse_pos - imgui.get_mouse_drag_delta(0, 0)
    is_on_flags = pressed.y - ruler.corner.y < _FLAGS and not imgui.internal.is_mouse_drag_past_threshold(0, _REACH)
    near = [mark for mark in marks if is_on_flags and abs(ruler.at(mark.time, 0).x - io.mouse_pos.x) <= _REACH]
    if imgui.is_item_active() and io.key_shift:
        set_loop(work, ruler.time_at(pressed.x), time)
    elif imgui.is_item_active() and near:
        near[-1].go()
    elif imgui.is_item_active():
        work.playhead.run_to(time)
    elif near:
        tooltip(*(f"{mark.time:g} s: {mark.text}" for mark in near[:-6:-1]))
    else:
        beyond = (
            " Beyond the blue, it simulates that far." if work.live is not None and time > work.timeline.end else ""
        )
        tooltip(f"{time:.1f} s. Drag to scrub, or with Shift to loop a range.{beyond}")


def ui() -> FeatureUi:
    return FeatureUi({BOOKMARKS: bookmarks_panel}, {BOOKMARK_NOTE: NoteDialog()}, bars=_timeline_bar)
