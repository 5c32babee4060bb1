"""The bar below the map: the time, and a ruler with all that is marked on it."""

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz.app import comparing, networking, sleuthing, travel
from pathviz.app.layout import bar
from pathviz.app.panels.hitches import go_to_hitch
from pathviz.app.story import story_of
from pathviz.app.widgets import ACCENT, DIM, GOOD, NOTICE, action_button, packed, say, tooltip
from pathviz.app.workspace import Workspace
from pathviz.draw.colors import ORANGE, RED, SKY, WHITE
from pathviz.overlays.findings import COLOR as FINDING_COLOR
from pathviz.overlays.state import COLORS as STATE_COLORS
from pathviz.scenario.commands import words_for
from pathviz.timeline.frames import EventKind, State

_CLOCK, _COUNTS, _HEIGHT = 138, 128, 34  # points
_FLAGS, _TRACK = 11, 21  # where the row of marks and the track below it end
_LABEL_ROOM, _REACH = 56, 5
_STEPS = (0.1, 0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)  # seconds
_SHORTEST = 30
_MOST_DRAWN = 300  # of each kind of mark


class _Mark(NamedTuple):
    time: float
    color: str
    text: str
    go: Callable[[], None]
    size: float = 5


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


def timeline_bar(work: Workspace) -> None:
    timeline, frame, playhead = work.timeline, work.scene.frame, work.playhead
    with bar("Timeline", imgui.Dir.down, _HEIGHT):
        top = imgui.get_cursor_pos_y()
        level = top + (_HEIGHT - imgui.get_frame_height()) / 2
        for name, icon, is_on in (
            ("backwards", icons.ICON_FA_BACKWARD, playhead.is_backwards),
            ("event before", icons.ICON_FA_ANGLE_LEFT, False),
            ("event after", icons.ICON_FA_ANGLE_RIGHT, False),
            ("loop", icons.ICON_FA_REPEAT, playhead.loop is not None),
            ("bookmark", icons.ICON_FA_BOOKMARK, False),
        ):
            imgui.set_cursor_pos_y(level)
            action_button(work, name, icon, is_on, width=28)
            imgui.same_line(0, 3)
        left = imgui.get_cursor_pos_x() + 7
        imgui.set_cursor_pos(ImVec2(left, level))
        tick = "" if timeline.tick_rate is None else f"   tick {timeline.tick_at(frame.time)}"
        say(f"{frame.time:.2f} s{tick}", wrap=False)
        imgui.set_cursor_pos(ImVec2(left + _CLOCK, top))
        _ruler(work, max(imgui.get_content_region_avail().x - _COUNTS, 40))
        imgui.set_cursor_pos(ImVec2(imgui.get_window_width() - _COUNTS + 4, level))
        imgui.align_text_to_frame_padding()
        rate = f"   {imgui.get_io().framerate:.0f} fps" * work.is_busy
        say(f"{len(frame.units):,} unit{'s' * (len(frame.units) != 1)}{rate}", DIM, wrap=False)


def _end_of_ruler(work: Workspace) -> float:
    """For a live run it doubles when it is reached, so that it does not creep."""
    start, live = work.timeline.start, work.live
    end = max(start + 1, *(future.source.timeline.end for future in (work.futures.pair if live else [work.future])))
    if (recording := work.source.recording) is None or (live.is_held if live else work.source.is_over):
        return end
    roomy, scenario = _SHORTEST * 2.0 ** max(math.floor(math.log2(end / _SHORTEST)) + 1, 0), recording.scenario
    return roomy if scenario.is_only_a_map or end > scenario.duration else min(roomy, scenario.duration)


def _ruler(work: Workspace, width: float) -> None:
    corner, memory = imgui.get_cursor_screen_pos(), imgui.get_state_storage()
    imgui.invisible_button("##time", ImVec2(width, _HEIGHT))
    end = _end_of_ruler(work)
    if imgui.is_item_active() and work.live is not None:  # it must not stretch under the mouse
        end = memory.get_float(imgui.get_item_id(), end)
    memory.set_float(imgui.get_item_id(), end)
    ruler = _Ruler(corner, width, work.timeline.start, end)
    marks = _marks(work)
    _use_mouse(work, ruler, marks)
    _draw_track(work, ruler)
    canvas = imgui.get_window_draw_list()
    for mark in marks:
        tip, size = ruler.at(mark.time, _FLAGS), mark.size
        corners = tip + ImVec2(-size, -2 * size), tip + ImVec2(size, -2 * size), tip
        canvas.add_triangle_filled(*corners, packed(mark.color))
    now = work.playhead.time
    canvas.add_rect_filled(
        ruler.at(now, _FLAGS - 4) - ImVec2(1, 0), ruler.at(now, _TRACK + 3) + ImVec2(2, 0), packed(WHITE)
    )


def _draw_track(work: Workspace, ruler: _Ruler) -> None:
    canvas = imgui.get_window_draw_list()

    def band(start: float, end: float, color: str, top: float = _FLAGS, bottom: float = _TRACK) -> None:
        canvas.add_rect_filled(ruler.at(start, top), ruler.at(end, bottom), packed(color))

    band(ruler.start, ruler.end, "#2c333e")
    band(ruler.start, work.timeline.end, ACCENT)
    if (other := work.futures.other) is not None:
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
        canvas.add_line(ruler.at(time, _TRACK - 3), ruler.at(time, _TRACK + 2), packed(DIM))
        canvas.add_text(ruler.at(time, _TRACK + 2) - ImVec2(imgui.calc_text_size(label).x / 2, 0), packed(DIM), label)
    imgui.pop_font()


def _draw_story(work: Workspace, ruler: _Ruler) -> None:
    """The selected unit's states, in their overlay's colours, and a tick for each of its other events."""
    (story := story_of(work.timeline, work.viewer.unit)).read_on()
    canvas, count = imgui.get_window_draw_list(), len(story.times)
    states = [(story.times[i], story.events[i].state) for i in range(count) if story.events[i].kind == EventKind.STATE]
    for (start, state), (end, _) in pairwise([*states[:: len(states) // _MOST_DRAWN + 1], (story.read_to, 0)]):
        if (color := STATE_COLORS.get(State(state))) is not None:
            canvas.add_rect_filled(ruler.at(start, _FLAGS), ruler.at(end, _TRACK - 3), packed(color))
    for row in range(0, count, count // _MOST_DRAWN + 1):
        if story.events[row].kind != EventKind.STATE:
            canvas.add_line(ruler.at(story.times[row], _FLAGS), ruler.at(story.times[row], _FLAGS + 4), packed(WHITE))


def _marks(work: Workspace) -> list[_Mark]:
    """The later in the list, the nearer the top."""
    marks, recording, seek = [], work.source.recording, work.playhead.seek
    for given in recording.interventions[-_MOST_DRAWN:] if recording else ():
        for command in given.commands[:1]:
            marks.append(_Mark(command.time, DIM, words_for(command.action), partial(seek, command.time), 3))
    marks += _network_marks(work)
    for future in work.futures.pair:
        if future.forked_at is not None:
            marks.append(_Mark(future.forked_at, GOOD, f"{future.letter} forks", partial(seek, future.forked_at)))
    for finding in work.viewer.findings[:_MOST_DRAWN]:
        go = partial(sleuthing.go_to_finding, work, finding)
        marks.append(_Mark(finding.time, FINDING_COLOR, f"{finding.kind}: {finding.text}", go))
    for bookmark in work.source.bookmarks:
        marks.append(
            _Mark(bookmark.time, NOTICE, bookmark.note or "a bookmark", partial(travel.go_to_bookmark, work, bookmark))
        )
    for label, found in comparing.divergences(work).items():
        marks.append(_Mark(found.time, RED, f"{label}: {found.what}", partial(comparing.go_to, work, found), 4))
    return marks


def _network_marks(work: Workspace) -> list[_Mark]:
    """A trace is read for them whether or not it has any."""
    is_plain = work.source.trace is None and networking.network_of(work) is None
    if is_plain or (table := networking.table_of(work)) is None:
        return []
    marks = [_Mark(one.time, ORANGE, str(one.stall), partial(go_to_hitch, work, one), 4) for one in table.worst_hitches]
    news = [(time, one) for time, one in table.changes[:_MOST_DRAWN] if time > 0.1 and one.status != "finished"]
    return marks + [_Mark(time, SKY, str(one), partial(work.playhead.seek, time), 4) for time, one in news]


def _use_mouse(work: Workspace, ruler: _Ruler, marks: list[_Mark]) -> None:
    io = imgui.get_io()
    time, pressed = ruler.time_at(io.mouse_pos.x), io.mouse_pos - imgui.get_mouse_drag_delta(0, 0)
    is_on_flags = pressed.y - ruler.corner.y < _FLAGS and not imgui.internal.is_mouse_drag_past_threshold(0, _REACH)
    near = [mark for mark in marks if is_on_flags and abs(ruler.at(mark.time, 0).x - io.mouse_pos.x) <= _REACH]
    if imgui.is_item_active() and io.key_shift:
        travel.set_loop(work, ruler.time_at(pressed.x), time)
    elif imgui.is_item_active() and near:
        near[-1].go()
    elif imgui.is_item_active():
        work.playhead.run_to(time)
    elif near:
        tooltip(*(f"{mark.time:g} s: {mark.text}" for mark in near[:-6:-1]))
    else:
        beyond = " Beyond the blue, it simulates that far." * bool(work.live is not None and time > work.timeline.end)
        tooltip(f"{time:.1f} s. Drag to scrub, or with Shift to loop a range.{beyond}")
