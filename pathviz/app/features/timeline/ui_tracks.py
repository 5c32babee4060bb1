"""The tracks under the ruler. Each has its name and buttons on the left, and a summary on the right."""

import math
from collections.abc import Hashable
from functools import partial

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz.app.features.timeline.crowd_track import CrowdTrack
from pathviz.app.features.timeline.pins import toggle_pins
from pathviz.app.features.timeline.plot_track import PlotTrack, number_text
from pathviz.app.features.timeline.plottable import PlotScope
from pathviz.app.features.timeline.ruler import RulerMark, time_text
from pathviz.app.features.timeline.shapes import TimelineTrack, TrackHit
from pathviz.app.features.timeline.state import TimelineState, toggle_plot
from pathviz.app.features.timeline.tracks import MOST_SELECTED
from pathviz.app.features.timeline.ui_lanes import LaneMouse, Lanes
from pathviz.app.features.timeline.ui_shapes import SMALL_FONT, TrackPainter, small_text
from pathviz.app.features.timeline.unit_track import UnitTrack
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.widgets import packed_color, show_text, small_print, swatch, toggle, tooltip
from pathviz.app.shell.workspace import Workspace

_INDENT, _BUTTON, _SCROLL_A_NOTCH = 9, 25, 36  # points
_LONGEST_NAME = 24  # letters
_BACKGROUND, _IN_RANGE, _GRID, _DIVIDER = "#14171c", "#25303d", "#ffffff12", "#3a4452"
_UNIT_HELP = (
    "From the top: its events, its states, and the causes of its delay.",
    "A delay's height is the share of that time that was lost. Point at anything to read it.",
)


class TrackArea:
    def __init__(self) -> None:
        self._mouse, self._painter = LaneMouse("##tracks", marks_range=True), TrackPainter()
        self._names: set[Hashable] = set()

    def draw(
        self, work: Workspace, lanes: Lanes, tracks: list[TimelineTrack], steps: list[RulerMark], height: float
    ) -> None:
        """Draws the tracks from the cursor down, across the whole window. They scroll if they need more height."""
        imgui.begin_child("tracks", ImVec2(0, height), 0, imgui.WindowFlags_.no_scroll_with_mouse.value)
        shown_top, top = imgui.get_window_pos().y, imgui.get_cursor_screen_pos().y
        bottom = top + max(sum(track.height for track in tracks), height)
        self._mouse.use(work, lanes, top, bottom - top, partial(_hit, work, lanes, tracks))
        if imgui.is_window_hovered() and not imgui.is_item_hovered() and (notches := imgui.get_io().mouse_wheel):
            imgui.set_scroll_y(imgui.get_scroll_y() - notches * _SCROLL_A_NOTCH)
        self._scroll_to_new(tracks, height)
        lanes.fill(lanes.axis.start, lanes.axis.end, top, bottom, _BACKGROUND)
        if work.range is not None:
            lanes.fill(*work.range, top, bottom, _IN_RANGE)
        for step in (step for step in steps if step.label):
            lanes.upright(step.time, top, bottom, _GRID)
        self._painter.start_frame()
        y = top
        for number, track in enumerate(tracks):
            if y + track.height > shown_top and y < shown_top + height:
                imgui.push_id(number)
                self._draw_track(work, lanes, track, y)
                imgui.pop_id()
            y += track.height
        lanes.draw_range_and_playhead(work, top, bottom)
        imgui.end_child()

    def _scroll_to_new(self, tracks: list[TimelineTrack], height: float) -> None:
        """Brings into view a track that has just been added."""
        names, self._names, top = self._names, {track.name for track in tracks}, 0.0
        for track in tracks:
            if track.name not in names and track.title:
                imgui.set_scroll_y(min(max(imgui.get_scroll_y(), top + track.height - height), top))
                return
            top += track.height

    def _draw_track(self, work: Workspace, lanes: Lanes, track: TimelineTrack, top: float) -> None:
        canvas, left = imgui.get_window_draw_list(), imgui.get_window_pos().x + _INDENT
        canvas.add_rect_filled(ImVec2(left, top), ImVec2(lanes.right, top + 1), packed_color(_DIVIDER))
        self._painter.draw(track, lanes.axis, ImVec2(lanes.left, top + 1))
        imgui.push_clip_rect(ImVec2(left, top), ImVec2(lanes.left - 6, top + track.height), True)
        if isinstance(track, UnitTrack):
            _unit_heading(work, track, ImVec2(left, top + (track.height - imgui.get_frame_height()) // 2))
        elif isinstance(track, PlotTrack):
            _plot_heading(work, track, ImVec2(left, top + 2), lanes.left - 6)
        else:
            with small_print():
                imgui.set_cursor_screen_pos(ImVec2(left, top + (track.height - imgui.get_font_size()) // 2))
                show_text(track.title, wrap=False)
            if isinstance(track, CrowdTrack):
                own = f"Unfolded, up to {MOST_SELECTED} selected units get a track each."
                tooltip("The time that they lose together, by cause.", own)
        imgui.pop_clip_rect()
        small_text(ImVec2(lanes.right + 8, top + track.height / 2 - 6), track.summary(), DIM)


def _hit(work: Workspace, lanes: Lanes, tracks: list[TimelineTrack], x: float, y: float) -> TrackHit:
    for track in tracks:
        if 0 <= y < track.height and (hit := track.hit(lanes.axis, x, y - 1)):
            return hit
        y -= track.height
    return TrackHit([time_text(work.timeline, lanes.axis.time_at(x)), "Click to go there, or drag to mark a range."])


def _unit_heading(work: Workspace, track: UnitTrack, corner: ImVec2) -> None:
    is_pinned, state = track.unit in work.pinned, work.state(TimelineState)
    imgui.set_cursor_screen_pos(corner)
    if toggle(f"{icons.ICON_FA_THUMBTACK}###pin {track.unit}", is_pinned, _BUTTON):
        toggle_pins(work, [track.unit])
    tooltip("Unpin it" if is_pinned else "Pin it, so that it keeps its track whatever is selected")
    imgui.set_cursor_screen_pos(corner + ImVec2(_BUTTON + 7, 3))
    if state.is_unfolded and any(value.scope is PlotScope.UNIT for value in state.plots):
        swatch(track.color)
    show_text(track.title, wrap=False)
    info = work.timeline.roster[track.unit]
    imgui.same_line()
    show_text(", ".join(filter(None, [info.type[:_LONGEST_NAME], info.group[:_LONGEST_NAME]])), DIM, wrap=False)
    tooltip(*_UNIT_HELP)


def _plot_heading(work: Workspace, track: PlotTrack, corner: ImVec2, right: float) -> None:
    """Draws a plot's title, and under it the value of each of its lines at the playhead."""
    imgui.set_cursor_screen_pos(corner)
    if imgui.button(f"{icons.ICON_FA_XMARK}###remove {track.value.key}", ImVec2(_BUTTON, 0)):
        toggle_plot(work, track.value)
    tooltip("Remove this plot")
    imgui.set_cursor_screen_pos(corner + ImVec2(_BUTTON + 7, 2))
    show_text(track.title, wrap=False)
    tooltip(track.value.help)
    imgui.push_font(None, SMALL_FONT)
    place = corner + ImVec2(_BUTTON + 7, 21)
    for name, color, curve in track.entries:
        value = curve.at(work.scene.frame.time)
        text = (name and f"{name}: ") + ("-" if math.isnan(value) else number_text(value))
        width = max(imgui.calc_text_size(text).x + 20, 82)
        if place.x + width > right and place.x > corner.x + _BUTTON + 7:
            place = ImVec2(corner.x + _BUTTON + 7, place.y + SMALL_FONT + 1)
        if place.y + SMALL_FONT > corner.y + track.height:
            break
        imgui.set_cursor_screen_pos(place)
        swatch(color)
        show_text(text, wrap=False)
        place = place + ImVec2(width, 0)
    imgui.pop_font()
