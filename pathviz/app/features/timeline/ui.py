"""The bar below the map.

buttons, the time | marks and the ruler    | buttons
a track's name    | the track              | its summary
                  | the overview, if zoomed
"""

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from pathviz.app.features.timeline.bookmarks import BOOKMARK_NOTE, BOOKMARKS
from pathviz.app.features.timeline.ruler import time_text
from pathviz.app.features.timeline.state import PLOT_CHOOSER, TimelineState
from pathviz.app.features.timeline.tracks import TracksHeight, fitted, resize_tracks, tracks_of
from pathviz.app.features.timeline.ui_bookmarks import NoteDialog, bookmarks_panel
from pathviz.app.features.timeline.ui_lanes import Lanes
from pathviz.app.features.timeline.ui_plots import PlotChooser
from pathviz.app.features.timeline.ui_ruler import OVERVIEW_HEIGHT, RULER_HEIGHT, TimelineRuler, overview
from pathviz.app.features.timeline.ui_shapes import SMALL_FONT
from pathviz.app.features.timeline.ui_tracks import TrackArea
from pathviz.app.shell.colors import ACCENT, DIM
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.layout import bar
from pathviz.app.shell.widgets import action_button, packed_color, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import counted

_LEFT, _RIGHT = 296, 158  # points beside the ruler
_GRIP, _MARGIN, _BUTTON, _GAP = 4, 9, 25, 2


class TimelineBar:
    def __init__(self) -> None:
        self._ruler, self._area, self._height = TimelineRuler(), TrackArea(), TracksHeight()
        self._height_at_press = 0.0

    def __call__(self, work: Workspace) -> None:
        state, tracks = work.state(TimelineState), tracks_of(work)
        height = self._height.update(work, tracks, imgui.get_main_viewport().size.y)
        state.is_dragged = False
        padding = ImVec2(*imgui.get_style().window_padding)
        imgui.push_style_var(imgui.StyleVar_.window_padding.value, ImVec2(0, 0))
        with bar("Timeline", imgui.Dir.down, _GRIP + RULER_HEIGHT + height + OVERVIEW_HEIGHT):
            imgui.push_style_var(imgui.StyleVar_.window_padding.value, padding)  # for tooltips
            corner, width = imgui.get_window_pos(), imgui.get_window_width()
            lanes, top = Lanes(corner.x + _LEFT, state.view.axis(max(width - _LEFT - _RIGHT, 40))), corner.y + _GRIP
            self._grip(work, corner, width, height)
            _left_controls(work, ImVec2(corner.x + _MARGIN, top + 5), lanes.left)
            _right_controls(work, ImVec2(lanes.right + 14, top))
            self._ruler.draw(work, lanes, top)
            imgui.set_cursor_screen_pos(ImVec2(corner.x, top + RULER_HEIGHT))
            self._area.draw(work, lanes, fitted(tracks, height), self._ruler.steps(work, lanes.axis), height)
            overview(work, lanes, top + RULER_HEIGHT + height)
            imgui.pop_style_var()
        imgui.pop_style_var()

    def _grip(self, work: Workspace, corner: ImVec2, width: float, height: float) -> None:
        imgui.set_cursor_screen_pos(corner)
        imgui.invisible_button("##timeline height", ImVec2(width, _GRIP))
        if imgui.is_item_activated():
            self._height_at_press = height
        if imgui.is_item_active() and (moved := imgui.get_mouse_drag_delta(0, 2).y):
            resize_tracks(work, self._height_at_press - moved)
        if imgui.is_item_hovered() and imgui.is_mouse_double_clicked(0):
            work.state(TimelineState).height = None
        if imgui.is_item_active() or imgui.is_item_hovered():
            imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ns.value)
            imgui.get_window_draw_list().add_rect_filled(
                corner, corner + ImVec2(width, _GRIP - 1), packed_color(ACCENT)
            )
        if not imgui.is_item_active():
            tooltip("Drag to give the tracks more or less room. Double-click to fit them.")


def _buttons(work: Workspace, corner: ImVec2, *buttons: tuple[str, str, bool]) -> float:
    """Draws a row of buttons, each given as an action, an icon and whether it is lit. Returns where the row ends."""
    for number, (action, icon, is_on) in enumerate(buttons):
        imgui.set_cursor_screen_pos(corner + ImVec2(number * (_BUTTON + _GAP), 0))
        action_button(work, action, icon, is_on, width=_BUTTON)
    return corner.x + len(buttons) * (_BUTTON + _GAP)


def _left_controls(work: Workspace, corner: ImVec2, right: float) -> None:
    timeline, time, playhead = work.timeline, work.scene.frame.time, work.playhead
    left = 5 + _buttons(
        work,
        corner,
        ("timeline.play_backwards", icons.ICON_FA_BACKWARD, playhead.is_backwards),
        ("timeline.previous_event", icons.ICON_FA_ANGLE_LEFT, False),
        ("timeline.next_event", icons.ICON_FA_ANGLE_RIGHT, False),
        ("timeline.loop", icons.ICON_FA_REPEAT, playhead.loop is not None),
        ("bookmarks.add", icons.ICON_FA_BOOKMARK, False),
    )
    parts = [time_text(timeline, time), *([] if timeline.tick_rate is None else [f"tick {timeline.tick_at(time)}"])]
    has_room = imgui.calc_text_size("   ".join(parts)).x < right - left - 12
    imgui.set_cursor_screen_pos(ImVec2(left, corner.y + (3 if has_room else -4)))
    show_text(("   " if has_room else "\n").join(parts), wrap=False)
    rate = f"   {imgui.get_io().framerate:.0f} fps" if work.is_busy else ""
    imgui.push_font(None, SMALL_FONT)
    imgui.set_cursor_screen_pos(
        ImVec2(imgui.get_window_pos().x + imgui.get_window_width() - _RIGHT + 16, corner.y + 17)
    )
    show_text(counted(len(work.scene.frame.units), "unit") + rate, DIM, wrap=False)
    imgui.pop_font()


def _right_controls(work: Workspace, corner: ImVec2) -> None:
    is_unfolded = work.state(TimelineState).is_unfolded
    _buttons(
        work,
        corner,
        ("timeline.zoom_all", icons.ICON_FA_LEFT_RIGHT, False),
        ("timeline.zoom_range", icons.ICON_FA_MAGNIFYING_GLASS_PLUS, False),
        ("timeline.clear_range", icons.ICON_FA_XMARK, False),
        ("timeline.plot", icons.ICON_FA_CHART_LINE, False),
        ("timeline.tracks", icons.ICON_FA_CHEVRON_DOWN if is_unfolded else icons.ICON_FA_CHEVRON_UP, is_unfolded),
    )


def ui() -> FeatureUi:
    return FeatureUi(
        {BOOKMARKS: bookmarks_panel}, {BOOKMARK_NOTE: NoteDialog(), PLOT_CHOOSER: PlotChooser()}, bars=TimelineBar()
    )
