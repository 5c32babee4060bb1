"""What the ruler and the tracks share: their place, the mouse, and the playhead and the range that cross them."""

from collections.abc import Callable
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui

from pathviz.app.features.timeline.pointer import TimelineDrag, fixed_end
from pathviz.app.features.timeline.ruler import length_text, span_text
from pathviz.app.features.timeline.shapes import TrackHit
from pathviz.app.features.timeline.state import TimelineState, zoom
from pathviz.app.features.timeline.view import TimeAxis
from pathviz.app.shell.widgets import packed_color, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import WHITE

_LEFT, _RIGHT, _MIDDLE = 0, 1, 2
_ZOOM_A_NOTCH, _PAN_A_NOTCH = 1.4, 0.1  # the second is a share of the view
RANGE_COLOR = "#bfe3ff"


class Lanes(NamedTuple):
    """The part of the screen in which time runs from left to right."""

    left: float
    axis: TimeAxis

    @property
    def right(self) -> float:
        return self.left + self.axis.width

    def x_of(self, time: float) -> float:
        """Returns the place of a time on the screen, which is the nearer end for a time that is out of view."""
        return round(self.left + min(max(self.axis.x_of(time), 0), self.axis.width))

    def fill(self, start: float, end: float, top: float, bottom: float, color: str) -> None:
        low, high = ImVec2(self.x_of(start), top), ImVec2(self.x_of(end), bottom)
        imgui.get_window_draw_list().add_rect_filled(low, high, packed_color(color))

    def upright(self, time: float, top: float, bottom: float, color: str, width: int = 1) -> None:
        if self.axis.shows(time):
            left = self.x_of(time) - width // 2
            canvas = imgui.get_window_draw_list()
            canvas.add_rect_filled(ImVec2(left, top), ImVec2(left + width, bottom), packed_color(color))

    def draw_range_and_playhead(self, work: Workspace, top: float, bottom: float) -> None:
        for time in work.range or ():
            self.upright(time, top, bottom, RANGE_COLOR)
        self.upright(work.playhead.time, top, bottom, WHITE)


class LaneMouse:
    """The mouse on one area of the lanes. A plain drag there either scrubs or marks the range."""

    def __init__(self, name: str, marks_range: bool) -> None:
        self._name, self._marks_range = name, marks_range
        self._drag: TimelineDrag | None = None

    def use(
        self, work: Workspace, lanes: Lanes, top: float, height: float, hit: Callable[[float, float], TrackHit]
    ) -> None:
        """Lays a button over the area. `hit` says what is at a place, in points from the area's corner."""
        io, axis, flags = imgui.get_io(), lanes.axis, imgui.ButtonFlags_
        imgui.set_cursor_screen_pos(ImVec2(lanes.left, top))
        buttons = flags.mouse_button_left.value | flags.mouse_button_right.value | flags.mouse_button_middle.value
        imgui.invisible_button(self._name, ImVec2(axis.width, height), buttons)
        x, y = io.mouse_pos.x - lanes.left, io.mouse_pos.y - top
        if imgui.is_item_activated() and imgui.is_mouse_down(_LEFT):
            self._drag = TimelineDrag.begin(work, axis, x, self._marks_range or io.key_shift, hit(x, y).go)
        if self._drag is not None:
            self._go_on(work, self._drag, axis, x)
        elif imgui.is_item_active() and (imgui.is_mouse_down(_RIGHT) or imgui.is_mouse_down(_MIDDLE)):
            work.state(TimelineState).view.pan(
                0 if imgui.is_item_activated() else -io.mouse_delta.x * axis.seconds_a_point
            )
        elif imgui.is_item_hovered():
            use_wheel(work, axis.time_at(x))
            _explain(work, fixed_end(work, axis, x, self._marks_range) is not None, lambda: hit(x, y))
        work.state(TimelineState).is_dragged |= imgui.is_item_active()

    def _go_on(self, work: Workspace, drag: TimelineDrag, axis: TimeAxis, x: float) -> None:
        if imgui.is_item_active():
            drag.move(work, axis, x)
        else:
            self._drag = None
            drag.release(work, axis)


def _explain(work: Workspace, is_on_end: bool, hit: Callable[[], TrackHit]) -> None:
    if work.range is not None and is_on_end:
        imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew.value)
        about = f"The range is {span_text(work.timeline, *work.range)} ({length_text(work.timeline, *work.range)})."
        tooltip(about, "Drag to move this end.")
    elif imgui.is_item_hovered(imgui.HoveredFlags_.for_tooltip.value):
        tooltip(*hit().lines)


def use_wheel(work: Workspace, at: float | None) -> None:
    """Zooms about a time. With Shift, or with a wheel that turns sideways, it pans."""
    io, view = imgui.get_io(), work.state(TimelineState).view
    if io.key_shift or abs(io.mouse_wheel_h) > abs(io.mouse_wheel):
        if notches := io.mouse_wheel_h or io.mouse_wheel:
            view.pan(-notches * _PAN_A_NOTCH * view.seconds)
    elif io.mouse_wheel:
        zoom(work, _ZOOM_A_NOTCH**io.mouse_wheel, at)
